/* The vector oracle: each function of f32 operands, in double, to within FAST_SLACK.
 *
 * Most f32 values are so small or so large that the answer needs no SLEEF. Those answers keep clear of the
 * power of two that the function only approaches, because the ulp differs on its two sides. They also keep
 * every SLEEF call's result within its documented domain: sinh and cosh to 709, sinpi and cospi to 1e9,
 * asinh and acosh to 1e154, lgamma for positive operands. */
#pragma once

#include <sleef.h>

#include "harness/oracle/pieces.h"
#include "harness/simd/lanes.h"
#include "harness/simd/simd.h"

#define ABOVE (1 + 0x1p-47)
#define BELOW (1 - 0x1p-47)
#define HUGE_RESULT 0x1p500
#define TINY_RESULT 0x1p-500

/* Where `known` holds the answer is `answer`; `general` is computed only if a lane needs it. */
#define EITHER(known, answer, general) (ALL(known) ? (answer) : choose(known, answer, general))
/* A function that is `slope` * x near zero. Below 2^-24 its cubic term is under 2^-48. */
#define ODD(x, slope, general) EITHER(magnitude(x) < 0x1p-24, (slope) * (x), general)
/* For x at or beyond `edge`, infinity excepted. */
#define TAIL(x, edge, answer, general) EITHER((magnitude(x) >= (edge)) & is_finite(x), answer, general)
/* Outside `domain`, and for NaN, the answer is NaN. */
#define WITHIN(domain, general) EITHER(~(domain), all_of(NAN), general)

/* Enters a loop in the table that vector_oracle_for searches. The linker gathers that table: a constructor
 * here could hold instructions that the processor lacks. */
#define ENTER_ORACLE(name, type, loop)                                                                       \
    static const struct vector_oracle entry_##loop                                                           \
        __attribute__((used, aligned(8), section("vector_oracles"))) = {&PATH, #name, type, loop};
/* These open the definition of lanes_NAME, and enter its loop. */
#define DEFINE(name, parameters, ...)                                                                        \
    INLINE lanes lanes_##name parameters;                                                                    \
    static void loop_##name(double *const *x, double *const *y, size_t count) {                              \
        double *first = x[0], *result = y[0];                                                                \
        EACH_VECTOR AT(result) = lanes_##name(__VA_ARGS__);                                                  \
    }                                                                                                        \
    ENTER_ORACLE(name, F32, loop_##name)                                                                     \
    INLINE lanes lanes_##name
#define UNARY(name) DEFINE(name, (lanes), AT(first))
#define BINARY(name) DEFINE(name, (lanes, lanes), AT(first), AT(x[1]))
#define TERNARY(name) DEFINE(name, (lanes, lanes, lanes), AT(first), AT(x[1]), AT(x[2]))
#define TWO_RESULTS(name) DEFINE(name, (lanes, lanes *), AT(first), &AT(y[1]))

/* 1 + t for a small t, but never closer to 1 than ABOVE or BELOW unless t is 0. */
INLINE lanes near_one(lanes t) {
    return 1 + choose((magnitude(t) < 0x1p-47) & (t != 0), with_sign(all_of(0x1p-47), t), t);
}

INLINE lanes by_sign(lanes x, double negative, double positive) {
    return choose(x < 0, all_of(negative), all_of(positive));
}

/* clang-format off */
#define EXPONENTIAL(name, log_of_base)                                                                       \
    UNARY(name)(lanes x) {                                                                                   \
        return EITHER(magnitude(x) < 0x1p-26, near_one((log_of_base) * x),                                   \
                      TAIL(x, 200, by_sign(x, TINY_RESULT, HUGE_RESULT), SLEEF1(name, u10, x)));             \
    }
EXPONENTIAL(exp, 1.0)
EXPONENTIAL(exp2, M_LN2)
EXPONENTIAL(exp10, M_LN10)

UNARY(expm1)(lanes x) {
    return EITHER(magnitude(x) < 0x1p-26, x * near_one(0.5 * x),
                  EITHER(((x < -32) | (x > 200)) & is_finite(x), by_sign(x, -BELOW, HUGE_RESULT), SLEEF1(expm1, u10, x)));
}
UNARY(log)(lanes x) { return WITHIN(x >= 0, SLEEF1(log, u35, x)); }
UNARY(log2)(lanes x) { return WITHIN(x >= 0, SLEEF1(log2, u10, x)); }
UNARY(log10)(lanes x) { return lanes_log(x) * M_LOG10E; }
UNARY(log1p)(lanes x) {
    return EITHER(magnitude(x) < 0x1p-26, x * near_one(-0.5 * x), WITHIN(x >= -1, SLEEF1(log1p, u10, x)));
}

/* sin(pi * part) * (-1)^whole, for |part| up to 1/2. Taylor's series; the first term left out is under 2^-51. */
INLINE lanes sine_of_half_turns(lanes whole, lanes part) {
    const lanes angle = part * M_PI, square = angle * angle, odd = magnitude(whole - 2 * ROUND(0.5 * whole, NEAREST_INT));
    lanes sum = all_of(0);
    double coefficient = -1 / 121645100408832000.0; /* 19! */
#pragma GCC unroll 10
    for (int n = 19; n > 0; coefficient *= -n * (n - 1), n -= 2)
        sum = FMA(sum, square, all_of(coefficient));
    return sum * angle * (1 - 2 * odd);
}
/* sin(x + pi * shift), for a shift of 0 or 1/2. SLEEF is slow to reduce a large x. An f32 is a multiple of 2^k by
 * at most 24 bits, so two doubles of 2^k / pi modulo 2 do, and neighbours share their k. */
INLINE lanes shifted_sine(lanes x, double shift) {
    const double size = binade(x)[0];
    if (!(size >= 8 && size < 0x1p128) || !ALL(binade(x) == size))
        return shift == 0 ? SLEEF1(sin, u35, x) : SLEEF1(cos, u35, x);
    const int64_t k = size > 0x1p23 ? (((mask)binade(x))[0] >> 52) - 1023 - 23 : 0;
    const double *row = half_turn_rows() + k * HALF_TURN_ROW;
    const lanes m = (lanes)((mask)x - (k << 52)), whole = ROUND(m * row[0] + shift, NEAREST_INT);
    return sine_of_half_turns(whole, FMA(m, all_of(row[1]), FMA(m, all_of(row[0]), shift - whole)));
}
UNARY(sin)(lanes x) { return ODD(x, 1, shifted_sine(x, 0)); }
UNARY(cos)(lanes x) { return EITHER(magnitude(x) < 0x1p-20, near_one(-0.5 * x * x), shifted_sine(x, 0.5)); }
UNARY(tan)(lanes x) { return ODD(x, 1, shifted_sine(x, 0) / shifted_sine(x, 0.5)); }
UNARY(asin)(lanes x) { return ODD(x, 1, WITHIN(magnitude(x) <= 1, SLEEF1(asin, u35, x))); }
UNARY(acos)(lanes x) {
    return EITHER(magnitude(x) < 0x1p-24, M_PI_2 - x, WITHIN(magnitude(x) <= 1, SLEEF1(acos, u35, x)));
}
UNARY(atan)(lanes x) { return ODD(x, 1, TAIL(x, 0x1p48, by_sign(x, -M_PI_2, M_PI_2), SLEEF1(atan, u35, x))); }
UNARY(asinpi)(lanes x) { return lanes_asin(x) / M_PI; }
UNARY(acospi)(lanes x) { return EITHER(magnitude(x) < 0x1p-24, 0.5 * near_one(-M_2_PI * x), lanes_acos(x) / M_PI); }
UNARY(atanpi)(lanes x) { return TAIL(x, 0x1p46, by_sign(x, -0.5 * BELOW, 0.5 * BELOW), lanes_atan(x) / M_PI); }
BINARY(atan2)(lanes y, lanes x) { return SLEEF2(atan2, u10, y, x); }
BINARY(atan2pi)(lanes y, lanes x) { return lanes_atan2(y, x) / M_PI; }

UNARY(rint)(lanes x) { return ROUND(x, NEAREST_INT); }
UNARY(floor)(lanes x) { return ROUND(x, NEG_INF); }
UNARY(ceil)(lanes x) { return ROUND(x, POS_INF); }
UNARY(trunc)(lanes x) { return ROUND(x, ZERO); }
UNARY(round)(lanes x) { return with_sign(lanes_floor(magnitude(x) + 0.5), x); }

/* Exact, in [-1, 1]. */
INLINE lanes modulo_two(lanes x) { return x - 2 * lanes_rint(0.5 * x); }
UNARY(sinpi)(lanes x) {
    lanes turn = modulo_two(x);
    return ODD(x, M_PI, EITHER(turn == lanes_rint(turn), with_sign(all_of(0), x), SLEEF1(sinpi, u05, turn)));
}
UNARY(cospi)(lanes x) {
    lanes turn = modulo_two(x);
    return EITHER(magnitude(turn) < 0x1p-22, near_one(-0.5 * M_PI * M_PI * turn * turn),
                  choose(magnitude(turn) == 0.5, all_of(0), SLEEF1(cospi, u05, turn)));
}
UNARY(tanpi)(lanes x) { return lanes_sinpi(x) / lanes_cospi(x); }

UNARY(sinh)(lanes x) { return ODD(x, 1, TAIL(x, 200, by_sign(x, -HUGE_RESULT, HUGE_RESULT), SLEEF1(sinh, u35, x))); }
UNARY(cosh)(lanes x) {
    return EITHER(magnitude(x) < 0x1p-20, near_one(0.5 * x * x), TAIL(x, 200, all_of(HUGE_RESULT), SLEEF1(cosh, u35, x)));
}
UNARY(tanh)(lanes x) { return ODD(x, 1, TAIL(x, 16, by_sign(x, -BELOW, BELOW), SLEEF1(tanh, u35, x))); }
UNARY(asinh)(lanes x) { return ODD(x, 1, TAIL(x, 0x1p24, with_sign(lanes_log(2 * magnitude(x)), x), SLEEF1(asinh, u10, x))); }
UNARY(acosh)(lanes x) { return WITHIN(x >= 1, TAIL(x, 0x1p24, lanes_log(2 * x), SLEEF1(acosh, u10, x))); }
UNARY(atanh)(lanes x) { return ODD(x, 1, WITHIN(magnitude(x) <= 1, SLEEF1(atanh, u10, x))); }

UNARY(erf)(lanes x) { return ODD(x, M_2_SQRTPI, TAIL(x, 5.5, by_sign(x, -BELOW, BELOW), SLEEF1(erf, u10, x))); }
UNARY(erfc)(lanes x) {
    return EITHER(magnitude(x) < 0x1p-24, near_one(-M_2_SQRTPI * x),
                  EITHER(((x < -5.5) | (x > 12)) & is_finite(x), by_sign(x, 2 * BELOW, TINY_RESULT), SLEEF1(erfc, u15, x)));
}

#define EULER_GAMMA 0x1.2788cfc6fb619p-1
INLINE mask is_gamma_pole(lanes x) { return (x <= 0) & (x == lanes_rint(x)); }
/* Of gamma between its poles. */
INLINE lanes gamma_sign(lanes x) { return choose((x < 0) & (modulo_two(x) < 0), all_of(-1), all_of(1)); }
UNARY(tgamma)(lanes x) {
    return EITHER(magnitude(x) < 0x1p-26, 1 / x - EULER_GAMMA,
                  WITHIN(~is_gamma_pole(x) & ~is_nan(x),
                         TAIL(x, 64, gamma_sign(x) * by_sign(x, TINY_RESULT, HUGE_RESULT), SLEEF1(tgamma, u10, x))));
}
/* For negative operands SLEEF bounds only the absolute error, and lgamma has zeros there. */
INLINE lanes any_lgamma(lanes x) {
    lanes y = SLEEF1(lgamma, u10, x);
    for (int lane = 0, sign; lane < LANE_COUNT; lane++)
        if (x[lane] < 0)
            y[lane] = lgamma_r(x[lane], &sign);
    return y;
}
UNARY(lgamma)(lanes x) {
    const double half_log_two_pi = 0x1.d67f1c864beb5p-1;
    return EITHER(is_gamma_pole(x), all_of(INFINITY),
                  EITHER(magnitude(x) < 0x1p-24, -lanes_log(magnitude(x)) - EULER_GAMMA * x,
                         TAIL(x, 0x1p24, (x - 0.5) * lanes_log(x) - x + half_log_two_pi,
                              choose((x == 1) | (x == 2), all_of(0), any_lgamma(x)))));
}

UNARY(sqrt)(lanes x) { return SQRT(x); }
UNARY(rsqrt)(lanes x) { return 1 / SQRT(x); }
UNARY(cbrt)(lanes x) { return choose(is_finite(x) & (x != 0), SLEEF1(cbrt, u35, x), x); }
UNARY(reciprocal)(lanes x) { return 1 / x; }
UNARY(fabs)(lanes x) { return magnitude(x); }
UNARY(degrees)(lanes x) { return x * (180 / M_PI); }
UNARY(radians)(lanes x) { return x * (M_PI / 180); }
UNARY(sign)(lanes x) { return choose(is_nan(x), all_of(0), choose(x == 0, x, by_sign(x, -1, 1))); }
UNARY(nan)(lanes code) { (void)code; return all_of(NAN); }
UNARY(logb)(lanes x) {
    lanes field = (lanes)(((mask)magnitude(x) >> 52) | (mask)all_of(0x1p52)) - 0x1p52;
    return choose(x == 0, all_of(-INFINITY), choose(is_finite(x), field - 1023, magnitude(x)));
}
UNARY(ilogb)(lanes x) { return choose(x == 0, all_of(INT32_MIN), choose(is_finite(x), lanes_logb(x), all_of(INT32_MAX))); }

BINARY(add)(lanes x, lanes y) { return x + y; }
BINARY(subtract)(lanes x, lanes y) { return x - y; }
BINARY(multiply)(lanes x, lanes y) { return x * y; }
BINARY(divide)(lanes x, lanes y) { return x / y; }
TERNARY(fma)(lanes x, lanes y, lanes z) { return x * y + z; } /* the product is exact */
BINARY(copysign)(lanes x, lanes y) { return with_sign(x, y); }
BINARY(fdim)(lanes x, lanes y) { return choose(x <= y, all_of(0), x - y); }
BINARY(fmax)(lanes x, lanes y) { return choose((x < y) | is_nan(x), y, x); }
BINARY(fmin)(lanes x, lanes y) { return choose((y < x) | is_nan(x), y, x); }
BINARY(hypot)(lanes x, lanes y) {
    return choose((magnitude(x) == INFINITY) | (magnitude(y) == INFINITY), all_of(INFINITY), SQRT(x * x + y * y));
}
BINARY(pow)(lanes x, lanes y) { return SLEEF2(pow, u10, x, y); }
BINARY(powr)(lanes x, lanes y) {
    mask indefinite = ((y == 0) & ((x == 0) | (x == INFINITY))) | ((x == 1) & ~is_finite(y));
    return WITHIN((x >= 0) & ~is_nan(y) & ~indefinite, lanes_pow(magnitude(x), y));
}
BINARY(rootn)(lanes x, lanes n) {
    mask odd = modulo_two(n) != 0;
    lanes root = lanes_pow(magnitude(x), 1 / n);
    /* clang 14 and 15 miscompile choose(odd, with_sign(root, x), root) for AVX-512. */
    return WITHIN((n != 0) & (odd | (x >= 0)), with_sign(root, choose(odd, x, all_of(1))));
}

TWO_RESULTS(sincos)(lanes x, lanes *cosine) { *cosine = lanes_cos(x); return lanes_sin(x); }
TWO_RESULTS(modf)(lanes x, lanes *whole) {
    *whole = lanes_trunc(x);
    return with_sign(choose(x == *whole, all_of(0), x - *whole), x);
}
TWO_RESULTS(fract)(lanes x, lanes *whole) {
    *whole = lanes_floor(x);
    lanes part = x - *whole;
    return choose((x == 0) | (magnitude(x) == INFINITY), with_sign(all_of(0), x), choose(part > 0x1.fffffep-1, all_of(0x1.fffffep-1), part));
}
TWO_RESULTS(frexp)(lanes x, lanes *exponent) {
    mask ordinary = is_finite(x) & (x != 0);
    *exponent = choose(ordinary, lanes_logb(x) + 1, all_of(0));
    return choose(ordinary, (lanes)(((mask)x & ~EXPONENT_BITS) | (mask)all_of(0.5)), x);
}
TWO_RESULTS(lgamma_r)(lanes x, lanes *sign) {
    *sign = choose(x > -INFINITY, choose(is_gamma_pole(x), all_of(0), gamma_sign(x)), all_of(NAN));
    return lanes_lgamma(x);
}
/* clang-format on */
