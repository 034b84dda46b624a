/* docs/results.schema.json, against what every family and command writes. */
#include "harness/record/fold.h"
#include "tests/support/results_files.h"

/* The system's Python is the one that has the python3-jsonschema package. */
static struct outcome validate(const char *files) {
    return shell("/usr/bin/python3 '%s' '%s' %s", project_path("tests/support/validate.py"),
                 project_path("docs/results.schema.json"), files);
}

static void assert_valid(const char *files) {
    struct outcome validation = validate(files);
    assert_status(validation, 0);
}

static void assert_has_verdicts(const char *path, const char *verdicts) {
    ck_assert_str_eq(
        shell("grep -o '\"verdict\":\"[a-z-]*' %s | cut -d '\"' -f 4 | sort -u | xargs", path).out, verdicts);
}

#define SAMPLE                                                                                               \
    "math/frexp/f32 math/native_exp/f32 convert/int_rtn/f32 integer/abs/i8 relational/isless/f32 "           \
    "probe/contraction/f32 compiler/sum_serial workload/dot/f32 image/query subgroup/ids/u32 "               \
    "workgroup/vote/i32 atomic/fetch/i32 vector/cast/i8 layout/size/u32 printf/signed/i8"

TEST(every_family_is_valid) {
    const char *families = "| cut -d / -f 1 | sort -u";
    ck_assert_str_eq(shell("clgauge list " SAMPLE " %s", families).out,
                     shell("clgauge list %s", families).out);
    ck_assert_int_lt(shell("clgauge run " SAMPLE " --flags=none --widths 1 -o run.json").status, 2);
    ck_assert_int_eq(shell("clgauge merge run.json --compact -o compact.json").status, 0);
    assert_valid("run.json compact.json");
}
END_TEST

TEST(shards_baselines_and_lost_drivers_are_valid) {
    struct outcome runs = shell("export OCL_ICD_FILENAMES=libabsent.so; "
                                "run='clgauge run compiler/sum_serial --baseline base.json'; "
                                "$run --update-baseline --flaky compiler && $run --shard 1/2 -o 1.json && "
                                "$run --shard 2/2 -o 2.json && sed -i 's/\"host\":\"/&other/' 2.json && "
                                "clgauge merge 1.json 2.json -o merged.json");
    assert_status(runs, 0);
    json_t *merged = load_json("merged.json");
    ck_assert(json_object_get(json_object_get(merged, "run"), "shards"));
    ck_assert_uint_eq(json_array_size(json_object_get(merged, "driver_errors")), 1);
    assert_valid("base.json 1.json merged.json");
}
END_TEST

static void put_case(const char *path, const char *expected, const char *body) {
    char *text = format(
        "/*!\n[test]\nname: t\nkernel_name: k\nglobal_size: 1 0 0\narg_out: 0 buffer float[1] %s\n!*/\n"
        "kernel void k(global float *out) { %s }\n",
        expected, body);
    put_file(path, text);
    free(text);
}

TEST(check_explain_stress_and_fuzz_are_valid) {
    put_case("measured.cl", "oracle", "out[0] = 1.0f / 3;");
    put_case("wrong.cl", "2", "out[0] = 1;");
    put_case("broken.cl", "2", "out[0] = undeclared;");
    put_case("trap.cl", "2", "__builtin_trap();");
    ck_assert_int_eq(shell("clgauge check . --flags=none -o check.json").status, 1);
    assert_has_verdicts("check.json", "build-error crash fail measured\n");
    ck_assert_int_eq(shell("clgauge explain wrong.cl -o explain.json").status, 0);
    ck_assert_int_eq(shell("clgauge stress --processes 1 --seconds 0.1 --memory 16M -o stress.json").status,
                     0);
    ck_assert_int_lt(shell("clgauge fuzz --count 1 -o fuzz.json").status, 2);
    assert_valid("check.json explain.json stress.json fuzz.json");
}
END_TEST

#define HASHES "'digest':'0123456789abcdef','stimulus':'0123456789abcdef',"

TEST(folded_and_published_files_are_valid) {
    struct text records = {0};
    for (int i = 0; i < FOLD_FROM; i++)
        text_add(&records, "%s{" HASHES "'flags':'-DA=%d'}", i ? "," : "", i);
    put_results("whole", "", "{}", records.data);
    free(records.data);
    struct outcome files =
        shell("clgauge merge whole --compact -o folded.json && grep -q flag_names folded.json && "
              "find '%s' '%s' -name '*.json' -exec ln -sb {} . ';'",
              project_path("ci/baselines"), project_path("reports"));
    assert_status(files, 0);
    assert_valid("*.json*");
}
END_TEST

static const char *const faults[][2] = {
    {"'verdict':'good'", "results/0/verdict"},  {"'verdict':'fail'", "'reason' is a required"},
    {"'flags':['none']", "results/0/flags"},    {"'width':5", "results/0/width"},
    {"'variant':null", "'variant' is a requi"}, {"'worst':{'args':[1.5]}", "results/0/worst/args/0"},
    {"'digest':'d'", "results/0/digest"},       {"'causes':['fate']", "results/0/causes/0"},
};

TEST(the_schema_refuses_what_is_wrong) {
    put_results("good", "", "{}", "{" HASHES "'a_later_field':1}");
    assert_valid("good");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        char *path = format("%zu.json", i), *record = format("{" HASHES "%s}", faults[i][0]);
        put_results(path, "", "{}", record);
        free(path);
        free(record);
    }
    struct outcome validation = validate("*.json");
    assert_status(validation, 1);
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        assert_contains(validation.out, faults[i][1]);
}
END_TEST
