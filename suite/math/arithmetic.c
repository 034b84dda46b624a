/* The operators, roots, fma and mad. */
#include "suite/math/aim.h"
#include "suite/math/tables.h"

static real wide_add(real x, real y) {
    return x + y;
}

static real wide_subtract(real x, real y) {
    return x - y;
}

static real wide_multiply(real x, real y) {
    return x * y;
}

real wide_divide(real x, real y) {
    return x / y;
}

real wide_reciprocal(real x) {
    return 1 / x;
}

int exact_reciprocal(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_ui_div(y, 1, x, rounding);
}

real wide_rsqrt(real x) {
    return 1 / sqrtl(x);
}

/* MPFR gives +inf at -0, where IEEE 754 and 1 / sqrt(x) give -inf. */
int exact_rsqrt(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_zero_p(x) ? exact_reciprocal(y, x, rounding) : mpfr_rec_sqrt(y, x, rounding);
}

/* The product of two f32 or f16 is exact. That of two f64 is split by Dekker's method, so that the sum keeps
 * its relative accuracy when it cancels; fmal would do that too, ten times slower. */
static void wide_fma(const struct operation *operation, const struct input *input, real *y) {
    const real *x = input->x, product = x[0] * x[1];
    y[0] = product + x[2];
    if (operation->type == F64 && isfinite(y[0]) && product != 0) {
        const real splitter = power_of_two((LDBL_MANT_DIG + 1) / 2) + 1, a = x[0] * splitter,
                   b = x[1] * splitter;
        const real a_high = a - (a - x[0]), b_high = b - (b - x[1]), a_low = x[0] - a_high,
                   b_low = x[1] - b_high;
        y[0] += ((a_high * b_high - product) + a_high * b_low + a_low * b_high) + a_low * b_low;
    }
}

static int exact_fma(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)operation;
    (void)which;
    return mpfr_fma(y, x[0], x[1], x[2], MPFR_RNDZ);
}

/* A multiplication and an addition, each rounded; the product may be flushed to a zero of either sign. */
static bool unfused(const struct judged_input *judged, int n, real *y) {
    const enum type type = judged->operation->type;
    const real exact = judged->input->x[0] * judged->input->x[1];
    if (n > (judged->flush && is_subnormal(type, exact) ? 2 : 0))
        return false;
    y[0] = round_to(type,
                    (n == 0   ? round_to(type, exact, TO_NEAREST)
                     : n == 1 ? 0.0L
                              : -0.0L) +
                        judged->input->x[2],
                    TO_NEAREST);
    return true;
}

#define DIVIDE_LIMITS                                                                                        \
    { .f32 = ULP(2.5), .f32_embedded = ULP(3), .f64 = ROUNDED, .f16 = ULP(1) }

/* clang-format off */
const struct function arithmetic_functions[] = {
    {.name = "add", .spelling = "op_add", .signature = &OPERATOR, .basic = true, .aim = aim_sum, .fast = "add",
     .wide2 = wide_add, .exact2 = mpfr_add, .limit = EVERYWHERE(ROUNDED)},
    {.name = "subtract", .spelling = "op_subtract", .signature = &OPERATOR, .basic = true, .aim = aim_sum,
     .fast = "subtract", .wide2 = wide_subtract, .exact2 = mpfr_sub, .limit = EVERYWHERE(ROUNDED)},
    {.name = "multiply", .spelling = "op_multiply", .signature = &OPERATOR, .basic = true, .aim = aim_product,
     .fast = "multiply", .wide2 = wide_multiply, .exact2 = mpfr_mul, .limit = EVERYWHERE(ROUNDED)},
    {.name = "divide", .spelling = "op_divide", .signature = &OPERATOR, .basic = true, .aim = aim_quotient,
     DIVIDE_ORACLES, .limit = DIVIDE_LIMITS, .flag_rounds_it = true, .estimated = true,
     .relaxed = {.bound = {.ulps = 2.5, .least = 0x1p-62, .most = 0x1p62}, .embedded_ulps = 3}},
    {.name = "reciprocal", .spelling = "op_reciprocal", .signature = &UNARY, .basic = true, RECIPROCAL_ORACLES,
     .limit = DIVIDE_LIMITS, .flag_rounds_it = true, .estimated = true,
     .relaxed = {.bound = {.ulps = 2.5, .least = 0x1p-126, .most = 0x1p126}, .embedded_ulps = 3}},
    {.name = "sqrt", .signature = &UNARY, ORACLES1(sqrt), .usual = {{0, 100}}, .flag_rounds_it = true, .estimated = true,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ROUNDED, .f16 = ULP(1.5)}},
    {.name = "rsqrt", .signature = &UNARY, RSQRT_ORACLES, .estimated = true, .usual = {{0, 100}},
     .limit = {.f32 = ULP(2), .f32_embedded = ULP(4), .f64 = ULP(2), .f16 = ULP(1)}},
    {.name = "cbrt", .signature = &UNARY, ORACLES1(cbrt), .usual = {{-1000, 1000}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(2), .f32_embedded = ULP(4), .f64 = ULP(2), .f16 = ULP(2)}},
    {.name = "hypot", .signature = &BINARY, ORACLES2(hypot), .aim = aim_alike,
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "fdim", .signature = &BINARY, .aim = aim_sum, .fast = "fdim", .wide2 = fdiml, .exact2 = mpfr_dim,
     .limit = EVERYWHERE(ROUNDED)},
    {.name = "fma", .signature = &TERNARY, .aim = aim_fma, .fast = "fma", .wide = wide_fma, .exact = exact_fma,
     .limit = EVERYWHERE(ROUNDED)},
    {.name = "mad", .signature = &TERNARY, .aim = aim_fma, .no_edge_cases = true, .fast = "fma", .wide = wide_fma,
     .exact = exact_fma, .alternative = unfused,
     .limit_words = "an fma, or a multiplication and an addition, correctly rounded",
     .limit = {.f32 = ROUNDED, .f32_embedded = NO_LIMIT, .f64 = NO_LIMIT, .f16 = NO_LIMIT}},
    {0},
};
/* clang-format on */
