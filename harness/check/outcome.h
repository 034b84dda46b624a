/* From what a test's launches showed to its verdict and its record. */
#pragma once

#include "harness/check/chain.h"
#include "harness/check/distance.h"

struct test_result {
    struct record record;
    bool went_wrong; /* a fault or a mismatch, even if it is expected or the flags allow it */
    bool diverges;   /* some output is not the expected value rounded to its type */
};

/* `in_force` are the cell's flags and the file's own. The job's spec has "oracle", the directory of the
 * oracle's outputs, in "oracle_errors" the tests that have none, and "oracles": see oracles.h. */
struct test_result judge_test(const struct chain *chain, size_t place, const struct launch_outcome *found,
                              const struct strings *names, unsigned in_force);
/* Completes the expectation of an output from what is known of its test's oracle (see oracles.h), which may
 * be NULL. The caller frees its `reach`. */
void add_reach(const json_t *oracle, const struct program *program, size_t place, size_t index,
               struct expectation *expectation);
