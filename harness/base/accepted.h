/* One wrong value, and the range of values that would have been right in its place. */
#pragma once

#include "harness/base/types.h"

/* All are values of the type. If only one value is right, `low` and `high` are `want`. */
struct accepted_range {
    enum type type;
    real got, want, low, high;
    int modulus; /* if not 0, only an integer's remainder by this counts, and the four are remainders */
};

/* The values within `tolerance` of `exact`, and always the nearest one. */
struct accepted_range accepted_within(enum type type, real got, real exact, real tolerance);
