/* The vector oracle for f64: each function in double-double, to within PAIR_SLACK.
 *
 * Operands are finite and not zero; the screen uses no answer for others. An exponent of NaN says that the
 * answer is NaN. A value of NaN or 0 says that there is no answer here, and leaves the input to the scalar
 * oracle. */
#pragma once

#include "harness/simd/functions.h"
#include "harness/simd/pairs.h"

#define ONE constant(1, 0)
#define PI constant(0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53)
#define INVERSE_PI constant(0x1.45f306dc9c883p-2, -0x1.6b01ec5417056p-56)
#define LN_2 constant(0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56)
#define LOG2_E constant(0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56)
#define LOG2_10 constant(0x1.a934f0979a371p+1, 0x1.7f2495fb7fa6dp-53)
#define LOG10_E constant(0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57)

#define STORE_SCALED(y, answer)                                                                              \
    do {                                                                                                     \
        const struct scaled stored = (answer);                                                               \
        AT((y)[0]) = stored.value.high, AT((y)[1]) = stored.value.low, AT((y)[2]) = stored.exponent;         \
    } while (0)
#define DEFINE_PAIR(name, parameters, ...)                                                                   \
    INLINE struct scaled pair_##name parameters;                                                             \
    static void pair_loop_##name(double *const *x, double *const *y, size_t count) {                         \
        EACH_VECTOR STORE_SCALED(y, pair_##name(__VA_ARGS__));                                               \
    }                                                                                                        \
    ENTER_ORACLE(name, F64, pair_loop_##name)                                                                \
    INLINE struct scaled pair_##name
#define UNARY_PAIR(name) DEFINE_PAIR(name, (lanes), AT(x[0]))
#define BINARY_PAIR(name) DEFINE_PAIR(name, (lanes, lanes), AT(x[0]), AT(x[1]))

INLINE struct scaled unscaled(struct pair value) {
    return (struct scaled){value, all_of(0)};
}

INLINE struct scaled nan_unless(mask domain, struct scaled answer) {
    return (struct scaled){answer.value, choose(domain, answer.exponent, all_of(NAN))};
}

INLINE struct scaled multiplied(struct scaled a, struct pair factor) {
    return (struct scaled){times(a.value, factor), a.exponent};
}

INLINE struct scaled divided(struct scaled a, struct scaled b) {
    return (struct scaled){over(a.value, b.value), a.exponent - b.exponent};
}

INLINE struct scaled signed_as(struct scaled a, lanes sign) {
    return (struct scaled){times_exactly(a.value, sign_of(sign)), a.exponent};
}

/* Below 2^-100 every function here is constant or proportional to x, as far as PAIR_SLACK can tell. */
INLINE lanes bounded(lanes x, double most) {
    return with_sign(clamped(magnitude(x), 0x1p-100, most), x);
}

/* For an odd function: |x| for a moderate x, and the exponent that then belongs to the answer. */
INLINE struct scaled size_from_zero(lanes x) {
    return split_beyond(magnitude(x), -100, 1023);
}

/* 2^y is (1 + value) * 2^exponent. Far beyond overflow and underflow it stops changing. */
INLINE struct scaled exp2_parts(struct pair y) {
    y = choose_pair(magnitude(y.high) > 3000, pair_of(with_sign(all_of(3000), y.high)), y);
    const lanes whole = lanes_rint(y.high);
    const struct pair part = ordered_sum(y.high - whole, y.low);
    return (struct scaled){times(part, piecewise(&exp2_pieces, part)), whole};
}

INLINE struct scaled exp2_of(struct pair y) {
    const struct scaled parts = exp2_parts(y);
    return (struct scaled){plus_lanes(parts.value, all_of(1)), parts.exponent};
}

/* The exponent is 0 until the value reaches 2^100, where the 1 no longer matters. */
INLINE struct scaled expm1_of(lanes x) {
    const struct scaled parts = exp2_parts(times(pair_of(bounded(x, 3000)), LOG2_E));
    const lanes kept = clamped(parts.exponent, -100, 100), scale = two_to(kept);
    return (struct scaled){plus(times_exactly(parts.value, scale), exact_sum(scale, all_of(-1))),
                           clamped(parts.exponent - kept, 0, INFINITY)};
}

/* log((1 + t) * 2^exponent), to 2^-73. */
INLINE struct pair log1p_of(struct pair t, lanes exponent) {
    const struct pair sum = plus_lanes(t, all_of(1));
    const lanes shift = exponent_of(sum.high * M_SQRT2);
    t = choose_pair(shift == 0, t, plus_lanes(times_exactly(sum, two_to(-shift)), all_of(-1)));
    return plus(times(pair_of(shift + exponent), LN_2), times(t, piecewise(&log_pieces, t)));
}

/* Of |x|. */
INLINE struct pair log_of(lanes x) {
    const struct scaled parts = split(magnitude(x));
    return log1p_of(pair_of(parts.value.high - 1), parts.exponent);
}

/* sin(pi y), for |y| up to 2^52. */
INLINE struct pair sinpi_of(struct pair y) {
    const lanes whole = lanes_rint(y.high);
    const struct pair part = exact_sum(y.high - whole, y.low);
    const struct pair slope = piecewise(&sine_pieces, times_exactly(part, sign_of(part.high)));
    return times_exactly(times(part, slope), 1 - 2 * magnitude(modulo_two(whole)));
}

INLINE struct pair cospi_of(struct pair y) {
    return sinpi_of(plus_lanes(times_exactly(y, -sign_of(y.high)), all_of(0.5)));
}

/* x / pi modulo 2, for a positive x, to within 2^-102. NaN if that is too coarse for a result near zero. */
INLINE struct pair half_turns(lanes x) {
    const struct scaled parts = split_beyond(x, -100, 52);
    lanes c[HALF_TURN_ROW];
    look_up(half_turn_rows(), HALF_TURN_ROWS, HALF_TURN_ROW, parts.exponent, c);
    const struct pair coarse = exact_product(parts.value.high, c[0]);
    struct pair fine = exact_product(parts.value.high, c[1]);
    fine.low = FMA(parts.value.high, c[2], fine.low);
    const struct pair sum = plus(exact_sum(modulo_two(coarse.high), coarse.low), fine);
    const mask too_near = (x > 1) & (magnitude(2 * sum.high - lanes_rint(2 * sum.high)) < 0x1p-35);
    return choose_pair(too_near, pair_of(all_of(NAN)), sum);
}

/* The angle of the point (x, y), for y > 0. */
INLINE struct pair angle_of(struct pair y, struct pair x) {
    const mask left = x.high < 0;
    x = times_exactly(x, sign_of(x.high));
    const mask steep = y.high > x.high;
    const struct pair slope = over(choose_pair(steep, x, y), choose_pair(steep, y, x));
    const lanes start = choose(steep, all_of(0.5), choose(left, all_of(1), all_of(0)));
    return plus(times_exactly(PI, start), times_exactly(times(slope, piecewise(&atan_pieces, slope)),
                                                        choose(steep ^ left, all_of(-1), all_of(1))));
}

/* sqrt(1 - x^2). */
INLINE struct pair other_side(lanes x) {
    return square_root(times(exact_sum(all_of(1), -x), exact_sum(all_of(1), x)));
}

/* For x >= 0. */
INLINE struct scaled erfc_of(lanes x) {
    x = bounded(x, 29);
    const struct pair u = over(constant(2, 0), exact_sum(all_of(2), x));
    return multiplied(exp2_of(times(exact_product(-x, x), LOG2_E)), times(u, piecewise(&erfc_pieces, u)));
}

/* `whole` less a small positive `part`. */
INLINE struct pair less_small(double whole, struct scaled part) {
    return plus_lanes(times_exactly(part.value, -two_to(clamped(part.exponent, -200, 200))), all_of(whole));
}

/* clang-format off */
UNARY_PAIR(exp)(lanes x) { return exp2_of(times(pair_of(bounded(x, 3000)), LOG2_E)); }
UNARY_PAIR(exp2)(lanes x) { return exp2_of(pair_of(bounded(x, 3000))); }
UNARY_PAIR(exp10)(lanes x) { return exp2_of(times(pair_of(bounded(x, 3000)), LOG2_10)); }
UNARY_PAIR(expm1)(lanes x) {
    const struct scaled size = size_from_zero(x), answer = expm1_of(with_sign(size.value.high, x));
    return (struct scaled){answer.value, answer.exponent + size.exponent};
}
UNARY_PAIR(log)(lanes x) { return nan_unless(x > 0, unscaled(log_of(x))); }
UNARY_PAIR(log2)(lanes x) { return multiplied(pair_log(x), LOG2_E); }
UNARY_PAIR(log10)(lanes x) { return multiplied(pair_log(x), LOG10_E); }
UNARY_PAIR(log1p)(lanes x) {
    const struct scaled t = split_beyond(choose(x > -1, x, all_of(1)), -100, 100);
    const struct pair value = log1p_of(t.value, clamped(t.exponent, 0, INFINITY));
    return nan_unless(x >= -1, (struct scaled){choose_pair(x == -1, pair_of(all_of(NAN)), value),
                                               clamped(t.exponent, -INFINITY, 0)});
}

UNARY_PAIR(sin)(lanes x) {
    const struct scaled size = size_from_zero(x);
    return signed_as((struct scaled){sinpi_of(half_turns(size.value.high)), size.exponent}, x);
}
UNARY_PAIR(cos)(lanes x) { return unscaled(cospi_of(half_turns(size_from_zero(x).value.high))); }
UNARY_PAIR(tan)(lanes x) {
    const struct scaled size = size_from_zero(x);
    const struct pair turns = half_turns(size.value.high);
    return signed_as((struct scaled){over(sinpi_of(turns), cospi_of(turns)), size.exponent}, x);
}
static void pair_loop_sincos(double *const *x, double *const *y, size_t count) {
    pair_loop_sin(x, y, count);
    pair_loop_cos(x, y + PAIR_ARRAYS, count);
}
ENTER_ORACLE(sincos, F64, pair_loop_sincos)
UNARY_PAIR(sinpi)(lanes x) {
    const struct scaled size = size_from_zero(x);
    return signed_as((struct scaled){sinpi_of(pair_of(modulo_two(size.value.high))), size.exponent}, x);
}
UNARY_PAIR(cospi)(lanes x) { return unscaled(cospi_of(pair_of(modulo_two(bounded(x, 0x1p60))))); }
UNARY_PAIR(tanpi)(lanes x) { return divided(pair_sinpi(x), pair_cospi(x)); }

UNARY_PAIR(asin)(lanes x) {
    const struct scaled size = split_beyond(magnitude(x), -100, 0);
    const struct scaled angle = {angle_of(size.value, other_side(size.value.high)), size.exponent};
    return nan_unless(magnitude(x) <= 1, signed_as(angle, x));
}
UNARY_PAIR(acos)(lanes x) {
    return nan_unless(magnitude(x) <= 1, unscaled(angle_of(other_side(bounded(x, 1)), pair_of(bounded(x, 1)))));
}
BINARY_PAIR(atan2)(lanes y, lanes x) {
    const struct scaled up = split(magnitude(y)), across = split(x);
    const lanes apart = up.exponent - across.exponent, kept = clamped(apart, -100, 100);
    return signed_as((struct scaled){angle_of(times_exactly(up.value, two_to(kept)), across.value),
                                     choose((x > 0) & (apart < 0), apart - kept, all_of(0))}, y);
}
UNARY_PAIR(atan)(lanes x) { return pair_atan2(x, all_of(1)); }
UNARY_PAIR(asinpi)(lanes x) { return multiplied(pair_asin(x), INVERSE_PI); }
UNARY_PAIR(acospi)(lanes x) { return multiplied(pair_acos(x), INVERSE_PI); }
UNARY_PAIR(atanpi)(lanes x) { return multiplied(pair_atan(x), INVERSE_PI); }
BINARY_PAIR(atan2pi)(lanes y, lanes x) { return multiplied(pair_atan2(y, x), INVERSE_PI); }

UNARY_PAIR(sinh)(lanes x) {
    const struct scaled w = pair_expm1(magnitude(x));
    return signed_as((struct scaled){plus(w.value, over(w.value, plus_lanes(w.value, all_of(1)))), w.exponent - 1}, x);
}
UNARY_PAIR(cosh)(lanes x) {
    const struct scaled w = expm1_of(magnitude(x));
    const struct pair power = plus_lanes(w.value, all_of(1));
    return (struct scaled){plus(power, over(ONE, power)), w.exponent - 1};
}
UNARY_PAIR(tanh)(lanes x) {
    const struct scaled w = pair_expm1(2 * clamped(magnitude(x), 0, 32));
    return signed_as((struct scaled){over(w.value, plus_lanes(w.value, all_of(2))), w.exponent}, x);
}
UNARY_PAIR(asinh)(lanes x) {
    const struct scaled size = split_beyond(magnitude(x), -100, 100);
    const struct pair square = times(size.value, size.value);
    const struct pair rest = over(square, plus_lanes(square_root(plus_lanes(square, all_of(1))), all_of(1)));
    return signed_as((struct scaled){log1p_of(plus_lanes(rest, size.value.high), clamped(size.exponent, 0, INFINITY)),
                                     clamped(size.exponent, -INFINITY, 0)}, x);
}
UNARY_PAIR(acosh)(lanes x) {
    const struct scaled size = split_beyond(magnitude(x), 0, 100);
    const struct pair less = exact_sum(size.value.high, all_of(-1)), more = exact_sum(size.value.high, all_of(1));
    return nan_unless(x >= 1, unscaled(log1p_of(plus(less, square_root(times(less, more))), size.exponent)));
}
UNARY_PAIR(atanh)(lanes x) {
    const struct scaled size = split_beyond(magnitude(x), -100, 0);
    const struct pair t = over(pair_of(2 * size.value.high), exact_sum(all_of(1), -size.value.high));
    return nan_unless(magnitude(x) <= 1, signed_as((struct scaled){log1p_of(t, all_of(0)), size.exponent - 1}, x));
}

UNARY_PAIR(erf)(lanes x) {
    const struct scaled size = split_beyond(magnitude(x), -100, 5);
    const mask small = size.value.high < 1;
    const struct pair near = times(size.value, piecewise(&erf_pieces, size.value));
    return signed_as((struct scaled){ALL(small) ? near : choose_pair(small, near, less_small(1, erfc_of(size.value.high))),
                                     clamped(size.exponent, -INFINITY, 0)}, x);
}
UNARY_PAIR(erfc)(lanes x) {
    const struct scaled right = erfc_of(magnitude(x));
    return (struct scaled){choose_pair(x < 0, less_small(2, right), right.value), choose(x < 0, all_of(0), right.exponent)};
}
/* From gamma(z), where z = 1 + |x|: divided by x, or by the reflection formula. */
UNARY_PAIR(tgamma)(lanes x) {
    const lanes size = bounded(magnitude(x), 300);
    const struct pair z = exact_sum(all_of(1), size);
    const struct pair logarithm = plus(times(exact_sum(all_of(0.5), size), log1p_of(pair_of(size), all_of(0))), negated(z));
    const struct scaled next = multiplied(exp2_of(times(logarithm, LOG2_E)), piecewise(&gamma_pieces, over(ONE, z)));
    const struct scaled right = divided(next, split_beyond(clamped(magnitude(x), 0, 300), -100, 100));
    if (ALL(x > 0))
        return right;
    const struct scaled left = divided(divided(unscaled(PI), pair_sinpi(x)), next);
    return nan_unless(~is_gamma_pole(x), (struct scaled){choose_pair(x > 0, right.value, left.value),
                                                         choose(x > 0, right.exponent, left.exponent)});
}

BINARY_PAIR(pow)(lanes x, lanes y) {
    const struct scaled size = exp2_of(times(times(log_of(x), LOG2_E), pair_of(bounded(y, 0x1p70))));
    return nan_unless((x > 0) | (y == lanes_rint(y)), signed_as(size, choose(modulo_two(y) != 0, x, all_of(1))));
}
BINARY_PAIR(powr)(lanes x, lanes y) { return nan_unless(x > 0, pair_pow(x, y)); }
BINARY_PAIR(rootn)(lanes x, lanes n) {
    return nan_unless((x > 0) | (modulo_two(n) != 0), signed_as(exp2_of(over(times(log_of(x), LOG2_E), pair_of(n))), x));
}
UNARY_PAIR(cbrt)(lanes x) { return pair_rootn(x, all_of(3)); }
UNARY_PAIR(sqrt)(lanes x) {
    const struct scaled parts = split(magnitude(x));
    const lanes half = lanes_floor(0.5 * parts.exponent);
    return nan_unless(x > 0, (struct scaled){square_root(times_exactly(parts.value, 1 + parts.exponent - 2 * half)), half});
}
UNARY_PAIR(rsqrt)(lanes x) { return divided(unscaled(ONE), pair_sqrt(x)); }
BINARY_PAIR(divide)(lanes x, lanes y) { return divided(split(x), split(y)); }
UNARY_PAIR(reciprocal)(lanes x) { return divided(unscaled(ONE), split(x)); }
BINARY_PAIR(hypot)(lanes x, lanes y) {
    const mask first = magnitude(x) > magnitude(y);
    const struct scaled large = split(choose(first, x, y)), small = split(choose(first, y, x));
    const lanes side = small.value.high * two_to(clamped(small.exponent - large.exponent, -100, 0));
    return (struct scaled){square_root(plus(times(large.value, large.value), exact_product(side, side))), large.exponent};
}
/* clang-format on */
