/* Vectors in every address space: loads, stores, copies and second results. */
#include <math.h>

#include "suite/vector/vector.h"

enum { ROW_LENGTH = 80, ALIGNMENTS = 16, MOVERS = 3 * ALIGNMENTS };

static const char *const spaces[] = {"global", "local", "private", "constant"};

/* The `data` of a load or store. */
struct mover {
    bool of_half, aligned;
};

/* What one cell's work-items load or store: each starts at another scalar, with the offsets 0, 1 and 2. */
struct moves {
    enum type stored;
    size_t width, step; /* scalars of a vector, and from one to the next */
    uint32_t places[MOVERS][2];
};

static struct moves moves_of(const struct exact_cell *cell) {
    const struct mover *mover = cell->test->data;
    struct moves moves = {mover->of_half ? F16 : cell->type, (size_t)cell->width,
                          .step = mover->aligned ? vector_room(cell->width) : (size_t)cell->width};
    for (size_t i = 0; i < MOVERS; i++) {
        moves.places[i][0] =
            (uint32_t)(mover->aligned ? i * moves.step % ((size_t)2 * ALIGNMENTS) : i % ALIGNMENTS);
        moves.places[i][1] = (uint32_t)(i / ALIGNMENTS);
    }
    return moves;
}

static size_t first_moved(const struct moves *moves, size_t item) {
    return moves->places[item][0] + moves->places[item][1] * moves->step;
}

/* Not every device has the type half, so its kernels take them as ushort. */
static enum type passed_type(const struct exact_cell *cell, const struct moves *moves) {
    return moves->stored == cell->type ? cell->type : U16;
}

static char *loaded_name(const void *context, size_t index) {
    const struct moves *moves = context;
    const uint32_t *place = moves->places[index / moves->width / 4];
    return format("component %zu of the load at offset %u from %s memory + %u", index % moves->width,
                  place[1], spaces[index / moves->width % 4], place[0]);
}

static void run_load(struct exact_cell *cell) {
    const struct moves moves = moves_of(cell);
    const enum type passed = passed_type(cell, &moves);
    const size_t count = 4 * moves.width * MOVERS;
    void *in = vector_values(cell, moves.stored, ROW_LENGTH), *want = allocate(count, sizeof(uint64_t));
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits =
            load_bits(moves.stored, in, first_moved(&moves, i / moves.width / 4) + i % moves.width);
        store_bits(cell->type, want, i, bits_of(cell->type, value_of(moves.stored, bits)));
    }
    const struct launch_argument arguments[] = {vector_buffer("out", cell->type, 1, count, NULL),
                                                vector_buffer("in", passed, 1, ROW_LENGTH, in),
                                                vector_buffer("places", U32, 2, MOVERS, moves.places),
                                                vector_buffer("table", passed, 1, ROW_LENGTH, in)};
    vector_check(cell, MOVERS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = loaded_name, .context = &moves});
    free(in);
    free(want);
}

static char *stored_name(const void *context, size_t index) {
    const uint32_t *place = ((const struct moves *)context)->places[index / ROW_LENGTH / 3];
    return format("scalar %zu of %s memory, after a store at offset %u from its scalar %u",
                  index % ROW_LENGTH, spaces[index / ROW_LENGTH % 3], place[1], place[0]);
}

/* The padding of an aligned 3-vector may be written. */
static void run_store(struct exact_cell *cell) {
    const struct moves moves = moves_of(cell);
    const enum type stored = moves.stored, passed = passed_type(cell, &moves);
    const size_t count = (size_t)3 * ROW_LENGTH * MOVERS;
    void *start = vector_values(cell, stored, count),
         *new = vector_values(cell, stored, moves.width * MOVERS),
         *in = allocate(moves.width * MOVERS, sizeof(uint64_t)), *want = allocate(count, sizeof(uint64_t));
    bool *loose = allocate(count, sizeof *loose);
    for (size_t i = 0; i < moves.width * MOVERS; i++)
        store_bits(cell->type, in, i, bits_of(cell->type, value_of(stored, load_bits(stored, new, i))));
    for (size_t i = 0; i < count; i++) {
        const size_t item = i / ROW_LENGTH / 3, lane = i % ROW_LENGTH - first_moved(&moves, item);
        copy_value(stored, want, i, lane < moves.width ? new : start,
                   lane < moves.width ? item * moves.width + lane : i);
        loose[i] = lane >= moves.width && lane < moves.step;
    }
    struct launch_argument arguments[] = {vector_buffer("out", passed, 1, count, start),
                                          vector_buffer("in", cell->type, cell->width, MOVERS, in),
                                          vector_buffer("places", U32, 2, MOVERS, moves.places)};
    arguments[0].use = USE_OUTPUT;
    vector_check(
        cell, MOVERS, arguments, COUNT_OF(arguments),
        (struct exact_answer){.want = want, .loose = loose, .where = stored_name, .context = &moves});
    free(start);
    free(new);
    free(in);
    free(want);
    free(loose);
}

static struct launch_argument local_vectors(enum type type, int width, size_t length) {
    return (struct launch_argument){
        .kind = LAUNCH_LOCAL, .type = type, .count = length * (size_t)width, .width = width};
}

struct copying {
    uint32_t span, count, stride;
    size_t width;
};

static char *copied_name(const void *context, size_t index) {
    const struct copying *copying = context;
    const size_t vector = index / copying->width;
    return format("element %zu after %u were %s with stride %u", vector % copying->span, copying->count,
                  vector / copying->span % 2 ? "scattered" : "gathered", copying->stride);
}

static void copy_with_stride(struct exact_cell *cell, uint32_t count, uint32_t stride) {
    const enum type type = cell->type;
    const struct copying copying = {count * stride, count, stride, (size_t)cell->width};
    const size_t width = copying.width, span = copying.span,
                 groups = ITEMS / vector_range(cell, ITEMS).local[0], scalars = groups * span * width;
    void *in = vector_values(cell, type, scalars), *start = vector_values(cell, type, 2 * scalars),
         *want = allocate(2 * scalars, sizeof(uint64_t));
    memcpy(want, start, 2 * scalars * (size_t)type_info[type].size);
    for (size_t i = 0; i < groups * count * width; i++) {
        const size_t lane = i % width, k = i / width % count, first = i / width / count * span;
        copy_value(type, want, (2 * first + k) * width + lane, in, (first + k * stride) * width + lane);
        copy_value(type, want, (2 * first + span + k * stride) * width + lane, in,
                   (first + k) * width + lane);
    }
    struct launch_argument arguments[] = {vector_buffer("out", type, cell->width, 2 * groups * span, start),
                                          vector_buffer("in", type, cell->width, groups * span, in),
                                          local_vectors(type, cell->width, (size_t)2 * count),
                                          VALUE_ARGUMENT(U32, &copying.span),
                                          VALUE_ARGUMENT(U32, &copying.count),
                                          VALUE_ARGUMENT(U32, &copying.stride)};
    arguments[0].use = USE_OUTPUT;
    vector_check(cell, ITEMS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = copied_name, .context = &copying});
    free(in);
    free(start);
    free(want);
}

/* Fewer elements than a group has work-items, as many, and more. */
static void run_strided_copy(struct exact_cell *cell) {
    static const uint32_t copies[][2] = {{1, 5}, {3, 2}, {MOST_GROUP, 1}, {13, 3}, {29, 7}, {16, 4}};
    for (size_t c = 0; c < COUNT_OF(copies); c++)
        copy_with_stride(cell, copies[c][0], copies[c][1]);
}

/* An odd number of sixteenths within pi of zero, whose cosine in 64ths is far from a tie. */
static real plain_operand(struct exact_cell *cell) {
    for (;;) {
        const real x = (2 * random_between(&cell->random, -24, 23) + 1) / 16.0L;
        if (fabsl(remainderl(64 * cosl(x), 1)) < 0.3)
            return x;
    }
}

/* The math family measures these functions. Here it only matters that each result arrives. */
static void run_second_results(struct exact_cell *cell) {
    static const char *const functions[2][3] = {
        {"fract", "modf", "sincos, in 64ths"}, {"frexp", "remquo", "lgamma_r, less the private one, plus 1"}};
    const enum type types[] = {cell->type, I32};
    const size_t width = (size_t)cell->width;
    void *in = allocate(width * ITEMS, sizeof(uint64_t)),
         *want[] = {allocate(3 * width * ITEMS, sizeof(uint64_t)),
                    allocate(3 * width * ITEMS, sizeof(int32_t))};
    for (size_t i = 0; i < width * ITEMS; i++) {
        const real x = plain_operand(cell), results[2][3] = {{floorl(x), truncl(x), rintl(64 * cosl(x))},
                                                             {binade_of(x) + 1, rintl(x / 0.3125L), 1}};
        store_bits(cell->type, in, i, bits_of(cell->type, x));
        for (size_t r = 0; r < 6; r++)
            store_bits(types[r / 3], want[r / 3], (i / width * 3 + r % 3) * width + i % width,
                       bits_of(types[r / 3], results[r / 3][r % 3]));
    }
    const struct launch_argument arguments[] = {
        vector_buffer("reals", cell->type, cell->width, (size_t)3 * ITEMS, NULL),
        vector_buffer("wholes", I32, cell->width, (size_t)3 * ITEMS, NULL),
        vector_buffer("in", cell->type, cell->width, ITEMS, in),
        local_vectors(cell->type, cell->width, (size_t)3 * MOST_GROUP),
        local_vectors(I32, cell->width, (size_t)3 * MOST_GROUP)};
    const struct launch_description description = {
        .call = {cell->kernel, vector_range(cell, ITEMS), arguments, COUNT_OF(arguments)}};
    struct launch_outcome outcome = exact_launch(cell, &description);
    for (size_t a = 0; a < 2; a++) {
        struct strings names = {0};
        for (size_t f = 0; f < 3; f++)
            name_components(&names, width, format("the second result of %s", functions[a][f]));
        exact_compare(cell, &description, &outcome,
                      (struct exact_answer){a, want[a], .any_zero = true, .where = vector_value_name,
                                            .context = &names});
        strings_free(&names);
        free(want[a]);
    }
    launch_outcome_free(&outcome);
    free(in);
}

static char *cast_name(const void *context, size_t index) {
    (void)context;
    return format("whether to_%s gives its pointer back, in work-item %zu", spaces[index % 3], index);
}

static void run_generic_space(struct exact_cell *cell) {
    uint32_t want[ITEMS];
    for (size_t i = 0; i < ITEMS; i++)
        want[i] = true;
    const struct launch_argument arguments[] = {vector_buffer("out", U32, 1, ITEMS, NULL),
                                                LOCAL_ARGUMENT(U32, MOST_GROUP)};
    vector_check(cell, ITEMS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = cast_name});
}

#define MOVER(words, kernel_name, of_types, of_widths, runner, ...)                                          \
    .name = (words), .kernel = (kernel_name), .types = (of_types), .widths = (of_widths), .run = (runner),   \
    .data = &(const struct mover) {                                                                          \
        __VA_ARGS__                                                                                          \
    }
#define SECOND_RESULTS .types = FLOATING_TYPES, .widths = ALL_WIDTHS, .run = run_second_results
#define GENERIC "__opencl_c_generic_address_space"

static const struct exact_test named_tests[] = {
    {MOVER("vload", "load", EVERY_TYPE, VECTOR_WIDTHS, run_load, .of_half = false), .quick = TYPE_BIT(F32)},
    {MOVER("vstore", "store", EVERY_TYPE, VECTOR_WIDTHS, run_store, .of_half = false),
     .quick = TYPE_BIT(F32)},
    {MOVER("vload_half", "load_half", TYPE_BIT(F32), ALL_WIDTHS, run_load, .of_half = true)},
    {MOVER("vstore_half", "store_half", TYPE_BIT(F32) | TYPE_BIT(F64), ALL_WIDTHS, run_store,
           .of_half = true)},
    {MOVER("vloada_half", "load_aligned", TYPE_BIT(F32), VECTOR_WIDTHS, run_load, .of_half = true,
           .aligned = true)},
    {MOVER("vstorea_half", "store_aligned", TYPE_BIT(F32) | TYPE_BIT(F64), VECTOR_WIDTHS, run_store,
           .of_half = true, .aligned = true)},
    {.name = "strided_copy", .types = EVERY_TYPE, .widths = ALL_WIDTHS, .run = run_strided_copy},
    {.name = "result_in_global", SECOND_RESULTS},
    {.name = "result_in_local", SECOND_RESULTS},
};

static const struct exact_test generic_tests[] = {
    {MOVER("vload_generic", "load_generic", EVERY_TYPE, VECTOR_WIDTHS, run_load, .of_half = false),
     .needs = GENERIC},
    {MOVER("vstore_generic", "store_generic", EVERY_TYPE, VECTOR_WIDTHS, run_store, .of_half = false),
     .needs = GENERIC},
    {.name = "result_in_generic", SECOND_RESULTS, .needs = GENERIC},
    {.name = "generic_space",
     .types = TYPE_BIT(U32),
     .quick = TYPE_BIT(U32),
     .run = run_generic_space,
     .needs = GENERIC},
};

static const struct exact_file named_spaces = {.family = "vector",
                                               .rank = 44,
                                               .path = "vector/memory.cl",
                                               .common = "vector/common.cl",
                                               .tests = named_tests,
                                               .count = COUNT_OF(named_tests),
                                               .typed = true};
REGISTER_EXACT_FILE(named_spaces)

static const struct exact_file generic_space = {.family = "vector",
                                                .rank = 45,
                                                .path = "vector/generic.cl",
                                                .common = "vector/common.cl",
                                                .tests = generic_tests,
                                                .count = COUNT_OF(generic_tests),
                                                .typed = true,
                                                .c_version = 200};
REGISTER_EXACT_FILE(generic_space)
