#include "harness/source/token.h"

#include <ctype.h>
#include <string.h>

#define NO_BREAK_SPACE "\xc2\xa0" /* pasted from a web page; compilers take it */

static size_t line_break(const char *at) {
    return *at == '\r' ? 1 + (at[1] == '\n') : *at == '\n';
}

/* The length of a backslash and the line break after it; 0 if there is none. */
static size_t continuation(const char *at) {
    const size_t blanks = *at == '\\' ? 1 + strspn(at + 1, " \t") : 0;
    return blanks && line_break(at + blanks) ? blanks + line_break(at + blanks) : 0;
}

/* Just after the quote, or at the end of the line. Without a quote, that is the end of a // comment. */
static const char *skip_line(const char *at, char quote) {
    while (*at && !line_break(at) && *at != quote)
        at += continuation(at) ? continuation(at) : quote && *at == '\\' && at[1] ? 2 : 1;
    return at + (quote && *at == quote);
}

static const char *skip_blanks(const char *at, bool *starts_line) {
    for (;;) {
        if (at[0] == '/' && at[1] == '/') {
            at = skip_line(at, '\0');
        } else if (at[0] == '/' && at[1] == '*') {
            for (at += 2; *at && !(at[0] == '*' && at[1] == '/');)
                at++;
            at += *at ? 2 : 0;
        } else if (continuation(at)) {
            at += continuation(at);
        } else if (*at && strchr(" \t\f\v\r\n", *at)) {
            *starts_line |= line_break(at++) > 0;
        } else if (strncmp(at, NO_BREAK_SPACE, 2) == 0) {
            at += 2;
        } else {
            return at;
        }
    }
}

static bool is_in_word(const char *at) {
    return *at & 0x80 ? strncmp(at, NO_BREAK_SPACE, 2) != 0 : isalnum(*at) || *at == '_' || *at == '$';
}

static struct token token_at(const char *at, bool starts_line) {
    at = skip_blanks(at, &starts_line);
    struct token token = {TOKEN_SIGN, at, at + 1, starts_line};
    if (!*at) {
        token = (struct token){TOKEN_END, at, at, true};
    } else if (*at == '"' || *at == '\'') {
        token.kind = TOKEN_QUOTED;
        token.end = skip_line(at + 1, *at);
    } else if (isdigit((unsigned char)at[*at == '.'])) {
        token.kind = TOKEN_NUMBER;
        while (is_in_word(token.end) || *token.end == '.' ||
               ((*token.end == '+' || *token.end == '-') && strchr("eEpP", token.end[-1])))
            token.end++;
    } else if (is_in_word(at)) {
        token.kind = TOKEN_WORD;
        while (is_in_word(token.end))
            token.end++;
    }
    return token;
}

struct token first_token(const char *text) {
    return token_at(text, true);
}

struct token next_token(struct token token) {
    return token_at(token.end, false);
}

bool token_is(struct token token, const char *words) {
    const size_t length = (size_t)(token.end - token.start);
    for (const char *at = words; *at; at += strspn(at, " ")) {
        const size_t size = strcspn(at, " ");
        if (size == length && memcmp(at, token.start, length) == 0)
            return true;
        at += size;
    }
    return false;
}

char *token_text(struct token token) {
    struct text text = {0};
    text_add_bytes(&text, token.start, (size_t)(token.end - token.start));
    return text_take(&text);
}

bool word_among(const char *word, const char *words) {
    return token_is((struct token){.start = word, .end = word + strlen(word)}, words);
}

struct directive find_directive(struct token token) {
    while (token.kind != TOKEN_END && !starts_directive(token))
        token = next_token(token);
    const struct token none = first_token("");
    struct directive line = {token.kind == TOKEN_END ? NULL : token.start, token.end, none, none,
                             next_token(token)};
    for (int count = 0; !line.after.starts_line; line.after = next_token(line.after), count++) {
        line.name = count == 0 ? line.after : line.name;
        line.operand = count == 1 ? line.after : line.operand;
        line.end = line.after.end;
    }
    return line;
}

int count_line_breaks(const char *start, const char *end) {
    int count = 0;
    for (const char *at = start; at < end; at++)
        count += line_break(at) == 1;
    return count;
}

void add_in_place_of(struct text *text, struct directive line, const char *replacement) {
    text_add(text, "%s", replacement);
    for (int i = count_line_breaks(line.start, line.end); i > 0; i--)
        text_add(text, "\\\n");
}

void add_line_directive(struct text *text, int line, const char *file) {
    text_add(text, "#line %d \"", line);
    for (const unsigned char *at = (const unsigned char *)file; *at; at++)
        text_add(text, *at < ' ' || *at == '"' || *at == '\\' || *at == '?' ? "\\%03o" : "%c", *at);
    text_add(text, "\"\n");
}
