/* Below the table of `check`: how much the sanitizer watched, and why not all. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

void coverage_print(struct table_style style, const struct results *results);
