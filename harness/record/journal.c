#include "harness/record/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"

enum { SYNC_SECONDS = 5 }; /* what a power cut may cost; a killed process loses nothing */

/* A file system without locks goes unprotected. */
static int open_locked(const char *path, struct error *error) {
    int descriptor = open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (descriptor < 0) {
        fail(error, "cannot write %s: %s", path, strerror(errno));
    } else if (flock(descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
        fail(error, "another clgauge is writing %s; give each run its own -o", path);
        close(descriptor);
        return -1;
    }
    return descriptor;
}

bool journal_claim(struct journal *journal, const char *output, struct error *error) {
    struct stat status;
    if (starts_with(output, "/dev/std") || starts_with(output, "/dev/fd/") ||
        (stat(output, &status) == 0 && !S_ISREG(status.st_mode)))
        return true;
    char *path = format("%s.partial", output);
    int descriptor = open_locked(path, error);
    if (descriptor < 0) {
        free(path);
        return false;
    }
    *journal = (struct journal){.path = path,
                                .descriptor = descriptor,
                                .had_records = fstat(descriptor, &status) == 0 && status.st_size > 0};
    return true;
}

bool journal_begin(struct journal *journal, const struct results *results, struct error *error) {
    struct replacement file;
    if (!journal->path)
        return true;
    if (!replacement_open(&file, journal->path, error))
        return false;
    results_print_head(results, file.stream);
    for (size_t i = 0; i < results->count; i++)
        fprintf(file.stream, "%s,\n", results->records[i].line);
    off_t length = ftello(file.stream);
    int descriptor = open_locked(file.temporary ? file.temporary : file.path, error);
    if (descriptor < 0) {
        replacement_discard(&file);
        return false;
    }
    if (!replacement_commit(&file, error)) {
        close(descriptor);
        return false;
    }
    close(journal->descriptor);
    journal->descriptor = descriptor;
    journal->begun = true;
    journal->written = results->count;
    journal->length = length;
    return true;
}

/* A torn line is written over by the next try, which starts at the same place with the same bytes. */
static bool append(struct journal *journal, const struct record *record) {
    char *line = format("%s,\n", record->line);
    size_t length = strlen(line), done = 0;
    for (ssize_t step = 1; done < length && step > 0; done += step > 0 ? (size_t)step : 0)
        step = pwrite(journal->descriptor, line + done, length - done, journal->length + (off_t)done);
    int failure = errno;
    free(line);
    errno = failure;
    journal->length += done == length ? (off_t)length : 0;
    return done == length;
}

bool journal_catch_up(struct journal *journal, const struct results *results, double seconds,
                      struct error *error) {
    for (; journal->begun && journal->written < results->count; journal->written++) {
        if (!append(journal, &results->records[journal->written]))
            return fail(error, "cannot write %s: %s", journal->path, strerror(errno));
        journal->unsynced = true;
    }
    if (journal->unsynced && seconds - journal->synced_at >= SYNC_SECONDS) {
        fdatasync(journal->descriptor);
        journal->unsynced = false;
        journal->synced_at = seconds;
    }
    return true;
}

void journal_close(struct journal *journal, bool saved) {
    if (!journal->path)
        return;
    if (saved || (!journal->begun && !journal->had_records))
        unlink(journal->path);
    close(journal->descriptor);
    free(journal->path);
    *journal = (struct journal){0};
}
