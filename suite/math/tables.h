/* The tables of the math family, and the words that their rows are written in. */
#pragma once

#include <math.h>

#include "suite/signatures.h"

/* Each ends with a row that has no name. */
extern const struct function arithmetic_functions[], transcendental_functions[], rounding_functions[],
    common_functions[], geometric_functions[], reduced_functions[];

/* clang-format off */
#define ULP(...) {.kind = LIMIT_ULPS, .ulps = __VA_ARGS__}
#define EXACT {.kind = LIMIT_EXACT}
#define ROUNDED {.kind = LIMIT_ROUNDED}
#define ABSOLUTE {.kind = LIMIT_ABSOLUTE}
#define NO_LIMIT {.kind = LIMIT_NONE}
#define EVERYWHERE(...) {.f32 = __VA_ARGS__, .f64 = __VA_ARGS__, .f16 = __VA_ARGS__}
#define DERIVED {.derived = true}
/* clang-format on */

/* The oracles of a function that has one name in the C library and in MPFR. */
#define ORACLES1(name) .fast = #name, .wide1 = name##l, .exact1 = mpfr_##name
#define ORACLES2(name) .fast = #name, .wide2 = name##l, .exact2 = mpfr_##name

/* Oracles that a function shares with its half_ and native_ forms. */
#define RECIPROCAL_ORACLES .fast = "reciprocal", .wide1 = wide_reciprocal, .exact1 = exact_reciprocal
#define RSQRT_ORACLES .fast = "rsqrt", .wide1 = wide_rsqrt, .exact1 = exact_rsqrt
#define DIVIDE_ORACLES .fast = "divide", .wide2 = wide_divide, .exact2 = mpfr_div
#define POWR_ORACLES .fast = "powr", .wide2 = wide_powr, .exact2 = exact_powr

real wide_reciprocal(real x);
real wide_rsqrt(real x);
real wide_divide(real x, real y);
real wide_powr(real x, real y);
int exact_powr(mpfr_ptr z, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding);
int exact_reciprocal(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding);
int exact_rsqrt(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding);

/* Where the result is a zero that an operand of the other sign ties with, either may be returned. */
bool either_zero(const struct judged_input *judged, int n, real *y);

extern const struct hard_input hard_inputs[]; /* up to one without a test */
