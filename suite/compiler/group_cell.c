/* Runs one work-group kernel at one size, and compares every word with its answer. */
#include <inttypes.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/launch.h"
#include "harness/repro/recorder.h"
#include "suite/compiler/group.h"

/* A lone group comes first: a kernel that hangs then keeps one core busy, not all. */
static const struct group_launch {
    size_t groups[3]; /* dimensions that the kernel lacks count toward the first */
    uint32_t rounds;
} launches[] = {{{1, 1, 1}, 5}, {{3, 2, 1}, 4}, {{2, 1, 1}, 0}, {{1, 1, 3}, 1}};

struct group_cell {
    struct task *task;
    const struct group_test *test;
    enum type type;
    struct ocl_kernel *kernel;
    struct ocl_range range; /* without its global size */
    size_t items;           /* of a group */

    uint64_t digest, stimulus;
    struct record record; /* its reason tells only of the first failure, until the cell is reported */
};

static uint32_t word_of(const struct group_cell *run, uint32_t number) {
    return run->type == F32 ? (uint32_t)bits_of(F32, number) : number;
}

/* What a word holds that the kernel must leave alone. */
static uint32_t untouched(const struct group_cell *run) {
    return (uint32_t)poison_bits(run->type, POISON_HUGE);
}

static void compare(struct group_cell *run, const struct launch_outcome *outcome, const uint32_t *want,
                    size_t groups, uint32_t rounds) {
    const uint32_t *got = outcome->first.arrays[0].values;
    const struct launch_fault *fault = &outcome->fault;
    const size_t own = groups * run->items;
    struct record *record = &run->record;
    for (size_t i = 0; i < own + SHARED_WORDS; i++) {
        if (got[i] == want[i] || record->failures++)
            continue;
        char *word = i < own ? format("work-item %zu of group %zu", i % run->items, i / run->items)
                             : format("shared word %zu", i - own);
        record_set_worst(record, run->type, value_of(run->type, got[i]), value_of(run->type, want[i]),
                         format("%s, in a launch of %zu x %zu work-items with rounds = %u", word, groups,
                                run->items, rounds));
        record->failure_kind = FAILURE_VALUE;
        replace_text(&record->reason, format("the first %s", want[i] == untouched(run)
                                                                 ? "is one that the kernel must leave alone"
                                                                 : "has a wrong value"));
        free(word);
    }
    if (!fault->words)
        return;
    if (fault->cause == CAUSE_OUT_OF_BOUNDS_WRITE && record->failures++ == 0)
        record_set_worst_words(record, "a write", "none",
                               format("%s[%" PRId64 "]", fault->argument ? "in" : "out", fault->index));
    if (!record->causes) {
        record->failure_kind = fault->cause == CAUSE_UNWRITTEN_OUTPUT ? FAILURE_UNWRITTEN : FAILURE_OTHER;
        replace_text(&record->reason, duplicate(fault->words));
    }
    record->causes |= CAUSE_BIT(fault->cause);
}

/* `numbers` are the inputs as the answers see them. */
static void answer(const struct group_cell *run, struct group group, size_t groups, const uint32_t *numbers,
                   uint32_t *want) {
    group.shared = want + groups * run->items;
    for (group.index = 0; group.index < groups; group.index++) {
        group.in = numbers + (size_t)group.index * group.count;
        group.out = want + group.index * run->items;
        run->test->answer(&group);
        for (size_t i = 0; i < run->items; i++)
            group.out[i] = group.out[i] == untouched(run) ? untouched(run) : word_of(run, group.out[i]);
    }
}

/* `start` and `want` are the words before and after. */
static struct launch_outcome execute(struct group_cell *run, struct ocl_range range, struct group group,
                                     struct array inputs, struct array start, const uint32_t *want) {
    bool *unset = allocate(start.count, sizeof *unset);
    for (size_t i = 0; i < start.count - SHARED_WORDS; i++)
        unset[i] = want[i] != untouched(run);
    const struct launch_argument arguments[] = {
        {.name = "out",
         .use = USE_OUTPUT,
         .type = run->type,
         .count = start.count,
         .values = start.values,
         .unset = unset},
        {.name = "in", .type = run->type, .count = inputs.count, .values = inputs.values},
        VALUE_ARGUMENT(U32, &group.count),
        VALUE_ARGUMENT(U32, &group.rounds),
        LOCAL_ARGUMENT(U32, run->test->scratch ? 2 * run->items : 1)};
    const struct launch_description description = {
        .call = {run->kernel, range, arguments, COUNT_OF(arguments)}};
    recorder_expect(0, run->type, want, start.count);
    const struct launch_outcome outcome = launch_examine(run->task, &description, ONE_POISON(POISON_HUGE));
    free(unset);
    return outcome;
}

static struct ocl_range range_of(const struct group_cell *run, const struct group_launch *launch) {
    struct ocl_range range = run->range;
    range.global[0] = range.local[0];
    for (unsigned d = 1; d < range.dimensions; d++)
        range.global[d] = range.local[d];
    for (unsigned d = 0; d < 3; d++)
        range.global[d < range.dimensions ? d : 0] *= launch->groups[d];
    return range;
}

static void run_launch(struct group_cell *run, size_t number) {
    const struct group_launch *launch = &launches[number];
    const size_t *shape = run->range.local,
                 groups = launch->groups[0] * launch->groups[1] * launch->groups[2];
    const struct group group = {.size = (uint32_t)run->items,
                                .shape = {(uint32_t)shape[0], (uint32_t)shape[1], (uint32_t)shape[2]},
                                .count = (uint32_t)(3 * run->items + 1),
                                .rounds = launch->rounds};
    const size_t input_count = groups * group.count, word_count = groups * run->items + SHARED_WORDS;
    uint32_t *numbers = allocate(2 * (input_count + word_count), sizeof *numbers),
             *inputs = numbers + input_count, *want = inputs + input_count, *start = want + word_count;
    struct random random = random_at(random_seed_for(run->task->settings.seed, run->test->name), number);
    for (size_t i = 0; i < input_count; i++) {
        numbers[i] =
            (uint32_t)(random_bits(&random) >> (64 - (run->type == F32 ? run->test->float_bits : 32)));
        inputs[i] = word_of(run, numbers[i]);
    }
    for (size_t i = 0; i < word_count; i++)
        want[i] = start[i] = i < groups * run->items ? untouched(run) : SHARED_START;
    answer(run, group, groups, numbers, want);
    struct launch_outcome outcome =
        execute(run, range_of(run, launch), group, (struct array){run->type, input_count, inputs},
                (struct array){run->type, word_count, start}, want);
    compare(run, &outcome, want, groups, launch->rounds);
    if (run->record.failures)
        recorder_stop();
    run->record.inputs += word_count;
    run->record.kernel_ns += outcome.kernel_ns;
    run->digest = digest_values(run->type, outcome.first.arrays[0].values, word_count, run->digest);
    run->stimulus = digest_values(run->type, inputs, input_count, run->stimulus + launch->rounds);
    launch_outcome_free(&outcome);
    free(numbers);
}

/* Sets the range. False if the kernel cannot have this size. */
static bool choose_shape(struct group_cell *run, const struct group_size *size, size_t limit) {
    const size_t *most = run->task->device.max_item_sizes;
    size_t *shape = run->range.local;
    for (size_t d = 0; d < 3; d++)
        shape[d] = larger(size->items[d], 1);
    run->range.dimensions = size->items[2] ? 3 : run->test->shaped ? 2 : 1;
    if (size->items[0] == 0) {
        while (run->test->shaped && 4 * shape[1] * shape[1] <= limit && 2 * shape[1] <= most[1])
            shape[1] *= 2;
        shape[0] = smaller(limit / shape[1], most[0]);
    }
    run->items = shape[0] * shape[1] * shape[2];
    return run->items > 0 && run->items <= limit && shape[0] <= most[0] && shape[1] <= most[1] &&
           shape[2] <= most[2];
}

static void report(struct group_cell *run, size_t cell) {
    struct record *record = &run->record;
    record->verdict = record->failures ? VERDICT_FAIL : VERDICT_PASS;
    record->group_size = (int)run->items;
    record->digest = hex_hash(run->digest);
    record->stimulus = hex_hash(run->stimulus);
    if (record->failures)
        replace_text(&record->reason,
                     format("%" PRIu64 " of %" PRIu64 " outputs differ from the exact answer; %s",
                            record->failures, record->inputs, record->reason));
    task_record(run->task, cell, record);
}

void group_run_cell(struct task *task, size_t cell, struct ocl_program *program,
                    const struct group_test *test, const struct group_size *size, size_t most_items,
                    uint64_t source_hash) {
    struct group_cell run = {.task = task,
                             .test = test,
                             .type = test->float_bits ? F32 : U32,
                             .kernel = ocl_kernel_new(program, test->name),
                             .stimulus = source_hash,
                             .record = record_blank()};
    if (choose_shape(&run, size, smaller(ocl_kernel_group_limit(run.kernel), most_items))) {
        for (size_t i = 0; i < COUNT_OF(launches) && !task_failed(task); i++)
            run_launch(&run, i);
        report(&run, cell);
    } else {
        task_verdict(task, cell, VERDICT_SKIP, "the kernel cannot have so large a work-group on this device");
    }
    ocl_kernel_free(run.kernel);
}
