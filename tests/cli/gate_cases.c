/* `check --baseline` on PoCL: users' files that are edited, moved, deleted and spelt in many ways. */
#include "tests/support/results_files.h"

#define CHECK "clgauge check --flags=none --baseline base.json "
#define RIGHT "out[i] = 1;"
#define WRONG "out[i] = 1.001f;"

static void put_case(const char *path, const char *expected, const char *body) {
    char *text = format("/*!\n[test]\nname: t\nkernel_name: k\nglobal_size: 4 0 0\n"
                        "arg_out: 0 buffer float[4] %s\n!*/\n"
                        "kernel void k(global float *out) { int i = get_global_id(0); %s }\n",
                        expected, body);
    shell("mkdir -p \"$(dirname %s)\"", path);
    put_file(path, text);
    free(text);
}

static const char *expect(int status, const char *command) {
    struct outcome run = shell("%s", command);
    assert_status(run, status);
    return run.out;
}

static size_t baseline_cells(void) {
    return json_array_size(json_object_get(load_json("base.json"), "results"));
}

static const struct {
    const char *expected, *before, *after;
    int status;
    const char *says;
} edits[] = {
    {"1 1 1 1", WRONG, "out[i + 0] = 1.001f;", 0, "1 known"},
    {"1 1 1 1", WRONG, "out[i] = 1.0001f;", 0, "1 known"},
    {"1 1 1 1", WRONG, "out[i] = 1.01f;", 1, "Worse: 1 worse fault."},
    {"1 1 1 1", WRONG, "out[i] = NAN;", 1, "0 -> 4 wrong or missing NaNs"},
    {"1 1 1 1", WRONG, WRONG "out[4] = 0;", 1, "new cause out-of-bounds-write"},
    {"oracle tolerance 1 ulp", RIGHT, "out[i] = NAN;", 1, "pass -> measured"},
    {"oracle", RIGHT, "out[i] = NAN;", 1, "0 -> 4 wrong or missing NaNs"},
};

TEST_EACH(an_edited_kernel_is_held_to_its_errors_and_causes, COUNT_OF(edits)) {
    put_case("a.cl", edits[_i].expected, edits[_i].before);
    expect(0, CHECK "a.cl --update-baseline");
    put_case("a.cl", edits[_i].expected, edits[_i].after);
    const char *out = expect(edits[_i].status, CHECK "a.cl");
    assert_contains(out, edits[_i].says);
}

TEST(files_of_one_name_stay_apart) {
    put_case("a/sum.cl", "1 1 1 1", WRONG);
    put_case("b/sum.cl", "1 1 1 1", RIGHT);
    expect(0, CHECK "a --update-baseline");
    expect(2, CHECK "b");
    expect(0, CHECK "b --update-baseline && cp base.json first.json");
    ck_assert_uint_eq(baseline_cells(), 2);
    expect(0,
           CHECK "a --strict && " CHECK "./b/ $PWD/a --strict --update-baseline && cmp base.json first.json");
    expect(0, "cd a && clgauge check . --flags=none --baseline ../base.json --update-baseline && "
              "cmp ../base.json ../first.json");
    put_case("b/sum.cl", "1 1 1 1", WRONG);
    expect(1, CHECK "b");
    expect(1, "rm b/sum.cl; " CHECK ".");
    expect(0, CHECK "a");
}

/* The baseline's spelling of the folder, as results files and the first release have it; then the check. */
static const char *const spellings[][2] = {
    {"k", CHECK "$PWD/k"},
    {"$PWD/k", CHECK "k"},
    {"./k/", CHECK "k/../k"},
    {"k", "ln -s k link; " CHECK "link"},
    {"k", "mv k moved; " CHECK "moved"},
    {"k", "cd k; clgauge check . --flags=none --baseline ../base.json"},
    {"$PWD/k", "mkdir copy; cp -r k base.json copy; cd copy; " CHECK "k"},
};

TEST_EACH(a_deleted_case_is_missed_however_its_folder_is_spelt, COUNT_OF(spellings)) {
    put_case("k/one.cl", "1 1 1 1", RIGHT);
    put_case("k/sub/two.cl", "1 1 1 1", RIGHT);
    ck_assert_int_eq(
        shell("clgauge check %s --flags=none -o base.json; rm -r k/sub", spellings[_i][0]).status, 0);
    const char *out = expect(1, spellings[_i][1]);
    assert_contains(out, "1 cell compared");
    assert_contains(out, "Missing cells: 1 cell");
}

TEST(an_update_keeps_the_cells_of_a_file_that_does_not_parse) {
    put_case("k/one.cl", "1 1 1 1", RIGHT);
    put_case("k/two.cl", "1 1 1 1", RIGHT);
    expect(0, CHECK "k --update-baseline && cp base.json first.json");
    put_case("k/two.cl", "1 1 one", RIGHT);
    expect(2, CHECK "k --update-baseline -o out.json");
    expect(0, "cmp base.json first.json");
    expect(0, "clgauge report out.json --format junit | grep '<error.*could not be checked'");
    expect(0, "rm k/two.cl; " CHECK "k --update-baseline");
    ck_assert_uint_eq(baseline_cells(), 1);
}

TEST(linked_folders_are_followed_and_loops_end) {
    put_case("k/one.cl", "1 1 1 1", RIGHT);
    put_case("far/two.cl", "1 1 1 1", RIGHT);
    put_case("beside.cl", "1 1 1 1", RIGHT);
    struct outcome run =
        shell("ln -s ../far k/far; ln -s ../k far/back; ln -s .. k/up; ln -s none k/dead; " CHECK
              "k --update-baseline");
    assert_status(run, 0);
    assert_contains(run.err, "k/dead is left out");
    ck_assert_uint_eq(baseline_cells(), 2);
    expect(1, "rm k/far; " CHECK "k");
}
