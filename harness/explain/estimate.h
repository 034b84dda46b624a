/* How much rounding can move a test's outputs, found by nudging the oracle's inputs. It is no bound. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"
#include "harness/explain/engine.h"

struct envelope {
    struct array exact; /* the run in double; without values unless the argument is an output */
    double *reach;      /* how far each value moved under any nudge */
};

struct estimate {
    const struct case_file *file;
    size_t place;
    uint64_t seed;
    struct strings builtins; /* the inexact ones that the kernels call */
    bool nudged;             /* there is a floating input to nudge */
    double unit;             /* the unit roundoff of the narrowest floating type */
    double terms;            /* inputs to one output: how long a sum might be */
    bool is_possible;
    struct error obstacle; /* why there are no envelopes */
    /* From estimate_by_nudges. */
    struct envelope *envelopes; /* by argument */
    double change;              /* normwise, of the output that input nudges moved most */
    size_t flips;               /* integer values that a nudge changed */
};

struct estimate *estimate_new(const struct subject *subject);
/* The experiment that completes the subject's estimate. */
void estimate_by_nudges(struct subject *subject);
/* Takes NULL. */
void estimate_free(struct estimate *estimate);

static inline bool estimate_is_ready(const struct estimate *estimate) {
    return estimate && estimate->envelopes;
}

/* What counts as rounding. */
struct rounding_allowance {
    double factor;             /* so many times the estimate */
    const struct rerun *plain; /* if not NULL, its errors too */
    bool any_order;            /* sums in any order */
    bool flushes;              /* subnormals becoming zero */
};

/* How many values of a run whose outputs were kept are farther from the run in double than that. */
size_t values_beyond(const struct estimate *estimate, const struct rerun *run,
                     struct rounding_allowance allowance);
/* Whether the run in double gives the values that the header lists, within the tolerance or the allowance. */
bool expected_values_fit(const struct estimate *estimate, struct rounding_allowance allowance);
