/* Tells the recorder of `clgauge repro` which element of a failed problem shows the fault. */
#pragma once

#include "suite/workload/bench.h"

/* For the first problem that fails, while its buffers hold the last run. `first` is the first run's answer.
 */
void testify(struct bench *bench, const struct answer *first, const struct tally *tally);
