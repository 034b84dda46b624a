/* How much rounding can move a test's outputs, found by nudging the oracle's inputs. It is no bound. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"

struct rerun;
struct subject;

struct envelope {
    struct array exact; /* the run in double; without values unless the argument is an output */
    double *reach;      /* how far each value moved under any nudge */
};

/* Starts as {0}. */
struct estimate {
    const struct case_test *test;
    size_t place;
    struct strings builtins; /* the inexact ones that the kernels call */
    bool nudged;             /* there is a floating input to nudge */
    double unit;             /* the unit roundoff of the narrowest floating type */
    double terms;            /* inputs to one output: how long a sum might be */
    /* From estimate_by_nudges. */
    bool is_ready;
    struct envelope *envelopes; /* by argument */
    double change;              /* normwise, of the output that input nudges moved most */
    size_t flips;               /* integer values that a nudge changed */
};

/* Looks at the kernels and arguments of the subject's test and its earlier stages, and begins its estimate.
 */
void survey_stages(struct subject *subject);
/* The experiment that completes it. */
void estimate_by_nudges(struct subject *subject);
void estimate_free(struct estimate *estimate);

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
bool expected_values_fit(const struct subject *subject, struct rounding_allowance allowance);
