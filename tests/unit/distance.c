#include "harness/check/distance.h"

#include <math.h>

#include "tests/support/support.h"

static const struct {
    float got;
    double want;
    bool from_oracle;
    enum tolerance_kind kind;
    double amount;
    bool fails;
} pairs[] = {
    {0x1.000002p0f, 1, false, TOLERANCE_NONE, 0, true},
    {-0.0f, 0, false, TOLERANCE_NONE, 0, false},
    {0x1.800008p0f, 1.5, false, TOLERANCE_ULP, 4, false},
    {0x1.80000ap0f, 1.5, false, TOLERANCE_ULP, 4, true},
    /* At an exact power of two the gap below counts, which is half the one above. */
    {0x1.000002p0f, 1, true, TOLERANCE_ULP, 1, true},
    {0x1.000002p0f, 1, false, TOLERANCE_ULP, 1, false},
    /* An absolute tolerance is not in ulps, nor the other way round. */
    {1.25f, 1, false, TOLERANCE_ABSOLUTE, 0.25, false},
    {1.5f, 1, false, TOLERANCE_ABSOLUTE, 0.25, true},
    {2, 1, false, TOLERANCE_ULP, 4, true},
    {101, 100, true, TOLERANCE_RELATIVE, 0.011, false},
    {102, 100, true, TOLERANCE_RELATIVE, 0.011, true},
    {1e-30f, 0, true, TOLERANCE_RELATIVE, 0.5, true},
    {0.1f, 0.1, true, TOLERANCE_ULP, 0, false}, /* no float is nearer */
    /* An expected NaN or infinity accepts only itself. */
    {-NAN, NAN, false, TOLERANCE_NONE, 0, false},
    {1, NAN, false, TOLERANCE_ULP, 4, true},
    {INFINITY, INFINITY, false, TOLERANCE_NONE, 0, false},
    {-INFINITY, INFINITY, false, TOLERANCE_ULP, 4, true},
    {NAN, 1, false, TOLERANCE_ABSOLUTE, 1e30, true},
    /* Against the oracle without a tolerance, only a lost number fails. */
    {5, 1, true, TOLERANCE_NONE, 0, false},
    {NAN, 1, true, TOLERANCE_NONE, 0, true},
    {INFINITY, 1e50, true, TOLERANCE_NONE, 0, true},
};

TEST_EACH(one_value_is_judged, COUNT_OF(pairs)) {
    float got = pairs[_i].got;
    double want = pairs[_i].want;
    const struct expectation expectation = {.want = {F64, 1, &want},
                                            .from_oracle = pairs[_i].from_oracle,
                                            .tolerance = {pairs[_i].kind, pairs[_i].amount}};
    ck_assert_uint_eq(distance_between((struct array){F32, 1, &got}, &expectation).failures, pairs[_i].fails);
}
END_TEST

TEST(a_buffer_gets_its_figures) {
    float got[] = {3 + 0x1p-22f, 3, 3 - 0x7p-22f, NAN, 3 + 0x2p-22f, 3 + 0x3p-22f},
          want[] = {3, 3, 3, NAN, 3, 3};
    const struct expectation expectation = {.want = {F32, 6, want}, .tolerance = {TOLERANCE_ULP, 2}};
    const struct distance distance = distance_between((struct array){F32, 6, got}, &expectation);
    ck_assert(distance.failures == 2 && distance.differing == 4 && distance.worst == 2);
    ck_assert(distance.max_ulp == 7 && distance.median_ulp == 2 && distance.limit_used == 3.5);
    ck_assert_double_eq_tol(distance.max_relative, 0x7p-22 / 3, 1e-20);
    ck_assert_double_eq_tol(distance.normwise, 0x1p-22 * sqrt((1 + 49 + 4 + 9) / 45.0), 1e-20);
}
END_TEST

TEST(integers_are_compared_in_all_64_bits) {
    uint64_t got = UINT64_MAX, want = UINT64_MAX - 1;
    const struct expectation expectation = {.want = {U64, 1, &want}, .from_oracle = true};
    ck_assert_uint_eq(distance_between((struct array){U64, 1, &got}, &expectation).failures, 1);
}
END_TEST

TEST(zero_stands_for_a_subnormal_only_where_flushing_is_allowed) {
    float got = 0, want = 0x1p-130f;
    struct expectation expectation = {.want = {F32, 1, &want}};
    ck_assert_uint_eq(distance_between((struct array){F32, 1, &got}, &expectation).failures, 1);
    expectation.may_flush = true;
    ck_assert_uint_eq(distance_between((struct array){F32, 1, &got}, &expectation).failures, 0);
}
END_TEST

/* (3, 4) has the norm 5, so an error of 0.5 in one value is 0.1. */
TEST(a_norm_is_over_the_whole_buffer) {
    float got[] = {3.5f, 4}, want[] = {3, 4};
    struct expectation expectation = {.want = {F32, 2, want}, .tolerance = {TOLERANCE_NORM, 0.11}};
    const struct distance within = distance_between((struct array){F32, 2, got}, &expectation);
    ck_assert_uint_eq(within.failures, 0);
    ck_assert_double_eq_tol(within.limit_used, 0.1 / 0.11, 1e-9);
    expectation.tolerance.amount = 0.09;
    ck_assert_uint_eq(distance_between((struct array){F32, 2, got}, &expectation).failures, 1);
}
END_TEST

TEST(without_a_tolerance_each_value_has_its_own_limit) {
    float got[] = {1.5f, 1.5f, 1 + 0x1p-22f};
    double want[] = {1, 1, 1};
    const double reach[] = {0.1, 0.001, 0};
    const struct expectation expectation = {.want = {F64, 3, want}, .from_oracle = true, .reach = reach};
    const struct distance distance = distance_between((struct array){F32, 3, got}, &expectation);
    ck_assert_uint_eq(distance.failures, 1);
    ck_assert_uint_eq(distance.worst, 1);
}
END_TEST
