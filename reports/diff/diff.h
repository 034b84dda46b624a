/* What changed between two sets of results, and whether that is worse. Pure: no I/O.
 *
 * A run under --baseline carries the outcome with it: each record's `mark`, and `run.baseline`, which is
 * {"file": PATH, "missing": [a sentence for each device or cell of the baseline that has vanished]}. Such a
 * run is worse if a record's mark is_regression, or `missing` is not empty. */
#pragma once

#include "harness/record/results.h"

/* In the order of display. Those up to CHANGE_NOW_SKIPPED are worse. */
enum change_kind {
    CHANGE_DEVICE_GONE,
    CHANGE_NEW_FAILURE,
    CHANGE_WORSE_FAILURE, /* more failures, a larger error, or a graver verdict */
    CHANGE_DOUBLED,       /* a measured error */
    CHANGE_CELL_GONE,
    CHANGE_NOW_SKIPPED,
    CHANGE_FIXED,
    CHANGE_OTHER_FAILURE, /* still fails, differently but no worse */
    CHANGE_FLAKY,
    CHANGE_VERDICT, /* between pass and measured, or no longer skipped */
    CHANGE_GREW,    /* the error, within the limit */
    CHANGE_SHRANK,
    CHANGE_BITS, /* other bits, the same worst error */
    CHANGE_CLAIM,
    CHANGE_SLOWER,
    CHANGE_UNMATCHED, /* only in the old results, which are not alike enough to expect it in the new */
    CHANGE_CELL_ADDED,
    CHANGE_DEVICE_ADDED,
    CHANGE_KIND_COUNT,
};

struct change_name {
    const char *key;     /* new-failure */
    const char *heading; /* Newly failing */
};

extern const struct change_name change_names[CHANGE_KIND_COUNT];

/* Entries of the two `devices` lists. One of them is NULL for a device without a partner. */
struct device_pair {
    const json_t *old, *new;
    const char *paired_by;      /* in words: UUID, model, ... */
    const char *verdicts_only;  /* NULL, or why errors and bits are not compared: "the seeds differ" */
    size_t compared, unchanged; /* cells on both sides */
};

struct change {
    enum change_kind kind;
    bool worse;                     /* it makes the exit status 1 */
    bool verdicts_only;             /* this cell's numbers were not compared */
    size_t pair;                    /* its place in `pairs` */
    const struct record *old, *new; /* NULL on a side that lacks the cell; both for a device or a claim */
    char *detail;                   /* of a device or a claim; see change_text */
};

/* The record that names a change's cell; NULL for a device or a claim. */
static inline const struct record *change_cell(const struct change *change) {
    return change->new ? change->new : change->old;
}

struct diff_options {
    bool strict;          /* a changed bit is worse too */
    bool times;           /* list kernels that are slower beyond noise */
    struct strings pairs; /* OLD=NEW, two device selectors each; these come before all other pairing */
};

struct diff {
    struct device_pair *pairs;
    size_t pair_count;
    struct change *changes; /* by pair, kind and cell */
    size_t count;
    struct strings notes; /* sentences on what was not compared, and why */
    size_t worse;         /* changes that are */
    bool incomplete;      /* one of the runs is: never call it clean */
};

/* Both results are sorted, and outlive the diff. Fails only on a bad entry of options->pairs. */
bool diff_compute(struct diff *diff, const struct results *old, const struct results *new,
                  const struct diff_options *options, struct error *error);
/* What changed, by how much and at which input, without the cell's name (see record_title). The caller
 * frees it. */
char *change_text(const struct change *change);
/* Cells that both sides have. */
size_t diff_compared(const struct diff *diff);
void diff_free(struct diff *diff);
