/* Hard operands for functions of several: each moves the later operands to where the first makes trouble.
 * They use only basic arithmetic, so that every host draws the same inputs. */
#pragma once

#include "harness/base/operation.h"

void aim_sum(const struct operation *operation, struct random *random, real *x);
void aim_product(const struct operation *operation, struct random *random, real *x);
void aim_quotient(const struct operation *operation, struct random *random, real *x);
void aim_fma(const struct operation *operation, struct random *random, real *x);
void aim_alike(const struct operation *operation, struct random *random, real *x);
void aim_remainder(const struct operation *operation, struct random *random, real *x);
void aim_power(const struct operation *operation, struct random *random, real *x);
void aim_scaling(const struct operation *operation, struct random *random, real *x);
void aim_vectors(const struct operation *operation, struct random *random, real *x);
