/* A crash, a hang or a broken driver costs the guilty cell alone. */
#include "tests/support/support.h"

#define CELLS                                                                                                \
    "math/add/f32 math/subtract/f32 math/multiply/f32 --flags=none --flags=-DBAD --widths 1 --inputs 3000"

static void spoil_subtraction(const char *expression) {
    char *both = format(
        "float endless(volatile global const uchar *p) { while (p[0] == p[0]); return 0; }\n"
        "#ifdef BAD\n#define op_subtract(x, y) %s\n#else\n#define op_subtract(x, y) ((x) - (y))\n#endif",
        expression);
    edit_kernel("sweep/operators.cl", "#define op_subtract(x, y) ((x) - (y))", both);
    free(both);
}

static const char *const faults[][3] = {
    {"(*(volatile global float *)(size_t)(plane & 8) = 0)", "crash", "signal"},
    {"endless(in)", "timeout", "did not finish"},
    {"no_such_function(x)", "build-error", "no_such_function"},
};

TEST_EACH(only_the_guilty_cell_suffers, COUNT_OF(faults)) {
    spoil_subtraction(faults[_i][0]);
    struct outcome run = shell("clgauge run " CELLS " -o r.json");
    assert_status(run, 1);
    const json_t *results = load_json("r.json"), *records = json_object_get(results, "results"),
                 *guilty = find_record(results, "math/subtract/f32", "", "-DBAD", 1);
    ck_assert_str_eq(get_string(guilty, "verdict"), faults[_i][1]);
    assert_contains(get_string(guilty, "reason"), faults[_i][2]);
    ck_assert_int_eq(get_integer(guilty, "deadline"), strcmp(faults[_i][1], "timeout") == 0 ? 2 : 0);
    ck_assert_uint_eq(json_array_size(records), 6);
    for (size_t i = 0; i < 6; i++)
        if (json_array_get(records, i) != guilty)
            ck_assert_str_eq(get_string(json_array_get(records, i), "verdict"), "pass");
}
END_TEST

TEST(what_a_driver_prints_stays_out) {
    spoil_subtraction("((i == 0 ? printf(\"chatter\\n\") : 0), (x) - (y))");
    struct outcome run = shell("clgauge run " CELLS " -o r.json && cat r.json");
    assert_status(run, 0);
    assert_lacks(run.out, "chatter");
}
END_TEST

TEST(an_interrupt_keeps_the_results_and_leaves_no_process) {
    spoil_subtraction("endless(in)");
    struct outcome run = shell(
        "env --default-signal=INT clgauge run " CELLS " --timeout 200 -o r.json >table & run=$!\n"
        "until grep -q math/add table; do sleep 0.1; done\n"
        "workers=$(cat /proc/$run/task/*/children); kill -INT $run; wait $run; status=$?\n"
        "for worker in $workers; do [ -d /proc/$worker ] && echo left || echo gone; done; exit $status");
    assert_status(run, 2);
    assert_contains(run.out, "gone");
    assert_lacks(run.out, "left");
    const json_t *results = load_json("r.json");
    ck_assert(!get_bool(json_object_get(results, "run"), "complete"));
    ck_assert_str_eq(get_string(find_record(results, "math/add/f32", "", "", 1), "verdict"), "pass");
}
END_TEST

TEST(a_broken_driver_is_one_line) {
    struct outcome run =
        shell("cp -r \"$OCL_ICD_VENDORS\" vendors && echo libmissing.so >vendors/a.icd && : >vendors/b.icd &&"
              "OCL_ICD_VENDORS=vendors clgauge run " CELLS " -o r.json");
    assert_status(run, 0);
    assert_contains(run.out, "a.icd is left out");
    ck_assert_uint_eq(json_array_size(json_object_get(load_json("r.json"), "driver_errors")), 2);
}
END_TEST
