/* What the commands that fill a table share: find devices, plan, run, print, save, and the exit status. */
#pragma once

#include "harness/cli/command.h"
#include "harness/plan/shard.h"
#include "harness/process/progress.h"
#include "harness/process/session.h"
#include "harness/record/results.h"

struct measurement {
    const char *command; /* "run": for the results file */
    struct request request;
    const char *output; /* -o */
    bool verbose, resume;
    struct shard shard;
    const char *baseline;
    bool update_baseline, strict;
    struct strings flaky; /* patterns; measure frees them */
    /* The user's files and directories, or NULL: a baseline's cells from these must still be there. */
    const struct strings *paths;
    const size_t *unread_files; /* NULL, or how many of the files under `paths` could not be run */
    /* Of a command whose tests have no end: the option that says how many it runs; else NULL. */
    char *extent;
    bool by_time; /* the run is complete when its time is up, whatever is left of its plan */

    /* Adds the jobs whose records are the results. It may first run plans of its own on the session. */
    bool (*plan)(void *context, struct session *session, struct plan *plan, struct error *error);
    /* The rest may be NULL. `amend` may change a record before it is kept. */
    void (*amend)(void *context, const struct job *job, struct record *record);
    /* Takes the place of session_run and of the table. It may change the records that have come. */
    bool (*run)(void *context, struct session *session, const struct plan *plan, struct listener listener,
                struct results *results, struct progress *progress);
    /* Prints more, between the table and the failures. The results are sorted by then. */
    void (*conclude)(void *context, const struct results *results);
    void *context;
};

/* For a struct measurement. */
extern const struct option measurement_options[];

/* Empty results, with the `run`, `devices` and `driver_errors` of this session. */
struct results results_for_session(const struct session *session, const char *command);

enum status measure(struct measurement *measurement);
