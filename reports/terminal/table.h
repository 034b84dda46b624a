/* The terminal table: per device a row a test and a column a flag set, then failures, then a summary. */
#pragma once

#include "reports/faults/collection.h"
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
void member_print_failures(struct table_style style, const struct member *member);
/* Side by side. With `name_files`, each device is followed by its file. */
void members_print_summary(struct table_style style, const struct member *members, size_t count,
                           bool name_files);

void table_print_driver_errors(struct table_style style, const struct results *results);
/* These two need sorted results. */
void table_print_failures(struct table_style style, const struct results *results);
void table_print_summary(struct table_style style, const struct results *results);
