/* What can be said about a case file before any device runs it. */
#pragma once

#include "harness/check/program.h"
#include "harness/source/promote.h"

/* Whether its patterns are well formed, and its data files can be read. */
bool validate_header(const struct case_file *file, struct error *error);
/* Whether the header fits the kernels and their oracles. Code with a mistake passes: a driver's log says
 * better what is wrong with it. So does a kernel that cannot be promoted, which stands in for its oracle. */
bool validate_kernels(const struct program *program, struct error *error);
/* Whether the header fits the kernel that is the test's oracle, when that runs in double. */
bool validate_oracle(const struct program *program, const struct case_test *test, struct error *error);
/* See promote. The error also says the way out. */
struct promotion program_promote(const struct program *program, const char *kernel, struct edits *edits,
                                 struct error *error);
/* What the promotion does to a test's kernel, without the text. Nothing, if a reference kernel stands in. */
struct promotion promotion_for(const struct program *program, const struct case_test *test);
/* By test, and for the build of a file without tests: why the device must skip it under these flags, or "".
 */
struct strings skip_reasons(const struct case_file *file, const struct device *device, const char *flags);
