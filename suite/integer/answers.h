/* Exact answers of the integer operators and built-ins, for the table in family.c. */
#pragma once

#include "harness/base/operation.h"

/* clang-format off */
#define INTEGER_ANSWERS(X)                                                                                   \
    X(add) X(subtract) X(multiply) X(negate) X(divide) X(modulo) X(and) X(or) X(xor) X(not)                  \
    X(shift_left) X(shift_right) X(abs) X(abs_diff) X(add_sat) X(sub_sat) X(hadd) X(rhadd) X(clamp)          \
    X(clz) X(ctz) X(popcount) X(mul_hi) X(mad_hi) X(mad_sat) X(max) X(min) X(rotate) X(upsample) X(mad24)    \
    X(bit_reverse) X(bitfield_insert) X(bitfield_extract) X(packed_dot)
/* clang-format on */

#define DECLARE_ANSWER(name)                                                                                 \
    void integer_##name(const struct operation *operation, const struct input *input, real *y);
INTEGER_ANSWERS(DECLARE_ANSWER)

/* Whether the function's answer, before it wraps, is one that C defines. */
bool does_not_overflow(const struct operation *operation, const struct input *input);
