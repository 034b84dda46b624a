/* compiler/live_floats: floating-point values that live across a barrier. */
#include <math.h>

#include "suite/exact/exact.h"

enum { VALUES = 13, GROUPS = 3, MOST_ITEMS = 1024 };

static const char *const expressions[VALUES] = {"x",
                                                "-x",
                                                "x + y",
                                                "x - y",
                                                "x * y",
                                                "-(x * y)",
                                                "x * y + x",
                                                "fabs(x)",
                                                "fmax(x, y)",
                                                "x < y ? x : -y",
                                                "the local id",
                                                "the negated local id",
                                                "a product that the group shares"};

struct live_launch {
    size_t items, all, width;
};

static char *name_value(const void *context, size_t index) {
    const struct live_launch *launch = context;
    const size_t element = index / launch->width, plane = element / launch->all, item = element % launch->all;
    return format("%s %s the barrier, in work-item %zu of group %zu of %zu work-items",
                  expressions[plane / 2], plane % 2 ? "after" : "before", item % launch->items,
                  item / launch->items, launch->items);
}

static void find_answers(struct live_launch launch, enum type type, const void *in, void *want) {
    const size_t plane = launch.all * launch.width;
    for (size_t i = 0; i < plane; i++) {
        const size_t item = i / launch.width, shared = item / launch.items * launch.width + i % launch.width;
        const real x = value_of(type, load_bits(type, in, i)),
                   y = value_of(type, load_bits(type, in, plane + i)),
                   same = value_of(type, load_bits(type, in, shared)), id = item % launch.items % 64;
        const real values[VALUES] = {x,        -x,        x + y,      x - y,       x * y,
                                     -(x * y), x * y + x, fabsl(x),   fmaxl(x, y), x < y ? x : -y,
                                     id,       -(id + 1), same * same};
        for (size_t k = 0; k < 2 * COUNT_OF(values); k++)
            store_bits(type, want, k * plane + i, bits_of(type, values[k / 2]));
    }
}

static void run(struct exact_cell *cell) {
    struct ocl_range range = {0};
    const size_t items = exact_choose_group(cell, MOST_ITEMS, &range);
    if (!items)
        return;
    const enum type type = cell->type;
    const struct live_launch launch = {items, GROUPS * items, (size_t)cell->width};
    const size_t plane = launch.all * launch.width, outputs = plane * 2 * VALUES;
    void *in = allocate(2 * plane, sizeof(double)), *want = allocate(outputs, sizeof(double));
    for (size_t i = 0; i < 2 * plane; i++) /* up to 40, so that f16 holds every result */
        store_bits(type, in, i, bits_of(type, random_between(&cell->random, -40, 40)));
    find_answers(launch, type, in, want);
    const struct launch_argument arguments[] = {
        {.name = "out", .use = USE_OUTPUT, .type = type, .count = outputs, .width = cell->width},
        {.name = "in", .type = type, .count = 2 * plane, .width = cell->width, .values = in}};
    const struct kernel_call call = {cell->kernel, range_of_groups(range, (size_t[]){GROUPS, 1, 1}),
                                     arguments, COUNT_OF(arguments)};
    exact_check(
        cell, &(struct launch_description){.call = call},
        (struct exact_answer){.want = want, .any_zero = true, .where = name_value, .context = &launch});
    free(in);
    free(want);
}

static const struct exact_variant sizes[] = {{"local=35", .items = {35}},
                                             {"local=2", .items = {2}},
                                             {"local=64", .items = {64}},
                                             {"local=max", .items = {0}}};

static const struct exact_variants variants = {sizes, COUNT_OF(sizes), .quick = 1};

#define FLOATS (TYPE_BIT(F16) | TYPE_BIT(F32) | TYPE_BIT(F64))

static const struct exact_test tests[] = {
    {"live_floats", .types = FLOATS, .quick = TYPE_BIT(F32), .variants = &variants, .run = run},
    {"live_floats", .types = FLOATS, .widths = ALL_WIDTHS & ~WIDTH(1), .variants = &variants, .run = run},
};

static const struct exact_file live_floats = {.family = "compiler",
                                              .rank = 6,
                                              .path = "compiler/live_floats.cl",
                                              .tests = tests,
                                              .count = COUNT_OF(tests),
                                              .typed = true};
REGISTER_EXACT_FILE(live_floats)
