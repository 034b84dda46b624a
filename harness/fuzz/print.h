/* A generated kernel as OpenCL C. */
#pragma once

#include "harness/base/text.h"
#include "harness/fuzz/kernel.h"

/* Every name at file scope ends in `suffix`, so that kernels can share a program. The kernel's own is
 * FUZZ_KERNEL and that. The caller frees the text. */
char *kernel_text(const struct fuzz_kernel *kernel, const char *suffix);
/* The caller frees it. */
char *variable_name(const struct fuzz_kernel *kernel, const struct census *census, int variable);

#define FUZZ_KERNEL "fuzz"
