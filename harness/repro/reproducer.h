/* Makes the reproducer of a failing cell: the smallest case file that shows the fault, and its C program. */
#pragma once

#include "harness/repro/failure.h"

enum trial_outcome {
    TRIAL_IMPOSSIBLE, /* the device is not here */
    TRIAL_PASSED,
    TRIAL_FAILED, /* as the cell did */
};

struct reproducer {
    char *directory;  /* where it was made */
    const char *form; /* how the case came about, in words */
    enum trial_outcome trial;
    char *tried_on;       /* the device in words; NULL without a trial */
    char *remark;         /* why a trial passed; NULL if that is not known */
    char *shrinking;      /* how that went, in a sentence or two; NULL if it was not called for */
    const char *flags;    /* to check the case under */
    struct strings files; /* their names */
};

/* Writes repro.cl, repro.c and their data into `directory`, which exists. A user's kernel is shrunk for up to
 * `shrink_seconds`. Free the reproducer either way. */
bool reproducer_write(struct failing_cell *failure, const char *directory, double shrink_seconds,
                      struct reproducer *reproducer, struct error *error);
void reproducer_free(struct reproducer *reproducer);
