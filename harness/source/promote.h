/* Rewrites a kernel to compute in double, to serve as its own oracle. No OpenCL. */
#pragma once

#include "harness/source/source.h"

/* Every half and float becomes a double: so does each such argument of the kernel, whether a value, a buffer
 * or local memory, with the same number of elements. Other arguments keep their types. */
struct promotion {
    char *text;      /* preprocessed and whole, with contraction off and the user's line numbers */
    char *options;   /* all that it is to be built with: -cl-opt-disable, and the source's -cl-std */
    bool changed;    /* false if the kernel has no half or float: the oracle is then only a strict IEEE run */
    bool unreadable; /* after a failure: the code could not be parsed, so a driver may say better why */
};

/* Takes `kernel` and what it uses; the rest of the source does not matter. False if that cannot be promoted
 * soundly: the error gives file, line, cause and way out. */
bool promote(const struct source *source, const char *kernel, struct promotion *promotion,
             struct error *error);
void promotion_free(struct promotion *promotion);
