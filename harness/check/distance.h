/* How far an output buffer is from what was expected. Pure: no OpenCL, no I/O. */
#pragma once

#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"

struct expectation {
    struct array want; /* of the output's type, or double from the oracle */
    bool from_oracle;
    struct tolerance tolerance;
    bool may_flush;              /* zero may stand for a subnormal */
    const struct layout *layout; /* of structs or pixels, whose values have types of their own; or NULL */
    /* For an output without a tolerance: by value, how far the trials of reach_job.c moved it; or NULL. */
    const double *reach;
    bool
        rounds_integers; /* they come from floats, and `want` is no exact answer: so `reach` is their limit */
};

/* The errors cover the elements in which both values are finite. */
struct distance {
    size_t differing; /* from the expected value rounded to the type */
    size_t unlike;    /* of those, with a NaN or an infinity on either side */
    size_t failures;
    size_t finite; /* elements in which both values are */
    size_t worst;  /* a failing element, if there is one */
    double max_ulp, median_ulp, max_relative, max_absolute;
    double normwise;   /* |got - want| / |want| in the 2-norm */
    double limit_used; /* the worst error as a share of the tolerance; NAN without one */
};

/* Whether there is a limit, so that an output without failures has passed. */
bool expectation_binds(const struct expectation *expectation, enum type type);
/* The largest error that counts as rounding in a value of this type, which trials moved by up to `reach`. */
real rounding_limit(enum type type, real want, double reach);
/* The same for one value of an expectation that has a `reach`. */
real value_limit(const struct expectation *expectation, enum type type, size_t index, real want);
struct distance distance_between(struct array got, const struct expectation *expectation);

real array_value(struct array array, size_t index);
/* A copy in another floating type, or in the same type. */
struct array array_converted(struct array array, enum type type);
/* Of the finite values; 0 if there is none. */
real root_mean_square(struct array array);
