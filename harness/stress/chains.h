/* Runs the compute chains in a worker, and compares every word of their output on the host. */
#pragma once

#include "harness/process/task.h"
#include "harness/stress/verification.h"

/* A few hundred start values repeat over the work-items, so the host computes that many chains, once,
 * however large the device is. They are the same in every process and round. */
struct compute_chain {
    enum stress_test test;
    struct ocl_kernel *kernel; /* NULL if the device cannot run it */
    struct ocl_buffer *start;
    size_t group, items;
    uint32_t period, steps;
    uint32_t want[MOST_GROUP];
};

/* The largest power of two up to MOST_GROUP that a work-group of this kernel may be. */
size_t stress_group_size(const struct task *task, struct ocl_kernel *kernel);

/* `items` is a multiple of MOST_GROUP. */
struct compute_chain chain_new(struct task *task, struct ocl_program *program, enum stress_test test,
                               size_t items, uint32_t steps);
void chain_free(struct compute_chain *chain);
/* Returns the kernel's time in nanoseconds. */
uint64_t chain_launch(const struct compute_chain *chain, struct ocl_buffer *out);
/* `out` and `copy` hold a word an item. */
struct verification chain_verify(const struct compute_chain *chain, struct ocl_buffer *out, uint32_t *copy);
