/* Runs a generated kernel on the host. It gives the one right answer, or the parts that leave the answer
 * open: undefined operations, accesses out of bounds, races, unset memory, divergent barriers and long loops.
 */
#pragma once

#include "harness/fuzz/kernel.h"

struct interpretation {
    bool defined; /* no part offends */
    bool offends[MOST_PARTS], reached[MOST_PARTS];
    struct array outputs[MOST_VARIABLES]; /* without values, but for the outputs that are used */
    struct fuzz_value *watched;           /* by work-item: the first value that it had there, or zeros */
};

/* `watch` is an expression, or 0. */
struct interpretation *interpret(const struct fuzz_kernel *kernel, int watch);
void interpretation_free(struct interpretation *interpretation);

/* Changes or deletes the parts that offend, until none does. */
void make_defined(struct fuzz_kernel *kernel);
/* What an input or an argument holds, or an output at the start. The caller frees its values. */
struct array starting_values(const struct fuzz_kernel *kernel, const struct variable *variable);
