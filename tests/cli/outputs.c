/* No output replaces an input, or a file of another kind. */
#include <unistd.h>

#include "harness/base/temporary.h"
#include "tests/support/results_files.h"

#define ONE_FLAG_SET " --flags=none"
#define RUN "clgauge run compiler/kahan/f32" ONE_FLAG_SET
#define CHECK "clgauge check my.cl" ONE_FLAG_SET
#define SNAPSHOT "find . -type f ! -name .out ! -name .err -exec cksum {} + | sort"
#define SHARD(index) "'shard':{'index':" index ",'count':2,'cells':2}"

/* Two sources and one data file are named *.json, so that only their being read protects them. */
static void put_files(void) {
    put_file("my.program_test", "[config]\nprogram_source_file: body.json\n");
    put_file("my.cl", "/*!\n[config]\nkernel_name: copy\n[test]\nname: t\n"
                      "global_size: 2 0 0\narg_out: 0 buffer float[2] file want.json\n"
                      "arg_in: 1 buffer float[2] file in.csv\n!*/\n#include \"body.json\"\n");
    put_file("body.json", "#include \"header.json\"\nkernel void copy(global REAL *out, global REAL *in) {\n"
                          "    out[get_global_id(0)] = in[get_global_id(0)];\n}\n");
    put_file("header.json", "#define REAL float\n");
    put_file("in.csv", "1,2\n");
    put_file("want.json", "1 2\n");
    put_file("other.cl", "kernel void other(void) {}\n");
    put_file("other.csv", "x,y\n0.5,nan\n");
    put_results("node1.json", "'host':'one'", "{}", "{}");
    put_results("node2.json", "'host':'two'", "{}", "{}");
    put_results("shard1.json", SHARD("1"), "{}", "{}");
    put_results("shard2.json", SHARD("2"), "{}", "{'width':2}");
}

static const struct {
    const char *before, *command, *message;
} refusals[] = {
    {":", CHECK " -o my.cl", "the input my.cl"},
    {":", CHECK " -o \"$PWD\"/./in.csv", "in.csv"},
    {":", CHECK " -o want.json", "the input"},
    {":", CHECK " -o header.json", "the input"},
    {":", "clgauge check my.program_test -o body.json", "the input"},
    {"ln -s my.cl r.json", CHECK " -o r.json", "the input my.cl"},
    {"ln my.cl r.json", CHECK " -o r.json", "the input my.cl"},
    {"ln -s my.cl r.json.partial", CHECK " -o r.json", "the input my.cl"},
    {"mkdir out; ln -s ../in.csv out/my.t.arg0.oracle.npy", CHECK " --save-outputs out", "the input"},
    {":", CHECK " --baseline my.cl --update-baseline", "my.cl"},
    {":", "clgauge explain my.cl -o my.cl", "my.cl"},
    {":", RUN " -o other.cl", "source or data file"},
    {"ln -s other.csv r.json", RUN " -o r.json", "source or data file"},
    {":", RUN " -o want.json", "source or data file"},
    {"printf '[[1.5, 2],\\n [3, 4]]' >list.json", RUN " -o list.json", "source or data file"},
    {"echo words >notes", RUN " -o notes", "no results file"},
    {"ln node1.json r.json", RUN " --baseline node1.json -o r.json", "the baseline"},
    {":", RUN " --baseline new.json --update-baseline -o ./new.json", "the baseline"},
    {":", "clgauge stress -o other.csv", "source or data file"},
    {":", "clgauge report -o node*.json", "node1.json is a results file"},
    {":", "clgauge report node1.json -o ./node1.json", "node1.json"},
    {"ln -s node1.json r.html", "clgauge report node2.json --against node1.json -o r.html", "r.html"},
    {":", "clgauge report node1.json -o other.cl", "source or data file"},
    {":", "clgauge report node1.json -o other.csv", "source or data file"},
    {":", "clgauge merge -o node*.json", "node1.json holds another run"},
    {":", "clgauge merge --compact -o node*.json", "node1.json holds full results"},
    {":", "clgauge merge --partial -o shard*.json", "shard1.json is a shard"},
    {"cp node1.json s.json", "clgauge merge -o s*.json", "s.json holds another run"},
    {":", "clgauge merge --partial shard1.json -o node1.json", "holds a finished run"},
    {":", "clgauge merge shard*.json -o shard2.json", "shard2.json"},
    {"ln node1.json r.json", "clgauge merge node1.json -o r.json", "the input node1.json"},
    {":", "clgauge merge node1.json -o other.cl", "source or data file"},
};

TEST_EACH(a_command_that_would_lose_a_file_is_refused_before_any_work, COUNT_OF(refusals)) {
    put_files();
    const char *files = shell("%s; " SNAPSHOT, refusals[_i].before).out;
    struct outcome outcome = shell("%s", refusals[_i].command);
    assert_status(outcome, 2);
    assert_contains(outcome.err, refusals[_i].message);
    ck_assert_str_eq(outcome.out, "");
    ck_assert_str_eq(shell(SNAPSHOT).out, files);
}
END_TEST

static const char *const reruns[] = {
    ": >>empty; " RUN " -o empty",
    RUN " -o /dev/stdout",
    RUN " -o r.json --baseline base.json --update-baseline",
    CHECK " -o r.json --save-outputs . --resume",
    "for kind in txt html md csv xml; do clgauge report node1.json -o report.$kind || exit; done",
    "clgauge merge shard*.json -o all.json",
    "clgauge merge -o all.json shard*.json",
    "clgauge merge shard*.json -o node1.json",
    "clgauge merge node1.json -o copy.json",
    "clgauge merge node1.json --compact -o small.json && clgauge merge node2.json --compact -o small.json",
};

TEST_EACH(a_command_replaces_its_own_output, COUNT_OF(reruns)) {
    put_files();
    struct outcome outcome = shell("(%s) && (%s)", reruns[_i], reruns[_i]);
    assert_status(outcome, 0);
    ck_assert_str_eq(shell("ls | grep -e tmp -e partial").out, "");
}
END_TEST

TEST(a_run_without_cells_does_not_replace_a_finished_one) {
    put_files();
    const char *files = shell(SNAPSHOT).out;
    struct outcome outcome = shell("clgauge run math/cross/f32 --widths 1 -o node1.json");
    assert_status(outcome, 2);
    ck_assert_str_eq(shell(SNAPSHOT).out, files);
}
END_TEST

TEST(a_forked_process_leaves_no_shared_memory) {
    const struct outcome outcome = shell(
        "clgauge record -o rec -- sh -c 'echo $$ >pid'; test -s pid && ! ls /dev/shm | grep _$(cat pid)_");
    assert_status(outcome, 0);
}
END_TEST

TEST(the_next_run_sweeps_what_a_killed_one_left_and_nothing_else) {
    char *live, *abandoned;
    shell("mkdir tmp tmp/clgauge-mine tmp/clgauge+elsewhere+1-0.tmp; touch tmp/mine.tmp mine.tmp");
    ck_assert_int_ge(temporary_create("tmp", true, &live), 0);
    const char *others = shell("ls tmp").out;
    struct outcome killed =
        shell("TMPDIR=$PWD/tmp clgauge run & until ls tmp/*/driver0 || ! kill -0 $!; do sleep 0.02; done\n"
              "kill -KILL $!; wait $!; ! ls /dev/shm | grep _$!_");
    assert_status(killed, 0);
    ck_assert_str_ne(shell("ls tmp").out, others);
    ck_assert_int_eq(close(temporary_create(".", false, &abandoned)), 0);
    shell("touch -d '1 year ago' tmp/clgauge+retired+1-0.tmp");

    ck_assert_int_eq(shell("TMPDIR=$PWD/tmp " RUN " -o r.json").status, 0);
    ck_assert_str_eq(shell("ls tmp").out, others);
    ck_assert_str_eq(shell("ls").out, "mine.tmp\nr.json\ntmp\n");
    free(live);
    free(abandoned);
}
END_TEST
