/* The output of `clgauge stress`: for a device, errors by process count, their places, and the diagnosis. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* The records are in the order in which they were made: a stage's own, then those of its tests. */
void stress_print(struct table_style style, const struct results *results,
                  const struct stress_diagnosis *diagnosis);
