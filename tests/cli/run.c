/* `clgauge run` and `list` from end to end. Faults are planted by editing the kernel files. */
#include <math.h>

#include "tests/support/support.h"

#define OPERATORS "sweep/operators.cl"
#define ADD "#define op_add(x, y) ((x) + (y))"

TEST(a_sound_function_passes_with_a_whole_record) {
    struct outcome run =
        shell("clgauge run math/exp/f32 --flags=none --flags=-cl-mad-enable --widths 1 -o r.json");
    assert_status(run, 0);
    assert_contains(run.out, "/3=");
    assert_lacks(run.out, "\033");
    const json_t *record = find_record(load_json("r.json"), "math/exp/f32", "", "", 1),
                 *worst = json_object_get(record, "worst");
    ck_assert_str_eq(get_string(record, "verdict"), "pass");
    ck_assert_double_eq(get_number(record, "limit_ulp"), 3);
    /* The worst case once more, with the C library's exp. */
    const double x = strtod(json_string_value(json_array_get(json_object_get(worst, "args"), 0)), NULL),
                 got = strtod(get_string(worst, "got"), NULL);
    ck_assert_double_eq_tol(strtod(get_string(worst, "want"), NULL) / exp(x), 1, 1e-15);
    ck_assert_double_eq_tol(get_number(record, "max_ulp"),
                            fabs(got - exp(x)) / fmax(0x1p-149, ldexp(1, ilogb(exp(x)) - 23)), 1e-4);
    int64_t counted = 0;
    const json_t *histogram = json_object_get(record, "histogram");
    for (size_t i = 0; i < json_array_size(histogram); i++)
        counted += json_integer_value(json_array_get(json_array_get(histogram, i), 1));
    ck_assert_int_eq(counted, get_integer(record, "inputs"));
}
END_TEST

TEST(a_failure_names_input_and_rerun) {
    edit_kernel(OPERATORS, ADD, "#define op_add(x, y) ((x) == 3 && (y) == 10 ? 0x1.a00004p3f : (x) + (y))");
    struct outcome run =
        shell("clgauge run math/add/f32 math/subtract/f32 --flags=none --widths 1 --inputs 7000 -o r.json");
    assert_status(run, 1);
    assert_contains(run.out, "0x1.a00004p+3");
    assert_contains(run.out, "13.0000019");
    assert_contains(run.out, "clgauge run math/add/f32 --device PoCL --flags=none --widths 1 --inputs 7000");
    const json_t *results = load_json("r.json"), *record = find_record(results, "math/add/f32", "", "", 1);
    ck_assert_double_eq(get_number(record, "max_ulp"), 2);
    ck_assert_str_eq(get_string(json_object_get(record, "worst"), "want"), "0x1.ap+3");
    ck_assert_str_eq(get_string(find_record(results, "math/subtract/f32", "", "", 1), "verdict"), "pass");
}
END_TEST

/* A driver that ignores the flag returns the same bits under stricter rules. */
TEST(equal_outputs_are_judged_under_their_own_rules) {
    edit_kernel(OPERATORS, "(1 / (x))", "((x) == 3 ? 0x1.555554p-2f : 1 / (x))");
    assert_status(shell("clgauge run math/reciprocal/f32 --matrix=-cl-fp32-correctly-rounded-divide-sqrt "
                        "--widths 1 --inputs 3000 -o r.json"),
                  1);
    const json_t *results = load_json("r.json"),
                 *plain = find_record(results, "math/reciprocal/f32", "", "", 1),
                 *strict = find_record(results, "math/reciprocal/f32", "",
                                       "-cl-fp32-correctly-rounded-divide-sqrt", 1);
    ck_assert_str_eq(get_string(plain, "digest"), get_string(strict, "digest"));
    ck_assert_str_eq(get_string(plain, "verdict"), "pass");
    ck_assert_str_eq(get_string(strict, "verdict"), "fail");
}
END_TEST

TEST(a_kernel_that_writes_nothing_fails_even_without_a_limit) {
    edit_kernel("sweep/kernel.cl", "    OPERATIONS;", "");
    assert_status(
        shell(
            "clgauge run math/native_sin/f32 integer/abs/i8 --flags=none --widths 1 --inputs 4000 -o r.json"),
        1);
    const json_t *results = load_json("r.json");
    assert_contains(get_string(find_record(results, "math/native_sin/f32", "", "", 1), "reason"),
                    "not written");
    assert_contains(get_string(find_record(results, "integer/abs/i8", "", "", 1), "reason"), "not written");
}
END_TEST

TEST(a_fault_of_the_packed_kernel_fails_and_is_laid_to_the_compiler) {
    edit_kernel("sweep/forms.cl", "{ operation; } break;", "if (number == 0) { operation; } break;");
    struct outcome run =
        shell("clgauge run math/add/f32 math/multiply/f32 math/fma/f32 --flags=none --flags=-cl-mad-enable "
              "--widths 1 --inputs 3000 -o r.json");
    assert_status(run, 1);
    const json_t *results = load_json("r.json");
    assert_contains(get_string(find_record(results, "math/multiply/f32", "", "", 1), "reason"),
                    "right in a kernel of its own");
    ck_assert_str_eq(get_string(find_record(results, "math/add/f32", "", "", 1), "verdict"), "pass");
    ck_assert_str_eq(get_string(find_record(results, "math/fma/f32", "", "", 1), "verdict"), "pass");
    ck_assert_str_eq(
        get_string(find_record(results, "math/multiply/f32", "", "-cl-mad-enable", 1), "verdict"), "fail");
    assert_contains(run.out, "Right in a kernel of its own");
}
END_TEST

static const char *const ways[] = {"clgauge run --threads 5", "CLGAUGE_SIMD=portable clgauge run",
                                   "CLGAUGE_AS_GPU=1 clgauge run", "clgauge run --depth standard"};

TEST_EACH(results_do_not_depend_on_how_they_are_computed, COUNT_OF(ways)) {
    const char *cells = "math/log/f32 math/frexp/f32 --flags=none --widths 1,3 --inputs 1200000";
    assert_status(shell("clgauge run --threads 1 %s -o a.json && %s %s -o b.json", cells, ways[_i], cells),
                  0);
    const json_t *first = json_object_get(load_json("a.json"), "results"),
                 *second = json_object_get(load_json("b.json"), "results");
    ck_assert_uint_eq(json_array_size(first), 4);
    for (size_t i = 0; i < 4; i++) {
        json_object_del(json_array_get(first, i), "kernel_ns");
        json_object_del(json_array_get(second, i), "kernel_ns");
    }
    ck_assert(json_equal(first, second));
}
END_TEST

/* The flag changes few results, and the device claims that it changed none. */
TEST(a_device_that_compares_wrongly_is_not_believed) {
    edit_kernel("sweep/support.cl", "differs ? 0 : token", "token");
    edit_kernel(OPERATORS, ADD,
                "#ifdef BAD\n#define op_add(x, y) (i == 70000 ? 0.123f : (x) + (y))\n#else\n" ADD "\n#endif");
    assert_status(shell("CLGAUGE_AS_GPU=1 clgauge run math/add/f32 --flags=none --flags=-DBAD --widths 1 "
                        "--inputs 1500000 -o r.json"),
                  1);
    const json_t *results = load_json("r.json"), *bad = find_record(results, "math/add/f32", "", "-DBAD", 1);
    ck_assert_str_eq(get_string(bad, "verdict"), "fail");
    assert_contains(get_string(bad, "note"), "the host compared all outputs");
    ck_assert_str_eq(get_string(find_record(results, "math/add/f32", "", "", 1), "verdict"), "pass");
}
END_TEST

TEST(an_enumeration_tries_each_input_once) {
    edit_kernel(OPERATORS, "((x) ^ (y))", "((x) == 77 && (y) == 201 ? 0 : (x) ^ (y))");
    assert_status(shell("clgauge run integer/xor/u8 --depth exhaustive --flags=none --widths 1 -o r.json"),
                  1);
    const json_t *record = find_record(load_json("r.json"), "integer/xor/u8", "", "", 1);
    ck_assert_int_eq(get_integer(record, "inputs"), 65536);
    ck_assert_int_eq(get_integer(record, "failures"), 1);
    ck_assert_str_eq(get_string(json_object_get(record, "worst"), "want"), "132");
}
END_TEST

static const char *const mistakes[][2] = {
    {"clgauge run --dept quick", "--depth"},
    {"clgauge run --depth deep", "quick, standard"},
    {"clgauge run --widths 5", "16"},
    {"clgauge run --inputs 0", "--inputs"},
    {"clgauge run --flags=fast", "no compiler flag"},
    {"clgauge run math/sine", "math/sin"},
    {"clgauge list math/exp/f33", "math/exp/f32"},
    {"clgauge run --device nosuch", "Portable Computing Language"},
    {"clgauge rn", "run"},
    {"mkdir none && OCL_ICD_VENDORS=none clgauge run", "pocl-opencl-icd"},
    {"CLGAUGE_KERNELS=nowhere clgauge run math/exp", "nowhere"},
    {"clgauge run math/cross/f32 --widths 1", "no cell ran"},
};

TEST_EACH(a_mistake_gets_status_2_and_the_way_out, COUNT_OF(mistakes)) {
    struct outcome run = shell("%s", mistakes[_i][0]);
    assert_status(run, 2);
    assert_contains(run.err, mistakes[_i][1]);
}
END_TEST

TEST(a_pattern_is_a_glob_or_a_leading_part) {
    ck_assert_str_eq(shell("clgauge list math/sin").out, "math/sin/f32\nmath/sin/f64\nmath/sin/f16\n");
    ck_assert_str_eq(shell("clgauge list '*/mad_sat/?64' --exclude '*/u64'").out, "integer/mad_sat/i64\n");
}
END_TEST

/* A rounded quotient of random operands errs by up to half an ulp, evenly spread. */
TEST(a_flushed_result_does_not_hide_the_worst_error) {
    const char *flag = "-cl-denorms-are-zero";
    assert_status(shell("clgauge run math/divide/f32 --widths 1 --inputs 4096 --flags=%s -o r.json", flag),
                  0);
    const json_t *record = find_record(load_json("r.json"), "math/divide/f32", "", flag, 1);
    ck_assert_double_gt(json_number_value(json_object_get(record, "max_ulp")), 0.49);
}

TEST(fast_division_has_the_same_bits_alone_and_among_other_tests) {
    const char *flag = "-cl-fast-relaxed-math";
    shell(
        "o='--widths 1 --inputs 4096 --flags=%s'; clgauge run math/divide/f32 $o -o alone.json; "
        "clgauge run math/divide/f32 math/exp/f32 math/sin/f32 math/sinpi/f32 math/sqrt/f32 $o -o among.json",
        flag);
    ck_assert_str_eq(
        get_string(find_record(load_json("alone.json"), "math/divide/f32", "", flag, 1), "digest"),
        get_string(find_record(load_json("among.json"), "math/divide/f32", "", flag, 1), "digest"));
}
