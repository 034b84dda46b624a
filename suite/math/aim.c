#include "suite/math/aim.h"

#include <math.h>

#include "harness/inputs/random.h"
#include "harness/judge/ulp.h"

static bool is_ordinary(real x) {
    return x != 0 && isfinite(x);
}

static real any_sign(struct random *random, real x) {
    return random_below(random, 2) ? -x : x;
}

/* The nearest value of the type, moved by up to `reach` ulps. */
static real nudged(enum type type, struct random *random, real x, int reach) {
    x = round_to(type, x, TO_NEAREST);
    return is_ordinary(x) ? x + ulp_of(type, x) * random_between(random, -reach, reach) : x;
}

/* A result at the brink: of overflow, of the subnormals, or among them. */
static real brink(enum type type, struct random *random) {
    const struct type_info *info = &type_info[type];
    switch (random_below(random, 3)) {
    case 0:
        return power_of_two(info->max_exponent + 1);
    case 1:
        return power_of_two(info->min_exponent);
    default:
        return power_of_two(info->min_exponent - random_between(random, 0, info->precision + 1)) *
               random_between(random, 8, 15) / 8;
    }
}

/* An odd significand of `bits` bits, in the binade of x. */
static real shortened(struct random *random, real x, int bits) {
    uint64_t significand = (random_bits(random) | UINT64_C(1) << 63) >> (64 - bits) | 1;
    return copysignl((real)significand * power_of_two(binade_of(x) - bits + 1), x);
}

void aim_sum(const struct operation *operation, struct random *random, real *x) {
    const enum type type = operation->type;
    if (!is_ordinary(x[0]))
        return;
    switch (random_below(random, 4)) {
    case 0: /* cancellation */
        x[1] = any_sign(random, nudged(type, random, x[0], 1 << random_below(random, 8)));
        break;
    case 1: /* a tie, or next to one */
        x[1] =
            any_sign(random, nudged(type, random, ulp_of(type, x[0]) * (random_below(random, 4) + 0.5L), 1));
        break;
    case 2: /* significands that partly overlap */
        x[1] = any_sign(random, x[0] * random_uniform(random, 1, 2) *
                                    power_of_two(-random_between(random, 0, type_info[type].precision + 2)));
        break;
    default: { /* overflow, or a subnormal difference */
        real sum = brink(type, random);
        x[0] = round_to(type, sum * random_uniform(random, 0.25, sum > 1 ? 0.99 : 4), TO_NEAREST);
        x[1] = any_sign(random, nudged(type, random, sum - x[0], 2));
    }
    }
}

void aim_product(const struct operation *operation, struct random *random, real *x) {
    const int precision = type_info[operation->type].precision;
    if (!is_ordinary(x[0]) || !is_ordinary(x[1]))
        return;
    if (random_below(random, 2)) {
        x[1] = nudged(operation->type, random, brink(operation->type, random) / x[0], 2);
        return;
    }
    int bits = random_between(random, 2, precision - 1); /* together one bit too many: a tie */
    x[0] = shortened(random, x[0], bits);
    x[1] = shortened(random, x[1], precision + 1 - bits + (int)random_below(random, 2));
}

void aim_quotient(const struct operation *operation, struct random *random, real *x) {
    const enum type type = operation->type;
    if (!is_ordinary(x[0]) || !is_ordinary(x[1]))
        return;
    real quotient =
        random_below(random, 2) ? brink(type, random) : shortened(random, 1, type_info[type].precision + 1);
    x[0] = nudged(type, random, x[1] * quotient, 1);
}

void aim_fma(const struct operation *operation, struct random *random, real *x) {
    const enum type type = operation->type;
    if (random_below(random, 2))
        aim_product(operation, random, x);
    const real product = round_to(type, x[0], TO_NEAREST) * round_to(type, x[1], TO_NEAREST);
    if (!is_ordinary(product))
        return;
    switch (random_below(random, 4)) {
    case 0: /* only the product's low half is left */
        x[2] = -nudged(type, random, product, 2);
        break;
    case 1: /* far too small to show, yet it breaks a tie: rounding twice gets this wrong */
        x[2] = any_sign(random, product * power_of_two(-random_between(random, type_info[type].precision,
                                                                       4 * type_info[type].precision)));
        break;
    case 2: /* the product is about half an ulp of the addend */
        x[2] = any_sign(random, shortened(random, product, type_info[type].precision) *
                                    power_of_two(type_info[type].precision - random_between(random, 0, 2)));
        break;
    default:
        x[2] = any_sign(random, product * random_uniform(random, 0.25, 4));
    }
}

void aim_alike(const struct operation *operation, struct random *random, real *x) {
    for (int k = 1; k < operation->operand_count; k++)
        x[k] = any_sign(random, random_below(random, 2) ? nudged(operation->type, random, x[0], 1)
                                                        : x[0] * random_uniform(random, 0.125, 4));
}

void aim_remainder(const struct operation *operation, struct random *random, real *x) {
    if (is_ordinary(x[1]) && random_below(random, 2))
        x[1] =
            round_to(operation->type, shortened(random, x[1], 3), TO_NEAREST); /* its multiples are exact */
    real halves = (real)(random_bits(random) >> random_between(random, 34, 62));
    x[0] = any_sign(random, nudged(operation->type, random, x[1] * halves / 2, 1));
}

/* Within a few percent. */
static real rough_log2(real x) {
    const int binade = binade_of(x * M_SQRT2l);
    const real reduced = fabsl(x) * power_of_two(-binade), t = (reduced - 1) / (reduced + 1);
    return binade + 2 * M_LOG2El * t * (1 + t * t / 3 + t * t * t * t / 5);
}

/* Results over the whole range and past its ends, also from a base near 1 and a huge exponent. */
void aim_power(const struct operation *operation, struct random *random, real *x) {
    const struct type_info *info = &type_info[operation->type];
    if (random_below(random, 3) == 0)
        x[0] = 1 + random_uniform(random, -0.5, 1) *
                       power_of_two(-random_between(random, 0, info->precision - 2));
    x[0] = round_to(operation->type, fabsl(x[0]), TO_NEAREST);
    if (!is_ordinary(x[0]) || x[0] == 1)
        return;
    real binade = random_below(random, 2)
                      ? rough_log2(brink(operation->type, random))
                      : random_uniform(random, info->min_exponent - info->precision, info->max_exponent + 2);
    x[1] = binade / rough_log2(x[0]);
    if (random_below(random, 4) == 0) {
        x[0] = -x[0];
        x[1] = rintl(x[1]);
    }
}

void aim_scaling(const struct operation *operation, struct random *random, real *x) {
    if (is_ordinary(x[0]))
        x[1] = binade_of(brink(operation->type, random)) - binade_of(x[0]) + random_between(random, -1, 1);
}

/* Components of one size, at any scale; the second vector is close to the first, or to its opposite. */
void aim_vectors(const struct operation *operation, struct random *random, real *x) {
    const real scale = x[0];
    const bool close = random_below(random, 2);
    for (int k = 1; k < operation->operand_count; k++) {
        bool second = k >= operation->lanes && close;
        x[k] = any_sign(random, second ? nudged(operation->type, random, x[k - operation->lanes], 4)
                                       : scale * random_uniform(random, 0.25, 1));
    }
}
