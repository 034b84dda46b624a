/* clgauge repro. A fault is planted in a kernel, so it travels in the reproducer's source: the C program must
 * exit 1 as written, and 0 once the fault is edited out of it. */
#include <string.h>
#include <unistd.h>

#include "tests/support/support.h"

static struct outcome run_program(void) {
    const struct outcome built =
        shell("cd bug && cc -std=c99 -Wall -Wextra -Werror repro.c -o repro -lOpenCL");
    assert_status(built, 0);
    return shell("cd bug && ./repro");
}

static void assert_shows_until_cured(const char *symptom, const char *cure) {
    const struct outcome faulty = run_program();
    assert_status(faulty, 1);
    assert_contains(faulty.out, symptom);
    ck_assert_int_eq(shell("sed -i '%s' bug/repro.c bug/repro.cl", cure).status, 0);
    const struct outcome cured = run_program();
    assert_status(cured, 0);
    assert_contains(cured.out, "PASS");
}

static const struct planted {
    const char *test, *choice, *file, *old, *faulty;
    const char *form, *symptom, *cure;
} planted[] = {
    /* Lane 1 takes the second operand of lane 0, so only the whole vector shows it. */
    {"integer/add/i32", "--widths 4", "sweep/operators.cl", "((x) + (y))", "((x) + (y).s0023)", "one call",
     ": WRONG", "s/s0023/s0123/"},
    /* One work-item alone is wrong, so the one call passes. */
    {"math/multiply/f32", "--widths 1 --inputs 4096", "sweep/operators.cl", "((x) * (y))",
     "(get_global_id(0) == 37 ? 2 : (x) * (y))", "own OpenCL calls", "got 0x1p+1 (2), want",
     "s/== 37/== -1/"},
    /* The same for the result through the pointer, which has another type. */
    {"math/frexp/f64", "--widths 1 --inputs 4096", "sweep/forms.cl", "f(a, &second));",
     "f(a, &second)); second += get_global_id(0) == 37;", "own OpenCL calls", ": WRONG", "s/== 37/== -1/"},
    {"integer/or/u16", "--widths 1", "sweep/operators.cl", "((x) | (y))",
     "(get_global_id(0) == 37 ? *(global volatile ushort *)8 : (x) | (y))", "own OpenCL calls", "got signal",
     "s/== 37/== -1/"},
    {"integer/xor/u8", "--widths 1", "sweep/operators.cl", "((x) ^ (y))", "((x) ^ oops (y))", "one call",
     "clBuildProgram", "s/oops//"},
    {"probe/signed_zeros/f32", "", "probe/habits.cl", "return -x[0];", "return (T)0.0f - x[0];",
     "own OpenCL calls", "got 0, want -0", "s/(T)0.0f - /-/"},
    {"compiler/sum_halving/u32", "", "compiler/reductions.cl",
     "out[0] = scratch[0];\n}\n#endif\n\n#if HAS(sum_s",
     "out[0] = scratch[0] + (rounds == 4);\n}\n#endif\n\n#if HAS(sum_s", "own OpenCL calls", "6 of the",
     "s/(rounds == 4)/0/"},
    {"compiler/sum_halving/u32", "", "compiler/reductions.cl", "scratch[id] = sum;",
     "scratch[id] = sum; __builtin_trap();", "own OpenCL calls", "got signal", "s/__builtin_trap();//"},
    /* Two launches, of which the first is wrong. */
    {"workload/dot/f32", "", "workload/dot.cl", "i < stop;", "i < stop - (n > 999);", "own OpenCL calls",
     ": WRONG", "s/(n > 999)/0/"},
    {"workload/lu/f32", "", "workload/lu.cl", "a[i * n + k] = factor;", "a[i * n + k] = factor * 1.01f;",
     "own OpenCL calls", ": WRONG", "s/ . 1.01f//"},
    {"workload/dot/f32", "", "workload/dot.cl", "out[THIS_GROUP] = sum;",
     "out[THIS_GROUP] = sum, out[-2] = 1;", "own OpenCL calls", "out[-2]: got a write", "s/, out.-2. = 1//"},
    {"workload/dot/f32", "", "workload/dot.cl", "out[THIS_GROUP] = sum;",
     "out[THIS_GROUP] = fmax(x[n], 1e30f) > 1e31f ? 0 : sum;", "own OpenCL calls", "got", "s/x.n./0.0f/"},
    /* A write into the padding after a row. */
    {"workload/gemm/f32", "", "workload/gemm.cl", "finish(&c[row * ldc + column], alpha, sum, beta);",
     "{ finish(&c[row * ldc + column], alpha, sum, beta); if (row == 0 && ldc > n) c[n] += 1; }",
     "own OpenCL calls", ": WRONG", "s/c.n. += 1//"},
};

TEST_EACH(shows_a_fault_of_the_suite_until_it_is_cured, COUNT_OF(planted)) {
    const struct planted *fault = &planted[_i];
    edit_kernel(fault->file, fault->old, fault->faulty);
    const struct outcome run = shell("clgauge run %s --flags=none %s -o results.json", fault->test,
                                     *fault->choice ? fault->choice : "--widths 1");
    assert_status(run, 1);
    const struct outcome made = shell("clgauge repro results.json %s -o bug", fault->test);
    assert_status(made, 0);
    assert_contains(made.out, fault->form);
    assert_contains(made.out, "The case shows the fault");
    assert_shows_until_cured(fault->symptom, fault->cure);
}
END_TEST

/* Results from a device that is not here, with one failing record. */
static void put_results(const char *record) {
    char *text = format(
        "{\"format\": 1, \"run\": {\"seed\": 1, \"depth\": \"quick\", \"complete\": true}, "
        "\"driver_errors\": [],"
        "\"devices\": [{\"id\": 0, \"platform\": \"Far */ away\", \"name\": \"Absent\", \"driver\": \"1\"}],"
        "\"results\": [{\"variant\": \"\", \"device\": 0, \"flags\": \"\", \"reason\": \"wrong\", %s}]}",
        record);
    put_file("results.json", text);
    free(text);
}

#define FAILS(test, width) "\"verdict\": \"fail\", \"test\": \"" test "\", \"width\": " #width ", "

static const struct {
    const char *test, *record, *lines[2];
} calls[] = {
    /* exp(0.5) is 0x1.a61298e1p0, with 3 ulp allowed. */
    {"math/exp/f32",
     FAILS("math/exp/f32",
           1) "\"worst\": {\"args\": [\"0x1p-1\"], \"got\": \"2\", \"want\": \"0x1.a61298e1p0\"}",
     {"float[1] 0x1.a61298p+0 tolerance 0x1.8p-22", "float result = exp(x[0]);"}},
    {"math/frexp/f32",
     FAILS("math/frexp/f32",
           3) "\"worst\": {\"args\": [\"8\"], \"got\": \"3\", \"want\": \"4\", \"result\": 1,"
              "\"lane\": 2, \"lanes\": [[\"1\"], [\"-nan\"], [\"8\"]]}",
     {"float3[1] 0x1p+0 -nan 0x1p+3", "out[0] = second.s2;"}},
    /* 1000 / 1 leaves nothing, and the quotient owes seven bits: 1000 % 128 is 104. */
    {"math/remquo/f32",
     FAILS("math/remquo/f32",
           1) "\"worst\": {\"args\": [\"1000\", \"1\"], \"got\": \"0\", \"want\": \"104\", \"result\": 1}",
     {"arg_out: 0 buffer int[1] 104", "out[0] = second % 128;"}},
    {"convert/vstore_half_rtz/f32",
     FAILS("convert/vstore_half_rtz/f32",
           2) "\"worst\": {\"args\": [\"1e9\"], \"got\": \"inf\", \"want\": \"1e9\","
              "\"lane\": 1, \"lanes\": [[\"1\"], [\"1e9\"]]}",
     {"half[1] 0x1.ffcp+15", "vstore_half2_rtz(x[0], 0, out);"}},
    {"compiler/fold_divide/i32",
     FAILS("compiler/fold_divide/i32",
           1) "\"operation\": \"integer/divide/i32\", \"literals\": 2,"
              "\"worst\": {\"args\": [\"-7\", \"2\"], \"got\": \"-4\", \"want\": \"-3\"}",
     {"arg_out: 0 buffer int[1] -3", "(x[0]) / ((int)2)"}},
};

TEST_EACH(writes_one_call_without_the_device_and_a_healthy_driver_passes_it, COUNT_OF(calls)) {
    put_results(calls[_i].record);
    const struct outcome made = shell("clgauge repro results.json %s -o bug", calls[_i].test);
    assert_status(made, 0);
    assert_contains(made.out, "Not tried");
    const char *text = shell("cat bug/repro.cl").out;
    for (size_t i = 0; i < COUNT_OF(calls[_i].lines); i++)
        assert_contains(text, calls[_i].lines[i]);
    const struct outcome program = run_program();
    assert_status(program, 0);
    assert_contains(program.out, ": right");
    if (_i == 0)
        ck_assert_int_eq(shell("clgauge check bug/repro.cl --flags=none").status, 0);
}
END_TEST

TEST(cuts_a_users_test_out_with_its_stages_includes_and_data) {
    put_file("big.h", "#define BIG 1e6f\n");
    put_file("x.csv", "0.1\n0.2\n0.3\n");
    put_file("my case.cl",
             "/*!\n[test]\nname: unrelated\nkernel_name: lose\n"
             "arg_out: 0 buffer float[1] 1\narg_in: 1 buffer float[1] 1\n"
             "[test]\nname: first\nkernel_name: twice\n"
             "arg_out: 0 buffer float3[1] oracle\narg_in: 1 buffer float[3] file x.csv\n"
             "[test]\nname: second\nkernel_name: lose\nglobal_size: 3\n"
             "arg_out: 0 buffer float[3] oracle tolerance 1e-5 rel\n"
             "arg_in: 1 buffer float[3] from \"first\" 0\n!*/\n#include \"big.h\"\n"
             "kernel void twice(global float3 *y, global const float *x) { *y = 2 * vload3(0, x); }\n"
             "kernel void lose(global float *y, global const float *x) {\n"
             "    y[get_global_id(0)] = (x[get_global_id(0)] + BIG) - BIG;\n}\n");
    ck_assert_int_eq(shell("clgauge check 'my case.cl' --flags=none -o results.json").status, 1);
    const struct outcome made =
        shell("clgauge repro results.json 'case/my case/second' -o bug && rm big.h x.csv");
    assert_status(made, 0);
    assert_lacks(shell("cat bug/repro.cl").out, "unrelated");
    /* Floats near a million are a sixteenth apart. */
    assert_shows_until_cured("y[0]: got 0x1.8p-3 (0.1875), want 0x1.99999ap-3", "s/1e6f/0.0f/");
}
END_TEST

TEST(shows_a_users_read_outside_a_buffer_that_no_tolerance_notices) {
    put_file("peek.cl",
             "/*!\n[test]\nname: peek\narg_out: 0 buffer int[1] 5 tolerance 1\n"
             "arg_in: 1 buffer float[70000] uniform 1 2\n!*/\n"
             "kernel void peek(global int *y, global const float *x) { *y = 5 + isnan(x[70000 + 1]); }\n");
    ck_assert_int_eq(shell("clgauge check peek.cl --flags=none -o results.json").status, 1);
    ck_assert_int_eq(shell("clgauge repro results.json case/peek -o bug").status, 0);
    assert_contains(shell("cat bug/repro.cl").out, "uniform 1 2");
    assert_shows_until_cured("as in pass 0", "s/70000 + 1/0/");
}
END_TEST

TEST(holds_an_output_without_a_tolerance_to_what_rounding_can_do) {
    put_file("far.cl", "/*!\n[test]\nname: far\nkernel_name: third\nreference_kernel: twin\n"
                       "arg_out: 0 buffer float[1] oracle\narg_in: 1 float 1\n!*/\n"
                       "kernel void third(global float *y, float x) { *y = x / 3.5f; }\n"
                       "kernel void twin(global double *y, double x) { *y = x / 3; }\n");
    ck_assert_int_eq(shell("clgauge check far.cl --flags=none -o results.json").status, 1);
    assert_status(shell("clgauge repro results.json case/far -o bug"), 0);
    assert_shows_until_cured("(0.333333", "s/3.5f/3/");
}
END_TEST

TEST(says_why_it_cannot_and_keeps_other_files) {
    put_results(FAILS("math/exp/f32", 1) "\"worst\": {\"args\": [\"0\"], \"got\": \"2\", \"want\": \"1\"}");
    static const char *const refusals[][2] = {
        {"results.json math/exp/f32", "a results file, a fault or a test, and a directory"},
        {"absent.json math/exp/f32 -o bug", "absent.json"},
        {"results.json math/exq/f32 -o bug", "the nearest that fails is math/exp/f32"},
        {"results.json math/exp --widths 4 -o bug", "in none that the options choose"},
        {"results.json math/exp -o results.json/bug", "cannot write to results.json/bug"},
        {"results.json math/exp -o .", "./repro.c is no reproducer"},
    };
    put_file("repro.c", "mine\n");
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        const struct outcome refused = shell("clgauge repro %s", refusals[i][0]);
        assert_status(refused, 2);
        assert_contains(refused.err, refusals[i][1]);
    }
    ck_assert_str_eq(shell("cat repro.c").out, "mine\n");
    put_results("\"verdict\": \"crash\", \"test\": \"workload/dot/f32\", \"width\": 1");
    const struct outcome absent = shell("clgauge repro results.json workload -o bug");
    assert_status(absent, 2);
    assert_contains(absent.err, "its device is not here");
    ck_assert_int_ne(access("bug/repro.cl", F_OK), 0);
}
END_TEST

TEST(an_overrun_that_only_feeds_a_minimum_shows) {
    put_file("a.cl",
             "/*!\n[test]\nname: t\narg_out: 0 buffer float[1] -1\narg_in: 1 buffer float[1] -1\n!*/\n"
             "kernel void k(global float *o, global float *a) { *o = fmin(a[0], a[1]); }\n");
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    assert_status(shell("clgauge repro r.json case/a/t -o bug"), 0);
    assert_shows_until_cured("got", "s/a.1.)/a[0])/");
}
END_TEST

TEST(a_case_that_overruns_needs_no_oracle) {
    put_file("a.cl", "/*!\n[test]\nname: t\nglobal_size: 2 0 0\narg_out: 0 buffer float[2] oracle\n!*/\n"
                     "kernel void k(global float *o) { o[get_global_id(0)] = 1; o[-1] = 0; }\n");
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    assert_status(shell("clgauge repro r.json case/a/t -o bug"), 0);
    assert_shows_until_cured("o[-1]: got a write", "s/o.-1. = 0;//");
}
END_TEST

TEST(printed_commands_work_for_names_that_begin_with_a_dash) {
    put_file("-dash.cl", "/*!\n[test]\nname: t\narg_out: 0 buffer int[1] 2\n!*/\n"
                         "kernel void k(global int *o) { *o = 1; }\n");
    const struct outcome checked = shell("clgauge check --flags=none -o r.json -- -dash.cl");
    assert_status(checked, 1);
    assert_contains(checked.out, "clgauge check ./-dash.cl ");
    const struct outcome made = shell("clgauge repro r.json 'case/*' --output=-bug");
    assert_status(made, 0);
    assert_contains(made.out, "cd ./-bug\n");
}
END_TEST

TEST(a_fault_of_a_packed_kernel_gets_its_rerun_command) {
    assert_status(shell("clgauge run integer/clz/u32 integer/abs/u32 --flags=-no-such --widths 1 -o r.json"),
                  1);
    json_t *results = load_json("r.json");
    json_object_set_new(find_record(results, "integer/clz/u32", "", "-no-such", 1), "only_packed",
                        json_true());
    ck_assert_int_eq(json_dump_file(results, "packed.json", 0), 0);
    const struct outcome outcome = shell("clgauge repro packed.json integer/clz/u32 -o bug");
    assert_status(outcome, 2);
    assert_contains(outcome.err, "shares with other tests");
    assert_contains(outcome.err, "integer/abs/u32");
    ck_assert_int_ne(access("bug/repro.c", F_OK), 0);
}
END_TEST

TEST(a_value_that_only_a_norm_judges_is_not_called_right) {
    put_file("a.cl", "/*!\n[test]\nname: t\nkernel_name: k\nglobal_size: 1 0 0\n"
                     "arg_out: 0 buffer float[1] 1024 tolerance 0.01 norm\n!*/\n"
                     "kernel void k(global float *out) { *out = 616; }\n");
    assert_status(shell("clgauge check a.cl --flags=none --no-sanitizer -o r.json"), 1);
    assert_status(shell("clgauge repro r.json case/a/t -o bug"), 0);
    const struct outcome outcome = run_program();
    assert_status(outcome, 1);
    assert_contains(outcome.out, "normwise error");
    ck_assert_ptr_null(strstr(outcome.out, ": right"));
}
