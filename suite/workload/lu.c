/* workload/lu: LU factorisation, in one work-item without pivoting and in a work-group with it.
 *
 * The factors may be far from the oracle's and still be right, since the matrix amplifies every rounding.
 * So the verdict rests on the backward error. Element (i, j) of the factors is computed as
 *     (a_ij - l_i0 u_0j - ... - l_i,m-1 u_m-1,j) / u_jj,   m = min(i, j) < n,
 * without the division for j >= i. Give each operation its factor (1 + d), and divide through by those on
 * a_ij. That leaves a_ij = sum over k <= m of l_ik u_kj (1 + t_k), where each t_k gathers at most m
 * roundings and one division, in whatever order the terms were taken (Higham, Accuracy and Stability of
 * Numerical Algorithms, lemma 8.4 and theorem 9.3). So, with D the error of a division in units,
 *     |P A - L U| <= error_of_roundings(n - 1 + D) |L| |U|,   element by element. */
#include <stdio.h>

#include "harness/base/memory.h"
#include "suite/workload/conditioned.h"
#include "suite/workload/workload.h"

enum { MATRIX, PIVOTS };

#define SERIAL(n, condition) .kernel = "lu_serial", .size = {n}, .parameter = (condition), .seconds = 0.005
#define PIVOTED(n, condition)                                                                                \
    .kernel = "lu_pivoted", .cooperates = true, .size = {n}, .parameter = (condition),                       \
    .seconds = 2e-8 * (n) * (n) * (n)

static const struct variant variants[] = {
    {"", SERIAL(48, 7e3)},
    {"serial cond=10", SERIAL(48, 10), .large = true},
    {"serial cond=1e5", SERIAL(48, 1e5), .types = TYPE_BIT(F32), .large = true},
    {"serial cond=1e10", SERIAL(48, 1e10), .types = TYPE_BIT(F64), .large = true},
    {"pivoted n=19 cond=10", PIVOTED(19, 10)},
    {"pivoted n=97 cond=7e3", PIVOTED(97, 7e3), .large = true},
    {"pivoted n=65 cond=1e5", PIVOTED(65, 1e5), .types = TYPE_BIT(F32), .large = true},
    {"pivoted n=65 cond=1e10", PIVOTED(65, 1e10), .types = TYPE_BIT(F64), .large = true},
    {"pivoted n=193 cond=7e3", PIVOTED(193, 7e3), .depth = STANDARD, .large = true},
};

static bool is_pivoted(const struct variant *variant) {
    return variant->cooperates;
}

static bool make_problem(struct problem *problem) {
    if (problem->number > 0)
        return false;
    const size_t n = problem->size = problem->variant->size[0];
    problem->condition = problem->variant->parameter;
    snprintf(problem->label, sizeof problem->label, "the factors of a %zux%zu matrix", n, n);
    void *a = array_zeroed(problem_add(problem, "a", USE_OUTPUT, problem->type, n * n));
    double *matrix = conditioned_matrix(n, problem->condition, problem->seed);
    for (size_t i = 0; i < n * n; i++)
        set_float_at(problem->type, a, i, matrix[i]);
    free(matrix);
    if (is_pivoted(problem->variant))
        problem_add(problem, "pivots", USE_OUTPUT, U32, n);
    return true;
}

static void launch(struct problem_run *run) {
    const uint32_t n = (uint32_t)run->problem->size;
    const bool pivoted = is_pivoted(run->problem->variant);
    const struct launch_argument arguments[] = {SHARED_ARGUMENT(MATRIX), VALUE_ARGUMENT(U32, &n),
                                                SHARED_ARGUMENT(PIVOTS)};
    launch_steps(run, (struct steps){.count = n, .operations = (size_t)n * n, .items = pivoted ? GROUP : 1},
                 arguments, pivoted ? 3 : 2);
}

/* NULL without pivoting. */
static uint32_t *pivots_of(const struct launch_results *answer) {
    return answer->count > PIVOTS ? answer->arrays[PIVOTS].values : NULL;
}

/* P A, for the pivots that the device chose. NULL, after a failure, if they are no row exchanges. */
static real *permuted_input(const struct problem *problem, const uint32_t *pivots,
                            struct judgement *judgement) {
    const size_t n = problem->size;
    real *a = allocate(n * n, sizeof *a);
    for (size_t i = 0; i < n * n; i++)
        a[i] = float_at(problem->type, problem->arrays[MATRIX].values, i);
    for (size_t k = 0; pivots && k < n; k++) {
        if (pivots[k] < k || pivots[k] >= n) {
            judgement_fail(judgement, problem,
                           format("pivots[%zu] is %u, which is no row from there on", k, pivots[k]));
            free(a);
            return NULL;
        }
        for (size_t j = 0; j < n; j++) {
            const real held = a[k * n + j];
            a[k * n + j] = a[pivots[k] * n + j];
            a[pivots[k] * n + j] = held;
        }
    }
    return a;
}

static void judge_backward(const struct problem *problem, const real *a, const void *factors,
                           struct judgement *judgement) {
    const size_t n = problem->size;
    const real relative = error_of_roundings(&judgement->rules, (double)n - 1 + judgement->rules.divide);
    real backward = 0, largest_a = 0, largest_u = 0;
    for (size_t at = 0; at < n * n; at++) {
        const size_t i = at / n, j = at % n;
        real product = 0, magnitude = 0;
        for (size_t k = 0; k <= smaller(i, j); k++) {
            const real l = k == i ? 1 : float_at(problem->type, factors, i * n + k);
            const real term = l * float_at(problem->type, factors, k * n + j);
            product += term;
            magnitude += fabsl(term);
        }
        /* Each of 2m operations may underflow, and so may the quotient that u_jj multiplies. */
        const real underflows = 2 * (real)n + fabs(float_at(problem->type, factors, j * n + j));
        const real bound = relative * magnitude + (1 + relative) * underflows * judgement->rules.underflow;
        judgement_compare(judgement, problem,
                          (struct bounded_result){product, a[at], product - a[at], bound, "(L U)", at});
        backward = fmaxl(backward, fabsl(product - a[at]) / magnitude);
        largest_a = fmaxl(largest_a, fabsl(a[at]));
        largest_u = fmaxl(largest_u, j >= i ? fabs(float_at(problem->type, factors, at)) : 0);
    }
    judgement->figures->growth = (double)(largest_u / largest_a);
    judgement->figures->backward_error = (double)backward;
    judgement->figures->backward_bound = (double)relative;
}

/* Poor pivots keep the backward error within its bound, which grows with them; so they are judged apart. */
static void judge_pivoting(const struct problem *problem, const void *factors, struct judgement *judgement) {
    const size_t n = problem->size;
    const real most = 1 + error_of_roundings(&judgement->rules, judgement->rules.divide);
    for (size_t i = 0; i < n && judgement->rules.binding; i++) {
        for (size_t at = i * n; at < i * n + i; at++) {
            const double multiplier = float_at(problem->type, factors, at);
            if (fabs(multiplier) > most)
                judgement_fail(judgement, problem,
                               format("the multiplier a[%zu] is %.9g, so its pivot was not the largest", at,
                                      multiplier));
        }
    }
}

/* The oracle: the same elimination in long double. */
static void eliminate(real *a, size_t n) {
    for (size_t k = 0; k < n; k++) {
        for (size_t i = k + 1; i < n; i++) {
            const real factor = a[i * n + k] /= a[k * n + k];
            for (size_t j = k + 1; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
        }
    }
}

static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    const size_t n = problem->size;
    const void *factors = answer->arrays[MATRIX].values;
    real *a = permuted_input(problem, pivots_of(answer), judgement);
    if (!a)
        return;
    judge_backward(problem, a, factors, judgement);
    if (is_pivoted(problem->variant))
        judge_pivoting(problem, factors, judgement);
    eliminate(a, n);
    for (size_t i = 0; i < n * n; i++)
        judgement_distance(judgement, problem->type, float_at(problem->type, factors, i), a[i]);
    free(a);
}

static uint32_t model_pivot(enum type type, void *a, size_t n, size_t k) {
    size_t best = k;
    for (size_t i = k + 1; i < n; i++)
        best = fabs(float_at(type, a, i * n + k)) > fabs(float_at(type, a, best * n + k)) ? i : best;
    for (size_t j = 0; j < n; j++) {
        const double held = float_at(type, a, k * n + j);
        set_float_at(type, a, k * n + j, float_at(type, a, best * n + j));
        set_float_at(type, a, best * n + j, held);
    }
    return (uint32_t)best;
}

static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    (void)observed;
    const size_t n = problem->size;
    void *a = answer->arrays[MATRIX].values;
    uint32_t *pivots = pivots_of(answer);
    for (size_t k = 0; k < n; k++) {
        if (pivots)
            pivots[k] = model_pivot(in.type, a, n, k);
        for (size_t i = k + 1; i < n; i++) {
            const double factor =
                model_divide(in, float_at(in.type, a, i * n + k), float_at(in.type, a, k * n + k));
            set_float_at(in.type, a, i * n + k, factor);
            for (size_t j = k + 1; j < n; j++)
                set_float_at(in.type, a, i * n + j,
                             model_multiply_add(in, -factor, float_at(in.type, a, k * n + j),
                                                float_at(in.type, a, i * n + j)));
        }
    }
}

static void annotate(const struct variant *variant, const struct device *device,
                     struct judgement *judgement) {
    (void)device;
    char *distance = relative_words(judgement->figures->max_relative);
    judgement->record.note =
        format("%zux%zu %s pivoting, condition number %g, growth %.3g: the factors are up to %.3g "
               "ulps (%s) from the oracle's; the backward error is %.2g, and its bound %.2g.",
               variant->size[0], variant->size[0], is_pivoted(variant) ? "with" : "without",
               variant->parameter, judgement->figures->growth, judgement->record.max_ulp, distance,
               judgement->figures->backward_error, judgement->figures->backward_bound);
    free(distance);
}

static const struct workload lu_workload = {
    .name = "lu",
    .types = TYPE_BIT(F32) | TYPE_BIT(F64),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .liberties = MODEL_FUSED | MODEL_FLUSHED | MODEL_RECIPROCAL,
    .build_seconds = 0.5,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
    .annotate = annotate,
};
REGISTER_WORKLOAD(lu_workload)
