/* The output of `clgauge devices`. */
#pragma once

#include "reports/results.h"

/* The records, if any, are those of the probes, sorted. */
void device_list_print(const struct results *results, FILE *stream);
void device_list_print_json(const struct results *results, FILE *stream);
