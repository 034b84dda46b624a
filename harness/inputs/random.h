/* Seeded random numbers, addressable by index: the same on every machine and thread count. */
#pragma once

#include <stdint.h>
#include <string.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

/* The draws that belong to one item, such as one input of one test. */
struct random {
    uint64_t key, counter;
};

/* A seed of its own for each name. */
static inline uint64_t random_seed_for(uint64_t seed, const char *name) {
    return XXH3_64bits_withSeed(name, strlen(name), seed);
}

static inline struct random random_at(uint64_t seed, uint64_t index) {
    return (struct random){.key = XXH3_64bits_withSeed(&index, sizeof index, seed)};
}

static inline uint64_t random_bits(struct random *random) {
    random->counter++;
    return XXH3_64bits_withSeed(&random->counter, sizeof random->counter, random->key);
}

/* In [0, count), for a count below 2^32. */
static inline uint32_t random_below(struct random *random, uint64_t count) {
    return (uint32_t)((random_bits(random) >> 32) * count >> 32);
}

/* In [low, high]. */
static inline int random_between(struct random *random, int low, int high) {
    return low + (int)random_below(random, (uint64_t)((int64_t)high - low + 1));
}

/* In [low, high), evenly. */
static inline double random_uniform(struct random *random, double low, double high) {
    return low + (high - low) * ((double)(random_bits(random) >> 11) * 0x1p-53);
}
