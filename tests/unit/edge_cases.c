/* The results that C99 Annex F and the OpenCL C specification prescribe: each passes, and its neighbours
 * fail. */
#include <math.h>

#include "tests/support/judging.h"
#include "tests/support/support.h"

/* "function: operands > results", for each floating type that has the function. */
/* clang-format off */
static const char *const prescribed[] = {
    "acos: 1 > 0", "acos: 2 > nan", "asin: -0 > -0", "asin: -2 > nan", "atan: -0 > -0",
    "acosh: 1 > 0", "acosh: 0.5 > nan", "acosh: inf > inf", "asinh: -0 > -0", "asinh: -inf > -inf",
    "atanh: -0 > -0", "atanh: -1 > -inf", "atanh: 2 > nan",
    "atan2: -0 0 > -0", "atan2: 0 3 > 0", "atan2: -3 inf > -0",
    "acospi: 1 > 0", "acospi: -2 > nan", "asinpi: -0 > -0", "asinpi: 2 > nan", "atanpi: -0 > -0", "atanpi: -inf > -0.5",
    "atan2pi: -0 -0 > -1", "atan2pi: -0 0 > -0", "atan2pi: 0 -3 > 1", "atan2pi: -0 3 > -0", "atan2pi: -3 0 > -0.5",
    "atan2pi: 3 -0 > 0.5", "atan2pi: -3 -inf > -1", "atan2pi: -3 inf > -0", "atan2pi: -inf 3 > -0.5",
    "atan2pi: inf -inf > 0.75", "atan2pi: -inf inf > -0.25",
    "cos: -0 > 1", "cos: inf > nan", "sin: -0 > -0", "sin: -inf > nan", "tan: -0 > -0", "tan: inf > nan",
    "sincos: -0 > -0 1", "cosh: -0 > 1", "cosh: -inf > inf", "sinh: -0 > -0", "sinh: -inf > -inf",
    "tanh: -0 > -0", "tanh: -inf > -1",
    "cospi: 0 > 1", "cospi: 0.5 > 0", "cospi: -1.5 > 0", "cospi: inf > nan",
    "sinpi: -0 > -0", "sinpi: 1 > 0", "sinpi: 2 > 0", "sinpi: -3 > -0", "sinpi: inf > nan",
    "tanpi: -0 > -0", "tanpi: 2 > 0", "tanpi: -2 > -0", "tanpi: 1 > -0", "tanpi: -1 > 0", "tanpi: 0.5 > inf",
    "tanpi: 1.5 > -inf", "tanpi: -0.5 > -inf", "tanpi: -1.5 > inf", "tanpi: inf > nan",
    "exp: -0 > 1", "exp: -inf > 0", "exp: inf > inf", "exp2: 0 > 1", "exp2: -inf > 0", "exp10: -inf > 0",
    "exp10: inf > inf", "expm1: -0 > -0", "expm1: -inf > -1", "expm1: inf > inf",
    "log: -0 > -inf", "log: 1 > 0", "log: -1 > nan", "log: inf > inf", "log2: 0 > -inf", "log2: 1 > 0",
    "log10: 0 > -inf", "log10: 1 > 0", "log1p: -0 > -0", "log1p: -1 > -inf", "log1p: -2 > nan",
    "logb: -0 > -inf", "logb: -inf > inf", "cbrt: -0 > -0", "cbrt: -inf > -inf", "sqrt: -0 > -0", "sqrt: -1 > nan",
    "rsqrt: 0 > inf", "rsqrt: inf > 0", "fabs: -0 > 0", "hypot: nan -inf > inf", "hypot: -3 0 > 3",
    "erf: -0 > -0", "erf: -inf > -1", "erfc: -inf > 2", "erfc: inf > 0",
    "lgamma: 1 > 0", "lgamma: 2 > 0", "lgamma: -3 > inf", "lgamma: -inf > inf",
    "tgamma: -0 > -inf", "tgamma: -3 > nan", "tgamma: -inf > nan", "tgamma: inf > inf",
    "pow: -0 -3 > -inf", "pow: -0 -2 > inf", "pow: -0 3 > -0", "pow: -0 0.5 > 0", "pow: -1 inf > 1", "pow: 1 nan > 1",
    "pow: 1 7.25 > 1", "pow: nan -0 > 1", "pow: -2 0.5 > nan", "pow: 0.5 -inf > inf", "pow: 2 -inf > 0",
    "pow: -inf -3 > -0", "pow: -inf 3 > -inf", "pow: -inf 2 > inf", "pow: -0 -inf > inf",
    "pown: nan 0 > 1", "pown: -0 -3 > -inf", "pown: -0 -2 > inf", "pown: -0 2 > 0", "pown: -0 3 > -0",
    "powr: 3 -0 > 1", "powr: -0 -3 > inf", "powr: -0 -inf > inf", "powr: -0 3 > 0", "powr: 1 3.5 > 1",
    "powr: -2 2 > nan", "powr: 0 0 > nan", "powr: inf 0 > nan", "powr: 1 inf > nan", "powr: 1 nan > nan", "powr: nan 0 > nan",
    "rootn: -0 -3 > -inf", "rootn: -0 -2 > inf", "rootn: -0 2 > 0", "rootn: -0 3 > -0", "rootn: -8 2 > nan", "rootn: 8 0 > nan",
    "ceil: -0.5 > -0", "floor: -0 > -0", "rint: -0.5 > -0", "rint: 2.5 > 2", "round: -0.25 > -0", "round: 2.5 > 3", "trunc: -0.75 > -0",
    "fdim: inf nan > nan", "fdim: 2 3 > 0", "fmax: nan -3 > -3", "fmin: 3 nan > 3", "copysign: 3 -0 > -3",
    "fmod: -0 3 > -0", "fmod: 0 nan > nan", "fmod: inf 3 > nan", "fmod: 3 0 > nan", "fmod: 3 inf > 3", "fmod: -6 3 > -0",
    "remainder: -6 3 > -0", "remainder: 3 2 > -1", "remquo: inf 3 > nan 0", "remquo: 3 0 > nan 0", "remquo: -7 2 > 1 -4",
    "frexp: -inf > -inf 0", "frexp: nan > nan 0", "frexp: -0 > -0 0", "frexp: 8 > 0.5 4",
    "fract: 0 > 0 0", "fract: -0 > -0 -0", "fract: inf > 0 inf", "fract: -inf > -0 -inf", "fract: nan > nan nan",
    "modf: -inf > -0 -inf", "modf: -3 > -0 -3", "modf: -0.5 > -0.5 -0", "ldexp: -0 5 > -0",
    "fma: inf 0 3 > nan", "fma: inf 2 -inf > nan", "fma: -0 3 -0 > -0", "fma: 2 3 -6 > 0",
    "add: -0 -0 > -0", "add: 3 -3 > 0", "subtract: inf inf > nan", "multiply: -0 3 > -0", "divide: -3 0 > -inf",
    "divide: -3 inf > -0", "sign: nan > 0", "sign: -0 > -0", "half_exp: 0 > 1", "half_sin: -0 > -0", "half_log: 0 > -inf",
};
/* clang-format on */

static enum standing standing_of(const struct operation *operation, const struct input *input,
                                 const real *got) {
    const struct device device = test_device(FULL);
    const struct rules rules = rules_for(operation, &device, "");
    return judge_settled(operation, &rules, input, got).standing;
}

static void check_row(const char *row, const char *test) {
    const struct operation operation = test_operation(test, 1);
    char *operands = format("%.*s", (int)(strchr(row, '>') - strchr(row, ':') - 2), strchr(row, ':') + 1);
    const struct input input = input_from(&operation, operands);
    free(operands);
    real got[MAX_RESULTS] = {0};
    ck_assert_int_eq(read_reals(strchr(row, '>') + 1, got), operation.result_count);
    ck_assert_msg(standing_of(&operation, &input, got) == WITHIN_RULES, "%s: %s is refused", test, row);
    for (int r = 0; r < operation.result_count; r++) {
        const enum type type = operation.results[r];
        const real right = got[r];
        const real wrong[] = {isnan(right)               ? INFINITY
                              : type_info[type].is_float ? -right
                                                         : right + 64,
                              isnan(right) ? 0
                                           : value_of(type, bits_of(type, right) + (isinf(right) ? -1 : 1))};
        for (size_t i = 0; i < COUNT_OF(wrong); i++) {
            got[r] = wrong[i];
            ck_assert_msg(standing_of(&operation, &input, got) == IN_BREACH, "%s: %s, but %La passes", test,
                          row, wrong[i]);
        }
        got[r] = right;
    }
}

TEST(prescribed_results_pass_and_no_others) {
    for (size_t i = 0; i < COUNT_OF(prescribed); i++) {
        char *pattern = format("math/%.*s", (int)strcspn(prescribed[i], ":"), prescribed[i]);
        const struct strings *tests = swept_tests(pattern);
        for (size_t t = 0; t < tests->count; t++)
            check_row(prescribed[i], tests->items[t]);
        free(pattern);
    }
}
END_TEST
