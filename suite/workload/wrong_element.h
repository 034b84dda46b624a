/* Tells the recorder of `clgauge repro` which element of a failed problem shows the fault. */
#pragma once

#include "suite/workload/workload.h"

/* For the first problem that fails. */
void record_wrong_element(const struct problem_run *run, const struct launch_outcome *outcome,
                          const struct judgement *judgement);
