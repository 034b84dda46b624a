/* Every kind of argument, from a case file through the launch to the reproducer's C program. */
#include "tests/support/support.h"

#define assert_verdict(results, test, verdict, words)                                                        \
    do {                                                                                                     \
        const json_t *record = find_record(results, test, "", "", 1);                                        \
        ck_assert_msg(strcmp(get_string(record, "verdict"), verdict) == 0, "%s is %s: %s", test,             \
                      get_string(record, "verdict"), get_string(record, "reason"));                          \
        assert_contains(get_string(record, "reason"), words);                                                \
    } while (0)

/* Each is a fault in one kernel of the file, which passes as it is. */
static const struct {
    const char *test, *right, *wrong, *reason, *symptom;
} planted[] = {
    {"image", "x + 1, 0.5f", "x + 2, 0.5f", "of argument 0 (out)", "out[0]: got 153, want 51: WRONG"},
    {"volume", "9, 9, 9", "9, 9, 0", "of argument 0 (out)", "out[0]: got -2, want 22: WRONG"},
    {"struct", "steps++", "steps--", "of argument 0 (bodies)", "bodies[0].steps: got 0, want 2: WRONG"},
    {"alias", "tail\\[0\\]", "tail\\[1\\]", "argument 2 (sum) differs", "sum[0]: got 258, want 257: WRONG"},
    {"printf", "0) + 0.5f", "0) + 0.25f", "printf writes \"item 0: \\\"# 0.25", "item 1: \"# 1.25\""},
};

static struct outcome run_program(const char *directory) {
    const struct outcome built =
        shell("cd %s && cc -std=c99 -Wall -Wextra -Werror repro.c -o repro -lOpenCL", directory);
    assert_status(built, 0);
    return shell("cd %s && ./repro", directory);
}

TEST(each_kind_passes_fails_and_is_reproduced) {
    ck_assert_int_eq(shell("cp '%s' a.cl", project_path("ci/mutants/arguments.cl")).status, 0);
    const struct outcome healthy = shell("clgauge check a.cl --flags=none");
    assert_status(healthy, 0);
    assert_lacks(healthy.out, "item 0");
    assert_lacks(healthy.err, "item 0");
    for (size_t i = 0; i < COUNT_OF(planted); i++)
        ck_assert_int_eq(shell("sed -i 's/%s/%s/' a.cl", planted[i].right, planted[i].wrong).status, 0);
    const struct outcome checked = shell("clgauge check a.cl --flags=none -o r.json");
    assert_status(checked, 1);
    assert_contains(checked.out, "of pixel (0, 0) of argument 0");
    const json_t *results = load_json("r.json");
    for (size_t i = 0; i < COUNT_OF(planted); i++) {
        char *test = format("case/a/%s", planted[i].test);
        assert_verdict(results, test, "fail", planted[i].reason);
        const struct outcome written = shell("clgauge repro r.json %s -o %s", test, planted[i].test);
        assert_status(written, 0);
        const struct outcome faulty = run_program(planted[i].test);
        assert_status(faulty, 1);
        assert_contains(faulty.out, planted[i].symptom);
        ck_assert_int_eq(
            shell("sed -i 's/%s/%s/' %s/repro.c", planted[i].wrong, planted[i].right, planted[i].test).status,
            0);
        const struct outcome cured = run_program(planted[i].test);
        assert_status(cured, 0);
        free(test);
    }
}
END_TEST

TEST(memory_that_nothing_set_may_stay_so_but_is_no_input) {
    put_file("a.cl", "/*!\n[config]\nglobal_size: 2\n"
                     "[test]\nname: half\nkernel_name: set\narg_in: 0 buffer float[4] unset\narg_out: 0 "
                     "buffer float[4] 1 0 1 0\n"
                     "[test]\nname: all\nkernel_name: set\narg_out: 0 buffer float[4] 1 0 1 0\n"
                     "[test]\nname: set\nkernel_name: add\narg_in: 0 buffer float[4] repeat 2 unset 1 "
                     "3\narg_out: 0 buffer float[4] 3 0 3 0\n"
                     "[test]\nname: unset\nkernel_name: add\narg_in: 0 buffer float[4] repeat 0 unset "
                     "2\narg_out: 0 buffer float[4] 1 0 1 0\n"
                     "[test]\nname: union\nkernel_name: tag\narg_out: 0 buffer union[2] repeat 7 0\n!*/\n"
                     "kernel void set(global float *x) { x[2 * get_global_id(0)] = 1; }\n"
                     "kernel void add(global float *x) { x[2 * get_global_id(0)] += 1; }\n"
                     "typedef union { char c; short s; } either;\n"
                     "kernel void tag(global either *x) { x[get_global_id(0)].c = 7; }\n");
    const struct outcome checked = shell("clgauge check a.cl --flags=none -o r.json");
    assert_status(checked, 1);
    const json_t *results = load_json("r.json");
    assert_verdict(results, "case/a/half", "pass", "");
    assert_verdict(results, "case/a/all", "fail", "2 of the 4 values of argument 0 (x) are not set");
    assert_verdict(results, "case/a/set", "pass", "");
    assert_verdict(results, "case/a/unset", "fail", "");
    assert_verdict(results, "case/a/union", "pass", "");
}
END_TEST

TEST(a_header_that_misses_its_parameter_is_told_what_to_write) {
    static const char *const lines[][2] = {
        {"0 buffer float[4] random\narg_in: 1 struct 1 2 3", "write 'image TYPE VALUES"},
        {"0 image float random image_width 4\narg_in: 1 struct 1 2 3",
         "'image2d_t picture': give it that image_type"},
        {"0 struct 1\narg_in: 1 struct 1 2 3", "the kernel takes image2d_t"},
        {"0 image float random image_width 4 image_height 1\narg_in: 1 int3 1 2 3",
         "write 'struct' and a value"}};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        char *text = format("/*!\n[test]\narg_in: %s\n!*/\ntypedef struct { int a, b, c; } three;\n"
                            "kernel void k(read_only image2d_t picture, three t) {}\n",
                            lines[i][0]);
        put_file("a.cl", text);
        const struct outcome outcome = shell("clgauge check a.cl");
        assert_status(outcome, 2);
        assert_contains(outcome.err, lines[i][1]);
        free(text);
    }
}
END_TEST

TEST(a_reference_kernel_may_have_its_struct_in_double) {
    put_file("a.cl", "/*!\n[config]\nkernel_name: third\n[test]\nname: twin\nreference_kernel: wide_third\n"
                     "arg_in: 0 buffer struct[1] 7 1 0x20000000000001\narg_out: 0 buffer struct[1] oracle "
                     "tolerance 3 ulp\n!*/\n"
                     "typedef struct { char c; float x; long n; } narrow;\ntypedef struct { char c; double "
                     "x; long n; } wide;\n"
                     "kernel void third(global narrow *s) { s->x /= 3; s->n += s->c; }\n"
                     "kernel void wide_third(global wide *s) { s->x /= 3; s->n += s->c; }\n");
    const struct outcome outcome = shell("clgauge check a.cl --flags=none --save-outputs o -o r.json");
    assert_status(outcome, 0);
    const json_t *record = find_record(load_json("r.json"), "case/a/twin", "", "", 1);
    /* 1/3 lies a third of an ulp from the nearest float. */
    ck_assert_double_eq_tol(get_number(record, "max_ulp"), 1.0 / 3, 0.01);
    ck_assert_int_eq(shell("cp o/*device0*.npy got.npy && sed -i 's/oracle tol.*/file got.npy/' a.cl").status,
                     0);
    const struct outcome saved = shell("clgauge check a.cl --flags=none");
    assert_status(saved, 0);
    ck_assert_int_eq(
        shell("sed -i 's/file got.npy/8 0.33333334 0x20000000000008 tolerance 3 ulp/' a.cl").status, 0);
    const struct outcome one_off = shell("clgauge check a.cl --flags=none");
    assert_status(one_off, 1);
    assert_contains(one_off.out, "[0].c");
}
END_TEST

/* Without the sanitizer only the poison can tell: PoCL's local memory starts as zeros, which give 1. */
TEST(unset_local_memory_is_found_and_reproduced) {
    put_file("a.cl",
             "/*!\n[test]\nname: t\nglobal_size: 16\nlocal_size: 8\narg_out: 0 buffer float[16] repeat 1\n"
             "arg_in: 1 local float[8]\n!*/\nkernel void k(global float *out, local float *t) {\n"
             "    out[get_global_id(0)] = t[get_local_id(0)] + 1;\n}\n");
    const struct outcome checked = shell("clgauge check a.cl --flags=none --no-sanitizer -o r.json");
    assert_status(checked, 1);
    assert_verdict(load_json("r.json"), "case/a/t", "fail", "local memory that nothing has set");
    const struct outcome written = shell("clgauge repro r.json case/a/t -o bug");
    assert_contains(written.out, "The case shows the fault");
    const struct outcome faulty = run_program("bug");
    assert_status(faulty, 1);
    /* Each thread has local memory of its own, and any of them may get the kernel. */
    const struct outcome often = shell("for _ in $(seq 10); do POCL_MAX_PTHREAD_COUNT=16 bug/repro; done");
    assert_contains(often.out, "FAIL");
    assert_lacks(often.out, "PASS");
}
END_TEST

TEST(the_stimulus_tells_samplers_formats_and_offsets_apart) {
    static const char *const forms[][3] = {{"CLAMP", "RGBA", "0"},
                                           {"CLAMP_TO_EDGE", "RGBA", "0"},
                                           {"CLAMP", "BGRA", "0"},
                                           {"CLAMP", "RGBA", "128"}};
    struct text file = {0};
    text_add(&file, "/*!\n[config]\nglobal_size: 1\n");
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        text_add(&file,
                 "[test]\nname: t%zu\narg_in: 0 sampler normalized_coords 0 addressing_mode %s filter_mode "
                 "NEAREST\n"
                 "arg_in: 1 image uchar4 1 2 3 4 image_width 1 image_height 1 image_channel_order %s "
                 "image_channel_data_type UNORM_INT8\narg_in: 2 buffer int[64] repeat 7\n"
                 "arg_in: 3 alias 2 offset %s\narg_out: 4 buffer int[1] 7\n",
                 i, forms[i][0], forms[i][1], forms[i][2]);
    text_add(&file, "!*/\nkernel void k(sampler_t s, read_only image2d_t p, global int *a, global int *b, "
                    "global int *out) { *out = *b; }\n");
    put_file("a.cl", file.data);
    free(file.data);
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 0);
    const json_t *results = load_json("r.json");
    struct strings seen = {0};
    for (char name[] = "case/a/t0"; name[8] < '4'; name[8]++)
        ck_assert_msg(strings_add_new(&seen, get_string(find_record(results, name, "", "", 1), "stimulus")),
                      "%s", name);
    strings_free(&seen);
}
END_TEST
