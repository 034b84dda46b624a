/* Which kernels are slower beyond noise, when each was timed once on either side. */
#pragma once

#include "reports/diff/diff.h"

/* `timed` holds a CHANGE_SLOWER for every timed cell of one pair, in the order of the cells. Adds those that
 * are. */
void add_slower(struct diff *diff, const struct change *timed, size_t count);
