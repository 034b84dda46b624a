#include "harness/inputs/special.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/oracle/oracle.h"

enum { MOST_THRESHOLDS = 16 }; /* for each sign */

static uint64_t sign_bit(enum type type) {
    return UINT64_C(1) << (8 * type_info[type].size - 1);
}

static void add_both_signs(struct specials *list, enum type type, uint64_t bits) {
    APPEND(list->bits, list->count, bits);
    APPEND(list->bits, list->count, bits ^ sign_bit(type));
}

/* The nearest value and `reach` neighbours on each side, as far as they are finite. */
static void add_around(struct specials *list, enum type type, real value, int reach) {
    const int64_t middle = (int64_t)bits_of(type, round_to(type, value, TO_NEAREST)),
                  end = (int64_t)bits_of(type, INFINITY);
    for (int64_t bits = middle - reach; middle < end && bits <= middle + reach; bits++)
        if (bits > 0 && bits < end)
            add_both_signs(list, type, (uint64_t)bits);
}

static void add_float_core(struct specials *list, enum type type) {
    const struct type_info *info = &type_info[type];
    const real least_normal = power_of_two(info->min_exponent), epsilon = power_of_two(1 - info->precision);
    const real values[] = {
        0,
        1,
        INFINITY,
        NAN,
        least_normal * epsilon,
        info->highest,
        0.5,
        least_normal,
        2,
        3,
        1 + epsilon,
        1 - epsilon / 2,
        least_normal * (1 - epsilon),
        1.5,
        2.5,
        0.25,
        0.75,
        4,
        10,
        epsilon / 2,
        1 / epsilon,
        2 / epsilon - 1,
        2 / epsilon,
        1 / epsilon - 0.5, /* the last odd integers and halves */
        power_of_two(info->max_exponent),
        power_of_two(info->max_exponent / 2 + 1),
        power_of_two(info->min_exponent / 2),
        M_PI,
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        add_both_signs(list, type, bits_of(type, round_to(type, values[i], TO_NEAREST)));
}

/* What kind of number the first result is. A threshold is where that changes. */
static int result_class(const struct operation *operation, uint64_t bits, bool settled) {
    struct input input = {.bits = {bits}};
    input_decode(operation, &input);
    if (!is_defined(operation, &input))
        return 0;
    const enum type type = operation->results[0];
    real y = (settled ? settled_answer(operation, &input) : wide_answer(operation, &input)).y[0];
    if (!type_info[type].is_float)
        return 1 + (y == type_info[type].highest) + 2 * (y == type_info[type].lowest);
    y = round_to(type, y, TO_NEAREST);
    return isnan(y)                ? 1
           : isinf(y)              ? 2
           : y == 0                ? 3
           : is_subnormal(type, y) ? 4
           : y == input.x[0]       ? 5
           : fabsl(y) == 1         ? 6
                                   : 7;
}

/* Overflow, underflow, the end of the domain, and where the result stops being x or 1: found by looking
 * at each binade and bisecting with MPFR, so that no table has to list them for each type. */
static void add_thresholds(struct specials *list, const struct operation *operation, uint64_t sign) {
    const enum type type = operation->operands[0];
    const uint64_t step = UINT64_C(1) << (type_info[type].precision - 1), end = bits_of(type, INFINITY);
    uint64_t previous = step / 8 * 3 + 1; /* well away from ties, so that any libm sees the same classes */
    int before = result_class(operation, sign | previous, false), found = 0;
    for (uint64_t next = previous + step; next < end && found < MOST_THRESHOLDS;
         previous = next, next += step) {
        int after = result_class(operation, sign | next, false);
        for (uint64_t low = previous; before != after && found < MOST_THRESHOLDS; found++) {
            uint64_t high = next;
            while (high - low > 1) {
                uint64_t middle = low + (high - low) / 2;
                *(result_class(operation, sign | middle, true) == before ? &low : &high) = middle;
            }
            add_around(list, type, value_of(type, high), 3);
            before = high == next ? after : result_class(operation, sign | high, true);
            low = high;
        }
        before = after;
    }
}

static void add_float_landmarks(struct specials *list, enum type type) {
    static const double values[] = {
        127.5,
        255.5,
        32767.5,
        65535.5,
        2147483647.5,
        4294967295.5, /* ties at the ends of integer types */
        65504,
        65520,
        0x1.ffffffp127, /* where half and float overflow */
        M_E,
        M_SQRT2,
        M_SQRT1_2,
        M_LN2,
        100,
        1000,
        1e10,
        0x1.f37c8ap+95,         /* the float nearest to a multiple of pi/2 */
        0x1.6ac5b262ca1ffp+849, /* the double nearest to one */
    };
    for (size_t i = 0; i < COUNT_OF(values); i++)
        add_around(list, type, values[i], 1);
    for (int k = 1; k <= 32; k++) {
        add_around(list, type, k * (M_PIl / 4), 1);
        add_around(list, type, k * 0.5L, 1);
    }
    const struct type_info *info = &type_info[type];
    const int lowest = info->min_exponent - info->precision + 1;
    for (int k = 0; k <= -lowest; k++) { /* from 1 outwards */
        add_around(list, type, power_of_two(-k), 1);
        if (k > 0 && k <= info->max_exponent)
            add_around(list, type, power_of_two(k), 1);
    }
}

static void add_integers(struct specials *list, enum type type) {
    const int bits = 8 * type_info[type].size;
    const uint64_t top = sign_bit(type), all = top | (top - 1), half = UINT64_C(1) << bits / 2;
    const uint64_t core[] = {
        0,       1,          all, 2,   top,      top - 1, 3,        all - 1, all - 2, top + 1,
        top - 2, 4,          7,   8,   10,       15,      16,       31,      32,      33,
        63,      64,         65,  127, half - 1, half,    half + 1, -half,   top / 2, top / 2 + top,
        all / 3, all / 3 * 2};
    for (size_t i = 0; i < COUNT_OF(core); i++)
        APPEND(list->bits, list->count, core[i] & all);
    list->core = list->thresholds_end = list->count;
    for (int k = 1; k < bits; k++) {
        for (uint64_t value = (UINT64_C(1) << k) - 1; value <= (UINT64_C(1) << k) + 1; value++) {
            APPEND(list->bits, list->count, value & all);
            APPEND(list->bits, list->count, -value & all);
        }
    }
}

struct specials specials_for(const struct operation *operation, int operand) {
    const enum type type = operation->operands[operand];
    struct specials list = {0};
    if (!type_info[type].is_float) {
        add_integers(&list, type);
        return list;
    }
    add_float_core(&list, type);
    list.core = list.count;
    if (operation->operand_count == 1 && type != F16) { /* every f16 is tried anyway */
        add_thresholds(&list, operation, 0);
        add_thresholds(&list, operation, sign_bit(type));
    }
    list.thresholds_end = list.count;
    if (operation->operand_count == 1)
        add_float_landmarks(&list, type);
    return list;
}
