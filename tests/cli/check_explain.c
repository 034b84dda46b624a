#include "harness/check/builtins.h"
#include "tests/support/explanations.h"

static bool blames(const json_t *record, const char *cause) {
    const json_t *causes = json_object_get(record, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++)
        if (strcmp(json_string_value(json_array_get(causes, i)), cause) == 0)
            return true;
    return false;
}

static const json_t *concluded(const json_t *results, const char *test, const char *conclusion) {
    const json_t *record = find_record(results, test, "", "", 1);
    ck_assert_msg(strcmp(get_string(record, "conclusion"), conclusion) == 0, "%s: %s, not %s", test,
                  get_string(record, "conclusion"), conclusion);
    return record;
}

/* One kernel serves all tests, since each build of each experiment costs a second. */
TEST(each_kind_of_difference_gets_its_conclusion) {
    put_file("a.cl",
             "/*!\n[config]\nglobal_size: 64 0 0\nlocal_size: 1 0 0\n"
             "[test]\nname: cancels\narg_out: 0 buffer float[64] oracle tolerance 1 ulp\n"
             "arg_in: 1 buffer float[64] uniform 1.4 1.4001\narg_in: 2 buffer float[64] repeat 1.3997\n"
             "[test]\nname: wrong\narg_out: 0 buffer float[64] repeat 5 tolerance 4 ulp\n"
             "arg_in: 1 buffer float[64] repeat 2\narg_in: 2 buffer float[64] repeat 1\n"
             "[test]\nname: right\narg_out: 0 buffer float[64] repeat 3\n"
             "arg_in: 1 buffer float[64] repeat 2\narg_in: 2 buffer float[64] repeat 1\n"
             "[test]\nname: overflows\narg_out: 0 buffer float[64] oracle\n"
             "arg_in: 1 buffer float[64] repeat 1e30\narg_in: 2 buffer float[64] repeat 1\n"
             "[test]\nname: overruns\narg_out: 0 buffer float[64] repeat 3\n"
             "arg_in: 1 buffer float[64] repeat 2\narg_in: 2 buffer float[60] repeat 1\n!*/\n"
             "kernel void k(global float *out, global const float *a, global const float *b) {\n"
             "    size_t i = get_global_id(0);\n    out[i] = a[i] * a[i] - b[i] * b[i];\n}\n");
    struct outcome outcome = shell("clgauge explain a.cl -o r.json");
    assert_status(outcome, 0);
    assert_contains(outcome.out, "(an estimate)");
    const json_t *results = load_json("r.json"), *cancels = concluded(results, "case/a/cancels", "rounding");
    ck_assert(blames(cancels, "ill-conditioned"));
    /* The condition number is 2 (a^2 + b^2) / (a^2 - b^2), about 8000; random nudges reach a part of it. */
    ck_assert_double_gt(get_number(cancels, "amplification"), 8000 / 4.0);
    ck_assert_double_lt(get_number(cancels, "amplification"), 8000);
    if (host_fuses())
        ck_assert(blames(cancels, "contraction"));
    ck_assert(!json_object_get(concluded(results, "case/a/wrong", "kernel"), "fastest_flags"));
    ck_assert(json_object_get(concluded(results, "case/a/right", "rounding"), "fastest_flags"));
    ck_assert(blames(concluded(results, "case/a/overflows", "kernel"), "precision"));
    ck_assert(blames(concluded(results, "case/a/overruns", "kernel"), "out-of-bounds-read"));
}
END_TEST

/* The first kernel plays one whose test for NaN the compiler drops under the file's own flag. In the second,
 * a fused x * x - x * x is the rounding error of the product, which is negative half of the time. */
TEST(a_nan_or_an_error_that_the_flags_allow_is_no_rounding) {
    put_file("a.cl", "/*!\n[config]\nbuild_options: -cl-finite-math-only\n"
                     "[test]\nname: t\narg_out: 0 buffer float[1] 0 tolerance 0.1\narg_in: 1 float 2\n!*/\n"
                     "kernel void k(global float *out, float x) { *out = __FINITE_MATH_ONLY__ ? x : 0; }\n");
    put_file("b.cl",
             "/*!\n[test]\nname: t\nglobal_size: 64 0 0\narg_out: 0 buffer float[64] oracle\n"
             "arg_in: 1 buffer float[64] uniform 1 2\n!*/\n"
             "kernel void k(global float *out, global float *in) {\n"
             "    float x = in[get_global_id(0)];\n    out[get_global_id(0)] = sqrt(x * x - x * x);\n}\n");
    assert_status(shell("clgauge explain a.cl b.cl -o r.json"), 0);
    const json_t *results = load_json("r.json");
    concluded(results, "case/a/t", "kernel");
    if (host_fuses())
        ck_assert(blames(concluded(results, "case/b/t", "unknown"), "contraction"));
}
END_TEST

/* The kernel plays a faulty optimizer: the compiler tells it whether it optimizes. */
TEST(a_result_that_only_the_optimizer_gets_wrong_is_the_devices_fault) {
    put_file("a.cl", "/*!\n[test]\nname: t\narg_out: 0 buffer float[1] 3\narg_in: 1 float 2\n!*/\n"
                     "kernel void k(global float *out, float x) {\n"
                     "    int one = 1;\n    *out = __builtin_constant_p(one) ? x : x + 1;\n}\n");
    assert_status(shell("clgauge explain a.cl -o r.json"), 0);
    ck_assert(blames(concluded(load_json("r.json"), "case/a/t", "device"), "optimizer"));
}
END_TEST

TEST(a_kernel_answers_only_for_the_built_ins_that_it_calls) {
    put_file("a.cl", "#define WAVE(x) native_sin(x)\nfloat half_step(float x) { return exp(x) / 2; }\n"
                     "kernel void coarse(global float *v) { *v = WAVE(*v) * 0.1f; }\n"
                     "kernel void fine(global float *v) { *v = sin(half_step(*v)); }\n");
    struct program program;
    struct error error;
    ck_assert(program_open(&program, "a.cl", "", NULL, &error));
    static const char *const calls[][2] = {{"coarse", "native_sin"}, {"fine", "exp sin"}};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        struct strings names = {0};
        add_inexact_builtins(&program, calls[i][0], &names);
        char *list = strings_join(&names, " ");
        ck_assert_str_eq(list, calls[i][1]);
        free(list);
        strings_free(&names);
    }
    program_close(&program);
}
END_TEST

/* The time-stamp counter stands for a race, which a test cannot bring about at will. The second kernel varies
 * as the order of a sum does: by far less in double than one rounding in float. */
#ifdef __x86_64__
TEST(an_oracle_that_varies_is_no_measure) {
    put_file(
        "a.cl",
        "/*!\n[test]\nname: racy\nkernel_name: racy\narg_out: 0 buffer float[1] oracle\narg_in: 1 float 1.5\n"
        "[test]\nname: hidden\nkernel_name: racy\narg_in: 0 buffer float[1] 0\narg_in: 1 float 1.5\n"
        "[test]\nname: later\nkernel_name: copy\narg_out: 0 buffer float[1] oracle tolerance 4 ulp\narg_in: "
        "1 buffer float[1] from hidden 0\n"
        "[test]\nname: listed\nkernel_name: racy\narg_out: 0 buffer float[1] 0\narg_in: 1 float 1.5\n"
        "[test]\nname: slight\nkernel_name: slight\narg_out: 0 buffer float[1] oracle tolerance 1 "
        "ulp\narg_in: 1 float 1.5\n!*/\n"
        "uint tick(void) { return 1 + (uint)__builtin_readcyclecounter() % 9999991; }\n"
        "kernel void racy(global float *out, float x) { *out = x * tick(); }\n"
        "kernel void copy(global float *out, global float *in) { *out = *in; }\n"
        "kernel void slight(global float *out, float x) { *out = x + 1e-17f * tick(); }\n");
    assert_status(shell("clgauge explain a.cl -o r.json"), 0);
    const json_t *results = load_json("r.json");
    assert_contains(get_string(concluded(results, "case/a/racy", "kernel"), "reason"),
                    "race between work-items");
    concluded(results, "case/a/later", "kernel");
    ck_assert(!blames(concluded(results, "case/a/listed", "kernel"), "ill-conditioned"));
    ck_assert_str_eq(get_string(concluded(results, "case/a/slight", "rounding"), "verdict"), "pass");
}
END_TEST
#endif
