/* The values that stand where a kernel must not read, or has yet to write. */
#pragma once

#include "harness/base/types.h"

/* A tiny poison would vanish in a sum, and a NaN in a comparison: so one of each loud kind. For integer
 * types they are two unlike bit patterns. A minimum ignores both: POISON_LOW is below all ordinary values. */
enum poison { POISON_NAN, POISON_HUGE, POISON_LOW, POISON_COUNT };

uint64_t poison_bits(enum type type, enum poison poison);
