/* The output of `clgauge devices`. */
#pragma once

#include "reports/results.h"

void device_list_print(const struct results *results, FILE *stream);
