/* The judgement of one cell, gathered over the problems of its variant. */
#pragma once

#include "harness/record/record.h"
#include "suite/workload/bound.h"
#include "suite/workload/problem.h"

/* One result against its limit. */
struct bounded_result {
    real got, want;
    real error, bound; /* the bound of an exact problem is ignored: it is zero */
    const char *array;
    size_t index;
};

struct judgement {
    struct rounding_rules rules;
    /* `limit_used` is the greatest share of a bound, and `reason` is the first failure's. */
    struct record record;
    struct workload_details *figures; /* the record's; a workload adds its own */
    uint64_t digest;
    unsigned causes;             /* what the guards found */
    bool measured;               /* no limit applies to some of it */
    struct bounded_result worst; /* as the record has it */
};

struct judgement judgement_new(struct rounding_rules rules);
/* Notes how far a result is from the oracle's, without judging it. */
void judgement_distance(struct judgement *judgement, enum type type, real got, real want);
void judgement_compare(struct judgement *judgement, const struct problem *problem,
                       struct bounded_result result);
/* Both, for an output element whose error is bounded by relative * magnitude + absolute. */
void judgement_element(struct judgement *judgement, const struct problem *problem,
                       const struct launch_results *answer, size_t array, size_t index, real relative,
                       real absolute);
/* Counts a failure, and takes over `reason`. */
void judgement_fail(struct judgement *judgement, const struct problem *problem, char *reason);
/* Counts a failure that is no matter of values. */
void judgement_fault(struct judgement *judgement, const struct problem *problem, enum cause cause,
                     const char *words);
/* Sets the record's `worst`. */
void judgement_set_worst(struct judgement *judgement, const struct problem *problem, enum type type,
                         struct bounded_result result);
/* Completes the record. */
void judgement_finish(struct judgement *judgement);

/* A relative error as "7.9%", or if tiny as "a relative 4e-11". The caller frees it. */
char *relative_words(double relative);
