/* Makes kernels from a seed. Pure: the seed, the number and the flags decide all, and no device has a say. */
#pragma once

#include "harness/fuzz/kernel.h"

enum statement_kind {
    MAKE_ASSIGNMENT,
    MAKE_IF,
    MAKE_LOOP,
    MAKE_SWITCH,
    MAKE_JUMP,
    MAKE_CALL,
    MAKE_EXCHANGE, /* work-items swap values across barriers */
    MAKE_ATOMICS,
    STATEMENT_KINDS,
};

/* What a kernel is mostly made of. Each kernel varies that further. */
struct kernel_kind {
    const char *name;
    enum type floats;      /* the floating type that it needs; I32 for none */
    int float_share;       /* these three in percent: of its types, */
    int vector_share;      /* of its types too, */
    int aggregate_share;   /* and of its variables, for arrays and structs */
    int statements, depth; /* roughly; of an expression */
    int weights[STATEMENT_KINDS];
};

enum { KINDS_IN_TURN = 16 };

/* It repeats after KINDS_IN_TURN numbers. */
const struct kernel_kind *kind_of_kernel(uint64_t number);

static inline bool cooperates(const struct kernel_kind *kind) {
    return kind->weights[MAKE_EXCHANGE] || kind->weights[MAKE_ATOMICS];
}

/* It is defined: see interpret.h. `flags` are those in force. The caller frees it. */
struct fuzz_kernel *kernel_generate(uint64_t seed, uint64_t number, unsigned flags);
