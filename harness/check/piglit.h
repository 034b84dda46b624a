/* Where a file of piglit's means something else than it says. No OpenCL. */
#pragma once

#include "harness/check/program.h"

/* piglit runs a test without local_size in groups of one work-item, and some of its files rely on that. No
 * other test gets a second try, which could hide a race or a driver's fault. */
bool may_mean_groups_of_one(const struct program *program, const struct case_test *test);
