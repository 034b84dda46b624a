/* What a kernel is made of, in the terms that faults are told apart by. */
#pragma once

#include "harness/fuzz/kernel.h"

/* The rarest thing in a shrunk kernel, such as "a barrier in a loop". NULL if it only stores. The caller
 * frees it. */
char *chief_ingredient(const struct fuzz_kernel *kernel);
/* Takes it out, with its special cases, whose names start with its own. It changes as few values as it can,
 * and the kernel stays defined. False if it had none. */
bool remove_ingredient(struct fuzz_kernel *kernel, const char *ingredient);
