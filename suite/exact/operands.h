/* The operations by which work-items combine their values, and operands that give one result in any order. */
#pragma once

#include "harness/base/types.h"
#include "harness/inputs/random.h"

/* kernels/collective.cl has the same order up to COMBINE_XOR. */
enum combination {
    COMBINE_ADD,
    COMBINE_MIN,
    COMBINE_MAX,
    COMBINE_MUL,
    COMBINE_AND,
    COMBINE_OR,
    COMBINE_XOR,
    COMBINE_SUB,
};

/* "add" */
extern const char *const combination_names[COMBINE_SUB + 1];

/* All values are bits. Integers wrap. */
uint64_t combine_bits(enum combination how, enum type type, uint64_t a, uint64_t b);
uint64_t identity_of(enum combination how, enum type type);

/* Sets `count` values, of which any can be combined without rounding or signed overflow. None is infinite,
 * NaN or subnormal. Those for COMBINE_MIN are spread over all the rest, and none is a floating zero. */
void draw_operands(enum combination how, enum type type, struct random *random, uint64_t *values,
                   size_t count);
