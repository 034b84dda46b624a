/* Takes every selected device through its stages. GPUs run side by side; CPU devices take turns. */
#pragma once

#include "harness/stress/budget.h"
#include "harness/stress/stage.h"

struct stress_options {
    int processes;
    double seconds; /* of work on a device, over all stages */
    struct memory_wish memory;
    const char *flags;
    bool no_ramp;
};

/* One device's stages. */
struct ramp {
    const struct device *device;
    uint64_t available, budget; /* bytes: free on the device; for all buffers */
    bool knows_free;            /* else `available` is its global memory */
    json_t *sizes;              /* from the sizing job */
    int counts[MOST_STAGES];
    size_t planned, count; /* stages: without the lone one that may follow; begun */
    struct stage_evidence stages[MOST_STAGES];
    struct stress_stage *current;
    bool over;
};

struct ramp_listener {
    /* Many times a second. `share` is of this ramp's work. */
    void (*progress)(void *context, const struct ramp *ramp, double share);
    /* Once for each ramp that has begun, also after an interrupt. */
    void (*over)(void *context, const struct ramp *ramp);
    void *context;
};

/* False if the devices cannot give what the options ask for: then no stage has run. */
bool ramps_run(struct session *session, const struct stress_options *options, struct ramp_listener listener,
               struct error *error);
