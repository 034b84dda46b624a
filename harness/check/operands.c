#include "harness/check/operands.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/memory.h"
#include "harness/casefile/draft.h"

struct gathering {
    struct check *check;
    const struct request *request;
    json_t *seen;        /* real paths */
    struct strings bare; /* files of a directory that have kernels but no header */
    size_t files;        /* met so far; a directory that was met before counts as one */
};

/* Prints a drafted header, and returns false with the advice to paste it. */
static bool offer_header(const struct program *program, struct error *error) {
    const char *path = program->file.path;
    const struct source source = program_source(program);
    char *name = printable(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    char *header = draft_header(name, &source, error);
    free(name);
    if (!header)
        return fail(error, "%s has no header, and none can be drafted. %s", path, error->text);
    fputs(header, stdout);
    fflush(stdout);
    fail(error, "%s has no header. Paste the one above into it, %s, and run again", path,
         strstr(header, DRAFT_MARK) ? "see to each " DRAFT_MARK : "edit sizes and data");
    free(header);
    return false;
}

static void refuse(struct gathering *gathering, const struct error *error) {
    gathering->check->refused++;
    complain(error);
}

static bool is_new(struct gathering *gathering, const char *path) {
    char *resolved = realpath(path, NULL);
    bool seen = resolved && json_object_get(gathering->seen, resolved);
    if (resolved)
        json_object_set_new_nocheck(gathering->seen, resolved, json_true());
    free(resolved);
    return !seen;
}

static void add_file(struct gathering *gathering, const char *path, bool was_named) {
    gathering->files++;
    if (!is_new(gathering, path))
        return;
    struct user_case *user_case = allocate(1, sizeof *user_case);
    struct error error;
    bool opened = user_case_open(user_case, path, gathering->request, &error);
    if (opened && user_case->program.file.has_header) {
        check_add(gathering->check, user_case);
        return;
    }
    if (!opened || (was_named && !offer_header(&user_case->program, &error)))
        refuse(gathering, &error);
    else if (user_case->program.signatures.count > 0)
        strings_add(&gathering->bare, path);
    user_case_close(user_case);
    free(user_case);
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* Such a link makes a loop, and would also bring in the neighbours of what was asked for. */
static bool leads_upward(const char *link, const char *directory) {
    char *target = realpath(link, NULL), *here = realpath(directory, NULL);
    bool upward = target && here && starts_with(here, target) && (!target[1] || here[strlen(target)] == '/');
    free(target);
    free(here);
    return upward;
}

static void add_directory(struct gathering *gathering, const char *directory) {
    if (!is_new(gathering, directory)) {
        gathering->files++;
        return;
    }
    struct dirent **entries = NULL;
    struct error error;
    int count = scandir(directory, &entries, is_visible, versionsort);
    if (count < 0 && !fail(&error, "%s: %s", directory, strerror(errno)))
        refuse(gathering, &error);
    for (int i = 0; i < count; i++) {
        char *path = format("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", entries[i]->d_name);
        struct stat status;
        const bool exists = stat(path, &status) == 0;
        if (exists && S_ISDIR(status.st_mode)) {
            if (!leads_upward(path, directory))
                add_directory(gathering, path);
        } else if (ends_with(path, ".cl") || ends_with(path, ".CL") || ends_with(path, ".program_test")) {
            add_file(gathering, path, false);
        } else if (!exists && !fail(&error, "warning: %s is left out: %s", path, strerror(errno))) {
            complain(&error);
        }
        free(path);
        free(entries[i]);
    }
    free(entries);
}

/* A file that a case includes, or takes as its program, needs no header. */
static void refuse_bare_files(struct gathering *gathering) {
    struct error error;
    json_object_clear(gathering->seen);
    for (size_t c = 0; c < gathering->check->count; c++) {
        const struct strings *files = &gathering->check->cases[c]->program.files;
        for (size_t i = 0; i < files->count; i++)
            is_new(gathering, files->items[i]);
    }
    for (size_t i = 0; i < gathering->bare.count; i++) {
        const char *path = gathering->bare.items[i];
        if (is_new(gathering, path) &&
            !fail(&error, "%s has no header; 'clgauge check' on that file alone drafts one", path))
            refuse(gathering, &error);
    }
}

void check_add_operands(struct check *check, const struct strings *operands, const struct request *request) {
    struct gathering gathering = {.check = check, .request = request, .seen = json_object()};
    struct error error;
    for (size_t i = 0; i < operands->count; i++) {
        const char *path = operands->items[i];
        const size_t files = gathering.files;
        struct stat status;
        if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
            add_file(&gathering, path, true);
        else
            add_directory(&gathering, path);
        if (gathering.files == files && !fail(&error, "%s holds no .cl or .program_test file", path))
            refuse(&gathering, &error);
    }
    refuse_bare_files(&gathering);
    strings_free(&gathering.bare);
    json_decref(gathering.seen);
}
