/* The exit status of a comparison, for every command that makes one. */
#pragma once

#include "harness/cli/command.h"
#include "reports/diff/diff.h"

/* Says on standard error what could not be compared. */
enum status diff_undecided(const struct diff *diff);
/* What is worse comes before what is undecided. */
enum status diff_status(const struct diff *diff);
