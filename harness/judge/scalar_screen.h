/* The screen for operations without a vector oracle: an answer, prepared once, that accepts the plainly right
 * results of every cell with a few operations in double. Pure. */
#pragma once

#include "harness/judge/rules.h"
#include "harness/oracle/oracle.h"

struct prepared_answer {
    double least, most; /* magnitudes of the operands; `most` is infinite for a NaN too */
    bool ordinary;      /* no result is prescribed for such operands */
    struct prepared_result {
        bool certain, finite; /* `bits` are right under every rule that rounds to nearest */
        uint64_t bits;
        double high, low, per_ulp; /* per_ulp is 0 unless the answer lies well inside an ordinary binade */
    } results[MAX_RESULTS];
};

void prepare_answer(const struct operation *operation, const struct input *input, const struct answer *answer,
                    struct prepared_answer *prepared);
/* The error in ulps if the results, given as bits, are plainly within rules that round to nearest; else NAN.
 */
double screened_error(const struct operation *operation, const struct rules *rules,
                      const struct prepared_answer *prepared, const uint64_t *got);
