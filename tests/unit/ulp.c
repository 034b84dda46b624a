/* The ulp measure and rounding, against values worked out from the formats' definitions. */
#include "harness/judge/ulp.h"

#include <math.h>
#include <mpfr.h>

#include "harness/inputs/random.h"
#include "tests/support/support.h"

static const struct {
    enum type type;
    real got, exact, error;
} errors[] = {
    {F32, 1.5, 1.5, 0},
    {F32, 0x1.800002p0, 1.5, 1},
    {F32, 1.5, 0x1.8000008p0, -0.25}, /* from the exact result, not from its rounding */
    /* At a power of two the gap below counts; just above it, the gap above. */
    {F32, 0x1.000002p0, 1, 2},
    {F32, 0x1.fffffep-1, 1, -1},
    {F32, 1, 1 + 0x1p-60L, -0x1p-37},
    {F32, 1, 1 - 0x1p-60L, 0x1p-36},
    {F32, -0x1.000002p10, -1024, -2},
    /* Subnormals, zero and the least normal number share one gap. */
    {F32, 0x1p-149, 0, 1},
    {F32, 0, 0x1p-151, -0.25},
    {F32, 0x1.000002p-126, 0x1p-126, 1},
    {F32, 0, 0x1p-127, -0x1p22},
    {F32, 0x1.000002p-125, 0x1p-125, 2},
    /* An infinity is the next number after the largest. */
    {F32, INFINITY, 0x1.fffffep127, 1},
    {F32, -INFINITY, -0x1.fffffap127, -3},
    {F32, INFINITY, 0x1p200, 0},
    {F32, 0x1.fffffep127, 0x1p128, -1},
    {F64, 0x1.0000000000001p0, 1, 2},
    {F64, 3, 3 + 0x1p-53L, -0.25},
    {F64, 0x1p-1073, 0x1p-1075L, 1.5},
    {F64, INFINITY, DBL_MAX, 1},
    {F16, 1025, 1024.5, 0.5},
    {F16, 0x1p-24, 0, 1},
    {F16, INFINITY, 65472, 2},
};

TEST_EACH(error_in_ulps, COUNT_OF(errors)) {
    ck_assert_ldouble_eq(ulp_error(errors[_i].type, errors[_i].got, errors[_i].exact), errors[_i].error);
}
END_TEST

static real mpfr_rounded(enum type type, real value, mpfr_rnd_t mode) {
    const struct type_info *info = &type_info[type];
    mpfr_t x;
    mpfr_init2(x, info->precision);
    int inexact = mpfr_set_ld(x, value, mode);
    const mpfr_exp_t least = mpfr_get_emin(), most = mpfr_get_emax();
    mpfr_set_emin(info->min_exponent - info->precision + 2);
    mpfr_set_emax(info->max_exponent + 1);
    mpfr_subnormalize(x, mpfr_check_range(x, inexact, mode), mode);
    mpfr_set_emin(least);
    mpfr_set_emax(most);
    value = mpfr_get_ld(x, MPFR_RNDN);
    mpfr_clear(x);
    return value;
}

TEST_EACH(rounding_agrees_with_mpfr, 3) {
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDZ, MPFR_RNDU, MPFR_RNDD};
    const struct type_info *info = &type_info[_i];
    for (uint64_t i = 0; i < 20000; i++) {
        struct random random = random_at(1, i);
        /* Short significands make ties. */
        const int length = random_between(&random, 1, 64),
                  binade = i % 2 ? random_between(&random, info->min_exponent - 60, info->min_exponent + 1)
                                 : random_between(&random, -2, info->max_exponent + 1);
        const real value =
            (i % 4 < 2 ? 1 : -1) * ldexpl(random_bits(&random) >> (64 - length), binade - length + 1);
        for (enum rounding mode = TO_NEAREST; mode <= DOWNWARD; mode++) {
            const real got = round_to(_i, value, mode), want = mpfr_rounded(_i, value, modes[mode]);
            if (got != want || !signbit(got) != !signbit(want) || value_of(_i, bits_of(_i, got)) != got)
                ck_abort_msg("%La in mode %d: %La, not %La", value, mode, got, want);
        }
    }
}
END_TEST
