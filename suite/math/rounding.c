/* Functions that round, take apart or pick: their results are exact. */
#include "suite/math/aim.h"
#include "suite/math/tables.h"

/* The largest value below 1. */
static real below_one(enum type type) {
    return 1 - power_of_two(-type_info[type].precision);
}

static void wide_fract(const struct operation *operation, const struct input *input, real *y) {
    const real x = input->x[0];
    y[1] = floorl(x);
    y[0] = x == 0 || isinf(x) ? copysignl(0, x) : isnan(x) ? x : fminl(x - y[1], below_one(operation->type));
}

/* Only 1 - |x|, for a small negative x, is too long for a long double. */
static int exact_fract(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    const struct input input = {.x = {mpfr_get_d(x[0], MPFR_RNDZ)}};
    real wide[2];
    wide_fract(operation, &input, wide);
    if (which == 0 && wide[1] == -1 && wide[0] < below_one(operation->type))
        return mpfr_add_ui(y, x[0], 1, MPFR_RNDZ);
    return mpfr_set_ld(y, wide[which], MPFR_RNDZ);
}

static void wide_modf(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    y[0] = modfl(input->x[0], &y[1]);
}

static void wide_frexp(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    int exponent = 0;
    y[0] = isfinite(input->x[0]) ? frexpl(input->x[0], &exponent) : input->x[0];
    y[1] = exponent;
}

static real wide_ldexp(real x, real n) {
    return x * power_of_two((int)fmaxl(-5000, fminl(n, 5000))); /* far past every type's range */
}

static real wide_ilogb(real x) {
    return x == 0 ? INT32_MIN : isfinite(x) ? binade_of(x) : INT32_MAX;
}

/* FP_ILOGB0 may also be -INT_MAX, and FP_ILOGBNAN may be INT_MIN. */
static bool other_ilogb(const struct judged_input *judged, int n, real *y) {
    y[0] = isnan(judged->input->x[0]) ? INT32_MIN : -INT32_MAX;
    return n == 0 && (judged->input->x[0] == 0 || isnan(judged->input->x[0]));
}

static real wide_nan(real code) {
    return code + NAN;
}

/* C owes only 3 bits of the quotient. Taking x modulo 128 y first is exact, and leaves the 7 that OpenCL
 * owes. */
static void wide_remquo(const struct operation *operation, const struct input *input, real *y) {
    (void)operation;
    const real x = input->x[0], divisor = input->x[1], reduced = fmodl(x, 128 * divisor);
    y[0] = remainderl(reduced, divisor);
    y[1] = isnan(y[0]) ? 0 : fmodl(rintl((reduced - y[0]) / divisor), 128);
}

static bool longer_quotient(const struct judged_input *judged, int n, real *y) {
    const bool negative = !signbit(judged->input->x[0]) != !signbit(judged->input->x[1]);
    if (n > 0 || isnan(y[0]) || fmodl(judged->got[1], 128) != y[1] ||
        (y[1] != 0 && (judged->got[1] < 0) != negative))
        return false;
    y[1] = judged->got[1];
    return true;
}

static void wide_nextafter(const struct operation *operation, const struct input *input, real *y) {
    const real from = input->x[0], to = input->x[1];
    if (isunordered(from, to) || from == to)
        y[0] = isnan(from) ? from : to;
    else if (from == 0)
        y[0] = copysignl(value_of(operation->type, 1), to);
    else
        y[0] = value_of(operation->type, input->bits[0] + ((to > from) == (from > 0) ? 1 : -1));
}

/* A device that flushes may step from zero to the least normal number. */
static bool over_the_subnormals(const struct judged_input *judged, int n, real *y) {
    if (n > 0 || !judged->flush || judged->input->x[0] != 0 || !is_subnormal(judged->operation->type, y[0]))
        return false;
    y[0] = copysignl(power_of_two(type_info[judged->operation->type].min_exponent), y[0]);
    return true;
}

bool either_zero(const struct judged_input *judged, int n, real *y) {
    if (n >= judged->operation->operand_count || y[0] != 0)
        return false;
    y[0] = judged->input->x[n] == 0 ? judged->input->x[n] : y[0];
    return true;
}

static real wide_maxmag(real x, real y) {
    return fabsl(x) > fabsl(y) ? x : fabsl(y) > fabsl(x) ? y : fmaxl(x, y);
}

static real wide_minmag(real x, real y) {
    return fabsl(x) < fabsl(y) ? x : fabsl(y) < fabsl(x) ? y : fminl(x, y);
}

static const struct call_signature LDEXP = {
    .form = "MAP2", .arguments = {SAME, INT}, .results = {SAME}, .mixed_forms = {ARGUMENT(1)}};
static const struct call_signature TO_INT = {.form = "MAP1", .arguments = {SAME}, .results = {INT}};
static const struct call_signature FROM_CODE = {.form = "MAP1", .arguments = {UNSIGNED}, .results = {SAME}};
static const struct call_signature REMQUO = {
    .form = "POINTER2", .arguments = {SAME, SAME}, .results = {SAME, INT}};

#define TO_INTEGRAL(function)                                                                                \
    {                                                                                                        \
        .name = #function, .signature = &UNARY, .fast = #function, .wide1 = function##l,                     \
        .usual = {{-300, 300}}, .limit = EVERYWHERE(ROUNDED)                                                 \
    }

/* clang-format off */
const struct function rounding_functions[] = {
    TO_INTEGRAL(ceil), TO_INTEGRAL(floor), TO_INTEGRAL(rint), TO_INTEGRAL(round), TO_INTEGRAL(trunc),
    {.name = "fract", .signature = &TWO_RESULTS, .fast = "fract", .wide = wide_fract, .exact = exact_fract, .limit = EVERYWHERE(ROUNDED)},
    {.name = "modf", .signature = &TWO_RESULTS, .fast = "modf", .wide = wide_modf, .limit = EVERYWHERE(EXACT)},
    {.name = "frexp", .signature = &INT_RESULT_TOO, .fast = "frexp", .wide = wide_frexp, .limit = EVERYWHERE(EXACT)},
    {.name = "ldexp", .signature = &LDEXP, .wide2 = wide_ldexp, .usual = {{-10, 10}, {-40, 40}}, .aim = aim_scaling, .limit = EVERYWHERE(ROUNDED)},
    {.name = "ilogb", .signature = &TO_INT, .fast = "ilogb", .wide1 = wide_ilogb, .alternative = other_ilogb, .limit = EVERYWHERE(EXACT)},
    {.name = "logb", .signature = &UNARY, .fast = "logb", .wide1 = logbl, .limit = EVERYWHERE(EXACT)},
    {.name = "fabs", .signature = &UNARY, .fast = "fabs", .wide1 = fabsl, .limit = EVERYWHERE(EXACT)},
    {.name = "copysign", .signature = &BINARY, .fast = "copysign", .wide2 = copysignl, .limit = EVERYWHERE(EXACT)},
    {.name = "nan", .signature = &FROM_CODE, .fast = "nan", .wide1 = wide_nan, .limit = EVERYWHERE(EXACT)},
    {.name = "nextafter", .signature = &BINARY, .wide = wide_nextafter, .alternative = over_the_subnormals, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "fmod", .signature = &BINARY, .wide2 = fmodl, .aim = aim_remainder, .limit = EVERYWHERE(EXACT)},
    {.name = "remainder", .signature = &BINARY, .wide2 = remainderl, .aim = aim_remainder, .limit = EVERYWHERE(EXACT)},
    {.name = "remquo", .signature = &REMQUO, .wide = wide_remquo, .alternative = longer_quotient, .aim = aim_remainder, .limit = EVERYWHERE(EXACT)},
    {.name = "fmax", .signature = &BINARY_MIXED, .fast = "fmax", .wide2 = fmaxl, .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "fmin", .signature = &BINARY_MIXED, .fast = "fmin", .wide2 = fminl, .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "maxmag", .signature = &BINARY, .wide2 = wide_maxmag, .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {.name = "minmag", .signature = &BINARY, .wide2 = wide_minmag, .alternative = either_zero, .aim = aim_alike, .limit = EVERYWHERE(EXACT)},
    {0},
};
/* clang-format on */
