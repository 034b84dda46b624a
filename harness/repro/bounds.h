/* The range of each value of an output that `clgauge check` accepts. Pure: no OpenCL, no I/O. */
#pragma once

#include "harness/check/distance.h"

/* All of the output's type. NaN asks for a NaN; two infinities accept anything. */
struct bounds {
    struct array want, low, high;
};

struct bounds bounds_of(struct shape shape, const struct expectation *expectation);
void bounds_free(struct bounds *bounds);
