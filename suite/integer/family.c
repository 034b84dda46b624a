/* The family integer/: the operators and built-ins, for 8 to 64 bits, signed and unsigned. */
#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/sweep/catalog.h"
#include "suite/signatures.h"

/* Answers are computed in 128 bits, where nothing but a product of two ulongs can overflow. */
__extension__ typedef __int128 big;
__extension__ typedef unsigned __int128 unsigned_big;

static big extended(enum type type, uint64_t bits) {
    const int unused = 64 - 8 * type_info[type].size;
    return type_info[type].is_signed ? (big)((int64_t)(bits << unused) >> unused)
                                     : (big)(bits << unused >> unused);
}

static big highest(enum type type) {
    return ((big)1 << (8 * type_info[type].size - type_info[type].is_signed)) - 1;
}

static big lowest(enum type type) {
    return type_info[type].is_signed ? -highest(type) - 1 : 0;
}

static big least(big a, big b) {
    return a < b ? a : b;
}

static big most(big a, big b) {
    return a > b ? a : b;
}

static big saturated(enum type type, big value) {
    return least(most(value, lowest(type)), highest(type));
}

static unsigned_big product(big a, big b) {
    return (unsigned_big)a * (unsigned_big)b;
}

static big high_half(big a, big b, int bits) {
    return (big)(product(a, b) >> bits); /* the sign's copies wrap away */
}

static big saturated_mad(enum type type, big a, big b, big c) {
    const unsigned_big sum = product(a, b) + (unsigned_big)c;
    return type == U64 && sum > UINT64_MAX ? UINT64_MAX : saturated(type, (big)sum);
}

/* A scalar narrower than int is promoted before it is shifted; a vector's lanes are not. */
static int shift_count(const struct operation *operation, big count, int bits) {
    return (int)(count & ((operation->width == 1 && bits < 32 ? 32 : bits) - 1));
}

static big rotated(uint64_t value, int count, int bits) {
    return (big)((unsigned_big)value << count | value >> (bits - count) % bits);
}

static big reversed(uint64_t value, int bits) {
    uint64_t result = 0;
    for (int i = 0; i < bits; i++)
        result = result << 1 | (value >> i & 1);
    return result;
}

static big field_mask(big count) {
    return ((big)1 << count) - 1;
}

static big extracted(uint64_t base, big offset, big count, bool is_signed) {
    const big field = (big)base >> offset & field_mask(count);
    return is_signed && count > 0 && field >> (count - 1) ? field - ((big)1 << count) : field;
}

/* The name says which bytes are signed: dot_4x8packed_su_int. */
static big packed_dot(const struct operation *operation, const uint64_t *bits) {
    const char *signs = strstr(operation->function->name, "packed_") + strlen("packed_");
    big sum = 0;
    for (int shift = 0; shift < 32; shift += 8)
        sum += extended(signs[0] == 's' ? I8 : U8, bits[0] >> shift) *
               extended(signs[1] == 's' ? I8 : U8, bits[1] >> shift);
    return operation->operand_count == 3
               ? saturated(operation->results[0], sum + extended(operation->operands[2], bits[2]))
               : sum;
}

/* In `expression`, A to D are the operands, RAW their bits, and BITS the size of TYPE. The result wraps. */
#define ANSWER(name, expression)                                                                             \
    static void integer_##name(const struct operation *operation, const struct input *input, real *y) {      \
        y[0] = value_of(operation->results[0], (uint64_t)(expression));                                      \
    }
#define OPERAND(k) extended(operation->operands[k], input->bits[k])
#define A OPERAND(0)
#define B OPERAND(1)
#define C OPERAND(2)
#define D OPERAND(3)
#define RAW (input->bits)
#define TYPE (operation->type)
#define BITS (8 * type_info[TYPE].size)

/* clang-format off */
ANSWER(add, A + B)
ANSWER(subtract, A - B)
ANSWER(multiply, product(A, B))
ANSWER(negate, -A)
ANSWER(divide, A / B)
ANSWER(modulo, A % B)
ANSWER(and, A & B)
ANSWER(or, A | B)
ANSWER(xor, A ^ B)
ANSWER(not, ~A)
ANSWER(shift_left, (unsigned_big)A << shift_count(operation, B, BITS))
ANSWER(shift_right, A >> shift_count(operation, B, BITS))
ANSWER(abs, most(A, -A))
ANSWER(abs_diff, most(A - B, B - A))
ANSWER(add_sat, saturated(TYPE, A + B))
ANSWER(sub_sat, saturated(TYPE, A - B))
ANSWER(hadd, (A + B) >> 1)
ANSWER(rhadd, (A + B + 1) >> 1)
ANSWER(clamp, least(most(A, B), C))
ANSWER(clz, RAW[0] ? __builtin_clzll(RAW[0]) - (64 - BITS) : BITS)
ANSWER(ctz, RAW[0] ? __builtin_ctzll(RAW[0]) : BITS)
ANSWER(popcount, __builtin_popcountll(RAW[0]))
ANSWER(mul_hi, high_half(A, B, BITS))
ANSWER(mad_hi, high_half(A, B, BITS) + C)
ANSWER(mad_sat, saturated_mad(TYPE, A, B, C))
ANSWER(max, most(A, B))
ANSWER(min, least(A, B))
ANSWER(rotate, rotated(RAW[0], (int)(B & (BITS - 1)), BITS))
ANSWER(upsample, RAW[0] << BITS | RAW[1])
ANSWER(mad24, A * B + C)
ANSWER(bit_reverse, reversed(RAW[0], BITS))
ANSWER(bitfield_insert, (A & ~(field_mask(D) << C)) | (B & field_mask(D)) << C)
ANSWER(bitfield_extract, extracted(RAW[0], B, C, type_info[operation->results[0]].is_signed))
ANSWER(packed_dot, packed_dot(operation, RAW))
/* clang-format on */

/* Whether the answer, before it wraps, is one that C defines. */
static bool does_not_overflow(const struct operation *operation, const struct input *input) {
    void (*const answer)(const struct operation *, const struct input *, real *) = operation->function->wide;
    const big exact = answer == integer_add        ? A + B
                      : answer == integer_subtract ? A - B
                      : answer == integer_negate   ? -A
                                                   : (big)product(A, B);
    if (type_info[TYPE].is_signed)
        return exact == saturated(TYPE, exact);
    return TYPE != U16 || operation->width > 1 || exact <= INT32_MAX; /* a scalar ushort is promoted to int */
}

/* No zero divisor and no lowest / -1: their results are unspecified, for all lanes of their vector. */
static void tame_division(const struct operation *operation, real *x) {
    const bool overflows = x[1] == -1 && x[0] == type_info[operation->type].lowest;
    if (x[1] == 0 || (overflows && (operation->scalars & ARGUMENT(0))))
        x[1] = 7;
    else if (overflows)
        x[0] += 1;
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
