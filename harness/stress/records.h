/* A device's stages as records, and its diagnosis as an entry of run.diagnoses. */
#pragma once

#include "harness/record/results.h"
#include "harness/stress/ramp.h"

void stress_add_results(struct results *results, const struct ramp *ramp, const char *flags);
