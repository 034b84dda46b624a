#include "harness/base/flags.h"
#include "harness/plan/request.h"
#include "tests/support/support.h"

TEST(order_of_flags_does_not_matter) {
    struct strings sets = {0};
    flag_sets_add(&sets, " -cl-opt-disable   -D A=1 -cl-mad-enable");
    flag_sets_add(&sets, "-cl-mad-enable -cl-opt-disable -D A=1");
    flag_sets_add(&sets, "none");
    ck_assert_uint_eq(sets.count, 2);
    ck_assert_str_eq(sets.items[0], "-cl-opt-disable -D A=1 -cl-mad-enable");
    ck_assert_str_eq(sets.items[1], "");
    strings_free(&sets);
}
END_TEST

TEST(fast_relaxed_math_implies_the_others) {
    unsigned unsafe = FLAG_UNSAFE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_MAD_ENABLE | FLAG_DENORMS_ARE_ZERO;
    ck_assert_uint_eq(flags_in_force("-cl-unsafe-math-optimizations"), unsafe);
    ck_assert_uint_eq(flags_in_force("-cl-fast-relaxed-math"), unsafe | FLAG_FINITE_MATH);
    ck_assert_uint_eq(flags_in_force("-cl-nv-verbose -DX=-cl-fast-relaxed-math"), 0);
}
END_TEST

TEST(each_depth_has_its_matrix) {
    static const struct {
        enum depth depth;
        unsigned bearing;
        size_t count;
    } cases[] = {{QUICK, FLAG_ANY, 5},
                 {STANDARD, FLAG_ANY, 14},
                 {EXHAUSTIVE, FLAG_ANY, 14},
                 {STANDARD, FLAG_OPT_DISABLE, 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct request request = {.settings.depth = cases[i].depth};
        struct strings sets = request_flag_sets(&request, cases[i].bearing);
        ck_assert_uint_eq(sets.count, cases[i].count);
        ck_assert_str_eq(sets.items[0], "");
        strings_free(&sets);
    }
}
END_TEST

TEST(a_pattern_is_a_glob_or_a_leading_part) {
    ck_assert(pattern_matches("math/sin", "math/sin/f32"));
    ck_assert(pattern_matches("math/", "math/sin/f32"));
    ck_assert(pattern_matches("*/f64", "math/sin/f64"));
    ck_assert(!pattern_matches("math/sin", "math/sinh/f32"));
    ck_assert(!pattern_matches("sin", "math/sin/f32"));
}
END_TEST
