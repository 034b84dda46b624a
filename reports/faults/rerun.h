/* The command that runs one cell again. */
#pragma once

#include "harness/record/results.h"

/* As words, quoted for a POSIX shell. */
struct strings rerun_words(const struct results *results, const struct record *record);
/* On one line. The caller frees it. */
char *rerun_command(const struct results *results, const struct record *record);

/* The note of a search that would not find its worst input again by itself. */
#define RIVAL_INPUT_NOTE                                                                                     \
    "The worst input is the one that the search found on the driver that this was compared with."
