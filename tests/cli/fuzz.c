/* clgauge fuzz on PoCL. Its planted faults are in ci/check-generated. */
#include <string.h>

#include "tests/support/results_files.h"

#define FOUR "clgauge fuzz 'fuzz/*/integer' 'fuzz/*/float' --count 4"

TEST(shards_baselines_and_resuming_work_as_for_run) {
    struct outcome whole = shell(FOUR " -o whole.json --baseline base.json --update-baseline");
    assert_status(whole, 0);
    assert_contains(whole.out, "kind of kernel");
    const json_t *record = find_record(load_json("whole.json"), "fuzz/12/float", "", "contract-off", 1);
    ck_assert(strcmp(get_string(record, "verdict"), "pass") == 0 && get_integer(record, "kernel_lines") > 10);
    assert_status(shell("for i in 1 2; do " FOUR
                        " --shard $i/2 --baseline base.json --strict -o $i.json || exit; done"),
                  0);
    assert_contains(
        shell("clgauge merge 1.json 2.json -o both.json && clgauge diff whole.json both.json --strict").out,
        "No changes");
    assert_contains(shell(FOUR " -o whole.json --resume").err, "4 cells are done, 0 to go");
    assert_contains(shell(FOUR " --count 5 -o whole.json --resume").err, "--count 5");
    ck_assert_int_eq(shell("clgauge fuzz fuzz/0 --count 1 --baseline base.json").status, 0);
}
END_TEST

static const struct {
    const char *arguments, *message;
} refused[] = {
    {"--count 3 --seconds 1", "not both"},
    {"--count 0", "--count"},
    {"--count 1000001", "1000000"},
    {"--depth standard", "--depth"},
    {"fuzz/3/barrier", "the kinds are integer, barrier"},
    {"--count 1 --save /dev/null/x", "/dev/null/x"},
    {"--count 1 --flags=-cl-std=CL1.1", "OpenCL C 1.2"},
};

TEST_EACH(bad_input_is_refused, COUNT_OF(refused)) {
    struct outcome outcome = shell("clgauge fuzz %s", refused[_i].arguments);
    ck_assert_int_eq(outcome.status, 2);
    assert_contains(outcome.err, refused[_i].message);
}
END_TEST
