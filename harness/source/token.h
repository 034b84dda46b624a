/* The tokens of OpenCL C, and the memory and the first error of one pass over a source. */
#pragma once

#include <string.h>

#include "harness/source/source.h"

enum {
    MAX_NESTING = 256,    /* of brackets, statements and macro arguments */
    MAX_TOKENS = 1 << 23, /* read, and made by macros */
};

/* A spelling. There is one of each in a unit, and it carries what the spelling stands for at present. */
struct name {
    const char *text;
    struct macro *macro;
    struct symbol *symbol;
    struct item_link *items; /* the declarations at file scope that have this name */
    bool included_once;      /* of a file's real path */
    struct name *next;       /* with the same hash */
};

enum token_kind {
    TOKEN_END,
    TOKEN_WORD,
    TOKEN_NUMBER,
    TOKEN_STRING,
    TOKEN_CHARACTER,
    TOKEN_PUNCTUATOR, /* or any stray character */
    TOKEN_MACRO_END,  /* within the expansion of macros: where the one of this name ends */
};

struct token {
    struct name *name;
    const char *file;
    int line;
    unsigned start, end; /* offsets in the file */
    unsigned char kind;
    bool starts_line, after_blank;
    bool frozen; /* a macro's name that is never to be expanded */
};

struct tokens {
    struct token *items;
    size_t count;
};

/* Failures stick: the first is kept, and every loop ends once there is one. */
struct unit {
    const struct source *source;
    struct strings options;
    struct error *error;
    bool failed;
    struct name **names;
    size_t name_count, bucket_count;
    void **blocks;
    size_t block_count, bytes, tokens_made, source_bytes;
};

struct unit unit_start(const struct source *source, struct error *error);
void unit_free(struct unit *unit);
/* Zeroed memory that lasts as long as the unit. */
void *unit_allocate(struct unit *unit, size_t size) __attribute__((returns_nonnull));
/* Whether it has failed for its size, so that nothing more should be tried. */
bool unit_is_exhausted(const struct unit *unit);
/* Hands an allocated string to the unit. */
const char *unit_keep(struct unit *unit, char *string);
struct name *unit_name(struct unit *unit, const char *text, size_t length) __attribute__((returns_nonnull));
/* The place is the source itself if `at` is NULL. Returns false. */
bool unit_fail(struct unit *unit, const struct token *at, const char *pattern, ...) PRINTF_LIKE(3, 4);

void tokens_add(struct unit *unit, struct tokens *tokens, struct token token);
/* All tokens of a text, then a TOKEN_END that starts a line. The caller frees `items`. */
struct tokens tokenize(struct unit *unit, const char *file, const char *text);
/* Adds a #line directive and its line break. */
void add_line_directive(struct text *text, int line, const char *file);

static inline bool is(const struct token *token, const char *text) {
    return token->name->text[0] == text[0] && strcmp(token->name->text, text) == 0;
}

/* Whether `word` is one of `words`, which stand between single blanks. */
bool word_among(const char *word, const char *words);

static inline bool is_any(const struct token *token, const char *words) {
    return word_among(token->name->text, words);
}

/* How tightly a binary operator binds, from 1 for || to 10 for *; 0 for any other token. */
int precedence_of(const struct token *token);
