/* Rewrites a kernel to compute in double, to serve as its own oracle. No OpenCL. */
#pragma once

#include "harness/source/edit.h"

enum { PROMOTION_MAX_ARGUMENTS = 256 };

/* Every half and float becomes a double, but for memory whose bytes the kernel can see. That is kept as it
 * is: loads from it are widened, and stores to it are rounded. */
struct promotion {
    char *text;      /* preprocessed and whole, with contraction off and the user's line numbers; or NULL */
    bool changed;    /* false if the kernel has no half or float: the oracle is then only a strict IEEE run */
    bool unreadable; /* without a text: the code has an error, and a driver may say better which */
    /* By argument: a value, a buffer or local memory that now has doubles, as many as it had floats or
     * halves. All others keep their types. */
    bool widens[PROMOTION_MAX_ARGUMENTS];
    struct error kept; /* the place and cause of the first thing that is kept; "" if nothing is */
};

/* Takes `kernel` and what it uses; the rest of the source does not matter. If that cannot be promoted
 * soundly, the error gives file, line and cause. It makes the `edits` too, and frees them; they may be NULL.
 * The caller frees the text. */
struct promotion promote(const struct tree *tree, const char *kernel, struct edits *edits,
                         struct error *error);
