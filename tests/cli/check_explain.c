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

/* The likeliest line. Its code is the file's own text. */
static void assert_location(const json_t *record, const char *file, int line, const char *code) {
    const json_t *first = json_array_get(json_object_get(record, "locations"), 0);
    char *text = json_line(record);
    ck_assert_msg(strcmp(get_string(first, "file"), file) == 0 && get_integer(first, "line") == line &&
                      strstr(get_string(first, "code"), code),
                  "not %s:%d: %.3000s", file, line, text);
    free(text);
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
    ck_assert(starts_with(outcome.out, "conclusion: rounding ("));
    assert_contains(outcome.out,
                    "\na.cl:33: out[i] = a[i] * a[i] - b[i] * b[i];\nfix: Compute line 33 in double");
    const json_t *results = load_json("r.json"), *cancels = concluded(results, "case/a/cancels", "rounding");
    ck_assert(blames(cancels, "ill-conditioned"));
    /* The condition number is 2 (a^2 + b^2) / (a^2 - b^2), about 8000; random nudges reach a part of it. */
    ck_assert_double_gt(get_number(cancels, "amplification"), 8000 / 4.0);
    ck_assert_double_lt(get_number(cancels, "amplification"), 8000);
    if (host_fuses())
        ck_assert(blames(cancels, "contraction"));
    ck_assert(!json_object_get(concluded(results, "case/a/wrong", "unknown"), "fastest_flags"));
    ck_assert(json_object_get(concluded(results, "case/a/right", "none"), "fastest_flags"));
    ck_assert(blames(concluded(results, "case/a/overflows", "unknown"), "precision"));
    ck_assert(blames(concluded(results, "case/a/overruns", "kernel"), "out-of-bounds-read"));
}
END_TEST

/* The compiler drops the first kernel's test for NaN under the file's own flag. In the second,
 * a fused x * x - x * x is the rounding error of the product, which is negative half of the time. */
TEST(a_nan_or_an_error_that_the_flags_allow_is_no_rounding) {
    put_file("a.cl", "/*!\n[config]\nbuild_options: -cl-finite-math-only\n"
                     "[test]\nname: t\narg_out: 0 buffer float[1] 0 tolerance 0.1\narg_in: 1 float 0\n!*/\n"
                     "kernel void k(global float *out, float x) {\n    float ratio = sin(x) / x;\n"
                     "    *out = ratio != ratio ? 0 : ratio;\n}\n");
    put_file("b.cl",
             "/*!\n[test]\nname: t\nglobal_size: 64 0 0\narg_out: 0 buffer float[64] oracle\n"
             "arg_in: 1 buffer float[64] uniform 1 2\n!*/\n"
             "kernel void k(global float *out, global float *in) {\n"
             "    float x = in[get_global_id(0)];\n    out[get_global_id(0)] = sqrt(x * x - x * x);\n}\n");
    assert_status(shell("clgauge explain a.cl b.cl -o r.json"), 0);
    const json_t *results = load_json("r.json");
    ck_assert(blames(concluded(results, "case/a/t", "kernel"), "relaxed-math"));
    assert_location(concluded(results, "case/a/t", "kernel"), "a.cl", 11, "ratio != ratio");
    if (host_fuses())
        ck_assert(blames(concluded(results, "case/b/t", "unknown"), "contraction"));
    const struct outcome checked = shell("clgauge check a.cl --flags=none -o r.json");
    assert_status(checked, 1);
    assert_contains(checked.out, "Drop -cl-finite-math-only from build_options");
    const json_t *record = find_record(load_json("r.json"), "case/a/t", "", "", 1);
    ck_assert(blames(record, "relaxed-math"));
    assert_location(record, "a.cl", 11, "ratio != ratio");
}
END_TEST

/* The kernel plays a faulty driver: only on Oclgrind are the top bits of an address set. */
TEST(a_device_is_blamed_only_for_a_kernel_that_the_sanitizer_has_cleared) {
    put_file("a.cl", "/*!\n[test]\nname: t\narg_out: 0 buffer float[1] 7\narg_in: 1 float 2\n!*/\n"
                     "kernel void k(global float *out, float x) {\n    bool sound = (ulong)out >> 48;\n    "
                     "float y = x * x;\n"
                     "    float z = sound ? y + 1 : y;\n    *out = z + x;\n}\n");
    assert_status(shell("clgauge explain a.cl -o r.json"), 0);
    const json_t *record = concluded(load_json("r.json"), "case/a/t", "device");
    assert_location(record, "a.cl", 10, "float z");
    assert_contains(get_string(record, "fix"), "clgauge repro");
    assert_status(shell("CLGAUGE_OCLGRIND=none clgauge explain a.cl -o r.json"), 0);
    assert_contains(get_string(concluded(load_json("r.json"), "case/a/t", "unknown"), "fix"),
                    "Install Oclgrind");
}
END_TEST

/* It is right only in groups of one, which no driver chooses for so many work-items. */
TEST(a_kernel_that_assumes_a_group_size_is_told_which) {
    put_file("a.cl", "/*!\n[test]\nname: t\nglobal_size: 1024 0 0\nlocal_size: NULL\n"
                     "arg_out: 0 buffer int[1024] range 0 1\n!*/\nkernel void k(global int *out) {\n"
                     "    out[get_global_id(0)] = get_group_id(0);\n}\n");
    const json_t *record = concluded(explained("a.cl"), "case/a/t", "unknown");
    ck_assert(has_finding(record, "work-groups of 1 in the first dimension it is right"));
    ck_assert(has_finding(record, "work-groups of 8, 32, 64 and 256 in the first dimension it is wrong"));
    assert_contains(get_string(record, "fix"), "local_size");
}
END_TEST

/* The kernel plays a device that starts its work-items in another order: the sum is exact only in double. */
TEST(an_output_in_a_free_order_is_not_called_as_expected) {
    put_file("a.cl", "/*!\n[test]\nname: t\nglobal_size: 8 0 0\narg_out: 0 buffer int[8] oracle\n"
                     "arg_in: 1 buffer int[1] 0\narg_in: 2 float 0.1\n!*/\n"
                     "kernel void k(global int *out, global int *count, float x) {\n"
                     "    out[atomic_inc(count)] = get_global_id(0) ^ (x + 1e-10f == x);\n}\n");
    assert_contains(get_string(concluded(explained("a.cl"), "case/a/t", "unknown"), "fix"), "any order");
}
END_TEST

/* The first test errs where it sums, and the second where it subtracts. a - b is exact in both, however much
 * it cancels. */
TEST(rounding_is_traced_to_where_it_is_born_or_magnified) {
    put_file("excess.h",
             "float excess(float x) {\n    float grown = x * 1.001f;\n    return grown - x;\n}\n");
    put_file("a.cl", "/*!\n[config]\nglobal_size: 16 0 0\n"
                     "[test]\nname: sums\narg_out: 0 buffer float[16] oracle tolerance 1e-6 rel\n"
                     "arg_in: 1 buffer float[16] uniform 1.01 1.02\narg_in: 2 int 9000\n"
                     "[test]\nname: cancels\narg_out: 0 buffer float[16] oracle tolerance 1e-6 rel\n"
                     "arg_in: 1 buffer float[16] uniform 1.01 1.02\narg_in: 2 int 0\n!*/\n"
                     "#include \"excess.h\"\n"
                     "kernel void k(global float *out, global const float *a, int n) {\n"
                     "    float gap = a[get_global_id(0)] - 1, total = 0;\n"
                     "    for (int i = 0; i < n; i++)\n        total += 0.3f * gap;\n"
                     "    out[get_global_id(0)] = total + excess(gap);\n}\n");
    const json_t *results = explained("a.cl"), *sums = concluded(results, "case/a/sums", "rounding");
    assert_location(sums, "a.cl", 19, "total +=");
    assert_contains(get_string(sums, "fix"), "line 19 in double, and keep the results so (total)");
    assert_location(concluded(results, "case/a/cancels", "rounding"), "excess.h", 3, "return grown - x;");
}
END_TEST

/* Launch 2 is in the later file. The races need no luck to be found. */
TEST(a_folder_leads_with_the_first_launch_that_goes_wrong) {
    static const char test[] = "/*!\n[test]\nname: k-%d\nglobal_size: 4 0 0\nlocal_size: 1 0 0\n"
                               "arg_in: 0 buffer int[1] file in.txt\narg_out: 0 buffer int[1] 4\n!*/\n"
                               "kernel void k(global int *sum) {\n    *sum += 1;\n}\n";
    assert_status(shell("mkdir run; echo 0 >run/in.txt"), 0);
    for (int i = 1; i <= 2; i++) {
        char *path = format("run/00%d-k.cl", i), *text = format(test, i == 1 ? 10 : 2);
        put_file(path, text);
        free(text);
        free(path);
    }
    const struct outcome outcome = shell("clgauge explain run");
    assert_status(outcome, 0);
    ck_assert(starts_with(outcome.out, "conclusion: kernel (data-race)."));
    ck_assert(starts_with(strchr(outcome.out, '\n'), "\nrun/002-k.cl:10: *sum += 1;\nfix: "));
    assert_status(shell("clgauge explain run -o run/in.txt"), 2);
    ck_assert_str_eq(shell("cat run/in.txt").out, "0\n");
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
    assert_contains(get_string(concluded(results, "case/a/racy", "unknown"), "reason"),
                    "race between work-items");
    concluded(results, "case/a/later", "unknown");
    ck_assert(!blames(concluded(results, "case/a/listed", "unknown"), "ill-conditioned"));
    ck_assert_str_eq(get_string(concluded(results, "case/a/slight", "none"), "verdict"), "pass");
}
END_TEST
#endif

/* An optimizer takes x + 8 > x for true, and without one the sum wraps. */
TEST(no_device_is_blamed_for_an_int_that_overflows) {
    put_file("a.cl", "/*!\n[test]\nname: t\nglobal_size: 1 0 0\narg_out: 0 buffer int[1] 0\narg_in: 1 int "
                     "2147483644\n!*/\n"
                     "kernel void k(global int *out, int x) {\n    *out = x + 8 > x;\n}\n");
    assert_contains(shell("clgauge explain a.cl -o r.json").out, "2147483652");
    assert_location(concluded(load_json("r.json"), "case/a/t", "unknown"), "a.cl", 9, "x + 8");
}
