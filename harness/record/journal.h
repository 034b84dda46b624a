/* The -o FILE of a command that measures. A finished FILE stays until its successor is finished. Meanwhile
 * the records go to FILE.partial, which may lack its end: results_load reads it with LOAD_SALVAGE. */
#pragma once

#include <sys/types.h>

#include "harness/record/results.h"

/* Starts as {0}, and does nothing until it is claimed. */
struct journal {
    const char *output;
    char *path;           /* FILE.partial; NULL if the output is no regular file */
    const char *saved_in; /* `output` or `path`, after journal_finish */
    int descriptor;
    bool had_records; /* an earlier run left it */
    bool begun, unsynced, needless;
    size_t written; /* records */
    off_t length;
    double synced_at;
};

/* Call it after the inputs are read and before the work. Refuses an `output` that must not be replaced, and
 * keeps other runs from writing it. `output` may be NULL: then nothing is ever written. */
bool journal_claim(struct journal *journal, const char *output, struct error *error);
/* For a run that can be resumed: replaces the journal's content with the results so far. */
bool journal_begin(struct journal *journal, const struct results *results, struct error *error);
/* Appends the records that it lacks; after a failure the next call tries them again. Now and then, by the
 * clock `seconds`, it waits for the disk. */
bool journal_catch_up(struct journal *journal, const struct results *results, double seconds,
                      struct error *error);
/* Saves sorted results in FILE. If they are incomplete and FILE holds more, they go to FILE.partial. */
bool journal_finish(struct journal *journal, const struct results *results, struct error *error);
/* After journal_finish: the message that says where the results of an interrupted run are. */
void journal_tell_interrupt(const struct journal *journal, const struct results *results,
                            struct error *error);
/* Removes FILE.partial, unless it has records that are nowhere else. */
void journal_close(struct journal *journal);
