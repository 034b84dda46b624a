#include "reports/formats/escape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/text.h"

static bool is_plain_ascii(const char *text) {
    while (*text >= ' ' && *text <= '~')
        text++;
    return !*text;
}

/* Bytes at `at` that make a control character, or one of the two others that XML forbids: U+FFFE, U+FFFF. */
static size_t forbidden_bytes(const unsigned char *at) {
    if (*at < ' ' || *at == 0x7f)
        return 1;
    if (*at == 0xc2 && at[1] < 0xa0)
        return 2;
    return at[0] == 0xef && at[1] == 0xbf && at[2] >= 0xbe ? 3 : 0;
}

void print_xml(FILE *stream, const char *text) {
    static const char *const entities[128] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;", ['"'] = "&quot;",
        ['\n'] = "&#10;", ['\r'] = "&#13;", ['\t'] = "&#9;"};
    char *valid = is_plain_ascii(text) ? NULL : valid_utf8(text);
    for (const unsigned char *at = (const unsigned char *)(valid ? valid : text); *at;) {
        size_t forbidden = forbidden_bytes(at);
        if (*at < 128 && entities[*at])
            fputs(entities[*at++], stream);
        else if (!forbidden)
            putc_unlocked(*at++, stream);
        else
            while (forbidden--)
                fprintf(stream, "\\x%02x", *at++);
    }
    free(valid);
}

/* Only what would take effect is escaped, so that the source stays readable. */
static bool is_markup(const char *start, const char *at) {
    size_t before = (size_t)(at - start);
    bool after_word = before && isalnum((unsigned char)at[-1]), before_word = isalnum((unsigned char)at[1]);
    switch (*at) {
    case '_':
        return !after_word || !before_word;
    case ':': /* an address, or an emoji's name */
        return at[1] == '/' || (!after_word && at[1] && at[1] != ' ');
    case '-':
    case '+': /* an item of a list, or a rule */
        return before == 0 && !before_word;
    case '.':
        if (before >= 3 && strncasecmp(at - 3, "www", 3) == 0)
            return true;
        /* fall through */
    case ')': /* an item of a numbered list */
        return before && strspn(start, "0123456789") == before && (at[1] == ' ' || !at[1]);
    default:
        return strchr("\\`*[]<>|&~#$@", *at) != NULL;
    }
}

void print_markdown(FILE *stream, const char *text) {
    char *safe = printable(text);
    const char *start = safe + strspn(safe, " ");
    for (const char *at = start; *at; at++) {
        if (*at == '<')
            fputs("&lt;", stream); /* some dialects have no \< */
        else
            fprintf(stream, "%s%c", is_markup(start, at) ? "\\" : "", *at);
    }
    free(safe);
}

void print_markdown_code(FILE *stream, const char *text) {
    char *safe = printable(text);
    struct text fence = {0};
    do
        text_add(&fence, "`");
    while (strstr(safe, fence.data));
    const char *padding = fence.length > 1 ? " " : "";
    fprintf(stream, "%s%s%s%s%s", fence.data, padding, safe, padding, fence.data);
    free(fence.data);
    free(safe);
}

void print_csv(FILE *stream, const char *text) {
    char *safe = is_plain_ascii(text) ? NULL : printable(text);
    text = safe ? safe : text;
    char first = text[strspn(text, " ")];
    bool whole_number = *text == '-' && text[1] && !text[1 + strspn(text + 1, "0123456789")];
    bool quoted = strpbrk(text, ",;\"") != NULL;
    if (quoted)
        putc_unlocked('"', stream);
    if (first && strchr("=+-@'", first) && !whole_number)
        putc_unlocked('\'', stream);
    for (; *text; text++) {
        if (*text == '"')
            putc_unlocked('"', stream);
        putc_unlocked(*text, stream);
    }
    if (quoted)
        putc_unlocked('"', stream);
    free(safe);
}

/* In JSON, a < or a C1 control can only be inside a string, and a line break only outside one. */
void print_json_in_html(FILE *stream, const char *json) {
    for (;; json++) {
        size_t length = strcspn(json, "<\r\n\xc2");
        fwrite(json, 1, length, stream);
        json += length;
        if (!*json)
            return;
        if (*json == '\r' || *json == '\n')
            fputc(' ', stream);
        else /* U+0080 to U+00BF are C2 and their own number */
            fprintf(stream, "\\u%04x", (unsigned char)(*json == '<' || !json[1] ? *json : *++json));
    }
}
