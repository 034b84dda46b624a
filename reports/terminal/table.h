/* The terminal table: per device a row a test and a column a flag set, then failures, then a summary.
 *
 * Beside the common fields it draws on these, where a record has them:
 *   brief    a few characters to show as the entry, in place of the error
 *   note     a sentence to print under the row
 *   worst    {"args": [...], "got", "want"}, and "where" in words
 *   source   the case file, for the command that reruns it
 */
#pragma once

#include "harness/record/results.h"
#include "reports/terminal/terminal.h"

/* One device's part, printed test by test. */
struct device_table;

/* `flag_sets` are those of the device's cells. With many tests, only notable ones get a row. */
struct device_table *device_table_begin(struct table_style style, const struct results *results,
                                        const json_t *device, const struct strings *flag_sets,
                                        size_t test_count);
/* All records of one test. Reorders the pointers. */
void device_table_add_test(struct device_table *table, const struct record **records, size_t count);
/* Prints the totals by family, and frees the table. */
void device_table_end(struct device_table *table);

void table_print_driver_errors(struct table_style style, const struct results *results);
/* These two need sorted results. */
void table_print_failures(struct table_style style, const struct results *results);
void table_print_summary(struct table_style style, const struct results *results);
