/* What the specification asks of one operation on one device under one flag set. */
#pragma once

#include "harness/base/operation.h"
#include "harness/record/device.h"

struct rules {
    enum limit_kind kind;
    struct bound bound; /* the domain; for LIMIT_ULPS the limit too */
    enum rounding rounding;
    unsigned flush_operands, flush_results; /* bit k: number k may be flushed if subnormal */
    bool edge_cases;                        /* prescribed results are owed */
    bool free_zero_sign;                    /* of operands and results */
    bool positive_zero;                     /* +0 may stand for a result of -0 */
    bool finite_only;                       /* NaN and infinite operands and results are left out */
};

/* `options` as the program is built with. */
struct rules rules_for(const struct operation *operation, const struct device *device, const char *options);
bool rules_equal(const struct rules *a, const struct rules *b);
/* For a record: NAN if there is no limit, or it differs from input to input. */
double rules_limit_ulp(const struct rules *rules);

/* Whether the limit differs from input to input. */
static inline bool rules_vary(const struct rules *rules) {
    return rules->kind == LIMIT_ABSOLUTE || rules->bound.absolute > 0 || rules->bound.ulps_per_argument > 0;
}
