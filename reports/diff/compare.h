/* The rules by which one cell or one device has changed: what `diff` and --baseline share. */
#pragma once

#include "reports/diff/diff.h"

/* Completes `change`, whose `old`, `new` and `verdicts_only` are set. False if nothing changed. */
bool compare_cell(struct change *change, bool strict);
/* Whether the kernel or the inputs of a cell are not what they were. */
bool stimulus_differs(const struct record *old, const struct record *new);
/* Adds a CHANGE_CLAIM for each claim that differs within a pair. */
void compare_claims(struct diff *diff, size_t pair);
/* Adds a CHANGE_DEVICE_GONE, which quotes the drivers that failed to load. */
void add_device_gone(struct diff *diff, size_t pair, const json_t *driver_errors);

/* Compares two cells of a pair, counts them, and adds the change if there is one. Returns whether their
 * numbers were left out only because their stimulus differs. */
bool diff_add_cells(struct diff *diff, size_t pair, const struct record *old, const struct record *new,
                    bool strict);
/* Sorts the changes, counts the worse ones, and notes the cells whose stimulus differed. */
void diff_conclude(struct diff *diff, size_t other_stimulus);

/* How a cell's error moved: in ulps, or as a share of a limit of another kind. NAN where unknown. */
struct movement {
    double old, new;
    bool in_ulps;
};

struct movement error_movement(const struct record *old, const struct record *new);
