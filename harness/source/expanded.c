/* A source as the compiler's parser sees it, laid out to be read. */
#include "harness/base/memory.h"
#include "harness/source/preprocess.h"

/* Tokens that a macro has set side by side must not run together. */
static bool needs_blank(const struct token *before, const struct token *token) {
    if (is_any(before, "( [ .") || is_any(token, ") ] , ; ."))
        return false;
    const bool alike = (before->kind == TOKEN_PUNCTUATOR) == (token->kind == TOKEN_PUNCTUATOR);
    return token->after_blank || is(before, "=") || (alike && !is_any(token, "( [") && !is(before, "]"));
}

char *source_expanded(const struct source *source, struct error *error) {
    struct unit unit = unit_start(source, error);
    struct preprocessed input = preprocess(&unit);
    struct text text = {0};
    int braces = 0, brackets = 0;
    bool at_start = true;
    for (const struct token *token = input.tokens.items; !unit.failed && token->kind != TOKEN_END; token++) {
        braces -= is(token, "}") && braces > 0;
        text_add(&text, "%*s%s", at_start ? 4 * braces : needs_blank(token - 1, token), "",
                 token->name->text);
        braces += is(token, "{");
        brackets += is(token, "(") - is(token, ")");
        at_start = brackets == 0 && is_any(token, "; { }");
        text_add(&text, "%s", at_start ? "\n" : "");
    }
    char *expanded = unit.failed ? NULL : text_take(&text);
    free(text.data);
    preprocessed_free(&input);
    unit_free(&unit);
    return expanded;
}
