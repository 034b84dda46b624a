/* The signatures that the tables of built-ins name. */
#pragma once

#include "harness/base/operation.h"

extern const struct call_signature UNARY, BINARY, TERNARY;
extern const struct call_signature OPERATOR;     /* either operand may be a scalar beside a vector */
extern const struct call_signature BINARY_MIXED; /* the second may be: fmax(float4, float) */
extern const struct call_signature CLAMP;        /* the bounds may be */
extern const struct call_signature TWO_RESULTS, INT_RESULT_TOO; /* the second comes through a pointer */

void put_in_order(real *low, real *high);
/* The `tame` of a CLAMP. */
void order_bounds(const struct operation *operation, real *x);

#define ARGUMENT(k) (1U << (k))
