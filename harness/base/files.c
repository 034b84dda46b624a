#include "harness/base/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/memory.h"

char *read_file(const char *path, size_t *size, struct error *error) {
    FILE *stream = fopen(path, "rbe");
    if (!stream) {
        fail(error, "%s: %s", path, strerror(errno));
        return NULL;
    }
    struct text text = {0};
    char piece[1 << 16];
    for (size_t length = sizeof piece; length == sizeof piece;) {
        length = fread(piece, 1, sizeof piece, stream);
        text_add_bytes(&text, piece, length);
    }
    bool ok = !ferror(stream) || fail(error, "%s: %s", path, strerror(errno));
    fclose(stream);
    if (size)
        *size = text.length;
    if (ok)
        return text_take(&text);
    free(text.data);
    return NULL;
}

static bool is_special(const char *path) {
    struct stat status;
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

bool replacement_open(struct replacement *file, const char *path, struct error *error) {
    *file = (struct replacement){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!*path)
        return fail(error, "cannot write a file with an empty name");
    if (exists && S_ISDIR(status.st_mode))
        return fail(error, "cannot write %s: it is a directory", path);
    if (exists && access(path, W_OK) != 0)
        return fail(error, "cannot write %s: %s", path, strerror(errno));
    if (!is_special(path)) {
        file->path = realpath(path, NULL); /* a symbolic link stays one */
        file->temporary = format("%s.%ld.tmp", file->path ? file->path : path, (long)getpid());
    }
    if (!file->path)
        file->path = duplicate(path);
    file->stream = file->temporary ? fopen(file->temporary, "wbe") : fopen(path, "abe");
    if (!file->stream) {
        fail(error, "cannot write %s: %s", path, strerror(errno));
        replacement_discard(file);
        return false;
    }
    if (exists && file->temporary)
        fchmod(fileno(file->stream), status.st_mode & 0777);
    return true;
}

bool replacement_commit(struct replacement *file, struct error *error) {
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
    if (ok && file->temporary)
        ok = fsync(fileno(file->stream)) == 0 && rename(file->temporary, file->path) == 0;
    if (!ok)
        fail(error, "cannot write %s: %s", file->path, strerror(errno));
    replacement_discard(file);
    return ok;
}

void replacement_discard(struct replacement *file) {
    if (file->stream)
        fclose(file->stream);
    if (file->temporary)
        unlink(file->temporary);
    free(file->temporary);
    free(file->path);
    *file = (struct replacement){0};
}

bool can_replace(const char *path, struct error *error) {
    if (is_special(path)) /* opening a pipe and closing it would end its reader */
        return access(path, W_OK) == 0 || fail(error, "cannot write %s: %s", path, strerror(errno));
    struct replacement file;
    if (!replacement_open(&file, path, error))
        return false;
    replacement_discard(&file);
    return true;
}

bool write_file(const char *path, const void *bytes, size_t size, struct error *error) {
    struct replacement file;
    if (!replacement_open(&file, path, error))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return replacement_commit(&file, error);
}
