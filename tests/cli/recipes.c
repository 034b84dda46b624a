/* The scripts around clgauge: the gate on PoCL, and the recipes for schedulers. */
#include "tests/support/results_files.h"

#define TESTS "compiler/two_sum/f32 compiler/sum_serial"
#define TWO_FLAGS " --flags=none --flags='-cl-mad-enable -cl-opt-disable'"

static struct outcome pocl_gate(const char *arguments) {
    return shell("CLGAUGE=clgauge BASELINES=. RESULTS=run.json '%s' %s", project_path("ci/pocl-gate"),
                 arguments);
}

static json_t *recorded_baseline(const char *tests) {
    char *arguments = format("record %s", tests);
    struct outcome record = pocl_gate(arguments);
    free(arguments);
    assert_status(record, 0);
    ck_assert_int_eq(shell("ln -sf pocl-[0-9]*.json baseline").status, 0);
    return load_json("baseline");
}

TEST(the_gate_fails_on_a_new_failure_and_not_on_a_missing_baseline) {
    struct outcome gate = pocl_gate("check " TESTS);
    assert_status(gate, 0);
    assert_contains(gate.out, "has no baseline");
    recorded_baseline(TESTS);
    gate = pocl_gate("check " TESTS);
    assert_status(gate, 0);
    assert_contains(gate.out, "No changes");
    edit_kernel("compiler/reductions.cl", "total = 0;", "total = 1;");
    gate = pocl_gate("check " TESTS);
    assert_status(gate, 1);
    assert_contains(gate.out, "New faults");
}
END_TEST

TEST(the_gate_marks_what_depends_on_chance_or_on_the_cpu) {
    edit_kernel("compiler/reductions.cl", "total = 0;", "total = 1;");
    json_t *baseline = recorded_baseline("compiler/sum_serial/u32 math/sqrt/f32 --widths 1 --flags=none "
                                         "--flags=-cl-fast-relaxed-math");
    ck_assert(get_bool(find_record(baseline, "compiler/sum_serial/u32", "local=2", "", 1), "flaky"));
    ck_assert(get_bool(find_record(baseline, "math/sqrt/f32", "", "-cl-fast-relaxed-math", 1), "flaky"));
    ck_assert(!get_bool(find_record(baseline, "math/sqrt/f32", "", "", 1), "flaky"));
}
END_TEST

TEST(on_another_cpu_the_gate_compares_all_numbers_but_those_of_fast_f32) {
    json_t *baseline =
        recorded_baseline("math/native_exp/f32 --widths 1 --flags=none --flags=-cl-fast-relaxed-math");
    const char *check = "check math/native_exp/f32 --widths 1 --flags=none --flags=-cl-fast-relaxed-math";
    override(json_array_get(json_object_get(baseline, "devices"), 0), "'name':'cpu-haswell-Another'");
    override(find_record(baseline, "math/native_exp/f32", "", "-cl-fast-relaxed-math", 1), "'max_ulp':0.001");
    save_json("baseline", baseline);
    ck_assert_int_eq(pocl_gate(check).status, 0);
    override(find_record(baseline, "math/native_exp/f32", "", "", 1), "'max_ulp':0.001");
    save_json("baseline", baseline);
    ck_assert_int_eq(pocl_gate(check).status, 1);
}
END_TEST

TEST(gnu_parallel_spreads_a_run_over_two_devices) {
    struct outcome run = shell("PARALLEL_HOME=$PWD POCL_DEVICES='pthread pthread' "
                               "'%s' '0 1' 3 " TESTS TWO_FLAGS,
                               project_path("docs/recipes/parallel.sh"));
    assert_status(run, 0);
    ck_assert_str_eq(shell("grep -ho '^\"devices\": ...id\":.' shard-*.json | sort -u | grep -c .").out,
                     "2\n");
    ck_assert_int_eq(shell("clgauge run " TESTS TWO_FLAGS " -o whole.json").status, 0);
    assert_contains(shell("clgauge diff whole.json results.json --strict").out, "No changes");
}
END_TEST

TEST(the_slurm_script_fails_only_when_a_shard_is_unfinished) {
    const char *script = project_path("docs/recipes/slurm.sh");
    edit_kernel("compiler/reductions.cl", "total = 0;", "total = 1;");
    struct outcome run =
        shell("for i in 1 2; do SLURM_ARRAY_TASK_ID=$i '%s' 2 compiler/sum_serial || exit; done; "
              "clgauge merge shard-*.json",
              script);
    assert_status(run, 0);
    assert_contains(run.out, "\"verdict\":\"fail\"");
    ck_assert_int_eq(shell("SLURM_ARRAY_TASK_ID=3 '%s' 2 compiler/sum_serial", script).status, 1);
}
END_TEST
