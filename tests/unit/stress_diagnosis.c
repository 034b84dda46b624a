/* The pure parts of stress: diagnoses, budgets and patterns; and the card's counters, from a mock library. */
#include <signal.h>

#include <dlfcn.h>

#include "harness/process/telemetry.h"
#include "harness/stress/budget.h"
#include "harness/stress/diagnosis.h"
#include "tests/support/support.h"

#define MIB (UINT64_C(1) << 20)
#define GIB (UINT64_C(1) << 30)

/* A stage from letters.
 *   .  a right chain     a, b  a chain wrong in one of two ways
 *   S, K, D  a wrong pattern whose replay was the same, stuck or different
 *   U, c  an uncorrectable and a corrected ECC error     !  interrupted
 *   r, k, B, e, t, x  a process lost to resources, a kill, the build, an error, a timeout, a crash
 *   +  later losses come a round later     m  a block that was never checked */
static struct stage_evidence stage_from(const char *story) {
    static const char losses[] = "rkBetx", replays[] = "SKD";
    char *letter;
    struct stage_evidence stage = {.processes = (int)strtol(story, &letter, 10), .complete = true};
    for (int64_t rounds = 0; *letter; letter++) {
        rounds += *letter == '+';
        stage.ecc_uncorrected += *letter == 'U';
        stage.blocks += *letter == 'm';
        stage.ecc_corrected += *letter == 'c';
        stage.complete &= *letter != '!';
        if (strchr(".ab", *letter))
            evidence_add(&stage, 1, &(struct verification){.wrong = *letter != '.', .signature = *letter});
        if (strchr(replays, *letter))
            evidence_add(
                &stage, 1,
                &(struct verification){.test = STRESS_MEMORY,
                                       .wrong = 1,
                                       .replay = REPLAY_SAME + (strchr(replays, *letter) - replays)});
        if (strchr(losses, *letter))
            APPEND(stage.losses, stage.loss_count,
                   (struct loss){.kind = strchr(losses, *letter) - losses, .rounds = rounds});
    }
    stage.finished = stage.complete ? stage.processes - (int)stage.loss_count : 0;
    return stage;
}

static const struct {
    const char *stages, *diagnosis, *remark;
} stories[] = {
    {"1.. 4.. 24..", "clean", ""},
    {"1.. 4..c", "clean", "corrected ECC errors rose by 1"},
    {"1..m 4..m", "clean", "raise --seconds"},
    {"1aa 4aaaa", "deterministic", ""},
    {"1..SS 4..S", "deterministic", ""},
    {"1.. 4..S", "deterministic", ""},
    {"1x 2xx", "deterministic", ""},
    {"1t 1t", "deterministic", ""},
    {"1aa 4aarr", "deterministic", "also ran out of memory"},
    {"1a. 4..", "intermittent", ""},
    {"1ab 4aa", "intermittent", ""},
    {"1aa 4bb", "intermittent", ""},
    {"1aa 4..", "intermittent", ""},
    {"1..SD", "intermittent", ""},
    {"1aaD", "intermittent", "stress/integer/u32 is wrong the same way"},
    {"1.. 4..K", "intermittent", "a bad cell"},
    {"1..e 4..", "intermittent", ""},
    {"1+e 2ee", "intermittent", ""},
    {"1aaU", "intermittent", "uncorrectable"},
    {"1.. 24.a 1.b", "intermittent", ""},
    {"1.. 4.. 24.a 1..", "under-load", "with 24 processes; 4 ran without any. So few"},
    {"1.. 4aaaaaa 1..", "under-load", "with 4 processes; 1 ran"},
    {"1.. 8..D 1..", "under-load", ""},
    {"1.. 8.. 24..eeU 1..", "under-load", "have the board checked"},
    {"1.. 2xx 1..", "under-load", ""},
    {"24..t 1..", "under-load", ""},
    {"1.. 24..rrr", "resources", ""},
    {"1r 4rrrr", "resources", ""},
    {"1.. 4..k", "killed", ""},
    {"1.. 4..kr", "killed", "also ran out of memory"},
    {"1B", "build", ""},
    {"1x", "undecided", ""},
    {"1a!", "undecided", ""},
    {"24.a", "undecided", ""},
    {"1r 4.a", "undecided", ""},
    {"1.. 4.!", "incomplete", ""},
};

TEST_EACH(evidence_leads_to_its_diagnosis, COUNT_OF(stories)) {
    struct strings words = strings_split(stories[_i].stages, " ");
    struct stage_evidence stages[MOST_STAGES];
    for (size_t i = 0; i < words.count; i++)
        stages[i] = stage_from(words.items[i]);
    ck_assert_str_eq(diagnoses[diagnose(stages, words.count)].name, stories[_i].diagnosis);
    struct strings remarks = diagnosis_remarks(stages, words.count);
    char *joined = strings_join(&remarks, " ");
    assert_contains(joined, stories[_i].remark);
    free(joined);
    for (size_t i = 0; i < words.count; i++)
        evidence_free(&stages[i]);
    strings_free(&remarks);
    strings_free(&words);
}
END_TEST

TEST(out_of_resources_is_a_shortage_only_before_work) {
    const char *resources = "clEnqueueReadBuffer: CL_OUT_OF_RESOURCES (-5)",
               *context = "clCreateContext: an unknown error code (-9999)";
    ck_assert_int_eq(loss_of_failed_call(resources, MILESTONE_OPENED, 24), LOSS_SHORTAGE);
    ck_assert_int_eq(loss_of_failed_call(resources, MILESTONE_ALLOCATED, 24), LOSS_ERROR);
    ck_assert_int_eq(loss_of_failed_call("x: CL_MEM_OBJECT_ALLOCATION_FAILURE (-4)", MILESTONE_ALLOCATED, 1),
                     LOSS_SHORTAGE);
    ck_assert_int_eq(loss_of_failed_call(context, MILESTONE_STARTED, 24), LOSS_SHORTAGE);
    ck_assert_int_eq(loss_of_failed_call(context, MILESTONE_STARTED, 1), LOSS_ERROR);
    ck_assert_int_eq(loss_of_death(SIGKILL, MILESTONE_STARTED, 4), LOSS_KILLED);
    ck_assert_int_eq(loss_of_death(SIGSEGV, MILESTONE_STARTED, 4), LOSS_CRASH);
    ck_assert_int_eq(loss_of_death(SIGABRT, MILESTONE_STARTED, 4), LOSS_SHORTAGE);
    ck_assert_int_eq(loss_of_death(SIGABRT, MILESTONE_ALLOCATED, 4), LOSS_CRASH);
}
END_TEST

TEST(the_ramp_ends_at_the_processes_asked_for) {
    static const int expected[][MOST_STAGES + 1] = {
        {1, 1}, {2, 1, 2}, {8, 1, 4, 8}, {24, 1, 4, 8, 24}, {100, 1, 4, 8, 24, 100}};
    for (size_t i = 0; i < COUNT_OF(expected); i++) {
        int counts[MOST_STAGES] = {0};
        ck_assert_uint_lt(ramp_stages(expected[i][0], counts), MOST_STAGES);
        ck_assert_mem_eq(counts, expected[i] + 1, sizeof counts);
    }
}
END_TEST

static uint64_t budget(const char *text, struct device device, uint64_t available, int processes) {
    struct memory_wish wish = {0};
    struct error error;
    uint64_t bytes = 0;
    ck_assert(!text || memory_wish_parse(text, &wish, &error));
    return memory_budget(wish, &device, available, processes, &bytes, &error) ? bytes : 0;
}

TEST(the_budget_leaves_room_for_contexts_and_others) {
    const struct device gpu = {0}, cpu = {.is_cpu = true};
    ck_assert_uint_eq(budget(NULL, gpu, 80 * GIB, 24), 28 * GIB); /* 40, less 24 contexts of a half */
    ck_assert_uint_eq(budget(NULL, gpu, 4 * GIB, 24), GIB);
    ck_assert_uint_eq(budget("100%", gpu, 80 * GIB, 2), 79 * GIB);
    ck_assert_uint_eq(budget("1.5GiB", gpu, 80 * GIB, 24), 1536 * MIB);
    ck_assert_uint_eq(budget(NULL, cpu, 64 * GIB, 8), 512 * MIB);
    ck_assert_uint_eq(budget(NULL, cpu, 400 * MIB, 2), 100 * MIB);
    ck_assert_uint_eq(budget("81g", gpu, 80 * GIB, 1), 0);
    ck_assert_uint_eq(budget("1M", gpu, 80 * GIB, 3), 0);
    static const char *const bad[] = {"", "50", "0%", "101%", "-1G", "nanG", "infM", "4X", "4GG", "1e30T"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        ck_assert_msg(!memory_wish_parse(bad[i], &(struct memory_wish){0}, &(struct error){""}), "%s",
                      bad[i]);
}
END_TEST

TEST(blocks_fill_the_share_and_never_exceed_it) {
    for (uint64_t bytes = 2 * TILE_BYTES; bytes < 200 * GIB; bytes = bytes * 3 + 1) {
        struct block_layout layout = block_layout(bytes, GIB);
        ck_assert(layout.count >= 2 && layout.bytes <= GIB && layout.bytes % TILE_BYTES == 0);
        ck_assert_uint_le(layout.count * layout.bytes, bytes);
        ck_assert_uint_gt(layout.count * (layout.bytes + TILE_BYTES), bytes);
    }
}
END_TEST

/* A block of 1 GiB has 2^18 rows, which no test on a CPU device reaches. */
TEST_EACH(column_sums_are_those_of_the_words, PATTERN_KINDS) {
    struct memory_pattern pattern;
    pattern_make(&pattern, 1, _i);
    uint32_t sum = 0;
    for (size_t row = 0; row < 1 << 18; row++)
        sum += pattern_word(&pattern, row * COLUMNS + 77);
    ck_assert_uint_eq(pattern_column_sum(&pattern, 77, 1 << 18), sum);
}
END_TEST

TEST_EACH(a_chain_does_not_forget_a_flipped_bit, CHAINS) {
    for (int bit = 0; bit < 32; bit++) {
        uint32_t right[] = {0x12345678, 0x9abcdef0}, wrong[] = {right[0] ^ 1U << bit, right[1]};
        chain_results(_i, right, 2, 1 << 15);
        chain_results(_i, wrong, 2, 1 << 15);
        ck_assert_mem_ne(right, wrong, sizeof right);
    }
}
END_TEST

TEST(free_memory_and_ecc_counts_come_from_the_management_library) {
    put_file("mock.c",
             "#include <string.h>\n"
             "typedef unsigned long long number;\n"
             "int nvmlInit_v2(void) { return 0; }\n"
             "int nvmlDeviceGetHandleByUUID(char *id, void **card) { return strcmp(id, \"GPU-ab\"); }\n"
             "int nvmlDeviceGetHandleByPciBusId_v2(char *id, void **card) { return 6; }\n"
             "int nvmlDeviceGetMemoryInfo(void *card, number *m) {\n"
             "    m[0] = 80, m[1] = 30, m[2] = 50; return 0; }\n"
             "int nvmlDeviceGetTotalEccErrors(void *card, int kind, int counter, number *count) {\n"
             "    *count = counter ? 999 : kind ? 2 : 7; return 0; }\n");
    struct outcome built = shell("cc -shared -fPIC -Wl,-soname,libnvidia-ml.so.1 -o mock.so mock.c");
    assert_status(built, 0);
    ck_assert(dlopen("./mock.so", RTLD_NOW));
    struct device device = device_blank();
    device.uuid = "ab";
    device.extensions = "cl_nv_device_attribute_query";
    struct telemetry known = device_telemetry(&device);
    ck_assert(known.knows_free && known.free_memory == 30);
    ck_assert(known.knows_ecc && known.corrected == 7 && known.uncorrected == 2);
    device.uuid = "cd";
    struct telemetry unknown = device_telemetry(&device);
    ck_assert(!unknown.knows_free && !unknown.knows_ecc);
}
END_TEST
