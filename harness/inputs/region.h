/* Where a search looks next: a box of inputs, anywhere or about one that did badly. */
#pragma once

#include "harness/inputs/random.h"
#include "harness/inputs/sample.h"

/* The bits of operand k are low[k] and the span[k] - 1 values after it. */
struct region {
    uint64_t low[MAX_OPERANDS], span[MAX_OPERANDS];
};

/* About a sampled input, at any scale. Quick to draw. */
struct region region_sampled(const struct sampler *sampler, struct random *random);
/* About a sampled input, which is first moved to where implementations tend to break. */
struct region region_aimed(const struct sampler *sampler, struct random *random);
/* About `bits`, or about another input with the same result. Its size is drawn from all scales. */
struct region region_near(const struct operation *operation, const uint64_t *bits, struct random *random);

/* Operand k of the input that `key` and `index` pick. The mixing is that of SplitMix64. */
static inline uint64_t region_bits(const struct region *region, int k, uint64_t key, uint64_t index) {
    __extension__ typedef unsigned __int128 wide;
    uint64_t mixed = key + (index * MAX_OPERANDS + (uint64_t)k) * 0x9e3779b97f4a7c15;
    mixed = (mixed ^ mixed >> 30) * 0xbf58476d1ce4e5b9;
    mixed = (mixed ^ mixed >> 27) * 0x94d049bb133111eb;
    return region->low[k] + (uint64_t)((wide)mixed * region->span[k] >> 64);
}
