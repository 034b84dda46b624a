/* What can be said about a case file before any device runs it. */
#pragma once

#include "harness/check/program.h"

/* Whether the header fits the kernels, its data files can be read, and its oracles can be had. */
bool program_vet(const struct program *program, struct error *error);
/* Whether this test and its earlier stages can run in double. */
bool test_can_be_promoted(const struct program *program, size_t place, struct error *error);
/* Why the device must skip a test under these flags; NULL if it can run. `place` is past the end for a file
 * without tests. The caller frees it. */
char *skip_reason(const struct case_file *file, size_t place, const struct device *device, const char *flags);
