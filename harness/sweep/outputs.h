/* The device's side of a sweep: runs the cells on a chunk, and brings each distinct output to the host. */
#pragma once

#include "harness/sweep/sweep.h"

struct chunk {
    uint64_t position, count;
    size_t blocks;
    bool sampled;
    char *operands; /* on the host; NULL if the bits of the only operand are the position */
};

struct output {
    struct ocl_buffer *buffer, *pinned;
    char *host; /* valid while it belongs to a batch */
};

/* What is judged in one go: a chunk's outputs for a run of cells, as many as the outputs suffice for. */
struct batch_of_outputs {
    struct chunk chunk;
    size_t first, end; /* cells */
    size_t *output_of; /* by cell */
    struct output *outputs;
    size_t output_count;
};

struct device_side {
    struct sweep *sweep;
    size_t most_blocks, most_outputs;
    uint32_t plane; /* bytes, the same for operands and results */
    struct ocl_buffer *in;
    struct ocl_program *support;
    struct ocl_kernel *count_up, *compare;
    struct ocl_buffer *votes;
    uint32_t token;
    size_t proved_bytes; /* the size at which the comparison was last tried in full */
    bool compare_proved; /* for this chunk */
    double slowest;      /* seconds: the longest launch on this chunk */
    struct batch_of_outputs batches[2];
};

void device_side_open(struct device_side *side, struct sweep *sweep);
void device_side_close(struct device_side *side);
/* Whether chunks of the enumeration need no operands from the host. */
bool device_side_counts_up(const struct device_side *side);
/* Runs the cells from `batch->first` on, until all are done or the outputs are used up. */
void device_side_fill(struct device_side *side, struct batch_of_outputs *batch);
