/* The work that one device still owes, and how it is split after a fault to find the guilty cell.
 * Pure bookkeeping: no processes. */
#pragma once

#include "harness/plan/plan.h"

/* Some cells of one job, to run in one worker. */
struct batch {
    const struct job *job;
    size_t *cells; /* indices into the job's */
    bool *done;    /* by place in `cells` */
    size_t count;
    bool fresh;      /* needs a worker that has run nothing else */
    size_t incident; /* the number, from 1, of the fault that its cells are suspected of; else 0 */
    struct batch *next;
};

/* The cells of `job` that are not skipped; NULL if there is none. */
struct batch *batch_of_job(const struct job *job);
void batch_free(struct batch *batch);
size_t batch_unfinished(const struct batch *batch);
/* Moves each long batch forward just so far that it does not outlast the rest of the work. */
struct batch *backlog_advance_long(struct batch *backlog, size_t workers);
/* Puts the unfinished cells of `batch` before `backlog`: the suspects in two halves, or a single one alone
 * in a fresh worker, then the others. `blamed` is by place; if it names no unfinished cell, all are suspects.
 */
struct batch *backlog_retry(struct batch *backlog, const struct batch *batch, const unsigned char *blamed,
                            size_t incident);
