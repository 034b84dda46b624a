/* The inputs and answers of kernels/compiler/found*.cl. Each kernel has one work-group.
 * A cell's stimulus covers its whole file. So put new kernels into a new file, and old results stay
 * comparable. */
#include "suite/exact/exact.h"

/* Values repeat to fill their vectors, for every work-item. */
struct found_kernel {
    int in_width, out_width; /* 0 for a kernel without an input */
    int64_t in, want;
    size_t items; /* 0 means one */
};

static void *filled(enum type type, size_t count, int64_t value) {
    void *values = allocate(count, (size_t)type_info[type].size);
    for (size_t i = 0; i < count; i++)
        store_bits(type, values, i, (uint64_t)value);
    return values;
}

static void run(struct exact_cell *cell) {
    const struct found_kernel *row = cell->test->data;
    const enum type type = cell->type;
    const size_t items = larger(row->items, 1), in_count = items * row->in_width,
                 out_count = items * row->out_width;
    if (items > ocl_kernel_group_limit(cell->kernel) || items > cell->task->device.max_item_sizes[0]) {
        cell->skip = "the kernel cannot have so large a work-group on this device";
        return;
    }
    void *in = filled(type, in_count, row->in), *want = filled(type, out_count, row->want);
    const struct launch_argument arguments[] = {
        {.name = "out", .use = USE_OUTPUT, .type = type, .count = out_count, .width = row->out_width},
        {.name = "in", .type = type, .count = in_count, .width = row->in_width, .values = in}};
    const struct ocl_range range = {.global = {items}, .local = {items}};
    exact_check(cell,
                &(struct launch_description){.call = {cell->kernel, range, arguments, row->in_width ? 2 : 1}},
                (struct exact_answer){.argument = 0, .want = want});
    free(in);
    free(want);
}

#define FOUND_UNDER(opt_disable, kernel, type, ...)                                                          \
    {                                                                                                        \
        .name = (kernel), .types = TYPE_BIT(type), .quick = TYPE_BIT(type), .unoptimised = (opt_disable),    \
        .run = run, .data = &(const struct found_kernel) {                                                   \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }
#define FOUND(...) FOUND_UNDER(false, __VA_ARGS__)
#define FOUND_UNOPTIMISED(...) FOUND_UNDER(true, __VA_ARGS__)

static const struct exact_test tests[] = {
    FOUND("barrier_switch", I16, .in_width = 1, .in = 1, .out_width = 1, .want = 0),
    FOUND_UNOPTIMISED("id_in_helper", U32, .out_width = 1, .want = 5),
    FOUND("widened_mad_sat", I64, .in_width = 1, .in = 92830, .out_width = 1, .want = INT64_MAX),
    FOUND("wide_struct", I32, .in_width = 4, .in = -1, .out_width = 16, .want = 7),
    FOUND("partial_array", U64, .out_width = 3, .want = INT64_MAX),
    FOUND("vector_and", I16, .in_width = 8, .in = 1, .out_width = 8, .want = -1),
    FOUND("masked_switch", I32, .in_width = 1, .in = 6, .out_width = 1, .want = 11),
};

static const struct exact_test tests_2[] = {
    FOUND("local_atomic_max", U32, .in_width = 1, .in = 2, .out_width = 1, .want = 0xfffffffd),
    FOUND("literal_mask", I16, .out_width = 4, .want = -6341),
    FOUND("returned_vector", U32, .out_width = 1, .want = 9, .items = 16),
    FOUND("widened_compare", I32, .in_width = 1, .in = -4, .out_width = 1, .want = 1),
    FOUND("char_choice", I8, .in_width = 1, .in = 9, .out_width = 1, .want = 9),
    FOUND_UNOPTIMISED("array_past_barrier", I64, .in_width = 1, .in = 0, .out_width = 1, .want = -6,
                      .items = 4),
};

static const struct exact_file found = {
    .family = "compiler", .rank = 9, .path = "compiler/found.cl", .tests = tests, .count = COUNT_OF(tests)};
REGISTER_EXACT_FILE(found)

static const struct exact_file found_2 = {.family = "compiler",
                                          .rank = 9,
                                          .path = "compiler/found_2.cl",
                                          .tests = tests_2,
                                          .count = COUNT_OF(tests_2)};
REGISTER_EXACT_FILE(found_2)
