/* The family integer/: the operators and built-ins, for 8 to 64 bits, signed and unsigned. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/sweep/catalog.h"
#include "suite/integer/answers.h"
#include "suite/signatures.h"

/* No zero divisor and no lowest / -1: their results are unspecified, for all lanes of their vector. */
static void tame_division(const struct operation *operation, real *x) {
    const bool overflows = x[1] == -1 && x[0] == type_info[operation->type].lowest;
    if (x[1] == 0 || (overflows && (operation->scalars & ARGUMENT(0))))
        x[1] = 7;
    else if (overflows)
        x[0] += 1;
}

static void order_bounds(const struct operation *operation, real *x) {
    (void)operation;
    const real low = fminl(x[1], x[2]), high = fmaxl(x[1], x[2]);
    x[1] = low;
    x[2] = high;
}

static void into_24_bits(const struct operation *operation, real *x) {
    for (int k = 0; k < 2; k++) {
        const uint64_t bits = bits_of(operation->type, x[k]) & 0xffffff;
        x[k] = (real)bits - (type_info[operation->type].is_signed && bits >> 23 ? 0x1p24L : 0);
    }
}

/* The last two operands are an offset and a count. */
static void into_the_type(const struct operation *operation, real *x) {
    const uint32_t bits = 8 * (uint32_t)type_info[operation->type].size;
    real *offset = &x[operation->operand_count - 2], *count = offset + 1;
    *offset = (uint32_t)*offset % (bits + 1);
    *count = (uint32_t)*count % (bits + 1 - (uint32_t)*offset);
}

/* Sums and products at the ends of the type's range. */
static void aim_at_ends(const struct operation *operation, struct random *random, real *x) {
    const struct type_info *info = &type_info[operation->type];
    const real end = random_below(random, 2) ? info->highest : info->lowest,
               step = random_between(random, -2, 2);
    switch (random_below(random, 3)) {
    case 0:
        x[1] = end - x[0] + step;
        break;
    case 1:
        x[1] = x[0] - end + step;
        break;
    default:
        x[1] = x[0] == 0 ? end : truncl(end / x[0]) + step;
        if (operation->operand_count == 3)
            x[2] = end - x[0] * x[1] + random_between(random, -1, 1);
    }
}

/* Dividends at and beside a multiple of the divisor. */
static void aim_at_multiples(const struct operation *operation, struct random *random, real *x) {
    (void)operation;
    x[0] = x[1] == 0 ? x[0] : truncl(x[0] / x[1]) * x[1] + random_between(random, -1, 1);
}

static const struct call_signature
    SHIFT = {.form = "MAP2",
             .arguments = {SAME, SAME},
             .results = {SAME},
             .shape = LANES_UNLIKE,
             .mixed_forms = {ARGUMENT(1)}},
    PROMOTED = {.form = "MAP2",
                .arguments = {SAME, SAME},
                .results = {SAME},
                .shape = LANES_UNLIKE,
                .mixed_forms = {ARGUMENT(1), ARGUMENT(0)}},
    MAGNITUDE = {.form = "MAP1", .arguments = {SAME}, .results = {UNSIGNED}},
    DIFFERENCE = {.form = "MAP2", .arguments = {SAME, SAME}, .results = {UNSIGNED}},
    UPSAMPLE = {.form = "MAP2", .arguments = {SAME, UNSIGNED}, .results = {WIDER}},
    INSERT = {.form = "MAP4",
              .arguments = {SAME, SAME, UINT, UINT},
              .results = {SAME},
              .always_scalar = ARGUMENT(2) | ARGUMENT(3)},
    EXTRACT_SIGNED = {.form = "MAP3",
                      .arguments = {SAME, UINT, UINT},
                      .results = {SIGNED},
                      .always_scalar = ARGUMENT(1) | ARGUMENT(2)},
    EXTRACT_UNSIGNED = {.form = "MAP3",
                        .arguments = {SAME, UINT, UINT},
                        .results = {UNSIGNED},
                        .always_scalar = ARGUMENT(1) | ARGUMENT(2)},
    DOT = {.form = "MAP2", .arguments = {UINT, UINT}, .results = {SAME}, .widths = WIDTH(1)},
    DOT_ACCUMULATE = {.form = "MAP3", .arguments = {UINT, UINT, SAME}, .results = {SAME}, .widths = WIDTH(1)};

#define OPERATOR_ROW(operator, its_signature)                                                                \
    .name = #operator, .spelling = "op_" #operator, .signature = &(its_signature), .wide = integer_##operator
#define BUILTIN(builtin, its_signature)                                                                      \
    .name = #builtin, .signature = &(its_signature), .wide = integer_##builtin
#define BIT_OPS .extension = "cl_khr_extended_bit_ops"
#define PACKED_DOT(its_name, its_signature)                                                                  \
    .name = (its_name), .signature = &(its_signature), .wide = integer_packed_dot,                           \
    .extension = "cl_khr_integer_dot_product"

/* clang-format off */
static const struct function functions[] = {
    {OPERATOR_ROW(add, OPERATOR), .defined = does_not_overflow, .aim = aim_at_ends},
    {OPERATOR_ROW(subtract, OPERATOR), .defined = does_not_overflow, .aim = aim_at_ends},
    {OPERATOR_ROW(multiply, OPERATOR), .defined = does_not_overflow, .aim = aim_at_ends, .types = ~TYPE_BIT(U16)},
    {OPERATOR_ROW(multiply, PROMOTED), .defined = does_not_overflow, .aim = aim_at_ends, .types = TYPE_BIT(U16)},
    {OPERATOR_ROW(negate, UNARY), .defined = does_not_overflow},
    {OPERATOR_ROW(divide, OPERATOR), .tame = tame_division, .aim = aim_at_multiples},
    {OPERATOR_ROW(modulo, OPERATOR), .tame = tame_division, .aim = aim_at_multiples},
    {OPERATOR_ROW(and, OPERATOR)},
    {OPERATOR_ROW(or, OPERATOR)},
    {OPERATOR_ROW(xor, OPERATOR)},
    {OPERATOR_ROW(not, UNARY)},
    {OPERATOR_ROW(shift_left, SHIFT)},
    {OPERATOR_ROW(shift_right, SHIFT)},
    {BUILTIN(abs, MAGNITUDE)},
    {BUILTIN(abs_diff, DIFFERENCE), .aim = aim_at_ends},
    {BUILTIN(add_sat, BINARY), .aim = aim_at_ends},
    {BUILTIN(sub_sat, BINARY), .aim = aim_at_ends},
    {BUILTIN(hadd, BINARY), .aim = aim_at_ends},
    {BUILTIN(rhadd, BINARY), .aim = aim_at_ends},
    {BUILTIN(clamp, CLAMP), .tame = order_bounds},
    {BUILTIN(max, BINARY_MIXED)},
    {BUILTIN(min, BINARY_MIXED)},
    {BUILTIN(clz, UNARY)},
    {BUILTIN(popcount, UNARY), .c_version = 120},
    {BUILTIN(rotate, BINARY)},
    {BUILTIN(mul_hi, BINARY), .aim = aim_at_ends},
    {BUILTIN(mad_hi, TERNARY), .aim = aim_at_ends},
    {BUILTIN(mad_sat, TERNARY), .aim = aim_at_ends},
    {BUILTIN(upsample, UPSAMPLE), .types = ~(TYPE_BIT(I64) | TYPE_BIT(U64))},
    {.name = "mul24", .signature = &BINARY, .wide = integer_multiply, .tame = into_24_bits, .types = TYPE_BIT(I32) | TYPE_BIT(U32)},
    {BUILTIN(mad24, TERNARY), .tame = into_24_bits, .types = TYPE_BIT(I32) | TYPE_BIT(U32)},
    {BUILTIN(ctz, UNARY), .c_version = 200},
    {BUILTIN(bit_reverse, UNARY), BIT_OPS},
    {BUILTIN(bitfield_insert, INSERT), .tame = into_the_type, BIT_OPS},
    {.name = "bitfield_extract_signed", .signature = &EXTRACT_SIGNED, .wide = integer_bitfield_extract, .tame = into_the_type, BIT_OPS},
    {.name = "bitfield_extract_unsigned", .signature = &EXTRACT_UNSIGNED, .wide = integer_bitfield_extract, .tame = into_the_type, BIT_OPS},
    {PACKED_DOT("dot_4x8packed_uu_uint", DOT), .types = TYPE_BIT(U32)},
    {PACKED_DOT("dot_4x8packed_ss_int", DOT), .types = TYPE_BIT(I32)},
    {PACKED_DOT("dot_4x8packed_us_int", DOT), .types = TYPE_BIT(I32)},
    {PACKED_DOT("dot_4x8packed_su_int", DOT), .types = TYPE_BIT(I32)},
    {PACKED_DOT("dot_acc_sat_4x8packed_uu_uint", DOT_ACCUMULATE), .types = TYPE_BIT(U32)},
    {PACKED_DOT("dot_acc_sat_4x8packed_ss_int", DOT_ACCUMULATE), .types = TYPE_BIT(I32)},
    {PACKED_DOT("dot_acc_sat_4x8packed_us_int", DOT_ACCUMULATE), .types = TYPE_BIT(I32)},
    {PACKED_DOT("dot_acc_sat_4x8packed_su_int", DOT_ACCUMULATE), .types = TYPE_BIT(I32)},
};
/* clang-format on */

static void define(struct sweep_family *family) {
    sweep_add_table(family, "integer", functions, COUNT_OF(functions), I8, U64);
}

static struct sweep_family integers = {
    .define = define,
    .bearing = FLAG_OPT_DISABLE,
    .inputs = {[QUICK] = 12288, [STANDARD] = 1 << 17, [EXHAUSTIVE] = 1 << 22},
    .quick_pack = 128,
    .deep_pack = 8,
    .cell_cost = 0.03,
};
REGISTER_SWEEP_FAMILY(integers, 40)
