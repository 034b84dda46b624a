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

/* What is judged in one go: a chunk's outputs for a run of entrants, as many as the outputs suffice for. */
struct batch_of_outputs {
    struct chunk chunk;
    size_t first, end; /* entrants */
    size_t *output_of; /* by entrant */
    struct output *outputs;
    size_t output_count;
};

struct rig {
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

void rig_open(struct rig *rig, struct sweep *sweep);
void rig_close(struct rig *rig);
/* Whether chunks of the enumeration need no operands from the host. */
bool rig_counts_up(const struct rig *rig);
/* Runs the entrants from `batch->first` on, until all are done or the outputs are used up. */
void rig_fill(struct rig *rig, struct batch_of_outputs *batch);
