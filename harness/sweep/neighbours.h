/* The short cut of an exhaustive f32 sweep. Over a block of neighbouring floats most functions are a constant
 * or, to within FAST_SLACK, a cubic. So the vector oracle is asked at a few probes only. */
#pragma once

#include "harness/simd/simd.h"

enum { PROBES = 16 };

struct neighbours {
    const struct operation *operation;
    const struct simd_path *simd;
    double x[PROBES], y[2][PROBES];
    bool is_constant[2];
    struct cubic curves[2]; /* of the results that are not */
    bool fits;              /* every result is one or the other */
};

/* For the BLOCK floats from the bits `first` on, which share their sign and their binade. */
void neighbours_fit(struct neighbours *neighbours, const struct operation *operation,
                    const struct vector_oracle *oracle, uint32_t first);
/* Fills BLOCK errors. False unless every result is plainly right, or left out. */
bool neighbours_screen(const struct neighbours *neighbours, const struct rules *rules,
                       const void *const *results, float *errors);
