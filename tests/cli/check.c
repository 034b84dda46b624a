#include <math.h>

#include "harness/casefile/data.h"
#include "tests/support/support.h"

static const json_t *record_of(const json_t *results, const char *test) {
    return find_record(results, test, "", "", 1);
}

static const json_t *first_output(const json_t *record) {
    return json_array_get(json_object_get(record, "outputs"), 0);
}

#define assert_verdict(record, expected)                                                                     \
    ck_assert_msg(strcmp(get_string(record, "verdict"), expected) == 0, "%s is %s, not %s: %s",              \
                  get_string(record, "test"), get_string(record, "verdict"), expected,                       \
                  get_string(record, "reason"))

static double *saved_values(const char *path, size_t count) {
    struct array array;
    struct error error;
    ck_assert_msg(data_read(path, F64, count, &array, &error), "%s", error.text);
    ck_assert_uint_eq(array.count, count);
    return array.values;
}

TEST(the_examples_hold) {
    struct outcome outcome = shell("clgauge check '%s' --flags=none -o r.json", project_path("examples"));
    assert_status(outcome, 0);
    assert_contains(outcome.out, "Oracle: the reference kernel");
    const json_t *results = load_json("r.json");
    assert_verdict(record_of(results, "case/squares/as written"), "measured");
    static const char *const passing[] = {"case/squares/factored", "case/smooth/readings",
                                          "case/softmax/shares", "case/inverse-root/1 to 4"};
    for (size_t i = 0; i < COUNT_OF(passing); i++)
        assert_verdict(record_of(results, passing[i]), "pass");
    /* The same steps in Python's doubles are off by up to 0.17516 %. */
    ck_assert_double_eq_tol(
        get_number(first_output(record_of(results, "case/inverse-root/1 to 4")), "max_rel"), 0.0017516, 1e-6);
}
END_TEST

/* Floats above 2^24 are 2 apart, so (x + big) - big rounds x to an even number. */
TEST(errors_are_those_that_the_host_works_out) {
    ck_assert_int_eq(shell("mkdir 'my cases'").status, 0);
    put_file("my cases/x y.csv", "Run 1\r\nx;y\r\n4;2,5\r\n8,5;6\r\n");
    put_file("my cases/a.cl", "/*!\n[config]\nglobal_size: 4 0 0\nlocal_size: 1 0 0\n"
                              "[test]\nname: exact\narg_out: 0 buffer float[4] oracle tolerance 0\n"
                              "arg_in: 1 buffer float[4] file \"x y.csv\"\narg_in: 2 float 0\n"
                              "[test]\nname: lossy\narg_out: 0 buffer float[4] oracle tolerance 0.1 rel\n"
                              "arg_in: 1 buffer float[4] from \"exact\" 0\narg_in: 2 float 0x1p24\n"
                              "[test]\nname: after\narg_out: 0 buffer float[4] oracle\n"
                              "arg_in: 1 buffer float[4] from \"lossy\" 0\narg_in: 2 float 0\n!*/\n"
                              "kernel void k(global float *out, global const float *x, float big) {\n"
                              "    volatile float sum = x[get_global_id(0)] + big;\n"
                              "    out[get_global_id(0)] = sum - big;\n}\n");
    assert_status(shell("clgauge check 'my cases' --flags=none --flags=-cl-fast-relaxed-math -o r.json "
                        "--save-outputs o/p"),
                  1);
    const json_t *results = load_json("r.json"), *lossy = record_of(results, "case/a/lossy"),
                 *output = first_output(lossy);
    assert_verdict(record_of(results, "case/a/exact"), "pass");
    assert_verdict(lossy, "fail");
    assert_verdict(find_record(results, "case/a/lossy", "", "-cl-fast-relaxed-math", 1), "measured");
    ck_assert(get_integer(output, "failures") == 1 && get_integer(output, "worst_index") == 1);
    ck_assert(get_number(output, "max_ulp") == 0x1p21 && get_number(output, "median_ulp") == 0x1p19);
    ck_assert_double_eq_tol(get_number(output, "max_rel"), 0.2, 1e-8);
    ck_assert_double_eq_tol(get_number(output, "normwise"), sqrt(0.5 / 130.5), 1e-8);
    ck_assert_str_eq(get_string(json_object_get(lossy, "oracle"), "method"), "promoted");
    const json_t *after = record_of(results, "case/a/after");
    ck_assert_str_eq(get_string(after, "first_divergence"), "lossy");
    double *got = saved_values(get_string(first_output(after), "saved"), 4);
    double *want = saved_values("o/p/a.after.arg0.oracle.npy", 4);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_double_eq(got[i], ((double[]){4, 2, 8, 6})[i]);
        ck_assert_double_eq(want[i], ((double[]){4, 2.5, 8.5, 6})[i]);
    }
    free(got);
    free(want);
}
END_TEST

/* Eight work-items each. Every stray access stays within the guard zones. */
static const struct {
    const char *name, *kernel;
    int lengths[3];
    const char *cause;
    int argument;
} strays[] = {
    {"sound", "add", {8, 8, 8}, NULL, 0},
    {"short input", "add", {8, 8, 7}, "out-of-bounds-read", 2},
    {"two short inputs", "add", {8, 7, 7}, "out-of-bounds-read", 1},
    {"short output", "add", {7, 8, 8}, "out-of-bounds-write", 0},
    {"long output", "add", {9, 8, 8}, "unwritten-output", 0},
    {"poison copied in", "copy", {8, 7, 8}, "out-of-bounds-read", 1},
    {"poison copied onto poison", "copy", {7, 7, 8}, "out-of-bounds-write", 0},
    {"poison that absorbs a sum", "bump", {8, 8, 7}, "out-of-bounds-write", 2},
    {"a NaN that is ignored", "most", {8, 7, 8}, "out-of-bounds-read", 1},
    {"a NaN and a huge value that are ignored", "least", {8, 7, 8}, "out-of-bounds-read", 1},
    {"two inputs under one maximum", "most_of_both", {8, 7, 7}, "out-of-bounds-read", 1},
    {"an output that is read first", "peek", {8, 8, 8}, "unwritten-output", 0},
    {"a sound minimum", "least", {8, 8, 8}, NULL, 0},
};

TEST(guards_name_the_fault_and_the_argument) {
    struct text text = {0};
    text_add(&text, "/*!\n[config]\nglobal_size: 8 0 0\nlocal_size: 1 0 0\n");
    for (size_t i = 0; i < COUNT_OF(strays); i++)
        text_add(&text,
                 "[test]\nname: %s\nkernel_name: %s\narg_out: 0 buffer float[%d] repeat 1\n"
                 "arg_in: 1 buffer float[%d] repeat 1\narg_in: 2 buffer float[%d] repeat 0\n",
                 strays[i].name, strays[i].kernel, strays[i].lengths[0], strays[i].lengths[1],
                 strays[i].lengths[2]);
    text_add(&text, "!*/\n#define KERNEL(name, body) kernel void name(global float *out, global float *a, "
                    "global float *b) \\\n"
                    "    { size_t i = get_global_id(0); body; }\n"
                    "KERNEL(add, out[i] = a[i] + b[i])\nKERNEL(copy, out[i] = a[i])\n"
                    "KERNEL(bump, out[i] = 1; b[i] += 1)\nKERNEL(most, out[i] = a[i] > 1 ? a[i] : 1)\n"
                    "KERNEL(most_of_both, out[i] = fmax(1, fmax(a[i], b[i])))\n"
                    "KERNEL(peek, out[i] = out[i] > 1 ? 1 : 2)\n"
                    "KERNEL(least, out[i] = fmin(a[i], 1))\n");
    put_file("a.cl", text.data);
    free(text.data);
    assert_status(shell("clgauge check a.cl --flags=none --flags=-cl-finite-math-only -o r.json"), 1);
    const json_t *results = load_json("r.json");
    for (size_t i = 0; i < 2 * COUNT_OF(strays); i++) {
        char *name = format("case/a/%s", strays[i / 2].name);
        const json_t *record = find_record(results, name, "", i % 2 ? "-cl-finite-math-only" : "", 1);
        const char *cause = json_string_value(json_array_get(json_object_get(record, "causes"), 0));
        assert_verdict(record, strays[i / 2].cause ? "fail" : "pass");
        ck_assert_pstr_eq(cause, strays[i / 2].cause);
        ck_assert_msg(get_integer(record, "argument") == strays[i / 2].argument, "%s: %s", name,
                      get_string(record, "reason"));
        free(name);
    }
}
END_TEST

TEST(piglits_format_runs) {
    put_file("k.cl",
             "kernel void k(global int3 *out, int3 v, global int *none, local int *room) {\n"
             "    room[15] = none ? -1 : STEP;\n"
             "    out[get_global_id(0) - get_global_offset(0)] = v + room[15] * (int)get_global_id(0);\n}\n");
    const char *arguments =
        "arg_in: 1 int3 1 2 3\narg_in: 2 buffer int[1] NULL\narg_in: 3 buffer int[16] NULL\n";
    char *text = format(
        "[config]\nprogram_source_file: k.cl\nbuild_options: -DSTEP=10\n"
        "global_size: 2 0 0\nlocal_size: 1 0 0\nglobal_offset: 5 0 0\n"
        "[test]\nname: right\narg_out: 0 buffer int3[2] 51 52 53 61 62 63\n%s"
        "[test]\nname: known\nexpect_test_fail: true\narg_out: 0 buffer int3[2] repeat 0\n%s"
        "[test]\nname: mended\nexpect_test_fail: true\narg_out: 0 buffer int3[2] repeat 57 tolerance 6\n%s",
        arguments, arguments, arguments);
    put_file("a.program_test", text);
    free(text);
    put_file("broken.cl", "/*!\n[config]\nexpect_build_fail: true\n!*/\nnonsense\n");
    put_file("extension.cl", "/*!\n[config]\nrequire_device_extensions: cl_no_such\n!*/\n");
    put_file("regex.cl", "/*!\n[config]\nplatform_regex: ^No such\n!*/\n");
    put_file("version.cl", "/*!\n[config]\nclc_version_min: 90\n!*/\n");
    assert_status(shell("clgauge check . --flags=none -o r.json"), 1);
    static const char *const verdicts[][2] = {{"case/a/right", "pass"},         {"case/a/known", "pass"},
                                              {"case/a/mended", "fail"},        {"case/broken/build", "pass"},
                                              {"case/extension/build", "skip"}, {"case/regex/build", "skip"},
                                              {"case/version/build", "skip"}};
    const json_t *results = load_json("r.json");
    for (size_t i = 0; i < COUNT_OF(verdicts); i++)
        assert_verdict(record_of(results, verdicts[i][0]), verdicts[i][1]);
}
END_TEST

/* `all_alone` is right only in groups of one, `some_company` only in larger ones, and `eights` only in its
 * own. `races` and `waits` are right in groups of one too, and are meant for larger ones. */
static const struct {
    const char *name, *lines, *verdict;
    bool as_piglit;
} unsized[] = {
    {"piglit", "kernel_name: all_alone\narg_out: 0 buffer int[4096] repeat 1", "pass", true},
    {"driver", "kernel_name: some_company\narg_out: 0 buffer int[4096] repeat 1", "pass", false},
    {"required", "kernel_name: eights\narg_out: 0 buffer int[4096] repeat 8", "pass", false},
    {"wrong in both", "kernel_name: all_alone\narg_out: 0 buffer int[4096] repeat 0", "fail", false},
    {"asks for NULL", "kernel_name: all_alone\nlocal_size: NULL\narg_out: 0 buffer int[4096] repeat 1",
     "fail", false},
    {"not piglit", "kernel_name: all_alone\narg_out: 0 buffer int[4096] range 1 0", "fail", false},
    {"no barrier", "kernel_name: races\narg_out: 0 buffer int[4096] repeat 0", "fail", false},
    {"barrier", "kernel_name: waits\narg_out: 0 buffer int[4096] repeat 1", "fail", false},
};

TEST(a_test_without_local_size_may_mean_the_drivers_choice_or_piglits) {
    struct text text = {0};
    text_add(&text, "/*!\n[config]\nglobal_size: 4096 0 0\n");
    for (size_t i = 0; i < COUNT_OF(unsized); i++)
        text_add(&text, "[test]\nname: %s\n%s\n", unsized[i].name, unsized[i].lines);
    text_add(&text,
             "!*/\n#define KERNEL(name, value) void name(global int *o) { o[get_global_id(0)] = value; }\n"
             "kernel KERNEL(all_alone, get_local_size(0))\n"
             "kernel KERNEL(some_company, get_local_size(0) > 1)\n"
             "kernel __attribute__((reqd_work_group_size(8, 1, 1))) KERNEL(eights, get_local_size(0))\n"
             "kernel KERNEL(waits, get_local_size(0); barrier(CLK_GLOBAL_MEM_FENCE))\n"
             "kernel void races(global int *o) {\n"
             "    local int tile[4096];\n"
             "    int last = get_local_size(0) - 1;\n"
             "    tile[get_local_id(0)] = get_local_id(0) + 7;\n"
             "    o[get_global_id(0)] = tile[last] - last - 7;\n"
             "}\n");
    put_file("a.cl", text.data);
    free(text.data);
    const struct outcome outcome = shell("clgauge check a.cl --flags=none -o r.json");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "piglit runs");
    const json_t *results = load_json("r.json");
    for (size_t i = 0; i < COUNT_OF(unsized); i++) {
        char *name = format("case/a/%s", unsized[i].name);
        assert_verdict(record_of(results, name), unsized[i].verdict);
        ck_assert_int_eq(strstr(get_string(record_of(results, name), "note"), "piglit") != NULL,
                         unsized[i].as_piglit);
        free(name);
    }
}

TEST(a_long_chain_lists_its_nearest_stages_and_names_its_first_failure) {
    struct text text = {0};
    text_add(&text, "/*!\n[test]\nname: s0\narg_out: 0 buffer int[1] 7\narg_in: 1 buffer int[1] 0\n");
    for (int i = 1; i <= 120; i++)
        text_add(&text,
                 "[test]\nname: s%d\narg_out: 0 buffer int[1] %d\narg_in: 1 buffer int[1] from s%d 0\n", i,
                 i + 1, i - 1);
    text_add(&text, "!*/\nkernel void k(global int *o, global int *a) { *o = *a + 1; }\n");
    put_file("a.cl", text.data);
    free(text.data);
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    const json_t *last = record_of(load_json("r.json"), "case/a/s120"),
                 *earlier = json_object_get(last, "earlier_stages");
    assert_verdict(last, "pass");
    ck_assert_str_eq(get_string(last, "first_failure"), "s0");
    ck_assert_uint_eq(json_array_size(earlier), 100);
    ck_assert_pstr_eq(json_string_value(json_array_get(earlier, 0)), "s20");
}

TEST(bad_files_get_their_lines_and_do_not_stop_a_good_one) {
    const char *header =
        "/*!\n[test]\narg_out: 0 buffer double[1] oracle\n!*/\nkernel void k(global double *out) {\n";
    static const char *const bodies[][2] = {{"good.cl", "*out = 0.5;"},
                                            {"typo.cl", "*out = 0.5"},
                                            {"bits.cl", "*out = _Generic(0, default: 0);"}};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        char *text = format("%s%s }\n", header, bodies[i][1]);
        put_file(bodies[i][0], text);
        free(text);
    }
    put_file("count.cl", "/*!\n[test]\narg_in: 0 int 1\n!*/\nkernel void k(int a, int b) {}\n");
    put_file("data.cl",
             "/*!\n[test]\narg_in: 0 buffer int[3] file d.txt\n!*/\nkernel void k(global int *a) {}\n");
    put_file("d.txt", "1 2\n");
    struct outcome outcome = shell("clgauge check . --flags=none -o r.json");
    assert_status(outcome, 2);
    assert_contains(outcome.out, "bits.cl:6:");
    assert_contains(outcome.err, "count.cl:2: k takes 2 arguments, but this test gives 1");
    assert_contains(outcome.err, "data.cl:3: argument 0 is int[3] and takes 3 values, but ./d.txt holds 2");
    assert_contains(outcome.out, "strict IEEE run");
    const json_t *results = load_json("r.json"), *typo = record_of(results, "case/typo/test 1");
    assert_verdict(record_of(results, "case/good/test 1"), "measured");
    assert_verdict(typo, "build-error");
    assert_contains(get_string(typo, "reason"), "typo.cl:6:");
}
END_TEST

TEST(a_drafted_header_runs_as_it_is) {
    put_file("a.cl",
             "kernel void product(int n, global const float *a, global const float *b, global float *out) {\n"
             "    int row = get_global_id(1), column = get_global_id(0);\n    float sum = 0;\n"
             "    for (int k = 0; k < n; k++)\n        sum += a[row * n + k] * b[k * n + column];\n"
             "    out[row * n + column] = sum;\n}\n"
             "kernel void ends(global const float2 *in, global float2 *out, local float2 *room) {\n"
             "    room[get_local_id(0)] = in[get_global_id(0)];\n    barrier(CLK_LOCAL_MEM_FENCE);\n"
             "    if (get_local_id(0) == 0)\n        out[get_group_id(0)] = room[0] + room[get_local_size(0) "
             "- 1];\n}\n");
    struct outcome outcome = shell("clgauge check a.cl >header; s=$?; cat header a.cl >b.cl; exit $s");
    assert_status(outcome, 2);
    assert_contains(outcome.err, "a.cl has no header");
    assert_status(shell("clgauge check b.cl --flags=none -o r.json"), 0);
    const json_t *results = load_json("r.json");
    ck_assert_double_le(get_number(record_of(results, "case/b/ends"), "max_ulp"), 0.5); /* one addition */
    ck_assert_double_le(get_number(record_of(results, "case/b/product"), "max_ulp"),
                        33); /* 32 positive terms */
}
END_TEST

TEST(an_output_without_a_number_has_not_passed) {
    put_file("a.cl",
             "/*!\n[test]\nname: t\nglobal_size: 2 0 0\narg_out: 0 buffer float[2] oracle tolerance 8 ulp\n"
             "arg_in: 1 buffer float[2] 1 2\n!*/\nkernel void k(global float *o, global float *a) "
             "{ o[get_global_id(0)] = sqrt(-a[get_global_id(0)]); }\n");
    struct outcome outcome = shell("clgauge check a.cl --flags=none -o r.json");
    assert_status(outcome, 0);
    assert_verdict(record_of(load_json("r.json"), "case/a/t"), "measured");
    ck_assert_int_eq(get_integer(record_of(load_json("r.json"), "case/a/t"), "not_finite"), 2);
    assert_contains(outcome.out, "only NaNs and infinities");
}
