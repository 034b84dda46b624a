/* From a reproducer's case file to a C program that needs only OpenCL. */
#pragma once

#include "harness/check/program.h"
#include "harness/repro/failure.h"

struct standalone {
    const struct failing_cell *failure;
    const struct program *program;
    const char *flags;     /* the flag set that the case is checked under */
    const json_t *oracle;  /* the spec of the oracle's job, once that has run; NULL if the case needs none */
    const char *directory; /* for repro.c and its data files */
    double deadline;       /* seconds for a launch; 0 for the default */
};

bool standalone_save(const struct standalone *standalone, struct error *error);
