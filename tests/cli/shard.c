/* --shard and `clgauge merge`. */
#include "harness/plan/shard.h"

#include "tests/support/results_files.h"

struct plan_shape {
    int jobs, cells, shards;
    double first_cost; /* the other jobs cost 1 to 3 */
    int most_cuts;
};

static const struct plan_shape shapes[] = {
    {200, 10, 3, 1, 0}, {200, 10, 8, 1, 1},  {1, 84, 3, 50, 2},
    {2, 84, 7, 5, 8},   {30, 60, 4, 100, 4}, {5, 40, 1, 1, 0},
};

/* A cell's width is its number. Every seventh job is all skipped, whatever its cost says. */
static struct plan plan_of(struct plan_shape shape, int device) {
    struct plan plan = {0};
    for (int j = 0; j < shape.jobs; j++) {
        struct job *job = plan_add_job(&plan, "kind", device, NULL);
        job->cost = j == 0 ? shape.first_cost : j % 7 == 6 ? 500 : 1 + (j * 37 % 100) / 50.0;
        for (int c = 0; c < shape.cells; c++)
            job_add_cell(job, "test", "", "", j * shape.cells + c, j % 7 == 6 ? "skipped" : NULL);
    }
    return plan;
}

static double cost_of(const struct plan *plan) {
    double cost = 0;
    for (size_t j = 0; j < plan->job_count; j++)
        cost += plan->jobs[j]->cell_count && !plan->jobs[j]->cells[0].skip ? plan->jobs[j]->cost : 0;
    return cost;
}

TEST_EACH(shards_hold_each_cell_once_and_cost_the_same, COUNT_OF(shapes)) {
    struct plan_shape shape = shapes[_i];
    struct plan whole = plan_of(shape, 0);
    int *seen = allocate(plan_cell_count(&whole), sizeof *seen), pieces = 0;
    for (int index = 1; index <= shape.shards; index++) {
        struct plan plan = plan_of(shape, index); /* each machine may number its device differently */
        ck_assert_uint_eq(plan_fingerprint(&plan), plan_fingerprint(&whole));
        plan_keep_shard(&plan, (struct shard){index, shape.shards});
        ck_assert_double_eq_tol(cost_of(&plan) * shape.shards / cost_of(&whole), 1, 0.1);
        for (size_t j = 0; j < plan.job_count; j++) {
            pieces += plan.jobs[j]->cell_count > 0;
            for (size_t c = 0; c < plan.jobs[j]->cell_count; c++)
                seen[plan.jobs[j]->cells[c].width]++;
        }
        plan_free(&plan);
    }
    for (size_t c = 0; c < plan_cell_count(&whole); c++)
        ck_assert_int_eq(seen[c], 1);
    ck_assert_int_le(pieces - shape.jobs, shape.most_cuts);
    free(seen);
    plan_free(&whole);
}
END_TEST

#define TESTS                                                                                                \
    "math/exp/f32 workload/dot/f32 compiler/sum_serial probe/contraction/f32 --flags=none "                  \
    "--flags=-cl-fast-relaxed-math"

TEST(three_shards_merged_are_the_whole_run) {
    struct outcome run = shell("clgauge run " TESTS " -o whole.json && for i in 1 2 3; do "
                               "clgauge run " TESTS " --shard $i/3 -o $i.json || exit; done && "
                               "clgauge merge 3.json 1.json 2.json -o merged.json");
    assert_status(run, 0);
    ck_assert_uint_gt(json_array_size(json_object_get(load_json("3.json"), "results")), 0);
    assert_same_results("merged.json", "whole.json");
}
END_TEST

TEST(a_shard_may_have_nothing_to_run) {
    const char *run = "clgauge run compiler/two_sum/f32 --flags=none";
    ck_assert_int_eq(shell("%s --shard 1/2 -o 1.json && %s --shard 2/2 -o 2.json", run, run).status, 0);
    ck_assert_int_eq(shell("%s -o whole.json && clgauge merge 1.json 2.json >merged.json", run).status, 0);
    assert_same_results("merged.json", "whole.json");
    ck_assert_int_eq(shell("%s --widths 16 --shard 1/2", run).status, 2);
}
END_TEST

TEST(a_bad_shard_is_refused) {
    static const char *const values[] = {"0/3", "4/3",  "1",   "1/",    "1//3",
                                         "a/b", "-1/3", "1/0", "1/2/3", "1/5000"};
    for (size_t i = 0; i < COUNT_OF(values); i++) {
        struct outcome run = shell("clgauge run --shard=%s", values[i]);
        assert_status(run, 2);
        assert_contains(run.err, "is not I/N");
    }
}
END_TEST

#define SHARD(index) "'shard':{'index':" #index ",'count':2,'cells':2}"

static const struct {
    const char *run, *device, *record, *says;
} misfits[] = {
    {SHARD(2) ",'seed':7", "{}", "{'width':2}", "the seeds differ: 1 against 7"},
    {SHARD(2) ",'depth':'standard'", "{}", "{'width':2}", "the depths differ"},
    {SHARD(2) ",'version':'9'", "{}", "{'width':2}", "versions of clgauge differ"},
    {SHARD(2) ",'plan':'1','selection':'math'", "{}", "{'width':2}", "the tests or widths differ"},
    {SHARD(2) ",'sources':'1'", "{}", "{'width':2}", "the kernel sources or data files differ"},
    {SHARD(2) ",'baseline':{'file':'b'}", "{}", "{'width':2}", "only one of them ran under --baseline"},
    {SHARD(2), "{'driver':'2.0'}", "{'width':2}", "the drivers differ"},
    {SHARD(2), "{'name':'Acme 200'}", "{'width':2}", "the devices differ"},
    {SHARD(2), "{},{}", "{'width':2}", "the numbers of devices differ"},
    {SHARD(2), "{}", "{}", "the shards overlap"},
    {SHARD(2), "{}", "", "hold 1 cells, but the run has 2"},
    {SHARD(2) ",'complete':false", "{}", "", "shard 2/2 (b.json) is incomplete"},
    {SHARD(1), "{}", "{}", "are both shard 1/2"},
    {"'shard':{'index':2,'count':3}", "{}", "{'width':2}", "the numbers of shards differ"},
    {"", "{}", "{'width':2}", "b.json is no shard"},
};

TEST_EACH(shards_that_do_not_belong_together_are_refused, COUNT_OF(misfits)) {
    put_results("a.json", SHARD(1), "{}", "{}");
    put_results("b.json", misfits[_i].run, misfits[_i].device, misfits[_i].record);
    struct outcome merge = shell("clgauge merge a.json b.json -o out.json");
    assert_status(merge, 2);
    assert_contains(merge.err, misfits[_i].says);
    ck_assert_int_ne(shell("ls out.json").status, 0);
}
END_TEST

TEST(missing_shards_are_named) {
    put_results("b.json", "'shard':{'index':2,'count':4,'cells':4}", "{}", "{}");
    struct outcome merge = shell("clgauge merge b.json -o out.json --partial");
    assert_status(merge, 2);
    assert_contains(merge.err, "shard 1/4 is missing\n  shard 3/4 is missing\n  shard 4/4 is missing\n");
    ck_assert(json_is_false(json_object_get(json_object_get(load_json("out.json"), "run"), "complete")));
}
END_TEST

TEST(shards_from_several_cards_become_one_device) {
    put_results("a.json", SHARD(1) ",'seconds':2", "{'uuid':'a'}", "{}");
    put_results("b.json", SHARD(2) ",'seconds':3,'host':'b','incidents':[{'device':5}]",
                "{'id':5,'uuid':'b'}", "{'device':5,'width':2}");
    ck_assert_int_eq(shell("clgauge merge b.json a.json -o out.json").status, 0);
    json_t *merged = load_json("out.json"), *run = json_object_get(merged, "run");
    ck_assert_int_eq(get_integer(find_record(merged, "math/sin/f32", "", "", 2), "device"), 0);
    ck_assert_int_eq(get_integer(json_array_get(json_object_get(run, "incidents"), 0), "device"), 0);
    ck_assert_str_eq(get_string(json_array_get(json_object_get(merged, "devices"), 0), "uuid"), "");
    ck_assert_str_eq(get_string(json_array_get(json_object_get(run, "shards"), 1), "host"), "b");
    ck_assert_int_eq(get_integer(run, "seconds"), 5);
}
END_TEST
