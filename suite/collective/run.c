/* Launches a kernel of collective functions, finds its teams, and holds every call against its answer. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/repro/recorder.h"
#include "suite/collective/collective.h"

/* The answers take time by the square of a team's size. */
enum { MOST_ITEMS = 1024 };
enum { ARGUMENT_OUT, ARGUMENT_PLACES = 4 };

/* A group for each pattern of predicates. */
enum { ALL_TRUE, NONE_TRUE, LAST_FALSE, LAST_TRUE, HALF_TRUE, FEW_TRUE, GROUPS };

struct collective_launch {
    struct exact_cell *cell;
    const struct collective_test *test;
    struct team_call *calls; /* one for each plane */
    size_t call_count, width;
    uint32_t items, turn;
    size_t all;         /* work-items */
    uint64_t *operands; /* by component, plane and work-item */
    struct item_pick *picks;
    struct place *places;
    uint32_t *members, *starts; /* see find_teams */
};

static void list_calls(struct collective_launch *launch) {
    const unsigned absent = type_info[launch->cell->type].is_float ? EACH_BITWISE : 0;
    for (const struct team_call *call = launch->test->calls; call->name; call++) {
        if (!call->each)
            APPEND(launch->calls, launch->call_count, *call);
        for (enum combination how = 0; how <= COMBINE_XOR; how++) {
            if (!((call->each & ~absent) >> how & 1))
                continue;
            APPEND(launch->calls, launch->call_count, *call);
            launch->calls[launch->call_count - 1].how = how;
        }
    }
}

/* Any number but 0 is true, even one whose low bits are clear. */
static uint32_t draw_predicate(struct random *random, size_t pattern, bool is_last) {
    const bool truths[GROUPS] = {[ALL_TRUE] = true,
                                 [LAST_FALSE] = !is_last,
                                 [LAST_TRUE] = is_last,
                                 [HALF_TRUE] = random_below(random, 2)};
    const bool truth = pattern == FEW_TRUE ? random_below(random, 8) == 0 : truths[pattern];
    return truth ? UINT32_MAX << random_below(random, 32) : 0;
}

/* Returns the operands as the kernel takes them. */
static void *draw_inputs(const struct collective_launch *launch) {
    struct exact_cell *cell = launch->cell;
    const size_t planes = launch->width * OPERAND_PLANES, lane_values = OPERAND_PLANES * launch->all;
    for (size_t i = 0; i < planes * GROUPS; i++)
        draw_operands((enum combination)(i / GROUPS % OPERAND_PLANES), cell->type, &cell->random,
                      launch->operands + i * launch->items, launch->items);
    for (size_t i = 0; i < launch->all; i++) {
        launch->picks[i].number = (uint32_t)random_bits(&cell->random);
        launch->picks[i].predicate =
            draw_predicate(&cell->random, i / launch->items, (i + 1) % launch->items == 0);
    }
    void *in = allocate(planes * launch->all, sizeof(uint64_t));
    for (size_t i = 0; i < planes * launch->all; i++)
        store_bits(cell->type, in, i % lane_values * launch->width + i / lane_values, launch->operands[i]);
    return in;
}

static void fail_place(const struct collective_launch *launch, struct place_fault fault) {
    const size_t word =
        (size_t)((const char *)fault.field - (const char *)launch->places) / sizeof *fault.field;
    const uint32_t got = *fault.field;
    const bool taken_twice = got >= fault.low && got <= fault.high;
    if (!taken_twice && !launch->cell->record.failures)
        recorder_wrong_element(ARGUMENT_PLACES, word,
                               (struct accepted_range){U32, got, fault.low, fault.low, .high = fault.high});
    exact_fail(launch->cell, format("%u", got),
               taken_twice                ? duplicate("a lane of its own")
               : fault.low == fault.high  ? format("%u", fault.low)
               : fault.high == UINT32_MAX ? format("at least %u", fault.low)
                                          : format("from %u to %u", fault.low, fault.high),
               format("%s in work-item %zu of %u", function_of_field(launch->places, fault.field),
                      word * sizeof got / sizeof(struct place) % launch->items, launch->items));
}

/* False if the places fail the cell. */
static bool read_teams(const struct collective_launch *launch) {
    for (size_t first = 0; first < launch->all; first += launch->items) {
        const struct place *places = launch->places + first;
        struct place_fault fault =
            find_teams(places, launch->items, launch->members + first, launch->starts + first);
        if (!fault.field && launch->test->judges_places)
            fault = judge_places(places, launch->items, launch->places[0],
                                 (uint32_t)launch->cell->variant->parameter);
        if (!fault.field)
            continue;
        fail_place(launch, fault);
        return false;
    }
    return true;
}

static struct team_view view_of(const struct collective_launch *launch, size_t item, size_t component) {
    const size_t first = item - item % launch->items;
    return (struct team_view){.type = launch->cell->type,
                              .place = launch->places[item],
                              .turn = launch->turn,
                              .divergent = launch->test->divergent,
                              .members = launch->members + first + launch->starts[item],
                              .picks = launch->picks + first,
                              .operands = launch->operands + component * OPERAND_PLANES * launch->all + first,
                              .plane_size = launch->all};
}

static char *name_result(const void *context, size_t index) {
    const struct collective_launch *launch = context;
    const size_t item = index / launch->width % launch->all;
    const struct team_call *call = &launch->calls[index / launch->width / launch->all];
    const struct place *place = &launch->places[item];
    struct text where = {0};
    text_add(&where, "%s%s%s in work-item %zu of %u", call->name,
             call->each && call->logical ? "logical_" : "", call->each ? combination_names[call->how] : "",
             item % launch->items, launch->items);
    if (launch->test->of_sub_groups)
        text_add(&where, ", which is lane %u of %u in sub-group %u", place->lane, place->size,
                 place->sub_group);
    if (launch->test->divergent)
        text_add(&where, ", with lanes 0x%08x active", launch->turn);
    return text_take(&where);
}

/* `want` starts as the output did, and stays so where no call is made. */
static void judge(const struct collective_launch *launch, const struct launch_description *description,
                  const struct launch_outcome *outcome, void *want) {
    struct exact_cell *cell = launch->cell;
    const size_t count = description->call.arguments[ARGUMENT_OUT].count;
    bool *loose = allocate(count, sizeof *loose);
    for (size_t i = 0; i < count; i++) {
        const struct team_call *call = &launch->calls[i / launch->width / launch->all];
        const struct team_view view = view_of(launch, i / launch->width % launch->all, i % launch->width);
        if (launch->test->ballots && view.place.most > BALLOT_BITS)
            cell->skip = "a sub-group has more work-items than a ballot has bits";
        else if (lane_is_active(&view, view.place.lane) && view.place.most >= call->cluster)
            store_bits(cell->type, want, i, call->answer(&view, call));
        loose[i] =
            (cell->flags & FLAG_FINITE_MATH) && isinf(value_of(cell->type, load_bits(cell->type, want, i)));
    }
    exact_compare(cell, description, outcome,
                  (struct exact_answer){ARGUMENT_OUT, want, loose, .any_zero = true, name_result, launch});
    free(loose);
}

static void run_launch(struct collective_launch *launch, struct ocl_range range) {
    struct exact_cell *cell = launch->cell;
    const size_t plane = launch->all * launch->width, count = launch->call_count * plane,
                 place_words = launch->all * (sizeof(struct place) / sizeof(uint32_t));
    void *in = draw_inputs(launch), *out = allocate(count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++)
        store_bits(cell->type, out, i, poison_bits(cell->type, POISON_HUGE));
    const struct launch_argument arguments[] = {
        {.name = "out",
         .use = USE_OUTPUT,
         .type = cell->type,
         .count = count,
         .width = cell->width,
         .values = out},
        {.name = "in",
         .type = cell->type,
         .count = OPERAND_PLANES * plane,
         .width = cell->width,
         .values = in},
        {.name = "picks", .type = U32, .count = 2 * launch->all, .width = 2, .values = launch->picks},
        VALUE_ARGUMENT(U32, &launch->turn),
        {.name = "places", .use = USE_OUTPUT, .type = U32, .count = place_words}};
    const struct launch_description description = {
        .call = {cell->kernel, range, arguments, COUNT_OF(arguments) - !launch->test->of_sub_groups}};
    struct launch_outcome outcome = exact_launch(cell, &description);
    for (size_t i = 0; i < launch->all; i++)
        launch->places[i] =
            launch->test->of_sub_groups
                ? ((const struct place *)outcome.first.arrays[ARGUMENT_PLACES].values)[i]
                : (struct place){0, (uint32_t)(i % launch->items), launch->items, launch->items, 1, 1};
    /* Results under other sub-groups are not comparable. */
    cell->stimulus = digest_values(U32, launch->places, place_words, cell->stimulus);
    if (!task_failed(cell->task) && read_teams(launch))
        judge(launch, &description, &outcome, out);
    launch_outcome_free(&outcome);
    free(in);
    free(out);
}

void collective_run(struct exact_cell *cell) {
    struct ocl_range range = {0};
    struct collective_launch launch = {cell, cell->test->data, .width = (size_t)cell->width,
                                       .items = (uint32_t)exact_choose_group(cell, MOST_ITEMS, &range)};
    if (!launch.items)
        return;
    list_calls(&launch);
    launch.all = (size_t)GROUPS * launch.items;
    launch.operands = allocate(launch.width * OPERAND_PLANES * launch.all, sizeof *launch.operands);
    launch.picks = allocate(launch.all, sizeof *launch.picks);
    launch.places = allocate(launch.all, sizeof *launch.places);
    launch.members = allocate(2 * launch.all, sizeof *launch.members);
    launch.starts = launch.members + launch.all;
    /* Some lanes; in a divergent kernel then the others, and all. */
    const uint32_t some = (uint32_t)random_bits(&cell->random), turns[] = {some, ~some, UINT32_MAX};
    for (size_t i = 0; i < (launch.test->divergent ? COUNT_OF(turns) : 1) && !task_failed(cell->task); i++) {
        launch.turn = turns[i];
        run_launch(&launch, range_of_groups(range, (size_t[]){GROUPS / 2, 2, 1}));
    }
    free(launch.calls);
    free(launch.operands);
    free(launch.picks);
    free(launch.places);
    free(launch.members);
}
