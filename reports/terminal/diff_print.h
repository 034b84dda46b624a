/* A diff for the terminal, and for scripts. */
#pragma once

#include "reports/diff/diff.h"
#include "reports/terminal/terminal.h"

/* The verdict; for each pair of devices its new and fixed faults and its drift; the notes. Nothing if there
 * is nothing to say but the verdict. */
void diff_print(struct table_style style, const struct diff *diff);
/* The verdict, to end with. */
void diff_print_conclusion(struct table_style style, const struct diff *diff);
/* One JSON document with one change a line. */
void diff_print_json(FILE *stream, const struct diff *diff);
