/* as_type, casts and implicit conversions. A test's type is that of the operand. */
#include <math.h>

#include "suite/vector/vector.h"

/* The floating type of this one's size, if the device has it; else TYPE_COUNT. */
static enum type floating_twin(const struct exact_cell *cell) {
    for (enum type type = F16; type <= F64; type++)
        if (type_info[type].size == type_info[cell->type].size && device_has_type(&cell->task->device, type))
            return type;
    return TYPE_COUNT;
}

static void add_types(struct text *source, const struct exact_cell *first) {
    if (floating_twin(first) != TYPE_COUNT)
        text_add(source, "#define F %s\n", type_info[floating_twin(first)].cl_name);
    text_add(source, "#define TYPES(X)");
    for (enum type type = 0; type < TYPE_COUNT; type++)
        if (device_has_type(&first->task->device, type))
            text_add(source, " X(%s, %d)", type_info[type].cl_name, type);
    text_add(source, "\n");
}

/* Between other numbers of components than these, the result is implementation-defined. */
static void run_as_type(struct exact_cell *cell) {
    const int size = type_info[cell->type].size;
    const size_t width = (size_t)cell->width;
    const enum type bits = integer_type(size, false),
                    targets[] = {integer_type(size, true), bits, floating_twin(cell)};
    struct strings names = {0};
    for (size_t t = 0; t < COUNT_OF(targets) && targets[t] != TYPE_COUNT; t++)
        name_components(&names, width, format("the bits of as_%s", type_info[targets[t]].cl_name));
    name_components(&names, width == 4 ? 3 : 0, format("as_%s3", type_info[bits].cl_name));
    const uint32_t each = (uint32_t)names.count;
    void *in = vector_values(cell, targets[2] == TYPE_COUNT ? cell->type : targets[2], width * ITEMS),
         *want = allocate(names.count * ITEMS, sizeof(uint64_t));
    for (size_t i = 0; i < names.count * ITEMS; i++)
        copy_value(bits, want, i, in, i / each * width + i % each % width);
    const struct launch_argument arguments[] = {vector_buffer("out", bits, 1, names.count * ITEMS, NULL),
                                                vector_buffer("in", cell->type, cell->width, ITEMS, in),
                                                VALUE_ARGUMENT(U32, &each)};
    vector_check(cell, ITEMS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = vector_value_name, .context = &names});
    strings_free(&names);
    free(in);
    free(want);
}

static real fitted(enum type type, real value, enum rounding rounding) {
    return type_info[type].is_float ? round_to(type, value, rounding) : truncl(value);
}

/* One whose conversion is defined: in range, unless an integer wraps into an unsigned one. The first
 * work-items get zero and the ends of that range. */
static real operand_for(struct exact_cell *cell, enum type to, size_t item) {
    const struct type_info *source = &type_info[cell->type], *target = &type_info[to];
    const bool wraps = !source->is_float && !target->is_signed;
    const real low = wraps ? source->lowest : fmaxl(source->lowest, target->lowest),
               high = wraps ? source->highest : fminl(source->highest, target->highest);
    const int exponent = random_between(&cell->random, source->is_float ? -3 : 0, binade_of(high));
    const real size = random_uniform(&cell->random, 1, 2) * power_of_two(exponent),
               any = fmaxl(low, fminl(low < 0 && item % 2 ? -size : size, high));
    real value = fitted(cell->type, item == 0 ? 0 : item == 1 ? low : item == 2 ? high : any, TOWARD_ZERO);
    if (target->is_float && !cell->task->device.floats[to].round_to_nearest)
        value = round_to(to, value, TOWARD_ZERO);
    return value;
}

/* True becomes -1 in a vector of integers, and 1 elsewhere. */
static void cast_answer(const struct exact_cell *cell, enum type to, const void *in, void *want) {
    const size_t width = (size_t)cell->width;
    for (size_t i = 0; i < 3 * width * ITEMS; i++) {
        const real x = value_of(cell->type, load_bits(cell->type, in, i / width / 3 * TYPE_COUNT + to)),
                   truth = x == 0                                 ? 0
                           : width > 1 && !type_info[to].is_float ? -1
                                                                  : 1;
        store_bits(to, want, i, bits_of(to, i / width % 3 == 2 ? truth : fitted(to, x, TO_NEAREST)));
    }
}

static void compare_casts(struct exact_cell *cell, const struct launch_description *description,
                          const struct launch_outcome *outcome, size_t argument) {
    const struct launch_argument *arguments = description->call.arguments;
    const enum type to = arguments[argument].type;
    const size_t width = (size_t)cell->width;
    /* What true becomes in a vector of floats is not specified. */
    bool *loose = allocate(arguments[argument].count, sizeof *loose);
    for (size_t i = 0; i < arguments[argument].count; i++)
        loose[i] = i / width % 3 == 2 && width > 1 && type_info[to].is_float;
    struct strings names = {0};
    for (size_t way = 0; way < 3; way++)
        name_components(&names, width,
                        format("%s to %s",
                               (const char *[]){"the cast", "the assignment", "the cast of a bool"}[way],
                               type_info[to].cl_name));
    void *want = allocate(arguments[argument].count, sizeof(uint64_t));
    cast_answer(cell, to, arguments[0].values, want);
    exact_compare(
        cell, description, outcome,
        (struct exact_answer){argument, want, loose, .where = vector_value_name, .context = &names});
    strings_free(&names);
    free(loose);
    free(want);
}

static void run_cast(struct exact_cell *cell) {
    const uint32_t each = TYPE_COUNT;
    void *in = allocate((size_t)each * ITEMS, sizeof(uint64_t));
    struct launch_argument arguments[2 + TYPE_COUNT] = {
        vector_buffer("in", cell->type, 1, (size_t)each * ITEMS, in), VALUE_ARGUMENT(U32, &each)};
    size_t count = 2;
    for (enum type to = 0; to < TYPE_COUNT; to++) {
        if (!device_has_type(&cell->task->device, to))
            continue;
        arguments[count++] = vector_buffer(type_info[to].cl_name, to, cell->width, (size_t)3 * ITEMS, NULL);
        for (size_t i = 0; i < ITEMS; i++)
            store_bits(cell->type, in, i * each + to, bits_of(cell->type, operand_for(cell, to, i)));
    }
    const struct launch_description description = {
        .call = {cell->kernel, vector_range(cell, ITEMS), arguments, count}};
    struct launch_outcome outcome = exact_launch(cell, &description);
    for (size_t a = 2; a < count; a++)
        compare_casts(cell, &description, &outcome, a);
    launch_outcome_free(&outcome);
    free(in);
}

static const struct exact_test tests[] = {
    {.name = "as_type",
     .kernel = "reinterpret",
     .types = EVERY_TYPE,
     .widths = ALL_WIDTHS,
     .run = run_as_type},
    {.name = "cast", .types = EVERY_TYPE, .widths = ALL_WIDTHS, .run = run_cast},
};

static const struct exact_file casts = {.family = "vector",
                                        .rank = 43,
                                        .path = "vector/casts.cl",
                                        .common = "vector/common.cl",
                                        .tests = tests,
                                        .count = COUNT_OF(tests),
                                        .typed = true,
                                        .add_source = add_types};
REGISTER_EXACT_FILE(casts)
