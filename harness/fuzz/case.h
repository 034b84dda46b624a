/* A generated kernel as a case file. */
#pragma once

#include "harness/base/text.h"
#include "harness/fuzz/kernel.h"

/* In every such file. */
#define FUZZ_MARK "Written by clgauge fuzz"

/* With the interpreter's outputs as the expected ones, and no data file. It passes through the directory
 * `scratch`: NULL if that cannot be written. The caller frees the text. */
char *kernel_as_case(const struct fuzz_kernel *kernel, const char *flags, const char *comment,
                     const char *scratch);
