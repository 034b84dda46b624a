/* The screen for f64: accepts the results that are plainly right by the double-double oracle. */
#pragma once

#include <float.h>

#include "harness/oracle/oracle.h"
#include "harness/simd/pairs.h"
#include "harness/simd/screen.h"

/* What is left to the judge: errors near the limit, a wrong sign, a result of zero that may be flushed, and a
 * miss of what may be a power of two, whose ulp depends on the side. */
INLINE lanes pair_error(lanes got, struct scaled want, double allowed, const struct rules *rules) {
    const lanes size = magnitude(want.value.high);
    const mask at_power = size == binade(size), same_sign = ((mask)got ^ (mask)want.value.high) >= 0;
    const mask below = at_power & (want.value.low * want.value.high <= 0);
    const lanes exponent = exponent_of(size) + want.exponent - choose(below, all_of(1), all_of(0));
    const lanes per_ulp = 52 - clamped(exponent, -1022, 1023), half = ROUND(0.5 * per_ulp, ZERO);
    const struct pair exact = times_exactly(want.value, two_to(clamped(want.exponent + per_ulp, -400, 600)));
    const lanes miss = got * two_to(half) * two_to(per_ulp - half) - exact.high;
    const lanes error = magnitude(miss - exact.low);
    const mask answered = same_sign & (size > 0x1p-400) & (size < 0x1p400);
    mask plain = answered & (exponent < 1024) & (error < allowed - 0x1p54 * PAIR_SLACK);
    plain &=
        ~at_power | (magnitude(want.value.low) > 2 * PAIR_SLACK * size) | (miss == 0) | (exponent < -1023);
    if (rules->flush_results)
        plain &= (got != 0) | (exponent < -1200);
    mask equal = (answered & (magnitude(got) == INFINITY) &
                  (exponent >= choose(at_power, all_of(1025), all_of(1024)))) |
                 (is_nan(got) & is_nan(want.exponent));
    if (rules->finite_only)
        equal = (mask){0};
    return choose(equal, all_of(0), choose(plain, error, all_of(UNDECIDED)));
}

static size_t screen_pairs(const struct rules *rules, double *const *x, int operand_count, const double *got,
                           double *const *want, float *errors, bool combine, size_t count) {
    /* Without a limit, the judge has to see what may be the poison. */
    const double allowed = rules->kind == LIMIT_ULPS   ? rules->bound.ulps
                           : rules->kind == LIMIT_NONE ? 0x1p20
                                                       : 0.5;
    const double least = fmax(rules->flush_operands ? DBL_MIN : DBL_TRUE_MIN, rules->bound.least),
                 most = rules->bound.most > 0 ? rules->bound.most : DBL_MAX;
    mask undecided = {0};
    EACH_VECTOR {
        lanes error = pair_error(*(const lanes *)(got + i),
                                 (struct scaled){{AT(want[0]), AT(want[1])}, AT(want[2])}, allowed, rules);
        for (int k = 0; k < operand_count; k++)
            error = choose((magnitude(AT(x[k])) >= least) & (magnitude(AT(x[k])) <= most), error,
                           all_of(UNDECIDED));
        undecided -= store_errors(errors + i, error, combine);
    }
    return sum_of(undecided);
}
