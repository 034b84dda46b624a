/* workload/reduce: sequential, tree, compensated and atomic sums.
 *
 * If no term meets more than k roundings on its way to the result,
 *     |error| <= error_of_roundings(k) sum |x_i|.
 * A sequential sum has k = n - 1; a tree, the roundings of a block for each pass; an atomic sum, those of a
 * block and one for each other block, in any order of arrival.
 *
 * A compensated sum of m terms recovers each addition's error exactly. Those errors come to at most
 * g = error_of_roundings(m - 1) times sum |x_i|; adding them up loses at most g of that, and the final
 * addition one rounding. So a pass errs by at most (u + g^2 (1 + u)) sum |x_i|, like 1 + g^2 / u roundings.
 *
 * Such a bound hides a dropped term in a long sum. So every size also adds ones and small whole numbers,
 * whose sum is exact in any order. */
#include <stdio.h>

#include "harness/base/memory.h"
#include "suite/workload/workload.h"

enum method { SEQUENTIAL, TREE, COMPENSATED, ATOMIC };
enum { X, FIRST_PASS };      /* each pass has an array; the last is the result */
enum { FOUND = FIRST_PASS }; /* of an atomic sum */
enum { MOST_ONES = 1000000 };

#define SUM(name, method, label, n)                                                                          \
    {                                                                                                        \
        name " " label, "sum_" name, {n, method},                                                            \
            .seconds = 0.005 + 1e-8 * (n), .large = (n) > 1000, .depth = (n) > 10000000 ? STANDARD : QUICK,  \
            .cooperates = (method) == TREE || (method) == ATOMIC, .slow_for_quick = (n) > 1000000,           \
            .slow_on_cpu = (n) > 10000000, .slow_unoptimised = (method) == SEQUENTIAL && (n) >= 100000,      \
            .slow_on_gpu = (method) == SEQUENTIAL && (n) > 1000000                                           \
    }
#define SIZED(name, method, n) SUM(name, method, "n=" #n, n)
#define SUMS(name, method)                                                                                   \
    SIZED(name, method, 1), SIZED(name, method, 10), SIZED(name, method, 100), SIZED(name, method, 1000),    \
        SIZED(name, method, 10000), SIZED(name, method, 100000), SIZED(name, method, 1000000),               \
        SIZED(name, method, 10000000), SIZED(name, method, 100000000),                                       \
        SUM(name, method, "group edges", GROUP), SUM(name, method, "block edges", BLOCK)

static const struct variant variants[] = {
    SUMS("sequential", SEQUENTIAL),
    SUMS("tree", TREE),
    SUMS("compensated", COMPENSATED),
    SUMS("atomic", ATOMIC),
};

static enum method method_of(const struct variant *variant) {
    return (enum method)variant->size[1];
}

static size_t result_of(const struct problem *problem) {
    return problem->array_count - 1;
}

static bool choose_data(struct problem *problem, size_t number, enum data *data) {
    const size_t n = problem->variant->size[0];
    if (n == GROUP || n == BLOCK) { /* the edges: its first multiples, each with one less and one more */
        *data = DATA_WHOLE;
        problem->size = (1 + number / 3) * n + number % 3 - 1;
        return number / 3 < (n == GROUP ? 5 : 2);
    }
    static const enum data order[] = {DATA_ONES, DATA_WHOLE, DATA_POSITIVE};
    number += n > MOST_ONES;
    *data = order[number % COUNT_OF(order)];
    problem->size = n;
    return number < COUNT_OF(order);
}

static void add_passes(struct problem *problem) {
    static const char *const names[] = {"partial sums", "second partial sums", "third partial sums"};
    const enum method method = method_of(problem->variant);
    const size_t piece = method == COMPENSATED ? SHARE : BLOCK;
    size_t count = pieces_of(problem->size, piece);
    if (method == ATOMIC)
        problem_add(problem, "found", USE_SCRATCH, problem->type, count);
    for (size_t pass = 0; (method == TREE || method == COMPENSATED) && count > 1 && pass < COUNT_OF(names);
         pass++) {
        problem_add(problem, names[pass], USE_SCRATCH, problem->type, count);
        count = pieces_of(count, piece);
    }
    struct launch_argument *result = problem_add(problem, "result", USE_OUTPUT, problem->type, 1);
    if (method == ATOMIC)
        array_zeroed(result);
}

/* Every term is a multiple of 2^-53, and at most 3 in size. So 256 of them add up exactly in 64 bits. */
static real exact_sum(enum type type, const void *x, size_t n) {
    struct wide_sum wide = {0};
    for (size_t start = 0; start < n; start += 256) {
        int64_t units = 0;
        for (size_t i = start; i < smaller(n, start + 256); i++)
            units += (int64_t)(float_at(type, x, i) * 0x1p53);
        wide_add(&wide, (real)units);
    }
    return (wide.sum + wide.lost) * 0x1p-53;
}

static bool make_problem(struct problem *problem) {
    enum data data;
    if (!choose_data(problem, problem->number, &data))
        return false;
    const size_t n = problem->size;
    problem->exact = data != DATA_POSITIVE;
    problem->order_dependent = method_of(problem->variant) == ATOMIC && !problem->exact && n > 2 * BLOCK;
    snprintf(problem->label, sizeof problem->label, "the sum of %zu %s", n, data_names[data]);
    const void *x =
        array_filled(problem_add(problem, "x", USE_READ_ONLY, problem->type, n), data, problem->seed);
    add_passes(problem);
    problem_expect(problem, 1);
    problem->want[0] = exact_sum(problem->type, x, n);
    problem->magnitude[0] = fabsl(problem->want[0]); /* it counts only for inexact sums, of positive terms */
    return true;
}

static void launch(struct problem_run *run) {
    const struct problem *problem = run->problem;
    const enum method method = method_of(problem->variant);
    for (size_t in = X; in < (method == ATOMIC ? 1 : result_of(problem)); in++) {
        const uint32_t n = (uint32_t)problem->arrays[in].count;
        const struct launch_argument arguments[] = {
            SHARED_ARGUMENT(in), VALUE_ARGUMENT(U32, &n),
            SHARED_ARGUMENT(method == ATOMIC ? result_of(problem) : in + 1), SHARED_ARGUMENT(FOUND)};
        const struct steps stretches = {pieces_of(n, STRETCH), STRETCH, .items = 1, .singly = true};
        const struct steps blocks = {.count = pieces_of(n, BLOCK), .operations = BLOCK};
        launch_steps(run, method == SEQUENTIAL ? stretches : blocks, arguments, method == ATOMIC ? 4 : 3);
    }
}

static double compensated_roundings(const struct rounding_rules *rules, size_t count) {
    const double terms = (double)smaller(count, SHARE);
    if (rules->reassociates) /* nothing is recovered then, and each of a term's seven operations may err */
        return 7 * terms;
    const real g = error_of_roundings(rules, terms - 1);
    return (double)(1 + g * g / rules->unit);
}

static double roundings(const struct problem *problem, const struct rounding_rules *rules) {
    const enum method method = method_of(problem->variant);
    if (method == SEQUENTIAL)
        return (double)problem->size - 1;
    if (method == ATOMIC)
        return roundings_in_block(problem->size) + (double)problem->arrays[FOUND].count - 1;
    double total = 0;
    for (size_t in = X; in < result_of(problem); in++)
        total += method == TREE ? roundings_in_block(problem->arrays[in].count)
                                : compensated_roundings(rules, problem->arrays[in].count);
    return total;
}

/* Nothing underflows: every value is a multiple of 2^-53. */
static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    judgement_element(judgement, problem, answer, result_of(problem), 0,
                      error_of_roundings(&judgement->rules, roundings(problem, &judgement->rules)), 0);
}

static double model_compensated(struct arithmetic in, const void *x, size_t count, size_t share) {
    double sum = 0, lost = 0;
    for (size_t i = share * SHARE; i < smaller(count, (share + 1) * SHARE); i++) {
        const double term = float_at(in.type, x, i), next = model_add(in, sum, term),
                     taken = model_add(in, next, -sum);
        const double error =
            model_add(in, model_add(in, sum, -model_add(in, next, -taken)), model_add(in, term, -taken));
        lost = model_add(in, lost, error);
        sum = next;
    }
    return model_add(in, sum, lost);
}

struct arrival {
    double found, sum;
};

static int compare_arrivals(const void *first, const void *second) {
    const struct arrival *a = first, *b = second;
    return (a->found > b->found) - (a->found < b->found);
}

/* The terms of an inexact sum are positive, so the group that found less came earlier. */
static double model_atomic(const struct problem *problem, struct arithmetic in, const void *found) {
    const size_t count = problem->arrays[FOUND].count;
    struct arrival *arrivals = allocate(count, sizeof *arrivals);
    for (size_t i = 0; i < count; i++)
        arrivals[i] =
            (struct arrival){problem->order_dependent ? fmax(0, float_at(in.type, found, i)) : (double)i,
                             model_block(in, problem->arrays[X].values, NULL, problem->size, i)};
    qsort(arrivals, count, sizeof *arrivals, compare_arrivals);
    double total = 0;
    for (size_t i = 0; i < count; i++)
        total = model_add(in, total, arrivals[i].sum);
    free(arrivals);
    return total;
}

static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    const enum method method = in.model & MODEL_INDEX_ORDER ? SEQUENTIAL : method_of(problem->variant);
    const void *x = problem->arrays[X].values;
    if (method == SEQUENTIAL || method == ATOMIC) {
        set_float_at(in.type, answer->arrays[result_of(problem)].values, 0,
                     method == ATOMIC ? model_atomic(problem, in, observed->arrays[FOUND].values)
                                      : model_loop(in, x, NULL, 0, problem->size, 1));
        return;
    }
    for (size_t out = FIRST_PASS; out < problem->array_count; x = answer->arrays[out++].values) {
        const size_t count = problem->arrays[out - 1].count;
        for (size_t i = 0; i < problem->arrays[out].count; i++)
            set_float_at(in.type, answer->arrays[out].values, i,
                         method == TREE ? model_block(in, x, NULL, count, i)
                                        : model_compensated(in, x, count, i));
    }
}

static const char *refusal(const struct variant *variant, enum type type, const struct device *device) {
    /* Asked before the terms are made, since the host of a small device may have no room for them either. */
    const struct problem outline = {.arrays = {{.type = type, .count = variant->size[0]}}, .array_count = 1};
    const char *too_large = problem_refusal(&outline, device);
    if (too_large)
        return too_large;
    if (method_of(variant) == ATOMIC && type == F64 &&
        !device_has_extension(device, "cl_khr_int64_base_atomics"))
        return "the device has no 64-bit atomics (cl_khr_int64_base_atomics)";
    return NULL;
}

static const struct workload reduce_workload = {
    .name = "reduce",
    .types = TYPE_BIT(F32) | TYPE_BIT(F64),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .liberties = MODEL_INDEX_ORDER,
    .idle_flags = FLAG_ROUNDED_DIVIDE_SQRT | FLAG_MAD_ENABLE,
    .build_seconds = 0.6,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
    .refusal = refusal,
};
REGISTER_WORKLOAD(reduce_workload)
