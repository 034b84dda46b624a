#include "harness/source/token.h"

#include <stdarg.h>
#include <stdio.h>
#include <xxhash.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

struct unit unit_start(const struct source *source, struct error *error) {
    return (struct unit){
        .source = source, .error = error, .options = flags_split(source->options ? source->options : "")};
}

void unit_free(struct unit *unit) {
    for (size_t i = 0; i < unit->block_count; i++)
        free(unit->blocks[i]);
    free(unit->blocks);
    free(unit->names);
    strings_free(&unit->options);
}

bool unit_is_exhausted(const struct unit *unit) {
    return unit->bytes > (size_t)8 * SOURCE_MAX_BYTES;
}

static void *adopt(struct unit *unit, void *block, size_t size) {
    APPEND(unit->blocks, unit->block_count, block);
    unit->bytes += size;
    if (unit_is_exhausted(unit))
        unit_fail(unit, NULL, "the source grows past the limit of %d MiB", 8 * SOURCE_MAX_BYTES >> 20);
    return block;
}

void *unit_allocate(struct unit *unit, size_t size) {
    return adopt(unit, allocate(1, size), size);
}

const char *unit_keep(struct unit *unit, char *string) {
    return adopt(unit, string, strlen(string));
}

static struct name **bucket_of(const struct unit *unit, const char *text, size_t length) {
    return &unit->names[XXH3_64bits(text, length) & (unit->bucket_count - 1)];
}

static void add_buckets(struct unit *unit) {
    struct name **old = unit->names;
    size_t old_count = unit->bucket_count;
    unit->bucket_count = larger(4 * old_count, 512);
    unit->names = allocate(unit->bucket_count, sizeof(struct name *));
    for (size_t i = 0; i < old_count; i++)
        while (old[i]) {
            struct name *name = old[i], **bucket = bucket_of(unit, name->text, strlen(name->text));
            old[i] = name->next;
            name->next = *bucket;
            *bucket = name;
        }
    free(old);
}

struct name *unit_name(struct unit *unit, const char *text, size_t length) {
    if (unit->name_count == unit->bucket_count)
        add_buckets(unit);
    struct name **bucket = bucket_of(unit, text, length);
    for (struct name *name = *bucket; name; name = name->next)
        if (strncmp(name->text, text, length) == 0 && !name->text[length])
            return name;
    struct name *name = unit_allocate(unit, sizeof *name + length + 1);
    *name = (struct name){.text = memcpy(name + 1, text, length), .next = *bucket};
    unit->name_count++;
    return *bucket = name;
}

bool unit_fail(struct unit *unit, const struct token *at, const char *pattern, ...) {
    if (unit->failed)
        return false;
    unit->failed = true;
    char cause[1024];
    va_list arguments;
    va_start(arguments, pattern);
    vsnprintf(cause, sizeof cause, pattern, arguments);
    va_end(arguments);
    char *shown = printable(cause);
    if (at)
        fail(unit->error, "%s:%d: %s", at->file, at->line, shown);
    else
        fail(unit->error, "%s: %s", unit->source->path, shown);
    free(shown);
    return false;
}

void tokens_add(struct unit *unit, struct tokens *tokens, struct token token) {
    if (++unit->tokens_made > MAX_TOKENS)
        unit_fail(unit, &token, "the source and its macros are past the limit of %d tokens", MAX_TOKENS);
    APPEND(tokens->items, tokens->count, token);
}

/* Reads characters as if no line were continued with a backslash. */
struct scanner {
    const char *at;
    const char *end_of_last; /* of the character last taken */
    int line;
};

static size_t line_break(const char *at) {
    return *at == '\r' ? 1 + (at[1] == '\n') : *at == '\n';
}

static char peek(struct scanner *scanner) {
    while (*scanner->at == '\\') {
        const char *after = scanner->at + 1 + strspn(scanner->at + 1, " \t");
        if (!line_break(after))
            break;
        scanner->at = after + line_break(after);
        scanner->line++;
    }
    return *scanner->at == '\r' ? '\n' : *scanner->at;
}

static char take(struct scanner *scanner) {
    char c = peek(scanner);
    scanner->line += c == '\n';
    scanner->at += c == '\n' ? line_break(scanner->at) : c != '\0';
    scanner->end_of_last = scanner->at;
    return c;
}

static char peek_second(struct scanner scanner) {
    take(&scanner);
    return peek(&scanner);
}

static void skip_blanks(struct scanner *scanner, struct token *token) {
    for (;; token->after_blank = true) {
        char c = peek(scanner), second = c == '/' ? peek_second(*scanner) : '\0';
        token->line = scanner->line;
        if (second == '/') {
            while (peek(scanner) && peek(scanner) != '\n')
                take(scanner);
        } else if (second == '*') {
            take(scanner);
            take(scanner);
            while (peek(scanner) && (take(scanner) != '*' || peek(scanner) != '/'))
                continue;
            take(scanner); /* a comment without an end is for the driver to report */
        } else if (c && strchr(" \t\f\v\n", c)) {
            token->starts_line |= take(scanner) == '\n';
        } else if (strncmp(scanner->at, "\xc2\xa0", 2) == 0) { /* pasted from a web page; compilers take it */
            scanner->at += 2;
        } else {
            return;
        }
    }
}

static bool is_digit(char c) {
    return c >= '0' && c <= '9';
}

static bool continues_word(struct scanner *scanner) {
    char c = peek(scanner);
    return is_digit(c) || ((c | 32) >= 'a' && (c | 32) <= 'z') || c == '_' || c == '$' ||
           ((c & 0x80) && strncmp(scanner->at, "\xc2\xa0", 2) != 0);
}

static char copy(struct scanner *scanner, struct text *spelling) {
    char c = take(scanner);
    text_add_bytes(spelling, &c, 1);
    return c;
}

/* A quote without a partner on its line is a stray character: it may stand in a block that is skipped. */
static bool scan_quoted(struct scanner *scanner, struct text *spelling) {
    struct scanner ahead = *scanner;
    for (char quote = copy(&ahead, spelling); peek(&ahead) && peek(&ahead) != '\n';) {
        char c = copy(&ahead, spelling);
        if (c == quote) {
            *scanner = ahead;
            return true;
        }
        if (c == '\\' && peek(&ahead))
            copy(&ahead, spelling);
    }
    spelling->length = 0;
    return false;
}

static void scan_punctuator(struct scanner *scanner, struct text *spelling) {
    char longer[4] = {copy(scanner, spelling)};
    if (longer[0] == '.' && peek(scanner) == '.' && peek_second(*scanner) == '.') {
        copy(scanner, spelling);
        copy(scanner, spelling);
    }
    for (int i = 1; i < 3 && (longer[i] = peek(scanner)) && strchr("=<>+-&|#", longer[i]); i++) {
        if (!word_among(longer, "== != <= >= += -= *= /= %= &= |= ^= << >> <<= >>= ++ -- -> && || ##"))
            break;
        copy(scanner, spelling);
    }
}

static enum token_kind scan(struct scanner *scanner, struct text *spelling) {
    char c = peek(scanner);
    if (is_digit(c) || (c == '.' && is_digit(peek_second(*scanner)))) {
        while (continues_word(scanner) || peek(scanner) == '.') {
            int letter = copy(scanner, spelling) | 32;
            if ((letter == 'e' || letter == 'p') && (peek(scanner) == '+' || peek(scanner) == '-'))
                copy(scanner, spelling);
        }
        return TOKEN_NUMBER;
    }
    while (continues_word(scanner))
        copy(scanner, spelling);
    if (spelling->length > 0 || !c)
        return c ? TOKEN_WORD : TOKEN_END;
    if ((c == '"' || c == '\'') && scan_quoted(scanner, spelling))
        return c == '"' ? TOKEN_STRING : TOKEN_CHARACTER;
    scan_punctuator(scanner, spelling);
    return TOKEN_PUNCTUATOR;
}

struct tokens tokenize(struct unit *unit, const char *file, const char *text) {
    struct scanner scanner = {text + (starts_with(text, "\xef\xbb\xbf") ? 3 : 0), text, 1};
    struct tokens tokens = {0};
    struct text spelling = {0};
    for (bool done = false; !done;) {
        struct token token = {.file = file, .starts_line = tokens.count == 0};
        skip_blanks(&scanner, &token);
        token.start = (unsigned)(scanner.at - text);
        spelling.length = 0;
        token.kind = (unsigned char)(unit->failed ? TOKEN_END : scan(&scanner, &spelling));
        token.end = (unsigned)(scanner.end_of_last - text);
        token.name = unit_name(unit, spelling.length ? spelling.data : "", spelling.length);
        done = token.kind == TOKEN_END;
        token.starts_line |= done;
        tokens_add(unit, &tokens, token);
    }
    free(spelling.data);
    return tokens;
}

void add_line_directive(struct text *text, int line, const char *file) {
    text_add(text, "#line %d \"", line);
    for (const unsigned char *at = (const unsigned char *)file; *at; at++)
        text_add(text, *at < ' ' || *at == '"' || *at == '\\' || *at == '?' ? "\\%03o" : "%c", *at);
    text_add(text, "\"\n");
}

bool word_among(const char *word, const char *words) {
    size_t length = strlen(word);
    if (length == 0 || strchr(word, ' '))
        return false;
    for (const char *at = words; (at = strstr(at, word)); at++)
        if ((at == words || at[-1] == ' ') && (at[length] == ' ' || !at[length]))
            return true;
    return false;
}

int precedence_of(const struct token *token) {
    static const char *const levels[] = {"||",    "&&",        "|",     "^",   "&",
                                         "== !=", "< > <= >=", "<< >>", "+ -", "* / %"};
    for (int i = 0; token->kind == TOKEN_PUNCTUATOR && i < (int)COUNT_OF(levels); i++)
        if (is_any(token, levels[i]))
            return i + 1;
    return 0;
}
