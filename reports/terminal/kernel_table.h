/* The end of `check` on a recording: a row for each of the program's kernels. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* Prints nothing unless some record is of a recorded launch. */
void kernel_table_print(struct table_style style, const struct results *results);
