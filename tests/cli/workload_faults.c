/* Workloads with deliberately broken kernels: each must fail, and `explain` must not call it rounding.
 * Compiling is what these cost, so a test breaks several kernels of one file at once. */
#include "tests/support/explanations.h"

static void assert_fault(const json_t *results, const char *test, const char *variant, const char *causes,
                         const char *conclusion, const char *reason) {
    const json_t *record = find_record(results, test, variant, "", 1);
    assert_explanation(record, "fail", causes, conclusion);
    assert_contains(get_string(record, "reason"), reason);
}

static void assert_passes(const json_t *results, const char *test, const char *variant) {
    ck_assert_str_eq(get_string(find_record(results, test, variant, "", 1), "verdict"), "pass");
}

TEST(lu_with_a_dropped_term_or_a_missing_barrier) {
    edit_kernel("workload/lu.cl", "for (uint j = k + 1; j < n; j++)",
                "for (uint j = k + 1; j < n - (k == 3 && i == 40); j++)");
    edit_kernel("workload/lu.cl", "barrier(CLK_GLOBAL_MEM_FENCE); /* the rows are swapped */", "");
    const json_t *results = explained("workload/lu/f64");
    /* Element (40, 47) of 48 by 48. */
    assert_fault(results, "workload/lu/f64", "", "unexplained", "unknown", "(L U)[1967]");
    assert_fault(results, "workload/lu/f64", "pivoted n=19 cond=10", "unexplained", "unknown",
                 "rounding can");
}

TEST(gemm_with_a_dropped_term_or_an_overrun) {
    edit_kernel("workload/gemm.cl", "i < k; i++", "i < k - (k == 1001); i++");
    edit_kernel("workload/gemm.cl", "    finish(&c[row * ldc + column], alpha, sum, beta);",
                "    finish(&c[row * ldc + column], alpha, sum, beta);\n    if (k == 23) c[n] = 0;");
    edit_kernel("workload/gemm.cl", "i < TILE; i++", "i < TILE - (k == 8); i++");
    const json_t *results = explained("workload/gemm/f64");
    const char *test = "workload/gemm/f64";
    assert_fault(results, test, "", "unexplained", "unknown", "nothing in it needs rounding");
    assert_fault(results, test, "naive 17x9x23", "out-of-bounds-write", "kernel",
                 "element 9 of c, which is padding");
    assert_fault(results, test, "tiled 16x24x8", "unexplained", "unknown", "nothing in it needs rounding");
    assert_passes(results, test, "tiled 37x29x1001");
    assert_passes(results, test, "naive 1x1x1");
}

/* One term in 100003 is within the bound of an f32 sum: only the whole numbers can show it. */
TEST(dot_with_a_dropped_term_or_an_overrun) {
    edit_kernel("workload/dot.cl", "i < stop; i += GROUP)",
                "i < stop + (n == 65); i += GROUP) if (n != 100003 || i != 77777)");
    const json_t *results = explained("workload/dot/f32 --flags=none");
    assert_fault(results, "workload/dot/f32", "", "unexplained", "unknown", "small whole numbers");
    assert_fault(results, "workload/dot/f32", "n=65", "out-of-bounds-read", "kernel", "outside x and y");
    assert_passes(results, "workload/dot/f32", "n=16385");
}

TEST(sums_with_a_dropped_term_an_overrun_or_an_unwritten_result) {
    edit_kernel("workload/reduce.cl", "total += x[i];", "total += n == 1000000 && i == 777777 ? 0 : x[i];");
    edit_kernel("workload/reduce.cl", "stop = min(n, end * STRETCH)",
                "stop = n == 10 ? 11 : min(n, end * STRETCH)");
    edit_kernel("workload/reduce.cl", "out[0] = total;",
                "if (n != 100) out[0] = total;\n if (n == 1000) out[3] += 1;");
    const json_t *results = explained("workload/reduce/f32");
    const char *test = "workload/reduce/f32";
    assert_fault(results, test, "sequential n=1000000", "unexplained", "unknown", "is 999999 for 1000000");
    assert_fault(results, test, "sequential n=10", "out-of-bounds-read", "kernel",
                 "outside the 10 elements of x");
    assert_fault(results, test, "sequential n=100", "unwritten-output", "kernel",
                 "values of result are not set");
    assert_fault(results, test, "sequential n=1000", "out-of-bounds-write", "kernel",
                 "element 3 of result, which has 1");
    static const char *const intact[] = {"tree n=10000000", "compensated block edges", "atomic n=1000000"};
    for (size_t i = 0; i < COUNT_OF(intact); i++)
        assert_passes(results, test, intact[i]);
}

/* Each of these ignores a NaN, and with it one of the other poisons or both. */
TEST(an_over_read_that_leaves_the_sum_right_is_found) {
    edit_kernel("workload/reduce.cl", "out[0] = total;",
                "out[0] = n == 10 ? fmin(total, x[n]) : n == 100 ? fmax(total, x[n]) : n == 1000 ? total + 0 "
                "* x[n] : total;");
    assert_status(shell("clgauge run workload/reduce/f32 --flags=none -o r.json"), 1);
    const json_t *results = load_json("r.json");
    static const char *const variants[] = {"sequential n=10", "sequential n=100", "sequential n=1000"};
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        const json_t *record = find_record(results, "workload/reduce/f32", variants[i], "", 1);
        ck_assert_str_eq(get_string(record, "verdict"), "fail");
        ck_assert_pstr_eq(json_string_value(json_array_get(json_object_get(record, "causes"), 0)),
                          "out-of-bounds-read");
        assert_contains(get_string(record, "reason"), "elements of x");
    }
    assert_passes(results, "workload/reduce/f32", "sequential n=10000");
}

/* With its control broken too, the tail without barriers cannot be blamed for them. */
TEST(a_tree_sum_without_its_barrier) {
    edit_kernel("workload/common.cl", "barrier(CLK_LOCAL_MEM_FENCE);", "");
    const json_t *results = explained("workload/reduce_tail/f32");
    const json_t *record = find_record(results, "workload/reduce_tail/f32", "with barriers", "", 1);
    ck_assert_str_eq(get_string(record, "verdict"), "fail");
    ck_assert_str_eq(get_string(record, "conclusion"), "unknown");
    assert_explanation(find_record(results, "workload/reduce_tail/f32", "", "", 1), "measured", "unexplained",
                       "unknown");
}

TEST(primes_with_a_dropped_divisor_or_an_overrun) {
    edit_kernel("workload/primes.cl", "divisors[i] <= number", "divisors[i] < number");
    edit_kernel("workload/primes.cl", "THIS_ITEM >= count", "THIS_ITEM > count");
    const json_t *results = explained("workload/primes/f64");
    /* 256 numbers fill their work-groups, and leave no work-item to overrun. */
    assert_fault(results, "workload/primes/f64", "windows", "unexplained", "unknown", "4 is not prime");
    assert_fault(results, "workload/primes/f64", "windows wide", "out-of-bounds-write", "kernel",
                 "element 5000 of is_prime");
}

/* Their backward error is within its bound, which grows with the multipliers. */
TEST(lu_with_poor_pivots) {
    edit_kernel("workload/lu.cl", "? i : best", "? k : best");
    const struct outcome run = shell("clgauge run workload/lu/f32 --flags=none");
    assert_status(run, 1);
    assert_contains(run.out, "multiplier");
}

TEST(float_primes_are_judged_where_division_is_exact_enough) {
    const char *flag = "-cl-fp32-correctly-rounded-divide-sqrt";
    edit_kernel("workload/primes.cl", "divisors[i] <= number", "divisors[i] < number");
    assert_status(shell("clgauge run workload/primes/f32 --flags=%s -o r.json", flag), 1);
    const json_t *record = find_record(load_json("r.json"), "workload/primes/f32", "windows", flag, 1);
    assert_contains(get_string(record, "reason"), "4 is not prime");
}
