/* Everything is computed in 128 bits, where nothing but a product of two ulongs can overflow. */
#include "suite/integer/answers.h"

#include <string.h>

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
    void integer_##name(const struct operation *operation, const struct input *input, real *y) {             \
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

bool does_not_overflow(const struct operation *operation, const struct input *input) {
    void (*const answer)(const struct operation *, const struct input *, real *) = operation->function->wide;
    const big exact = answer == integer_add        ? A + B
                      : answer == integer_subtract ? A - B
                      : answer == integer_negate   ? -A
                                                   : (big)product(A, B);
    if (type_info[TYPE].is_signed)
        return exact == saturated(TYPE, exact);
    return TYPE != U16 || operation->width > 1 || exact <= INT32_MAX; /* a scalar ushort is promoted to int */
}
