#include "harness/base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <pthread.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include "harness/base/memory.h"
#include "harness/base/temporary.h"

static struct strings inputs; /* as they were spelt, in the order of their first reading */

void note_input(const char *path) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    strings_add_new(&inputs, path);
    pthread_mutex_unlock(&lock);
}

void forget_input(const char *path) {
    for (size_t i = 0; i < inputs.count; i++)
        if (strcmp(inputs.items[i], path) == 0)
            *inputs.items[i] = '\0';
}

FILE *open_input(const char *path, struct error *error) {
    FILE *stream = fopen(path, "rbe");
    if (stream)
        note_input(path);
    else
        fail(error, "%s: %s", path, strerror(errno));
    return stream;
}

char *read_file(const char *path, size_t *size, struct error *error) {
    FILE *stream = open_input(path, error);
    if (!stream)
        return NULL;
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

uint64_t hash_of_inputs(void) {
    uint64_t hash = 0;
    for (size_t i = 0; i < inputs.count; i++) {
        struct error ignored; /* whoever uses the file reports that */
        size_t size = 0;
        char *bytes = is_stream(inputs.items[i]) ? NULL : read_file(inputs.items[i], &size, &ignored);
        hash = bytes ? XXH3_64bits_withSeed(bytes, size, hash) : hash;
        free(bytes);
    }
    return hash;
}

static bool is_file(const char *path, const struct stat *file) {
    struct stat status;
    return stat(path, &status) == 0 && status.st_dev == file->st_dev && status.st_ino == file->st_ino;
}

bool is_same_file(const char *a, const char *b) {
    struct stat status;
    return stat(a, &status) == 0 && S_ISREG(status.st_mode) && is_file(b, &status);
}

bool is_stream(const char *path) {
    struct stat status;
    return starts_with(path, "/dev/std") || starts_with(path, "/dev/fd/") ||
           (stat(path, &status) == 0 && !S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode));
}

static bool cannot_write(const char *path, struct error *error) {
    return fail(error, "cannot write %s: %s", path, strerror(errno));
}

bool is_no_input(const char *path, struct error *error) {
    struct stat output;
    if (stat(path, &output) != 0 || !S_ISREG(output.st_mode))
        return true;
    for (size_t i = 0; i < inputs.count; i++)
        if (is_file(inputs.items[i], &output))
            return fail(error, "writing %s would replace the input %s; choose another name for the output",
                        path, inputs.items[i]);
    return true;
}

static bool begin_replacing(struct replacement *file, const char *path, struct error *error) {
    *file = (struct replacement){0};
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (!*path)
        return fail(error, "cannot write a file with an empty name");
    if (exists && S_ISDIR(status.st_mode))
        return fail(error, "cannot write %s: it is a directory", path);
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT || ends_with(path, "/"))
        return cannot_write(path, error);
    file->path = is_stream(path) ? NULL : realpath(path, NULL); /* a symbolic link stays one */
    file->path = file->path ? file->path : duplicate(path);
    char *folder = duplicate(file->path);
    int descriptor = is_stream(path) ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC)
                                     : temporary_create(dirname(folder), false, &file->temporary);
    free(folder);
    file->stream = descriptor < 0 ? NULL : fdopen(descriptor, "wb");
    if (!file->stream) {
        cannot_write(path, error);
        replacement_discard(file);
        return false;
    }
    if (exists && file->temporary)
        fchmod(descriptor, status.st_mode & 0777);
    return true;
}

bool replacement_open(struct replacement *file, const char *path, struct error *error) {
    *file = (struct replacement){0};
    return is_no_input(path, error) && begin_replacing(file, path, error);
}

bool replacement_commit(struct replacement *file, struct error *error) {
    bool ok = fflush(file->stream) == 0 && !ferror(file->stream);
    if (ok && file->temporary)
        ok = fsync(fileno(file->stream)) == 0 && rename(file->temporary, file->path) == 0;
    if (!ok)
        cannot_write(file->path, error);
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
    if (is_stream(path)) /* opening a pipe and closing it would end its reader */
        return is_no_input(path, error) && (access(path, W_OK) == 0 || cannot_write(path, error));
    struct replacement file;
    if (!replacement_open(&file, path, error))
        return false;
    temporary_sweep(dirname(file.path));
    replacement_discard(&file);
    return true;
}

bool write_file(const char *path, const void *bytes, size_t size, struct error *error) {
    struct replacement file;
    if (!begin_replacing(&file, path, error))
        return false;
    fwrite(bytes, 1, size, file.stream);
    return replacement_commit(&file, error);
}

/* A file system without locks goes unprotected. */
int lock_file(const char *path, bool wait, struct error *error) {
    for (;;) {
        struct stat locked;
        int descriptor = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (descriptor < 0) {
            cannot_write(path, error);
            return -1;
        }
        bool busy = flock(descriptor, wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
        if (!busy && (fstat(descriptor, &locked) != 0 || is_file(path, &locked)))
            return descriptor;
        close(descriptor);
        if (busy) {
            fail(error, "another clgauge is writing %s; give each run its own -o", path);
            return -1;
        }
    }
}
