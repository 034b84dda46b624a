/* The inputs and answers of kernels/compiler/found.cl. Each kernel has one work-item. */
#include "suite/exact/exact.h"

/* Values repeat to fill their vectors. */
struct found_kernel {
    int in_width, out_width; /* 0 for a kernel without an input */
    int64_t in, want;
};

static void *filled(enum type type, int width, int64_t value) {
    void *values = allocate((size_t)width, (size_t)type_info[type].size);
    for (int i = 0; i < width; i++)
        store_bits(type, values, (size_t)i, (uint64_t)value);
    return values;
}

static void run(struct exact_cell *cell) {
    const struct found_kernel *row = cell->test->data;
    const enum type type = cell->type;
    void *in = filled(type, row->in_width, row->in), *want = filled(type, row->out_width, row->want);
    const struct launch_argument arguments[] = {
        {.name = "out",
         .use = USE_OUTPUT,
         .type = type,
         .count = (size_t)row->out_width,
         .width = row->out_width},
        {.name = "in", .type = type, .count = (size_t)row->in_width, .width = row->in_width, .values = in}};
    const struct ocl_range range = {.global = {1}, .local = {1}};
    exact_check(cell,
                &(struct launch_description){.call = {cell->kernel, range, arguments, row->in_width ? 2 : 1}},
                (struct exact_answer){.argument = 0, .want = want});
    free(in);
    free(want);
}

#define FOUND(kernel, type, ...)                                                                             \
    {                                                                                                        \
        .name = (kernel), .types = TYPE_BIT(type), .quick = TYPE_BIT(type), .run = run,                      \
        .data = &(const struct found_kernel) {                                                               \
            __VA_ARGS__                                                                                      \
        }                                                                                                    \
    }

static const struct exact_test tests[] = {
    FOUND("barrier_switch", I16, .in_width = 1, .in = 1, .out_width = 1, .want = 0),
    FOUND("id_in_helper", U32, .out_width = 1, .want = 5),
    FOUND("widened_mad_sat", I64, .in_width = 1, .in = 92830, .out_width = 1, .want = INT64_MAX),
    FOUND("wide_struct", I32, .in_width = 4, .in = -1, .out_width = 16, .want = 7),
    FOUND("partial_array", U64, .out_width = 3, .want = INT64_MAX),
    FOUND("vector_and", I16, .in_width = 8, .in = 1, .out_width = 8, .want = -1),
    FOUND("masked_switch", I32, .in_width = 1, .in = 6, .out_width = 1, .want = 11),
};

static const struct exact_file found = {
    .family = "compiler", .rank = 9, .path = "compiler/found.cl", .tests = tests, .count = COUNT_OF(tests)};
REGISTER_EXACT_FILE(found)
