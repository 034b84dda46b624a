/* From a file's bytes to the lines and words of its header. */
#include "harness/casefile/syntax.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/number.h"

static bool is_blank(char c) {
    return isspace((unsigned char)c);
}

struct span span_trim(struct span span) {
    while (span.start < span.end && is_blank(*span.start))
        span.start++;
    while (span.start < span.end && is_blank(span.end[-1]))
        span.end--;
    return span;
}

struct span span_unquote(struct span span) {
    bool quoted = span_length(span) >= 2 && strchr("\"'", *span.start) && span.end[-1] == *span.start;
    return quoted ? (struct span){span.start + 1, span.end - 1} : span;
}

bool span_is(struct span span, const char *word) {
    return span_length(span) == strlen(word) && strncasecmp(span.start, word, strlen(word)) == 0;
}

char *span_copy(struct span span) {
    return memcpy(allocate(span_length(span) + 1, 1), span.start, span_length(span));
}

struct span span_word(struct span *rest) {
    *rest = span_trim(*rest);
    const char *start = rest->start, *end = start;
    if (start < rest->end && strchr("\"'", *start)) {
        const char *close = memchr(start + 1, *start, span_length(*rest) - 1);
        end = close ? close : start;
    }
    while (end < rest->end && !is_blank(*end))
        end++;
    rest->start = end;
    return (struct span){start, end};
}

bool span_count(struct span word, uint64_t most, uint64_t *count, struct error *error) {
    if (number_parse(word.start, span_length(word), U64, count, NULL) == NUMBER_OK && *count <= most)
        return true;
    return fail(error, "'%.*s' is not a whole number from 0 to %" PRIu64, SPAN(word), most);
}

char *read_limited(const char *path, size_t limit, const char *limit_text, size_t *size,
                   struct error *error) {
    struct stat status;
    if (stat(path, &status) != 0)
        fail(error, "%s: %s", path, strerror(errno));
    else if (!S_ISREG(status.st_mode))
        fail(error, "%s: it is not a regular file", path);
    else if ((uintmax_t)status.st_size > limit)
        fail(error, "%s: %s", path, limit_text);
    else
        return read_file(path, size, error);
    return NULL;
}

/* What Windows calls Unicode. False if the bytes are not UTF-16. */
static bool convert_utf16(const char *bytes, size_t size, char *to, size_t *length) {
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    size_t room = *length;
    const bool ok = iconv(converter, (char **)&bytes, &size, &to, &room) != (size_t)-1;
    *length -= room;
    iconv_close(converter);
    return ok;
}

char *plain_text(const char *bytes, size_t size, struct error *error) {
    const bool wide = size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0);
    size_t length = wide ? size / 2 * 3 : size;
    char *plain = allocate(length + 1, 1), *to = plain;
    if (!wide)
        memcpy(plain, bytes, size);
    if ((wide && !convert_utf16(bytes, size, plain, &length)) || strlen(plain) != length) {
        fail(error, "it holds a NUL byte or broken UTF-16, so it is no text; save it as UTF-8");
        free(plain);
        return NULL;
    }
    if (length > 0 && plain[length - 1] == '\x1a') /* DOS's end of file */
        plain[length - 1] = '\0';
    const char *from = plain;
    while (starts_with(from, "\ufeff"))
        from += strlen("\ufeff");
    for (; *from; from++) {
        if (*from == '\r')
            from += from[1] == '\n' ? 1 : starts_with(from, "\r\r\n") ? 2 : 0;
        *to++ = *from == '\r' ? '\n' : *from;
    }
    *to = '\0';
    return plain;
}

static bool has_section(struct span comment) {
    struct lines lines = {.rest = comment};
    bool found = false;
    for (struct span line; !found && lines_next(&lines, &line);) {
        if (span_length(line) > 2 && *line.start == '[' && line.end[-1] == ']') {
            struct span name = span_trim((struct span){line.start + 1, line.end - 1});
            found = span_is(name, "config") || span_is(name, "test");
        }
    }
    free(lines.text.data);
    return found;
}

/* Doxygen's comments start in the same way, but end without the ! and have no sections. */
bool find_header(const char *text, struct span *header) {
    for (const char *at = text; (at = strstr(at, "/*!"));) {
        const char *close = strstr(at + 3, "*/");
        *header = (struct span){at + 3, close ? close : at + strlen(at)};
        if (close && close > header->start && close[-1] == '!')
            header->end--;
        if (has_section(*header) || (close && header->end < close && memchr(at, ':', (size_t)(close - at))))
            return close != NULL;
        at = header->end;
    }
    *header = (struct span){0};
    return true;
}

int line_of(const char *text, const char *place) {
    int line = 1;
    for (; text < place; text++)
        line += *text == '\n';
    return line;
}

/* A # between double quotes starts no comment. */
static struct span without_comment(struct span line) {
    for (const char *at = line.start; at < line.end; at++) {
        if (*at == '#')
            return (struct span){line.start, at};
        const char *close = at + 1;
        while (*at == '"' && close < line.end && *close != '"')
            close += *close == '\\' ? 2 : 1;
        at = *at == '"' && close < line.end ? close : at;
    }
    return line;
}

/* A no-break space, as web pages have it, counts as a blank. */
static void blank_out_no_break_spaces(char *text) {
    while (text && (text = strstr(text, "\xc2\xa0")))
        text[0] = text[1] = ' ';
}

bool lines_next(struct lines *lines, struct span *line) {
    if (lines->rest.start >= lines->rest.end)
        return false;
    lines->text.length = 0;
    lines->number = lines->next_number;
    for (bool continued = true; continued && lines->rest.start < lines->rest.end; lines->next_number++) {
        const char *newline = memchr(lines->rest.start, '\n', span_length(lines->rest));
        struct span part = {lines->rest.start, newline ? newline : lines->rest.end};
        lines->rest.start = newline ? newline + 1 : lines->rest.end;
        part = span_trim(without_comment(part));
        continued = span_length(part) > 0 && part.end[-1] == '\\';
        part = span_trim((struct span){part.start, part.end - continued});
        text_add(&lines->text, "%.*s ", (int)span_length(part), part.start);
    }
    blank_out_no_break_spaces(lines->text.data);
    *line = span_trim((struct span){lines->text.data, lines->text.data + lines->text.length});
    return true;
}

char *path_beside(const char *beside, struct span path) {
    const char *slash = strrchr(beside, '/');
    path = span_unquote(path);
    bool relative = slash && (span_length(path) == 0 || *path.start != '/');
    return format("%.*s%.*s", relative ? (int)(slash + 1 - beside) : 0, beside, (int)span_length(path),
                  path.start);
}

static const char escape_letters[] = "abfnrtv\\\"'", escaped_bytes[] = "\a\b\f\n\r\t\v\\\"'";

bool add_unescaped(struct text *text, struct span quoted, struct error *error) {
    if (span_length(quoted) < 2 || *quoted.start != '"' || quoted.end[-1] != '"')
        return fail(error, "write the text between double quotes, with \\n for the end of a line");
    for (const char *at = quoted.start + 1, *end = quoted.end - 1; at < end; at++) {
        char byte = *at;
        const char *letter = byte == '\\' && at + 1 < end ? strchr(escape_letters, at[1]) : NULL;
        if (letter) {
            byte = escaped_bytes[letter - escape_letters];
            at++;
        } else if (byte == '\\' && end - at > 3 && at[1] == 'x' && isxdigit((unsigned char)at[2]) &&
                   isxdigit((unsigned char)at[3])) {
            byte = (char)strtol((char[]){at[2], at[3], '\0'}, NULL, 16);
            at += 3;
        } else if (byte == '\\' || byte == '"') {
            return fail(
                error,
                "write \\\\ for a backslash, \\\" for a quote, and \\x with two hex digits for any byte");
        }
        text_add_bytes(text, byte ? &byte : "\\0", byte ? 1 : 2);
    }
    return true;
}

/* A star is spelt out where it could start or end a C comment. */
void add_escaped(struct text *text, const char *start, size_t length) {
    text_add(text, "\"");
    for (const char *at = start; at < start + length; at++) {
        const char *known = *at == '\'' ? NULL : strchr(escaped_bytes, *at);
        if (known)
            text_add(text, "\\%c", escape_letters[known - escaped_bytes]);
        else if (*at < ' ' || *at > '~' || (*at == '*' && (at[1] == '/' || (at > start && at[-1] == '/'))))
            text_add(text, "\\x%02x", (unsigned char)*at);
        else
            text_add_bytes(text, at, 1);
    }
    text_add(text, "\"");
}
