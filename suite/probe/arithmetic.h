/* A device's arithmetic as the specification prescribes it, one correctly rounded operation at a time.
 * The exponent range is unbounded: callers keep clear of overflow and subnormals. */
#pragma once

#include "harness/base/types.h"
#include "harness/inputs/random.h"

struct rounded_type {
    enum type type;
    enum rounding rounding; /* TO_NEAREST or TOWARD_ZERO */
};

real rounded_sum(struct rounded_type in, real a, real b);
real rounded_product(struct rounded_type in, real a, real b);
real rounded_quotient(struct rounded_type in, real a, real b);
real rounded_root(struct rounded_type in, real a);
real rounded_fma(struct rounded_type in, real a, real b, real c);

/* Positive, in [2^binade, 2^(binade + 1)), with its last bit set so that it needs the whole significand. */
real draw_in_binade(struct rounded_type in, struct random *random, int binade);
/* Of either sign, and of sizes so unlike that sums round. Even in f16, no sum of 16 of them overflows and
 * no rounding error is subnormal. */
real draw_term(struct rounded_type in, struct random *random);
/* Of either sign. Even in f16, the product of two is finite and its rounding error normal and not zero. */
real draw_factor(struct rounded_type in, struct random *random);
