/* From what a test's launches showed to its verdict and its record. */
#pragma once

#include "harness/check/chain.h"

struct outcome_of_test {
    enum verdict verdict;
    char *reason; /* may be NULL */
    json_t *fields;
    bool diverges; /* some output is not the expected value rounded to its type */
};

/* `flags` are the cell's, and `in_force` includes the file's own. The job's spec has "oracle", the directory
 * of the oracle's outputs, and in "oracle_errors" the tests that have none. */
struct outcome_of_test judge_test(const struct chain *chain, size_t place, const struct launch_outcome *found,
                                  const struct strings *names, unsigned in_force);
void outcome_of_test_free(struct outcome_of_test *outcome);
/* "4 ulp", "1e-05 rel" or "0.5"; "" for none. The caller frees it. */
char *tolerance_text(struct tolerance tolerance);
