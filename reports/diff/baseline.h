/* Makes a baseline for version control: only what a comparison or a reader needs, and nothing that varies
 * between two runs that agree. */
#pragma once

#include "reports/diff/diff.h"

struct baseline_update {
    const struct results *old, *run;
    const struct diff *diff; /* of those two */
    bool strict;
    /* May be NULL. It changes the mark `flaky` or the `source` of a cell that is written anew. */
    void (*amend)(const void *context, struct record *record);
    const void *context;
    size_t kept; /* set: old cells that the run neither replaces nor shows to be gone */
};

/* The old results with the run's cells in place of their own, in compact form. */
struct results baseline_updated(struct baseline_update *update);
struct results results_compact(const struct results *results);
