/* The common functions. */
#include "suite/math/aim.h"
#include "suite/math/tables.h"

enum { WORKING_PRECISION = 256 };

static bool all_finite(const struct operation *operation, const struct input *input) {
    bool finite = true;
    for (int k = 0; k < operation->operand_count; k++)
        finite &= isfinite(input->x[k]) != 0;
    return finite;
}

static bool bounds_in_order(const struct operation *operation, const struct input *input) {
    (void)operation;
    return input->x[1] <= input->x[2];
}

static void wide_clamp(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    y[0] = fminl(fmaxl(input->x[0], input->x[1]), input->x[2]);
}

static real wide_step(real edge, real x) {
    return x < edge ? 0 : 1;
}

static real wide_sign(real x) {
    return isnan(x) ? 0 : x == 0 ? x : copysignl(1, x);
}

static real wide_degrees(real x) {
    return x * (180 / M_PIl);
}

static real wide_radians(real x) {
    return x * (M_PIl / 180);
}

/* x * (pi / 180)^power. It is irrational unless x is 0, so the working precision decides every rounding. */
static int exact_angle(mpfr_ptr y, mpfr_srcptr x, int power, mpfr_rnd_t rounding) {
    MPFR_DECL_INIT(factor, WORKING_PRECISION);
    mpfr_const_pi(factor, MPFR_RNDN);
    mpfr_div_ui(factor, factor, 180, MPFR_RNDN);
    return (power > 0 ? mpfr_mul : mpfr_div)(y, x, factor, rounding);
}

static int exact_degrees(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return exact_angle(y, x, -1, rounding);
}

static int exact_radians(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return exact_angle(y, x, 1, rounding);
}

/* The absolute bound of mix makes sense only for operands in [0, 1]. */
static void into_unit_range(const struct operation *operation, real *x) {
    for (int k = 0; k < operation->operand_count; k++)
        x[k] = isnan(x[k]) ? 0.5L : fabsl(x[k]) > 1 ? 1 / fabsl(x[k]) : fabsl(x[k]);
}

static void wide_mix(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    y[0] = input->x[0] * (1 - input->x[2]) + input->x[1] * input->x[2];
}

static int exact_mix(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)operation;
    (void)which;
    MPFR_DECL_INIT(rest, 1200); /* holds 1 - a for any double */
    mpfr_ui_sub(rest, 1, x[2], MPFR_RNDN);
    return mpfr_fmma(y, x[0], rest, x[1], x[2], MPFR_RNDZ);
}

static real mix_bound(const struct judged_input *judged, int which) {
    (void)judged;
    (void)which;
    return 1e-3L;
}

static void order_edges(const struct operation *operation, real *x) {
    (void)operation;
    put_in_order(&x[0], &x[1]);
}

/* The function is defined by a formula, so it owes nothing where that overflows or underflows. */
static bool has_a_step(const struct operation *operation, const struct input *input) {
    const struct type_info *info = &type_info[operation->type];
    const real *x = input->x, span = x[1] - x[0];
    return span >= power_of_two(info->min_exponent + info->precision) && span <= info->highest / 4 &&
           fabsl(x[2] - x[0]) <= info->highest;
}

static void wide_smoothstep(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    const real *x = input->x, t = fminl(fmaxl((x[2] - x[0]) / (x[1] - x[0]), 0), 1);
    y[0] = t * t * (3 - 2 * t);
}

static int exact_smoothstep(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)operation;
    (void)which;
    if (mpfr_lessequal_p(x[2], x[0]) || mpfr_greaterequal_p(x[2], x[1]))
        return mpfr_set_ui(y, mpfr_greater_p(x[2], x[0]) != 0, MPFR_RNDZ);
    MPFR_DECL_INIT(t, WORKING_PRECISION);
    MPFR_DECL_INIT(other, WORKING_PRECISION);
    mpfr_sub(t, x[2], x[0], MPFR_RNDN);
    mpfr_sub(other, x[1], x[0], MPFR_RNDN);
    mpfr_div(t, t, other, MPFR_RNDN);
    mpfr_mul_si(other, t, -2, MPFR_RNDN);
    mpfr_add_ui(other, other, 3, MPFR_RNDN);
    mpfr_sqr(t, t, MPFR_RNDN);
    return mpfr_mul(y, t, other, MPFR_RNDZ);
}

static real smoothstep_bound(const struct judged_input *judged, int which) {
    return mix_bound(judged, which) / 100;
}

static const struct call_signature MIX = {
    .form = "MAP3", .arguments = {SAME, SAME, SAME}, .results = {SAME}, .mixed_forms = {ARGUMENT(2)}};
static const struct call_signature STEP = {
    .form = "MAP2", .arguments = {SAME, SAME}, .results = {SAME}, .mixed_forms = {ARGUMENT(0)}};
static const struct call_signature SMOOTHSTEP = {.form = "MAP3",
                                                 .arguments = {SAME, SAME, SAME},
                                                 .results = {SAME},
                                                 .mixed_forms = {ARGUMENT(0) | ARGUMENT(1)}};

#define ABSOLUTE_FOR_F32                                                                                     \
    { .f32 = ABSOLUTE, .f32_embedded = NO_LIMIT, .f64 = NO_LIMIT, .f16 = NO_LIMIT }

/* clang-format off */
const struct function common_functions[] = {
    {.name = "clamp", .signature = &CLAMP, .wide = wide_clamp, .defined = bounds_in_order, .tame = order_bounds,
     .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "max", .signature = &BINARY_MIXED, .fast = "fmax", .wide2 = fmaxl, .defined = all_finite,
     .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "min", .signature = &BINARY_MIXED, .fast = "fmin", .wide2 = fminl, .defined = all_finite,
     .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "step", .signature = &STEP, .wide2 = wide_step, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "sign", .signature = &UNARY, .fast = "sign", .wide1 = wide_sign, .limit = EVERYWHERE(EXACT)},
    {.name = "degrees", .signature = &UNARY, .fast = "degrees", .wide1 = wide_degrees, .exact1 = exact_degrees,
     .no_edge_cases = true, .limit = EVERYWHERE(ULP(2))},
    {.name = "radians", .signature = &UNARY, .fast = "radians", .wide1 = wide_radians, .exact1 = exact_radians,
     .usual = {{-720, 720}}, .no_edge_cases = true, .limit = EVERYWHERE(ULP(2))},
    {.name = "mix", .signature = &MIX, .wide = wide_mix, .exact = exact_mix, .usual = {{0, 1}}, .tame = into_unit_range,
     .no_edge_cases = true, .limit = ABSOLUTE_FOR_F32, .bound = mix_bound, .limit_words = "1e-3 absolute"},
    {.name = "smoothstep", .signature = &SMOOTHSTEP, .wide = wide_smoothstep, .exact = exact_smoothstep,
     .defined = has_a_step, .tame = order_edges, .aim = aim_alike, .no_edge_cases = true,
     .limit = ABSOLUTE_FOR_F32, .bound = smoothstep_bound, .limit_words = "1e-5 absolute",
     .relaxed = {.bound.most = 0x1p61}}, /* the domain of its division */
    {0},
};
/* clang-format on */
