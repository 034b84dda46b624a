/* The values that one wrong result could rightly have had. Pure: no OpenCL, no I/O. */
#pragma once

#include "harness/base/types.h"

/* All are values of the type. Without a range, `low` and `high` are `want`. */
struct legal {
    enum type type;
    real got, want, low, high;
    int modulus; /* if not 0, only an integer's remainder by this counts, and the four are remainders */
};

/* Within `tolerance` of `exact`, or else its nearest value. */
struct legal legal_within(enum type type, real got, real exact, real tolerance);

struct operation;
struct rules;
struct input;

/* What the judge accepts for this result of an operation, as far as that is one range that leaves out `got`.
 */
struct legal legal_result(const struct operation *operation, const struct rules *rules,
                          const struct input *input, int result, real got, real want);
