/* Gives each rounding of a promoted kernel a dial, in a table that the kernel reads while it runs. One build
 * can then round any choice of operations as the source does, and compute the others in double. No OpenCL. */
#pragma once

#include "harness/source/instrument.h"

/* The table holds a double for each dial. Any other number moves the value by that share of itself: a
 * negative one always down, and a positive one up or down by one of the value's bits, as roundings do. */
enum {
    DIAL_EXACT = 0,
    DIAL_ROUNDED = 1,
    DIAL_COARSE = 2, /* to 8 bits, which wipes out any small error that comes this way */
};

enum dial_kind {
    DIAL_SUM,
    DIAL_RUNNING_SUM, /* += and -= */
    DIAL_PRODUCT,
    DIAL_FUSIBLE_PRODUCT, /* an operand of a sum */
    DIAL_QUOTIENT,        /* or a square root */
    DIAL_CALL,
    DIAL_CONVERSION,
    DIAL_CONSTANT,
    DIAL_OPERAND, /* no rounding of the source: an operand of the dial before it, which may magnify its error
                   */
};

struct dial {
    enum dial_kind kind;
    const struct node *node; /* the operation */
    uint32_t variable;       /* see struct node_context */
    enum type type;
    int precision; /* the bits to which it rounds */
};

struct dials {
    struct dial *items; /* in the order of evaluation within a function */
    size_t count;
};

/* Those of half and float. Kernels that have none get dials for double, which round to fewer bits than
 * double has: the errors are then too large, but in proportion. The caller frees `items`. */
struct dials dials_of(const struct tree *tree, const struct strings *kernels);
/* The edits for promote. */
struct edits dial_edits(const struct tree *tree, const struct dials *dials);
/* What goes in front of the promoted text. The caller frees it. */
char *dial_functions(const struct dials *dials);
