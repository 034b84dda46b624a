/* Error-free transformations and compensated sums, which must survive every flag but unsafe math.
 * The models repeat the kernels' steps, each correctly rounded, so they hold for either rounding mode. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "suite/probe/probe.h"

enum { TERMS = 16 };

static real sum_error(struct rounded_type in, real a, real b) {
    real sum = rounded_sum(in, a, b), b_part = rounded_sum(in, sum, -a),
         a_part = rounded_sum(in, sum, -b_part);
    return rounded_sum(in, rounded_sum(in, a, -a_part), rounded_sum(in, b, -b_part));
}

static void draw_two_sum(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_term(in, random), b = draw_term(in, random);
    *trial = (struct trial){{a, b}, {sum_error(in, a, b)}};
}

static void draw_fast_two_sum(struct rounded_type in, struct random *random, struct trial *trial) {
    real x = draw_term(in, random), y = draw_term(in, random);
    real a = fabsl(x) < fabsl(y) ? y : x, b = fabsl(x) < fabsl(y) ? x : y;
    *trial = (struct trial){{a, b}, {rounded_sum(in, b, -rounded_sum(in, rounded_sum(in, a, b), -a))}};
}

static void draw_two_product(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_factor(in, random), b = draw_factor(in, random);
    *trial = (struct trial){{a, b}, {rounded_fma(in, a, b, -rounded_product(in, a, b))}};
}

static void draw_kahan(struct rounded_type in, struct random *random, struct trial *trial) {
    real sum = 0, excess = 0;
    for (int i = 0; i < TERMS; i++) {
        trial->x[i] = draw_term(in, random);
        real term = rounded_sum(in, trial->x[i], -excess), next = rounded_sum(in, sum, term);
        excess = rounded_sum(in, rounded_sum(in, next, -sum), -term);
        sum = next;
    }
    trial->answers[STRICT_WAY] = sum;
}

static void draw_cascaded_sum(struct rounded_type in, struct random *random, struct trial *trial) {
    real sum = 0, errors = 0;
    for (int i = 0; i < TERMS; i++) {
        trial->x[i] = draw_term(in, random);
        errors = rounded_sum(in, errors, sum_error(in, sum, trial->x[i]));
        sum = rounded_sum(in, sum, trial->x[i]);
    }
    trial->answers[STRICT_WAY] = rounded_sum(in, sum, errors);
}

static void draw_shift(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_term(in, random), shift = 3 * power_of_two(type_info[in.type].precision - 2);
    *trial = (struct trial){{a}, {rounded_sum(in, rounded_sum(in, a, shift), -shift)}};
}

static const struct probe probes[] = {
    {.name = "two_sum",
     .words = {"intact", "broken"},
     .always = IN_ORDER,
     .forms = {{"two_sum", "the error of a + b, in six steps", 2, draw_two_sum},
               {"fast_two_sum", "s = a + b; z = s - a; b - z", 2, draw_fast_two_sum}}},
    {.name = "two_product",
     .words = {"intact", "broken"},
     .always = "fma must return the exact rounding error of a product",
     .forms = {{"two_product", "p = a * b; fma(a, b, -p)", 2, draw_two_product}}},
    {.name = "kahan",
     .words = {"intact", "broken"},
     .always = IN_ORDER,
     .forms = {{"kahan", "Kahan's sum of the inputs", TERMS, draw_kahan},
               {"cascaded_sum", "the sum of the inputs, plus the sum of its errors", TERMS,
                draw_cascaded_sum}}},
    {.name = "round_shift",
     .words = {"intact", "broken"},
     .always = IN_ORDER,
     .forms = {{"round_by_shift", "s = a + k; s - k, for a k that rounds a to an integer", 1, draw_shift}}},
};

static const struct probe_set transformations = {"compiler", "compiler/transformations.cl",
                                                 FLAG_ANY & ~FLAG_ROUNDED_DIVIDE_SQRT, probes,
                                                 COUNT_OF(probes)};
REGISTER_PROBE_SET(transformations, 50)
