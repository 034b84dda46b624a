/* The command that runs one cell again. */
#pragma once

#include "harness/record/results.h"

/* As words, quoted for a POSIX shell. */
struct strings rerun_words(const struct results *results, const struct record *record);
