/* Reports on all variants and widths of a test in a few paragraphs: one for each kind of outcome. */
#pragma once

#include "harness/explain/trials.h"

/* Explains every subject that ran, keeps them all in the results, and prints one of each group that has the
 * same causes and conclusion, failures first. Those that add nothing are only counted. */
void report_in_groups(struct trials *trials,
                      void (*explain)(const struct trials *, const json_t *subject, struct explanation *));
