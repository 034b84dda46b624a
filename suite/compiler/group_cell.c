/* The sizes and launches of the work-group kernels. */
#include "suite/compiler/group.h"

/* The first is the least at which a barrier matters. */
static const struct exact_variant lines[] = {
    {"local=2", .items = {2}},     {"local=3", .items = {3}},     {"local=max", .items = {0}},
    {"local=1", .items = {1}},     {"local=64", .items = {64}},   {"local=7", .items = {7}},
    {"local=4", .items = {4}},     {"local=5", .items = {5}},     {"local=8", .items = {8}},
    {"local=16", .items = {16}},   {"local=32", .items = {32}},   {"local=33", .items = {33}},
    {"local=128", .items = {128}}, {"local=255", .items = {255}}, {"local=256", .items = {256}},
};

static const struct exact_variant shapes[] = {
    {"local=1x2", .items = {1, 2}},      {"local=3x5", .items = {3, 5}},
    {"local=2x3x4", .items = {2, 3, 4}}, {"local=max", .items = {0, 1}},
    {"local=8x8", .items = {8, 8}},      {"local=2x2", .items = {2, 2}},
    {"local=3x1x2", .items = {3, 1, 2}}, {"local=1x1", .items = {1, 1}},
    {"local=2x1", .items = {2, 1}},      {"local=16x16", .items = {16, 16}},
    {"local=33x3", .items = {33, 3}},    {"local=4x4x4", .items = {4, 4, 4}},
};

const struct exact_variants group_lines = {lines, COUNT_OF(lines), .quick = 1, .turns = 6},
                            group_few_lines = {lines, COUNT_OF(lines), .quick = 1},
                            group_shapes = {shapes, COUNT_OF(shapes), .quick = 1, .turns = 6};

/* A lone group comes first: a kernel that hangs then keeps one core busy, not all. */
static const struct group_launch {
    size_t groups[3];
    uint32_t rounds;
} launches[] = {{{1, 1, 1}, 5}, {{3, 2, 1}, 4}, {{2, 1, 1}, 0}, {{1, 1, 3}, 1}};

/* A kernel needs up to two words of local memory for each work-item, and a few beside. Drivers keep some for
 * themselves. Sums of floats stay exact up to MOST_ITEMS. */
static size_t most_items(const struct device *device) {
    enum { RESERVE = 512, MOST_ITEMS = 1 << 14 };
    size_t room =
        device->local_memory > RESERVE ? (device->local_memory - RESERVE) / (2 * sizeof(uint32_t)) : 0;
    return larger(1, smaller(smaller(device->max_group_size, room), MOST_ITEMS));
}

void group_add_source(struct text *source, const struct exact_cell *first) {
    text_add(source, "#define MOST_ITEMS %zu\n", most_items(&first->task->device));
}

/* One launch. The arrays hold words of the cell's type, but for `numbers`: the inputs as answers see them. */
struct group_run {
    const struct group_test *test;
    enum type type;
    struct group group;
    size_t groups, input_count, own_count; /* the last of words in `out` that are not shared */
    uint32_t *numbers, *inputs, *start, *want;
};

static uint32_t word_of(const struct group_run *run, uint32_t number) {
    return run->type == F32 ? (uint32_t)bits_of(F32, number) : number;
}

/* What a word holds that the kernel must leave alone. */
static uint32_t untouched(const struct group_run *run) {
    return (uint32_t)poison_bits(run->type, POISON_HUGE);
}

static char *name_word(const void *context, size_t index) {
    const struct group_run *run = context;
    const size_t items = run->group.size;
    char *word = index < run->own_count ? format("work-item %zu of group %zu", index % items, index / items)
                                        : format("shared word %zu", index - run->own_count);
    char *where = format("%s, in a launch of %zu x %zu work-items with rounds = %u", word, run->groups, items,
                         run->group.rounds);
    free(word);
    return where;
}

static void find_answers(const struct group_run *run) {
    struct group group = run->group;
    group.shared = run->want + run->own_count;
    for (group.index = 0; group.index < run->groups; group.index++) {
        group.in = run->numbers + (size_t)group.index * group.count;
        group.out = run->want + (size_t)group.index * group.size;
        run->test->answer(&group);
        for (size_t i = 0; i < group.size; i++)
            group.out[i] = group.out[i] == untouched(run) ? untouched(run) : word_of(run, group.out[i]);
    }
}

static void check(struct exact_cell *cell, const struct group_run *run, struct ocl_range range) {
    const size_t count = run->own_count + SHARED_WORDS;
    bool *unset = allocate(count, sizeof *unset);
    for (size_t i = 0; i < run->own_count; i++)
        unset[i] = run->want[i] != untouched(run);
    const struct launch_argument arguments[] = {
        {.name = "out",
         .use = USE_OUTPUT,
         .type = run->type,
         .count = count,
         .values = run->start,
         .unset = unset},
        {.name = "in", .type = run->type, .count = run->input_count, .values = run->inputs},
        VALUE_ARGUMENT(U32, &run->group.count),
        VALUE_ARGUMENT(U32, &run->group.rounds),
        LOCAL_ARGUMENT(U32, run->test->scratch ? 2 * (size_t)run->group.size : 1)};
    exact_check(cell,
                &(struct launch_description){.call = {cell->kernel, range, arguments, COUNT_OF(arguments)}},
                (struct exact_answer){.want = run->want, .where = name_word, .context = run});
    free(unset);
}

static void run_launch(struct exact_cell *cell, struct ocl_range range, uint32_t items, size_t number) {
    const struct group_launch *launch = &launches[number];
    struct group_run run = {
        .test = cell->test->data,
        .type = cell->type,
        .group = {.size = items,
                  .shape = {(uint32_t)range.local[0], (uint32_t)range.local[1], (uint32_t)range.local[2]},
                  .count = 3 * items + 1,
                  .rounds = launch->rounds},
        .groups = launch->groups[0] * launch->groups[1] * launch->groups[2]};
    run.input_count = run.groups * run.group.count;
    run.own_count = run.groups * items;
    run.numbers = allocate(2 * (run.input_count + run.own_count + SHARED_WORDS), sizeof *run.numbers);
    run.inputs = run.numbers + run.input_count;
    run.want = run.inputs + run.input_count;
    run.start = run.want + run.own_count + SHARED_WORDS;
    struct random random = random_at(random_seed_for(cell->task->settings.seed, cell->test->name), number);
    for (size_t i = 0; i < run.input_count; i++) {
        run.numbers[i] =
            (uint32_t)(random_bits(&random) >> (64 - (run.type == F32 ? run.test->float_bits : 32)));
        run.inputs[i] = word_of(&run, run.numbers[i]);
    }
    for (size_t i = 0; i < run.own_count + SHARED_WORDS; i++)
        run.want[i] = run.start[i] = i < run.own_count ? untouched(&run) : SHARED_START;
    find_answers(&run);
    check(cell, &run, range_of_groups(range, launch->groups));
    free(run.numbers);
}

void group_run(struct exact_cell *cell) {
    struct ocl_range range = {0};
    const size_t items = exact_choose_group(cell, most_items(&cell->task->device), &range);
    for (size_t i = 0; items && i < COUNT_OF(launches) && !task_failed(cell->task); i++)
        run_launch(cell, range, (uint32_t)items, i);
}
