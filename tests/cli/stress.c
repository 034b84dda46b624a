/* clgauge stress from end to end, with faults planted in its kernels and signals sent to its workers. */
#include "tests/support/support.h"

#define STRESS "clgauge stress --seconds 0.1 -o out.json "
#define STORE "block[index] = word;"
/* Word 12345 starts at byte 49380, or 0xc0e4. */
#define FLIP_IF(condition) "block[index] = word ^ (index == 12345 && " condition " ? 1u << 5 : 0);"
/* Writing the same pattern a second time comes out right. */
#define NOT_AGAIN "block[index] != (word ^ 1u << 5)"

/* Starts two processes in the background, and waits until both exist. $1 is then a worker's id. */
#define START_TWO(seconds)                                                                                   \
    "clgauge stress --processes 2 --no-ramp --memory 1M -o out.json --seconds " seconds " & parent=$!\n"     \
    "workers() { grep -ls \"^PPid:.$parent\\$\" /proc/[0-9]*/status | cut -d/ -f3; }\n"                      \
    "until [ $# -eq 2 ]; do kill -0 $parent || exit 99; sleep 0.05; set -- $(workers); done\n"

static const char *diagnosis_of(const json_t *results) {
    return get_string(json_array_get(json_object_get(json_object_get(results, "run"), "diagnoses"), 0),
                      "diagnosis");
}

static json_t *stage_record(const json_t *results, const char *test, const char *variant) {
    return find_record(results, test, variant, "", 1);
}

static void assert_flip(const json_t *record, int offset, int bit) {
    const json_t *mismatch = json_object_get(record, "mismatch"),
                 *bits = json_object_get(mismatch, "flipped_bits");
    ck_assert_str_eq(get_string(record, "verdict"), "fail");
    ck_assert_int_eq(get_integer(mismatch, "offset"), offset);
    ck_assert_uint_eq(json_array_size(bits), 1);
    ck_assert_int_eq(json_integer_value(json_array_get(bits, 0)), bit);
}

TEST(a_sound_device_passes_every_stage) {
    struct outcome outcome = shell(STRESS "--processes 5 --memory 4M");
    assert_status(outcome, 0);
    assert_contains(outcome.out, "ECC is off");
    const json_t *results = load_json("out.json"), *records = json_object_get(results, "results");
    ck_assert_str_eq(diagnosis_of(results), "clean");
    ck_assert_uint_eq(json_array_size(records), 3 * 6);
    for (size_t i = 0; i < json_array_size(records); i++) {
        const json_t *record = json_array_get(records, i);
        ck_assert_str_eq(get_string(record, "verdict"), "pass");
        ck_assert_int_gt(get_integer(record, "inputs"), 0);
        ck_assert_int_le(get_integer(record, "memory"), 4 << 20);
    }
    ck_assert_int_eq(get_integer(stage_record(results, "stress/processes/u32", "processes=4"), "finished"),
                     4);
    ck_assert_int_ge(get_integer(stage_record(results, "stress/float/f64", "processes=5"), "launches"),
                     2 * 5);
}
END_TEST

TEST(a_planted_bit_flip_is_located_and_deterministic) {
    edit_kernel("stress/memory.cl", STORE, FLIP_IF("true"));
    edit_kernel("stress/compute.cl", "out[item] = s ^ t;",
                "out[item] = s ^ t ^ (item == 200 ? 1u << 31 : 0);");
    struct outcome outcome = shell(STRESS "--processes 2 --memory 2M");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "byte 0xc0e4 (word 12345) of block 0 of process 1");
    assert_contains(outcome.out, "flipped bit 5\n");
    assert_contains(outcome.out, "Diagnosis: wrong the same way every time");
    const json_t *results = load_json("out.json");
    assert_flip(stage_record(results, "stress/memory/u32", "processes=2"), 49380, 5);
    assert_flip(stage_record(results, "stress/float/f32", "processes=1"), 800, 31);
    ck_assert_str_eq(get_string(stage_record(results, "stress/float/f64", "processes=2"), "verdict"), "pass");
}
END_TEST

TEST(a_flip_that_does_not_repeat_is_intermittent) {
    edit_kernel("stress/memory.cl", STORE, FLIP_IF(NOT_AGAIN));
    struct outcome outcome = shell(STRESS "--processes 1 --memory 1M");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "Suspect the hardware");
    assert_flip(stage_record(load_json("out.json"), "stress/memory/u32", "processes=1"), 49380, 5);
}
END_TEST

/* Word 0 starts as 0, and only block 1 gets zeros first: its word 0 takes the value 4, and keeps it. */
TEST(an_error_that_stays_in_one_block_is_a_bad_cell) {
    edit_kernel("stress/memory.cl", STORE,
                "block[index] = index == 0 && (block[0] == 4 || (block[0] | word) == 0) ? 4 : word;");
    struct outcome outcome = shell(STRESS "--processes 1 --memory 1M");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "of block 1 of process 1");
    assert_contains(outcome.out, "but only in this block");
    const json_t *results = load_json("out.json");
    assert_flip(stage_record(results, "stress/memory/u32", "processes=1"), 0, 2);
    ck_assert_str_eq(diagnosis_of(results), "intermittent");
}
END_TEST

/* A kernel can tell the load by the size of its block: 7 or 8 tiles of 1024 work-items alone, 3 in a pair. */
TEST(a_flip_with_several_processes_only_is_under_load) {
    edit_kernel("stress/memory.cl", STORE, FLIP_IF("get_global_size(0) < 5 * 1024 && " NOT_AGAIN));
    struct outcome outcome = shell(STRESS "--processes 2 --memory 2M");
    assert_status(outcome, 1);
    const json_t *results = load_json("out.json");
    ck_assert_str_eq(diagnosis_of(results), "under-load");
    assert_flip(stage_record(results, "stress/memory/u32", "processes=2"), 49380, 5);
    ck_assert_str_eq(get_string(stage_record(results, "stress/memory/u32", "processes=1,again"), "verdict"),
                     "pass");
}
END_TEST

/* Each gets past the defences before it: the planted word, the sums, the host's window. */
static const struct {
    const char *store, *old, *lie, *note;
} liars[] = {
    {STORE, "seen = block[index]", "seen = first + row * stride", "missed a wrong word"},
    {STORE, "sum += seen;", "sum += seen + (index == 12345);", "its sums are wrong"},
    {FLIP_IF("true"), "seen = block[index]", "seen = index == 12345 ? first + row * stride : block[index]",
     "the host found it"},
};

TEST_EACH(a_device_that_lies_in_its_check_is_caught, COUNT_OF(liars)) {
    edit_kernel("stress/memory.cl", STORE, liars[_i].store);
    edit_kernel("stress/memory.cl", liars[_i].old, liars[_i].lie);
    struct outcome outcome = shell(STRESS "--processes 1 --memory 512K");
    assert_status(outcome, 1);
    const json_t *record = stage_record(load_json("out.json"), "stress/memory/u32", "processes=1");
    assert_contains(get_string(json_object_get(record, "mismatch"), "note"), liars[_i].note);
}
END_TEST

TEST(a_killed_child_is_reported_and_the_other_goes_on) {
    struct outcome outcome = shell(START_TWO("2") "kill -KILL $1; echo $1 >killed.json; wait $parent");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "signal 9");
    const json_t *results = load_json("out.json"),
                 *record = stage_record(results, "stress/processes/u32", "processes=2");
    ck_assert_str_eq(diagnosis_of(results), "killed");
    ck_assert_str_eq(get_string(record, "verdict"), "crash");
    ck_assert_int_eq(get_integer(record, "finished"), 1);
    ck_assert_int_eq(get_integer(json_array_get(json_object_get(record, "lost"), 0), "pid"),
                     strtol(shell("cat killed.json").out, NULL, 10));
}
END_TEST

TEST(a_stage_waits_for_its_slowest_process) {
    struct outcome outcome =
        shell(START_TWO("1") "kill -STOP $1; sleep 2.5; kill -0 $2 || exit 98; kill -CONT $1; wait $parent");
    assert_status(outcome, 0);
}
END_TEST

TEST(an_interrupt_ends_the_workers_and_keeps_the_results) {
    struct outcome outcome =
        shell(START_TWO("200") "kill -INT $parent; wait $parent; status=$?\n"
                               "[ -e /proc/$1 -o -e /proc/$2 ] && exit 98; exit $status");
    assert_status(outcome, 2);
    assert_contains(outcome.err, "interrupted");
    const json_t *results = load_json("out.json");
    ck_assert_str_eq(diagnosis_of(results), "incomplete");
    ck_assert(json_is_false(json_object_get(json_object_get(results, "run"), "complete")));
}
END_TEST

TEST(processes_that_cannot_start_are_a_shortage) {
    struct outcome outcome = shell("ulimit -n 20; " STRESS "--processes 10 --no-ramp --memory 5M");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "cannot start a worker process");
    ck_assert_str_eq(diagnosis_of(load_json("out.json")), "resources");
}
END_TEST

TEST(a_kernel_that_always_crashes_is_deterministic) {
    edit_kernel("stress/compute.cl", "out[item] = s;", "*(volatile global uint *)(size_t)(4 * steps) = s;");
    struct outcome outcome = shell(STRESS "--processes 1 --memory 1M");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "1 again");
    ck_assert_str_eq(diagnosis_of(load_json("out.json")), "deterministic");
}
END_TEST

TEST(a_build_error_shows_its_log) {
    edit_kernel("stress/memory.cl", STORE, "block[index] = no_such_word;");
    struct outcome outcome = shell(STRESS "--processes 4 --memory 2M");
    assert_status(outcome, 1);
    assert_contains(outcome.out, "no_such_word");
    ck_assert_str_eq(diagnosis_of(load_json("out.json")), "build");
}
END_TEST

static const char *const refusals[][2] = {
    {"--processes 0", "from 1 to 4096"},
    {"--seconds -1", "seconds above 0"},
    {"--memory half", "neither a share"},
    {"--memory 900T", "is available"},
    {"--processes 2 --memory 600K", "1.0 MiB or more"},
    {"--flags=-cl-fast-relaxed-math", "compares bits"},
    {"--flags=none --flags=-cl-opt-disable", "one flag set"},
    {"--device nothing-such", "no device matches"},
    {"-o missing/out.json", "missing/out.json"},
};

TEST_EACH(bad_options_are_refused, COUNT_OF(refusals)) {
    struct outcome outcome = shell("clgauge stress --processes 1 %s", refusals[_i][0]);
    assert_status(outcome, 2);
    assert_contains(outcome.err, refusals[_i][1]);
    ck_assert_str_eq(outcome.out, "");
}
END_TEST
