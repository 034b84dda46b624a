/* A diff for the terminal, and for scripts. */
#pragma once

#include "reports/diff/diff.h"
#include "reports/terminal/terminal.h"

/* Each pair of devices with its changes by kind, then the notes. Unless verbose, long lists are cut. */
void diff_print(struct table_style style, const struct diff *diff);
/* One line: worse, or not, or not known. */
void diff_print_conclusion(struct table_style style, const struct diff *diff);
/* One JSON document with one change a line. */
void diff_print_json(FILE *stream, const struct diff *diff);
