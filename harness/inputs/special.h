/* The values of one operand that are tried before any random ones. */
#pragma once

#include "harness/base/operation.h"

struct specials {
    uint64_t *bits; /* the most telling first */
    size_t count;
    size_t core;           /* how many of them are crossed with another operand's */
    size_t thresholds_end; /* the function's own thresholds follow the core, up to here */
};

/* Only an operation of one operand gets thresholds. The caller frees `bits`. */
struct specials specials_for(const struct operation *operation, int operand);
