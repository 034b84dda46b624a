/* --resume, and what it and `merge` need in a results file to know the parts of one run. */
#pragma once

#include "harness/cli/measure.h"
#include "harness/record/journal.h"

/* Of the suite's kernels and of every file that has been read so far: the user's cases, with their headers
 * and data. So call it before anything else is read. */
uint64_t hash_of_sources(void);
/* Adds `selection`, `plan`, `sources` and `shard` to `run`. The plan is still whole. */
void identify_run(struct run *run, const struct measurement *measurement, const struct plan *plan,
                  uint64_t sources);
/* Moves what an earlier run of the same command measured into `results`, and takes those cells out of the
 * plan. Refuses the results of any other run. */
bool resume(struct results *results, struct plan *plan, const struct session *session,
            const struct journal *journal, struct error *error);
