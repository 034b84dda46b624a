/* The C preprocessor, as an OpenCL compiler runs it. Shared by the files of this directory. */
#pragma once

#include <stdint.h>

#include "harness/source/token.h"

/* An #include whose file a macro names. */
struct computed_include {
    const char *file;
    int line;
    const char *operand; /* with its quotes or angle brackets */
};

struct preprocessed {
    struct tokens tokens;      /* ending in TOKEN_END, even after a failure */
    struct strings extensions; /* those that a pragma enables */
    struct computed_include *includes;
    size_t include_count;
};

struct preprocessed preprocess(struct unit *unit);
void preprocessed_free(struct preprocessed *preprocessed);

/* predefined.c: #define and #undef lines for what the language, the device and the options define. */
char *predefined_macros(const struct unit *unit);

/* macro.c. `line` follows the word define, up to a token that starts a line. */
void macro_define(struct unit *unit, const struct token *line);

struct expander {
    struct unit *unit;
    /* Gives the tokens that follow the pending ones. NULL if none do. */
    struct token (*read)(void *context);
    void *context;
    struct tokens pending; /* the next one last */
    int depth;
};

/* Appends all that is left to `out`, with macros expanded and without a TOKEN_END. */
void expand_all(struct expander *expander, struct tokens *out);
/* The same for tokens that stand alone. The caller frees `items`. */
struct tokens expand_tokens(struct unit *unit, const struct token *tokens, size_t count, int depth);

/* condition.c: the value of an integer expression whose macros are expanded. Other words count as 0. */
bool evaluate_integer(const struct token *tokens, size_t count, int64_t *value);

/* include.c: "x.h" or <x.h>, from the tokens after the word include; NULL if they are neither. */
const char *include_operand(struct unit *unit, const struct token *tokens, size_t count);
/* The path of the file that the directive at `at` names; NULL if there is none. */
const char *include_find(struct unit *unit, const struct token *at, const char *operand);
/* NULL after a failure. `depth` is that of the including file, from 0. */
const char *include_read(struct unit *unit, const struct token *at, const char *path, int depth);
/* The same for every path that leads to one file. */
struct name *file_identity(struct unit *unit, const char *path);
/* Counts a text toward SOURCE_MAX_BYTES. */
bool source_fits(struct unit *unit, const struct token *at, size_t size);

/* How many tokens there are before the next that starts a line. */
static inline size_t rest_of_line(const struct token *tokens) {
    size_t count = 0;
    while (!tokens[count].starts_line)
        count++;
    return count;
}
