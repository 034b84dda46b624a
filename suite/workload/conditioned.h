/* Random matrices of a chosen condition number. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* A row-major n by n matrix U S V, for n of at least 2. U and V are random and orthogonal, and the singular
 * values in S fall geometrically from 1 to 1 / condition. The same bits on every host; the caller frees it.
 */
double *conditioned_matrix(size_t n, double condition, uint64_t seed);
