/* The one call of a built-in that a failing record tells of. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/repro/failure.h"

enum { MOST_LANES = 16, MOST_CALL_ARGUMENTS = 4 };

struct call_argument {
    enum type type;
    int width;
    uint64_t values[MOST_LANES]; /* an array of the type */
    bool is_literal;             /* written into the kernel */
};

struct builtin_call {
    const char *spelling; /* as the sweep's kernel has it */
    int width;
    struct call_argument arguments[MOST_CALL_ARGUMENTS];
    int argument_count;
    bool loads_half, stores_half; /* through a pointer, and from or to memory */

    enum type results[2]; /* the returned one, and one through a pointer */
    int result_count, result_width;
    int result, lane; /* the value in question */
    bool has_range;   /* false after a crash or a build error, when the arguments are ones */
    struct accepted_range range;
    char *flags; /* with the -cl-std that the cell had; the caller frees them */
};

bool is_of_builtin(const struct failing_cell *failure);
/* For a cell that is. */
void call_read(const struct failing_cell *failure, struct builtin_call *call);
/* The extensions that the cell's types need, between blanks. The caller frees them. */
char *needed_extensions(const struct failing_cell *failure);
