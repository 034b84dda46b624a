/* The family probe/: a device's floating-point habits, against what it claims. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "suite/probe/probe.h"

/* Fusing. The addend cancels the rounded product, so what is left is 0 or the product's rounding error. */

static void draw_product_plus(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_factor(in, random), b = draw_factor(in, random), c = -rounded_product(in, a, b);
    *trial = (struct trial){{a, b, c}, {0, rounded_fma(in, a, b, c)}};
}

static void draw_minus_product(struct rounded_type in, struct random *random, struct trial *trial) {
    draw_product_plus(in, random, trial);
    trial->x[0] = -trial->x[0];
}

static void draw_fma(struct rounded_type in, struct random *random, struct trial *trial) {
    draw_product_plus(in, random, trial);
    trial->answers[STRICT_WAY] = trial->answers[OTHER_WAY];
    trial->answers[OTHER_WAY] = 0;
}

/* (a + b) - a, where the sum loses the last four bits of b. */
static void draw_absorbed(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_in_binade(in, random, 4), b = draw_in_binade(in, random, 0);
    *trial = (struct trial){{a, b, a}, {rounded_sum(in, rounded_sum(in, a, b), -a), b}};
}

static struct claim claim_unfused(const struct device *device, enum type type, unsigned flags) {
    (void)device;
    (void)type;
    if (flags & FLAG_MAD_ENABLE)
        return (struct claim){.way = EITHER_WAY};
    return (struct claim){STRICT_WAY, "#pragma OPENCL FP_CONTRACT OFF forbids that"};
}

static struct claim claim_contraction(const struct device *device, enum type type, unsigned flags) {
    return flags & FLAG_CONTRACT_OFF ? claim_unfused(device, type, flags) : (struct claim){.way = EITHER_WAY};
}

/* -cl-finite-math-only "may violate the numerical compliance requirements" of f32 and f64. */
static bool accuracy_is_waived(enum type type, unsigned flags) {
    return (flags & FLAG_FINITE_MATH) && type != F16;
}

static struct claim claim_fma(const struct device *device, enum type type, unsigned flags) {
    if (accuracy_is_waived(type, flags))
        return (struct claim){.way = EITHER_WAY};
    return (struct claim){STRICT_WAY, device->floats[type].fma
                                          ? "the device advertises CL_FP_FMA"
                                          : "fma must round only once, with or without CL_FP_FMA"};
}

/* Subnormals. Every answer is exact, and the other way gives 0. */

static real draw_subnormal(struct rounded_type in, struct random *random) {
    const struct type_info *info = &type_info[in.type];
    uint64_t units = random_bits(random) >> (64 - random_between(random, 1, info->precision - 1)) | 1;
    return (real)units * power_of_two(info->min_exponent - info->precision + 1);
}

static void draw_tiny_product(struct rounded_type in, struct random *random, struct trial *trial) {
    real tiny = draw_subnormal(in, random), scale = power_of_two(type_info[in.type].precision);
    *trial = (struct trial){{tiny * scale, 1 / scale}, {tiny, 0}};
}

static void draw_tiny_difference(struct rounded_type in, struct random *random, struct trial *trial) {
    real tiny = draw_subnormal(in, random), least = power_of_two(type_info[in.type].min_exponent);
    *trial = (struct trial){{least + tiny, least}, {tiny, 0}};
}

static void draw_tiny_operand(struct rounded_type in, struct random *random, struct trial *trial) {
    real tiny = draw_subnormal(in, random), scale = power_of_two(type_info[in.type].precision);
    *trial = (struct trial){{tiny, scale}, {tiny * scale, 0}};
}

static void draw_tiny_comparand(struct rounded_type in, struct random *random, struct trial *trial) {
    *trial = (struct trial){{draw_subnormal(in, random)}, {1, 0}};
}

static struct claim claim_subnormals(const struct device *device, enum type type, unsigned flags) {
    if (device_may_flush(device, type, flags))
        return (struct claim){.way = EITHER_WAY};
    return (struct claim){STRICT_WAY, "the device advertises CL_FP_DENORM"};
}

/* Rounding. */

static void answer_both_roundings(struct rounded_type in, real (*operation)(struct rounded_type, real, real),
                                  real a, real b, struct trial *trial) {
    *trial = (struct trial){{a, b},
                            {operation((struct rounded_type){in.type, TO_NEAREST}, a, b),
                             operation((struct rounded_type){in.type, TOWARD_ZERO}, a, b)}};
}

/* With b one binade below a, every sum that stays in a's binade is a tie. */
static void draw_inexact_sum(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_factor(in, random), b = draw_in_binade(in, random, random_between(random, 1, 3));
    answer_both_roundings(in, rounded_sum, a, b, trial);
}

static void draw_inexact_product(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_factor(in, random), b = draw_factor(in, random);
    answer_both_roundings(in, rounded_product, a, b, trial);
}

static struct claim claim_rounding(const struct device *device, enum type type, unsigned flags) {
    if (accuracy_is_waived(type, flags))
        return (struct claim){.way = EITHER_WAY};
    if (device->floats[type].round_to_nearest)
        return (struct claim){STRICT_WAY, "the device advertises CL_FP_ROUND_TO_NEAREST"};
    return (struct claim){OTHER_WAY, "a device without CL_FP_ROUND_TO_NEAREST must round toward zero"};
}

static void draw_quotient(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_term(in, random), b = draw_factor(in, random);
    *trial = (struct trial){{a, b}, {rounded_quotient(in, a, b)}};
}

static void draw_reciprocal(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_term(in, random);
    *trial = (struct trial){{a}, {rounded_quotient(in, 1, a)}};
}

static void draw_seventh(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_term(in, random);
    *trial = (struct trial){{a}, {rounded_quotient(in, a, 7)}};
}

static void draw_root(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = fabsl(draw_term(in, random));
    *trial = (struct trial){{a}, {rounded_root(in, a)}};
}

static struct claim claim_divide_sqrt(const struct device *device, enum type type, unsigned flags) {
    (void)device;
    if (accuracy_is_waived(type, flags))
        return (struct claim){.way = EITHER_WAY};
    if (type == F64)
        return (struct claim){STRICT_WAY, "f64 divide and sqrt must be correctly rounded"};
    if (type == F32 && (flags & FLAG_ROUNDED_DIVIDE_SQRT))
        return (struct claim){STRICT_WAY, "the device advertises correct rounding under this flag"};
    return (struct claim){.way = EITHER_WAY};
}

/* Reassociation. */

static void draw_scaled_twice(struct rounded_type in, struct random *random, struct trial *trial) {
    real a = draw_term(in, random);
    *trial = (struct trial){{a}, {rounded_product(in, rounded_product(in, a, 3), 5)}};
}

static void draw_terms(struct rounded_type in, struct random *random, int count, struct trial *trial) {
    for (int i = 0; i < count; i++) {
        trial->x[i] = draw_term(in, random);
        trial->answers[STRICT_WAY] = rounded_sum(in, trial->answers[STRICT_WAY], trial->x[i]);
    }
}

static void draw_four_terms(struct rounded_type in, struct random *random, struct trial *trial) {
    draw_terms(in, random, 4, trial);
}

static void draw_sixteen_terms(struct rounded_type in, struct random *random, struct trial *trial) {
    draw_terms(in, random, 16, trial);
}

/* Zeros, NaN and infinity: each form is one that a compiler is tempted to simplify. */

#define FIXED_DRAW(name, a, b, answer)                                                                       \
    static void name(struct rounded_type in, struct random *random, struct trial *trial) {                   \
        const real any = draw_in_binade(in, random, 0);                                                      \
        (void)any;                                                                                           \
        *trial = (struct trial){{a, b}, {answer, -(answer)}};                                                \
    }

FIXED_DRAW(minus_zero_gives_plus, -0.0L, 0, 0.0L)
FIXED_DRAW(plus_zero_gives_plus, 0.0L, 0, 0.0L)
FIXED_DRAW(plus_zero_gives_minus, 0.0L, 0, -0.0L)
FIXED_DRAW(negative_gives_minus, -any, 0.0L, -0.0L)
FIXED_DRAW(equals_give_minus, any, any, -0.0L)
FIXED_DRAW(nan_gives_true, NAN, any, 1)
FIXED_DRAW(nan_gives_nan, NAN, any, NAN)
FIXED_DRAW(infinity_gives_nan, INFINITY, any, NAN)
FIXED_DRAW(infinity_gives_true, INFINITY, any, 1)
FIXED_DRAW(infinity_gives_infinity, INFINITY, any, INFINITY)
FIXED_DRAW(zero_gives_infinity, any, 0.0L, INFINITY)
FIXED_DRAW(highest_overflows, type_info[in.type].highest, 2 * any,
           in.rounding == TO_NEAREST ? INFINITY : type_info[in.type].highest)

static struct claim claim_signed_zeros(const struct device *device, enum type type, unsigned flags) {
    /* In the embedded profile, "zero results may always be positive 0.0" in f32. */
    if ((flags & FLAG_NO_SIGNED_ZEROS) || (device->embedded && type == F32))
        return (struct claim){.way = EITHER_WAY};
    return (struct claim){STRICT_WAY, "the sign of zero counts without -cl-no-signed-zeros"};
}

static struct claim claim_inf_nan(const struct device *device, enum type type, unsigned flags) {
    if (!device->floats[type].inf_nan || (flags & FLAG_FINITE_MATH))
        return (struct claim){.way = EITHER_WAY};
    return (struct claim){STRICT_WAY, "the device advertises CL_FP_INF_NAN"};
}

static const struct probe probes[] = {
    {.name = "contraction",
     .words = {"unfused", "fused"},
     .claim = claim_contraction,
     .two_answers = true,
     .has_control = true,
     .forms = {{"product_plus", "a * b + c", 3, draw_product_plus},
               {"minus_product", "c - a * b", 3, draw_minus_product},
               {"sum_minus", "a + b - c", 3, draw_absorbed}}},
    {.name = "contract_across",
     .words = {"unfused", "fused"},
     .claim = claim_contraction,
     .two_answers = true,
     .forms = {{"product_then_plus", "p = a * b; p + c", 3, draw_product_plus},
               {"product_then_minus", "p = a * b; c - p", 3, draw_minus_product}}},
    {.name = "fma",
     .words = {"fused", "unfused"},
     .claim = claim_fma,
     .two_answers = true,
     .forms = {{"call_fma", "fma(a, b, c)", 3, draw_fma}}},
    {.name = "subnormals",
     .words = {"kept", "flushed"},
     .claim = claim_subnormals,
     .two_answers = true,
     .forms = {{"product", "a * b", 2, draw_tiny_product},
               {"difference", "a - b", 2, draw_tiny_difference},
               {"product", "a * b", 2, draw_tiny_operand},
               {"is_positive", "a > 0", 1, draw_tiny_comparand}}},
    {.name = "rounding",
     .words = {"nearest", "truncated"},
     .claim = claim_rounding,
     .two_answers = true,
     .forms = {{"sum", "a + b", 2, draw_inexact_sum}, {"product", "a * b", 2, draw_inexact_product}}},
    {.name = "divide",
     .words = {"correct", "inexact"},
     .claim = claim_divide_sqrt,
     .only_rounds = true,
     .forms = {{"quotient", "a / b", 2, draw_quotient},
               {"reciprocal", "1 / a", 1, draw_reciprocal},
               {"seventh", "a / 7", 1, draw_seventh}}},
    {.name = "sqrt",
     .words = {"correct", "inexact"},
     .claim = claim_divide_sqrt,
     .only_rounds = true,
     .forms = {{"root", "sqrt(a)", 1, draw_root}}},
    {.name = "reassociation",
     .words = {"ordered", "reordered"},
     .always = IN_ORDER,
     .forms = {{"add_and_take_back", "s = a + b; s - a", 2, draw_absorbed},
               {"scale_twice", "p = a * 3; p * 5", 1, draw_scaled_twice},
               {"sum_of_four", "s = a + b; s += c; s + d", 4, draw_four_terms},
               {"sum_in_loop", "a loop that adds the inputs in turn", 16, draw_sixteen_terms}}},
    {.name = "signed_zeros",
     .words = {"kept", "lost"},
     .claim = claim_signed_zeros,
     .two_answers = true,
     .sign_of_zero = true,
     .forms = {{"plus_zero", "a + 0", 1, minus_zero_gives_plus},
               {"times_zero", "a * 0", 1, negative_gives_minus},
               {"zero_minus", "0 - a", 1, plus_zero_gives_plus},
               {"negative", "-a", 1, plus_zero_gives_minus},
               {"negated_difference", "-(a - b)", 2, equals_give_minus},
               {"zero_if_zero", "a == 0 ? 0 : a", 1, minus_zero_gives_plus},
               {"product", "a * b", 2, negative_gives_minus}}},
    {.name = "nan",
     .words = {"kept", "lost"},
     .claim = claim_inf_nan,
     .forms = {{"differs_from_itself", "a != a", 1, nan_gives_true},
               {"call_isnan", "isnan(a)", 1, nan_gives_true},
               {"not_less", "!(a < b)", 2, nan_gives_true},
               {"sum", "a + b", 2, nan_gives_nan},
               {"times_zero", "a * 0", 1, nan_gives_nan},
               {"minus_itself", "a - a", 1, infinity_gives_nan},
               {"over_itself", "a / a", 1, nan_gives_nan}}},
    {.name = "infinity",
     .words = {"kept", "lost"},
     .claim = claim_inf_nan,
     .forms = {{"call_isinf", "isinf(a)", 1, infinity_gives_true},
               {"equals_infinity", "a == INFINITY", 1, infinity_gives_true},
               {"sum", "a + b", 2, infinity_gives_infinity},
               {"product", "a * b", 2, highest_overflows},
               {"quotient", "a / b", 2, zero_gives_infinity}}},
};

static const struct probe_set habits = {"probe", "probe/habits.cl", FLAG_ANY, probes, COUNT_OF(probes)};
REGISTER_PROBE_SET(habits, 10)

static const struct probe pragma_probe = {
    .name = "contract_pragma",
    .words = {"unfused", "fused"},
    .claim = claim_unfused,
    .two_answers = true,
    .has_control = true,
    .forms = {{"off_plus", "a * b + c, after the pragma", 3, draw_product_plus},
              {"off_minus", "c - a * b, after the pragma", 3, draw_minus_product},
              {"off_across", "p = a * b; p + c, after the pragma", 3, draw_product_plus},
              {"sum_minus", "a + b - c", 3, draw_absorbed}}};

static const struct probe_set pragma = {"probe", "probe/pragma.cl", FLAG_ANY & ~FLAG_ROUNDED_DIVIDE_SQRT,
                                        &pragma_probe, 1};
REGISTER_PROBE_SET(pragma, 11)
