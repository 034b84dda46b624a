/* The geometric functions. An input is one or two whole vectors: x[0...n-1] and x[n...2n-1]. */
#include "harness/plan/request.h"
#include "suite/math/aim.h"
#include "suite/math/tables.h"

enum { WORKING_PRECISION = 256 };

static real largest_operand(const struct operation *operation, const struct input *input) {
    real largest = 0;
    for (int k = 0; k < operation->operand_count; k++)
        largest = isnan(input->x[k]) || fabsl(input->x[k]) > largest ? fabsl(input->x[k]) : largest;
    return largest;
}

/* The absolute bounds are the error of the plain formula, and say nothing where that overflows. */
static bool products_are_finite(const struct operation *operation, const struct input *input) {
    const real largest = largest_operand(operation, input);
    return 4 * largest * largest < type_info[operation->type].highest;
}

/* The specification counts in FLT_EPSILON for f64 too. Each of the `steps` may also underflow. */
static real product_bound(const struct judged_input *judged, int steps) {
    const struct type_info *info = &type_info[judged->operation->type];
    const real largest = largest_operand(judged->operation, judged->input),
               epsilon = judged->operation->type == F16 ? 0x1p-10L : FLT_EPSILON;
    return steps * (largest * largest * epsilon +
                    power_of_two(info->min_exponent - (judged->flush ? 0 : info->precision - 1)));
}

static real dot_bound(const struct judged_input *judged, int which) {
    (void)which;
    return product_bound(judged, 2 * judged->operation->lanes - 1);
}

static real cross_bound(const struct judged_input *judged, int which) {
    return which == 3 ? 0 : product_bound(judged, 3);
}

static void wide_dot(const struct operation *operation, const struct input *input, real *y) {
    y[0] = 0;
    for (int k = 0; k < operation->lanes; k++)
        y[0] += input->x[k] * input->x[operation->lanes + k];
}

static int exact_dot(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)which;
    mpfr_ptr parts[MAX_OPERANDS];
    for (int k = 0; k < operation->operand_count; k++)
        parts[k] = x[k];
    return mpfr_dot(y, parts, parts + operation->lanes, (unsigned long)operation->lanes, MPFR_RNDZ);
}

static void wide_cross(const struct operation *operation, const struct input *input, real *y) {
    const real *a = input->x, *b = input->x + operation->lanes;
    for (int k = 0; k < operation->lanes; k++)
        y[k] = k == 3 ? 0 : a[(k + 1) % 3] * b[(k + 2) % 3] - a[(k + 2) % 3] * b[(k + 1) % 3];
}

static int exact_cross(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    const int next = (which + 1) % 3, last = (which + 2) % 3, n = operation->lanes;
    return which == 3 ? mpfr_set_ui(y, 0, MPFR_RNDZ)
                      : mpfr_fmms(y, x[next], x[n + last], x[last], x[n + next], MPFR_RNDZ);
}

/* Of the vector, or of the difference of two. */
static real component(const struct operation *operation, const struct input *input, int k) {
    return input->x[k] - (operation->operand_count > operation->lanes ? input->x[operation->lanes + k] : 0);
}

/* Leaves out the components below `least`. A long double holds the square of any double. */
static real sum_of_squares(const struct operation *operation, const struct input *input, real least) {
    real sum = 0;
    for (int k = 0; k < operation->lanes; k++) {
        real part = component(operation, input, k);
        sum += fabsl(part) < least ? 0 : part * part;
    }
    return sum;
}

static void wide_length(const struct operation *operation, const struct input *input, real *y) {
    y[0] = sqrtl(sum_of_squares(operation, input, 0));
}

static int exact_length(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    (void)which;
    MPFR_DECL_INIT(sum, WORKING_PRECISION);
    MPFR_DECL_INIT(part, WORKING_PRECISION);
    mpfr_set_zero(sum, 1);
    int inexact = 0;
    for (int k = 0; k < operation->lanes; k++) {
        mpfr_set(part, x[k], MPFR_RNDZ);
        if (operation->operand_count > operation->lanes)
            inexact |= mpfr_sub(part, part, x[operation->lanes + k], MPFR_RNDZ);
        inexact |= mpfr_fma(sum, part, part, sum, MPFR_RNDZ);
    }
    return mpfr_sqrt(y, sum, MPFR_RNDZ) | inexact;
}

/* Nothing says which of an infinite and a NaN component wins. */
static bool has_a_length(const struct operation *operation, const struct input *input) {
    bool infinite = false, nan = false;
    for (int k = 0; k < operation->lanes; k++) {
        infinite |= isinf(round_to(operation->type, component(operation, input, k), TO_NEAREST)) != 0;
        nan |= isnan(component(operation, input, k)) != 0;
    }
    return !(infinite && nan);
}

/* distance is length(p0 - p1), and the subnormal differences may be flushed. */
static bool flushed_differences(const struct judged_input *judged, int n, real *y) {
    y[0] = sqrtl(sum_of_squares(judged->operation, judged->input,
                                power_of_two(type_info[judged->operation->type].min_exponent)));
    return n == 0 && judged->flush;
}

static void wide_normalize(const struct operation *operation, const struct input *input, real *y) {
    struct input vector = *input;
    if (isinf(largest_operand(operation, input)))
        for (int k = 0; k < operation->lanes; k++)
            vector.x[k] = isinf(input->x[k]) ? copysignl(1, input->x[k]) : 0 * input->x[k];
    const real length = sqrtl(sum_of_squares(operation, &vector, 0));
    for (int k = 0; k < operation->lanes; k++)
        y[k] = length == 0 ? vector.x[k] : vector.x[k] / length;
}

static int exact_normalize(const struct operation *operation, mpfr_ptr y, mpfr_t *x, int which) {
    MPFR_DECL_INIT(length, WORKING_PRECISION);
    int inexact = exact_length(operation, length, x, 0), infinite = 0;
    if (mpfr_zero_p(length))
        return mpfr_set(y, x[which], MPFR_RNDZ);
    if (inexact) /* above the true length, so that the quotient errs toward zero */
        mpfr_nextabove(length);
    if (!mpfr_inf_p(length) || !mpfr_inf_p(x[which]))
        return mpfr_div(y, x[which], length, MPFR_RNDZ) | (inexact && !mpfr_zero_p(x[which]));
    for (int k = 0; k < operation->lanes; k++)
        infinite += mpfr_inf_p(x[k]) != 0;
    mpfr_sqrt_ui(length, (unsigned long)infinite, MPFR_RNDU);
    return mpfr_si_div(y, mpfr_sgn(x[which]), length, MPFR_RNDZ);
}

/* The fast_ functions are defined by the plain sum of squares, so they owe nothing where it overflows, or
 * where squares that underflow could matter. */
static bool squares_are_in_range(const struct operation *operation, const struct input *input) {
    const real sum = sum_of_squares(operation, input, 0);
    return sum == 0 || (sum >= FLT_MIN * 0x1p24L && sum <= FLT_MAX * (1 - 0x1p-20L));
}

/* Where subnormals are flushed, fast_normalize may drop components below sqrt(FLT_MIN). */
static bool dropped_components(const struct judged_input *judged, int n, real *y) {
    for (int k = 0; k < judged->operation->lanes; k++)
        y[k] = judged->got[k] == 0 && fabsl(judged->input->x[k]) < 0x1p-63L ? 0 : y[k];
    return n == 0 && judged->flush;
}

#define UP_TO_4 (WIDTH(1) | WIDTH(2) | WIDTH(3) | WIDTH(4))
static const struct call_signature MEASURE = {
    .form = "TO_SCALAR1", .arguments = {SAME}, .results = {SAME}, .shape = TO_SCALAR, .widths = UP_TO_4};
static const struct call_signature COMPARE = {.form = "TO_SCALAR2",
                                              .arguments = {SAME, SAME},
                                              .results = {SAME},
                                              .shape = TO_SCALAR,
                                              .widths = UP_TO_4};
static const struct call_signature SCALE = {
    .form = "TO_VECTOR1", .arguments = {SAME}, .results = {SAME}, .shape = TO_VECTOR, .widths = UP_TO_4};
static const struct call_signature CROSS = {.form = "TO_VECTOR2",
                                            .arguments = {SAME, SAME},
                                            .results = {SAME},
                                            .shape = TO_VECTOR,
                                            .widths = WIDTH(3) | WIDTH(4)};

#define GEOMETRIC .aim = aim_vectors, .no_edge_cases = true
#define LENGTH .wide = wide_length, .exact = exact_length, GEOMETRIC
#define NORMALIZE .signature = &SCALE, .wide = wide_normalize, .exact = exact_normalize, GEOMETRIC
/* Avoiding overflow and underflow is among the edge cases that unsafe math waives. Between these
 * magnitudes the square of an operand, or of a difference of two, is a normal number. */
#define WHERE_SQUARES_FIT .relaxed.bound = {.least = 0x1p-39, .most = 0x1p61}
#define NONE_IF_EMBEDDED .f32_embedded = NO_LIMIT, .f16_embedded = NO_LIMIT
#define ABSOLUTE_IF_FULL                                                                                     \
    { .f32 = ABSOLUTE, .f64 = ABSOLUTE, .f16 = ABSOLUTE, NONE_IF_EMBEDDED }

/* clang-format off */
const struct function geometric_functions[] = {
    {.name = "dot", .signature = &COMPARE, .wide = wide_dot, .exact = exact_dot, .defined = products_are_finite, GEOMETRIC,
     .limit = ABSOLUTE_IF_FULL, .bound = dot_bound, .limit_words = "(2n - 1) * max * max * epsilon absolute"},
    {.name = "cross", .signature = &CROSS, .wide = wide_cross, .exact = exact_cross, .defined = products_are_finite, GEOMETRIC,
     .limit = ABSOLUTE_IF_FULL, .bound = cross_bound, .limit_words = "3 * max * max * epsilon absolute"},
    {.name = "length", .signature = &MEASURE, LENGTH, .defined = has_a_length, WHERE_SQUARES_FIT,
     .limit = {.f32 = ULP(2.75, .per_lane = 0.5), .f64 = ULP(5.5, .per_lane = 1),
               .f16 = ULP(0.25, .per_lane = 0.5), NONE_IF_EMBEDDED}},
    {.name = "distance", .signature = &COMPARE, LENGTH, .defined = has_a_length, .alternative = flushed_differences, WHERE_SQUARES_FIT,
     .limit = {.f32 = ULP(2.5, .per_lane = 2), .f64 = ULP(5.5, .per_lane = 2),
               .f16 = ULP(0, .per_lane = 2), NONE_IF_EMBEDDED}},
    {.name = "normalize", NORMALIZE, .keeps_zeros = true, WHERE_SQUARES_FIT,
     .limit = {.f32 = ULP(2, .per_lane = 1), .f64 = ULP(4.5, .per_lane = 1),
               .f16 = ULP(1, .per_lane = 1), NONE_IF_EMBEDDED}},
    {.name = "fast_length", .signature = &MEASURE, LENGTH, .defined = squares_are_in_range,
     .limit = {.f32 = ULP(8191.5, .per_lane = 1), .f32_embedded = NO_LIMIT}},
    {.name = "fast_distance", .signature = &COMPARE, LENGTH, .defined = squares_are_in_range,
     .limit = {.f32 = ULP(8191.5, .per_lane = 2), .f32_embedded = NO_LIMIT}},
    {.name = "fast_normalize", NORMALIZE, .defined = squares_are_in_range, .alternative = dropped_components,
     .limit = {.f32 = ULP(8192, .per_lane = 1), .f32_embedded = NO_LIMIT}},
    {0},
};
/* clang-format on */
