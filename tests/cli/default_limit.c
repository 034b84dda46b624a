/* What `check` makes of outputs that are held against the oracle without a tolerance. */
#include "tests/support/support.h"

static const json_t *record_of(const char *test) {
    return find_record(load_json("r.json"), test, "", "", 1);
}

static const json_t *first_output(const json_t *record) {
    return json_array_get(json_object_get(record, "outputs"), 0);
}

#define assert_verdict(test, expected)                                                                       \
    ck_assert_msg(strcmp(get_string(record_of(test), "verdict"), expected) == 0, "%s is not %s: %s", test,   \
                  expected, get_string(record_of(test), "reason"))

/* The reference kernel sums the same 64 products. Of 32768 such sums, some cancel to almost nothing. The
 * native call adds at most 2^-11 of a thousandth. */
TEST(a_cancelled_sum_is_rounding_and_one_wrong_term_is_not) {
    put_file("a.cl", "/*!\n[config]\nkernel_name: k\nreference_kernel: r\nglobal_size: 32768 0 0\n"
                     "[test]\nname: right\narg_out: 0 buffer float[32768] oracle\n"
                     "arg_in: 1 buffer float[32832] uniform -1 1\narg_in: 2 int -1\n"
                     "[test]\nname: wrong\narg_out: 0 buffer float[32768] oracle\n"
                     "arg_in: 1 buffer float[32832] uniform -1 1\narg_in: 2 int 77\n!*/\n"
                     "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
                     "#define SUM(type, sine) size_t i = get_global_id(0); type s = sine(x[i]) / 1000; \\\n"
                     "    for (int j = 1; j <= 64; j++) s += x[i + j] * x[j];\n"
                     "kernel void k(global float *out, global const float *x, int odd) {\n"
                     "    SUM(float, native_sin) out[i] = i == odd ? s + 0.01f : s; }\n"
                     "kernel void r(global double *out, global const double *x, int odd) {\n"
                     "    SUM(double, sin) out[i] = s; }\n");
    assert_status(shell("clgauge check a.cl --flags=none --no-sanitizer -o r.json"), 1);
    assert_verdict("case/a/right", "measured");
    ck_assert_double_gt(get_number(first_output(record_of("case/a/right")), "max_ulp"), 1623);
    const json_t *wrong = record_of("case/a/wrong");
    ck_assert_str_eq(get_string(wrong, "failure_kind"), "beyond-rounding");
    ck_assert_int_eq(get_integer(first_output(wrong), "failures"), 1);
    ck_assert_int_eq(get_integer(first_output(wrong), "worst_index"), 77);
}
END_TEST

/* 10 * 0.7f is just under 7, and rounds to 7 in float. */
TEST(integers_that_are_rounded_from_floats_may_differ_by_rounding) {
    put_file(
        "a.cl",
        "/*!\n[config]\nkernel_name: k\nreference_kernel: r\nglobal_size: 256 0 0\n"
        "[test]\nname: rounds\narg_out: 0 buffer uchar[256] oracle\narg_in: 1 float 0.7\narg_in: 2 int -1\n"
        "[test]\nname: exact\narg_out: 0 buffer uchar[256] oracle\narg_in: 1 float 0.5\narg_in: 2 int -1\n"
        "[test]\nname: wrong\narg_out: 0 buffer uchar[256] oracle\narg_in: 1 float 0.7\narg_in: 2 int "
        "5\n!*/\n"
        "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n"
        "kernel void k(global uchar *out, float gain, int odd) { int i = get_global_id(0);\n"
        "    out[i] = convert_uchar_sat(i * gain) + (i == odd); }\n"
        "kernel void r(global uchar *out, double gain, int odd) { int i = get_global_id(0);\n"
        "    out[i] = convert_uchar_sat(i * gain); }\n");
    assert_status(shell("clgauge check a.cl --flags=none --no-sanitizer -o r.json"), 1);
    assert_verdict("case/a/rounds", "measured");
    assert_verdict("case/a/exact", "pass");
    assert_verdict("case/a/wrong", "fail");
}

TEST(a_miss_has_its_kind) {
    put_file("a.cl", "/*!\n[config]\nkernel_name: k\nglobal_size: 1 0 0\n"
                     "[test]\nname: far\narg_out: 0 buffer float[1] 2 tolerance 3 ulp\n"
                     "arg_out: 1 buffer int[1] 7\narg_in: 2 float 1\n"
                     "[test]\nname: nan\narg_out: 0 buffer float[1] 2 tolerance 3 ulp\n"
                     "arg_out: 1 buffer int[1] 7\narg_in: 2 float nan\n"
                     "[test]\nname: whole\narg_out: 0 buffer float[1] 2 tolerance 3 ulp\n"
                     "arg_out: 1 buffer int[1] 8\narg_in: 2 float 2\n!*/\n"
                     "kernel void k(global float *out, global int *n, float x) { *out = x; *n = 7; }\n");
    assert_status(shell("clgauge check a.cl --flags=none --no-sanitizer -o r.json"), 1);
    ck_assert_str_eq(get_string(record_of("case/a/far"), "failure_kind"), "over-limit");
    ck_assert_str_eq(get_string(record_of("case/a/nan"), "failure_kind"), "not-finite");
    ck_assert_str_eq(get_string(record_of("case/a/whole"), "failure_kind"), "value");
}

/* In float, the logistic map has lost every digit after 80 steps, and floor flips at its edges. */
TEST(ill_conditioned_kernels_are_only_measured) {
    put_file("a.cl", "/*!\n[test]\nname: t\nglobal_size: 4096 0 0\narg_out: 0 buffer float2[4096] oracle\n"
                     "arg_in: 1 buffer float[4096] uniform 0.1 0.9\n!*/\n"
                     "kernel void k(global float2 *out, global const float *in) {\n"
                     "    float x = in[get_global_id(0)], edge = floor(x * x * 3000000.3f);\n"
                     "    for (int j = 0; j < 80; j++) x *= 3.9f * (1 - x);\n"
                     "    out[get_global_id(0)] = (float2)(x, (int)edge % 2); }\n");
    assert_status(shell("clgauge check a.cl --flags=none --no-sanitizer -o r.json"), 0);
    ck_assert_double_gt(get_number(first_output(record_of("case/a/t")), "normwise"), 0.1);
    ck_assert_str_eq(get_string(record_of("case/a/t"), "note"), "");
}
END_TEST

TEST(a_kernel_must_write_something_but_not_all) {
    struct text text = {0};
    static const char *const tests[][2] = {{"nothing", "0"}, {"the same", "1"}, {"a part", "2"}};
    text_add(&text, "/*!\n[config]\nglobal_size: 4 0 0\n");
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        text_add(&text,
                 "[test]\nname: %s\narg_in: 0 buffer int[4] 0 7 7 7\narg_out: 0 buffer int[4] oracle\n"
                 "arg_in: 1 int %s\n",
                 tests[i][0], tests[i][1]);
    text_add(
        &text,
        "!*/\nkernel void k(global int *a, int n) { if (get_global_id(0) < n) a[get_global_id(0)] = 0; }\n");
    put_file("a.cl", text.data);
    free(text.data);
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    assert_contains(get_string(record_of("case/a/nothing"), "reason"), "unwritten output");
    assert_verdict("case/a/the same", "pass");
    assert_verdict("case/a/a part", "pass");
    assert_contains(get_string(json_object_get(record_of("case/a/a part"), "oracle"), "confirmed_by"),
                    "Oclgrind");
}
END_TEST

/* Without a local_size, Oclgrind makes groups of one work-item, and PoCL larger ones. */
TEST(an_oracle_on_which_two_drivers_differ_blames_no_device) {
    put_file("a.cl", "/*!\n[config]\nkernel_name: k\nreference_kernel: r\nglobal_size: 1024 0 0\n"
                     "[test]\nname: t\narg_out: 0 buffer int[1024] oracle\n!*/\n"
                     "kernel void k(global int *out) { out[get_global_id(0)] = 1; }\n"
                     "kernel void r(global int *out) { out[get_global_id(0)] = get_local_size(0); }\n");
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    assert_verdict("case/a/t", "error");
    assert_contains(get_string(record_of("case/a/t"), "reason"), "the oracle is not confirmed");
}
END_TEST
