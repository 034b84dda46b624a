/* What the samples must contain, and that input i depends on the test, the seed and i alone. */
#include <math.h>

#include "harness/inputs/sample.h"
#include "tests/support/judging.h"
#include "tests/support/support.h"

static bool is_among(const char *test, const char *operands, uint64_t count) {
    const struct operation operation = test_operation(test, 1);
    const struct input wanted = input_from(&operation, operands);
    struct sampler sampler = sampler_new(&operation, 99);
    bool found = false;
    for (uint64_t i = 0; i < count && !found; i++) {
        struct input input;
        sample(&sampler, i, &input);
        found = memcmp(input.bits, wanted.bits, (size_t)operation.operand_count * sizeof *input.bits) == 0;
    }
    sampler_free(&sampler);
    return found;
}

static const char *const landmarks[][2] = {
    {"math/exp/f32", "-0"},
    {"math/exp/f32", "nan"},
    {"math/exp/f32", "-inf"},
    {"math/exp/f32", "0x1p-149"},
    {"math/exp/f32", "0x1.fffffep-41"},
    /* log(FLT_MAX) lies between these two, and log(2^-150) between the next. */
    {"math/exp/f32", "0x1.62e42ep6"},
    {"math/exp/f32", "0x1.62e43p6"},
    {"math/exp/f32", "-0x1.9fe368p6"},
    {"math/exp/f32", "-0x1.9fe36ap6"},
    {"math/exp/f64", "0x1.62e42fefa39efp9"}, /* just below log(DBL_MAX) */
    {"math/sinpi/f32", "-7"},
    {"math/pow/f32", "-0 -inf"},
    {"math/pow/f64", "-1 nan"},
    {"math/fma/f32", "inf 0 nan"},
    {"integer/mad_sat/i64", "1 -1 0"},
    {"convert/int_sat/f32", "0x1p31"},
};

TEST_EACH(special_values_come_early, COUNT_OF(landmarks)) {
    ck_assert(is_among(landmarks[_i][0], landmarks[_i][1], 6144));
}
END_TEST

TEST(samples_reach_every_binade_and_mix_lanes) {
    const struct operation operation = test_operation("math/sin/f32", 4);
    struct sampler sampler = sampler_new(&operation, 1);
    size_t by_field[512] = {0}, mixed = 0, alike = 0;
    for (uint64_t i = 1 << 16; i < 1 << 18; i += 4) {
        uint64_t least = 255, most = 0;
        for (uint64_t lane = 0; lane < 4; lane++) {
            struct input input;
            sample(&sampler, i + lane, &input);
            by_field[input.bits[0] >> 23]++;
            least = smaller(least, input.bits[0] >> 23 & 255);
            most = larger(most, input.bits[0] >> 23 & 255);
        }
        mixed += most - least > 150;
        alike += most == least;
    }
    for (size_t field = 0; field < COUNT_OF(by_field); field++)
        ck_assert_uint_ge(by_field[field], 20);
    ck_assert_uint_gt(mixed, 1000);
    ck_assert_uint_gt(alike, 1000);
    sampler_free(&sampler);
}
END_TEST

TEST_EACH(a_division_that_mixes_vector_and_scalar_has_every_defined_divisor, 2) {
    const struct operation operation =
        operation_of(test_operation("integer/divide/i32", 4).test, 1U << _i, 4);
    struct sampler sampler = sampler_new(&operation, 99);
    struct input input, before = {0};
    size_t by_minus_one = 0;
    for (uint64_t i = 0; i < 12288; i++, before = input) {
        sample(&sampler, i, &input);
        ck_assert(input.x[1] != 0 && !(input.x[0] == INT32_MIN && input.x[1] == -1));
        ck_assert(i % 4 == 0 || input.bits[_i] == before.bits[_i]);
        by_minus_one += input.x[1] == -1;
    }
    ck_assert_uint_gt(by_minus_one, 10);
    sampler_free(&sampler);
}
END_TEST

TEST(an_input_depends_on_seed_and_index_alone) {
    const struct operation operation = test_operation("math/pow/f64", 1);
    struct sampler first = sampler_new(&operation, 1), again = sampler_new(&operation, 1),
                   other = sampler_new(&operation, 2);
    size_t differences = 0;
    for (uint64_t i = 100000; i < 101000; i++) {
        struct input a, b, c;
        sample(&again, 5 * i, &b);
        sample(&first, i, &a);
        sample(&again, i, &b);
        sample(&other, i, &c);
        ck_assert(a.bits[0] == b.bits[0] && a.bits[1] == b.bits[1]);
        differences += a.bits[0] != c.bits[0];
    }
    ck_assert_uint_gt(differences, 950);
    sampler_free(&first);
    sampler_free(&again);
    sampler_free(&other);
}
END_TEST

TEST(no_lane_lies_outside_the_domain_of_a_half_function) {
    const struct strings *tests = swept_tests("math/half_[sct][ioa][ns]/f32");
    ck_assert_uint_eq(tests->count, 3);
    for (size_t t = 0; t < tests->count; t++) {
        const struct operation operation = test_operation(tests->items[t], 4);
        struct sampler sampler = sampler_new(&operation, 1);
        real largest = 0;
        for (uint64_t i = 0; i < 20000; i++) {
            struct input input;
            sample(&sampler, i, &input);
            largest = fmaxl(largest, fabsl(input.x[0]));
        }
        ck_assert_ldouble_eq(largest, 65536);
        sampler_free(&sampler);
    }
}
END_TEST
