/* The hot loops of a sweep, compiled once for each instruction set and chosen at run time.
 * This directory holds all code that depends on the processor. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "harness/judge/rules.h"

/* In an array of errors, what is not an error. */
#define LEFT_OUT (-1.0F)
#define UNDECIDED (-2.0F)
/* Larger errors stand as this until they are settled. */
#define GREATEST_ERROR 0x1p126F

/* Of an input's place in its block; the lowest coefficient first. */
struct cubic {
    double coefficients[4];
};

/* Counts are multiples of 16. */
struct simd_path {
    const char *name;
    void (*count_up)(uint32_t first, uint32_t *bits, size_t count);
    void (*fill)(float *errors, float error, size_t count);
    /* From F64, F32, I32 or U32. */
    void (*widen)(enum type type, const void *values, double *x, size_t count);
    /* The ulps that `rules` allow each input, or LEFT_OUT. */
    void (*allow)(const struct rules *rules, double *const *x, int operand_count, const double *want,
                  float *allowed, size_t count);
    /* The error of each result that is plainly within what is allowed; UNDECIDED for the others. With
     * `combine`, the worse of that and what `errors` holds. Returns how many are undecided. */
    size_t (*screen)(const struct rules *rules, bool hits_are_edges, enum type type, const void *got,
                     const double *want, const float *allowed, float *errors, bool combine, size_t count);
    /* The same for f32 answers on a curve, within one binade. False unless every result is plainly right. */
    bool (*screen_cubic)(const struct cubic *curve, const float *got, float allowed, float *errors,
                         bool combine, size_t count);
    /* As `screen`, for f64, whose limits are constant. `want` is PAIR_ARRAYS arrays. */
    size_t (*screen_pairs)(const struct rules *rules, double *const *x, int operand_count, const double *got,
                           double *const *want, float *errors, bool combine, size_t count);
    float (*greatest)(const float *errors, size_t count);
    size_t (*count_above)(const float *errors, float edge, size_t count);
    /* digest_values for at most 4096 f32; here any count will do. */
    uint64_t (*digest)(const uint32_t *bits, size_t count, uint64_t seed);
};

/* The paths that this processor can run, best first, up to a NULL. */
const struct simd_path *const *simd_paths(void);
/* The best one, or the one that $CLGAUGE_SIMD names: avx512, avx2 or portable. */
const struct simd_path *simd_path(void);

/* A function on `count` inputs. Operands and results are doubles, integers too. A result for f32 is one
 * array, good to FAST_SLACK. One for f64 is (high + low) * 2^exponent in three arrays, good to PAIR_SLACK. */
enum { PAIR_ARRAYS = 3 };
struct vector_oracle {
    const struct simd_path *path;
    const char *name;
    enum type type;
    void (*run)(double *const *x, double *const *y, size_t count);
};

/* On simd_path(). NULL unless there is one for the operation's type, under the name in its `fast`. */
const struct vector_oracle *vector_oracle_for(const struct operation *operation);

extern const struct simd_path simd_avx512, simd_avx2, simd_portable;
