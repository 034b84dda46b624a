/* The values that stand where a kernel must not read, or has yet to write. */
#pragma once

#include "harness/base/types.h"

/* A tiny poison would vanish in a sum, and a NaN in a comparison: so one of each loud kind. For integer
 * types they are two unlike bit patterns. A minimum ignores both: POISON_LOW is below all ordinary values. */
enum poison { POISON_NAN, POISON_HUGE, POISON_LOW, POISON_COUNT };

uint64_t poison_bits(enum type type, enum poison poison);
/* Each argument's guard zones have bits of their own, so that they show when they are copied into another's
 * zones, and do not look unwritten in an output. Their NaN is a signalling one, which changes under += 1. */
uint64_t zone_poison_bits(enum type type, size_t argument, enum poison poison);
