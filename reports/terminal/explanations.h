/* The output of `explain`: a paragraph for each kind of outcome among a test's variants and widths. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* Prints the records from `first` on. Those of one test, device and flag set must stand together. The last of
 * a record's findings is its conclusion in words. */
void explanations_print(struct table_style style, const struct results *results, size_t first);
