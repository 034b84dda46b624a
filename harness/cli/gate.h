/* --baseline and --update-baseline, within a measurement. */
#pragma once

#include "harness/cli/measure.h"
#include "reports/terminal/terminal.h"

struct gate;

/* Checks the options, and reads the baseline. `*gate` stays NULL without --baseline, and then only gate_close
 * may be called. Close it after a failure too. */
bool gate_open(struct gate **gate, const struct measurement *measurement, struct error *error);
/* Notes what was asked for. The plan is still whole, and `results` has its head. */
bool gate_plan(struct gate *gate, struct session *session, const struct results *results,
               const struct plan *plan, struct error *error);
/* Compares the sorted results with the baseline, and sets their marks and their `run.baseline`. */
void gate_compare(struct gate *gate, struct results *results);
void gate_report(const struct gate *gate, struct table_style style, const struct results *results);
/* The exit status of a complete run in which some cell ran. Under --update-baseline it writes the file. */
enum status gate_finish(struct gate *gate, const struct results *results);
/* Whether the comparison found something worse, and that decides the exit status. */
bool gate_has_failed(const struct gate *gate);
void gate_close(struct gate *gate);
