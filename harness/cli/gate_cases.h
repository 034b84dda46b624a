/* Which of a baseline's case files a `check` was asked to run, however the paths are spelt. */
#pragma once

#include "harness/record/results.h"

/* The `source` values of the baseline that lie within the operands, or did before their folder moved. */
struct strings cases_asked_for(const struct results *baseline, const char *baseline_path,
                               const struct results *run, const struct strings *operands);
/* How a baseline names a checked file: from its own folder if the file lies there, else from the working
 * directory if it lies there. The caller frees it. */
char *case_spelling(const char *source, const char *baseline_path);
