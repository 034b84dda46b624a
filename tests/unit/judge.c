/* The judge's rules, flag by flag. Each answer is worked out by hand from the specification. */
#include <math.h>

#include "tests/support/judging.h"
#include "tests/support/support.h"

#define ROUNDED "-cl-fp32-correctly-rounded-divide-sqrt"
#define DENORMS "-cl-denorms-are-zero"
#define NO_SIGN "-cl-no-signed-zeros"
#define FINITE "-cl-finite-math-only"
#define UNSAFE "-cl-unsafe-math-optimizations"
#define FAST "-cl-fast-relaxed-math"
#define PASS WITHIN_RULES
#define FAIL IN_BREACH
#define OUT NOT_JUDGED

/* clang-format off */
static const struct {
    const char *test, *flags, *operands, *got;
    enum standing standing;
    enum test_device device;
    int width;
} cases[] = {
    /* sqrt(9) = 3 may be 3 ulps off, and 1/3 = 0x1.555555...p-2 may be 2.5. */
    {"math/sqrt/f32", "", "9", "0x1.800006p1", PASS},
    {"math/sqrt/f32", "", "9", "0x1.800008p1", FAIL},
    {"math/sqrt/f32", "", "9", "0x1.800008p1", PASS, EMBEDDED},
    {"math/sqrt/f32", "-cl-mad-enable -cl-opt-disable", "9", "0x1.800008p1", FAIL},
    {"math/sqrt/f64", "", "9", "0x1.8000000000001p1", FAIL},
    {"math/divide/f32", "", "1 3", "0x1.55555ap-2", PASS},
    {"math/divide/f32", "", "1 3", "0x1.555550p-2", FAIL},
    {"math/divide/f32", ROUNDED, "1 3", "0x1.555556p-2", PASS},
    {"math/divide/f32", ROUNDED, "1 3", "0x1.555554p-2", FAIL},
    {"math/sqrt/f32", ROUNDED, "9", "0x1.800002p1", FAIL},
    {"math/rsqrt/f32", ROUNDED, "0.25", "0x1.fffffep0", PASS},
    /* exp(1e-30) is above 1, where 3 ulps reach twice as far as below. */
    {"math/exp/f32", "", "1e-30", "0x1.000006p0", PASS},
    {"math/exp/f32", "", "-1e-30", "0x1.000004p0", FAIL},
    {"math/exp/f64", "", "1e-300", "0x1.0000000000003p0", PASS},
    {"math/exp/f64", "", "-1e-300", "0x1.0000000000002p0", FAIL},
    /* Ties go to even, and a double would round these twice. */
    {"math/add/f32", "", "1 0x1p-24", "1", PASS},
    {"math/add/f32", "", "1 0x1p-24", "0x1.000002p0", FAIL},
    {"math/fma/f32", "", "0x1.001p0 0x1.001p0 0x1p-100", "0x1.002002p0", PASS},
    {"math/fma/f32", "", "0x1.001p0 0x1.001p0 0x1p-100", "0x1.002p0", FAIL},
    {"math/add/f64", "", "1 0x1.0000000000001p-53", "0x1.0000000000001p0", PASS},
    {"math/add/f64", "", "1 0x1.0000000000001p-53", "1", FAIL},
    {"convert/float/i64", "", "0x1000001000000001", "0x1.000002p60", PASS},
    {"convert/float/i64", "", "0x1000001000000001", "0x1p60", FAIL},
    {"math/add/f32", "", "1 0x1.8p-24", "1", PASS, EMBEDDED},
    {"math/add/f32", "", "1 0x1.8p-24", "0x1.000002p0", FAIL, EMBEDDED},
    /* mad is fused or not, and nothing else. */
    {"math/mad/f32", "", "0x1.001p0 0x1.001p0 -1", "0x1.0008p-11", PASS},
    {"math/mad/f32", "", "0x1.001p0 0x1.001p0 -1", "0x1p-11", PASS},
    {"math/mad/f32", "", "0x1.001p0 0x1.001p0 -1", "0x1.0004p-11", FAIL},
    /* Overflow. */
    {"math/multiply/f32", "", "0x1p127 2", "inf", PASS},
    {"math/multiply/f32", "", "0x1p127 2", "0x1.fffffep127", FAIL},
    {"math/hypot/f32", "", "0x1.fffffep127 1", "inf", PASS},
    {"math/hypot/f32", "", "0x1.fffff0p127 1", "inf", FAIL},
    {"math/exp/f32", "", "1000", "inf", PASS},
    {"math/exp/f32", "", "1000", "0x1.fffffep127", FAIL},
    {"math/exp/f32", "", "1", "nan", FAIL},
    {"math/log/f32", "", "-1", "-nan", PASS},
    /* The four outcomes of flushing. */
    {"math/multiply/f32", "", "0x1p-100 0x1p-30", "0", FAIL},
    {"math/multiply/f32", DENORMS, "0x1p-100 0x1p-30", "0x1p-130", PASS},
    {"math/multiply/f32", DENORMS, "0x1p-100 0x1p-30", "-0", PASS},
    {"math/multiply/f32", "", "0x1p-130 0x1p30", "0", PASS, FLUSHING},
    {"math/add/f32", "", "0x1p-130 0x1p-131", "0x1p-131", PASS, FLUSHING},
    {"math/multiply/f32", DENORMS, "0x1p-100 0x1p-26", "0", FAIL},
    {"math/log/f32", DENORMS, "0x1p-140", "-inf", PASS},
    {"math/log/f32", "", "0x1p-140", "-inf", FAIL},
    {"math/multiply/f64", DENORMS, "0x1p-1000 0x1p-30", "0", PASS},
    {"math/multiply/f16", DENORMS, "0x1p-10 0x1p-10", "0", PASS},
    {"math/multiply/f16", "", "0x1p-10 0x1p-10", "0", FAIL},
    {"convert/vload_half/f16", DENORMS, "0x1p-20", "0", FAIL},
    {"math/half_log/f32", "", "0x1p-140", "-inf", PASS},
    {"math/nextafter/f32", "", "0 1", "0x1p-126", PASS, FLUSHING},
    {"math/nextafter/f32", "", "0x1p-126 0", "0", PASS, FLUSHING},
    {"math/nextafter/f32", "", "0 1", "0x1p-126", FAIL},
    {"convert/vload_half/f16", "", "0x1p-20", "0", FAIL, FLUSHING},
    /* Signs of zero, and what is not finite. */
    {"math/sinpi/f32", "-cl-mad-enable", "1", "-0", FAIL},
    {"math/sinpi/f32", NO_SIGN, "1", "-0", PASS},
    {"math/sinpi/f32", NO_SIGN, "1", "0x1p-149", FAIL},
    {"math/fmax/f32", "", "0 -0", "-0", PASS},
    {"math/fmax/f32", "", "0 0", "-0", FAIL},
    {"math/log/f32", FINITE, "-1", "7", OUT},
    {"math/exp/f32", FINITE, "-inf", "7", OUT},
    {"math/exp/f32", FINITE, "1000", "7", OUT},
    /* Finite math waives the edge cases, and the accuracy of f32 and f64 but not of f16. */
    {"math/sinpi/f32", FINITE, "1", "-0", OUT},
    {"math/exp/f32", FINITE, "1", "7", PASS},
    {"math/sqrt/f64", FINITE, "9", "0x1.8000000000001p1", PASS},
    {"math/divide/f32", FINITE " " ROUNDED, "1 3", "0x1.555554p-2", PASS},
    {"math/exp/f16", FINITE, "1", "7", FAIL},
    {"math/exp/f16", FINITE, "0", "0x1.004p0", OUT},
    {"math/exp/f16", "", "0", "0x1.004p0", FAIL},
    {"convert/int/f32", FINITE, "-2.75", "-3", FAIL},
    /* Subnormals that are compared as zeros but returned whole: only unsafe math allows it. */
    {"math/minmag/f32", DENORMS, "0x1p-140 -0x1p-130", "-0x1p-130", FAIL},
    {"math/minmag/f32", UNSAFE, "0x1p-140 -0x1p-130", "-0x1p-130", OUT},
    {"math/maxmag/f32", DENORMS, "0x1p-140 0x1p-130", "-0x1p-140", FAIL},
    {"math/maxmag/f32", FAST, "0x1p-140 0x1p-130", "-0x1p-140", OUT},
    {"math/minmag/f32", FAST, "1 -2", "-2", FAIL},
    /* 7/8 by 3/2 is 1, and leaves -5/8, in units of 2^-126. */
    {"math/remquo/f32", DENORMS, "0x7p-129 0x3p-127", "-0x5p-129 1", PASS},
    {"math/remquo/f32", DENORMS, "0x7p-129 0x3p-127", "0x7p-129 0", FAIL},
    {"math/remquo/f32", FAST, "0x7p-129 0x3p-127", "0x7p-129 0", OUT},
    {"math/ldexp/f32", FAST, "0x1.cp0 -149", "0x1p-149", FAIL},
    {"math/multiply/f32", FAST, "0x1p-100 0x1p-26", "0", FAIL},
    {"math/sin/f32", FAST, "0x1p-140", "0x1p-8", FAIL},
    /* The embedded profile may flush stored halves, lose the sign of a zero sum, and lack infinities. */
    {"convert/vload_half/f16", "", "0x1p-20", "0", PASS, EMBEDDED},
    {"convert/vload_half/f16", "", "0x1p-14", "0", FAIL, EMBEDDED},
    {"convert/vstore_half_rte/f32", "", "0x1p-20", "0", PASS, EMBEDDED},
    {"convert/vstore_half_rte/f32", "", "0x1p-20", "0", FAIL},
    {"math/add/f32", "", "-0 -0", "0", PASS, EMBEDDED},
    {"math/add/f32", "", "0 0", "-0", FAIL, EMBEDDED},
    {"math/ceil/f32", "", "-0.5", "0", FAIL, EMBEDDED},
    {"math/multiply/f32", "", "0x1p127 2", "7", OUT, EMBEDDED},
    {"relational/less/f32", "", "nan 2", "1", OUT, EMBEDDED},
    {"math/exp/f32", "", "inf", "7", FAIL, EMBEDDED},
    /* The relaxed table. exp2(10) may be 3 + 20 ulps off, log 2^-21 near 1, sin 2^-11 up to pi. */
    {"math/exp2/f32", FAST, "10", "0x1.ffffd2p9", PASS},
    {"math/exp2/f32", FAST, "10", "0x1.ffffd0p9", FAIL},
    {"math/exp2/f32", FAST, "10", "7", PASS, OLD},
    {"math/exp2/f64", FAST, "10", "7", PASS},
    {"math/log/f32", UNSAFE, "1", "0x1p-21", PASS},
    {"math/log/f32", UNSAFE, "1", "0x1.1p-21", FAIL},
    {"math/log2/f32", UNSAFE, "8", "0x1.800008p1", FAIL},
    {"math/sin/f32", FAST, "0", "0x1p-11", PASS},
    {"math/sin/f32", FAST, "0", "0x1.1p-11", FAIL},
    {"math/sin/f32", FAST, "4", "7", OUT},
    {"math/divide/f32", FAST, "1 0x1p63", "7", OUT},
    {"math/divide/f32", FAST, "1 3", "0x1.555550p-2", FAIL},
    {"math/tan/f32", FAST, "1", "7", PASS},
    /* Functions with rules of their own. */
    {"math/half_sqrt/f32", "", "9", "0x1.804p1", PASS},
    {"math/half_sqrt/f32", "", "9", "0x1.804002p1", FAIL},
    {"math/half_sin/f32", "", "65540", "7", OUT},
    {"math/half_log/f32", FAST, "0x1.000002p0", "0x1p-22", PASS},
    {"math/half_log/f32", "", "0x1.000002p0", "0x1p-22", FAIL},
    {"math/length/f32", FAST, "0x3p100 0x4p100", "inf", OUT, FULL, 2},
    {"math/native_sin/f32", "", "0", "7", PASS},
    {"math/fract/f32", "", "-0x1p-100", "0x1.fffffep-1 -1", PASS},
    {"math/fract/f32", "", "-0x1p-100", "1 -1", FAIL},
    {"math/remquo/f32", "", "200 1", "0 200", PASS},
    {"math/remquo/f32", "", "200 1", "0 72", PASS},
    {"math/remquo/f32", "", "200 1", "0 0", FAIL},
    {"math/lgamma_r/f32", "", "-2", "inf 1", PASS},
    {"math/lgamma_r/f32", "", "-0.5", "1.265625 1", FAIL},
    {"math/mix/f32", "", "0 1 0.5", "0.5009765625", PASS},
    {"math/mix/f32", "", "0 1 0.5", "0.501953125", FAIL},
    {"math/dot/f32", "", "1 1 1 -1", "0x1.8p-22", PASS, FULL, 2},
    {"math/dot/f32", "", "1 1 1 -1", "0x1p-21", FAIL, FULL, 2},
    {"math/length/f32", "", "0x3p100 0x4p100", "0x5p100", PASS, FULL, 2},
    {"math/length/f32", "", "0x3p100 0x4p100", "inf", FAIL, FULL, 2},
    {"math/normalize/f32", "", "inf -3", "1 -0", PASS, FULL, 2},
    {"math/normalize/f32", "", "-0 0", "-0 0", PASS, FULL, 2},
    {"math/normalize/f32", "", "-0 0", "0 0", FAIL, FULL, 2},
    {"math/normalize/f32", "", "0 0", "0x1p-149 0", FAIL, FULL, 2},
    {"math/normalize/f32", NO_SIGN, "-0 0", "0 0", PASS, FULL, 2},
    {"math/normalize/f32", "", "-0 3", "0 1", PASS, FULL, 2},
    {"math/max/f32", "", "nan 1", "7", OUT},
    /* Conversions, integers and relations are exact. */
    {"convert/int/f32", "", "-2.75", "-2", PASS},
    {"convert/int/f32", "", "3e9", "7", OUT},
    {"convert/int_rte/f32", "", "2.5", "2", PASS},
    {"convert/int_sat_rtn/f32", "", "-2.25", "-3", PASS},
    {"convert/int_sat_rtn/f32", "", "nan", "0", PASS},
    {"convert/uchar_sat/i32", "", "-5", "0", PASS},
    {"convert/uchar/i32", "", "-5", "251", PASS},
    {"convert/float_rtz/f64", "", "1e300", "0x1.fffffep127", PASS},
    {"convert/float_rtz/f64", "", "1e300", "inf", FAIL},
    {"convert/float_rtp/u32", "", "16777217", "16777218", PASS},
    {"convert/float_rtp/u32", "", "16777217", "16777216", FAIL},
    {"convert/vstore_half_rtn/f32", "", "-1e-30", "-0x1p-24", PASS},
    {"convert/vstore_half/f32", "", "65520", "inf", PASS},
    {"integer/mad_sat/i64", "", "0x100000000 0x80000000 -1", "0x7fffffffffffffff", PASS},
    {"integer/mad_sat/i64", "", "0x100000000 0x80000000 -2", "0x7fffffffffffffff", FAIL},
    {"integer/mul_hi/u64", "", "0xffffffffffffffff 0xffffffffffffffff", "0xfffffffffffffffe", PASS},
    {"integer/mul_hi/i8", "", "-1 1", "-1", PASS},
    {"integer/modulo/i32", "", "-7 2", "-1", PASS},
    {"integer/hadd/i16", "", "-1 -2", "-2", PASS},
    {"integer/rhadd/u8", "", "255 254", "255", PASS},
    {"integer/abs_diff/i8", "", "-128 127", "255", PASS},
    {"integer/rotate/u8", "", "129 9", "3", PASS},
    {"integer/clz/i16", "", "0", "16", PASS},
    {"integer/upsample/i8", "", "-1 2", "-254", PASS},
    {"integer/add/i32", "", "2147483647 1", "7", OUT},
    {"integer/multiply/u16", "", "65535 65535", "7", OUT}, /* promoted to int, which overflows */
    {"integer/multiply/u16", "", "65535 65535", "1", PASS, FULL, 4},
    {"integer/multiply/u16", "", "65535 65535", "0", FAIL, FULL, 4},
    {"integer/shift_left/u8", "", "1 9", "0", PASS}, /* a scalar is promoted to int first */
    {"integer/shift_left/u8", "", "1 9", "2", PASS, FULL, 4},
    {"relational/less/f32", "", "1 2", "1", PASS},
    {"relational/less/f32", "", "1 2", "1", FAIL, FULL, 4},
    {"relational/isnotequal/f64", "", "nan nan", "-1", PASS, FULL, 4},
    {"relational/select/i32", "", "5 6 1", "6", PASS},
    {"relational/select/i32", "", "5 6 1", "5", PASS, FULL, 4},
};
/* clang-format on */

TEST_EACH(verdict_on_one_input, COUNT_OF(cases)) {
    const struct device device = test_device(cases[_i].device);
    const struct operation operation = test_operation(cases[_i].test, cases[_i].width);
    const struct rules rules = rules_for(&operation, &device, cases[_i].flags);
    const struct input input = input_from(&operation, cases[_i].operands);
    real got[MAX_RESULTS] = {0};
    ck_assert_int_eq(read_reals(cases[_i].got, got), operation.result_count);
    const enum standing standing = judge_settled(&operation, &rules, &input, got).standing;
    ck_assert_msg(standing == cases[_i].standing, "%s(%s) = %s under '%s' has standing %d", cases[_i].test,
                  cases[_i].operands, cases[_i].got, cases[_i].flags, standing);
}
END_TEST

TEST(a_function_of_a_later_language_is_skipped) {
    struct device device = test_device(OLD);
    const struct operation popcount = test_operation("integer/popcount/u8", 1),
                           ctz = test_operation("integer/ctz/u8", 1);
    ck_assert_ptr_null(sweep_refusal(&popcount, &device, ""));
    assert_contains(sweep_refusal(&ctz, &device, ""), "OpenCL C 2.0");
    device.version = device.c_version = 110;
    assert_contains(sweep_refusal(&popcount, &device, ""), "OpenCL C 1.2");
}
END_TEST
