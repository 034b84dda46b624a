/* A test of a case file as a launch. */
#pragma once

#include "harness/check/chain.h"

/* It owns what the description points to. */
struct test_launch {
    struct launch_description description;
    struct launch_argument *arguments;
    struct array *inputs; /* by argument; without values for an output, local memory or a null pointer */
    struct strings names; /* by argument */
};

/* Describes a test whose earlier stages have run. With `widen`, floating arguments take the type of the
 * kernel's parameter if it is a reference kernel, and else double. Free the launch either way. */
bool chain_describe(struct chain *chain, size_t place, struct ocl_program *built, const char *kernel,
                    bool widen, struct test_launch *launch, struct error *error);
void test_launch_free(struct test_launch *launch);

/* An image argument, with the access that the kernel has to it. */
struct image test_image(const struct program *program, const struct case_test *test, size_t index);
/* Whether the kernel may leave values that nothing has set. */
bool may_stay_unwritten(const struct argument *given);
/* Why the device cannot have the images of a test or its earlier stages; NULL if it can. The caller frees it.
 */
char *test_refusal(const struct chain *chain, size_t place);
/* Whether the device has room for the local memory of the test's kernel in `built`, and of its arguments. */
bool local_memory_fits(const struct chain *chain, const struct case_test *test, struct ocl_program *built,
                       bool widen);
/* How many values differ in their bits from the test's arg_recorded lines; SIZE_MAX if it has none. */
size_t recorded_misses(const struct chain *chain, size_t place, const struct launch_outcome *found);
