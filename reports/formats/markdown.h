/* The parts of the Markdown report. */
#pragma once

#include "reports/formats/report.h"

/* The devices that get a column: all but those with the same bits as an earlier one. */
struct sheet {
    FILE *stream;
    const struct report *report;
    const struct member **members;
    size_t count;
};

/* A table's heading: `corner`, then the devices. */
void markdown_head(const struct sheet *sheet, const char *corner);
/* One cell of a row, with the bar before it. */
void markdown_cell(const struct sheet *sheet, const char *text, bool strong);
/* Markup around text. */
void markdown_between(const struct sheet *sheet, const char *before, const char *text, const char *after);

/* Observed against claimed, then the worst errors. */
void markdown_print_measurements(const struct sheet *sheet);
void markdown_print_failures(const struct sheet *sheet);
