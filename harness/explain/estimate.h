/* How much rounding can move a test's outputs: the same trials and the same limit as in `check`. It is no
 * bound. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"

struct rerun;
struct subject;

struct envelope {
    struct array exact; /* the run in double; without values unless the argument is an output */
    struct array reach; /* doubles: how far each value moved in any trial */
};

/* Starts as {0}. */
struct estimate {
    const struct case_test *test;
    size_t place;
    struct strings builtins; /* the inexact ones that the kernels call */
    bool nudged;             /* there is a floating input to nudge */
    double unit;             /* the unit roundoff of the narrowest floating type */
    /* From estimate_rounding. */
    bool is_ready;
    bool in_double;             /* or else the kernel as it is written stands in */
    struct envelope *envelopes; /* by argument */
    double change;              /* normwise, of the output that nudges of the inputs moved most */
    size_t flips;               /* integer values that a nudge changed */
};

/* Looks at the kernels and arguments of the subject's test and its earlier stages, and begins its estimate.
 */
void survey_stages(struct subject *subject);
/* Asks for the runs of the experiment that completes it, and that experiment. */
void start_estimate(struct subject *subject);
void estimate_rounding(struct subject *subject);
void estimate_free(struct estimate *estimate);

/* How many values of a run are farther from the run in double than rounding can take them. */
size_t values_beyond(const struct estimate *estimate, const struct rerun *run);
/* Whether the run in double gives the values that the header lists, within the tolerance or that limit. */
bool expected_values_fit(const struct subject *subject);
