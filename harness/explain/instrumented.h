/* The jobs that run a case's kernels with a table as one more argument. See source/instrument.h. */
#pragma once

#include "harness/check/chain.h"

/* Rounds any choice of a promoted kernel's operations, and finds the lines that matter. Its spec has "goal",
 * an enum dial_goal. A record has `failures` if rounding all of them, and nothing else, fails the test. */
#define DIAL_JOB "case-dials"
/* Keeps a trace of each stage, as if that were the output of an argument after the last. Its spec has
 * "centre", the share of the range around which work-items are traced. The cell's flags take the place of the
 * file's own relaxing options. */
#define TRACE_JOB "case-trace"

/* The kernels of a test and of its earlier stages are added, once each. */
void add_kernels_of(const struct case_file *file, size_t place, struct strings *kernels);

/* Runs a stage whose earlier stages have run. The results have the test's arguments
 * alone: a table that is an output goes to `*written`. Free the outcome either way. */
bool launch_with_table(struct chain *chain, size_t place, struct ocl_program *built, bool widen,
                       struct launch_argument table, struct launch_outcome *outcome, struct array *written,
                       struct error *error);
/* NULL, with the compiler's first words in the error, if it does not build. */
struct ocl_program *build_instrumented(struct task *task, const char *text, const char *options,
                                       struct error *error);
