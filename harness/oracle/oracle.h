/* The right answer for one input. No OpenCL, no I/O. */
#pragma once

#include "harness/base/operation.h"

/* Relative errors that the screening oracles stay within; the tests hold them to it. */
#define FAST_SLACK 0x1p-43
#define WIDE_SLACK 0x1p-58
#define PAIR_SLACK 0x1p-63

struct answer {
    /* Finite results beyond long double's range stand as 2^16000 and 2^-16000. A settled result that is
     * inexact is rounded to odd, so it lies on the right side of every power of two, tie and limit. */
    real y[MAX_RESULTS];
    real rest[MAX_RESULTS]; /* what a settled result lacks */
    double slack;           /* relative; 0 if settled */
};

bool is_defined(const struct operation *operation, const struct input *input);
/* The quickest answer without the vector oracle. */
struct answer wide_answer(const struct operation *operation, const struct input *input);
struct answer settled_answer(const struct operation *operation, const struct input *input);
/* The answer that the vector oracle's `y` stands for. */
struct answer fast_answer(const struct operation *operation, const struct input *input, const double *y);
