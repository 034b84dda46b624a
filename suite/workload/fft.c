/* workload/fft: Fourier transforms through local memory, in passes of several radices.
 *
 * In a pass of odd radix r, each part of a point is a sum of 2r products with the parts of roots of unity. A
 * term meets the rounding of its root, that of its product, and 2r - 1 additions: k = 2r + 1 roundings. With
 * an even radix, points are first added in pairs, which leaves r products: k = r + 2. The magnitudes of the
 * two terms that come from one point z add up to at most |z|. So the pass adds to a point an error of at most
 *     e sum |z|,   with e = sqrt(2) error_of_roundings(k),
 * over the r points that it is made of. An input reaches an output on one path, through factors of modulus 1.
 * So for each output
 *     |error| <= (product of (1 + e) over the passes - 1) sum |x_j|.
 * An output rests on fewer than 2n points of all passes, and each on at most 32 operations for each part,
 * which may underflow.
 *
 * The bound is tightest where one input is not zero, so that is a problem of its own. */
#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "suite/workload/workload.h"

enum { IN, ROOTS, OUT };
enum { FIRST_POINT, ONE_POINT, ALL_POINTS, PROBLEMS };
enum { TRANSFORMS = 4 };

/* The digits of `radices` are those of the kernel's passes, the first pass last. */
#define FFT(n, radices)                                                                                      \
    "n=" #n, .kernel = "fft_" #n, .size = {n, radices}, .cooperates = true, .seconds = 0.3 + 1e-3 * (n)

static const struct variant variants[] = {
    {FFT(256, 4444), .slow_for_quick = true}, {FFT(60, 534), .depth = STANDARD},
    {FFT(128, 2222222), .depth = STANDARD},   {FFT(243, 33333), .depth = STANDARD},
    {FFT(512, 888), .depth = STANDARD},       {FFT(640, 4485), .depth = STANDARD},
    {FFT(1024, 44444), .depth = STANDARD},
};

/* Real and imaginary parts in turn. The caller frees them. */
static real *roots_of_unity(size_t n) {
    real *roots = allocate(2 * n, sizeof *roots);
    for (size_t k = 0; k < n; k++) {
        const real angle = -2 * acosl(-1) * (real)k / (real)n;
        roots[2 * k] = cosl(angle);
        roots[2 * k + 1] = sinl(angle);
    }
    return roots;
}

/* By the definition. */
static void expect_transform(struct problem *problem, const real *roots, size_t start) {
    const size_t n = problem->size;
    const float *x = (const float *)problem->arrays[IN].values + start;
    real *want = problem->want + start, magnitude = 0;
    for (size_t j = 0; j < n; j++) {
        const real re = x[2 * j], im = x[2 * j + 1];
        magnitude += hypotl(re, im);
        for (size_t k = 0; k < n && (re != 0 || im != 0); k++) {
            const real *root = roots + 2 * (j * k % n);
            want[2 * k] += re * root[0] - im * root[1];
            want[2 * k + 1] += re * root[1] + im * root[0];
        }
    }
    for (size_t i = 0; i < 2 * n; i++)
        problem->magnitude[start + i] = magnitude;
}

static bool make_problem(struct problem *problem) {
    static const char *const words[PROBLEMS] = {"zeros after a first point", "zeros and one other point",
                                                "random points"};
    if (problem->number >= PROBLEMS)
        return false;
    const size_t n = problem->size = problem->variant->size[0], count = 2 * n * TRANSFORMS;
    problem->exact = problem->number == FIRST_POINT; /* it meets no root but 1 */
    snprintf(problem->label, sizeof problem->label, "the %zu-point transforms of %s", n,
             words[problem->number]);
    float *in =
        array_filled(problem_add(problem, "in", USE_READ_ONLY, F32, count), DATA_SIGNED, problem->seed);
    float *rounded = array_zeroed(problem_add(problem, "roots", USE_READ_ONLY, F32, 2 * n));
    problem_add(problem, "out", USE_OUTPUT, F32, count);
    real *roots = roots_of_unity(n);
    for (size_t i = 0; i < 2 * n; i++)
        rounded[i] = (float)roots[i];
    problem_expect(problem, count);
    struct random random = random_at(problem->seed, n);
    for (size_t start = 0; start < count; start += 2 * n) {
        const size_t kept = problem->number == FIRST_POINT ? 0 : 1 + random_below(&random, n - 1);
        for (size_t i = 0; i < 2 * n && problem->number != ALL_POINTS; i++)
            in[start + i] = i / 2 == kept ? in[start + i] : 0;
        expect_transform(problem, roots, start);
    }
    free(roots);
    return true;
}

static void launch(struct problem_run *run) {
    const struct launch_argument arguments[] = {SHARED_ARGUMENT(IN), SHARED_ARGUMENT(ROOTS),
                                                SHARED_ARGUMENT(OUT)};
    launch_steps(run, (struct steps){.count = TRANSFORMS, .operations = 32 * run->problem->size}, arguments,
                 COUNT_OF(arguments));
}

static void judge(const struct problem *problem, const struct launch_results *answer,
                  struct judgement *judgement) {
    real growth = 1;
    for (size_t radices = problem->variant->size[1]; radices; radices /= 10) {
        const double radix = (double)(radices % 10), roundings = radices % 2 ? 2 * radix + 1 : radix + 2;
        growth *= 1 + sqrtl(2) * error_of_roundings(&judgement->rules, roundings);
    }
    const real underflow = 2 * (real)problem->size * 32 * sqrtl(2) * growth * judgement->rules.underflow;
    for (size_t i = 0; i < problem->arrays[OUT].count; i++)
        judgement_element(judgement, problem, answer, OUT, i, growth - 1, underflow);
}

static void model_pass(struct arithmetic in, const struct problem *problem, size_t radix, size_t span,
                       const float *from, float *to) {
    const size_t n = problem->size;
    const float *roots = problem->arrays[ROOTS].values;
    for (size_t place = 0; place < n; place++) {
        const size_t k = place / span % radix, start = place / (span * radix) * span;
        double re = 0, im = 0;
        for (size_t q = 0; q < (radix % 2 ? radix : radix / 2); q++) {
            const float *one = from + 2 * (start + place % span + q * (n / radix)),
                        *b = roots + 2 * (k * (q * (n / radix) + start) % n);
            double a[2];
            for (size_t part = 0; part < 2; part++) /* the opposite point is n / 2 further */
                a[part] =
                    radix % 2 ? one[part] : model_add(in, one[part], k % 2 ? -one[n + part] : one[n + part]);
            re = model_multiply_add(in, -a[1], b[1], model_multiply_add(in, a[0], b[0], re));
            im = model_multiply_add(in, a[1], b[0], model_multiply_add(in, a[0], b[1], im));
        }
        to[2 * place] = (float)re;
        to[2 * place + 1] = (float)im;
    }
}

static void model(const struct problem *problem, struct arithmetic in, const struct launch_results *observed,
                  struct launch_results *answer) {
    (void)observed;
    const size_t bytes = array_bytes(&problem->arrays[IN]);
    float *out = answer->arrays[OUT].values, *before = allocate(bytes, 1);
    memcpy(out, problem->arrays[IN].values, bytes);
    for (size_t radices = problem->variant->size[1], span = 1; radices; span *= radices % 10, radices /= 10) {
        memcpy(before, out, bytes);
        for (size_t start = 0; start < problem->arrays[IN].count; start += 2 * problem->size)
            model_pass(in, problem, radices % 10, span, before + start, out + start);
    }
    free(before);
}

static const struct workload fft_workload = {
    .name = "fft",
    .types = TYPE_BIT(F32),
    .variants = variants,
    .variant_count = COUNT_OF(variants),
    .liberties = MODEL_FUSED,
    .idle_flags = FLAG_ROUNDED_DIVIDE_SQRT,
    .build_seconds = 0.3,
    .make_problem = make_problem,
    .launch = launch,
    .judge = judge,
    .model = model,
};
REGISTER_WORKLOAD(fft_workload)
