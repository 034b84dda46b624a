/* The rules by which one cell or one device has changed. */
#pragma once

#include "reports/diff/diff.h"

/* Completes `change`, whose `old` and `new` are set. False if nothing changed. `same_settings`: the two runs
 * have one seed, depth and number of inputs. */
bool compare_cell(struct change *change, bool same_settings, bool strict);
/* Adds a CHANGE_CLAIM for each claim that differs within a pair. */
void compare_claims(struct diff *diff, size_t pair);
/* Adds a CHANGE_SLOWER for each cell of a matched pair that is slower beyond noise. */
void add_slower(struct diff *diff, size_t pair);

/* How a cell's error moved: in ulps, or as a share of a limit of another kind. NAN where unknown. */
struct error_movement {
    double old, new;
    bool in_ulps;
};

struct error_movement error_movement(const struct record *old, const struct record *new);
