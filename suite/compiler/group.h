/* Small kernels in which the work-items of a group cooperate, each with its exact answer.
 * kernels/compiler/group.cl describes the arguments that they all take. */
#pragma once

#include "harness/base/types.h"

enum { SHARED_WORDS = 16, SHARED_START = 0x40000000 };

/* One work-group of one launch, as the host sees it. Floats hold whole numbers, and appear as such. */
struct group {
    uint32_t index, size; /* among the launch's groups; work-items */
    uint32_t shape[3];
    uint32_t count, rounds;
    const uint32_t *in;
    uint32_t *out;    /* a word for each work-item; those that the kernel must not write are left alone */
    uint32_t *shared; /* SHARED_WORDS for all groups, which start as SHARED_START */
};

struct group_test {
    const char *name;                          /* of the test and of its kernel */
    void (*answer)(const struct group *group); /* computed plainly, not the way that the kernel does */
    int float_bits; /* 0 for a kernel on uint; else it is on floats, and inputs are below 2^float_bits */
    bool scratch;   /* it uses its local argument */
    bool shaped;    /* its groups have two or three dimensions */
};

/* The kernels of one file. */
struct group_file {
    const char *path;
    const struct group_test *tests;
    size_t count;
};

enum { GROUP_FILES = 4 };
extern const struct group_file group_files[GROUP_FILES];

/* A work-group size. `items` of 0 stands for the largest that the kernel can have. */
struct group_size {
    const char *variant;
    size_t items[3];
};

struct task;
struct ocl_program;

/* Launches the kernel several times, judges it, and reports the cell. `most_items` is the kernels'
 * MOST_ITEMS. `source_hash` goes into the stimulus. */
void group_run_cell(struct task *task, size_t cell, struct ocl_program *program,
                    const struct group_test *test, const struct group_size *size, size_t most_items,
                    uint64_t source_hash);
