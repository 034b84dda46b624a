/* Directives: which lines count, which files they bring in, and which macros they define. */
#include "harness/source/preprocess.h"

#include "harness/base/memory.h"

struct open_file {
    struct tokens tokens;
    size_t place;
    size_t outer_groups; /* open when it was included */
};

/* An #if with its #elif and #else. */
struct group {
    struct token start;
    bool active, done, has_else;
};

struct preprocessor {
    struct unit *unit;
    struct preprocessed *result;
    struct open_file files[SOURCE_MAX_INCLUDE_DEPTH + 2];
    int file_count;
    struct group *groups;
    size_t group_count;
};

static void open_text(struct preprocessor *state, const char *path, const char *text) {
    state->files[state->file_count++] =
        (struct open_file){tokenize(state->unit, path, text), 0, state->group_count};
}

static bool is_active(const struct preprocessor *state) {
    return state->group_count == 0 || state->groups[state->group_count - 1].active;
}

/* Expands the macros of a condition, but not those that `defined` asks about. */
static bool condition_holds(struct unit *unit, const struct token *word) {
    const struct token *line = word + 1;
    size_t count = rest_of_line(line);
    struct tokens asked = {0};
    for (size_t i = 0; i < count; i++) {
        struct token token = line[i];
        bool bracketed = i + 3 < count && is(&line[i + 1], "(") && is(&line[i + 3], ")");
        if (is(&token, "defined") && i + 1 < count) {
            token.kind = TOKEN_NUMBER;
            token.name = unit_name(unit, line[i + 1 + bracketed].name->macro ? "1" : "0", 1);
            i += bracketed ? 3 : 1;
        }
        tokens_add(unit, &asked, token);
    }
    struct tokens expanded = expand_tokens(unit, asked.items, asked.count, 0);
    int64_t value;
    for (size_t i = 0; i < expanded.count; i++)
        if (is(&expanded.items[i], "defined"))
            unit_fail(unit, word, "a macro expands to 'defined', which compilers read differently");
    if (!evaluate_integer(expanded.items, expanded.count, &value))
        unit_fail(unit, word, "the condition of this #%s is no integer expression", word->name->text);
    free(asked.items);
    free(expanded.items);
    return value != 0;
}

static void conditional(struct preprocessor *state, const struct token *word) {
    if (is_any(word, "if ifdef ifndef")) {
        struct group opened = {.start = *word, .done = !is_active(state)};
        APPEND(state->groups, state->group_count, opened);
    } else if (state->group_count == state->files[state->file_count - 1].outer_groups ||
               (state->groups[state->group_count - 1].has_else && !is(word, "endif"))) {
        unit_fail(state->unit, word, "this #%s has no #if", word->name->text);
        return;
    }
    struct group *group = &state->groups[state->group_count - 1];
    if (is(word, "endif"))
        state->group_count--;
    else if (group->done || is(word, "else"))
        group->active = !group->done;
    else if (is_any(word, "if elif"))
        group->active = condition_holds(state->unit, word);
    else
        group->active = (!word[1].starts_line && word[1].name->macro) == is(word, "ifdef");
    group->done |= group->active;
    group->has_else = is(word, "else");
}

static void include(struct preprocessor *state, const struct token *word) {
    struct unit *unit = state->unit;
    size_t count = rest_of_line(word + 1);
    const char *operand = include_operand(unit, word + 1, count);
    if (!operand) {
        struct tokens expanded = expand_tokens(unit, word + 1, count, 0);
        operand = include_operand(unit, expanded.items, expanded.count);
        free(expanded.items);
        if (operand)
            APPEND(state->result->includes, state->result->include_count,
                   (struct computed_include){word->file, word->line, operand});
    }
    const char *path = operand ? include_find(unit, word, operand) : NULL;
    if (!path) {
        unit_fail(unit, word, "cannot find %s beside this file or in a -I directory",
                  operand ? operand : "what #include names");
    } else if (!file_identity(unit, path)->included_once) {
        const char *text = include_read(unit, word, path, state->file_count - 1);
        if (text)
            open_text(state, path, text);
    }
}

static void pragma(struct preprocessor *state, const struct token *word) {
    size_t count = rest_of_line(word + 1);
    struct strings *extensions = &state->result->extensions;
    if (count == 1 && is(word + 1, "once"))
        file_identity(state->unit, word->file)->included_once = true;
    else if (count == 5 && is(word + 2, "EXTENSION") && word[3].kind == TOKEN_WORD &&
             is(word + 5, "enable") && !strings_contain(extensions, word[3].name->text))
        strings_add(extensions, word[3].name->text);
}

static void report_error(struct unit *unit, const struct token *word) {
    struct text text = {0};
    for (const struct token *token = word + 1; !token->starts_line; token++)
        text_add(&text, "%s%s", token->after_blank ? " " : "", token->name->text);
    unit_fail(unit, word, "#error%s", text.data ? text.data : "");
    free(text.data);
}

static void directive(struct preprocessor *state, const struct token *word) {
    if (is_any(word, "if ifdef ifndef elif else endif"))
        conditional(state, word);
    else if (!is_active(state) || word->kind == TOKEN_NUMBER || is_any(word, "line warning ident"))
        return;
    else if (is(word, "define"))
        macro_define(state->unit, word + 1);
    else if (is(word, "undef") && !word[1].starts_line)
        word[1].name->macro = NULL;
    else if (is(word, "include"))
        include(state, word);
    else if (is(word, "pragma"))
        pragma(state, word);
    else if (is(word, "error"))
        report_error(state->unit, word);
    else
        unit_fail(state->unit, word, "#%s is no directive that OpenCL C has", word->name->text);
}

/* The next token of a line that counts. The outermost file stays open. */
static struct token read_token(void *context) {
    struct preprocessor *state = context;
    while (!state->unit->failed) {
        struct open_file *file = &state->files[state->file_count - 1];
        const struct token *token = &file->tokens.items[file->place];
        if (token->kind == TOKEN_END) {
            if (state->group_count > file->outer_groups)
                unit_fail(state->unit, &state->groups[state->group_count - 1].start,
                          "this #if has no #endif");
            if (state->file_count == 1)
                break;
            free(file->tokens.items);
            state->file_count--;
        } else if (token->starts_line && is(token, "#")) {
            file->place += 1 + rest_of_line(token + 1);
            if (!token[1].starts_line)
                directive(state, token + 1);
        } else {
            file->place++;
            if (is_active(state))
                return *token;
        }
    }
    return state->files[0].tokens.items[state->files[0].tokens.count - 1];
}

struct preprocessed preprocess(struct unit *unit) {
    struct preprocessed result = {0};
    struct preprocessor state = {.unit = unit, .result = &result};
    const struct source *source = unit->source;
    open_text(&state, source->path, source_fits(unit, NULL, strlen(source->text)) ? source->text : "");
    open_text(&state, "build options", unit_keep(unit, predefined_macros(unit)));
    expand_all(&(struct expander){.unit = unit, .read = read_token, .context = &state}, &result.tokens);
    tokens_add(unit, &result.tokens, read_token(&state));
    for (int i = 0; i < state.file_count; i++)
        free(state.files[i].tokens.items);
    free(state.groups);
    return result;
}

void preprocessed_free(struct preprocessed *preprocessed) {
    free(preprocessed->tokens.items);
    free(preprocessed->includes);
    strings_free(&preprocessed->extensions);
}
