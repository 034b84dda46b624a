/* The output of `clgauge stress`: for a device, errors by process count, their places, and the diagnosis. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* The record that tells how the processes of a stage fared. Those of its tests follow it. */
#define STAGE_TEST "stress/processes/u32"

/* `diagnosis` is an entry of run.diagnoses. The records are in the order in which they were made. */
void stress_table_print(struct table_style style, const struct results *results, const json_t *diagnosis);
