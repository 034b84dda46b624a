/* Which kernels are slower beyond noise, when each was timed once on either side. */
#pragma once

#include "reports/diff/diff.h"

/* Adds a CHANGE_SLOWER for each such cell of a pair whose cells are matched. */
void add_slower(struct diff *diff, size_t pair);
