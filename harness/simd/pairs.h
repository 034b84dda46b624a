/* Double-double arithmetic on vectors. Each operation is good to about 2^-103 of its operands, and gives the
 * same bits on every path. */
#pragma once

#include "harness/oracle/pieces.h"
#include "harness/simd/lanes.h"

struct pair {
    lanes high, low;
};

/* value * 2^exponent. The value stays within 2^-400 and 2^400, so that its low part cannot underflow. */
struct scaled {
    struct pair value;
    lanes exponent;
};

INLINE struct pair pair_of(lanes x) {
    return (struct pair){x, all_of(0)};
}

INLINE struct pair constant(double high, double low) {
    return (struct pair){all_of(high), all_of(low)};
}

INLINE struct pair choose_pair(mask condition, struct pair yes, struct pair no) {
    return (struct pair){choose(condition, yes.high, no.high), choose(condition, yes.low, no.low)};
}

INLINE struct pair exact_sum(lanes a, lanes b) {
    const lanes sum = a + b, b_part = sum - a;
    return (struct pair){sum, (a - (sum - b_part)) + (b - b_part)};
}

/* For |a| >= |b|. */
INLINE struct pair ordered_sum(lanes a, lanes b) {
    const lanes sum = a + b;
    return (struct pair){sum, b - (sum - a)};
}

INLINE struct pair exact_product(lanes a, lanes b) {
    const lanes product = a * b;
    return (struct pair){product, FMA(a, b, -product)};
}

INLINE struct pair plus(struct pair a, struct pair b) {
    const struct pair sum = exact_sum(a.high, b.high);
    return exact_sum(sum.high, sum.low + (a.low + b.low));
}

INLINE struct pair plus_lanes(struct pair a, lanes b) {
    const struct pair sum = exact_sum(a.high, b);
    return ordered_sum(sum.high, sum.low + a.low);
}

/* For a power of two of either sign. */
INLINE struct pair times_exactly(struct pair a, lanes factor) {
    return (struct pair){a.high * factor, a.low * factor};
}

INLINE struct pair negated(struct pair a) {
    return (struct pair){-a.high, -a.low};
}

INLINE struct pair times(struct pair a, struct pair b) {
    const struct pair product = exact_product(a.high, b.high);
    return ordered_sum(product.high, FMA(a.high, b.low, FMA(a.low, b.high, product.low)));
}

INLINE struct pair over(struct pair a, struct pair b) {
    const lanes quotient = a.high / b.high;
    return ordered_sum(quotient, FMA(-quotient, b.low, FMA(-quotient, b.high, a.high) + a.low) / b.high);
}

/* NaN for 0. */
INLINE struct pair square_root(struct pair a) {
    const lanes root = SQRT(a.high);
    return ordered_sum(root, (FMA(-root, root, a.high) + a.low) / (root + root));
}

/* For a whole exponent from -1022 to 1023. */
INLINE lanes two_to(lanes exponent) {
    return (lanes)((words)(exponent + (0x1p52 + 1023)) << 52);
}

/* floor(log2 |x|), for a normal x. */
INLINE lanes exponent_of(lanes x) {
    return (lanes)((words)magnitude(x) >> 52 | (words)all_of(0x1p52)) - (0x1p52 + 1023);
}

/* `low` for NaN. */
INLINE lanes clamped(lanes x, double low, double high) {
    return choose(x > low, choose(x < high, x, all_of(high)), all_of(low));
}

INLINE lanes sign_of(lanes x) {
    return with_sign(all_of(1), x);
}

/* A finite x other than zero, with a value of its sign in [1, 2). */
INLINE struct scaled split(lanes x) {
    const mask subnormal = magnitude(x) < 0x1p-1022;
    const lanes normal = x * choose(subnormal, all_of(0x1p64), all_of(1));
    return (struct scaled){pair_of((lanes)(((mask)normal & ~EXPONENT_BITS) | (mask)all_of(1))),
                           exponent_of(normal) - choose(subnormal, all_of(64), all_of(0))};
}

/* The same with a value whose own exponent is as near to that of x as `least` and `most` allow. */
INLINE struct scaled split_beyond(lanes x, double least, double most) {
    const struct scaled parts = split(x);
    const lanes kept = clamped(parts.exponent, least, most);
    return (struct scaled){pair_of(parts.value.high * two_to(kept)), parts.exponent - kept};
}

/* The rows of a table, one for each lane. `number` is whole, and is kept below `count`. */
INLINE void look_up(const double *table, double count, int row_size, lanes number, lanes *columns) {
    const mask row = (mask)(clamped(number, 0, count - 1) + 0x1p52) & INT32_MAX;
#pragma GCC unroll 16
    for (int column = 0; column < row_size; column++) {
        lanes values = {0};
#pragma GCC unroll 8
        for (int lane = 0; lane < LANE_COUNT; lane++)
            values[lane] = table[row[lane] * row_size + column];
        columns[column] = values;
    }
}

INLINE struct pair piecewise(struct pieces *pieces, struct pair x) {
    const double count = (pieces->to - pieces->from) * pieces->per_unit, length = 1 / pieces->per_unit;
    const lanes number = clamped(ROUND((x.high - pieces->from) * pieces->per_unit, NEG_INF), 0, count - 1);
    lanes c[PIECE_ROW];
    look_up(pieces_rows(pieces), count, PIECE_ROW, number, c);
    const struct pair offset = exact_sum(x.high, -((number + 0.5) * length + pieces->from));
    const lanes rest = offset.low + x.low, t = offset.high + rest;
    lanes tail = c[PIECE_ROW - 1];
#pragma GCC unroll 8
    for (int column = PIECE_ROW - 2; column >= 3; column--)
        tail = FMA(tail, t, c[column]);
    const struct pair linear = exact_product(offset.high, c[2]), sum = ordered_sum(c[0], linear.high);
    return ordered_sum(sum.high, FMA(tail, t, FMA(rest, c[2], linear.low + c[1] + sum.low)));
}
