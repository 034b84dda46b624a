/* The options that fill a struct request, in groups that commands combine. */
#pragma once

#include "harness/cli/command.h"

extern const struct option device_options[]; /* --device, --timeout and the like */
extern const struct option test_options[];   /* --exclude */
extern const struct option cell_options[];   /* --flags, --depth, --seed and the like */

bool read_seed(void *uint64_field, const char *value, struct error *error);
