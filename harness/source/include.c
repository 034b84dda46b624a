/* Finding included files, and putting their text in the place of the directive. */
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/source/preprocess.h"

const char *include_operand(struct unit *unit, const struct token *tokens, size_t count) {
    if (count > 0 && tokens->kind == TOKEN_STRING)
        return tokens->name->text;
    if (count < 3 || !is(tokens, "<") || !is(&tokens[count - 1], ">"))
        return NULL;
    struct text text = {0};
    for (size_t i = 0; i < count && text.length < 4096; i++)
        text_add(&text, "%s%s", i > 0 && tokens[i].after_blank ? " " : "", tokens[i].name->text);
    return unit_keep(unit, text_take(&text));
}

/* `name` within `directory`, which is taken from the place of the file `beside`; NULL if there is no such
 * file. */
static const char *try_path(struct unit *unit, const char *beside, const char *directory, const char *name) {
    const char *slash = *name == '/' || *directory == '/' ? NULL : strrchr(beside, '/');
    directory = *name == '/' || strcmp(directory, ".") == 0 ? "" : directory;
    char *path = format("%.*s%s%s%s", slash ? (int)(slash + 1 - beside) : 0, beside, directory,
                        *directory && !ends_with(directory, "/") ? "/" : "", name);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return unit_keep(unit, path);
    free(path);
    return NULL;
}

const char *include_find(struct unit *unit, const struct token *at, const char *operand) {
    char *name = format("%.*s", (int)strlen(operand) - 2, operand + 1);
    const char *path = *operand == '"' ? try_path(unit, at->file, "", name) : NULL;
    for (size_t i = 0; !path && i < unit->options.count; i++) {
        const char *option = unit->options.items[i];
        if (!starts_with(option, "-I"))
            continue;
        struct strings pieces = strings_split(option + 2 + strspn(option + 2, " \t"), "\"");
        char *directory = strings_join(&pieces, "");
        path = try_path(unit, unit->source->path, directory, name);
        path = path ? path : try_path(unit, "", directory, name);
        free(directory);
        strings_free(&pieces);
    }
    path = path ? path : try_path(unit, unit->source->path, "", name);
    free(name);
    return path;
}

bool source_fits(struct unit *unit, const struct token *at, size_t size) {
    enum { LEAST = 1024 }; /* so that the number of inclusions has a limit too */
    unit->source_bytes += larger(size, LEAST);
    return unit->source_bytes <= SOURCE_MAX_BYTES ||
           unit_fail(unit, at, "the source and its included files are past the limit of %d MiB",
                     SOURCE_MAX_BYTES >> 20);
}

const char *include_read(struct unit *unit, const struct token *at, const char *path, int depth) {
    struct stat status;
    struct error error;
    size_t size;
    if (depth >= SOURCE_MAX_INCLUDE_DEPTH)
        unit_fail(unit, at,
                  "#include is nested past the limit of %d; does a file include itself without a guard?",
                  SOURCE_MAX_INCLUDE_DEPTH);
    if (unit->failed || !source_fits(unit, at, stat(path, &status) == 0 ? (size_t)status.st_size : 0))
        return NULL;
    char *text = read_file(path, &size, &error);
    if (!text)
        unit_fail(unit, at, "%s", error.text);
    else if (strlen(unit_keep(unit, text)) != size)
        unit_fail(unit, at, "%s is not text in UTF-8 or ASCII", path);
    return unit->failed ? NULL : text;
}

struct name *file_identity(struct unit *unit, const char *path) {
    char *real_path = realpath(path, NULL);
    struct name *name =
        real_path ? unit_name(unit, real_path, strlen(real_path)) : unit_name(unit, path, strlen(path));
    free(real_path);
    return name;
}

struct inliner {
    struct unit *unit;
    struct text out;
    struct strings *included;
    struct preprocessed preprocessed; /* only once a macro names a file */
    /* The files being inlined that a second inclusion would leave empty. */
    const struct name *guarded[SOURCE_MAX_INCLUDE_DEPTH + 1];
    const struct name **once; /* those with #pragma once: a file's place here numbers its guard */
    size_t once_count;
};

static bool is_directive(const struct token *token, const char *words) {
    return token->starts_line && is(token, "#") && !token[1].starts_line && is_any(token + 1, words);
}

static bool is_pragma_once(const struct token *token) {
    return is_directive(token, "pragma") && rest_of_line(token + 2) == 1 && is(token + 2, "once");
}

/* Whether one conditional without an #else holds the whole file, and first defines a macro that it tests. */
static bool has_guard(const struct token *token) {
    if (!is_directive(token, "ifndef if"))
        return false;
    const struct token *second = token + 1 + rest_of_line(token + 1);
    bool tested = false;
    for (const struct token *word = token; word < second && is_directive(second, "define"); word++)
        tested |= word->name == second[2].name;
    for (int depth = 0; tested && token->kind != TOKEN_END; token++) {
        depth += is_directive(token, "if ifdef ifndef");
        if (depth == 1 && is_directive(token, "else elif endif"))
            return is(token + 1, "endif") && token[1 + rest_of_line(token + 1)].kind == TOKEN_END;
        depth -= is_directive(token, "endif");
    }
    return false;
}

static const char *computed_operand(struct inliner *inliner, const struct token *word) {
    struct unit *unit = inliner->unit;
    if (!inliner->preprocessed.tokens.items && !unit->failed) {
        size_t source_bytes = unit->source_bytes;
        inliner->preprocessed = preprocess(unit);
        unit->source_bytes = source_bytes;
        unit->failed = false; /* what is wrong with the source is for the driver to say */
    }
    const char *operand = NULL;
    for (size_t i = 0; i < inliner->preprocessed.include_count; i++) {
        const struct computed_include *include = &inliner->preprocessed.includes[i];
        if (include->line != word->line || strcmp(include->file, word->file) != 0)
            continue;
        if (operand && strcmp(operand, include->operand) != 0)
            return NULL;
        operand = include->operand;
    }
    return operand;
}

static void inline_text(struct inliner *inliner, const char *path, const char *text, int depth);

/* False if the directive is to stay. */
static bool inline_include(struct inliner *inliner, const struct token *word, int depth) {
    struct unit *unit = inliner->unit;
    const char *operand = include_operand(unit, word + 1, rest_of_line(word + 1));
    operand = operand ? operand : computed_operand(inliner, word);
    const char *path = operand ? include_find(unit, word, operand) : NULL;
    if (!path)
        return false;
    const struct name *identity = file_identity(unit, path);
    for (int i = 0; i <= depth; i++)
        if (inliner->guarded[i] == identity)
            return true;
    const char *text = include_read(unit, word, path, depth);
    if (text) {
        if (!strings_contain(inliner->included, path))
            strings_add(inliner->included, path);
        text_add(&inliner->out, "\n");
        inline_text(inliner, path, text, depth + 1);
    }
    return true;
}

/* #pragma once means nothing in a single text, so it becomes a guard. Returns whether one was opened. */
static bool open_guard(struct inliner *inliner, const struct tokens *tokens, const struct name *identity) {
    bool once = false;
    for (size_t i = 0; i < tokens->count; i++)
        once |= is_pragma_once(&tokens->items[i]);
    size_t number = 0;
    while (number < inliner->once_count && inliner->once[number] != identity)
        number++;
    if (once && number == inliner->once_count)
        APPEND(inliner->once, inliner->once_count, identity);
    if (once)
        text_add(&inliner->out, "#ifndef CLGAUGE_ONCE_%zu\n#define CLGAUGE_ONCE_%zu\n", number, number);
    return once;
}

static void inline_text(struct inliner *inliner, const char *path, const char *text, int depth) {
    struct unit *unit = inliner->unit;
    struct tokens tokens = tokenize(unit, path, text);
    const struct name *identity = file_identity(unit, path);
    bool once = open_guard(inliner, &tokens, identity), shifted = false;
    inliner->guarded[depth] = once || has_guard(tokens.items) ? identity : NULL;
    add_line_directive(&inliner->out, 1, path);
    size_t copied = starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    for (const struct token *token = tokens.items; token->kind != TOKEN_END && !unit->failed; token++) {
        /* A #line in a block that is skipped does nothing, so each later branch needs one too. */
        bool ends_branch = shifted && is_directive(token, "elif else endif");
        if (!ends_branch && !is_directive(token, "include") && !is_pragma_once(token))
            continue;
        const struct token *last = token + rest_of_line(token + 1);
        size_t kept = ends_branch ? last->end : token->start;
        text_add_bytes(&inliner->out, text + copied, kept - copied);
        copied = kept;
        if (is(token + 1, "include") && !inline_include(inliner, token + 1, depth))
            continue;
        copied = last->end;
        shifted = true;
        text_add(&inliner->out, "\n");
        add_line_directive(&inliner->out, last->line, path);
    }
    text_add(&inliner->out, "%s\n%s", text + copied, once ? "\n#endif\n" : "");
    free(tokens.items);
}

char *source_with_includes(const struct source *source, struct strings *included, struct error *error) {
    struct unit unit = unit_start(source, error);
    struct inliner inliner = {.unit = &unit, .included = included};
    bool fits = source_fits(&unit, NULL, strlen(source->text));
    if (fits && strstr(source->text, "include")) {
        inline_text(&inliner, source->path, source->text, 0);
    } else if (fits) {
        add_line_directive(&inliner.out, 1, source->path);
        text_add(&inliner.out, "%s\n", source->text + (starts_with(source->text, "\xef\xbb\xbf") ? 3 : 0));
    }
    char *text = unit.failed ? NULL : text_take(&inliner.out);
    free(inliner.out.data);
    free(inliner.once);
    preprocessed_free(&inliner.preprocessed);
    unit_free(&unit);
    return text;
}
