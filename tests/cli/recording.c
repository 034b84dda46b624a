/* clgauge record, on the scenes of ci/capture. */
#include <math.h>
#include <string.h>

#include "harness/casefile/casefile.h"
#include "tests/support/support.h"

#define RECORD "XDG_CACHE_HOME=$PWD/cache clgauge record"
#define HOST " -- clgauge-test-host "
#define CHECK "clgauge check --flags=none --no-sanitizer"

/* By launch. The kernel `twice` gets the floats from `first` on, which its scene has put there. */
static const struct {
    const char *scene; /* NULL for a further launch of the one before */
    double first;      /* NAN for another kernel */
    const char *line;  /* that its test must have */
} launches[] = {
    {"plain", 1, "arg_in: 0 buffer float[256] unset\n"},
    {"mapped", 2, ""},
    {"copied", 3, ""},
    {"filled", 4, ""},
    {"host_backed", 5, ""},
    {"closed", 6, ""},
    {"partly", 7, ".npy unset 128-255\n"},
    {"aliased", NAN, "arg_in: 1 alias 0\n"},
    {"sub_buffers", 9 + 256, "arg_in: 1 buffer float[256] file"},
    {NULL, 9, "arg_in: 0 alias 1 offset 1024\n"},
    {"offset", 10, "global_offset: 16 0 0\n"},
    {"structs", NAN,
     "arg_in: 2 struct 2 0x1.8p+0\narg_in: 3 local float[16]\narg_in: 4 buffer float[1] NULL\n"},
    {"images", NAN, "addressing_mode CLAMP_TO_EDGE filter_mode NEAREST"},
    {"queues", 12, ""},
    {"user_event", 13, ""},
    {"threads", 14, ""},
    {NULL, 14, ""},
    {NULL, 14, ""},
    {"included", 15, ""},
    {"linked", 16, ""},
};

static void assert_input(size_t launch, double first) {
    const char *path = shell("grep -lx 'name: twice-%zu' moved/*.cl | tr -d '\\n'", launch).out;
    struct case_file file;
    struct error error;
    ck_assert_msg(case_read(path, &file, &error), "%s", error.text);
    const struct case_test *test = file.tests;
    while (strtoul(strchr(test->name, '-') + 1, NULL, 10) != launch)
        test++;
    float *values = contents_values(&file, &test->arguments[1].in, 1, 0, &error);
    ck_assert_msg(values && values[0] == first, "launch %zu", launch);
    ck_assert(values[100] == (first == 4 ? 4 : first + 100));
    free(values);
    case_free(&file);
}

TEST(what_programs_do_is_replayed_bit_for_bit) {
    char scenes[1000] = "", *end = scenes;
    for (size_t i = 0; i < COUNT_OF(launches); i++)
        end += sprintf(end, " %s", launches[i].scene ? launches[i].scene : "");
    const struct outcome alone = shell("clgauge-test-host %s", scenes);
    const struct outcome recorded = shell(RECORD " -o rec --launches 20" HOST "%s && mv rec moved", scenes);
    assert_status(recorded, 0);
    ck_assert_str_eq(recorded.out, alone.out);
    assert_contains(recorded.err, "Recorded 20 of 20 launches");
    assert_contains(recorded.err, "holds the program's kernel source and data");
    assert_contains(shell("cat moved/002-twice.cl").out, "build_options: -D ONE=1 -cl-mad-enable\n");
    ck_assert_str_eq(shell("ls -A moved | grep -v npy$").out,
                     "001-twice.cl\n002-twice.cl\n003-twice.cl\nsummary.txt\n");
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        assert_contains(shell("sed -n '/^name: .*-%zu$/,/^$/p' moved/*.cl", i + 1).out, launches[i].line);
        if (!isnan(launches[i].first))
            assert_input(i + 1, launches[i].first);
    }

    const struct outcome checked = shell(CHECK " moved -o r.json");
    assert_status(checked, 0);
    assert_contains(shell("tr -s ' ' <<'END'\n%s\nEND", strstr(checked.out, "\nkernel ")).out,
                    "\ntwice 16 0 0 measured same 001-twice.cl:");
    const json_t *records = json_object_get(load_json("r.json"), "results");
    ck_assert_uint_eq(json_array_size(records), COUNT_OF(launches));
    for (size_t i = 0; i < COUNT_OF(launches); i++) {
        const json_t *record = json_array_get(records, i);
        const bool has_no_bits = ends_with(get_string(record, "test"), "-15"); /* behind the user event */
        ck_assert_msg(get_number(record, "max_ulp") == 0, "%s", json_line(record));
        ck_assert_msg(has_no_bits || get_number(record, "recorded_misses") == 0, "%s", json_line(record));
    }
}

TEST(a_baseline_notices_a_kernel_that_goes_wrong) {
    assert_status(shell(RECORD " -o rec" HOST "plain && " CHECK " rec --baseline b.json --update-baseline"),
                  0);
    assert_status(shell(CHECK " rec --baseline b.json"), 0);
    const struct outcome after =
        shell("sed -i 's/= 2 \\* in.get_global_id(0)/&+1/; s/(0)+1/(0) + 1/' rec/*.cl && " CHECK
              " rec --baseline b.json");
    assert_status(after, 1);
    assert_contains(shell("tr -s ' ' <<'END'\n%s\nEND", strstr(after.out, "\nkernel ")).out,
                    " fail differ 001-twice.cl:");
}

/* The oracle has the same race, so the distance from it would look like a small error. */
TEST(a_racy_kernel_gets_no_error_figure) {
    assert_status(
        shell(RECORD " -o rec" HOST "plain && sed -i 's/out.get_global_id(0). = 2/out[0] = 2/' rec/*.cl"), 0);
    assert_contains(shell("clgauge check rec --flags=none | tr -s ' '").out, "\ntwice 1 - - fail ");
}

/* A reference that takes the values from the other end stands for a device with another order. */
TEST(a_list_that_is_filled_through_an_atomic_counter_is_no_fault) {
#define LIST_TEST(name, limit)                                                                               \
    "[test]\nname: " name "\nkernel_name: " name "\nreference_kernel: backwards\nglobal_size: 1 0 0\n"       \
    "arg_out: 0 buffer int[8] oracle" limit "\narg_in: 1 buffer int[1] 0\n"
#define LIST_KERNEL(name, body)                                                                              \
    "kernel void " name "(global int *out, global int *n) { for (int i = 0; i < 8; i++) " body "; }\n"
    put_file("a.cl",
             "/*!\n" LIST_TEST("append", "") LIST_TEST("limited", " tolerance 1")
                 LIST_TEST("counting", "") "!*/\n" LIST_KERNEL("append", "out[(uint)atomic_inc(n)] = i")
                     LIST_KERNEL("limited", "out[atomic_inc(n)] = i")
                         LIST_KERNEL("counting", "if ((out[i] = i)) atomic_inc(n)")
                             LIST_KERNEL("backwards", "out[i] = 7 - i"));
    assert_status(shell(CHECK " a.cl -o r.json"), 1);
    const json_t *records = json_object_get(load_json("r.json"), "results");
    ck_assert_uint_eq(json_array_size(records), 3);
    for (size_t i = 0; i < 3; i++) {
        const json_t *record = json_array_get(records, i);
        ck_assert_str_eq(get_string(record, "verdict"),
                         ends_with(get_string(record, "test"), "append") ? "measured" : "fail");
    }
}

TEST(few_launches_of_each_shape_are_kept_over_all_processes) {
    const struct outcome two = shell(
        RECORD " -o rec -- sh -c 'clgauge-test-host repeated; cd /; clgauge-test-host repeated; exit 7'");
    assert_status(two, 7);
    ck_assert_str_eq(two.out, "-54\n-54\n"); /* CL_INVALID_WORK_GROUP_SIZE */
    assert_contains(two.err, "Recorded 6 of 40 launches, of 1 kernel");
    /* The input; and the output as it starts, half written and whole. */
    ck_assert_str_eq(shell("ls rec/*.npy | wc -l").out, "4\n");
    const struct outcome chosen = shell(RECORD " -o one --launches 1 --kernel 'tw*'" HOST "repeated structs");
    assert_contains(chosen.err, "Recorded 2 of 21 launches");
    assert_contains(chosen.err, "Left out by --kernel:\n  reverse\n");
}

TEST(what_is_not_kept_is_listed) {
    const struct outcome outcome = shell(RECORD " -o rec --budget 20" HOST "svm large");
    assert_status(outcome, 0);
    assert_contains(outcome.err, "twice, 1 launch: it uses shared virtual memory");
    assert_contains(outcome.err, "twice, 2 launches: the disk budget is spent");
    assert_contains(shell("cat rec/summary.txt").out, "shared virtual memory");
    ck_assert_int_le(strtol(shell("cat rec/* | wc -c").out, NULL, 10), 20 << 20);
}

TEST(a_second_recording_finds_the_source_of_a_cached_binary) {
    assert_status(shell(RECORD " -o first" HOST "cached && " RECORD " -o second" HOST "cached"), 0);
    assert_contains(shell("cat second/*.cl").out, "(1 + 1) * in");
    const struct outcome unknown = shell("rm -r cache; " RECORD " -o third" HOST "cached");
    assert_status(unknown, 0);
    assert_contains(unknown.err, "twice, 1 launch: it comes from a binary with no source");
}

TEST(the_launch_that_crashes_is_kept) {
    const struct outcome early = shell("ulimit -c 0; " RECORD " -o early" HOST "crash");
    ck_assert_int_gt(early.status, 128);
    assert_contains(early.err, "It is test stumble-50 in 001-stumble.cl");
    assert_contains(shell("cat early/*.cl").out, "arg_in: 1 long 0x4000000000000\n");
    const struct outcome late = shell("ulimit -c 0; " RECORD " -o late" HOST "late_crash");
    assert_contains(late.err, "It is test stumble-1000 in 001-stumble.cl");
    assert_contains(shell("cat late/*.cl").out,
                    "stumble-1000 has its own sizes and values, but the memory of launch 3.");
    assert_contains(late.err, "again with --watch-all");
    assert_contains(shell("sed -n '/^name: stumble-1000$/,/^$/p' late/*.cl").out,
                    "arg_in: 1 long 0x4000000000000\n");
    assert_contains(shell("ulimit -c 0; " RECORD " -o other --kernel x" HOST "late_crash").err,
                    "of kernel stumble, was not seen to finish. It is not recorded.");
    const struct outcome watched = shell("ulimit -c 0; " RECORD " -o all --watch-all" HOST "late_crash");
    assert_contains(watched.err, "Recorded 4 of 1000 launches");
    assert_contains(watched.err, "It is test stumble-1000 ");
}

TEST(the_launch_that_hangs_is_there_before_any_signal) {
    const struct outcome outcome =
        shell(RECORD " -o rec" HOST "hang & until [ -e rec/000-stumble.cl ]; do sleep 0.1; done; "
                     "cat rec/*.cl; kill $!; wait $!");
    assert_status(outcome, 128 + 15);
    assert_contains(outcome.out, "arg_in: 2 int 1\n");
    assert_contains(outcome.err, "It is test stumble-1 in 001-stumble.cl");
    ck_assert_str_eq(shell("ls -A rec | grep -v npy$").out, "001-stumble.cl\nsummary.txt\n");
}

TEST(an_open_user_event_hides_no_crash) {
    assert_contains(shell("ulimit -c 0; " RECORD " -o rec" HOST "open_event crash").err,
                    "It is test stumble-50 ");
}

TEST(launches_that_finished_are_not_suspected) {
    const struct outcome outcome = shell(RECORD " -o rec" HOST "sudden_end");
    assert_status(outcome, 1);
    assert_contains(outcome.err, "Recorded 3 of 1010 launches");
}

TEST(a_process_that_starts_after_its_parent_has_ended_is_recorded) {
    const struct outcome outcome =
        shell(RECORD " -o rec -- sh -c '(sleep 0.3; clgauge-test-host plain) & exit 5'");
    assert_status(outcome, 5);
    assert_contains(outcome.err, "Recorded 1 of 1 launch");
}

TEST(a_late_hang_is_kept_and_ended_although_the_program_ignores_the_signal) {
    const struct outcome outcome =
        shell(RECORD " -o rec" HOST "late_hang & until grep -qs 'arg_in: 2 int 1' rec/000-stumble.cl; do "
                     "sleep 0.1; done; kill $!; wait $!");
    assert_status(outcome, 128 + 9);
    assert_contains(outcome.err, "It is test stumble-5000 in 001-stumble.cl");
}

TEST(saved_sources_are_named_private_and_bounded) {
    const struct outcome outcome =
        shell("mkdir -p cache/clgauge/sources; (cd cache/clgauge/sources; truncate -s 200M old.program "
              "older.program mine; touch -d '1 day ago' old.program; touch -d '2 days ago' older.program "
              "mine); " RECORD " -o rec" HOST "cached");
    assert_contains(outcome.err, "/cache/clgauge/sources.\n");
    ck_assert_str_eq(shell("cd cache/clgauge/sources; ls [mo]*; stat -c %%a [0-9a-f]*").out,
                     "mine\nold.program\n600\n");
}

TEST(nothing_to_record_is_said_and_leaves_nothing) {
    const struct outcome idle = shell(RECORD " -o rec" HOST);
    assert_status(idle, 0);
    assert_contains(idle.err, "launched no kernel");
    const struct outcome other = shell("echo in | " RECORD " -o rec -- sh -c 'cat; exit 3'");
    assert_status(other, 3);
    ck_assert_str_eq(other.out, "in\n");
    assert_contains(other.err, "does not support layers");
    const struct outcome missing = shell(RECORD " -o rec -- ./absent");
    assert_status(missing, 2);
    assert_contains(missing.err, "cannot run ./absent");
    assert_status(shell(RECORD " -o rec echo -o other"), 2);
    assert_status(shell("test -e rec || test -e other"), 1);
}

TEST(a_loader_without_layers_is_named) {
    const struct outcome outcome =
        shell("mkdir old; sed s/OPENCL_LAYERS/OPENCL_NOTHIN/g \"$(ldd \"$(command -v clgauge)\" | awk "
              "'/libOpenCL/ {print $3}')\" "
              ">old/libOpenCL.so.1; LD_LIBRARY_PATH=$PWD/old " RECORD " -o rec" HOST);
    assert_status(outcome, 2);
    assert_contains(outcome.err, "old/libOpenCL.so.1 does not support layers");
}

TEST(a_folder_with_files_is_left_alone) {
    const struct outcome outcome = shell("mkdir rec; echo mine >rec/.notes; " RECORD " -o rec -- touch ran");
    assert_status(outcome, 2);
    assert_contains(outcome.err, "rec holds files already");
    ck_assert_str_eq(shell("ls -A rec; cat rec/.notes; ls ran").out, ".notes\nmine\n");
}

TEST(data_that_cannot_be_written_fails_the_recording_and_not_the_program) {
    const struct outcome outcome =
        shell(RECORD " -o rec -- sh -c 'ulimit -f 8000; clgauge-test-host plain large'");
    assert_status(outcome, 2);
    ck_assert_str_eq(outcome.out, "65792.0\n");
    assert_contains(outcome.err, "twice, 3 launches: its data cannot be written");
    assert_contains(shell("cat rec/*.cl").out, "name: twice-1\n");
}
