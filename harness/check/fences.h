/* The experiments on a race within a work-group that a barrier may stand in, with the other memory's fence.
 */
#pragma once

#include "harness/check/simulation.h"

enum fence_answer {
    FENCE_NO_HELP, /* it is a race whatever the barriers' flags */
    FENCE_MISSING,
    /* A work-item reads global memory, passes a barrier, and only then another overwrites it, as in a
     * transform in place. The value has arrived by then, so no device can get it wrong. */
    FENCE_NOT_NEEDED,
};

/* Starts with the first three members: a run and its order. Each experiment is made once. */
struct fence_trials {
    struct simulator *simulator;
    struct simulation_order order;
    const struct simulation *seen;
    struct simulation fenced, trace;
    size_t traced; /* as in the order of `trace` */
    bool has_fenced;
};

enum fence_answer try_fences(struct fence_trials *trials, const struct alarm *race);
void fence_trials_free(struct fence_trials *trials);
