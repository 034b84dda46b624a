/* Long runs lose nothing: the journal and --resume. */
#include <signal.h>
#include <sys/resource.h>
#include <unistd.h>

#include "harness/record/journal.h"
#include "tests/support/results_files.h"

#define RUN "clgauge run compiler/two_sum/f32 compiler/kahan/f32 "
/* Without a kernel cache, the builds that follow the first record take a second or more. */
#define SIGNALLED(signal)                                                                                    \
    "TMPDIR=$PWD " RUN "--no-cache --threads 1 -o out.json & "                                               \
    "until grep -qs verdict out.json.partial || ! kill -0 $!; do sleep 0.02; done; kill -" signal            \
    " $!; wait $!"

static void assert_resumes(void) {
    struct outcome run = shell(RUN "-o out.json --resume");
    assert_status(run, 0);
    assert_contains(run.err, "cells are done");
    assert_lacks(run.err, ": 0 cells are done");
    assert_lacks(run.err, ", 0 to go");
    ck_assert_int_ne(access("out.json.partial", F_OK), 0);
    assert_same_results("out.json", "whole.json");
}

TEST(after_kill_the_earlier_file_is_intact_and_the_run_resumes) {
    ck_assert_int_eq(shell(RUN "-o whole.json && cp whole.json out.json").status, 0);
    ck_assert_int_eq(shell(SIGNALLED("KILL")).status, 128 + SIGKILL);
    ck_assert_int_eq(shell("cmp whole.json out.json").status, 0);
    shell("printf '{\"test\":\"torn' >>out.json.partial");
    assert_resumes();
}
END_TEST

TEST(an_interrupted_run_resumes_from_its_file) {
    ck_assert_int_eq(shell(RUN "-o whole.json").status, 0);
    struct outcome run = shell(SIGNALLED("TERM"));
    assert_status(run, 2);
    assert_contains(run.err, "--resume");
    ck_assert_int_eq(shell("clgauge diff whole.json out.json").status, 2);
    assert_resumes();
}
END_TEST

TEST(an_interrupted_run_leaves_a_finished_file_as_it_was) {
    ck_assert_int_eq(shell(RUN "-o whole.json && cp whole.json out.json").status, 0);
    struct outcome run = shell(SIGNALLED("INT"));
    assert_status(run, 2);
    assert_contains(run.err, "are in out.json.partial; out.json is as it was");
    ck_assert_int_eq(shell("cmp whole.json out.json && clgauge report out.json.partial").status, 0);
    assert_resumes();
}
END_TEST

static const char *const edits[] = {"echo '#define STEP 2' >include/step.h", "echo 2 >in.csv",
                                    "mv in.csv x; mv want.csv in.csv; mv x want.csv"};

TEST_EACH(an_edited_header_or_data_file_is_not_resumed, COUNT_OF(edits)) {
    const char *check = "clgauge check my.cl --flags=none -o out.json --resume";
    shell("mkdir include; echo '#define STEP 1' >include/step.h; echo 1 >in.csv; echo 2 >want.csv");
    put_file("my.cl", "/*!\n[test]\nkernel_name: k\narg_out: 0 buffer int[1] file want.csv\n"
                      "arg_in: 1 buffer int[1] file in.csv\n!*/\n#include \"include/step.h\"\n"
                      "kernel void k(global int *out, global int *in) { *out = *in + STEP; }\n");
    struct outcome run = shell("%s && %s", check, check);
    assert_status(run, 0);
    run = shell("%s; %s", edits[_i], check);
    assert_status(run, 2);
    assert_contains(run.err, "sources or data files differ");
}
END_TEST

TEST(finished_cells_do_not_run_again) {
    struct outcome run = shell(RUN "-o out.json --resume");
    assert_status(run, 0);
    assert_contains(run.err, "starting from the beginning");
    json_t *results = load_json("out.json");
    override(find_record(results, "compiler/kahan/f32", "", "", 1),
             "'verdict':'fail','reason':'as recorded'");
    save_json("out.json", results);
    run = shell(RUN "-o out.json --resume");
    assert_status(run, 1);
    assert_contains(run.out, "as recorded");
}
END_TEST

TEST(another_run_is_not_resumed_and_not_touched) {
    static const char *const others[][2] = {
        {"--seed 2", "the seeds differ"},
        {"--depth standard", "the depths differ"},
        {"compiler/argmin", "the tests or widths differ"},
        {"--flags=none", "the flag sets differ"},
        {"--shard 1/2", "without --shard"},
    };
    ck_assert_int_eq(shell(RUN "-o out.json && cp out.json copy.json").status, 0);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        struct outcome run = shell(RUN "-o out.json --resume %s", others[i][0]);
        assert_status(run, 2);
        assert_contains(run.err, others[i][1]);
    }
    json_t *results = load_json("out.json");
    override(json_array_get(json_object_get(results, "devices"), 0), "'driver':'0.9'");
    save_json("older.json", results);
    assert_contains(shell(RUN "-o older.json --resume").err, "the drivers differ");
    edit_kernel("compiler/reductions.cl", "total = 0;", "total = 1;");
    assert_contains(shell(RUN "-o out.json --resume").err, "the kernel sources or data files differ");
    ck_assert_int_eq(shell("cmp out.json copy.json && ! ls *.partial").status, 0);
}
END_TEST

static void save_as_if_elsewhere(const char *run_fields, const char *device_fields, bool finished) {
    json_t *results = load_json("here.json");
    override(json_object_get(results, "run"), run_fields);
    override(json_array_get(json_object_get(results, "devices"), 0), device_fields);
    if (!finished) {
        override(json_object_get(results, "run"), "'complete':false");
        json_array_remove(json_object_get(results, "results"), 0);
    }
    save_json("out.json", results);
}

TEST(another_host_or_card_is_not_resumed) {
    static const char *const others[][3] = {{"'host':'node7'", "", "ran on the host node7"},
                                            {"", "'uuid':'1234'", "ran on another card"},
                                            {"", "'pci':'0000:41:00.0'", "ran on another card"}};
    ck_assert_int_eq(shell(RUN "-o here.json").status, 0);
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        save_as_if_elsewhere(others[i][0], others[i][1], false);
        struct outcome run = shell(RUN "-o out.json --resume");
        assert_status(run, 2);
        assert_contains(run.err, others[i][2]);
    }
    struct outcome twins = shell("export POCL_DEVICES='pthread pthread'; " RUN
                                 "--device 0 -o twin.json && " RUN "--device 1 -o twin.json --resume");
    assert_status(twins, 2);
    assert_contains(twins.err, "ran on another card");
}
END_TEST

TEST_EACH(a_shard_goes_on_elsewhere_and_names_only_a_host_that_ran_all_of_it, 2) {
    const bool finished = _i;
    ck_assert_int_eq(shell(RUN "--shard 1/1 -o here.json").status, 0);
    save_as_if_elsewhere("'host':'node7'", "'uuid':'1234'", finished);
    struct outcome run = shell(RUN "--shard 1/1 -o out.json --resume && clgauge merge out.json -o all.json");
    assert_status(run, 0);
    const json_t *results = load_json("out.json");
    ck_assert_str_eq(get_string(json_object_get(results, "run"), "host"), finished ? "node7" : "");
    ck_assert_str_eq(get_string(json_array_get(json_object_get(results, "devices"), 0), "uuid"),
                     finished ? "1234" : "");
}
END_TEST

TEST(an_output_that_cannot_be_used_is_refused_before_the_run) {
    static const char *const outputs[][2] = {{"-o no/out.json", "cannot write no/out.json"},
                                             {"-o .", "it is a directory"},
                                             {"--resume", "needs the -o FILE"},
                                             {"-o /dev/null --resume", "regular file"},
                                             {"-o busy.json", "another clgauge is writing"}};
    struct journal other = {0};
    struct error error;
    ck_assert(journal_claim(&other, "busy.json", &error));
    for (size_t i = 0; i < COUNT_OF(outputs); i++) {
        struct outcome run = shell(RUN "%s", outputs[i][0]);
        assert_status(run, 2);
        assert_contains(run.err, outputs[i][1]);
        ck_assert_str_eq(run.out, "");
    }
    journal_close(&other);
}
END_TEST

static size_t records_in(const char *path, unsigned loading) {
    struct results results;
    struct error error;
    ck_assert_msg(results_load(&results, path, loading, &error), "%s", error.text);
    size_t count = results.count;
    results_free(&results);
    return count;
}

/* A limit on the size of files stands for the full disk. It would also stop Check's own log, so nothing is
 * asserted while it holds. */
TEST(a_full_disk_loses_nothing_that_was_written) {
    struct results results;
    struct journal journal = {0};
    struct error error;
    struct rlimit usual;
    put_results("out.json", "", "{}", "{}");
    put_results("four.json", "", "{}", "{},{'width':2},{'width':3},{'width':4}");
    ck_assert(results_load(&results, "four.json", LOAD_WHOLE, &error) &&
              getrlimit(RLIMIT_FSIZE, &usual) == 0);
    results.count = 1;
    ck_assert(journal_claim(&journal, "out.json", &error) && journal_begin(&journal, &results, &error));
    results.count = 4;

    char *line = record_text(&results.records[1]);
    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){journal.length + strlen(line) + 30, usual.rlim_max});
    bool written =
        journal_catch_up(&journal, &results, 0, &error) || results_save(&results, "out.json", &error);
    setrlimit(RLIMIT_FSIZE, &usual);
    free(line);
    ck_assert(!written);
    ck_assert_uint_eq(records_in("out.json", LOAD_WHOLE), 1);
    ck_assert_uint_eq(records_in("out.json.partial", LOAD_SALVAGE), 2);

    ck_assert(journal_catch_up(&journal, &results, 0, &error));
    journal_close(&journal);
    ck_assert_uint_eq(records_in("out.json.partial", LOAD_SALVAGE), 4);
    results_free(&results);
}
END_TEST
