/* --baseline and --update-baseline, within a measurement. */
#pragma once

#include "harness/cli/measure.h"
#include "reports/diff/baseline.h"
#include "reports/terminal/terminal.h"

/* Checks the options, and reads the baseline if there is one. Free it either way. */
bool gate_load(struct baseline *baseline, const struct measurement *measurement, struct error *error);
/* Pairs the devices, and finds the cells that were asked for but are not in the plan, which is still whole.
 */
void gate_bind(struct baseline *baseline, const struct measurement *measurement,
               const struct session *session, const struct results *results, const struct plan *plan);
/* These two take a concluded baseline. */
void gate_print(struct table_style style, const struct baseline *baseline, const struct results *results);
enum status gate_update(const struct baseline *baseline, const struct measurement *measurement,
                        const struct results *results);
