/* Runs one work-group kernel at one size, and compares every word with its answer. */
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/guard.h"
#include "harness/repro/recorder.h"
#include "suite/compiler/group.h"

/* A lone group comes first: a kernel that hangs then keeps one core busy, not all. */
static const struct launch {
    size_t groups[3]; /* dimensions that the kernel lacks count toward the first */
    uint32_t rounds;
} launches[] = {{{1, 1, 1}, 5}, {{3, 2, 1}, 4}, {{2, 1, 1}, 0}, {{1, 1, 3}, 1}};

struct cell_run {
    struct task *task;
    const struct group_test *test;
    enum type type;
    struct ocl_kernel *kernel;
    struct ocl_range range; /* without its global size */
    size_t items;           /* of a group */

    uint64_t inputs, failures, digest, stimulus, nanoseconds;
    json_t *worst;       /* the first wrong word */
    const char *symptom; /* of that word */
};

static uint32_t word_of(const struct cell_run *run, uint32_t number) {
    return run->type == F32 ? (uint32_t)bits_of(F32, number) : number;
}

/* Takes over `where`. */
static void note_failure(struct cell_run *run, const char *symptom, uint32_t got, uint32_t want,
                         char *where) {
    run->symptom = symptom;
    run->worst = json_pack("{s[]}", "args");
    set_owned_string(run->worst, "got", value_text(run->type, value_of(run->type, got)));
    set_owned_string(run->worst, "want", value_text(run->type, value_of(run->type, want)));
    set_owned_string(run->worst, "where", where);
}

static void compare(struct cell_run *run, const uint32_t *got, const uint32_t *want, size_t groups,
                    uint32_t rounds) {
    const uint32_t poison = (uint32_t)poison_bits(run->type, POISON_HUGE);
    const size_t own = groups * run->items;
    for (size_t i = 0; i < own + SHARED_WORDS; i++) {
        if (got[i] == want[i] || run->failures++)
            continue;
        char *word = i < own ? format("work-item %zu of group %zu", i % run->items, i / run->items)
                             : format("shared word %zu", i - own);
        note_failure(run,
                     got[i] == poison    ? "was never written"
                     : want[i] == poison ? "is one that the kernel must leave alone"
                                         : "has a wrong value",
                     got[i], want[i],
                     format("%s, in a launch of %zu x %zu work-items with rounds = %u", word, groups,
                            run->items, rounds));
        free(word);
    }
}

/* `numbers` are the inputs as the answers see them. */
static void answer(const struct cell_run *run, struct group group, size_t groups, const uint32_t *numbers,
                   uint32_t *want) {
    const uint32_t poison = (uint32_t)poison_bits(run->type, POISON_HUGE);
    group.shared = want + groups * run->items;
    for (group.index = 0; group.index < groups; group.index++) {
        group.in = numbers + (size_t)group.index * group.count;
        group.out = want + group.index * run->items;
        run->test->answer(&group);
        for (size_t i = 0; i < run->items; i++)
            group.out[i] = group.out[i] == poison ? poison : word_of(run, group.out[i]);
    }
}

static void check_zones(struct cell_run *run, struct guarded *buffer, const char *name) {
    int64_t element = 0;
    if (!guarded_overrun(buffer, &element) || run->failures++)
        return;
    run->symptom = "lies outside its buffer";
    run->worst = json_pack("{s[] ss ss}", "args", "got", "a write", "want", "none");
    set_owned_string(run->worst, "where", format("%s[%lld]", name, (long long)element));
}

/* `words` are the outputs as they start, and become the results. */
static void execute(struct cell_run *run, struct ocl_range range, struct group group, const uint32_t *inputs,
                    size_t input_count, uint32_t *words, size_t word_count) {
    struct guarded in = guarded_new(run->task, run->type, input_count),
                   out = guarded_new(run->task, run->type, word_count);
    guarded_poison_zones(&in, POISON_HUGE);
    guarded_poison_zones(&out, POISON_NAN);
    ocl_write(in.buffer, 0, in.size, inputs);
    ocl_write(out.buffer, 0, out.size, words);
    const struct ocl_argument arguments[] = {
        ARG_BUFFER(out.buffer), ARG_BUFFER(in.buffer), ARG_VALUE(group.count), ARG_VALUE(group.rounds),
        ARG_LOCAL(sizeof(uint32_t) * (run->test->scratch ? 2 * run->items : 1))};
    run->nanoseconds += ocl_launch(run->kernel, range, arguments, COUNT_OF(arguments));
    ocl_read(out.buffer, 0, out.size, words);
    check_zones(run, &out, "out");
    check_zones(run, &in, "in");
    guarded_free(&in);
    guarded_free(&out);
}

static struct ocl_range range_of(const struct cell_run *run, const struct launch *launch) {
    struct ocl_range range = run->range;
    range.global[0] = range.local[0];
    for (unsigned d = 1; d < range.dimensions; d++)
        range.global[d] = range.local[d];
    for (unsigned d = 0; d < 3; d++)
        range.global[d < range.dimensions ? d : 0] *= launch->groups[d];
    return range;
}

static void run_launch(struct cell_run *run, size_t number) {
    const struct launch *launch = &launches[number];
    const size_t *shape = run->range.local,
                 groups = launch->groups[0] * launch->groups[1] * launch->groups[2];
    const struct group group = {.size = (uint32_t)run->items,
                                .shape = {(uint32_t)shape[0], (uint32_t)shape[1], (uint32_t)shape[2]},
                                .count = (uint32_t)(3 * run->items + 1),
                                .rounds = launch->rounds};
    const size_t input_count = groups * group.count, word_count = groups * run->items + SHARED_WORDS;
    uint32_t *numbers = allocate(2 * (input_count + word_count), sizeof *numbers),
             *inputs = numbers + input_count, *want = inputs + input_count, *got = want + word_count;
    struct random random = random_at(random_seed_for(run->task->settings.seed, run->test->name), number);
    for (size_t i = 0; i < input_count; i++) {
        numbers[i] =
            (uint32_t)(random_bits(&random) >> (64 - (run->type == F32 ? run->test->float_bits : 32)));
        inputs[i] = word_of(run, numbers[i]);
    }
    for (size_t i = 0; i < word_count; i++)
        want[i] = got[i] =
            i < groups * run->items ? (uint32_t)poison_bits(run->type, POISON_HUGE) : SHARED_START;
    answer(run, group, groups, numbers, want);
    recorder_expect(0, run->type, want, word_count);
    execute(run, range_of(run, launch), group, inputs, input_count, got, word_count);
    compare(run, got, want, groups, launch->rounds);
    if (run->failures)
        recorder_stop();
    run->inputs += word_count;
    run->digest = digest_values(run->type, got, word_count, run->digest);
    run->stimulus = digest_values(run->type, inputs, input_count, run->stimulus + launch->rounds);
    free(numbers);
}

/* Sets the range. False if the kernel cannot have this size. */
static bool choose_shape(struct cell_run *run, const struct group_size *size, size_t limit) {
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

static void report(struct cell_run *run, size_t cell) {
    json_t *fields = json_object();
    set_integer(fields, "inputs", (int64_t)run->inputs);
    set_integer(fields, "failures", (int64_t)run->failures);
    set_integer(fields, "group_size", (int64_t)run->items);
    set_hash(fields, "digest", run->digest);
    set_hash(fields, "stimulus", run->stimulus);
    set_integer(fields, "kernel_ns", (int64_t)run->nanoseconds);
    char *reason = NULL;
    if (run->failures) {
        json_object_set_new(fields, "worst", run->worst);
        reason = format("%llu of %llu outputs differ from the exact answer; the first %s",
                        (unsigned long long)run->failures, (unsigned long long)run->inputs, run->symptom);
    }
    task_report(run->task, cell, reason ? VERDICT_FAIL : VERDICT_PASS, reason, fields);
    free(reason);
}

void group_run_cell(struct task *task, size_t cell, struct ocl_program *program,
                    const struct group_test *test, const struct group_size *size, size_t most_items,
                    uint64_t source_hash) {
    struct cell_run run = {.task = task,
                           .test = test,
                           .type = test->float_bits ? F32 : U32,
                           .kernel = ocl_kernel_new(program, test->name),
                           .stimulus = source_hash};
    if (choose_shape(&run, size, smaller(ocl_kernel_group_limit(run.kernel), most_items))) {
        for (size_t i = 0; i < COUNT_OF(launches) && !task_failed(task); i++)
            run_launch(&run, i);
        report(&run, cell);
    } else {
        task_report(task, cell, VERDICT_SKIP, "the kernel cannot have so large a work-group on this device",
                    NULL);
    }
    ocl_kernel_free(run.kernel);
}
