/* Judges a run by what changed against earlier results, cell by cell, by the rules of `diff`. */
#pragma once

#include "reports/diff/diff.h"

/* What the baseline holds for one pair of `diff`. */
struct counterpart {
    struct records records;
    bool borrowed; /* the entry is another device's of the same model */
};

struct baseline {
    const char *path;
    bool strict;
    struct results results;
    /* A pair for each device of the run, in its order, with `old` NULL if the baseline lacks it; then one for
     * each absent device. The changes are complete after baseline_conclude. */
    struct diff diff;
    struct counterpart *counterparts; /* by device of the run */
    size_t device_count;
};

/* With `may_be_absent`, a file that does not exist is an empty baseline. Free it either way. */
bool baseline_load(struct baseline *baseline, const char *path, bool may_be_absent, struct error *error);
/* Pairs the devices. `found` lists all that are present, and `selectors` chose the run's among them. */
void baseline_bind(struct baseline *baseline, const struct results *run, json_t *found,
                   const struct strings *selectors);
/* Notes that the run should have had this cell of counterparts[device], and does not. */
void baseline_add_vanished(struct baseline *baseline, size_t device, const struct record *record);
enum mark baseline_mark(const struct baseline *baseline, const struct record *record);
/* Collects the changes of the sorted and marked run, and sets its `run.baseline`. */
void baseline_conclude(struct baseline *baseline, struct results *run);
void baseline_free(struct baseline *baseline);

/* The compact form of the concluded baseline with the run's cells in place of its own. Cells of tests for
 * which `is_flaky`, which may be NULL, get that mark. */
struct results baseline_updated(const struct baseline *baseline, const struct results *run,
                                bool (*is_flaky)(const char *test, const void *context), const void *context);
/* The same for results alone. */
struct results results_compact(const struct results *results);
