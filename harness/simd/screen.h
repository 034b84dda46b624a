/* The screen: accepts the f32 results that are plainly right, a vector at a time, and leaves the rest. */
#pragma once

#include "harness/launch/poison.h"
#include "harness/simd/functions.h"
#include "harness/simd/simd.h"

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

/* What the screen leaves to the judge: errors near the limit, a wrong sign where the bits must be right,
 * results at a power of two (whose ulp depends on the side), at the top of the range, or that may be
 * prescribed or flushed. */
INLINE lanes float_error(lanes got, lanes want, lanes allowed, bool hits_are_edges) {
    const lanes size = magnitude(want), low = size * (1 - 0x1p-50), high = size * (1 + 0x1p-50);
    const lanes error = magnitude(got - want) * per_ulp(low);
    const mask same_sign = ((mask)got ^ (mask)want) >= 0;
    mask plain = ((binade(low) == binade(high)) | (size < 0x1p-126)) & (want != 0) & (size < 0x1.fffffep127);
    if (hits_are_edges)
        plain &= AS_LANES(AS_SINGLES(want)) != want;
    plain &= (same_sign | (allowed > 0.5)) & (error < allowed * (1 - 0x1p-20) - 0x1p-17);
    const mask overflow = (size >= 0x1p128) & (magnitude(got) == INFINITY);
    const mask equal = (same_sign & ((got == want) | overflow)) | (is_nan(got) & is_nan(want));
    return choose(equal, all_of(0), choose(plain, error, all_of(UNDECIDED)));
}

/* Returns which are undecided. */
INLINE mask store_errors(float *errors, lanes error, bool combine) {
    if (combine) {
        const lanes before = AS_LANES(*(singles *)errors);
        error = choose((before == UNDECIDED) | ((error != UNDECIDED) & (before > error)), before, error);
    }
    *(singles *)errors = AS_SINGLES(error);
    return error == UNDECIDED;
}

INLINE size_t sum_of(mask counts) {
    size_t total = 0;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        total += (size_t)counts[lane];
    return total;
}

static size_t screen(const struct rules *rules, bool hits_are_edges, enum type type, const void *got,
                     const double *want, const float *allowed, float *errors, bool combine, size_t count) {
    const bool flush = rules->flush_results, unlimited = rules->kind == LIMIT_NONE;
    const lanes poison = all_of(unlimited ? (double)value_of(F32, poison_bits(F32, POISON_HUGE)) : 0);
    /* A zero may stand for a subnormal within the limit; without a limit, only for a subnormal answer. */
    const double flushable = unlimited ? 0x1p-125 : INFINITY;
    mask undecided = {0};
    EACH_VECTOR {
        const lanes exact = *(const lanes *)(want + i), limit = AS_LANES(*(const singles *)(allowed + i));
        lanes error;
        if (type == F32) {
            const lanes value = AS_LANES(*(const singles *)((const float *)got + i));
            error = float_error(value, exact, limit, hits_are_edges);
            if (flush) {
                /* The judge takes a zero for a subnormal as exact, so it must not count as the worst. */
                error = choose((value == 0) & (((error > 0) & (error <= 0.5)) |
                                               ((exact != 0) & (magnitude(exact) < 0x1.ffffffp-127))),
                               all_of(0), error);
                error = choose((value == 0) & (error > 0.5) & (magnitude(exact) < flushable),
                               all_of(UNDECIDED), error);
            }
            if (unlimited)
                error = choose(value == poison, all_of(UNDECIDED), error);
        } else {
            const lanes value = AS_LANES(*(const integers *)((const int32_t *)got + i));
            error = choose((value == exact) | is_nan(exact), all_of(0), all_of(UNDECIDED));
        }
        error = choose(limit < 0, all_of(LEFT_OUT), error);
        undecided -= store_errors(errors + i, error, combine);
    }
    return sum_of(undecided);
}

static bool screen_cubic(const struct cubic *curve, const float *got, float allowed, float *errors,
                         bool combine, size_t count) {
    const double *c = curve->coefficients, floor = binade(all_of(c[0]))[0], n = (double)count;
    /* No value of the curve is further than this from the chord between its ends. */
    const double bulge = (fabs(c[2]) + 2 * fabs(c[3]) * n) * n * n,
                 last = ((c[3] * (n - 1) + c[2]) * (n - 1) + c[1]) * (n - 1) + c[0];
    const double start = fabs(c[0]), end = c[0] < 0 ? -last : last;
    if (!(floor >= 0x1p-125 && floor < 0x1p127 && fmin(start, end) - bulge > floor * (1 + 0x1p-44) &&
          fmax(start, end) + bulge < floor * (2 - 0x1p-43)))
        return false;
    const double scale = 0x1p23 / floor;
    lanes place = {0};
    for (int lane = 0; lane < LANE_COUNT; lane++)
        place[lane] = lane;
    const lanes c0 = all_of(-c[0] * scale), c1 = all_of(-c[1] * scale), c2 = all_of(-c[2] * scale),
                c3 = all_of(-c[3] * scale);
    /* Within 2^20 ulps a result has the right sign, and is neither flushed nor the poison. */
    const double most = fmin(allowed * (1 - 0x1p-19) - 0x1p-17, 0x1p20);
    mask plain = ~(mask){0};
    EACH_VECTOR {
        const lanes minus_want = FMA(FMA(FMA(c3, place, c2), place, c1), place, c0);
        lanes error = magnitude(FMA(AS_LANES(*(const singles *)(got + i)), all_of(scale), minus_want));
        plain &= error < most;
        error = (lanes)((mask)error & (error > 0x1p-20)); /* below that it is the curve's own */
        store_errors(errors + i, error, combine);
        place += LANE_COUNT;
    }
    return ALL(plain);
}
