/* The family relational/: the relational functions, and the comparison, logical and conditional operators. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/sweep/catalog.h"
#include "suite/signatures.h"

#define X (input->x[0])
#define Y (input->x[1])

/* True is 1 in a scalar and -1 in a vector. */
#define PREDICATE(name, condition)                                                                           \
    static void name(const struct operation *operation, const struct input *input, real *y) {                \
        y[0] = !(condition) ? 0 : operation->width == 1 ? 1 : -1;                                            \
    }

/* clang-format off */
PREDICATE(equal, X == Y)
PREDICATE(not_equal, X != Y)
PREDICATE(less, X < Y)
PREDICATE(less_equal, X <= Y)
PREDICATE(greater, X > Y)
PREDICATE(greater_equal, X >= Y)
PREDICATE(less_or_greater, X < Y || X > Y)
PREDICATE(ordered, !isunordered(X, Y))
PREDICATE(unordered, isunordered(X, Y))
PREDICATE(is_finite, isfinite(X))
PREDICATE(is_infinite, isinf(X))
PREDICATE(is_nan, isnan(X))
PREDICATE(is_normal, isfinite(X) && X != 0 && !is_subnormal(operation->type, X))
PREDICATE(has_sign, signbit(X))
PREDICATE(logical_and, X != 0 && Y != 0)
PREDICATE(logical_or, X != 0 || Y != 0)
PREDICATE(logical_not, X == 0)
/* clang-format on */

static int negative_lanes(const struct operation *operation, const struct input *input) {
    int count = 0;
    for (int k = 0; k < operation->lanes; k++)
        count += input->x[k] < 0;
    return count;
}

static void any_lane(const struct operation *operation, const struct input *input, real *y) {
    y[0] = negative_lanes(operation, input) > 0;
}

static void all_lanes(const struct operation *operation, const struct input *input, real *y) {
    y[0] = negative_lanes(operation, input) == operation->lanes;
}

/* All lanes of one sign, but for at most one. */
static void aim_at_one_lane(const struct operation *operation, struct random *random, real *x) {
    const int odd_one = random_between(random, -operation->lanes, operation->lanes - 1);
    const bool negative = random_below(random, 2);
    for (int k = 0; k < operation->lanes; k++)
        x[k] = (x[k] < 0) == (negative != (k == odd_one)) ? x[k] : -1 - x[k];
}

static void aim_at_equal(const struct operation *operation, struct random *random, real *x) {
    const real neighbour =
        value_of(operation->type, bits_of(operation->type, x[0]) + (uint64_t)random_between(random, -1, 1));
    x[1] = random_below(random, 8) ? neighbour : -x[0];
}

static void selected_bits(const struct operation *operation, const struct input *input, real *y) {
    y[0] = value_of(operation->type, (input->bits[0] & ~input->bits[2]) | (input->bits[1] & input->bits[2]));
}

/* A scalar goes by whether the condition is zero, a vector's lane by its top bit. */
static void selected(const struct operation *operation, const struct input *input, real *y) {
    const uint64_t condition = input->bits[2];
    y[0] = input->x[operation->width == 1 ? condition != 0
                                          : condition >> (8 * type_info[operation->type].size - 1)];
}

#define UNLIKE .shape = LANES_UNLIKE
static const struct call_signature
    TEST1 = {.form = "MAP1", .arguments = {SAME}, .results = {TRUTH}, UNLIKE},
    TEST2 = {.form = "MAP2", .arguments = {SAME, SAME}, .results = {TRUTH}, UNLIKE},
    COMPARISON = {.form = "MAP2",
                  .arguments = {SAME, SAME},
                  .results = {TRUTH},
                  UNLIKE,
                  .mixed_forms = {ARGUMENT(1), ARGUMENT(0)}},
    SELECT = {.form = "MAP3", .arguments = {SAME, SAME, SIGNED}, .results = {SAME}, UNLIKE},
    SELECT_UNSIGNED = {.form = "MAP3", .arguments = {SAME, SAME, UNSIGNED}, .results = {SAME}, UNLIKE},
    REDUCTION = {.form = "TO_SCALAR1", .arguments = {SAME}, .results = {INT}, .shape = TO_SCALAR};

#define FLOATS (TYPE_BIT(F16) | TYPE_BIT(F32) | TYPE_BIT(F64))
#define SIGNED_INTEGERS (TYPE_BIT(I8) | TYPE_BIT(I16) | TYPE_BIT(I32) | TYPE_BIT(I64))

/* clang-format off */
#define OPERATOR_ROW(operator, ...) {.name = #operator, .spelling = "op_" #operator, .wide = (operator), .basic = true, __VA_ARGS__}
#define ORDER(operator) OPERATOR_ROW(operator, .signature = &COMPARISON, .aim = aim_at_equal)
#define RELATION(its_name, answer) {.name = (its_name), .signature = &TEST2, .wide = (answer), .aim = aim_at_equal, .types = FLOATS}
#define CLASS(its_name, answer) {.name = (its_name), .signature = &TEST1, .wide = (answer), .types = FLOATS}

static const struct function functions[] = {
    RELATION("isequal", equal), RELATION("isnotequal", not_equal),
    RELATION("isless", less), RELATION("islessequal", less_equal),
    RELATION("isgreater", greater), RELATION("isgreaterequal", greater_equal),
    RELATION("islessgreater", less_or_greater), RELATION("isordered", ordered), RELATION("isunordered", unordered),
    CLASS("isfinite", is_finite), CLASS("isinf", is_infinite), CLASS("isnan", is_nan),
    CLASS("isnormal", is_normal), CLASS("signbit", has_sign),
    ORDER(equal), ORDER(not_equal), ORDER(less), ORDER(less_equal), ORDER(greater), ORDER(greater_equal),
    OPERATOR_ROW(logical_and, .signature = &COMPARISON),
    OPERATOR_ROW(logical_or, .signature = &COMPARISON),
    OPERATOR_ROW(logical_not, .signature = &TEST1),
    {.name = "conditional", .spelling = "op_conditional", .signature = &SELECT, .wide = selected},
    {.name = "select", .signature = &SELECT, .wide = selected},
    {.name = "select_unsigned", .spelling = "select", .signature = &SELECT_UNSIGNED, .wide = selected},
    {.name = "bitselect", .signature = &TERNARY, .wide = selected_bits},
    {.name = "any", .signature = &REDUCTION, .wide = any_lane, .aim = aim_at_one_lane, .types = SIGNED_INTEGERS},
    {.name = "all", .signature = &REDUCTION, .wide = all_lanes, .aim = aim_at_one_lane, .types = SIGNED_INTEGERS},
};
/* clang-format on */

static void define(struct sweep_family *family) {
    sweep_add_table(family, "relational", functions, COUNT_OF(functions), F16, U64);
}

static struct sweep_family relations = {
    .define = define,
    .bearing = FLAG_OPT_DISABLE,
    .inputs = {[QUICK] = 9216, [STANDARD] = 1 << 17, [EXHAUSTIVE] = 1 << 22},
    .quick_pack = 128,
    .deep_pack = 8,
    .cell_cost = 0.03,
};
REGISTER_SWEEP_FAMILY(relations, 35)
