/* workload/gemm: C = alpha A B + beta C, naive and tiled, on padded matrices of awkward sizes.
 *
 * In any order of summation, a term a_il b_lj meets at most one rounding as a product, k - 1 in the sum, one
 * with alpha and one as beta c_ij is added; beta c_ij meets two. So element by element
 *     |error| <= error_of_roundings(k + 2) (|alpha| |A| |B| + |beta| |C|),
 * the standard k u bound. Each of the 2k + 2 operations may also underflow. */
#include <stdio.h>
#include <string.h>

#include "harness/base/memory.h"
#include "suite/workload/workload.h"

enum { A, B, C };
enum { ALPHA, BETA };

/* `parameter` is beta. */
#define SHAPE(m, n, k, beta)                                                                                 \
    .size = {m, n, k}, .parameter = (beta), .seconds = 2e-8 * (m) * (n) * (k),                               \
    .large = (m) * (n) * (k) > 10000
#define NAIVE(...) .kernel = "gemm_naive", SHAPE(__VA_ARGS__)
#define TILED(...) .kernel = "gemm_tiled", .cooperates = true, SHAPE(__VA_ARGS__)

static const struct variant variants[] = {
    {"", NAIVE(37, 29, 1001, 1.3)},
    {"naive 1x1x1", NAIVE(1, 1, 1, 1.3)},
    {"naive 17x9x23", NAIVE(17, 9, 23, -0.4)},
    {"naive 7x33x15 beta=0", NAIVE(7, 33, 15, 0)},
    {"naive 255x257x513", NAIVE(255, 257, 513, 1.3), .depth = STANDARD},
    {"tiled 37x29x1001", TILED(37, 29, 1001, 1.3)},
    {"tiled 1x1x1", TILED(1, 1, 1, 1.3)},
    {"tiled 16x24x8", TILED(16, 24, 8, 1)},
    {"tiled 17x9x23", TILED(17, 9, 23, -0.4)},
    {"tiled 7x33x15 beta=0", TILED(7, 33, 15, 0)},
    {"tiled 255x257x513", TILED(255, 257, 513, 1.3), .depth = STANDARD},
};

static double scalar(const struct problem *problem, int which) {
    const double beta = problem->variant->parameter;
    const double inexact = which == ALPHA ? 0.7 : beta, exact = which == ALPHA ? 2 : beta == 0 ? 0 : -3;
    return (double)round_to(problem->type, problem->exact ? exact : inexact, TO_NEAREST);
}

static struct launch_argument *add_matrix(struct problem *problem, const char *name, enum launch_use use,
                                          size_t rows, size_t columns) {
    const size_t stride = columns + 1 + 2 * problem->array_count; /* unlike paddings show a mix-up */
    struct launch_argument *array = problem_add(problem, name, use, problem->type, rows * stride);
    array->columns = columns;
    array->stride = stride;
    return array;
}

static double element(const struct launch_argument *array, size_t row, size_t column) {
    return array->values ? float_at(array->type, array->values, row * array->stride + column) : 0;
}

static void consult_oracle(struct problem *problem) {
    const struct launch_argument *a = &problem->arrays[A], *b = &problem->arrays[B], *c = &problem->arrays[C];
    const real alpha = scalar(problem, ALPHA), beta = scalar(problem, BETA);
    problem_expect(problem, c->count);
    for (size_t row = 0; row < problem->variant->size[0]; row++) {
        for (size_t column = 0; column < c->columns; column++) {
            real sum = 0, magnitude = 0;
            for (size_t i = 0; i < a->columns; i++) {
                const real term = (real)element(a, row, i) * element(b, i, column);
                sum += term;
                magnitude += fabsl(term);
            }
            const real kept = beta * element(c, row, column);
            problem->want[row * c->stride + column] = alpha * sum + kept;
            problem->magnitude[row * c->stride + column] = fabsl(alpha) * magnitude + fabsl(kept);
        }
    }
}

static bool make_problem(struct problem *problem) {
    if (problem->number > 1)
        return false;
    const size_t m = problem->variant->size[0], n = problem->variant->size[1], k = problem->variant->size[2];
    const enum data data = problem->number == 0 ? DATA_WHOLE : DATA_SIGNED;
    problem->exact = data == DATA_WHOLE;
    snprintf(problem->label, sizeof problem->label, "a %zux%zu by %zux%zu product of %s", m, k, k, n,
             data_names[data]);
    array_filled(add_matrix(problem, "a", USE_READ_ONLY, m, k), data, problem->seed);
    array_filled(add_matrix(problem, "b", USE_READ_ONLY, k, n), data, problem->seed);
    struct launch_argument *c = add_matrix(problem, "c", USE_OUTPUT, m, n);
    if (scalar(problem, BETA) != 0)
        array_filled(c, data, problem->seed);
    consult_oracle(problem);
    return true;
}

static void launch(struct problem_run *run) {
    const struct problem *problem = run->problem;
    const size_t *size = problem->variant->size;
    const uint32_t m = (uint32_t)size[0], n = (uint32_t)size[1], k = (uint32_t)size[2];
    const uint32_t lda = (uint32_t)problem->arrays[A].stride, ldb = (uint32_t)problem->arrays[B].stride,
                   ldc = (uint32_t)problem->arrays[C].stride;
    double alpha = 0, beta = 0; /* room for either type */
    set_float_at(problem->type, &alpha, 0, scalar(problem, ALPHA));
    set_float_at(problem->type, &beta, 0, scalar(problem, BETA));
    const struct launch_argument arguments[] = {VALUE_ARGUMENT(U32, &m),
                                                VALUE_ARGUMENT(U32, &n),
                                                VALUE_ARGUMENT(U32, &k),
                                                VALUE_ARGUMENT(problem->type, &alpha),
                                                SHARED_ARGUMENT(A),
                                                VALUE_ARGUMENT(U32, &lda),
                                                SHARED_ARGUMENT(B),
                                                VALUE_ARGUMENT(U32, &ldb),
                                                VALUE_ARGUMENT(problem->type, &beta),
                                                SHARED_ARGUMENT(C),
                                                VALUE_ARGUMENT(U32, &ldc)};
    const bool tiled = strcmp(problem->variant->kernel, "gemm_tiled") == 0;
    const size_t groups =
        tiled ? pieces_of(m, TILE) * pieces_of(n, TILE) : pieces_of(size[0] * size[1], GROUP);
    launch_steps(run, (struct steps){.count = groups, .operations = GROUP * size[2]}, arguments,
                 COUNT_OF(arguments));
}

static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    const struct launch_argument *c = &problem->arrays[C];
    const double k = (double)problem->variant->size[2];
    const real relative = error_of_roundings(&judgement->rules, k + 2);
    const real absolute = (2 * k + 2) * (1 + relative) * judgement->rules.underflow;
    for (size_t i = 0; i < c->count; i++)
        if (i % c->stride < c->columns)
            judgement_element(judgement, problem, answer, C, i, relative, absolute);
}

static double model_finish(struct arithmetic in, double alpha, double sum, double beta, double old) {
    if (beta == 0)
        return model_multiply(in, alpha, sum);
    if (in.model & MODEL_FUSED_SECOND)
        return model_multiply_add(in, beta, old, model_multiply(in, alpha, sum));
    return model_multiply_add(in, alpha, sum, model_multiply(in, beta, old));
}

/* Both kernels add in index order: the zeros that fill a tile change nothing. */
static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    (void)observed;
    const struct launch_argument *a = &problem->arrays[A], *b = &problem->arrays[B], *c = &problem->arrays[C];
    const double alpha = scalar(problem, ALPHA), beta = scalar(problem, BETA);
    for (size_t row = 0; row < problem->variant->size[0]; row++) {
        for (size_t column = 0; column < c->columns; column++) {
            double sum = 0;
            for (size_t i = 0; i < a->columns; i++)
                sum = model_multiply_add(in, element(a, row, i), element(b, i, column), sum);
            set_float_at(in.type, answer->arrays[C].values, row * c->stride + column,
                         model_finish(in, alpha, sum, beta, element(c, row, column)));
        }
    }
}

static void annotate(const struct variant *variant, const struct device *device,
                     struct judgement *judgement) {
    (void)device;
    judgement->record.note =
        format("m=%zu, n=%zu, k=%zu: up to %.2g from the oracle, which uses %.2g%% of the "
               "k*u bound.",
               variant->size[0], variant->size[1], variant->size[2], judgement->figures->max_absolute,
               100 * judgement->record.limit_used);
}

static const struct workload gemm_workload = {
    .name = "gemm",
    .types = TYPE_BIT(F32) | TYPE_BIT(F64),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .liberties = MODEL_FUSED | MODEL_FUSED_SECOND | MODEL_FLUSHED,
    .idle_flags = FLAG_ROUNDED_DIVIDE_SQRT,
    .build_seconds = 0.5,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
    .annotate = annotate,
};
REGISTER_WORKLOAD(gemm_workload)
