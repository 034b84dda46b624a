/* What the files of the reader share: a header's lines and words, and the reading of one argument. */
#pragma once

#include "harness/casefile/casefile.h"

/* A stretch of the file's text. */
struct span {
    const char *start, *end;
};

static inline size_t span_length(struct span span) {
    return (size_t)(span.end - span.start);
}

/* For "%.*s" in a message, cut to a readable length. */
#define SPAN(span) (int)(span_length(span) < 60 ? span_length(span) : 60), (span).start

struct span span_trim(struct span span);
/* Without a pair of quotes around it. */
struct span span_unquote(struct span span);
/* In any case. */
bool span_is(struct span span, const char *word);
char *span_copy(struct span span);
/* Takes the next word off `rest`; quotes hold blanks together. Empty at the end. */
struct span span_word(struct span *rest);
bool span_count(struct span word, uint64_t most, uint64_t *count, struct error *error);

/* As read_file, but refuses a file of more than `limit` bytes unread, and a pipe: workers read it again. */
char *read_limited(const char *path, size_t limit, const char *limit_text, size_t *size, struct error *error);
/* The file as UTF-8 with \n line ends and no byte-order mark; NULL if it is no text. */
char *plain_text(const char *bytes, size_t size, struct error *error);
/* The inside of the first comment that holds a header; {0} if there is none. False if it never ends. */
bool find_header(const char *text, struct span *header);
int line_of(const char *text, const char *place);

struct lines {
    struct span rest;
    int next_number;
    int number;       /* on which the current line starts */
    struct text text; /* the current line: continuations joined, comments dropped */
};

/* False at the end. */
bool lines_next(struct lines *lines, struct span *line);

/* `path` as seen from the directory of the file `beside`. */
char *path_beside(const char *beside, struct span path);

/* The errors of these have no place. */

/* Reads what follows the key arg_in, arg_out or arg_recorded into the file's last test. */
bool argument_parse(struct case_file *file, const char *key, struct span text, int line, struct error *error);
/* Once the test has all its arguments. */
bool alias_is_sound(const struct case_test *test, size_t index, struct error *error);
/* float4 or struct. It leaves the length alone. */
bool type_parse(struct span word, struct shape *shape, struct error *error);
bool shape_is_allowed(struct shape shape, size_t length, struct error *error);
/* For contents that have their shape. */
bool values_parse(struct case_file *file, struct span text, struct contents *contents, struct error *error);
/* Does what had to wait for a struct's layout. */
bool values_complete(struct case_file *file, struct contents *contents, struct error *error);
/* What follows the words image and sampler, read and written. */
bool image_parse(struct case_file *file, struct span text, struct contents *contents, struct error *error);
bool sampler_parse(struct span text, struct image_sampler *sampler, struct error *error);
void add_image_words(struct text *text, const struct image *image);
void add_sampler_words(struct text *text, struct image_sampler sampler);

/* By kind: the word after the index. */
extern const char *const argument_words[];
/* That of a struct which has not been given one. */
extern const struct layout unknown_layout;

/* A text between double quotes with the escapes of C, added to `text`; and the other way. */
bool add_unescaped(struct text *text, struct span quoted, struct error *error);
void add_escaped(struct text *text, const char *start, size_t length);
