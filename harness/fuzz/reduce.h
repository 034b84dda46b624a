/* Makes a failing generated kernel smaller, and keeps it defined. */
#pragma once

#include "harness/fuzz/kernel.h"
#include "harness/record/record.h"

struct kernel_reduction {
    struct fuzz_kernel *kernel; /* the smallest so far */
    struct record outcome;      /* of its trial: see job.h */
    /* Whether the candidate fails the same way. If so, it replaces `outcome`. */
    bool (*fails_alike)(struct kernel_reduction *reduction, const struct fuzz_kernel *candidate);
    void *context;
};

/* As shrink(). */
bool kernel_reduce(struct kernel_reduction *reduction, double seconds);
/* Puts an input, or else a literal, with the values that the expression first had in its place. */
void replace_by_its_values(struct fuzz_kernel *kernel, int expression);
