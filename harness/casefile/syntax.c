/* From a file's bytes to the lines and words of its header. */
#include "harness/casefile/syntax.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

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
    return format("%.*s", (int)span_length(span), span.start);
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

static void add_code_point(struct text *text, uint32_t point) {
    size_t tail = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
    char bytes[4] = {(char)(tail ? 0xff80 >> tail | point >> 6 * tail : point)};
    for (size_t i = 1; i <= tail; i++)
        bytes[i] = (char)(0x80 | (point >> 6 * (tail - i) & 0x3f));
    text_add_bytes(text, bytes, tail + 1);
}

/* What Windows calls Unicode. The first unit is the byte-order mark. */
static void add_utf16(struct text *text, const unsigned char *bytes, size_t size) {
    const size_t high = bytes[0] == 0xff;
    for (size_t i = 2, lead = 0; i + 1 < size; i += 2) {
        uint32_t unit = (uint32_t)bytes[i + high] << 8 | bytes[i + !high];
        if (unit >> 10 != 0x36)
            add_code_point(text, lead ? (uint32_t)(0x10000 + ((lead & 1023) << 10) + (unit & 1023)) : unit);
        lead = unit >> 10 == 0x36 ? unit : 0;
    }
}

char *plain_text(const char *bytes, size_t size, struct error *error) {
    struct text text = {0};
    size_t mark = size >= 3 && memcmp(bytes, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        add_utf16(&text, (const unsigned char *)bytes, size);
    else if (size > mark)
        text_add_bytes(&text, bytes + mark, size - mark);
    size_t length = text.length;
    char *plain = text_take(&text), *to = plain;
    if (strlen(plain) != length) {
        fail(error, "it holds a NUL byte, so it is no text; save it as UTF-8");
        free(plain);
        return NULL;
    }
    if (length > 0 && plain[length - 1] == '\x1a') /* DOS's end of file */
        plain[length - 1] = '\0';
    for (const char *from = plain; *from; from++) {
        size_t returns = strspn(from, "\r");
        if (returns <= 2 && from[returns] == '\n')
            from += returns;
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
        const char *close = *at == '"' ? memchr(at + 1, '"', (size_t)(line.end - at - 1)) : NULL;
        if (*at == '#')
            return (struct span){line.start, at};
        at = close ? close : at;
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
