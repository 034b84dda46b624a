/* Defining and expanding macros. A macro is busy, and its name left alone, until its expansion is read. */
#include "harness/base/memory.h"
#include "harness/source/preprocess.h"

struct macro {
    bool has_parameters, variadic, busy;
    size_t parameter_count, length;
    struct name **parameters;
    struct token *body;
};

/* Returns how many tokens the list takes, with its parentheses; 0 if it is malformed. */
static size_t read_parameters(struct unit *unit, const struct token *list, size_t count,
                              struct macro *macro) {
    macro->parameters = unit_allocate(unit, count * sizeof(struct name *));
    if (count > 1 && is(&list[1], ")"))
        return 2;
    for (size_t i = 1; i + 1 < count; i++) {
        bool named = list[i].kind == TOKEN_WORD;
        macro->parameters[macro->parameter_count++] =
            named ? list[i].name : unit_name(unit, "__VA_ARGS__", 11);
        i += named;
        macro->variadic = is(&list[i], "...");
        i += macro->variadic;
        if (i >= count || !(named || macro->variadic))
            return 0;
        if (is(&list[i], ")"))
            return i + 1;
        if (macro->variadic || !is(&list[i], ","))
            return 0;
    }
    return 0;
}

void macro_define(struct unit *unit, const struct token *line) {
    size_t count = rest_of_line(line), head = 1;
    struct macro *macro = unit_allocate(unit, sizeof *macro);
    macro->has_parameters = count > 1 && is(&line[1], "(") && !line[1].after_blank;
    if (macro->has_parameters)
        head += read_parameters(unit, line + 1, count - 1, macro);
    if (count == 0 || line->kind != TOKEN_WORD || (macro->has_parameters && head == 1) ||
        (head < count && (is(&line[head], "##") || is(&line[count - 1], "##")))) {
        unit_fail(unit, line - 1, "this #define is malformed");
        return;
    }
    macro->length = count - head;
    macro->body = unit_allocate(unit, macro->length * sizeof *line);
    memcpy(macro->body, line + head, macro->length * sizeof *line);
    line->name->macro = macro;
}

static struct token next(struct expander *expander) {
    struct token token;
    do {
        if (expander->pending.count > 0)
            token = expander->pending.items[--expander->pending.count];
        else if (expander->read)
            token = expander->read(expander->context);
        else
            token = (struct token){.name = unit_name(expander->unit, "", 0)};
        if (token.kind == TOKEN_MACRO_END && token.name->macro)
            token.name->macro->busy = false;
    } while (token.kind == TOKEN_MACRO_END);
    token.frozen |= token.name->macro && token.name->macro->busy;
    return token;
}

struct argument {
    struct tokens written, expanded;
    bool is_expanded;
};

/* One use of a macro. */
struct call {
    struct expander *expander;
    struct token at;
    const struct macro *macro;
    struct argument *arguments;
    struct tokens result;
};

static void read_arguments(struct call *call) {
    struct unit *unit = call->expander->unit;
    const struct macro *macro = call->macro;
    size_t index = 0, depth = 0;
    bool too_many = false;
    while (!unit->failed) {
        struct token token = next(call->expander);
        if (token.kind == TOKEN_END)
            unit_fail(unit, &call->at, "the arguments of macro %s have no end", call->at.name->text);
        if (is(&token, ")") && depth-- == 0)
            break;
        depth += is(&token, "(");
        if (depth == 0 && is(&token, ",") && !(macro->variadic && index + 1 == macro->parameter_count))
            index++;
        else if (index < macro->parameter_count)
            tokens_add(unit, &call->arguments[index].written, token);
        else
            too_many = true;
    }
    if (too_many || index >= larger(macro->parameter_count, 1) ||
        index + 1 + macro->variadic < macro->parameter_count)
        unit_fail(unit, &call->at, "macro %s takes %zu arguments", call->at.name->text,
                  macro->parameter_count);
}

static struct argument *argument_at(const struct call *call, size_t place) {
    for (size_t i = 0; place < call->macro->length && i < call->macro->parameter_count; i++)
        if (call->macro->parameters[i] == call->macro->body[place].name)
            return &call->arguments[i];
    return NULL;
}

static struct token stringize(const struct call *call, const struct tokens *tokens) {
    struct text text = {0};
    text_add(&text, "\"");
    for (size_t i = 0; i < tokens->count && text.length < SOURCE_MAX_BYTES; i++) {
        text_add(&text, "%s", i > 0 && tokens->items[i].after_blank ? " " : "");
        for (const char *at = tokens->items[i].name->text; *at; at++)
            text_add(&text, *at == '"' || *at == '\\' ? "\\%c" : "%c", *at);
    }
    text_add(&text, "\"");
    struct token token = {.kind = TOKEN_STRING,
                          .name = unit_name(call->expander->unit, text.data, text.length)};
    free(text.data);
    return token;
}

static void paste(struct call *call, const struct token *right) {
    struct unit *unit = call->expander->unit;
    struct token *left = &call->result.items[call->result.count - 1];
    char *joined = format("%s%s", left->name->text, right->name->text);
    struct tokens tokens = tokenize(unit, call->at.file, joined);
    if (tokens.count == 2)
        *left = (struct token){
            .name = tokens.items[0].name, .kind = tokens.items[0].kind, .after_blank = left->after_blank};
    else
        unit_fail(unit, &call->at, "macro %s pastes '%s', which is not one token", call->at.name->text,
                  joined);
    free(tokens.items);
    free(joined);
}

static struct tokens expanded(const struct call *call, struct argument *argument) {
    if (!argument->is_expanded)
        argument->expanded = expand_tokens(call->expander->unit, argument->written.items,
                                           argument->written.count, call->expander->depth + 1);
    argument->is_expanded = true;
    return argument->expanded;
}

static void substitute(struct call *call) {
    struct unit *unit = call->expander->unit;
    const struct macro *macro = call->macro;
    size_t run_start = 0; /* in the result, of the operands that are being pasted together */
    for (size_t i = 0; i < macro->length && !unit->failed; i++) {
        bool pasting = is(&macro->body[i], "##") && i + 1 < macro->length;
        i += pasting;
        run_start = pasting ? run_start : call->result.count;
        struct token single = macro->body[i];
        struct tokens piece = {&single, 1};
        struct argument *argument = argument_at(call, i);
        if (is(&single, "#") && argument_at(call, i + 1))
            single = stringize(call, &argument_at(call, ++i)->written);
        else if (argument && (pasting || (i + 1 < macro->length && is(&macro->body[i + 1], "##"))))
            piece = argument->written;
        else if (argument)
            piece = expanded(call, argument);
        pasting = pasting && call->result.count > run_start;
        if (pasting && macro->variadic && argument == &call->arguments[macro->parameter_count - 1] &&
            is(&call->result.items[call->result.count - 1], ",")) {
            call->result.count -= piece.count == 0; /* GNU C: the comma goes if no arguments follow it */
            pasting = false;
        }
        for (size_t j = 0; j < piece.count; j++)
            if (j == 0 && pasting)
                paste(call, piece.items);
            else
                tokens_add(unit, &call->result, piece.items[j]);
    }
}

/* False if the token is no use of a macro after all. */
static bool expand(struct expander *expander, struct token at) {
    struct unit *unit = expander->unit;
    struct macro *macro = at.name->macro;
    if (macro->has_parameters) {
        struct token following = next(expander);
        if (!is(&following, "(")) {
            tokens_add(unit, &expander->pending, following);
            return false;
        }
    }
    struct call call = {expander, at, macro, allocate(macro->parameter_count, sizeof(struct argument)), {0}};
    if (macro->has_parameters)
        read_arguments(&call);
    substitute(&call);
    macro->busy = true;
    at.kind = TOKEN_MACRO_END;
    tokens_add(unit, &expander->pending, at);
    for (size_t i = call.result.count; i-- > 0;) {
        struct token token = call.result.items[i];
        token.file = at.file;
        token.line = at.line;
        token.after_blank = i == 0 ? at.after_blank : token.after_blank;
        tokens_add(unit, &expander->pending, token);
    }
    for (size_t i = 0; i < macro->parameter_count; i++) {
        free(call.arguments[i].written.items);
        free(call.arguments[i].expanded.items);
    }
    free(call.arguments);
    free(call.result.items);
    return true;
}

void expand_all(struct expander *expander, struct tokens *out) {
    struct unit *unit = expander->unit;
    for (struct token token; !unit->failed && (token = next(expander)).kind != TOKEN_END;) {
        if (is(&token, "__LINE__")) {
            const char *number = unit_keep(unit, format("%d", token.line));
            token.name = unit_name(unit, number, strlen(number));
            token.kind = TOKEN_NUMBER;
        }
        if (!token.name->macro || token.frozen || !expand(expander, token))
            tokens_add(unit, out, token);
    }
    free(expander->pending.items);
    expander->pending = (struct tokens){0};
}

struct tokens expand_tokens(struct unit *unit, const struct token *tokens, size_t count, int depth) {
    struct expander expander = {.unit = unit, .depth = depth};
    struct tokens out = {0};
    if (depth > MAX_NESTING && count > 0)
        unit_fail(unit, tokens, "macros are nested past the limit of %d", MAX_NESTING);
    for (size_t i = count; i-- > 0;)
        tokens_add(unit, &expander.pending, tokens[i]);
    expand_all(&expander, &out);
    return out;
}
