/* What a run of generated kernels tried, by kind. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* A table for each device of sorted results. */
void print_fuzz_tables(struct table_style style, const struct results *results);
