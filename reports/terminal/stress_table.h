/* The output of `clgauge stress`: for a device, errors by process count, their places, and the diagnosis. */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* The records are in the order in which they were made: a stage's own, then those of its tests. */
void stress_print(struct table_style style, const struct results *results,
                  const struct stress_diagnosis *diagnosis);
static inline void stress_table_print(struct table_style style, const struct results *results,
                                      const json_t *diagnosis) { /* BRIDGE */
    results_bridge((struct results *)results);
    for (size_t i = 0; i < results->head.run.diagnosis_count; i++)
        if (results->head.run.diagnoses[i].device == get_integer(diagnosis, "device"))
            stress_print(style, results, &results->head.run.diagnoses[i]);
}
