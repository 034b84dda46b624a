/* Variables at program scope. Each work-item reads five vectors from them. */
#include "suite/vector/vector.h"

enum { READS = 5 };

/* `kept` are the inputs of the test of global variables, and NULL in that of constants. */
static void check_variables(struct exact_cell *cell, const struct launch_description *description,
                            const void *kept) {
    const char *const reads[READS] = {"an array", kept ? "an array without initializer" : "a struct's vector",
                                      kept ? "what an earlier launch stored"
                                           : "the sum of a struct's scalars",
                                      "an array, through a pointer", "an array inside the kernel"};
    const enum type type = cell->type;
    const size_t width = (size_t)cell->width;
    struct strings names = {0};
    for (size_t r = 0; r < READS; r++)
        name_components(&names, width, duplicate(reads[r]));
    void *want = allocate(names.count * ITEMS, sizeof(uint64_t));
    for (size_t v = 0; v < names.count * ITEMS; v++) {
        const size_t lane = v % width, read = v / width % READS, i = v / names.count,
                     numbers[READS] = {1 + 20 * (i % 4) + lane, kept ? 0 : 2 + 3 * (i % 2) + lane,
                                       4 + 6 * (i % 2), 41 + 20 * (i % 2) + lane, 70 + 20 * (i % 2) + lane};
        store_bits(type, want, v,
                   kept && read == 2 ? load_bits(type, kept, i * width + lane)
                                     : bits_of(type, numbers[read]));
    }
    struct launch_outcome outcome = exact_launch(cell, description);
    exact_compare(cell, description, &outcome,
                  (struct exact_answer){.want = want, .where = vector_value_name, .context = &names});
    launch_outcome_free(&outcome);
    strings_free(&names);
    free(want);
}

static void run_constants(struct exact_cell *cell) {
    const struct launch_argument out =
        vector_buffer("out", cell->type, cell->width, (size_t)READS * ITEMS, NULL);
    check_variables(
        cell, &(struct launch_description){.call = {cell->kernel, vector_range(cell, ITEMS), &out, 1}}, NULL);
}

/* Both steps are one run, so that a reproducer has both. */
static void keep_then_read(void *context) {
    struct exact_cell *cell = context;
    for (uint32_t step = 0; step < 2; step++) {
        const struct launch_argument arguments[] = {SHARED_ARGUMENT(0), SHARED_ARGUMENT(1),
                                                    VALUE_ARGUMENT(U32, &step)};
        launcher_call(cell->launcher, &(struct kernel_call){cell->kernel, vector_range(cell, ITEMS),
                                                            arguments, COUNT_OF(arguments)});
    }
}

static void run_globals(struct exact_cell *cell) {
    void *in = vector_values(cell, cell->type, (size_t)cell->width * ITEMS);
    const struct launch_argument buffers[] = {
        vector_buffer("out", cell->type, cell->width, (size_t)READS * ITEMS, NULL),
        vector_buffer("in", cell->type, cell->width, ITEMS, in)};
    const struct launch_description description = {
        .call = {cell->kernel, vector_range(cell, ITEMS), buffers, COUNT_OF(buffers)},
        .sequence = keep_then_read,
        .context = cell};
    check_variables(cell, &description, in);
    free(in);
}

static const struct exact_test constants = {.name = "program_constant",
                                            .types = EVERY_TYPE,
                                            .widths = ALL_WIDTHS,
                                            .run = run_constants},
                               globals = {.name = "program_global",
                                          .types = EVERY_TYPE,
                                          .widths = ALL_WIDTHS,
                                          .run = run_globals,
                                          .needs = "__opencl_c_program_scope_global_variables"};

static const struct exact_file constant_file = {.family = "vector",
                                                .rank = 46,
                                                .path = "vector/constants.cl",
                                                .common = "vector/common.cl",
                                                .tests = &constants,
                                                .count = 1,
                                                .typed = true};
REGISTER_EXACT_FILE(constant_file)

static const struct exact_file global_file = {.family = "vector",
                                              .rank = 47,
                                              .path = "vector/globals.cl",
                                              .common = "vector/common.cl",
                                              .tests = &globals,
                                              .count = 1,
                                              .typed = true,
                                              .c_version = 200};
REGISTER_EXACT_FILE(global_file)
