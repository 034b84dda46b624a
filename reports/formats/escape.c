#include "reports/formats/escape.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "harness/base/text.h"

void print_xml(FILE *stream, const char *text) {
    static const char *const entities[128] = {
        ['&'] = "&amp;",  ['<'] = "&lt;",   ['>'] = "&gt;", ['"'] = "&quot;",
        ['\n'] = "&#10;", ['\r'] = "&#13;", ['\t'] = "&#9;"};
    for (;; text++) {
        const size_t length = strcspn(text, "&<>\"\n\r\t");
        char *piece = format("%.*s", (int)length, text), *safe = printable(piece);
        fputs(safe, stream);
        free(safe);
        free(piece);
        if (!*(text += length))
            return;
        fputs(entities[(unsigned char)*text], stream);
    }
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
    char *safe = printable(text);
    text = safe;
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

/* In JSON, a < or a C1 control can only be inside a string. */
void print_json_in_html(FILE *stream, const char *json) {
    for (;; json++) {
        size_t length = strcspn(json, "<\xc2");
        fwrite(json, 1, length, stream);
        json += length;
        if (!*json)
            return;
        /* U+0080 to U+00BF are C2 and their own number. */
        fprintf(stream, "\\u%04x", (unsigned char)(*json == '<' || !json[1] ? *json : *++json));
    }
}
