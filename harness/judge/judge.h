/* The verdict on the results for one input. Pure: no OpenCL, no I/O. */
#pragma once

#include "harness/base/accepted.h"
#include "harness/judge/rules.h"
#include "harness/oracle/oracle.h"
#include "harness/record/record.h"

/* From the best to the worst. */
enum standing {
    WITHIN_RULES,
    NOT_JUDGED, /* undefined, or outside the domain of the rules */
    TOO_CLOSE,  /* to call with this answer: settle it */
    IN_BREACH,
};

#define NO_FAULT FAILURE_OTHER

struct finding {
    enum standing standing;
    enum failure_kind fault; /* under LIMIT_NONE, FAILURE_NOT_FINITE is within the rules */
    double ulps;             /* NAN if the error is not finite */
    double share;            /* of the limit */
    int result;              /* the one that the finding is about */
    real want;               /* the allowed answer that it was measured from */
    bool alternative;        /* that is one of the function's alternatives */
};

/* Judges by the best of all allowed outcomes. `answer` is for `input`, which is_defined. */
struct finding judge(const struct operation *operation, const struct rules *rules, const struct input *input,
                     const real *got, const struct answer *answer);
/* The same with MPFR's answer, for any input. Never TOO_CLOSE. */
struct finding judge_settled(const struct operation *operation, const struct rules *rules,
                             const struct input *input, const real *got);
/* What is accepted for this result of the operation, as far as that is one range that leaves out `got`. */
struct accepted_range accepted_results(const struct operation *operation, const struct rules *rules,
                                       const struct input *input, int result, real got, real want);
