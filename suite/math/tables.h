/* The tables of the math family, and the words that their rows are written in. */
#pragma once

#include <math.h>

#include "harness/oracle/vector.h"
#include "suite/signatures.h"

/* Each ends with a row that has no name. */
extern const struct function arithmetic_functions[], transcendental_functions[], rounding_functions[],
    common_functions[], geometric_functions[], reduced_functions[];

#define ULP(n)                                                                                               \
    { .kind = LIMIT_ULPS, .ulps = (n) }
#define ULP_BY_WIDTH(base, each)                                                                             \
    { .kind = LIMIT_ULPS, .ulps = (base), .ulps_per_lane = (each) }
#define EXACT                                                                                                \
    { .kind = LIMIT_EXACT }
#define ROUNDED                                                                                              \
    { .kind = LIMIT_ROUNDED }
#define ABSOLUTE                                                                                             \
    { .kind = LIMIT_ABSOLUTE }
#define NO_LIMIT                                                                                             \
    { .kind = LIMIT_NONE }

#define EVERYWHERE(...)                                                                                      \
    {                                                                                                        \
        .f32 = __VA_ARGS__, .f32_embedded = __VA_ARGS__, .f64 = __VA_ARGS__, .f16 = __VA_ARGS__,             \
        .f16_embedded = __VA_ARGS__                                                                          \
    }
/* f64 has the limit of f32 in the full profile. */
#define ULPS(full, embedded, half, half_embedded)                                                            \
    {                                                                                                        \
        .f32 = ULP(full), .f32_embedded = ULP(embedded), .f64 = ULP(full), .f16 = ULP(half),                 \
        .f16_embedded = ULP(half_embedded)                                                                   \
    }
#define DERIVED                                                                                              \
    { .derived = true }

/* The three oracles of a function that has them all under one name. */
#define ORACLES1(name) .fast = VECTOR_##name, .wide1 = name##l, .exact1 = mpfr_##name
#define ORACLES2(name) .fast = VECTOR_##name, .wide2 = name##l, .exact2 = mpfr_##name

/* Oracles that a function shares with its half_ and native_ forms. */
#define RECIPROCAL_ORACLES .fast = VECTOR_reciprocal, .wide1 = wide_reciprocal, .exact1 = exact_reciprocal
#define RSQRT_ORACLES .fast = VECTOR_rsqrt, .wide1 = wide_rsqrt, .exact1 = exact_rsqrt
#define DIVIDE_ORACLES .fast = VECTOR_divide, .wide2 = wide_divide, .exact2 = mpfr_div
#define POWR_ORACLES .fast = VECTOR_powr, .wide2 = wide_powr, .exact2 = exact_powr

real wide_reciprocal(real x);
real wide_rsqrt(real x);
real wide_divide(real x, real y);
real wide_powr(real x, real y);
int exact_powr(mpfr_ptr z, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding);
int exact_reciprocal(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding);
int exact_rsqrt(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding);

/* Where the result is a zero that an operand of the other sign ties with, either may be returned. */
bool either_zero(const struct operation *operation, const struct input *input, bool flush, const real *got,
                 int n, real *y);
