/* Where a driver's compiler crashed. That tells one such fault from another, and helps whoever mends it. */
#pragma once

#include "harness/process/task.h"

/* In a worker: from here on, a crash outside a running kernel leaves a line in the driver's output. */
void tell_crash_sites(const struct task *task);
/* From that output, such as "llvm::BasicBlock::splice of libLLVM"; NULL if it has none. The caller frees it.
 */
char *crash_site_in(const char *output);
/* The start of the driver's own line before that, unless it only counts warnings; else NULL. */
const char *last_words_in(const char *output);
