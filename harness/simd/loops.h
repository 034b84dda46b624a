/* The loops of a struct simd_path. The including file says what its instruction set offers. */
#pragma once

#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "harness/simd/functions.h"
#include "harness/simd/pair_functions.h"
#include "harness/simd/pair_screen.h"
#include "harness/simd/screen.h"
#include "harness/simd/simd.h"

static void count_up(uint32_t first, uint32_t *bits, size_t count) {
#pragma omp simd
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        bits[i] = first + i;
}

static void fill(float *errors, float error, size_t count) {
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        errors[i] = error;
}

static void widen(enum type type, const void *values, double *x, size_t count) {
    if (type == F64) {
        memcpy(x, values, count * sizeof *x);
    } else if (type == F32) {
        EACH_VECTOR AT(x) = AS_LANES(*(const singles *)((const float *)values + i));
    } else if (type == I32) {
        EACH_VECTOR AT(x) = AS_LANES(*(const integers *)((const int32_t *)values + i));
    } else {
        EACH_VECTOR AT(x) = AS_LANES(*(const integers *)((const int32_t *)values + i) ^ INT32_MIN) + 0x1p31;
    }
}

/* The bits of floats that are not negative order as integers, and those of negative ones lie below. */
static float greatest(const float *errors, size_t count) {
    int32_t most = -1;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < count; i++)
        most = ((const int32_t *)errors)[i] > most ? ((const int32_t *)errors)[i] : most;
    return most < 0 ? LEFT_OUT : (float)value_of(F32, (uint64_t)most);
}

static size_t count_above(const float *errors, float edge, size_t count) {
    int32_t above = 0;
#pragma omp simd reduction(+ : above)
    for (size_t i = 0; i < count; i++)
        above += errors[i] > edge;
    return (size_t)above;
}

static uint64_t digest(const uint32_t *bits, size_t count, uint64_t seed) {
    _Alignas(64) uint32_t alike[4096];
    if (count == 0)
        return seed;
    int32_t largest = 0;
#pragma omp simd reduction(max : largest)
    for (size_t i = 0; i < count; i++)
        largest = (int32_t)(bits[i] & INT32_MAX) > largest ? (int32_t)(bits[i] & INT32_MAX) : largest;
    if (largest <= 0x7f800000)
        return XXH3_64bits_withSeed(bits, count * sizeof *bits, seed);
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        alike[i] = (int32_t)(bits[i] & INT32_MAX) > 0x7f800000 ? 0x7fc00000 : bits[i];
    return XXH3_64bits_withSeed(alike, count * sizeof *alike, seed);
}

const struct simd_path PATH = {PATH_NAME,    count_up,     fill,     widen,       allow, screen,
                               screen_cubic, screen_pairs, greatest, count_above, digest};
