/* The exit status of a comparison, for every command that makes one. */
#pragma once

#include "harness/cli/command.h"
#include "reports/diff/diff.h"

/* If not everything could be compared and nothing is worse, it says why on standard error. */
enum status diff_status(const struct diff *diff);
