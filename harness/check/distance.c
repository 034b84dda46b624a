#include "harness/check/distance.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/judge/ulp.h"

real array_value(struct array array, size_t index) {
    if (array.type == F32)
        return ((const float *)array.values)[index];
    if (array.type == F64)
        return ((const double *)array.values)[index];
    return value_of(array.type, load_bits(array.type, array.values, index));
}

/* A NaN keeps its sign and its payload, since a kernel may read those bits. */
static uint64_t converted_bits(struct array array, size_t index, enum type type) {
    const real value = array_value(array, index);
    if (!isnan(value) || !type_info[type].is_float)
        return bits_of(type, round_to(type, value, TO_NEAREST));
    const struct type_info *from = &type_info[array.type], *to = &type_info[type];
    const uint64_t bits = load_bits(array.type, array.values, index),
                   payload = bits << (65 - from->precision) >> (65 - to->precision);
    return bits >> (8 * from->size - 1) << (8 * to->size - 1) | payload |
           bits_of(type, payload ? INFINITY : NAN);
}

struct array array_converted(struct array array, enum type type) {
    const size_t size = (size_t)type_info[type].size;
    struct array copy = {type, array.count, allocate(array.count, size)};
    if (type == array.type)
        memcpy(copy.values, array.values, array.count * size);
    for (size_t i = 0; type != array.type && i < array.count; i++)
        store_bits(type, copy.values, i, converted_bits(array, i, type));
    return copy;
}

real root_mean_square(struct array array) {
    real squares = 0;
    size_t count = 0;
    for (size_t i = 0; i < array.count; i++) {
        const real value = array_value(array, i);
        squares += isfinite(value) ? value * value : 0;
        count += isfinite(value);
    }
    return count ? sqrtl(squares / (real)count) : 0;
}

/* Selects by the digits of the bit patterns, which rise with non-negative floats: linear for any data. */
/* Reorders the values. 0 if there is none. */
static double median_of(float *values, size_t count) {
    size_t rank = count / 2;
    for (int shift = 24; shift >= 0 && count > 1; shift -= 8) {
        size_t counts[256] = {0}, digit = 0, kept = 0;
        for (size_t i = 0; i < count; i++)
            counts[load_bits(F32, values, i) >> shift & 255]++;
        for (; rank >= counts[digit]; digit++)
            rank -= counts[digit];
        for (size_t i = 0; i < count; i++)
            if ((load_bits(F32, values, i) >> shift & 255) == digit)
                values[kept++] = values[i];
        count = kept;
    }
    return count ? values[0] : 0;
}

/* piglit's way to say that any value will do: as many ulps as the type has significands. */
static bool is_boundless(struct tolerance tolerance, enum type type) {
    return tolerance.kind == TOLERANCE_ULP && tolerance.amount >= power_of_two(type_info[type].precision);
}

bool expectation_binds(const struct expectation *expectation, enum type type) {
    if (!type_info[type].is_float)
        return !expectation->rounds_integers;
    if (expectation->tolerance.kind == TOLERANCE_NONE)
        return !expectation->from_oracle;
    return !is_boundless(expectation->tolerance, type);
}

/* A trial errs by 12 roundings on average where a device errs by half of one, so the limit is about 200 times
 * a device's typical error. Six independent trials all fall that short less than once in 10^11 values. The
 * last rounding, which no trial makes, and those that are exact by luck get a share of their own. */
real rounding_limit(enum type type, real want, double reach) {
    enum { FACTOR = 8, LAST_ULPS = 16 };
    if (!type_info[type].is_float)
        return FACTOR * reach;
    return FACTOR * (real)reach + (type == F16 ? 2 : LAST_ULPS) * ulp_of(type, want);
}

/* A listed value is itself rounded, and may stand for a slightly larger one: at a power of two the gap above
 * it counts, as in piglit. */
static real ulp_at(enum type type, real want, bool from_oracle) {
    return ulp_of(type, from_oracle ? want : want * (1 + LDBL_EPSILON));
}

struct distance_sums {
    struct distance distance;
    const struct expectation *expectation;
    enum type type; /* of the value at hand */
    bool binds;
    real worst_score, error_squares, want_squares;
    float *ulps;
};

static void note(struct distance_sums *sums, size_t index, bool fails, real score) {
    struct distance *distance = &sums->distance;
    bool first_failure = fails && distance->failures == 0;
    if (first_failure || (fails == (distance->failures > 0) && score > sums->worst_score)) {
        sums->worst_score = score;
        distance->worst = index;
    }
    distance->failures += fails;
}

static void add_unlike(struct distance_sums *sums, size_t index, real want) {
    const struct expectation *expectation = sums->expectation;
    sums->distance.differing++;
    sums->distance.unlike++;
    note(sums, index, sums->binds || (expectation->from_oracle && isfinite(want)), INFINITY);
}

static void raise_to(double *most, real value) {
    if (value > *most)
        *most = value < DBL_MAX ? (double)value : DBL_MAX;
}

/* A pixel's channel may be rounded either way. */
real value_limit(const struct expectation *expectation, enum type type, size_t index, real want) {
    const struct type_info *info = &type_info[type];
    return rounding_limit(type, want, expectation->reach[index]) +
           (!info->is_float          ? expectation->layout != NULL
            : expectation->may_flush ? power_of_two(info->min_exponent)
                                     : 0);
}

static void add_finite(struct distance_sums *sums, size_t index, real got, real want) {
    const struct expectation *expectation = sums->expectation;
    const struct tolerance tolerance = expectation->tolerance;
    struct distance *distance = &sums->distance;
    const bool is_float = type_info[sums->type].is_float;
    if (got == 0 && expectation->may_flush && is_subnormal(sums->type, want))
        want = 0;
    const real error = fabsl(got - want);
    sums->want_squares += want * want;
    sums->ulps[sums->distance.finite++] = 0;
    if (error == 0)
        return;
    const real ulps = is_float ? error / ulp_at(sums->type, want, expectation->from_oracle) : error;
    const real relative = want != 0 ? error / fabsl(want) : 0;
    const real limit =
        expectation->reach && !sums->binds ? value_limit(expectation, sums->type, index, want) : NAN;
    const real score = error > limit ? error / fmaxl(limit, LDBL_MIN)
                       : tolerance.kind == TOLERANCE_ABSOLUTE || tolerance.kind == TOLERANCE_NORM ? error
                       : tolerance.kind != TOLERANCE_RELATIVE                                     ? ulps
                       : want != 0                                                                ? relative
                                                                                                  : LDBL_MAX;
    /* No tolerance can ask for more than the nearest value of the type. */
    const bool differs = !is_float || got != round_to(sums->type, want, TO_NEAREST);
    sums->error_squares += error * error;
    sums->ulps[sums->distance.finite - 1] = ulps < FLT_MAX ? (float)ulps : FLT_MAX;
    distance->differing += differs;
    raise_to(&distance->max_ulp, ulps);
    raise_to(&distance->max_relative, relative);
    raise_to(&distance->max_absolute, error);
    if (tolerance.amount > 0 && tolerance.kind != TOLERANCE_NORM)
        raise_to(&distance->limit_used,
                 differs ? score / tolerance.amount : fminl(1, score / tolerance.amount));
    const bool misses =
        sums->binds && differs && tolerance.kind != TOLERANCE_NORM && score > tolerance.amount;
    note(sums, index, misses || error > limit, score);
}

/* A tolerance is for a struct's floats. Its integers must be exact, and have no part in the norm. */
static void add_integer_field(struct distance_sums *sums, size_t index, real got, real want) {
    sums->ulps[sums->distance.finite++] = 0;
    if (got == want)
        return;
    sums->distance.differing++;
    raise_to(&sums->distance.max_absolute, fabsl(got - want));
    note(sums, index, true, LDBL_MAX);
}

/* The buffer fails as a whole: so do all its values that differ. */
static void judge_norm(struct distance *distance, real amount) {
    if (amount > 0)
        raise_to(&distance->limit_used,
                 distance->differing ? distance->normwise / amount : fminl(1, distance->normwise / amount));
    if (distance->normwise > amount && distance->unlike == 0)
        distance->failures = distance->differing;
}

struct distance distance_between(struct array got, const struct expectation *expectation) {
    struct distance_sums sums = {.distance = {.limit_used = expectation->tolerance.amount > 0 ? 0 : NAN},
                                 .expectation = expectation,
                                 .type = got.type,
                                 .binds = expectation_binds(expectation, got.type),
                                 .ulps = allocate(got.count, sizeof(float))};
    for (size_t i = 0; i < got.count; i++) {
        real value = array_value(got, i), want = array_value(expectation->want, i);
        if (expectation->layout) {
            sums.type = layout_slot_at(expectation->layout, i)->type;
            sums.binds = expectation_binds(expectation, sums.type);
        }
        if (type_info[got.type].is_float && !type_info[sums.type].is_float)
            add_integer_field(&sums, i, value, want);
        else if (isfinite(value) && isfinite(want))
            add_finite(&sums, i, value, want);
        else if (value != want && !(isnan(value) && isnan(want)))
            add_unlike(&sums, i, want);
    }
    sums.distance.median_ulp = median_of(sums.ulps, sums.distance.finite);
    sums.distance.normwise =
        sums.error_squares == 0 ? 0 : (double)sqrtl(sums.error_squares / sums.want_squares);
    if (expectation->tolerance.kind == TOLERANCE_NORM)
        judge_norm(&sums.distance, expectation->tolerance.amount);
    free(sums.ulps);
    return sums.distance;
}
