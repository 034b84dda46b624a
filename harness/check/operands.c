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
    json_t *seen;            /* real paths */
    struct user_case **bare; /* files of a directory that have kernels but no header */
    size_t bare_count, files;
};

bool offer_header(const struct program *program, struct error *error) {
    const char *path = program->file.path;
    if (program->signatures.count == 0)
        return fail(error, "%s has no header, and no kernel to draft one from%s%s", path,
                    *program->unreadable.text ? ": " : "", program->unreadable.text);
    char *name = printable(strrchr(path, '/') ? strrchr(path, '/') + 1 : path);
    char *header = draft_header(name, &program->signatures, program->text);
    fputs(header, stdout);
    fflush(stdout);
    free(header);
    free(name);
    return fail(error, "%s has no header. Paste the one above into it, edit sizes and data, and run again",
                path);
}

static void refuse(struct gathering *gathering, const struct error *error) {
    gathering->check->refused++;
    complain(error);
}

static void discard(struct user_case *user_case) {
    user_case_close(user_case);
    free(user_case);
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
    } else if (opened && !was_named && user_case->program.signatures.count > 0) {
        APPEND(gathering->bare, gathering->bare_count, user_case);
    } else {
        if (!opened || (was_named && !offer_header(&user_case->program, &error)))
            refuse(gathering, &error);
        discard(user_case);
    }
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

/* Links to directories are not followed: they can form a loop. */
static void add_directory(struct gathering *gathering, const char *directory) {
    struct dirent **entries = NULL;
    struct error error;
    int count = scandir(directory, &entries, is_visible, versionsort);
    if (count < 0 && !fail(&error, "%s: %s", directory, strerror(errno)))
        refuse(gathering, &error);
    for (int i = 0; i < count; i++) {
        char *path = format("%s%s%s", directory, ends_with(directory, "/") ? "" : "/", entries[i]->d_name);
        struct stat status;
        if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode))
            add_directory(gathering, path);
        else if (ends_with(path, ".cl") || ends_with(path, ".CL") || ends_with(path, ".program_test"))
            add_file(gathering, path, false);
        free(path);
        free(entries[i]);
    }
    free(entries);
}

/* Whether a case includes the file, or takes it as its program: a #line then names it. */
static bool is_part_of_a_case(const struct check *check, const char *path) {
    char *ending = format("%s\"", strrchr(path, '/') + 1);
    bool found = false;
    for (size_t i = 0; i < check->count && !found; i++) {
        const char *text = check->cases[i]->program.text;
        for (const char *at = text; !found && at && (at = strstr(at, ending)); at++)
            found = at > text && strchr("/\"", at[-1]);
    }
    free(ending);
    return found;
}

void check_add_operands(struct check *check, const struct strings *operands, const struct request *request) {
    struct gathering gathering = {.check = check, .request = request, .seen = json_object()};
    struct error error;
    for (size_t i = 0; i < operands->count; i++) {
        const char *path = operands->items[i];
        const size_t files = gathering.files;
        struct stat status;
        if (stat(path, &status) == 0 && S_ISDIR(status.st_mode))
            add_directory(&gathering, path);
        else
            add_file(&gathering, path, true);
        if (gathering.files == files && !fail(&error, "%s holds no .cl or .program_test file", path))
            refuse(&gathering, &error);
    }
    for (size_t i = 0; i < gathering.bare_count; i++) {
        const char *path = gathering.bare[i]->program.file.path;
        if (!is_part_of_a_case(check, path) &&
            !fail(&error, "%s has no header; 'clgauge check' on that file alone drafts one", path))
            refuse(&gathering, &error);
        discard(gathering.bare[i]);
    }
    free(gathering.bare);
    json_decref(gathering.seen);
}
