/* FILE.partial: a results file that grows record by record while FILE stays as it was. It has no end, and
 * results_load reads it with LOAD_SALVAGE. */
#pragma once

#include <sys/types.h>

#include "harness/record/results.h"

/* Starts as {0}, and does nothing until it is claimed. */
struct journal {
    char *path;
    int descriptor;
    bool had_records; /* an earlier run left it */
    bool begun, unsynced;
    size_t written; /* records */
    off_t length;
    double synced_at;
};

/* Keeps other runs from writing to the same `output`. Changes no content. An output that is no regular file
 * gets no journal. */
bool journal_claim(struct journal *journal, const char *output, struct error *error);
/* Replaces the journal's content with the results so far. */
bool journal_begin(struct journal *journal, const struct results *results, struct error *error);
/* Appends the records that it lacks; after a failure the next call tries them again. Now and then, by the
 * clock `seconds`, it waits for the disk. */
bool journal_catch_up(struct journal *journal, const struct results *results, double seconds,
                      struct error *error);
/* Removes the file if its records are saved elsewhere, or it has none. */
void journal_close(struct journal *journal, bool saved);
