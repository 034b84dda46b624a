/* The integer expressions of #if. */
#include <stdlib.h>

#include "harness/source/preprocess.h"

struct integer {
    uint64_t bits;
    bool is_unsigned;
};

struct reader {
    const struct token *at, *end;
    int depth;
    bool ok;
};

static struct integer conditional(struct reader *reader);

static bool accept(struct reader *reader, const char *text) {
    bool found = reader->ok && reader->at < reader->end && is(reader->at, text);
    reader->at += found;
    return found;
}

static struct integer truth(bool value) {
    return (struct integer){value, false};
}

static struct integer literal(struct reader *reader, const char *text) {
    char *suffix;
    bool binary = text[0] == '0' && (text[1] | 32) == 'b';
    uint64_t bits = strtoull(text + (binary ? 2 : 0), &suffix, binary ? 2 : 0);
    reader->ok &= strspn(suffix, "uUlL") == strlen(suffix);
    return (struct integer){bits, strpbrk(suffix, "uU") || bits > INT64_MAX};
}

static struct integer character(struct reader *reader, const char *text) {
    static const char letters[] = "ntr0\\'\"", meanings[] = "\n\t\r\0\\'\"";
    const char *letter = text[1] == '\\' && strlen(text) == 4 ? strchr(letters, text[2]) : NULL;
    reader->ok &= letter || strlen(text) == 3;
    return (struct integer){(uint64_t)(letter ? meanings[letter - letters] : text[1]), false};
}

static struct integer operand(struct reader *reader) {
    struct integer value = {0};
    reader->ok &= reader->at < reader->end && reader->depth < MAX_NESTING;
    if (!reader->ok)
        return value;
    const struct token *token = reader->at++;
    reader->depth++;
    if (is(token, "(")) {
        value = conditional(reader);
        reader->ok &= accept(reader, ")");
    } else if (is_any(token, "+ - ~ !")) {
        value = operand(reader);
        value.bits = is(token, "-") ? -value.bits : is(token, "~") ? ~value.bits : value.bits;
        value = is(token, "!") ? truth(!value.bits) : value;
    } else if (token->kind == TOKEN_NUMBER || token->kind == TOKEN_CHARACTER) {
        value = (token->kind == TOKEN_NUMBER ? literal : character)(reader, token->name->text);
    } else {
        reader->ok = token->kind == TOKEN_WORD;
        value = truth(is(token, "true"));
        if (accept(reader, "(")) /* __has_builtin(x) and its like: no, as on a compiler without them */
            while (reader->at < reader->end && !is(reader->at++, ")"))
                continue;
    }
    reader->depth--;
    return value;
}

/* A division by zero gives 0: a compiler accepts one only where its value does not matter. */
static uint64_t divide(uint64_t a, uint64_t b, bool is_unsigned, bool remainder) {
    if (b == 0)
        return 0;
    uint64_t quotient = is_unsigned ? a / b : b == UINT64_MAX ? -a : (uint64_t)((int64_t)a / (int64_t)b);
    return remainder ? a - quotient * b : quotient;
}

static struct integer apply(const struct token *sign, struct integer left, struct integer right) {
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    uint64_t a = left.bits, b = right.bits;
    int order = a == b ? 0 : (is_unsigned ? a < b : (int64_t)a < (int64_t)b) ? -1 : 1;
    char c = sign->name->text[0];
    if (is_any(sign, "&& ||"))
        return truth(c == '&' ? a && b : a || b);
    if (is_any(sign, "== != < > <= >="))
        return truth(c == '!' ? order != 0 : strchr(sign->name->text, "<=>"[order + 1]) != NULL);
    if (c == '<' || c == '>') {
        left.bits = c == '<'           ? a << (b & 63)
                    : left.is_unsigned ? a >> (b & 63)
                                       : (uint64_t)((int64_t)a >> (b & 63));
        return left;
    }
    uint64_t bits = c == '+'   ? a + b
                    : c == '-' ? a - b
                    : c == '*' ? a * b
                    : c == '&' ? a & b
                    : c == '|' ? a | b
                    : c == '^' ? a ^ b
                               : divide(a, b, is_unsigned, c == '%');
    return (struct integer){bits, is_unsigned};
}

static struct integer binary(struct reader *reader, int least) {
    struct integer value = operand(reader);
    while (reader->ok && reader->at < reader->end && precedence_of(reader->at) >= least) {
        const struct token *sign = reader->at++;
        value = apply(sign, value, binary(reader, precedence_of(sign) + 1));
    }
    return value;
}

static struct integer conditional(struct reader *reader) {
    struct integer condition = binary(reader, 1);
    if (!accept(reader, "?"))
        return condition;
    reader->depth++;
    struct integer yes = conditional(reader);
    reader->ok &= accept(reader, ":");
    struct integer no = conditional(reader);
    reader->depth--;
    return (struct integer){condition.bits ? yes.bits : no.bits, yes.is_unsigned || no.is_unsigned};
}

bool evaluate_integer(const struct token *tokens, size_t count, int64_t *value) {
    *value = 0;
    if (count == 0)
        return false;
    struct reader reader = {tokens, tokens + count, .ok = true};
    *value = (int64_t)conditional(&reader).bits;
    return reader.ok && reader.at == reader.end;
}
