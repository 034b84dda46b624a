/* Exponentials, logarithms, powers, trigonometric and special functions. */
#include "suite/math/aim.h"
#include "suite/math/tables.h"

static real wide_acospi(real x) {
    return acosl(x) / M_PIl;
}

static real wide_asinpi(real x) {
    return asinl(x) / M_PIl;
}

static real wide_atanpi(real x) {
    return atanl(x) / M_PIl;
}

static real wide_atan2pi(real y, real x) {
    return atan2l(y, x) / M_PIl;
}

/* Exact, in [-1, 1]. */
static real modulo_two(real x) {
    return x - 2 * rintl(x / 2);
}

static real wide_sinpi(real x) {
    const real turn = modulo_two(x), size = fabsl(turn);
    if (turn == rintl(turn))
        return copysignl(0, x);
    return copysignl(size > 0.25L && size < 0.75L ? cosl(M_PIl * (size - 0.5L))
                                                  : sinl(M_PIl * (size < 0.5L ? size : 1 - size)),
                     turn);
}

static real wide_cospi(real x) {
    const real size = fabsl(modulo_two(x));
    return size < 0.25L   ? cosl(M_PIl * size)
           : size > 0.75L ? -cosl(M_PIl * (1 - size))
                          : sinl(M_PIl * (0.5L - size));
}

static real wide_tanpi(real x) {
    return wide_sinpi(x) / wide_cospi(x);
}

static void wide_sincos(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    sincosl(input->x[0], &y[0], &y[1]);
}

static int exact_sincos(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)operation;
    return (which == 0 ? mpfr_sin : mpfr_cos)(y, x[0], MPFR_RNDZ);
}

/* powl is slow. With x = m 2^e, the product y e is exact in a long double, and y log2(m) is good to 2^-59 as
 * long as it stays below 8. */
static real wide_pow(real x, real y) {
    if (!(x > 0) || !isfinite(x) || !isfinite(y))
        return powl(x, y);
    const int e = binade_of(x * M_SQRT2l);
    const real coarse = y * e, fine = y * log2l(x * power_of_two(-e)), whole = rintl(coarse);
    if (fabsl(coarse + fine) > 2000)
        return coarse + fine > 0 ? 0x1p16000L : 0x1p-16000L;
    return fabsl(fine) < 8 ? exp2l(coarse - whole + fine) * power_of_two((int)whole) : powl(x, y);
}

static bool powr_is_invalid(real x, real y) {
    return !(x >= 0) || isnan(y) || (y == 0 && (x == 0 || isinf(x))) || (x == 1 && isinf(y));
}

real wide_powr(real x, real y) {
    return powr_is_invalid(x, y) ? NAN : wide_pow(fabsl(x), y);
}

int exact_powr(mpfr_ptr z, mpfr_srcptr x, mpfr_srcptr y, mpfr_rnd_t rounding) {
    if (!powr_is_invalid(mpfr_get_d(x, rounding), mpfr_get_d(y, rounding)))
        return mpfr_powr(z, x, y, rounding);
    mpfr_set_nan(z);
    return 0;
}

/* The binade is divided exactly, or the rounding of 1/n would be magnified by log x. */
static real wide_rootn(real x, real n) {
    const bool odd = modulo_two(n) != 0;
    if (n == 0 || (x < 0 && !odd))
        return NAN;
    const int whole = x != 0 && isfinite(x) ? (int)(binade_of(x) / (int64_t)n) : 0;
    const real root = powl(fabsl(x) * power_of_two(-whole * (int)n), 1 / n) * power_of_two(whole);
    return odd ? copysignl(root, x) : root;
}

static int exact_rootn(mpfr_ptr y, mpfr_srcptr x, mpfr_srcptr n, mpfr_rnd_t rounding) {
    return mpfr_rootn_si(y, x, mpfr_get_si(n, rounding), rounding);
}

static bool is_gamma_pole(real x) {
    return x <= 0 && isfinite(x) && x == rintl(x);
}

static real gamma_sign(real x) {
    return !(x > -INFINITY) ? NAN : is_gamma_pole(x) ? 0 : x < 0 && modulo_two(x) < 0 ? -1 : 1;
}

static real wide_lgamma(real x) {
    int sign;
    return lgammal_r(x, &sign);
}

static int exact_lgamma(mpfr_ptr y, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int sign;
    return mpfr_lgamma(y, &sign, x, rounding);
}

static void wide_lgamma_r(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    y[0] = wide_lgamma(input->x[0]);
    y[1] = gamma_sign(input->x[0]);
}

static int exact_lgamma_r(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)operation;
    return which == 0 ? exact_lgamma(y, x[0], MPFR_RNDZ)
                      : mpfr_set_ld(y, gamma_sign(mpfr_get_d(x[0], MPFR_RNDZ)), MPFR_RNDZ);
}

/* The specification asks for the sign 0 at a pole, and C for 1 or -1, which is what drivers give. */
static bool sign_at_pole(const struct judged_input *judged, int n, real *y) {
    y[1] = judged->got[1];
    return n == 0 && is_gamma_pole(judged->input->x[0]) && fabsl(judged->got[1]) == 1;
}

static const struct call_signature WITH_INT = {.form = "MAP2", .arguments = {SAME, INT}, .results = {SAME}};

/* clang-format off */
#define RELAXED_SINE_UP_TO(end) {.bound = {.absolute = 0x1p-11, .absolute_from = -(end), .absolute_to = (end), .most = (end)}}
#define RELAXED_EXP {.bound = {.ulps = 3, .ulps_per_argument = 2}, .embedded_ulps = 4}
#define RELAXED_LOG {.bound = {.ulps = 3, .absolute = 0x1p-21, .absolute_from = 0.5, .absolute_to = 2}, .embedded_ulps = 4}
#define POW_ORACLES .fast = "pow", .wide2 = wide_pow, .exact2 = mpfr_pow
#define OWN_ORACLES1(name) .fast = #name, .wide1 = wide_##name, .exact1 = mpfr_##name

const struct function transcendental_functions[] = {
    {.name = "exp", .signature = &UNARY, ORACLES1(exp), .usual = {{-30, 30}}, .saturates = true,
     .relaxed = RELAXED_EXP,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "exp2", .signature = &UNARY, ORACLES1(exp2), .usual = {{-40, 40}}, .saturates = true,
     .relaxed = RELAXED_EXP,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "exp10", .signature = &UNARY, ORACLES1(exp10), .saturates = true, .ordinary_at_zero = true,
     .relaxed = DERIVED,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "expm1", .signature = &UNARY, ORACLES1(expm1), .usual = {{-4, 4}}, .saturates = true, .relaxed = DERIVED,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "log", .signature = &UNARY, ORACLES1(log), .usual = {{0, 4}}, .relaxed = RELAXED_LOG,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "log2", .signature = &UNARY, ORACLES1(log2), .usual = {{0, 4}}, .relaxed = RELAXED_LOG,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "log10", .signature = &UNARY, ORACLES1(log10), .usual = {{0, 4}}, .relaxed = RELAXED_LOG,
     .limit = {.f32 = ULP(3), .f32_embedded = ULP(4), .f64 = ULP(3), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "log1p", .signature = &UNARY, ORACLES1(log1p), .usual = {{-1, 2}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(2), .f32_embedded = ULP(4), .f64 = ULP(2), .f16 = ULP(2), .f16_embedded = ULP(3)}},

    {.name = "sin", .signature = &UNARY, ORACLES1(sin), .relaxed = RELAXED_SINE_UP_TO(M_PI),
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2)}},
    {.name = "cos", .signature = &UNARY, ORACLES1(cos), .relaxed = RELAXED_SINE_UP_TO(M_PI),
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2)}},
    {.name = "tan", .signature = &UNARY, ORACLES1(tan), .relaxed = DERIVED,
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2.5), .f16_embedded = ULP(3)}},
    {.name = "sincos", .signature = &TWO_RESULTS, .fast = "sincos", .wide = wide_sincos, .exact = exact_sincos,
     .relaxed = RELAXED_SINE_UP_TO(M_PI),
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2)}},
    {.name = "sinpi", .signature = &UNARY, OWN_ORACLES1(sinpi), .usual = {{-4, 4}}, .relaxed = RELAXED_SINE_UP_TO(1),
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2)}},
    {.name = "cospi", .signature = &UNARY, OWN_ORACLES1(cospi), .usual = {{-4, 4}}, .relaxed = RELAXED_SINE_UP_TO(1),
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2)}},
    {.name = "tanpi", .signature = &UNARY, OWN_ORACLES1(tanpi), .usual = {{-4, 4}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(6), .f64 = ULP(6), .f16 = ULP(2), .f16_embedded = ULP(3)}},

    {.name = "asin", .signature = &UNARY, ORACLES1(asin), .usual = {{-1, 1}}, .relaxed = {.bound.ulps = 4096},
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "acos", .signature = &UNARY, ORACLES1(acos), .usual = {{-1, 1}}, .relaxed = {.bound.ulps = 4096},
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "atan", .signature = &UNARY, ORACLES1(atan), .relaxed = {.bound.ulps = 4096},
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "atan2", .signature = &BINARY, ORACLES2(atan2), .aim = aim_alike, .relaxed = DERIVED,
     .limit = {.f32 = ULP(6), .f64 = ULP(6), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "asinpi", .signature = &UNARY, OWN_ORACLES1(asinpi), .usual = {{-1, 1}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "acospi", .signature = &UNARY, OWN_ORACLES1(acospi), .usual = {{-1, 1}}, .ordinary_at_zero = true,
     .relaxed = DERIVED,
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "atanpi", .signature = &UNARY, OWN_ORACLES1(atanpi), .relaxed = DERIVED,
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "atan2pi", .signature = &BINARY, .fast = "atan2pi", .wide2 = wide_atan2pi, .exact2 = mpfr_atan2pi,
     .aim = aim_alike, .relaxed = DERIVED,
     .limit = {.f32 = ULP(6), .f64 = ULP(6), .f16 = ULP(2), .f16_embedded = ULP(3)}},

    {.name = "sinh", .signature = &UNARY, ORACLES1(sinh), .saturates = true,
     .relaxed = {.derived = true, .bound.most = 88},
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "cosh", .signature = &UNARY, ORACLES1(cosh), .saturates = true,
     .relaxed = {.derived = true, .bound.most = 88},
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "tanh", .signature = &UNARY, ORACLES1(tanh), .usual = {{-5, 5}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "asinh", .signature = &UNARY, ORACLES1(asinh), .relaxed = DERIVED,
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "acosh", .signature = &UNARY, ORACLES1(acosh), .usual = {{1, 10}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(4), .f64 = ULP(4), .f16 = ULP(2), .f16_embedded = ULP(3)}},
    {.name = "atanh", .signature = &UNARY, ORACLES1(atanh), .usual = {{-1, 1}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(5), .f64 = ULP(5), .f16 = ULP(2), .f16_embedded = ULP(3)}},

    {.name = "pow", .signature = &BINARY, POW_ORACLES, .usual = {{0, 10}, {-10, 10}}, .aim = aim_power,
     .saturates = true, .prescribed_at_one = true, .relaxed = DERIVED,
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4), .f16_embedded = ULP(5)}},
    {.name = "powr", .signature = &BINARY, POWR_ORACLES, .usual = {{0, 10}, {-10, 10}}, .aim = aim_power,
     .saturates = true, .prescribed_at_one = true, .relaxed = DERIVED,
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4), .f16_embedded = ULP(5)}},
    {.name = "pown", .signature = &WITH_INT, POW_ORACLES, .usual = {{-10, 10}, {-20, 20}}, .aim = aim_power,
     .saturates = true, .relaxed = DERIVED,
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4), .f16_embedded = ULP(5)}},
    {.name = "rootn", .signature = &WITH_INT, .fast = "rootn", .wide2 = wide_rootn, .exact2 = exact_rootn,
     .usual = {{-1000, 1000}, {-12, 12}}, .relaxed = DERIVED,
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4), .f16_embedded = ULP(5)}},

    {.name = "erf", .signature = &UNARY, ORACLES1(erf), .usual = {{-5, 5}},
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4)}},
    {.name = "erfc", .signature = &UNARY, ORACLES1(erfc), .usual = {{-5, 28}}, .saturates = true,
     .ordinary_at_zero = true,
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4)}},
    {.name = "tgamma", .signature = &UNARY, .fast = "tgamma", .wide1 = tgammal, .exact1 = mpfr_gamma,
     .usual = {{-45, 45}}, .saturates = true,
     .limit = {.f32 = ULP(16), .f64 = ULP(16), .f16 = ULP(4)}},
    {.name = "lgamma", .signature = &UNARY, .fast = "lgamma", .wide1 = wide_lgamma, .exact1 = exact_lgamma,
     .usual = {{-10, 30}}, .limit = EVERYWHERE(NO_LIMIT)},
    {.name = "lgamma_r", .signature = &INT_RESULT_TOO, .fast = "lgamma_r", .wide = wide_lgamma_r,
     .exact = exact_lgamma_r, .usual = {{-10, 30}}, .limit = EVERYWHERE(NO_LIMIT), .alternative = sign_at_pole,
     .waiver = "poles of gamma, the sign is 1 or -1 as in C, where the specification asks for 0"},
    {0},
};
/* clang-format on */
