/* Finding included files, and putting their text in the place of the directive. */
#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/source/source.h"
#include "harness/source/token.h"

#define MARKER "clgauge_include"

enum {
    MAX_COMPUTED_INCLUDES = 100, /* each may start clang */
    LEAST_BYTES = 1024, /* that a file counts for, so that the number of inclusions has a limit too */
};

/* A file whose text is being copied. */
struct open_file {
    const char *path;
    ino_t inode;
    dev_t device;
    bool guarded; /* a second inclusion within itself would be empty */
    int line;     /* of the directive at hand */
    int depth;
    const struct open_file *outer;
};

struct inliner {
    const struct source *source;
    struct strings options, *included;
    struct strings
        once; /* real paths of the files with #pragma once: a file's place here numbers its guard */
    struct text out;
    size_t bytes;
    int open_conditionals, computed_includes;
    struct error *error;
};

/* `name` within `directory`, which is taken from the place of the file `beside`; NULL if there is no such
 * file. */
static char *try_path(const char *beside, const char *directory, const char *name) {
    const char *slash = *name == '/' || *directory == '/' ? NULL : strrchr(beside, '/');
    directory = *name == '/' || strcmp(directory, ".") == 0 ? "" : directory;
    char *path = format("%.*s%s%s%s", slash ? (int)(slash + 1 - beside) : 0, beside, directory,
                        *directory && !ends_with(directory, "/") ? "/" : "", name);
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode))
        return path;
    free(path);
    return NULL;
}

/* The path for a text that starts with "x.h" or <x.h>; NULL if there is none. */
static char *find_file(const struct inliner *inliner, const char *includer, const char *operand) {
    if (*operand != '"' && *operand != '<')
        return NULL;
    char *name = format("%.*s", (int)strcspn(operand + 1, "\">\n"), operand + 1);
    char *path = *operand == '"' ? try_path(includer, "", name) : NULL;
    for (size_t i = 0; !path && i < inliner->options.count; i++) {
        const char *option = inliner->options.items[i];
        if (!starts_with(option, "-I"))
            continue;
        struct strings pieces = strings_split(option + 2 + strspn(option + 2, " \t"), "\"");
        char *directory = strings_join(&pieces, "");
        path = try_path(inliner->source->path, directory, name);
        path = path ? path : try_path("", directory, name);
        free(directory);
        strings_free(&pieces);
    }
    path = path ? path : try_path(inliner->source->path, "", name);
    free(name);
    return path;
}

/* The body of a macro that the text defines once, as a file's name; else NULL. */
static const char *plain_definition(const char *text, struct token macro) {
    char *name = token_text(macro);
    const char *body = "";
    int count = 0;
    EACH_DIRECTIVE(line, text) {
        if (token_is(line.name, "define") && token_is(line.operand, name) && ++count)
            body = next_token(line.operand).start;
    }
    free(name);
    return count == 1 && (*body == '"' || *body == '<') ? body : NULL;
}

/* For an #include whose file a macro names. Only one that must be worked out needs clang. */
static char *find_computed_file(const struct inliner *inliner, const char *includer, struct directive line) {
    char *macros = option_macros(inliner->source->options), *expanded = NULL;
    struct text text = {0};
    text_add(&text, "%s%s\n" MARKER " %.*s\n", macros, inliner->out.data, (int)(line.end - line.name.end),
             line.name.end);
    for (int i = 0; i < inliner->open_conditionals; i++)
        text_add(&text, "#endif\n");
    const char *operand = plain_definition(text.data, line.operand);
    if (!operand) {
        struct source so_far = *inliner->source;
        so_far.text = text.data + strlen(macros);
        expanded = source_expanded(&so_far, inliner->error);
        operand = expanded ? strstr(expanded, MARKER) : NULL;
        operand = operand ? next_token(first_token(operand)).start : "";
    }
    char *path = find_file(inliner, includer, operand);
    free(expanded);
    free(text.data);
    free(macros);
    return path;
}

static bool is_pragma_once(struct directive line) {
    return token_is(line.name, "pragma") && token_is(line.operand, "once");
}

/* Whether one conditional without an #else holds the whole file, and first defines a macro that it tests. */
static bool has_guard(const char *text) {
    const struct directive first = find_directive(first_token(text)), second = find_directive(first.after);
    if (first.start != first_token(text).start || !token_is(first.name, "ifndef if") ||
        !token_is(second.name, "define") ||
        !memmem(first.start, (size_t)(first.end - first.start), second.operand.start,
                (size_t)(second.operand.end - second.operand.start)))
        return false;
    int depth = 0;
    EACH_DIRECTIVE(line, text) {
        depth += token_is(line.name, "if ifdef ifndef");
        if (depth == 1 && token_is(line.name, "else elif endif"))
            return token_is(line.name, "endif") && line.after.kind == TOKEN_END;
        depth -= token_is(line.name, "endif");
    }
    return false;
}

/* #pragma once means nothing in a single text, so it becomes a guard. Returns whether one was opened. */
static bool open_guard(struct inliner *inliner, const char *path, const char *text) {
    bool once = false;
    EACH_DIRECTIVE(line, text) {
        once |= is_pragma_once(line);
    }
    if (!once)
        return false;
    char *real_path = realpath(path, NULL);
    size_t number = 0;
    while (number < inliner->once.count &&
           strcmp(inliner->once.items[number], real_path ? real_path : path) != 0)
        number++;
    if (number == inliner->once.count)
        strings_add(&inliner->once, real_path ? real_path : path);
    text_add(&inliner->out, "#ifndef CLGAUGE_ONCE_%zu\n#define CLGAUGE_ONCE_%zu\n", number, number);
    free(real_path);
    return true;
}

static bool fits(struct inliner *inliner, const struct open_file *file, size_t size) {
    inliner->bytes += larger(size, LEAST_BYTES);
    return inliner->bytes <= SOURCE_MAX_BYTES ||
           fail(inliner->error, "%s:%d: the source and its included files are past the limit of %d MiB",
                file->path, file->line, SOURCE_MAX_BYTES >> 20);
}

static bool inline_text(struct inliner *inliner, struct open_file *file, const char *text);

static bool inline_file(struct inliner *inliner, const struct open_file *outer, const char *path) {
    struct error *error = inliner->error;
    struct stat status = {0};
    stat(path, &status);
    for (const struct open_file *open = outer; open; open = open->outer)
        if (open->guarded && open->inode == status.st_ino && open->device == status.st_dev)
            return true;
    if (outer->depth >= SOURCE_MAX_INCLUDE_DEPTH)
        return fail(error,
                    "%s:%d: #include is nested past the limit of %d; does a file include itself without a "
                    "guard?",
                    outer->path, outer->line, SOURCE_MAX_INCLUDE_DEPTH);
    if (!fits(inliner, outer, (size_t)status.st_size))
        return false;
    if (!strings_contain(inliner->included, path))
        strings_add(inliner->included, path);
    size_t size;
    char *text = read_file(path, &size, error);
    bool ok = text && (strlen(text) == size || fail(error, "%s is not text in UTF-8 or ASCII", path));
    struct open_file file = {path, status.st_ino, status.st_dev, .depth = outer->depth + 1, .outer = outer};
    text_add(&inliner->out, "\n");
    ok = ok ? inline_text(inliner, &file, text)
            : fail(error, "%s:%d: %s", outer->path, outer->line, error->text);
    free(text);
    return ok;
}

/* Leaves `*found` false if the directive is to stay. */
static bool inline_include(struct inliner *inliner, const struct open_file *file, struct directive line,
                           bool *found) {
    const bool computed = line.operand.kind == TOKEN_WORD;
    if (computed && ++inliner->computed_includes > MAX_COMPUTED_INCLUDES)
        return fail(inliner->error,
                    "%s:%d: more than %d included files are named by macros; write their names", file->path,
                    file->line, MAX_COMPUTED_INCLUDES);
    char *path = computed ? find_computed_file(inliner, file->path, line)
                          : find_file(inliner, file->path, line.operand.start);
    *found = path != NULL;
    const bool ok = !path || inline_file(inliner, file, path);
    free(path);
    return ok;
}

static bool inline_text(struct inliner *inliner, struct open_file *file, const char *text) {
    text += starts_with(text, "\xef\xbb\xbf") ? 3 : 0;
    const bool once = open_guard(inliner, file->path, text);
    const char *copied = text, *counted = text;
    bool shifted = false;
    file->guarded = once || has_guard(text);
    inliner->open_conditionals += once;
    add_line_directive(&inliner->out, file->line = 1, file->path);
    EACH_DIRECTIVE(line, text) {
        inliner->open_conditionals += token_is(line.name, "if ifdef ifndef") - token_is(line.name, "endif");
        /* A #line in a block that is skipped does nothing, so each later branch needs one too. */
        const bool ends_branch = shifted && token_is(line.name, "elif else endif");
        bool replaced = is_pragma_once(line);
        if (!ends_branch && !replaced && !token_is(line.name, "include"))
            continue;
        const char *kept = ends_branch ? line.end : line.start;
        text_add_bytes(&inliner->out, copied, (size_t)(kept - copied));
        file->line += count_line_breaks(counted, line.end);
        counted = line.end;
        if (token_is(line.name, "include") && !inline_include(inliner, file, line, &replaced))
            return false;
        copied = replaced ? line.end : kept;
        if (replaced || ends_branch) {
            shifted = true;
            text_add(&inliner->out, "\n");
            add_line_directive(&inliner->out, file->line, file->path);
        }
    }
    inliner->open_conditionals -= once;
    text_add(&inliner->out, "%s\n%s", copied, once ? "\n#endif\n" : "");
    return true;
}

char *source_with_includes(const struct source *source, struct strings *included, struct error *error) {
    struct inliner inliner = {source, flags_split(source->options ? source->options : ""), included,
                              .error = error};
    struct stat status = {0};
    stat(source->path, &status);
    struct open_file file = {source->path, status.st_ino, status.st_dev, .line = 1};
    const bool ok = fits(&inliner, &file, strlen(source->text)) && inline_text(&inliner, &file, source->text);
    char *text = ok ? text_take(&inliner.out) : NULL;
    free(inliner.out.data);
    strings_free(&inliner.once);
    strings_free(&inliner.options);
    return text;
}
