/* Just enough of C's lexical rules to find words and directives in a text, which needs no clang. */
#pragma once

#include "harness/base/text.h"

enum token_kind { TOKEN_END, TOKEN_WORD, TOKEN_NUMBER, TOKEN_QUOTED, TOKEN_SIGN /* one character */ };

struct token {
    enum token_kind kind;
    const char *start, *end;
    bool starts_line; /* also at the end of the text */
};

struct token first_token(const char *text);
struct token next_token(struct token token);
/* Whether it is one of `words`, which stand between blanks. */
bool token_is(struct token token, const char *words);
/* The caller frees it. */
char *token_text(struct token token);
bool word_among(const char *word, const char *words);

/* A line that starts with #, with those that continue it. */
struct directive {
    const char *start, *end; /* from the # to the end of its last token */
    struct token name;       /* of kind TOKEN_END after a lone # */
    struct token operand;    /* the token after the name; of kind TOKEN_END if the line has none */
    struct token after;      /* the first of the next line */
};

static inline bool starts_directive(struct token token) {
    return token.starts_line && *token.start == '#';
}

/* The first one at or after a token. If there is none, `start` is NULL. */
struct directive find_directive(struct token token);

#define EACH_DIRECTIVE(line, text)                                                                           \
    for (struct directive(line) = find_directive(first_token(text)); (line).start;                           \
         (line) = find_directive((line).after))

int count_line_breaks(const char *start, const char *end);
/* Appends `replacement`, and as many line breaks as the directive spans. */
void add_in_place_of(struct text *text, struct directive line, const char *replacement);
void add_line_directive(struct text *text, int line, const char *file);
