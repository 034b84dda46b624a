/* Launches a kernel of atomic functions, and judges the history of each object. */
#include "harness/opencl/features.h"
#include "suite/atomic/atomic.h"

enum { ARGUMENT_OBJECTS, ARGUMENT_LOG };
enum { LOG_FOUND, LOG_SECOND, LOG_ENDING, LOG_PLANES };
enum { GROUPS = 32, SIMULATED_GROUPS = 2 };

/* An object's number is 2 * steps * its group + its slot. The slots of local memory come second. */
struct atomic_launch {
    struct exact_cell *cell;
    const struct atomic_step *step_list;
    size_t steps, items, groups, all;
    uint32_t takers;
    bool claimed[2]; /* for global and for local memory */
    void *start, *in;
    const void *end, *log;
};

uint32_t atomic_claims(const struct exact_cell *cell) {
    if (!type_info[cell->type].is_float)
        return UINT32_MAX;
    const uint32_t always = cell->type == F16 ? 0 : FLOAT_ATOMIC_LOAD_STORE;
    const bool extended = device_has_extension(&cell->task->device, "cl_ext_float_atomics");
    return always | always << FLOAT_ATOMIC_LOCAL_SHIFT |
           (extended ? ocl_float_atomics(cell->task->ocl, cell->type) : 0);
}

static bool is_flag(const struct atomic_step *step) {
    return step->effect == EFFECT_TEST_AND_SET || step->effect == EFFECT_CLEAR_AND_SET;
}

/* How many groups use an object in this slot. It belongs to the first of them. */
static size_t sharers(const struct atomic_launch *launch, size_t slot) {
    return slot < launch->steps && launch->cell->variant->parameter == BY_LAUNCH ? launch->groups : 1;
}

static void draw_slot(const struct atomic_launch *launch, size_t slot) {
    const struct atomic_step *step = &launch->step_list[slot % launch->steps];
    const enum type type = launch->cell->type;
    const size_t users = sharers(launch, slot) * launch->items;
    uint64_t *values = allocate(users + 1, sizeof *values);
    for (size_t first = 0; first < launch->all; first += users) {
        draw_operands(step->effect == EFFECT_COMBINE ? step->how : COMBINE_MIN, type, &launch->cell->random,
                      values, users + 1);
        if (is_flag(step) || step->effect == EFFECT_PUBLISH)
            values[0] = step->effect == EFFECT_CLEAR_AND_SET;
        if (step->effect == EFFECT_COUNT) /* so that it carries into the upper half, or borrows from it */
            values[0] = (UINT64_C(1) << 4 * type_info[type].size) - (step->how == COMBINE_ADD);
        store_bits(type, launch->start, first / launch->items * 2 * launch->steps + slot, values[0]);
        for (size_t i = 0; i < users; i++)
            store_bits(type, launch->in, slot * launch->all + first + i, values[1 + i]);
    }
    free(values);
}

static size_t log_index(const struct atomic_launch *launch, size_t slot, size_t plane, size_t item) {
    return (LOG_PLANES * slot + plane) * launch->all + item;
}

/* A sum of zero may have either sign under some flags, and a flag that is set may hold anything but 0. */
static uint64_t plain_value(const struct atomic_launch *launch, const void *values, size_t index) {
    const uint64_t bits = load_bits(launch->cell->type, values, index);
    return value_of(launch->cell->type, bits) == 0 ? 0 : is_flag(launch->step_list) ? 1 : bits;
}

/* `calls` has room for all work-items. */
static struct atomic_history history_of(const struct atomic_launch *launch, size_t object,
                                        struct atomic_call *calls) {
    const enum type type = launch->cell->type;
    const size_t slot = object % (2 * launch->steps), first = object / (2 * launch->steps) * launch->items;
    struct atomic_history history = {&launch->step_list[slot % launch->steps], type,
                                     plain_value(launch, launch->start, object),
                                     plain_value(launch, launch->end, object), .calls = calls};
    for (size_t i = 0; i < sharers(launch, slot) * launch->items; i++) {
        const real ending =
            value_of(type, load_bits(type, launch->log, log_index(launch, slot, LOG_ENDING, first + i)));
        if (ending != CALL_NOT_MADE)
            calls[history.count++] = (struct atomic_call){
                i, load_bits(type, launch->in, slot * launch->all + first + i),
                plain_value(launch, launch->log, log_index(launch, slot, LOG_FOUND, first + i)),
                load_bits(type, launch->log, log_index(launch, slot, LOG_SECOND, first + i)),
                ending == CALL_REFUSED};
    }
    return history;
}

static char *name_call(const struct atomic_launch *launch, size_t slot, size_t item) {
    const char *name = launch->step_list[slot % launch->steps].name,
               *memory = slot < launch->steps ? "global" : "local";
    char *users = launch->takers == 1 ? duplicate("no other uses it")
                                      : format("%zu share it", sharers(launch, slot) * launch->items),
         *where = item == SIZE_MAX ? format("an object in %s memory after %s, where %s", memory, name, users)
                                   : format("%s on an object in %s memory in work-item %zu, where %s", name,
                                            memory, item, users);
    free(users);
    return where;
}

static char *name_object(const void *context, size_t index) {
    const struct atomic_launch *launch = context;
    return name_call(launch, index % (2 * launch->steps), SIZE_MAX);
}

static char *name_logged(const void *context, size_t index) {
    const struct atomic_launch *launch = context;
    return name_call(launch, index / launch->all / LOG_PLANES, index % launch->all);
}

/* The values of an output that no order changes. */
struct known_values {
    void *want;
    bool *loose;
};

static struct known_values nothing_known(size_t count) {
    const struct known_values known = {allocate(count, sizeof(uint64_t)), allocate(count, sizeof(bool))};
    memset(known.loose, true, count);
    return known;
}

static void know(struct known_values known, enum type type, size_t index, uint64_t bits) {
    store_bits(type, known.want, index, bits);
    known.loose[index] = false;
}

static void add_known(const struct atomic_launch *launch, size_t object, const struct atomic_history *history,
                      const struct known_values known[2]) {
    const enum atomic_effect effect = history->step->effect;
    const bool alone = launch->takers == 1 && history->count == 1;
    uint64_t end = history->start;
    for (size_t i = 0; i < history->count; i++)
        end = value_after(history, &history->calls[i], end);
    if (effect == EFFECT_COMBINE || effect == EFFECT_COUNT ||
        (alone && effect != EFFECT_COMPARE_WEAK && !is_flag(history->step)))
        know(known[ARGUMENT_OBJECTS], history->type, object, end);
    if (alone)
        know(known[ARGUMENT_LOG], history->type, log_index(launch, object, LOG_FOUND, history->calls[0].item),
             effect == EFFECT_STORE_LOAD      ? end
             : effect == EFFECT_CLEAR_AND_SET ? 0
                                              : history->start);
}

/* In the scope of a sub-group only the first one takes part, however large it is. */
static struct history_fault judge_object(const struct atomic_launch *launch, size_t slot,
                                         const struct atomic_history *history) {
    const size_t due = sharers(launch, slot) * smaller(launch->takers, launch->items);
    if (history->count == due || (history->count > 0 && history->count < due &&
                                  launch->cell->variant->parameter == BY_FIRST_SUB_GROUP))
        return judge_history(history);
    return (struct history_fault){format("%zu calls", history->count), format("%zu", due), SIZE_MAX};
}

struct object_fault {
    struct history_fault fault;
    size_t slot;
};

/* A value that is the same in every order makes the best report, and a reproducer. So those come first. */
static void judge(const struct atomic_launch *launch, const struct launch_description *description,
                  const struct launch_outcome *outcome) {
    struct exact_cell *cell = launch->cell;
    const struct launch_argument *arguments = description->call.arguments;
    const struct known_values known[] = {nothing_known(arguments[ARGUMENT_OBJECTS].count),
                                         nothing_known(arguments[ARGUMENT_LOG].count)};
    struct atomic_call *calls = allocate(launch->all, sizeof *calls);
    struct object_fault *faults = NULL;
    size_t fault_count = 0;
    for (size_t object = 0; object < arguments[ARGUMENT_OBJECTS].count; object++) {
        const size_t slot = object % (2 * launch->steps);
        if (!launch->claimed[slot >= launch->steps] || (object > slot && sharers(launch, slot) > 1))
            continue;
        const struct atomic_history history = history_of(launch, object, calls);
        add_known(launch, object, &history, known);
        cell->record.inputs += history.count;
        cell->stimulus = digest_values(U64, &(uint64_t){history.count}, 1, cell->stimulus);
        const struct history_fault fault = judge_object(launch, slot, &history);
        if (fault.got)
            APPEND(faults, fault_count, (struct object_fault){fault, slot});
    }
    for (size_t a = 0; a < COUNT_OF(known); a++) {
        exact_compare(cell, description, outcome,
                      (struct exact_answer){a, known[a].want, known[a].loose, .any_zero = true,
                                            a == ARGUMENT_LOG ? name_logged : name_object, launch});
        free(known[a].want);
        free(known[a].loose);
    }
    cell->record.order_dependent |= fault_count && !cell->record.failures;
    for (size_t i = 0; i < fault_count; i++)
        exact_fail(cell, faults[i].fault.got, faults[i].fault.want,
                   name_call(launch, faults[i].slot, faults[i].fault.item));
    free(faults);
    free(calls);
}

static void run_launch(struct atomic_launch launch, struct ocl_range range, size_t groups, uint32_t takers) {
    struct exact_cell *cell = launch.cell;
    launch.groups = groups;
    launch.all = groups * launch.items;
    launch.takers = takers;
    const size_t slots = 2 * launch.steps, logged = LOG_PLANES * slots * launch.all;
    void *zeros = allocate(logged, sizeof(uint64_t));
    launch.start = allocate(slots * groups, sizeof(uint64_t));
    launch.in = allocate(slots * launch.all, sizeof(uint64_t));
    for (size_t slot = 0; slot < slots; slot++)
        draw_slot(&launch, slot);
    const struct launch_argument arguments[] = {
        {.name = "objects",
         .use = USE_SCRATCH,
         .type = cell->type,
         .count = slots * groups,
         .values = launch.start},
        {.name = "log", .use = USE_SCRATCH, .type = cell->type, .count = logged, .values = zeros},
        {.name = "in", .type = cell->type, .count = slots * launch.all, .values = launch.in},
        VALUE_ARGUMENT(U32, &takers),
        {.name = "board", .type = cell->type, .count = launch.all, .values = zeros}};
    const struct launch_description description = {.call = {cell->kernel,
                                                            range_of_groups(range, (size_t[]){groups, 1, 1}),
                                                            arguments, COUNT_OF(arguments)}};
    struct launch_outcome outcome = exact_launch(cell, &description);
    launch.end = outcome.first.arrays[ARGUMENT_OBJECTS].values;
    launch.log = outcome.first.arrays[ARGUMENT_LOG].values;
    if (!task_failed(cell->task))
        judge(&launch, &description, &outcome);
    launch_outcome_free(&outcome);
    free(zeros);
    free(launch.start);
    free(launch.in);
}

void atomic_run(struct exact_cell *cell) {
    const struct atomic_test *test = cell->test->data;
    const uint32_t lacking = ~atomic_claims(cell);
    struct ocl_range range = {0};
    struct atomic_launch launch = {
        cell, test->steps, .items = exact_choose_group(cell, MOST_ATOMIC_ITEMS, &range),
        .claimed = {!(lacking & test->claim), !(lacking >> FLOAT_ATOMIC_LOCAL_SHIFT & test->claim)}};
    if (!launch.claimed[0] && !launch.claimed[1])
        cell->skip = "the device does not claim these atomic functions for this type";
    if (cell->skip)
        return;
    do
        launch.steps++;
    while (test->steps[launch.steps].name);
    run_launch(launch, range, 1, 1);
    if (!cell->record.failures && !task_failed(cell->task))
        run_launch(launch, range, cell->task->device.simulated ? SIMULATED_GROUPS : GROUPS,
                   (uint32_t)launch.items);
}

void total_order_run(struct exact_cell *cell) {
    enum { MANY_GROUPS = 256 };
    struct ocl_range range = {0};
    const size_t items = exact_choose_group(cell, MOST_ATOMIC_ITEMS, &range), all = MANY_GROUPS * items;
    if (!items)
        return;
    uint32_t *zeros = allocate(all, sizeof *zeros);
    const struct launch_argument arguments[] = {
        {.name = "flags", .type = U32, .count = all, .values = zeros},
        {.name = "seen", .use = USE_SCRATCH, .type = U32, .count = all, .values = zeros}};
    struct launch_outcome outcome =
        exact_launch(cell, &(struct launch_description){
                               .call = {cell->kernel, range_of_groups(range, (size_t[]){MANY_GROUPS, 1, 1}),
                                        arguments, COUNT_OF(arguments)}});
    const uint32_t *seen = outcome.first.arrays[1].values;
    for (size_t i = 0; i < all; i++)
        if (i / items % 2 == 0 && (seen[i] | seen[i + items]) != 1)
            exact_fail(
                cell, format("%u and %u", seen[i], seen[i + items]), duplicate("1 in one at least"),
                format("atomic_load in work-items %zu and %zu, of what the other has stored", i, i + items));
    cell->record.inputs = all;
    cell->record.order_dependent = cell->record.failures > 0;
    launch_outcome_free(&outcome);
    free(zeros);
}
