/* The folded form of a large compact file. Cells of one test and variant that differ in nothing but flags,
 * width and stimulus share a line, in which those three are lists: `flags` holds keys of `run.flag_names`,
 * and `stimulus` has an entry for each width. */
#pragma once

#include "harness/record/results.h"

/* Fewer cells are written one a line, which is simpler to edit and to script. */
enum { FOLD_FROM = 1000 };

/* For sorted results. What it returns is only good for printing, and of its head only `flag_names` is set. */
struct results results_folded(const struct results *results);
/* Replaces each folded record of a file that was just read by its cells, unsorted. */
bool results_unfold(struct results *results, struct error *error);
