#include "suite/probe/arithmetic.h"

#include <mpfr.h>

enum rounded_step { FMA, QUOTIENT, ROOT };

static real rounded(struct rounded_type in, enum rounded_step step, real a, real b, real c) {
    const mpfr_rnd_t mode = in.rounding == TO_NEAREST ? MPFR_RNDN : MPFR_RNDZ;
    mpfr_t x, y, z, result;
    mpfr_init2(result, type_info[in.type].precision);
    mpfr_inits2(DBL_MANT_DIG, x, y, z, (mpfr_ptr)NULL);
    mpfr_set_d(x, (double)a, MPFR_RNDN);
    mpfr_set_d(y, (double)b, MPFR_RNDN);
    mpfr_set_d(z, (double)c, MPFR_RNDN);
    if (step == FMA)
        mpfr_fma(result, x, y, z, mode);
    else if (step == QUOTIENT)
        mpfr_div(result, x, y, mode);
    else
        mpfr_sqrt(result, x, mode);
    real value = mpfr_get_d(result, MPFR_RNDN);
    mpfr_clears(x, y, z, result, (mpfr_ptr)NULL);
    return value;
}

real rounded_sum(struct rounded_type in, real a, real b) {
    return rounded(in, FMA, a, 1, b);
}

real rounded_product(struct rounded_type in, real a, real b) {
    return rounded(in, FMA, a, b, -0.0L);
}

real rounded_quotient(struct rounded_type in, real a, real b) {
    return rounded(in, QUOTIENT, a, b, 0);
}

real rounded_root(struct rounded_type in, real a) {
    return rounded(in, ROOT, a, 0, 0);
}

real rounded_fma(struct rounded_type in, real a, real b, real c) {
    return rounded(in, FMA, a, b, c);
}

real draw_in_binade(struct rounded_type in, struct random *random, int binade) {
    const int precision = type_info[in.type].precision;
    uint64_t significand = (random_bits(random) | UINT64_C(1) << 63) >> (64 - precision) | 1;
    return (real)significand * power_of_two(binade - precision + 1);
}

static real with_any_sign(struct random *random, real size) {
    return random_below(random, 2) ? -size : size;
}

/* In f16 the last bit of binade -4 is 2^-14, the least normal number, and the top binade is 8. */
real draw_term(struct rounded_type in, struct random *random) {
    int binade = random_between(random, -4, type_info[in.type].precision - 3);
    return with_any_sign(random, draw_in_binade(in, random, binade));
}

/* In f16 the last bit of a product is 2^-12. */
real draw_factor(struct rounded_type in, struct random *random) {
    return with_any_sign(random, draw_in_binade(in, random, 4));
}
