/* --baseline and --update-baseline on PoCL. The driver "changes" by edits to the baseline or to a kernel. */
#include "tests/support/results_files.h"

#define RUN "clgauge run compiler/sum_serial compiler/argmin "
#define GATE RUN "--baseline base.json "
#define TWINS "POCL_DEVICES='pthread pthread' "
#define SUM "compiler/sum_serial/u32"
#define SUM_CELL(results) find_record(results, SUM, "local=2", "", 1)

static json_t *record_baseline(void) {
    struct outcome run = shell(GATE "--update-baseline");
    assert_status(run, 0);
    return load_json("base.json");
}

static void break_the_sum(void) {
    edit_kernel("compiler/reductions.cl", "total = 0;", "total = 1;");
}

static json_t *first_device(const json_t *results) {
    return json_array_get(json_object_get(results, "devices"), 0);
}

static void add_copy(json_t *results, const char *list, const json_t *original, const char *fields) {
    json_t *copy = json_deep_copy(original);
    override(copy, fields);
    json_array_append_new(json_object_get(results, list), copy);
}

/* Runs against the edited baseline, and checks the status and the mark of the sum's cell. */
static const char *gate(const json_t *baseline, const char *options, int status, const char *mark) {
    save_json("base.json", baseline);
    struct outcome run = shell(GATE "-o out.json %s", options);
    assert_status(run, status);
    ck_assert_str_eq(get_string(SUM_CELL(load_json("out.json")), "baseline"), mark);
    return run.out;
}

TEST(failures_are_new_known_worse_or_fixed) {
    json_t *healthy = record_baseline();
    assert_contains(gate(healthy, "--strict", 0, ""), "No changes in 4 cells.");
    break_the_sum();
    assert_contains(gate(healthy, "", 1, "new"), "new: the sum_serial kernel");
    json_t *broken = record_baseline();
    assert_contains(gate(broken, "", 0, "known"), "2 known");
    override(SUM_CELL(broken), "'failures':1");
    assert_contains(gate(broken, "", 1, "worse"), "Faults that got worse");
    unsetenv("CLGAUGE_KERNELS");
    assert_contains(gate(broken, "", 0, "fixed"), "2 fixed");
    override(SUM_CELL(healthy), "'digest':'0'");
    gate(healthy, "", 0, "");
    gate(healthy, "--strict", 1, "worse");
}
END_TEST

TEST(flaky_cells_never_count_and_keep_their_mark) {
    ck_assert_int_eq(shell(GATE "--update-baseline --flaky '*/sum_serial'").status, 0);
    break_the_sum();
    gate(load_json("base.json"), "--strict", 0, "flaky");
    json_t *updated = record_baseline();
    ck_assert(get_bool(SUM_CELL(updated), "flaky"));
    ck_assert_str_eq(get_string(SUM_CELL(updated), "verdict"), "pass");
    ck_assert(!get_bool(find_record(updated, "compiler/argmin/u32", "local=2", "", 1), "flaky"));
}
END_TEST

TEST(an_update_is_repeatable_and_keeps_cells_that_were_not_run) {
    record_baseline();
    ck_assert_int_eq(
        shell("cp base.json first.json && " GATE "--update-baseline && cmp base.json first.json").status, 0);
    ck_assert_int_eq(shell("grep -e _ns -e started -e memory\\\":[0-9]\\\\{10\\\\} base.json").status, 1);
    ck_assert_int_eq(shell(RUN "-o full.json && clgauge merge full.json --compact | cmp - base.json").status,
                     0);
    ck_assert_int_eq(shell("clgauge diff base.json full.json --strict").status, 0);
    const char *narrow = "clgauge run compiler/argmin --baseline base.json";
    ck_assert_int_eq(shell("%s && %s --update-baseline && cmp base.json first.json", narrow, narrow).status,
                     0);

    struct outcome run = shell("%s --update-baseline --seed 2", narrow);
    assert_status(run, 2);
    assert_contains(run.err, "the seeds differ");
    ck_assert_int_eq(shell("clgauge run compiler/argmin compiler/sum_halving --baseline base.json "
                           "--update-baseline --seed 2")
                         .status,
                     2);
    ck_assert_int_eq(shell("cmp base.json first.json").status, 0);
    ck_assert_int_eq(shell(GATE "--update-baseline --seed 2 && " GATE "--seed 2 --strict").status, 0);
}
END_TEST

TEST(only_a_cell_that_was_asked_for_can_vanish) {
    json_t *baseline = record_baseline();
    add_copy(baseline, "results", SUM_CELL(baseline), "'test':'compiler/elsewhere/u32'");
    add_copy(baseline, "results", SUM_CELL(baseline), "'flags':'-cl-mad-enable'");
    add_copy(baseline, "results", SUM_CELL(baseline), "'variant':'wide','width':16");
    gate(baseline, "", 0, "");
    add_copy(baseline, "results", SUM_CELL(baseline), "'variant':'ghost'");
    assert_contains(gate(baseline, "", 1, ""), "Missing cells: 1 cell");
    const json_t *summary = json_object_get(json_object_get(load_json("out.json"), "run"), "baseline");
    ck_assert_uint_eq(json_array_size(json_object_get(summary, "missing")), 1);
    gate(baseline, "--seed 2", 1, "");
    ck_assert_uint_eq(json_array_size(json_object_get(record_baseline(), "results")), 4 + 3);
}
END_TEST

TEST(an_absent_device_fails_unless_it_is_left_out) {
    static const char gpu[] = "'id':1,'name':'Acme 100','platform':'Acme CL','type':'gpu','uuid':null";
    json_t *baseline = record_baseline();
    add_copy(baseline, "devices", first_device(baseline), gpu);
    add_copy(baseline, "results", SUM_CELL(baseline), "'device':1");
    assert_contains(gate(baseline, "", 1, ""), "Acme 100");
    gate(baseline, "--device cpu", 0, "");
    ck_assert_int_eq(shell(GATE "--update-baseline").status, 1);
    ck_assert_uint_eq(json_array_size(json_object_get(load_json("base.json"), "devices")), 2);

    put_results("gpu.json", "", "{}", "{'test':'" SUM "','variant':'local=2'}");
    assert_contains(gate(load_json("gpu.json"), "", 1, ""), "is absent");
    gate(load_json("gpu.json"), "--device 0", 1, "");
}
END_TEST

TEST(one_entry_serves_every_device_of_its_model) {
    break_the_sum();
    record_baseline();
    struct outcome run = shell(TWINS GATE "--strict");
    assert_status(run, 0);
    assert_contains(run.out, "4 known");
    ck_assert_int_eq(shell(TWINS GATE "--device 1").status, 0);
    ck_assert_int_eq(
        shell("cp base.json one.json && " TWINS GATE "--update-baseline && cmp base.json one.json").status,
        0);
    ck_assert_int_eq(shell("rm base.json && " TWINS GATE "--update-baseline").status, 0);
    ck_assert_int_eq(shell(GATE).status, 1);
}
END_TEST

TEST(another_cpu_is_held_to_the_same_numbers) {
    break_the_sum();
    json_t *broken = record_baseline();
    override(first_device(broken), "'name':'pthread-skylake-avx512-Xeon','uuid':null");
    gate(broken, "--strict", 0, "known");
    override(SUM_CELL(broken), "'failures':1");
    gate(broken, "", 1, "worse");
    override(SUM_CELL(broken), "'variant':'local=1024'");
    assert_contains(gate(broken, "", 1, "new"), "Missing cells");
}
END_TEST

TEST(what_cannot_be_compared_is_undecided_in_junit_too) {
    break_the_sum();
    gate(record_baseline(), "--seed 2", 2, "");
    assert_contains(shell("clgauge report out.json --format junit | grep '<error'").out, "the seeds differ");
    struct outcome run = shell("clgauge run compiler/sum_halving --baseline base.json -o out.json");
    assert_status(run, 2);
    assert_contains(run.err, "no cell in common");
    assert_contains(shell("clgauge report out.json --format junit | grep '<error'").out, "no cell in common");
}
END_TEST

TEST(a_shard_may_have_no_cell_of_the_baseline) {
    ck_assert_int_eq(shell("clgauge run compiler/argmin --baseline base.json --update-baseline").status, 0);
    ck_assert_int_eq(shell("for i in 1 2; do clgauge run compiler/argmin compiler/long_loop --shard $i/2 "
                           "--baseline base.json || exit; done")
                         .status,
                     0);
}
END_TEST

TEST(updates_at_once_keep_each_others_cells) {
    struct outcome run = shell("for t in argmin sum_serial sum_halving; do "
                               "clgauge run compiler/$t --baseline base.json --update-baseline & done; wait");
    assert_status(run, 0);
    ck_assert_uint_eq(json_array_size(json_object_get(load_json("base.json"), "results")), 6);
    ck_assert_str_eq(shell("ls base*").out, "base.json\n");
}
END_TEST

static const char *const refused[][2] = {
    {"--baseline none.json", "--update-baseline creates it"},
    {"--update-baseline", "needs --baseline"},
    {"--strict", "needs --baseline"},
    {"--baseline b.json --flaky x", "needs --update-baseline"},
    {"--baseline b.json -o ./b.json", "would overwrite the baseline"},
    {"--baseline b.json --update-baseline --shard 1/2", "merge --compact"},
    {"--baseline no/b.json --update-baseline", "cannot write no/b.json"},
};

TEST_EACH(bad_options_are_refused_before_the_run, COUNT_OF(refused)) {
    put_results("b.json", "", "{}", "{}");
    struct outcome run = shell(RUN "%s", refused[_i][0]);
    assert_status(run, 2);
    assert_contains(run.err, refused[_i][1]);
    ck_assert_str_eq(run.out, "");
}
END_TEST
