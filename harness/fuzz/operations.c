#include "harness/fuzz/operations.h"

#include <ctype.h>
#include <math.h>
#include <mpfr.h>

#include "harness/base/flags.h"

const struct fuzz_operation fuzz_operations[DO_COUNT] = {
    [DO_ADD] = {"+", 2, .instead = DO_XOR, .common = true},
    [DO_SUBTRACT] = {"-", 2, .instead = DO_ADD, .common = true},
    [DO_MULTIPLY] = {"*", 2, .instead = DO_SUBTRACT, .common = true},
    [DO_DIVIDE] = {"/", 2, .instead = DO_MULTIPLY, .common = true},
    [DO_REMAINDER] = {"%", 2, .instead = DO_AND, .common = true},
    [DO_AND] = {"&", 2, .common = true},
    [DO_OR] = {"|", 2, .common = true},
    [DO_XOR] = {"^", 2, .common = true},
    [DO_LEFT] = {"<<", 2, .common = true},
    [DO_RIGHT] = {">>", 2, .common = true},
    [DO_NEGATE] = {"-", 1, .instead = DO_COMPLEMENT, .common = true},
    [DO_COMPLEMENT] = {"~", 1, .common = true},
    [DO_MIN] = {"min", .arity = 2},
    [DO_MAX] = {"max", .arity = 2},
    [DO_CLAMP] = {"clamp", 3, .instead = DO_BITSELECT},
    [DO_ADD_SAT] = {"add_sat", .arity = 2},
    [DO_SUB_SAT] = {"sub_sat", .arity = 2},
    [DO_MAD_SAT] = {"mad_sat", .arity = 3},
    [DO_HADD] = {"hadd", .arity = 2},
    [DO_RHADD] = {"rhadd", .arity = 2},
    [DO_MUL_HI] = {"mul_hi", .arity = 2},
    [DO_MUL24] = {"mul24", 2, .instead = DO_MUL_HI},
    [DO_ROTATE] = {"rotate", .arity = 2},
    [DO_CLZ] = {"clz", .arity = 1},
    [DO_POPCOUNT] = {"popcount", .arity = 1},
    [DO_BITSELECT] = {"bitselect", .arity = 3},
    [DO_ABS] = {"abs", 1, .typing = TYPING_UNSIGNED},
    [DO_ABS_DIFF] = {"abs_diff", 2, .typing = TYPING_UNSIGNED},
    [DO_UPSAMPLE] = {"upsample", 2, .typing = TYPING_OWN},
    [DO_BOTH] = {"&&", 2, TYPING_TRUTH, .common = true},
    [DO_EITHER] = {"||", 2, TYPING_TRUTH, .common = true},
    [DO_NOT] = {"!", 1, TYPING_TRUTH, .common = true},
    [DO_ANY] = {"any", 1, .typing = TYPING_REDUCTION},
    [DO_ALL] = {"all", 1, .typing = TYPING_REDUCTION},
    [DO_FADD] = {"+", 2, .instead = DO_FMAX, .common = true},
    [DO_FSUBTRACT] = {"-", 2, .instead = DO_FMIN, .common = true},
    [DO_FMULTIPLY] = {"*", 2, .instead = DO_FADD, .common = true},
    [DO_FDIVIDE] = {"/", 2, .instead = DO_FMULTIPLY, .common = true},
    [DO_FNEGATE] = {"-", 1, .common = true},
    [DO_FMA] = {"fma", .arity = 3},
    [DO_SQRT] = {"sqrt", 1, .instead = DO_FABS},
    [DO_FABS] = {"fabs", .arity = 1},
    [DO_FMIN] = {"fmin", .arity = 2},
    [DO_FMAX] = {"fmax", .arity = 2},
    [DO_COPYSIGN] = {"copysign", .arity = 2},
    [DO_FLOOR] = {"floor", .arity = 1},
    [DO_CEIL] = {"ceil", .arity = 1},
    [DO_TRUNC] = {"trunc", .arity = 1},
    [DO_RINT] = {"rint", .arity = 1},
    [DO_ROUND] = {"round", .arity = 1},
    [DO_FMOD] = {"fmod", 2, .instead = DO_FSUBTRACT},
    [DO_ISNAN] = {"isnan", 1, .typing = TYPING_TRUTH},
    [DO_ISINF] = {"isinf", 1, .typing = TYPING_TRUTH},
    [DO_SIGNBIT] = {"signbit", 1, TYPING_TRUTH, .instead = DO_ISNAN},
    [DO_LESS] = {"<", 2, TYPING_TRUTH, .common = true},
    [DO_AT_MOST] = {"<=", 2, TYPING_TRUTH, .common = true},
    [DO_GREATER] = {">", 2, TYPING_TRUTH, .common = true},
    [DO_AT_LEAST] = {">=", 2, TYPING_TRUTH, .common = true},
    [DO_EQUAL] = {"==", 2, TYPING_TRUTH, .common = true},
    [DO_UNEQUAL] = {"!=", 2, TYPING_TRUTH, .common = true},
    [DO_CHOOSE] = {"?:", 3, TYPING_OWN, .common = true},
    [DO_SELECT] = {"select", 3, .typing = TYPING_OWN},
    [DO_SHUFFLE] = {"shuffle", 2, .typing = TYPING_OWN},
    [DO_CAST] = {"(cast)", 1, TYPING_OWN, .common = true},
    [DO_CONVERT] = {"convert", 1, .typing = TYPING_OWN},
    [DO_AS] = {"as_type", 1, .typing = TYPING_OWN},
};

bool is_operator(enum fuzz_op op) {
    return !isalpha((unsigned char)*fuzz_operations[op].name);
}

__extension__ typedef __int128 wide;
__extension__ typedef unsigned __int128 unsigned_wide;

/* One lane of one operation. */
struct lane_work {
    enum fuzz_op op;
    enum type from, to; /* of the first operand, and of the result */
    bool is_vector;
    uint64_t bits[3];
    unsigned flags;
    enum certainty certainty;
};

static int bits_in(enum type type) {
    return 8 * type_info[type].size;
}

static uint64_t wrapped(enum type type, wide value) {
    return (uint64_t)value & (UINT64_MAX >> (64 - bits_in(type)));
}

static wide integer_of(enum type type, uint64_t bits) {
    const bool negative = type_info[type].is_signed && bits >> (bits_in(type) - 1);
    return negative ? (wide)bits - ((wide)1 << bits_in(type)) : bits;
}

static wide saturated(enum type type, wide value) {
    const wide high = wrapped(type, -1) >> type_info[type].is_signed,
               low = type_info[type].is_signed ? -high - 1 : 0;
    return value < low ? low : value > high ? high : value;
}

static wide open_unless(struct lane_work *lane, bool fixed, wide value) {
    lane->certainty = fixed ? lane->certainty : RESULT_OPEN;
    return value;
}

/* A scalar that is narrower than int is computed as an int. */
static enum type promoted(const struct lane_work *lane) {
    return !lane->is_vector && type_info[lane->from].size < 4 ? I32 : lane->from;
}

static wide without_overflow(struct lane_work *lane, wide value) {
    return open_unless(
        lane, !type_info[promoted(lane)].is_signed || saturated(promoted(lane), value) == value, value);
}

static wide integer_operator(struct lane_work *lane, wide a, wide b) {
    const int shift = (int)(b & (bits_in(promoted(lane)) - 1));
    switch (lane->op) {
    case DO_ADD:
        return without_overflow(lane, a + b);
    case DO_SUBTRACT:
        return without_overflow(lane, a - b);
    case DO_MULTIPLY:
        return without_overflow(lane, (wide)((unsigned_wide)a * (unsigned_wide)b));
    case DO_DIVIDE:
        return b ? without_overflow(lane, a / b) : open_unless(lane, false, 0);
    case DO_REMAINDER:
        return b ? a - b * without_overflow(lane, a / b) : open_unless(lane, false, 0);
    case DO_AND:
        return a & b;
    case DO_OR:
        return a | b;
    case DO_XOR:
        return a ^ b;
    case DO_LEFT:
        return (wide)((unsigned_wide)a << shift);
    case DO_RIGHT:
        return a >> shift;
    case DO_NEGATE:
        return without_overflow(lane, -a);
    default:
        return ~a;
    }
}

static bool fits_24_bits(enum type type, wide value) {
    return type_info[type].is_signed ? value >= -(1 << 23) && value < 1 << 23 : value < 1 << 24;
}

static wide integer_function(struct lane_work *lane, wide a, wide b, wide c) {
    const enum type type = lane->from;
    const int size = bits_in(type), turn = (int)(b & (size - 1));
    const wide product = (wide)((unsigned_wide)a * (unsigned_wide)b); /* of two ulongs it may look negative */
    switch (lane->op) {
    case DO_MIN:
        return a < b ? a : b;
    case DO_MAX:
        return a > b ? a : b;
    case DO_CLAMP:
        return open_unless(lane, b <= c, a < b ? b : a > c ? c : a);
    case DO_ADD_SAT:
        return saturated(type, a + b);
    case DO_SUB_SAT:
        return saturated(type, a - b);
    case DO_MAD_SAT:
        return type == U64 && product >> 64 ? UINT64_MAX : saturated(type, product + c);
    case DO_HADD:
        return (a + b) >> 1;
    case DO_RHADD:
        return (a + b + 1) >> 1;
    case DO_MUL_HI:
        return product >> size;
    case DO_MUL24:
        return open_unless(lane, fits_24_bits(type, a) && fits_24_bits(type, b),
                           without_overflow(lane, product));
    case DO_ROTATE:
        return (wide)lane->bits[0] << turn | (wide)lane->bits[0] >> (size - turn);
    case DO_CLZ:
        return a ? __builtin_clzll(lane->bits[0]) - (64 - size) : size;
    case DO_POPCOUNT:
        return __builtin_popcountll(lane->bits[0]);
    case DO_BITSELECT:
        return (a & ~c) | (b & c);
    case DO_ABS:
        return a < 0 ? -a : a;
    case DO_ABS_DIFF:
        return a < b ? b - a : a - b;
    default:
        return a * ((wide)1 << size) + lane->bits[1];
    }
}

/* A NaN has no fixed bits, and under -cl-no-signed-zeros a zero has no fixed sign. */
static void need_fixed_sign(struct lane_work *lane, real value) {
    open_unless(lane, !isnan(value) && !(value == 0 && (lane->flags & FLAG_NO_SIGNED_ZEROS)), 0);
}

static bool holds(struct lane_work *lane, real a, real b) {
    switch (lane->op) {
    case DO_BOTH:
        return a != 0 && b != 0;
    case DO_EITHER:
        return a != 0 || b != 0;
    case DO_NOT:
        return a == 0;
    case DO_ISNAN:
        return isnan(a);
    case DO_ISINF:
        return isinf(a);
    case DO_SIGNBIT:
        need_fixed_sign(lane, a);
        return signbit(a);
    case DO_LESS:
        return a < b;
    case DO_AT_MOST:
        return a <= b;
    case DO_GREATER:
        return a > b;
    case DO_AT_LEAST:
        return a >= b;
    case DO_EQUAL:
        return a == b;
    default:
        return a != b;
    }
}

/* To 64 bits, the last of them set if any was lost. Rounding that again is as good as rounding once. */
static real rounded_to_odd(enum fuzz_op op, real a, real b, real c) {
    MPFR_DECL_INIT(x, 64);
    MPFR_DECL_INIT(y, 64);
    MPFR_DECL_INIT(z, 64);
    mpfr_set_d(x, (double)a, MPFR_RNDN);
    mpfr_set_d(y, (double)b, MPFR_RNDN);
    mpfr_set_d(z, (double)c, MPFR_RNDN);
    const int lost = op == DO_FADD        ? mpfr_add(z, x, y, MPFR_RNDZ)
                     : op == DO_FSUBTRACT ? mpfr_sub(z, x, y, MPFR_RNDZ)
                     : op == DO_FMULTIPLY ? mpfr_mul(z, x, y, MPFR_RNDZ)
                     : op == DO_FDIVIDE   ? mpfr_div(z, x, y, MPFR_RNDZ)
                     : op == DO_SQRT      ? mpfr_sqrt(z, x, MPFR_RNDZ)
                                          : mpfr_fma(z, x, y, z, MPFR_RNDZ);
    if (lost && mpfr_min_prec(z) < 64)
        (lost < 0 ? mpfr_nextabove : mpfr_nextbelow)(z);
    return mpfr_get_ld(z, MPFR_RNDN);
}

static bool divides_correctly(enum type type, unsigned flags) {
    return !(flags & FLAG_UNSAFE_MATH) &&
           (type == F64 || (type == F32 && (flags & FLAG_ROUNDED_DIVIDE_SQRT)));
}

/* Unsafe math may multiply the other factors of 0 * 8 * 8 * ... first, and those can overflow: 0 * inf is
 * NaN. */
static bool hides_growth(real a, real b) {
    return (a == 0 || b == 0) && fabsl(a + b) > 1;
}

static real float_function(struct lane_work *lane, real a, real b, real c) {
    if ((lane->op == DO_FMULTIPLY || lane->op == DO_FMA) && (lane->flags & FLAG_UNSAFE_MATH))
        open_unless(lane, !hides_growth(a, b), 0);
    if (lane->op == DO_COPYSIGN || (lane->op == DO_FDIVIDE && b == 0))
        need_fixed_sign(lane, b);
    if (lane->op == DO_FDIVIDE || lane->op == DO_SQRT)
        open_unless(lane, divides_correctly(lane->to, lane->flags), 0);
    if (lane->op == DO_FMIN || lane->op == DO_FMAX)
        open_unless(lane, a != b || !signbit(a) == !signbit(b), 0);
    switch (lane->op) {
    case DO_FNEGATE:
        return -a;
    case DO_FABS:
        return fabsl(a);
    case DO_FMIN:
        return fminl(a, b);
    case DO_FMAX:
        return fmaxl(a, b);
    case DO_COPYSIGN:
        return copysignl(a, b);
    case DO_FLOOR:
        return floorl(a);
    case DO_CEIL:
        return ceill(a);
    case DO_TRUNC:
        return truncl(a);
    case DO_RINT:
        return rintl(a);
    case DO_ROUND:
        return roundl(a);
    case DO_FMOD:
        open_unless(lane, !(lane->flags & FLAG_UNSAFE_MATH), 0);
        return fmodl(a, b);
    default:
        return rounded_to_odd(lane->op, a, b, c);
    }
}

/* Every device keeps the subnormals of double. No other is asked to, so that all get the same kernels. */
static bool may_flush(enum type type, real value, unsigned flags) {
    return is_subnormal(type, value) && (type != F64 || (flags & FLAG_DENORMS_ARE_ZERO));
}

static uint64_t float_result(struct lane_work *lane, real exact, enum rounding rounding) {
    const real value = round_to(lane->to, exact, rounding);
    if (lane->certainty == RESULT_EXACT && value != exact && !isnan(exact))
        lane->certainty = RESULT_ROUNDED;
    open_unless(lane, !may_flush(lane->to, exact, lane->flags), 0);
    return bits_of(lane->to, value);
}

static uint64_t converted(struct lane_work *lane, uint64_t mode) {
    static real (*const to_whole[])(real) = {
        [TO_NEAREST] = rintl, [TOWARD_ZERO] = truncl, [UPWARD] = ceill, [DOWNWARD] = floorl};
    const real value = value_of(lane->from, lane->bits[0]);
    const struct type_info *to = &type_info[lane->to];
    const enum rounding rounding = mode % MODE_SATURATES ? mode % MODE_SATURATES - 1
                                   : to->is_float        ? TO_NEAREST
                                                         : TOWARD_ZERO;
    if (to->is_float)
        return float_result(lane, value, rounding);
    if (!type_info[lane->from].is_float && !(mode & MODE_SATURATES))
        return wrapped(lane->to, integer_of(lane->from, lane->bits[0]));
    const real whole = to_whole[rounding](value),
               nearest = isnan(whole) ? 0 : fminl(fmaxl(whole, to->lowest), to->highest);
    return wrapped(lane->to, open_unless(lane, nearest == whole || (mode & MODE_SATURATES), (wide)nearest));
}

static bool top_bit(enum type type, uint64_t bits) {
    return bits >> (bits_in(type) - 1);
}

static uint64_t lane_result(struct lane_work *lane, const struct part *part) {
    const enum type from = lane->from;
    const uint64_t *bits = lane->bits;
    if (fuzz_operations[lane->op].typing == TYPING_TRUTH)
        return holds(lane, value_of(from, bits[0]), value_of(from, bits[1]))
                   ? wrapped(lane->to, lane->is_vector ? -1 : 1)
                   : 0;
    if (lane->op == DO_CHOOSE)
        return (lane->is_vector ? top_bit(from, bits[0]) : bits[0]) ? bits[1] : bits[2];
    if (lane->op == DO_SELECT)
        return (lane->is_vector ? top_bit(from, bits[2]) : bits[2]) ? bits[1] : bits[0];
    if (lane->op == DO_CAST || lane->op == DO_CONVERT)
        return converted(lane, part->value);
    if (lane->op == DO_AS) {
        need_fixed_sign(lane, value_of(type_info[from].is_float ? from : lane->to, bits[0]));
        return bits[0];
    }
    if (type_info[from].is_float)
        return float_result(
            lane,
            float_function(lane, value_of(from, bits[0]), value_of(from, bits[1]), value_of(from, bits[2])),
            TO_NEAREST);
    const wide a = integer_of(from, bits[0]), b = integer_of(from, bits[1]), c = integer_of(from, bits[2]);
    return wrapped(lane->to, lane->op <= DO_COMPLEMENT ? integer_operator(lane, a, b)
                                                       : integer_function(lane, a, b, c));
}

enum certainty operation_apply(const struct part *part, const struct operand_values *operands, unsigned flags,
                               struct fuzz_value *result) {
    const struct fuzz_type first = operands->types[0];
    const struct fuzz_value *values = operands->values;
    struct lane_work lane = {part->op, first.scalar, part->type.scalar, part->type.width > 1, .flags = flags};
    if (fuzz_operations[part->op].typing == TYPING_REDUCTION) {
        int set = 0;
        for (int l = 0; l < first.width; l++)
            set += top_bit(first.scalar, values[0].lanes[l]);
        result->lanes[0] = part->op == DO_ANY ? set > 0 : set == first.width;
        return RESULT_EXACT;
    }
    for (int l = 0; l < part->type.width; l++) {
        for (int k = 0; k < fuzz_operations[part->op].arity; k++)
            lane.bits[k] = values[k].lanes[operands->types[k].width > 1 ? l : 0];
        result->lanes[l] = part->op == DO_SHUFFLE ? values[0].lanes[lane.bits[1] % (unsigned)first.width]
                                                  : lane_result(&lane, part);
    }
    return lane.certainty;
}

/* Unsafe math may reorder at will. Whole numbers of under half the type's digits then stay exact: so does the
 * product of any two, and a sum of a few such products. */
bool is_permitted(enum type type, uint64_t bits, unsigned flags) {
    if (!type_info[type].is_float)
        return true;
    const real value = value_of(type, bits);
    if (flags & FLAG_UNSAFE_MATH)
        return value == truncl(value) && fabsl(value) <= power_of_two(type_info[type].precision / 2 - 2);
    return !may_flush(type, value, flags) && (isfinite(value) || !(flags & FLAG_FINITE_MATH));
}
