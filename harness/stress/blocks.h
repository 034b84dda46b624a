/* A worker's share of device memory: a ring of blocks, each holding a pattern until its turn comes again.
 *
 * The device compares every word, since the host could not keep up. The host does not trust it: it predicts
 * the sum of every column, plants one wrong word that the device must report, and reads a window itself. */
#pragma once

#include "harness/process/task.h"
#include "harness/stress/verification.h"

struct memory_block {
    struct ocl_buffer *buffer;
    uint64_t pattern; /* the number of the one that it holds */
};

struct memory_blocks {
    struct task *task;
    struct ocl_kernel *write, *check;
    size_t write_group, check_group;
    struct ocl_buffer *first_row, *report;
    struct memory_block *items;
    size_t count, words; /* blocks; words in each */
    uint64_t seed, visits;
    int examined; /* errors that were traced and replayed */
    uint32_t *copy;
};

/* Takes the memory and touches it, since drivers allocate at first use. `count` is at least 2, and `bytes` a
 * multiple of TILE_BYTES. */
struct memory_blocks blocks_new(struct task *task, struct ocl_program *program, size_t count, size_t bytes,
                                uint64_t seed);
void blocks_free(struct memory_blocks *blocks);
/* Gives every block its first pattern. */
void blocks_prime(struct memory_blocks *blocks);
/* Verifies the next block, and gives it a new pattern. */
struct verification blocks_visit(struct memory_blocks *blocks);
