/* Prints the table while a run goes on: each test's row once it and all before it are complete. */
#pragma once

#include "harness/plan/plan.h"
#include "harness/process/progress.h"
#include "reports/terminal/table.h"

struct live_table;

/* `results` is the run's, and may hold records already. All arguments outlive the table. */
struct live_table *live_table_new(const struct results *results, const struct plan *plan,
                                  struct table_style style, struct progress *progress);
/* Takes note of the records that have been appended to the results since the last call. */
void live_table_update(struct live_table *table);
/* Prints the remaining rows, complete or not, and frees the table. Sort the results only after this. */
void live_table_finish(struct live_table *table);
