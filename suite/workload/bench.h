/* Runs a problem between poisoned guard zones, and names the faults that are no matter of rounding. */
#pragma once

#include "suite/workload/workload.h"

/* A problem's buffers on the device, for all flag sets. */
struct bench {
    struct task *task;
    const struct workload *workload;
    const struct problem *problem;
    struct guarded buffers[MOST_ARRAYS];
};

struct bench bench_new(struct task *task, const struct workload *workload, const struct problem *problem);
void bench_free(struct bench *bench);

struct observation {
    struct answer answer; /* of the first run; the caller frees it */
    int runs, unlike_first;
};

/* Runs the problem with each poison, and `repeats` times more. Faults, the judgement, the digest and the
 * shortest time go to the tally. */
struct observation bench_observe(struct bench *bench, struct ocl_kernel *kernel, int repeats,
                                 struct tally *tally);
