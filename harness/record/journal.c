#include "harness/record/journal.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/output.h"

enum { SYNC_SECONDS = 5 }; /* what a power cut may cost; a killed process loses nothing */

bool journal_claim(struct journal *journal, const char *output, struct error *error) {
    *journal = (struct journal){.output = output};
    if (!output)
        return true;
    if (!output_check(output, OUTPUT_RESULTS, error))
        return false;
    if (is_stream(output))
        return true;
    char *path = format("%s.partial", output);
    int descriptor = output_check(path, OUTPUT_RESULTS, error) ? lock_file(path, false, error) : -1;
    if (descriptor < 0) {
        free(path);
        return false;
    }
    journal->path = path;
    journal->descriptor = descriptor;
    journal->had_records = lseek(descriptor, 0, SEEK_END) > 0;
    return true;
}

/* A torn line is written over by the next try, which starts at the same place with the same bytes. */
static bool append(struct journal *journal, const struct record *record) {
    char *text = record_text(record), *line = format("%s,\n", text);
    free(text);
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

bool journal_begin(struct journal *journal, const struct results *results, struct error *error) {
    struct replacement file;
    if (!journal->path)
        return true;
    if (!replacement_open(&file, journal->path, error))
        return false;
    results_print_head(results, file.stream);
    struct journal next = *journal;
    next.descriptor = fcntl(fileno(file.stream), F_DUPFD_CLOEXEC, 0); /* the new file is locked already */
    next.length = ftello(file.stream);
    next.begun = true;
    bool ok = journal_catch_up(&next, results, 0, error) && replacement_commit(&file, error);
    replacement_discard(&file);
    close(ok ? journal->descriptor : next.descriptor);
    *journal = ok ? next : *journal;
    return ok;
}

/* Whether the output holds a finished run, or more of one than `results`. */
static bool holds_more(const char *output, const struct results *results) {
    struct stat status;
    if (stat(output, &status) != 0 || status.st_size == 0)
        return false;
    struct results old;
    struct error unreadable;
    bool more = !results_load(&old, output, LOAD_LEAN, &unreadable) || old.head.run.complete ||
                old.count > results->count;
    forget_input(output);
    results_free(&old);
    return more;
}

bool journal_finish(struct journal *journal, const struct results *results, struct error *error) {
    const bool complete = results->head.run.complete,
               empty = results->count == 0 && !results->head.run.shard.count;
    if (!journal->output || (empty && !journal->begun))
        return true;
    const bool stays = journal->path && (!complete || empty) && holds_more(journal->output, results);
    journal->saved_in = stays ? journal->path : journal->output;
    journal->needless = complete || !stays;
    if (results_save(results, journal->saved_in, error))
        return true;
    journal->saved_in = NULL;
    journal->needless = false;
    return false;
}

void journal_tell_interrupt(const struct journal *journal, const struct results *results,
                            struct error *error) {
    fail(error, "interrupted after %zu cells", results->count);
    if (journal->saved_in)
        fail(error, "%s, which are in %s", error->text, journal->saved_in);
    if (journal->saved_in != journal->output)
        fail(error, "%s; %s is as it was", error->text, journal->output);
}

void journal_close(struct journal *journal) {
    if (!journal->path)
        return;
    if (journal->needless || (!journal->begun && !journal->had_records && !journal->saved_in))
        unlink(journal->path);
    close(journal->descriptor);
    free(journal->path);
    *journal = (struct journal){0};
}
