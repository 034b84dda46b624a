/* How much rounding can move a test's outputs, found by nudging the oracle's inputs. An estimate, no bound.
 */
#pragma once

#include "harness/casefile/data.h"
#include "harness/check/lab.h"

struct envelope {
    struct array exact; /* the run in double; without values unless the argument is an output */
    double *reach;      /* how far each value moved under any nudge */
};

struct estimate {
    bool available;
    struct error obstacle; /* if not: why */
    const struct case_file *file;
    size_t place;
    uint64_t seed;
    struct envelope *envelopes; /* by argument */
    struct strings builtins;    /* the inexact ones that the kernels call */
    bool nudged;                /* there was a floating input to nudge */
    double unit;                /* the unit roundoff of the narrowest floating type */
    double change;              /* normwise, of the output that input nudges moved most */
    size_t flips;               /* integer values that a nudge changed */
    double terms;               /* inputs to one output: how long a sum might be */
};

struct estimate estimate_rounding(struct lab *lab, size_t place);
void estimate_free(struct estimate *estimate);

struct yardstick {
    double factor;       /* how many times the estimate still counts as rounding */
    struct sample plain; /* if it ran, its errors count as rounding */
    bool any_order;      /* allow for sums in any order */
    bool flushes;        /* allow for subnormals becoming zero */
};

/* How many values of a sample whose outputs were kept are farther from the run in double than that. */
size_t values_beyond(const struct estimate *estimate, struct sample sample, struct yardstick yardstick);
/* Whether the run in double gives the values that the header lists, within the tolerance or within rounding.
 */
bool expected_values_fit(const struct estimate *estimate, struct yardstick yardstick);
