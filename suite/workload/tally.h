/* The judgement of one cell, gathered over the problems of its variant. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/record/record.h"
#include "suite/workload/bound.h"
#include "suite/workload/problem.h"

/* One result against its limit. */
struct comparison {
    real got, want;
    real error, bound; /* the bound of an exact problem is ignored: it is zero */
    const char *array;
    size_t index;
};

struct tally {
    struct rounding_rules rules;
    json_t *fields; /* of the record; a workload adds its own */
    uint64_t values, failures, kernel_ns, digest;
    double used;                                /* the greatest share of a bound; negative before the first */
    double max_ulp, max_relative, max_absolute; /* from the oracle; negative before the first */
    char *reason;                               /* of the first failure */
    unsigned causes;                            /* what the guards found */
    bool measured;                              /* no limit applies to some of it */
    struct comparison worst;                    /* as the record has it */
};

struct tally tally_new(struct rounding_rules rules);
/* Notes how far a result is from the oracle's, without judging it. */
void tally_distance(struct tally *tally, enum type type, real got, real want);
void tally_compare(struct tally *tally, const struct problem *problem, struct comparison comparison);
/* Both, for an output element whose error is bounded by relative * magnitude + absolute. */
void tally_element(struct tally *tally, const struct problem *problem, const struct answer *answer,
                   size_t array, size_t index, real relative, real absolute);
/* Counts a failure, and takes over `reason`. */
void tally_fail(struct tally *tally, const struct problem *problem, char *reason);
/* Sets the record's `worst`. */
void tally_set_worst(struct tally *tally, const struct problem *problem, enum type type,
                     struct comparison comparison);
/* Completes `fields`. */
enum verdict tally_finish(struct tally *tally);
void tally_free(struct tally *tally);

/* A relative error as "7.9%", or if tiny as "a relative 4e-11". The caller frees it. */
char *relative_words(double relative);
