/* workload/dot: a dot product, by blocks and then over the blocks.
 *
 * A term meets one rounding as a product, those of its block's sum, and those of the sum of the blocks. With
 * k for all of them, which is at most n,
 *     |error| <= error_of_roundings(k) sum |x_i y_i|.
 * Each of the 2n operations may also underflow. */
#include <stdio.h>

#include "harness/base/memory.h"
#include "suite/workload/workload.h"

enum { X, Y, ONES, BLOCKS, RESULT };
enum terms { ORDINARY, CANCELLING, TINY };

#define DOT(n, terms)                                                                                        \
    .kernel = "dot_blocks", .cooperates = true, .size = {n, terms}, .seconds = 3e-8 * (n), .large = (n) > 1000

static const struct variant variants[] = {
    {"", DOT(100003, ORDINARY)},           {"n=1", DOT(1, ORDINARY)},
    {"n=65", DOT(65, ORDINARY)},           {"n=16385", DOT(BLOCK + 1, ORDINARY)},
    {"n=1000003", DOT(1000003, ORDINARY)}, {"n=1000 cancelling", DOT(1000, CANCELLING)},
    {"n=1000 tiny", DOT(1000, TINY)},
};

/* The second half takes back all but a thousandth of each product of the first. */
static void make_cancelling(enum type type, void *x, void *y, size_t n) {
    for (size_t i = 0; i < n / 2; i++) {
        set_float_at(type, x, n - 1 - i, float_at(type, x, i));
        set_float_at(type, y, n - 1 - i, -0.999 * float_at(type, y, i));
    }
}

/* Products up to 64 times the least normal number: about one in twelve is subnormal. */
static void make_tiny(enum type type, void *values, size_t n) {
    for (size_t i = 0; i < n; i++)
        set_float_at(type, values, i, ldexp(float_at(type, values, i), type_info[type].min_exponent / 2 + 3));
}

static bool make_problem(struct problem *problem) {
    if (problem->number > 1)
        return false;
    const enum type type = problem->type;
    const size_t n = problem->size = problem->variant->size[0], blocks = pieces_of(n, BLOCK);
    const enum data data = problem->number == 0 ? DATA_WHOLE : DATA_POSITIVE;
    const enum terms terms = problem->number == 0 ? ORDINARY : (enum terms)problem->variant->size[1];
    problem->exact = data == DATA_WHOLE; /* the products add up to about 3n in magnitude, below 2^24 */
    snprintf(problem->label, sizeof problem->label, "the dot product of %zu %s", n,
             terms == TINY         ? "tiny numbers"
             : terms == CANCELLING ? "numbers that cancel"
                                   : data_names[data]);
    void *x = array_filled(problem_add(problem, "x", USE_READ_ONLY, type, n), data, problem->seed);
    void *y = array_filled(problem_add(problem, "y", USE_READ_ONLY, type, n), data, problem->seed);
    array_filled(problem_add(problem, "ones", USE_READ_ONLY, type, blocks), DATA_ONES, 0);
    problem_add(problem, "blocks", USE_SCRATCH, type, blocks);
    problem_add(problem, "result", USE_OUTPUT, type, 1);
    if (terms == CANCELLING)
        make_cancelling(type, x, y, n);
    if (terms == TINY) {
        make_tiny(type, x, n);
        make_tiny(type, y, n);
    }
    struct wide_sum wide = {0};
    for (size_t i = 0; i < n; i++)
        wide_add(&wide, (real)float_at(type, x, i) * float_at(type, y, i));
    problem_expect(problem, 1);
    problem->want[0] = wide.sum + wide.lost;
    problem->magnitude[0] = wide.magnitude;
    problem->condition = problem->exact ? 0 : (double)(wide.magnitude / fabsl(problem->want[0]));
    return true;
}

static void launch_pass(struct problem_run *run, size_t x, size_t y, size_t out) {
    const uint32_t n = (uint32_t)run->problem->arrays[x].count;
    const struct launch_argument arguments[] = {SHARED_ARGUMENT(x), SHARED_ARGUMENT(y),
                                                VALUE_ARGUMENT(U32, &n), SHARED_ARGUMENT(out)};
    launch_steps(run, (struct steps){.count = pieces_of(n, BLOCK), .operations = BLOCK}, arguments,
                 COUNT_OF(arguments));
}

static void launch(struct problem_run *run) {
    launch_pass(run, X, Y, BLOCKS);
    launch_pass(run, BLOCKS, ONES, RESULT);
}

static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    const size_t n = problem->size;
    const real relative = error_of_roundings(&judgement->rules, 1 + roundings_in_block(n) +
                                                                    roundings_in_block(pieces_of(n, BLOCK)));
    judgement_element(judgement, problem, answer, RESULT, 0, relative,
                      2 * (real)n * (1 + relative) * judgement->rules.underflow);
}

static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    (void)observed;
    const void *x = problem->arrays[X].values, *y = problem->arrays[Y].values;
    const size_t blocks = problem->arrays[BLOCKS].count;
    if (in.model & MODEL_INDEX_ORDER) {
        set_float_at(in.type, answer->arrays[RESULT].values, 0, model_loop(in, x, y, 0, problem->size, 1));
        return;
    }
    for (size_t block = 0; block < blocks; block++)
        set_float_at(in.type, answer->arrays[BLOCKS].values, block,
                     model_block(in, x, y, problem->size, block));
    set_float_at(in.type, answer->arrays[RESULT].values, 0,
                 model_block(in, answer->arrays[BLOCKS].values, NULL, blocks, 0));
}

static void annotate(const struct variant *variant, const struct device *device,
                     struct judgement *judgement) {
    (void)device;
    judgement->record.note =
        format("n=%zu, condition number %.3g: %.3g ulps from the oracle, which uses %.2g%% of "
               "the k*u bound.",
               variant->size[0], judgement->figures->condition, judgement->record.max_ulp,
               100 * judgement->record.limit_used);
}

static const struct workload dot_workload = {
    .name = "dot",
    .types = TYPE_BIT(F32) | TYPE_BIT(F64),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .liberties = MODEL_FUSED | MODEL_FLUSHED | MODEL_INDEX_ORDER,
    .idle_flags = FLAG_ROUNDED_DIVIDE_SQRT,
    .build_seconds = 0.3,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
    .annotate = annotate,
};
REGISTER_WORKLOAD(dot_workload)
