/* The work-group kernels: their answers, their plan, and planted faults. */
#include "harness/plan/family.h"
#include "suite/compiler/group.h"
#include "tests/support/support.h"

static const char *const paths[] = {"compiler/reductions.cl", "compiler/exchanges.cl", "compiler/control.cl",
                                    "compiler/atomics.cl"};

static const struct group_test *test_named(const char *name) {
    for (size_t f = 0; f < COUNT_OF(paths); f++)
        for (size_t t = 0; t < exact_file_at(paths[f])->count; t++)
            if (strcmp(exact_file_at(paths[f])->tests[t].name, name) == 0)
                return exact_file_at(paths[f])->tests[t].data;
    ck_abort_msg("no kernel %s", name);
    return NULL;
}

/* For a group of three with the inputs below and one round. 0: not written. */
static const struct {
    const char *name;
    uint32_t out[3];
} worked_answers[] = {
    {"max_tree", {10, 0, 0}},  {"sum_halving", {55, 0, 0}},     {"argmin", {1, 1, 1}},
    {"scan_tree", {5, 7, 16}}, {"sort_steps", {2, 5, 9}},       {"rotate_loop", {157, 71, 284}},
    {"async_copy", {9, 2, 5}}, {"atomic_ticket", {16, 17, 18}},
};

TEST_EACH(answers_match_worked_examples, COUNT_OF(worked_answers)) {
    static const uint32_t in[10] = {5, 2, 9, 1, 3, 4, 10, 6, 7, 8};
    uint32_t out[3] = {0};
    test_named(worked_answers[_i].name)
        ->answer(&(struct group){.size = 3, .count = 10, .rounds = 1, .in = in, .out = out});
    ck_assert_mem_eq(out, worked_answers[_i].out, sizeof out);
}

static struct strings planned_variants(const char *platform, enum depth depth, const char *pattern) {
    struct request request = request_default();
    request.settings.depth = depth;
    strings_add(&request.patterns, pattern);
    struct plan plan = {0};
    families_plan(&request, &(struct device){.platform = platform}, &plan);
    struct strings variants = {0};
    for (size_t j = 0; j < plan.job_count; j++)
        for (size_t c = 0; c < plan.jobs[j]->cell_count; c++)
            strings_add(&variants, plan.jobs[j]->cells[c].variant);
    plan_free(&plan);
    request_free(&request);
    return variants;
}

TEST(the_quick_family_and_each_standard_test_cover_the_sizes) {
    struct strings quick = planned_variants("Portable Computing Language", QUICK, "compiler"),
                   standard = planned_variants("Portable Computing Language", STANDARD, "compiler/argmin");
    static const char *const sizes[] = {"local=1", "local=2", "local=3", "local=7", "local=64", "local=max"};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        ck_assert_msg(strings_contain(&quick, sizes[i]) && strings_contain(&standard, sizes[i]), "%s",
                      sizes[i]);
    ck_assert(strings_contain(&quick, "local=3x5") && strings_contain(&quick, "local=2x3x4"));
    strings_free(&quick);
    strings_free(&standard);
}

TEST(a_driver_that_compiles_once_gets_every_size_at_quick_depth) {
    struct strings quick = planned_variants("Acme", QUICK, "compiler/scan_in_place");
    ck_assert(strings_contain(&quick, "local=33") && strings_contain(&quick, "local=max"));
    strings_free(&quick);
}

/* Two are left out: PoCL 3.1 and 5.0 miscompile max_tree, and 5.0 crashes on barrier_if. */
TEST(kernels_give_their_answers) {
    struct text names = {0};
    for (size_t f = 0; f < COUNT_OF(paths); f++)
        for (size_t t = 0; t < exact_file_at(paths[f])->count; t++)
            text_add(&names, " compiler/%s", exact_file_at(paths[f])->tests[t].name);
    struct outcome run = shell(
        "clgauge run %s --exclude compiler/max_tree --exclude compiler/barrier_if -o r.json", names.data);
    free(names.data);
    assert_status(run, 0);
    const json_t *record = find_record(load_json("r.json"), "compiler/scan_tree/u32", "local=max", "", 1);
    ck_assert_str_eq(get_string(record, "verdict"), "pass");
    ck_assert_int_ge(get_integer(record, "group_size"), 64);
    ck_assert_int_gt(get_integer(record, "inputs"), 12 * get_integer(record, "group_size"));
}

static void assert_cell(const json_t *results, const char *test, const char *verdict, const char *reason) {
    const json_t *record = find_record(results, test, "local=2", "", 1);
    ck_assert_str_eq(get_string(record, "verdict"), verdict);
    assert_contains(get_string(record, "reason"), reason);
    if (strcmp(verdict, "fail") == 0)
        ck_assert_str_ne(get_string(json_object_get(record, "worst"), "where"), "");
}

TEST(planted_faults_are_told_apart) {
    const char *file = "compiler/reductions.cl";
    edit_kernel(file, "left > 1;", "left > 2;");
    edit_kernel(file, "out[id] = place[0];", "if (id) out[id] = place[0];");
    edit_kernel(file, "out[id] = total;", "out[id] = total; if (!get_group_id(0)) out[-1] = 0;");
    edit_kernel(file, "out[id] = tree[id];", "no such statement;");
    assert_status(
        shell("clgauge run compiler/sum_halving compiler/argmin compiler/sum_serial compiler/scan_tree "
              "compiler/scan_in_place -o r.json"),
        1);
    const json_t *results = load_json("r.json");
    assert_cell(results, "compiler/sum_halving/u32", "fail", "has a wrong value");
    assert_cell(results, "compiler/argmin/u32", "fail", "unwritten output");
    assert_cell(results, "compiler/sum_serial/u32", "fail", "writes element -1 of out");
    assert_cell(results, "compiler/scan_tree/u32", "build-error", "the build failed");
    assert_cell(results, "compiler/scan_in_place/u32", "pass", "");
}

TEST(a_dropped_store_is_explained_as_an_unwritten_output) {
    edit_kernel("compiler/reductions.cl", "out[id] = total;", "if (get_group_id(0) != 1) out[id] = total;");
    assert_status(shell("clgauge explain compiler/sum_serial/u32 -o r.json"), 0);
    char *causes = json_line(json_object_get(
        find_record(load_json("r.json"), "compiler/sum_serial/u32", "local=2", "", 1), "causes"));
    ck_assert_str_eq(causes, "[\"unwritten-output\"]");
    free(causes);
}

TEST(a_cut_loop_fails_and_a_hang_is_one_cells_verdict) {
    const char *file = "compiler/control.cl";
    edit_kernel(file, "k < steps;", "k < steps && k < 65535;");
    edit_kernel(file, "out[id] = steps;",
                "out[id] = steps; while (size == 2) ((volatile global uint *)out)[id]++;");
    assert_status(shell("clgauge run compiler/barrier_while compiler/long_loop -o r.json"), 1);
    const json_t *results = load_json("r.json");
    assert_cell(results, "compiler/long_loop/u32", "fail", "has a wrong value");
    assert_cell(results, "compiler/barrier_while/u32", "timeout", "did not finish");
    ck_assert_str_eq(
        get_string(find_record(results, "compiler/barrier_while/u32", "local=64", "", 1), "verdict"), "pass");
}
