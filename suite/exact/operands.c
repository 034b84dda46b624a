#include "suite/exact/operands.h"

#include <math.h>

const char *const combination_names[] = {"add", "min", "max", "mul", "and", "or", "xor", "sub"};

static uint64_t all_bits(enum type type) {
    return UINT64_MAX >> (64 - 8 * type_info[type].size);
}

uint64_t combine_bits(enum combination how, enum type type, uint64_t a, uint64_t b) {
    const real x = value_of(type, a), y = value_of(type, b);
    if (how == COMBINE_MIN || how == COMBINE_MAX)
        return (y < x) == (how == COMBINE_MIN) ? b : a;
    if (type_info[type].is_float)
        return bits_of(type, round_to(type,
                                      how == COMBINE_ADD   ? x + y
                                      : how == COMBINE_SUB ? x - y
                                                           : x * y,
                                      TO_NEAREST));
    const uint64_t results[] = {[COMBINE_ADD] = a + b, [COMBINE_MUL] = a * b, [COMBINE_AND] = a & b,
                                [COMBINE_OR] = a | b,  [COMBINE_XOR] = a ^ b, [COMBINE_SUB] = a - b};
    return results[how] & all_bits(type);
}

uint64_t identity_of(enum combination how, enum type type) {
    const struct type_info *info = &type_info[type];
    switch (how) {
    case COMBINE_MIN:
        return bits_of(type, info->is_float ? INFINITY : info->highest);
    case COMBINE_MAX:
        return bits_of(type, info->is_float ? -INFINITY : info->lowest);
    case COMBINE_MUL:
        return bits_of(type, 1);
    case COMBINE_AND:
        return all_bits(type);
    default:
        return 0;
    }
}

static uint64_t any_value(enum type type, struct random *random) {
    for (;;) {
        const uint64_t bits = random_bits(random) & all_bits(type);
        const real value = value_of(type, bits);
        if (!type_info[type].is_float || (isfinite(value) && value != 0 && !is_subnormal(type, value)))
            return bits;
    }
}

/* Whole numbers of either sign. The sum or the product of their magnitudes stays within `room`. */
static void draw_whole(enum combination how, enum type type, struct random *random, uint64_t *values,
                       size_t count) {
    const struct type_info *info = &type_info[type];
    const uint64_t whole = info->is_float ? UINT64_C(1) << info->precision : (uint64_t)info->highest;
    uint64_t room = whole;
    for (size_t i = 0; i < count; i++) {
        uint64_t magnitude;
        if (how == COMBINE_MUL) {
            magnitude = random_below(random, count) < 8U * info->size ? 2 + random_below(random, 2) : 1;
            magnitude = magnitude <= room ? magnitude : 1;
            room /= magnitude;
        } else {
            magnitude = whole >= count ? 1 + random_bits(random) % (whole / count)
                                       : room > 0 && random_below(random, count) < whole;
            room -= magnitude;
        }
        values[i] = bits_of(type, magnitude && random_below(random, 2) ? -(real)magnitude : (real)magnitude);
    }
}

void draw_operands(enum combination how, enum type type, struct random *random, uint64_t *values,
                   size_t count) {
    const struct type_info *info = &type_info[type];
    if ((how == COMBINE_ADD || how == COMBINE_SUB || how == COMBINE_MUL) &&
        (info->is_float || info->is_signed)) {
        draw_whole(how, type, random, values, count);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        /* Few bits each, or a long run of `and` or `or` would always end the same. */
        const uint64_t bits = 8 * (uint64_t)info->size, few = random_below(random, count) < bits
                                                                  ? UINT64_C(1) << random_below(random, bits)
                                                                  : 0;
        values[i] = how == COMBINE_OR    ? few
                    : how == COMBINE_AND ? ~few & all_bits(type)
                                         : any_value(type, random) | (how == COMBINE_MUL);
    }
}
