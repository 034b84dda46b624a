/* The operators and built-ins of generated kernels, and what each gives where the specification fixes that.
 */
#pragma once

#include "harness/base/flags.h"
#include "harness/fuzz/kernel.h"

enum fuzz_op {
    DO_NONE,
    /* Of integers. */
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY,
    DO_DIVIDE,
    DO_REMAINDER,
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_LEFT,
    DO_RIGHT,
    DO_NEGATE,
    DO_COMPLEMENT,
    DO_MIN,
    DO_MAX,
    DO_CLAMP,
    DO_ADD_SAT,
    DO_SUB_SAT,
    DO_MAD_SAT,
    DO_HADD,
    DO_RHADD,
    DO_MUL_HI,
    DO_MUL24,
    DO_ROTATE,
    DO_CLZ,
    DO_POPCOUNT,
    DO_BITSELECT,
    DO_ABS,
    DO_ABS_DIFF,
    DO_UPSAMPLE,
    DO_BOTH,
    DO_EITHER,
    DO_NOT,
    DO_ANY,
    DO_ALL,
    /* Of floats. */
    DO_FADD,
    DO_FSUBTRACT,
    DO_FMULTIPLY,
    DO_FDIVIDE,
    DO_FNEGATE,
    DO_FMA,
    DO_SQRT,
    DO_FABS,
    DO_FMIN,
    DO_FMAX,
    DO_COPYSIGN,
    DO_FLOOR,
    DO_CEIL,
    DO_TRUNC,
    DO_RINT,
    DO_ROUND,
    DO_FMOD,
    DO_ISNAN,
    DO_ISINF,
    DO_SIGNBIT,
    /* Of both. */
    DO_LESS,
    DO_AT_MOST,
    DO_GREATER,
    DO_AT_LEAST,
    DO_EQUAL,
    DO_UNEQUAL,
    DO_CHOOSE,
    DO_SELECT,
    DO_SHUFFLE,
    DO_CAST,
    DO_CONVERT,
    DO_AS,
    DO_COUNT,
};

/* The mode of DO_CONVERT: an enum rounding plus one, or 0 for the default, and this bit. */
enum { MODE_SATURATES = 8 };

/* How the operands' types follow from the result's. */
enum typing {
    TYPING_SAME,
    TYPING_UNSIGNED,  /* the result is the operands' unsigned type */
    TYPING_TRUTH,     /* the result is int, or for vectors the signed type of the operands' size */
    TYPING_REDUCTION, /* an int from a signed vector */
    TYPING_OWN,
};

struct fuzz_operation {
    const char *name; /* a sign or a function */
    int arity;
    enum typing typing;
    enum fuzz_op instead; /* of the same types, and defined more often */
    bool common;          /* what most code is made of */
};

extern const struct fuzz_operation fuzz_operations[DO_COUNT];

static inline bool takes_integers(enum fuzz_op op) {
    return op < DO_FADD || op >= DO_LESS;
}

static inline bool takes_floats(enum fuzz_op op) {
    return op >= DO_FADD;
}

/* Whether it is written as a sign, and not as a call. */
bool is_operator(enum fuzz_op op);

static inline bool may_contract(unsigned flags) {
    return (flags & FLAG_MAD_ENABLE) || !(flags & FLAG_CONTRACT_OFF);
}

struct operand_values {
    struct fuzz_type types[3];
    struct fuzz_value values[3];
};

enum certainty {
    RESULT_EXACT,
    RESULT_ROUNDED, /* correctly, as it must be */
    RESULT_OPEN,    /* undefined, or the specification or the flags allow more than one */
};

/* `flags` are those in force. Pure. */
enum certainty operation_apply(const struct part *part, const struct operand_values *operands, unsigned flags,
                               struct fuzz_value *result);
/* Whether a kernel under these flags may hold the value, on any device. */
bool is_permitted(enum type type, uint64_t bits, unsigned flags);
