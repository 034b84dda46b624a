/* Rewrites calls of built-in functions to be more accurate, as a user could. No OpenCL. */
#pragma once

#include "harness/source/instrument.h"

/* For native_sin, half_sin and fast_length: sin and length, or "/" for a division. NULL for any other call.
 * The caller frees it. */
char *precise_twin(const struct tree *tree, const struct node *call);
/* Whether it has a precise twin, or else takes and gives only floats, so that it could run in double. */
bool has_careful_form(const struct tree *tree, const struct node *call);
/* The whole source with these calls, which are indices of nodes, in that form. The caller frees it. */
char *careful_source(const struct tree *tree, const uint32_t *calls, size_t count);
