/* How a cell's results compare with the host models and with each other: the evidence for `explain`. */
#pragma once

#include "suite/workload/workload.h"

/* Starts as {0}. */
struct model_comparison {
    bool unlike[MODEL_COUNT]; /* some result differs from this model's */
    bool order_matters;       /* the kernel's order and index order give different results */
    int runs, unlike_first;   /* of the problem whose runs agreed least */
    /* Against the plain CPU result: no liberty taken, and sums in index order. */
    uint64_t values, differing;
    double max_relative;
};

/* The models' results for one problem, which the flag sets share. Starts as {0}. */
struct model_results {
    bool ready;
    uint64_t digests[MODEL_COUNT];
    struct problem_answer plain;
};

void model_comparison_add(struct model_comparison *comparison, const struct problem_run *run,
                          const struct launch_outcome *outcome, struct model_results *models);
/* Sets `models`, `order_matters`, `runs`, `runs_unlike_first` and `from_plain`. */
void model_comparison_to_record(const struct model_comparison *comparison, const struct workload *workload,
                                json_t *fields);
