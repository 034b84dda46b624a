#include "tests/support/support.h"

#define BARRIER "barrier(CLK_LOCAL_MEM_FENCE);"
#define HEADER_LINES 10 /* before a kernel's body */

/* Two groups of four, unless `global` says more. The expected values bind nothing. */
static void put_case(const char *path, const char *body, const char *filling, int global) {
    const char *hole = strchr(body, '@');
    char *text =
        format("/*!\n[test]\nname: t\nglobal_size: %d 0 0\nlocal_size: 4 0 0\n"
               "arg_in: 0 buffer float[8] range 1 1\narg_out: 0 buffer float[8] repeat 0 tolerance 1e30\n"
               "arg_in: 1 buffer float[8] range 1 1\n!*/\n"
               "kernel void k(global float *out, global const float *in) { size_t i = get_global_id(0), "
               "me = get_local_id(0); local float t[4];\n%.*s%s%s\n}\n",
               global, (int)(hole - body), body, filling, hole + 1);
    put_file(path, text);
    free(text);
}

static const json_t *record_of(const char *test) {
    return find_record(load_json("r.json"), test, "", "", 1);
}

static const json_t *location(const json_t *record, size_t place) {
    return json_array_get(json_object_get(record, "locations"), place);
}

static void assert_cause(const json_t *record, const char *cause) {
    ck_assert_str_eq(get_string(record, "verdict"), "fail");
    ck_assert_uint_eq(json_array_size(json_object_get(record, "causes")), 1);
    ck_assert_pstr_eq(json_string_value(json_array_get(json_object_get(record, "causes"), 0)), cause);
}

/* @ stands for the faulty code, or for the sound. Oclgrind itself raises an alarm at the last three sound
 * ones. */
static const struct {
    const char *body, *faulty, *sound, *cause;
    int line;
    const char *words;
} twins[] = {
    {"t[me] = in[i];\n@\nout[i] = t[3 - me];", "", BARRIER, "data-race", 3, "no barrier"},
    {"if (me == 0)\nout[@] += in[i];", "0", "i", "data-race", 2, "another work-group"},
    {"float a[2] = {0};\na[me @] = 1;\nout[i] = a[0];", "", "% 2", "out-of-bounds-write", 2,
     "element 2 of an array of 2"},
    {"out[i] = in[i @];", "+ 5000000", "", "out-of-bounds-read", 1, "element 5000000 of argument 1 (in)"},
    {"if (@ > 0)\n" BARRIER "\nout[i] = 1;", "me", "get_group_id(0)", "divergent-barrier", 2, "only 3 of"},
    {"event_t e = async_work_group_copy(t, in, 4, 0);\n@;\nout[i] = 1;", "", "wait_group_events(1, &e)",
     "undefined", 4, "without waiting"},
    {"float a = 1, x;\nif (i > 3) x = a;\nout[i] = @;", "x", "select(0.0f, x, (int)(i > 3))", "uninitialized",
     3, "'x'"},
    {"local float4 v[4]; v[me] = 1;" BARRIER "\nv[me].x = 2;\nout[i] = v[me ^ 1].@;", "x", "y", "data-race",
     3, "local memory"},
    {"volatile global int *p = (volatile global int *)out;\nint old = *p;\n@;", "out[1] = old; atomic_inc(p)",
     "while (atomic_cmpxchg(p, old, old + 1) != old) old = *p", "data-race", 2, "element 0 of argument 0"},
};

TEST_EACH(a_fault_gets_its_line_and_its_twin_no_alarm, COUNT_OF(twins)) {
    put_case("faulty.cl", twins[_i].body, twins[_i].faulty, 8);
    put_case("sound.cl", twins[_i].body, twins[_i].sound, 8);
    const struct outcome outcome = shell("clgauge check faulty.cl sound.cl --flags=none -o r.json");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "Oclgrind watched 2 tests whole");
    const json_t *faulty = record_of("case/faulty/t"), *sound = record_of("case/sound/t");
    assert_cause(faulty, twins[_i].cause);
    assert_contains(get_string(faulty, "reason"), twins[_i].words);
    ck_assert_str_eq(get_string(location(faulty, 0), "file"), "faulty.cl");
    ck_assert_int_eq(get_integer(location(faulty, 0), "line"), HEADER_LINES + twins[_i].line);
    ck_assert_msg(strcmp(get_string(sound, "verdict"), "pass") == 0, "%s", get_string(sound, "reason"));
}
END_TEST

TEST(the_last_group_of_a_large_launch_is_watched_with_its_own_ids_and_lines) {
    put_file("pick.h", "float pick(const float *a, size_t j) {\n    return a[j];\n}\n");
    put_case("a.cl",
             "float a[2] = {0};\nif (i == @ && get_group_id(0) == get_num_groups(0) - 1) *out = pick(a, 2);",
             "get_global_size(0) - 1", 4000000);
    assert_status(shell("sed -i 's/^kernel/#include \"pick.h\"\\n&/' a.cl"), 0);
    const struct outcome outcome = shell("clgauge check a.cl --flags=none -o r.json");
    assert_contains(outcome.out, "pick.h:2: work-item 3999999 reads");
    assert_contains(outcome.out, "| return a[j];");
    assert_contains(outcome.out, "3 of the 1000000 work-groups");
    assert_cause(record_of("case/a/t"), "out-of-bounds-read");
}
END_TEST

TEST(a_later_stage_is_watched_with_the_results_of_the_earlier) {
    put_file("a.cl", "/*!\n[config]\nglobal_size: 2 0 0\nlocal_size: 1 0 0\n"
                     "[test]\nname: fill\nkernel_name: fill\narg_out: 0 buffer int[2] 1 1\n"
                     "[test]\nname: use\nkernel_name: use\narg_in: 0 buffer int[2] from \"fill\" 0\n"
                     "arg_in: 1 buffer int[2] 0 0\narg_out: 1 buffer int[2] 0 2\n!*/\n"
                     "kernel void fill(global int *out) { out[get_global_id(0)] = 1; }\n"
                     "kernel void use(global int *at, global int *out) { out[at[get_global_id(0)]]++; }\n");
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    assert_cause(record_of("case/a/use"), "data-race");
    assert_contains(get_string(record_of("case/a/use"), "reason"), "element 1 of argument 1");
}
END_TEST

TEST(without_oclgrind_it_says_what_to_install) {
    put_case("a.cl", "out[i] = @;", "1", 8);
    const struct outcome outcome = shell("CLGAUGE_OCLGRIND= clgauge check a.cl --flags=none -o r.json");
    assert_status(outcome, 0);
    assert_contains(outcome.out, "Not covered by the sanitizer");
    const json_t *coverage = json_object_get(record_of("case/a/t"), "sanitizer");
    ck_assert_int_eq(get_integer(coverage, "groups"), 0);
    assert_contains(get_string(coverage, "reason"), "apt-get install oclgrind");
}
END_TEST

/* Reading before the barrier and overwriting after it needs no fence. */
TEST(a_barrier_without_the_global_fence_is_a_warning_while_results_are_right) {
    static const char body[] = "@\nfloat x = out[i ^ 1];" BARRIER "\nout[i] = x;";
    put_case("lacking.cl", body, "out[i] = 0;" BARRIER, 8);
    put_case("sound.cl", body, "", 8);
    assert_status(shell("sed 's/repeat 0 tolerance 1e30/repeat 9/' lacking.cl > wrong.cl"), 0);
    assert_status(shell("clgauge check lacking.cl sound.cl wrong.cl --flags=none -o r.json"), 1);
    ck_assert_str_eq(get_string(record_of("case/lacking/t"), "verdict"), "pass");
    assert_contains(get_string(record_of("case/lacking/t"), "note"), "lacking.cl:12: data race");
    ck_assert_str_eq(get_string(record_of("case/sound/t"), "note"), "");
    assert_cause(record_of("case/wrong/t"), "data-race");
}
END_TEST

TEST(two_calls_of_a_helper_are_two_barriers) {
    put_case("faulty.cl", "t[me] = in[i];\nif (@ < 2) meet(); else meet();\nout[i] = t[3 - me];", "me", 8);
    put_case("sound.cl", "t[me] = in[i];\nif (@ < 1) meet(); else meet();\nout[i] = t[3 - me];",
             "get_group_id(0)", 8);
    assert_status(shell("sed -i 's/^kernel/void meet(void) { " BARRIER " }\\n&/' faulty.cl sound.cl && "
                        "clgauge check faulty.cl sound.cl --flags=none -o r.json"),
                  1);
    assert_cause(record_of("case/faulty/t"), "divergent-barrier");
    ck_assert_str_eq(get_string(record_of("case/sound/t"), "verdict"), "pass");
}

/* The expected value is out of reach in the first test, and any value will do in the second. */
static const struct {
    const char *input, *parameter, *value, *cause, *words;
} doubts[] = {
    {"buffer float[8] repeat 1", "global const char *in", "*(global const float *)(in + 2)", "undefined",
     "not aligned"},
    {"image float4 repeat 1 image_width 2 image_height 2", "read_only image2d_t in",
     "read_imagef(in, (int2)(2, 0)).x", "out-of-bounds-read", "outside of an image"},
    {"image float4 repeat 1 image_width 2 image_height 2", "read_only image2d_t in",
     "read_imagef(in, CLK_ADDRESS_NONE | CLK_FILTER_NEAREST, (int2){0, 2}).x", "out-of-bounds-read",
     "outside of an image"},
    {"image float4 repeat 1 image_width 2 image_height 2", "read_only image2d_t in",
     "read_imagef(in, CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST, (int2)(0, 2)).x"},
};

TEST_EACH(a_doubt_counts_where_the_result_is_wrong, COUNT_OF(doubts)) {
    char *text = format("/*!\n[config]\nkernel_name: k\nglobal_size: 1 0 0\n"
                        "[test]\nname: wrong\narg_out: 0 buffer int[1] 7\narg_in: 1 %s\n"
                        "[test]\nname: right\narg_out: 0 buffer int[1] 0\narg_in: 1 %s\n!*/\n"
                        "kernel void k(global int *out, %s) {\n*out = %s == 12345;\n}\n",
                        doubts[_i].input, doubts[_i].input, doubts[_i].parameter, doubts[_i].value);
    put_file("a.cl", text);
    free(text);
    assert_status(shell("clgauge check a.cl --flags=none -o r.json"), 1);
    const json_t *wrong = record_of("case/a/wrong"), *right = record_of("case/a/right");
    ck_assert_str_eq(get_string(right, "verdict"), "pass");
    ck_assert_int_eq(get_integer(json_object_get(right, "sanitizer"), "groups"), 1);
    if (!doubts[_i].cause) {
        ck_assert_ptr_null(json_object_get(wrong, "causes"));
        return;
    }
    assert_cause(wrong, doubts[_i].cause);
    ck_assert_int_eq(get_integer(location(wrong, 0), "line"), 15);
    assert_contains(get_string(right, "note"), doubts[_i].words);
}
