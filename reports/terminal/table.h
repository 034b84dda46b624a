/* The terminal table: per device a row a test and a column a flag set, then a summary, then the faults. */
#pragma once

#include "reports/terminal/rows.h"
#include "reports/terminal/terminal.h"

/* One device's part, printed test by test. */
struct device_table;

/* `flag_sets` are those of the device's cells. With many tests, only notable ones get a row. */
struct device_table *device_table_open(struct table_style style, const struct results *results,
                                       const struct device *device, const struct strings *flag_sets,
                                       size_t test_count);
/* All records of one test, in any order. */
void device_table_add_test(struct device_table *table, struct records test);
/* Prints the totals by family, and frees the table. */
void device_table_end(struct device_table *table);

void print_device_heading(struct table_style style, const struct device *device);
/* The table of a device whose records are all there. */
void member_print_table(struct table_style style, const struct member *member);
/* A device's faults in full, if they are few or the style is verbose. */
void members_print_failures(struct table_style style, const struct member *members, size_t count);
/* Side by side. With `name_files`, each device is followed by its file. */
void members_print_summary(struct table_style style, const struct member *members, size_t count,
                           bool name_files);
/* The last screen: the faults in short, and a verdict for each device. */
void members_print_verdicts(struct table_style style, const struct member *members, size_t count);

void table_print_driver_errors(struct table_style style, const struct results *results);
/* All that follows the tables of a run. The results have their faults; `path` is their file, or NULL. */
void table_print_ending(struct table_style style, const struct results *results, const char *path);
