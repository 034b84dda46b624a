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
    /* Asked before each kernel is shrunk. One that is not keeps its record as it is. */
    bool (*may_shrink)(void *context, const struct record *record);
    void *context;
};

/* Sets `signature`, `ingredient` and `shrunk` in the failing records that have no signature yet. */
void triage_failures(const struct triage *triage);
