/* Below the table of `check`: each output's errors, who agrees bit for bit, chains, and the oracle. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

void agreement_print(struct table_style style, const struct results *results);
