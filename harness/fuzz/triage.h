/* Gives each failing generated kernel its fault, and each fault a shrunk case.
 *
 * Shrinking one kernel costs as much as trying a hundred. So a failure joins a fault that is known if the
 * driver says the same of it, or if it goes away once that fault's ingredient is taken out. Only the others
 * are shrunk. */
#pragma once

#include "harness/process/session.h"
#include "harness/record/results.h"

struct triage {
    struct session *session;
    struct results *results;
    double deadline; /* by now(). No trial starts after it, and a kernel that is not shrunk by then stays
                        whole */
    void (*announce)(void *context, const struct record *record); /* before each kernel is shrunk */
    void *context;
};

/* Sets `signature`, `ingredient` and `shrunk` in the failing records whose fault has no case yet. Returns how
 * many of those are left. */
size_t triage_failures(const struct triage *triage);
