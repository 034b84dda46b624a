/* The output of `clgauge devices`. */
#pragma once

#include "reports/terminal/table.h"

/* The records, if any, are those of the probes, sorted. */
void device_list_print(const struct results *results, FILE *stream);
void device_list_print_json(const struct results *results, FILE *stream);
/* A line for each query that a device owed and failed. */
void member_print_failed_queries(struct table_style style, const struct member *member, int indent);
