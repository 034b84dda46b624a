#include "harness/casefile/fields.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"

bool span_has(struct span span, char c) {
    return memchr(span.at, c, span_length(span)) != NULL;
}

static bool begins(struct span span, const char *prefix) {
    return span_length(span) >= strlen(prefix) && memcmp(span.at, prefix, strlen(prefix)) == 0;
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static void add_utf8(struct text *text, unsigned unit) {
    if (unit < 0x80)
        text_add_bytes(text, (char[]){(char)unit}, 1);
    else if (unit < 0x800)
        text_add(text, "%c%c", 0xc0 | unit >> 6, 0x80 | (unit & 63));
    else
        text_add(text, "%c%c%c", 0xe0 | unit >> 12, 0x80 | (unit >> 6 & 63), 0x80 | (unit & 63));
}

struct span text_of_bytes(const char *bytes, size_t size, struct text *storage) {
    struct span text = {bytes, bytes + size};
    bool big_endian = begins(text, "\xfe\xff");
    if (size >= 2 && size % 2 == 0 && (big_endian || begins(text, "\xff\xfe"))) {
        for (size_t i = 0; i < size; i += 2)
            add_utf8(storage,
                     (unsigned)(uint8_t)bytes[i + !big_endian] << 8 | (uint8_t)bytes[i + big_endian]);
        text = (struct span){storage->data, storage->data + storage->length};
    }
    while (begins(text, "\xef\xbb\xbf"))
        text.at += 3;
    text.end -= text.at < text.end && text.end[-1] == '\x1a'; /* the end-of-file mark of DOS */
    return text;
}

/* Brackets count as blanks, so that a printed array or a C initializer reads as its numbers. */
static bool is_blank(char c) {
    return c == ' ' || c == '\t' || c == '\f' || c == '\v' || c == '[' || c == ']' || c == '{' || c == '}';
}

static bool is_separator(char c) {
    return c == ',' || c == ';' || c == '|';
}

/* The bytes of a no-break or thin space at the start of `span`; 0 if there is none. */
static size_t odd_space(struct span span) {
    if (span.at == span.end || (uint8_t)*span.at < 0x80)
        return 0;
    return begins(span, "\xc2\xa0")                                       ? 2
           : begins(span, "\xe2\x80\xaf") || begins(span, "\xe2\x80\x89") ? 3
                                                                          : *span.at == '\xa0';
}

static bool starts_comment(struct span rest, bool first_on_line) {
    static const char *const cell_errors[] = {"#N/A",  "#DIV/0!", "#VALUE!", "#NUM!",
                                              "#REF!", "#NAME?",  "#NULL!"};
    if (*rest.at != '#')
        return (*rest.at == '/' && begins(rest, "//")) ||
               (first_on_line && (*rest.at == '%' || *rest.at == '`'));
    for (size_t i = 0; i < COUNT_OF(cell_errors); i++)
        if (begins(rest, cell_errors[i]))
            return false;
    return first_on_line || is_blank(rest.at[-1]); /* 1.#INF is no 1 */
}

bool next_line(struct lines *lines, struct span *line) {
    struct span *rest = &lines->rest;
    while (rest->at < rest->end) {
        const char *comment = NULL;
        bool has_content = false;
        line->at = rest->at;
        for (; rest->at < rest->end && *rest->at != '\n' && *rest->at != '\r'; rest->at++) {
            char c = *rest->at;
            if (!comment && starts_comment(*rest, rest->at == line->at))
                comment = rest->at;
            has_content |= !comment && !is_blank(c) && !is_separator(c) && c != '"';
        }
        line->end = comment ? comment : rest->at;
        rest->at += begins(*rest, "\r\n") ? 2 : rest->at < rest->end;
        lines->number++;
        if (has_content)
            return true;
    }
    return false;
}

static struct span trim(struct span span) {
    while (span.at < span.end && (is_blank(*span.at) || odd_space(span)))
        span.at += larger(odd_space(span), 1);
    for (;;) {
        if (span.at < span.end && is_blank(span.end[-1]))
            span.end--;
        else if (span_length(span) >= 2 && odd_space((struct span){span.end - 2, span.end}) == 2)
            span.end -= 2;
        else
            return span;
    }
}

static struct span unquote(struct span field) {
    field = trim(field);
    field.at += begins(field, "=\""); /* how a spreadsheet is told to keep the digits */
    if (span_length(field) >= 2 && (*field.at == '"' || *field.at == '\'') && field.end[-1] == *field.at)
        field = trim((struct span){field.at + 1, field.end - 1});
    return field;
}

bool next_field(struct span *line, char separator, struct span *field) {
    if (line->at && separator == ' ')
        *line = trim(*line);
    if (!line->at || (separator == ' ' && line->at == line->end))
        return false;
    const char *at = line->at;
    for (bool quoted = false;
         at < line->end && (quoted || (separator == ' ' ? !is_blank(*at) : *at != separator)); at++)
        quoted ^= *at == '"';
    *field = unquote((struct span){line->at, at});
    line->at = at < line->end ? at + 1 : NULL;
    return true;
}

static bool is_number_like(struct span word) {
    uint64_t bits;
    if (number_parse(word.at, span_length(word), F64, &bits, NULL) != NUMBER_MALFORMED)
        return true;
    word.at += *word.at == '-' || *word.at == '+';
    for (const char *at = word.at; at < word.end; at++)
        if (!is_digit(*at) && *at != '.')
            return false;
    return word.at < word.end && is_digit(*word.at);
}

bool is_line_of_numbers(struct span line) {
    bool found = false;
    for (const char *start = line.at, *at = line.at;; at++) {
        size_t space = odd_space((struct span){at, line.end});
        if (at < line.end && !space && !is_blank(*at) && !is_separator(*at) && !(*at && strchr("\"'=", *at)))
            continue;
        if (at > start && !is_number_like((struct span){start, at}))
            return false;
        found |= at > start;
        if (at == line.end)
            return found;
        at += larger(space, 1) - 1;
        start = at + 1;
    }
}

enum mark decimal_mark_of(struct span field) {
    const char *last = NULL;
    size_t points = 0, commas = 0;
    for (const char *at = field.at; at < field.end; at++) {
        points += *at == '.';
        commas += *at == ',';
        last = *at == '.' || *at == ',' ? at : last;
    }
    if (!last)
        return MARK_NONE;
    bool comma = *last == ',';
    if ((comma ? commas : points) > 1) /* it comes twice, so it marks thousands */
        return comma ? MARK_POINT : MARK_COMMA;
    const char *first = last;
    while (first > field.at && is_digit(first[-1]))
        first--;
    bool may_group = points + commas == 1 && field.end - last == 4 && is_digit(last[1]) &&
                     is_digit(last[2]) && is_digit(last[3]) && first < last && last - first <= 3 &&
                     *first != '0' &&
                     (first == field.at || first[-1] == '-' || first[-1] == '+' || first[-1] == '\x92');
    return may_group ? (comma ? MARK_LIKELY_COMMA : MARK_LIKELY_POINT) : comma ? MARK_COMMA : MARK_POINT;
}

struct span plain_spelling(struct span field, char decimal_mark, struct text *storage) {
    const char group_mark = decimal_mark == '.' ? ',' : '.';
    size_t digits = 0, groups = 0;
    storage->length = 0;
    const char *at = field.at;
    for (; at < field.end && *at != decimal_mark; at++) {
        size_t mark =
            *at == group_mark || *at == ' ' || *at == '\'' ? 1 : odd_space((struct span){at, field.end});
        if (mark && (digits == 0 || digits > 3 || (groups++ > 0 && digits < 3)))
            return field;
        digits = mark ? 0 : digits + is_digit(*at);
        text_add_bytes(storage, at, mark ? 0 : 1);
        at += mark ? mark - 1 : 0;
    }
    if (groups > 0 ? digits != 3 : decimal_mark == '.' || at == field.end)
        return field;
    if (at < field.end) {
        text_add_bytes(storage, ".", 1);
        text_add_bytes(storage, at + 1, (size_t)(field.end - at - 1));
    }
    return (struct span){storage->data, storage->data + storage->length};
}
