/* What changed between two sets of results, whether that is worse, and what could not be compared: the one
 * comparison behind `diff`, --baseline and `report --against`. Pure: no I/O. */
#pragma once

#include "harness/record/results.h"

/* In the order of display. Those up to CHANGE_NOW_SKIPPED are worse. */
enum change_kind {
    CHANGE_DEVICE_GONE,
    CHANGE_NEW_FAILURE,
    CHANGE_WORSE_FAILURE, /* more failures, a larger error, a graver verdict, or a new fault */
    CHANGE_DOUBLED,       /* a measured error */
    CHANGE_UNJUDGED,      /* other bits, and no limit to hold them to */
    CHANGE_CELL_GONE,
    CHANGE_NOW_SKIPPED,
    CHANGE_FIXED,
    CHANGE_OTHER_INPUTS,  /* its numbers count, and cannot be compared */
    CHANGE_OTHER_FAILURE, /* still fails, differently but no worse */
    CHANGE_FLAKY,
    CHANGE_VERDICT, /* between pass and measured, or no longer skipped */
    CHANGE_GREW,    /* the error, within the limit */
    CHANGE_SHRANK,
    CHANGE_BITS, /* other bits, the same worst error */
    CHANGE_CLAIM,
    CHANGE_ENVIRONMENT, /* a variable of the driver's */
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
    const struct device *old_device, *new_device;
    const char *paired_by; /* in words: UUID, model, ... */
    bool borrowed;         /* `old_device` is the partner of another device of this model */
    struct records old_cells, new_cells;
    const struct record **earlier; /* for each of `new_cells`: the same cell of `old_cells`, or NULL */
    bool *superseded; /* for each of `old_cells`: the new results have it, or show that it has gone */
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

enum asking {
    NOT_ASKED_FOR,
    ASKED_FOR,
    ASKED_ELSEWHERE, /* another shard has it, or this command runs its test under other flags or widths */
};

/* Which part of a baseline a run was to repeat. */
struct diff_scope {
    const struct device *present; /* all devices, among which --device chose those of the run */
    size_t present_count;
    const struct strings *selectors; /* of --device */
    size_t unread_files;             /* case files that were asked for and could not be run */
    enum asking (*asking)(const void *context, const struct record *old, int new_device);
    const void *context;
};

struct diff_options {
    bool strict;                    /* a changed bit is worse too */
    bool times;                     /* list kernels that are slower beyond noise */
    struct strings pairs;           /* OLD=NEW, two device selectors each; these come before other pairing */
    const struct diff_scope *scope; /* NULL if the new results should have all of the old */
};

/* It is clean only if nothing is `worse` and nothing `undecided`. */
struct diff {
    const struct results *old, *new;
    struct device_pair *pairs;
    size_t pair_count;
    struct change *changes; /* by pair, kind and cell */
    size_t count;
    enum mark *marks;         /* for each new record. A failure that could not be compared has none */
    size_t worse;             /* changes that are */
    struct strings undecided; /* sentences on what could not be compared, why, and the way out */
    struct strings missing;   /* a sentence for each device or cell that has vanished */
    struct strings notes;     /* the undecided, and sentences that do not count */
    bool incomplete;          /* one of the runs is */
};

/* Both results are sorted, and outlive the diff. Fails only on a bad entry of options->pairs. */
bool diff_compute(struct diff *diff, const struct results *old, const struct results *new,
                  const struct diff_options *options, struct error *error);
/* What changed, by how much and at which input, without the cell's name (see record_title). The caller
 * frees it. */
char *change_text(const struct change *change);
/* Of a cell on both sides: only the figures that moved. */
char *change_figures(const struct change *change);
bool some_cell_ran(const struct results *results);
/* Cells that both sides have. */
size_t diff_compared(const struct diff *diff);
void diff_free(struct diff *diff);
