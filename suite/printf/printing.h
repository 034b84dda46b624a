/* What the printf tests share. */
#pragma once

#include "suite/exact/exact.h"

/* Launches so many work-items, and returns their text for the caller to free. */
char *printed_by(struct exact_cell *cell, size_t items, const struct launch_argument *arguments,
                 size_t count);
/* The next line of a text, with its line break, for the caller to free; "" at the end. */
char *take_line(const char **text);
/* Fails the cell for one line. `whole` is a right text for all of the latest launch. Takes over `where`. */
void fail_line(struct exact_cell *cell, const char *got, const char *want, const char *whole, char *where);
/* The `refusal` of a file. */
const char *lacks_printf(const struct exact_cell *first);
