/* The loops of a struct simd_path. The including file says what its instruction set offers. */
#pragma once

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "harness/simd/functions.h"
#include "harness/simd/simd.h"

#define AT(array) (*(lanes *)((array) + i))
#define EACH_VECTOR for (size_t i = 0; i < count; i += LANE_COUNT)
#define AS_LANES(vector) __builtin_convertvector(vector, lanes)
#define AS_SINGLES(vector) __builtin_convertvector(vector, singles)

static void count_up(uint32_t first, uint32_t *bits, size_t count) {
#pragma omp simd
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        bits[i] = first + i;
}

static void widen(enum type type, const void *values, double *x, size_t count) {
    if (type == F32) {
        EACH_VECTOR AT(x) = AS_LANES(*(const singles *)((const float *)values + i));
    } else if (type == I32) {
        EACH_VECTOR AT(x) = AS_LANES(*(const integers *)((const int32_t *)values + i));
    } else {
        for (size_t i = 0; i < count; i++)
            x[i] = ((const uint32_t *)values)[i];
    }
}

#define LOOP(name, ...)                                                                                      \
    case VECTOR_##name:                                                                                      \
        EACH_VECTOR AT(result) = lanes_##name(__VA_ARGS__);                                                  \
        break;
#define LOOP_ONE(name) LOOP(name, AT(first))
#define LOOP_TWO(name) LOOP(name, AT(first), AT(x[1]))
#define LOOP_THREE(name) LOOP(name, AT(first), AT(x[1]), AT(x[2]))
#define LOOP_PAIR(name) LOOP(name, AT(first), &AT(y[1]))

static void oracle(enum vector_function function, double *const *x, double *const *y, size_t count) {
    double *first = x[0], *result = y[0];
    switch (function) {
        VECTOR_FUNCTIONS(LOOP_ONE, LOOP_TWO, LOOP_THREE, LOOP_PAIR)
    default:
        break;
    }
}

/* 1 / ulp of an f32 in the binade of `size`. */
INLINE lanes per_ulp(lanes size) {
    lanes normal = choose(size > 0x1p-126, binade(size), all_of(0x1p-126));
    return (lanes)((INT64_C(2046) << 52) - (mask)normal) * 0x1p23;
}

static void allow(const struct rules *rules, double *const *x, int operand_count, const double *want,
                  float *allowed, size_t count) {
    const struct bound bound = rules->bound;
    const bool varies = rules_vary(rules), finite_only = rules->finite_only;
    const double plain = rules->kind == LIMIT_NONE   ? GREATEST_ERROR
                         : rules->kind == LIMIT_ULPS ? bound.ulps
                                                     : 0.5;
    const double most = bound.most > 0 ? bound.most : INFINITY;
    const double flushable = rules->flush_operands && rules->kind == LIMIT_NONE ? 0x1p-126 : 0;
    EACH_VECTOR {
        lanes first = AT(x[0]), size = magnitude(*(const lanes *)(want + i)), ulps = all_of(plain);
        if (varies) {
            ulps += lanes_floor(bound.ulps_per_argument * magnitude(first));
            mask absolute =
                (first >= bound.absolute_from) & (first <= bound.absolute_to) & (all_of(bound.absolute) > 0);
            ulps = choose(absolute, bound.absolute * per_ulp(size * (1 - 0x1p-50)), ulps);
            ulps = choose(ulps < GREATEST_ERROR, ulps, all_of(GREATEST_ERROR));
        }
        mask out = finite_only ? ~(size < 0x1.ffffffp127) : (mask){0};
        mask doubtful = {0};
        for (int k = 0; k < operand_count; k++) {
            lanes operand = magnitude(AT(x[k]));
            doubtful |= (operand < flushable) & (operand > 0);
            out |=
                (operand < bound.least) | (operand > most) | (finite_only ? ~is_finite(operand) : (mask){0});
        }
        /* A flushed operand may account for a large error: the judge will see. */
        ulps = choose(doubtful & (ulps > 1), all_of(1), ulps);
        *(singles *)(allowed + i) = AS_SINGLES(choose(out, all_of(LEFT_OUT), ulps));
    }
}

/* What the screen leaves to the judge: errors near the limit, a wrong sign, results at a power of two
 * (whose ulp depends on the side), at the top of the range, or that may be prescribed or flushed. */
INLINE lanes float_error(lanes got, lanes want, lanes allowed, bool hits_are_edges) {
    const lanes size = magnitude(want), low = size * (1 - 0x1p-50), high = size * (1 + 0x1p-50);
    const lanes error = magnitude(got - want) * per_ulp(low);
    const mask same_sign = ((mask)got ^ (mask)want) >= 0;
    mask plain = (binade(low) == binade(high)) & (want != 0) & (size < 0x1.fffffep127);
    if (hits_are_edges)
        plain &= AS_LANES(AS_SINGLES(want)) != want;
    plain &= same_sign & (error < allowed * (1 - 0x1p-20) - 0x1p-17);
    const mask overflow = (size >= 0x1p128) & (magnitude(got) == INFINITY);
    const mask equal = (same_sign & ((got == want) | overflow)) | (is_nan(got) & is_nan(want));
    return choose(equal, all_of(0), choose(plain, error, all_of(UNDECIDED)));
}

static size_t screen(const struct rules *rules, bool hits_are_edges, enum type type, const void *got,
                     const double *want, const float *allowed, float *errors, bool combine, size_t count) {
    const bool flush = rules->flush_results, unlimited = rules->kind == LIMIT_NONE;
    const lanes poison = all_of((double)value_of(F32, SWEEP_POISON >> 32));
    mask undecided = {0};
    EACH_VECTOR {
        const lanes exact = *(const lanes *)(want + i), limit = AS_LANES(*(const singles *)(allowed + i));
        lanes error;
        if (type == F32) {
            const lanes value = AS_LANES(*(const singles *)((const float *)got + i));
            error = float_error(value, exact, limit, hits_are_edges);
            if (flush)
                error = choose((value == 0) & (error > 0.5), all_of(UNDECIDED), error);
            if (unlimited)
                error = choose(value == poison, all_of(UNDECIDED), error);
        } else {
            const lanes value = AS_LANES(*(const integers *)((const int32_t *)got + i));
            error = choose((value == exact) | is_nan(exact), all_of(0), all_of(UNDECIDED));
        }
        error = choose(limit < 0, all_of(LEFT_OUT), error);
        if (combine) {
            const lanes before = AS_LANES(*(singles *)(errors + i));
            error = choose((before == UNDECIDED) | ((error != UNDECIDED) & (before > error)), before, error);
        }
        undecided -= error == UNDECIDED;
        *(singles *)(errors + i) = AS_SINGLES(error);
    }
    size_t total = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        total += (size_t)undecided[lane];
    return total;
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
#pragma omp simd
    for (size_t i = 0; i < count; i++)
        alike[i] = (int32_t)(bits[i] & INT32_MAX) > 0x7f800000 ? 0x7fc00000 : bits[i];
    return XXH3_64bits_withSeed(alike, count * sizeof *alike, seed);
}

const struct simd_path PATH = {PATH_NAME, count_up, widen,       oracle, allow,
                               screen,    greatest, count_above, digest};
