/* Vectors of LANE_COUNT doubles, in the compiler's own vector notation. */
#pragma once

#include <math.h>
#include <stdint.h>

/* Results are read where a driver maps them, which need not be aligned beyond one value. */
typedef double lanes __attribute__((vector_size(8 * LANE_COUNT), aligned(8)));
typedef int64_t mask __attribute__((vector_size(8 * LANE_COUNT))); /* a comparison, or a double's bits */
typedef uint64_t words __attribute__((vector_size(8 * LANE_COUNT)));
typedef float singles __attribute__((vector_size(4 * LANE_COUNT), aligned(4)));
typedef int32_t integers __attribute__((vector_size(4 * LANE_COUNT), aligned(4)));

#define INLINE static inline __attribute__((always_inline))
#define EXPONENT_BITS INT64_C(0x7ff0000000000000)

INLINE lanes all_of(double value) {
    return value - (lanes){0};
}

INLINE lanes choose(mask condition, lanes yes, lanes no) {
    return (lanes)((condition & (mask)yes) | (~condition & (mask)no));
}

INLINE lanes magnitude(lanes x) {
    return (lanes)((mask)x & INT64_MAX);
}

INLINE lanes with_sign(lanes size, lanes sign) {
    return (lanes)(((mask)size & INT64_MAX) | ((mask)sign & INT64_MIN));
}

INLINE mask is_finite(lanes x) {
    return magnitude(x) < INFINITY;
}

INLINE mask is_nan(lanes x) {
    return ~(magnitude(x) <= INFINITY);
}

/* 2^floor(log2 |x|), for a normal double. */
INLINE lanes binade(lanes x) {
    return (lanes)((mask)x & EXPONENT_BITS);
}

/* For loops over `count` values. */
#define AT(array) (*(lanes *)((array) + i))
#define EACH_VECTOR for (size_t i = 0; i < count; i += LANE_COUNT)
#define AS_LANES(vector) __builtin_convertvector(vector, lanes)
#define AS_SINGLES(vector) __builtin_convertvector(vector, singles)
