/* The stress tests, and what each must give: computed on the host. Pure. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "harness/record/device.h"

enum stress_test { STRESS_INTEGER, STRESS_F32, STRESS_F64, STRESS_LOCAL, STRESS_MEMORY, STRESS_TESTS };

enum {
    CHAINS = STRESS_MEMORY, /* the tests before it are the chains of kernels/stress/compute.cl */
    CHAIN_PERIOD = 251,     /* prime, so that every lane of a device meets every start value */
    MOST_GROUP = 256,
    LOCAL_ROWS = 8,
    COLUMNS = 1024,
    TILE_ROWS = 32,
    TILE_BYTES = COLUMNS * TILE_ROWS * 4, /* a block is a whole number of tiles */
    SLOTS = 16,
    PATTERN_KINDS = 7,
};

struct stress_test_info {
    const char *name;
    const char *kernel;
    enum type type;
    /* One step of `count` chains. */
    void (*step)(uint32_t *s, uint32_t *t, size_t count, uint32_t step);
};

extern const struct stress_test_info stress_tests[STRESS_TESTS];

/* Why the device cannot run a test; NULL if it can. */
const char *stress_refusal(const struct device *device, enum stress_test test);
/* Replaces up to MOST_GROUP start values with the chains' results. */
void chain_results(enum stress_test test, uint32_t *values, size_t count, uint32_t steps);

/* The contents of a block of memory. */
struct memory_pattern {
    const char *name;
    uint32_t first_row[COLUMNS], stride;
    uint64_t draw; /* random bits that belong to it */
};

/* Successive numbers go through the kinds of pattern. The random ones differ by seed and number. */
void pattern_make(struct memory_pattern *pattern, uint64_t seed, uint64_t number);
/* Modulo 2^32. */
uint32_t pattern_column_sum(const struct memory_pattern *pattern, size_t column, size_t rows);

static inline uint32_t pattern_word(const struct memory_pattern *pattern, size_t index) {
    return pattern->first_row[index % COLUMNS] + (uint32_t)(index / COLUMNS) * pattern->stride;
}
