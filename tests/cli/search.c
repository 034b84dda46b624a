/* The search for the worst case, on faults that are planted in the sweep's kernel. */
#include <math.h>

#include "tests/support/support.h"

static const char *const ONE_CELL = "--flags=none --widths 1 --inputs 3072";

/* `change` is OpenCL C that may alter the result z of the operands x and y. */
static void plant(const char *change) {
    char *text = format(
        "OPERATIONS;\n    double x = ((global const double *)in)[i], y = x, z = ((global double *)out)[i];\n"
        "    if (TWO) y = ((global const double *)(in + plane))[i];\n"
        "    if (which == 0) { %s; ((global double *)out)[i] = z; }",
        change);
    edit_kernel("sweep/kernel.cl", "OPERATIONS;", text);
    free(text);
}

static void plant_in(int operands, const char *change) {
    plant(change);
    edit_kernel("sweep/kernel.cl", "if (TWO)", operands == 2 ? "if (1)" : "if (0)");
}

static json_t *search_record(const char *file, const char *test) {
    return find_record(load_json(file), test, "search", "", 1);
}

static double operand_of(const json_t *record, size_t k) {
    return strtod(
        json_string_value(json_array_get(json_object_get(json_object_get(record, "worst"), "args"), k)),
        NULL);
}

/* The planted error rises by 4 ulps for each halving of the distance from 1.2345, from 2^-6 up to 2^-31. So
 * 100 ulps are within one part in 2^31, which 600,000 samples would miss. */
TEST(it_climbs_to_a_narrow_peak_and_repeats_exactly) {
    plant_in(
        1,
        "if (fabs(x - 1.2345) < 0x1p-6) z = as_double(as_long(z) + 4 * (-6 - max(ilogb(x - 1.2345), -31)))");
    assert_status(shell("clgauge run math/log/f64 %s --search 600000 --threads 1 -o one.json", ONE_CELL), 1);
    assert_status(
        shell("CLGAUGE_AS_GPU=1 clgauge run math/log/f64 %s --search 600000 --threads 3 -o two.json",
              ONE_CELL),
        1);
    const json_t *one = search_record("one.json", "math/log/f64"),
                 *two = search_record("two.json", "math/log/f64");
    ck_assert_double_eq_tol(json_number_value(json_object_get(one, "max_ulp")), 100.5, 1);
    ck_assert_double_eq_tol(operand_of(one, 0), 1.2345, 0x1p-30);
    ck_assert_int_eq(json_integer_value(json_object_get(one, "inputs")), 600000);
    ck_assert_ptr_null(json_object_get(one, "all_inputs"));
    ck_assert(json_equal(json_object_get(one, "worst"), json_object_get(two, "worst")));
    ck_assert_str_eq(get_string(one, "digest"), get_string(two, "digest"));
}
END_TEST

/* No slope leads to this one: it lies on the curve where the result becomes subnormal. */
TEST(it_aims_at_the_brink_of_underflow_and_repro_shows_what_it_found) {
    plant_in(2, "if (x > 1.25 && x < 1.5 && z < 0x1p-1022 && z > 0x1.fep-1023) z = 0");
    const struct outcome run = shell("clgauge run math/pow/f64 %s --search 2000000 -o run.json", ONE_CELL);
    assert_status(run, 1);
    assert_contains(run.out, "--search 2000000");
    const json_t *record = search_record("run.json", "math/pow/f64");
    ck_assert_str_eq(get_string(record, "verdict"), "fail");
    ck_assert_double_eq_tol(operand_of(record, 1) * log2(operand_of(record, 0)), -1022, 0.01);
    const struct outcome repro = shell("clgauge repro run.json -o found");
    assert_status(repro, 0);
    assert_lacks(repro.err, "cannot");
}
END_TEST

TEST(only_what_cannot_be_enumerated_is_searched) {
    const char *tests =
        "math/fmax/f32 math/fabs/f32 math/fabs/f64 integer/abs/i64 --flags=none --widths 1 --inputs 96";
    const char *searched =
        "grep -o 'math/[a-z0-9/]*\",\"variant\":\"search\",\"device' run.json | cut -d'\"' -f1";
    ck_assert_str_eq(shell("clgauge run %s --depth standard -o run.json >log; %s", tests, searched).out,
                     "math/fabs/f64\nmath/fmax/f32\n");
    assert_status(shell("clgauge run %s --depth standard --search 0 --baseline run.json", tests), 0);
    ck_assert_str_eq(
        shell("clgauge run %s --depth standard --search 0 -o run.json >log; %s", tests, searched).out, "");
    assert_status(shell("clgauge run %s --search -1", tests), 2);
}
END_TEST

/* The earlier driver's search came upon a fault at one input. It is still there, and this search misses it.
 */
TEST(a_fault_is_not_called_fixed_because_a_search_missed_it) {
    plant_in(1, "if (x == 0x1.23456789abcdep+1) z = 10");
    assert_status(shell("clgauge run math/log/f64 %s --search 30000 -o new.json", ONE_CELL), 0);
    json_t *old = load_json("new.json"), *record = find_record(old, "math/log/f64", "search", "", 1);
    json_t *found = json_pack("{s:s, s:s, s:i, s:f, s:f, s:s, s:{s:[s], s:s, s:s}}", "verdict", "fail",
                              "failure_kind", "over-limit", "failures", 5, "max_ulp", 1e17, "limit_used",
                              1e17 / 3, "digest", "0123456789abcdef", "worst", "args", "0x1.23456789abcdep+1",
                              "got", "0x1.4p+3", "want", "0x1.a4ep-1");
    json_object_update_new(record, found);
    json_dump_file(old, "old.json", 0);
    assert_contains(shell("OCL_ICD_VENDORS=$PWD/none clgauge diff old.json new.json --json").out,
                    "\"fixed\"");
    const struct outcome diff = shell("clgauge diff old.json new.json --json");
    assert_status(diff, 0);
    assert_lacks(diff.out, "\"fixed\"");
    assert_contains(diff.out, "other-failure");
    assert_status(
        shell("clgauge run math/log/f64 %s --search 30000 --baseline old.json -o gated.json", ONE_CELL), 0);
    const json_t *gated = search_record("gated.json", "math/log/f64");
    ck_assert_str_eq(get_string(gated, "baseline"), "known");
    ck_assert_double_eq(operand_of(gated, 0), 0x1.23456789abcdep+1);
}
END_TEST

/* The search finds a NaN while a driver gives many. The next driver gives just that one, and only beside
 * its like: it raises no error in ulps, and no search finds it. */
TEST(a_baseline_keeps_trying_an_input_that_only_an_earlier_driver_led_to) {
    const char *run = "clgauge run math/log/f64 --flags=none --widths 1 --inputs 96 --search 30000";
    plant_in(1, "if (x > 2 && x < 0x1p1000 && as_long(x) % 1000 == 77) z = NAN");
    assert_status(shell("%s --baseline base.json --update-baseline -o first.json", run), 0);
    const double found = operand_of(search_record("first.json", "math/log/f64"), 0);
    char *one = format("x == %a && ((global const double *)in)[i ^ 1] == x", found);
    edit_kernel("sweep/kernel.cl", "as_long(x) % 1000 == 77", one);
    free(one);
    assert_status(shell("%s --baseline base.json --update-baseline", run), 0);
    const struct outcome again = shell("%s --baseline base.json -o again.json", run);
    assert_lacks(again.out, "fixed");
    ck_assert_str_eq(get_string(search_record("again.json", "math/log/f64"), "baseline"), "known");
    assert_contains(shell("clgauge report again.json --format faults").out, "--baseline base.json");
    const struct outcome repro = shell("clgauge repro again.json -o found");
    assert_status(repro, 0);
    assert_contains(repro.out, "The case shows the fault");
}
END_TEST

/* The peak is there under every flag, and the slope that leads to it only with the optimizer. */
TEST(a_flag_is_no_cure_for_leading_the_search_elsewhere) {
    plant_in(1, "long steps = 4 * (-3 - max(ilogb(x - 1.2345), -24));\n"
                "#ifndef __OPTIMIZE__\n steps = steps == 84 ? steps : 0;\n#endif\n"
                "if (fabs(x - 1.2345) < 0x1p-3) z = as_double(as_long(z) + steps)");
    const char *cell = "math/log/f64 --widths 1 --inputs 1 --search 200000";
    assert_status(shell("clgauge run %s --flags=-cl-opt-disable", cell), 0);
    const struct outcome explained = shell("clgauge explain %s --flags=none -v", cell);
    assert_contains(explained.out, "No setting gives a result that does not fail");
}
END_TEST

TEST(a_search_in_one_column_does_not_make_a_flag_look_better) {
    plant_in(1, "if (x > 2 && x < 0x1p1000 && as_long(x) % 1000 == 77) z = as_double(as_long(z) + 2)");
    const struct outcome run = shell("clgauge run math/log/f64 --widths 1 --inputs 1 --search 30000");
    assert_status(run, 0);
    assert_contains(run.out, "without the search");
}
END_TEST

TEST(a_quick_run_tries_the_hard_inputs) {
    plant_in(2, "if (x == 0x1.ff8d9c7330fd1p-1 && y == 0x1.8c2c0af1d88ccp+19) z = 0");
    assert_status(shell("clgauge run math/pow/f64 %s --seed 9 -o run.json", ONE_CELL), 1);
    const json_t *record = find_record(load_json("run.json"), "math/pow/f64", "", "", 1);
    ck_assert_int_eq(json_integer_value(json_object_get(record, "failures")), 1);
}
END_TEST
