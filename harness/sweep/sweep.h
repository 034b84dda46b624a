/* One sweep: an operation with all its flag sets and widths, so that inputs and oracle are computed once.
 *
 * The inputs go by in chunks. The device runs every cell on a chunk; outputs that are equal bit for bit are
 * kept once, and judged once for each distinct set of rules. */
#pragma once

#include "harness/inputs/search.h"
#include "harness/sweep/block.h"
#include "harness/sweep/catalog.h"
#include "harness/sweep/programs.h"

/* What a sweep has found for one cell so far. */
struct cell_score {
    const struct sweep_cell *cell;
    struct rules rules;
    struct error_tally tally;
    uint64_t digest, kernel_ns;
};

/* Where a sweep's time went, in seconds. Device and transfer overlap with the host's part on a GPU. */
struct profile {
    double build, inputs, device, transfer, oracle, judge;
};

struct sweep {
    struct task *task;
    const struct operation *operation;
    struct extent extent;
    uint64_t made; /* the distinct inputs that were run */
    struct sampler sampler;
    struct search *search; /* if not NULL, it gives the samples, and there is one cell */
    struct cell_score *scores;
    size_t count;
    struct profile profile;
    bool distrusted;                   /* the device got a comparison wrong, so the host makes them all */
    double progress_from, progress_to; /* its part of the job */
};

/* Positions count the enumerated inputs, then from the next whole block on the samples. */
void input_at(const struct sweep *sweep, uint64_t position, struct input *input);

/* Runs and judges every input, unless the task fails. */
void sweep_run(struct sweep *sweep);
void sweep_report(const struct sweep *sweep, const struct cell_score *score);
/* Tells the launch_observer of the first cell's worst failure, if that is in the chunk that starts at
 * `position`. */
void sweep_show_failure(const struct sweep *sweep, uint64_t position, size_t plane);
