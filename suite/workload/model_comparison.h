/* How a cell's results compare with the host models and with each other: the evidence for `explain`. */
#pragma once

#include "suite/workload/workload.h"

/* The models' results for one problem, which the flag sets share. Starts as {0}. */
struct model_results {
    bool ready;
    uint64_t digests[MODEL_COUNT];
    struct problem_answer plain;
};

/* Adds one problem to a cell's `models`, `order_matters`, `runs` and `from_plain`. The runs are those of the
 * problem whose runs agreed least. The plain CPU result takes no liberty, and sums in index order. */
void compare_with_models(const struct problem_run *run, const struct launch_outcome *outcome,
                         struct model_results *models, struct workload_details *figures);
