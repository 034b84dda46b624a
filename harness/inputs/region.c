#include "harness/inputs/region.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/oracle/oracle.h"

enum {
    FIXED = -1,
    AIMED_SCALES = 10,
    NEAR_SCALES = 16,
    ALL_SCALES = 64,
    ONE_SLIDE_IN = 8,
    WIDEST_SCALE = 62
};

/* A region before it is cut to the finite numbers: operand k reaches 2^scale[k] steps to either side. */
struct centred_box {
    const struct operation *operation;
    struct input centre;
    int scale[MAX_OPERANDS];
};

static uint64_t sign_of(enum type type, uint64_t bits) {
    return bits & UINT64_C(1) << (8 * type_info[type].size - 1);
}

/* The neighbour `steps` further from zero, as far as that is finite and of the same sign. */
static uint64_t stepped(enum type type, uint64_t bits, int64_t steps) {
    const uint64_t sign = sign_of(type, bits), size = bits ^ sign, last = bits_of(type, INFINITY) - 1;
    if (size > last)
        return bits;
    return sign |
           (steps < 0 ? size - smaller(size, (uint64_t)-steps) : smaller(size + (uint64_t)steps, last));
}

static struct region region_of(const struct centred_box *box) {
    struct region region;
    for (int k = 0; k < box->operation->operand_count; k++) {
        const enum type type = box->operation->operands[k];
        const uint64_t bits = box->centre.bits[k];
        const int64_t reach = box->scale[k] == FIXED ? 0 : INT64_C(1) << box->scale[k];
        const bool is_float = type_info[type].is_float;
        region.low[k] = is_float ? stepped(type, bits, -reach) : bits - (uint64_t)reach;
        region.span[k] = (is_float ? stepped(type, bits, reach) - region.low[k] : 2 * (uint64_t)reach) + 1;
    }
    return region;
}

/* Most often the coarse scales, over which an algorithm's error changes; now and then the finest, where some
 * of its roundings stay as they are. Holding one operand still does the same for the roundings that it
 * causes.
 */
static void draw_scales(struct centred_box *box, struct random *random, int coarse) {
    const int count = box->operation->operand_count, moved = random_between(random, 0, count - 1);
    const struct random alike = random_at(random_bits(random), 0);
    const bool are_alike = random_below(random, 2);
    for (int k = 0; k < count; k++) {
        struct random own = are_alike ? alike : random_at(random_bits(random), 0);
        const struct type_info *info = &type_info[box->operation->operands[k]];
        const int most = info->is_float
                             ? info->precision
                             : (int)smaller((size_t)binade_of(fabsl(box->centre.x[k]) + 1), WIDEST_SCALE),
                  least = info->is_float ? info->precision / 6 : 0;
        const int range = random_below(&own, 2) == 0 ? most - least : (int)fmin(most - least, coarse);
        box->scale[k] =
            k != moved && random_below(random, 3) == 0 ? FIXED : most - random_between(&own, 0, range);
    }
}

/* NAN where it is undefined. */
static real result_at(struct centred_box *box, int k, uint64_t bits) {
    box->centre.bits[k] = bits;
    box->centre.x[k] = value_of(box->operation->operands[k], bits);
    return is_defined(box->operation, &box->centre) ? wide_answer(box->operation, &box->centre).y[0] : NAN;
}

/* Moves operand k to where the result passes `target` or its negative, as exactly as its scale can tell:
 * ever longer steps one way until the side changes, then bisection. Leaves it if there is no such place. */
static void solve(struct centred_box *box, int k, real target, struct random *random) {
    const enum type type = box->operation->operands[k];
    const uint64_t start = box->centre.bits[k];
    const real first = result_at(box, k, start);
    target = copysignl(target, first);
    const int64_t way = random_below(random, 2) ? 1 : -1;
    uint64_t near = start, far = start;
    real result = first;
    for (int scale = type_info[type].precision - 6;
         scale < 8 * type_info[type].size && !isnan(result) && (result < target) == (first < target);
         scale += 2) {
        near = far;
        far = stepped(type, start, way * (INT64_C(1) << smaller((size_t)scale, WIDEST_SCALE)));
        result = result_at(box, k, far);
    }
    if (isnan(result) || (result < target) == (first < target))
        near = far = start;
    const uint64_t fine = box->scale[k] == FIXED ? 1 : UINT64_C(1) << box->scale[k];
    while (larger(near, far) - smaller(near, far) > fine) {
        const uint64_t middle = smaller(near, far) + (larger(near, far) - smaller(near, far)) / 2;
        *((result_at(box, k, middle) < target) == (first < target) ? &near : &far) = middle;
    }
    box->centre.bits[k] = near;
    box->centre.x[k] = value_of(type, near);
}

/* An ulp is largest against the value at a power of two, and ranges are reduced about those and halfway
 * between them. */
static real landmark_near(real value, struct random *random) {
    return value == 0 || !isfinite(value) || fabsl(value) > 0x1p2000L
               ? 1
               : power_of_two(binade_of(value)) * (random_below(random, 2) ? 1 : M_SQRT2l);
}

static void aim_result(struct centred_box *box, int k, struct random *random) {
    const struct type_info *info = &type_info[box->operation->results[0]];
    const real landmark = landmark_near(result_at(box, k, box->centre.bits[k]), random);
    const real targets[] = {landmark,
                            landmark,
                            0,
                            info->highest,
                            power_of_two(info->min_exponent),
                            power_of_two(info->min_exponent - random_between(random, 0, info->precision))};
    solve(box, k, targets[random_below(random, COUNT_OF(targets))], random);
}

/* Any floating operand; FIXED if the draw gives none that can be moved. */
static int any_operand(const struct centred_box *box, struct random *random) {
    const int k = random_between(random, 0, box->operation->operand_count - 1);
    return type_info[box->operation->operands[k]].is_float && isfinite(box->centre.x[k]) &&
                   type_info[box->operation->results[0]].is_float
               ? k
               : FIXED;
}

static struct centred_box sampled_box(const struct sampler *sampler, struct random *random, int coarse) {
    struct centred_box box;
    box.operation = sampler->operation;
    sample(sampler, random_bits(random) >> 24, &box.centre);
    draw_scales(&box, random, coarse);
    return box;
}

struct region region_sampled(const struct sampler *sampler, struct random *random) {
    const struct centred_box box = sampled_box(sampler, random, ALL_SCALES);
    return region_of(&box);
}

struct region region_aimed(const struct sampler *sampler, struct random *random) {
    struct centred_box box =
        sampled_box(sampler, random, random_below(random, 4) ? AIMED_SCALES : ALL_SCALES);
    int k = any_operand(&box, random);
    if (k != FIXED && random_below(random, 4) == 0)
        input_set(box.operation, &box.centre, k,
                  copysignl(landmark_near(box.centre.x[k], random), box.centre.x[k]));
    k = any_operand(&box, random);
    if (k != FIXED && random_below(random, 2) == 0)
        aim_result(&box, k, random);
    return region_of(&box);
}

/* To another input with the same result: along the curve of two operands, or to another period of one. */
static void slide(struct centred_box *box, struct random *random) {
    const int from = any_operand(box, random), along = any_operand(box, random);
    if (from == FIXED || along == FIXED)
        return;
    const enum type type = box->operation->operands[from];
    const uint64_t bits = box->centre.bits[from];
    const real target = result_at(box, from, bits);
    const int scale = type_info[type].precision + random_between(random, from == along ? -2 : -9, 3);
    box->centre.bits[from] = stepped(type, bits, (int64_t)random_bits(random) >> (63 - scale));
    input_decode(box->operation, &box->centre);
    solve(box, along, target, random);
}

struct region region_near(const struct operation *operation, const uint64_t *bits, struct random *random) {
    struct centred_box box = {.operation = operation};
    memcpy(box.centre.bits, bits, (size_t)operation->operand_count * sizeof *bits);
    input_decode(operation, &box.centre);
    draw_scales(&box, random, NEAR_SCALES);
    if (random_below(random, ONE_SLIDE_IN) == 0)
        slide(&box, random);
    return region_of(&box);
}
