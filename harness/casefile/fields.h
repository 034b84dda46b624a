/* Text as spreadsheets and editors save it, cut into lines and fields. For csv.c. */
#pragma once

#include "harness/base/text.h"

struct span {
    const char *at, *end;
};

static inline size_t span_length(struct span span) {
    return (size_t)(span.end - span.at);
}

bool span_has(struct span span, char c);

/* The text without a byte-order mark. UTF-16 is converted into `storage`, which the caller frees. */
struct span text_of_bytes(const char *bytes, size_t size, struct text *storage);

struct lines {
    struct span rest;
    size_t number; /* of the line last returned, from 1 */
};

/* The next line that holds more than blanks, separators and a comment; without the comment. */
bool next_line(struct lines *lines, struct span *line);

/* Takes a field off `line`, without the blanks, brackets and quotes around it. The separator ' ' stands for
 * any run of blanks. False when none is left. */
bool next_field(struct span *line, char separator, struct span *field);

/* Whether the line holds nothing but numbers, whatever separates them or groups their digits. */
bool is_line_of_numbers(struct span line);

/* What a field shows of the decimal mark. */
enum mark {
    MARK_NONE,
    MARK_POINT,        /* 1.5 or 1,234.5 */
    MARK_COMMA,        /* 1,5 or 1.234,5 */
    MARK_LIKELY_POINT, /* 1.234 */
    MARK_LIKELY_COMMA, /* 1,234 */
    MARK_COUNT,
};

enum mark decimal_mark_of(struct span field);

/* The field with a decimal point and no marks between thousands, in `storage`; or the field itself, if it
 * needs no change or its groups are not of three digits. */
struct span plain_spelling(struct span field, char decimal_mark, struct text *storage);
