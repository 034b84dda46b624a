/* Text for a terminal of 100 columns. Whatever drivers and users wrote is made harmless on the way out. */
#pragma once

#include <stdio.h>

#include "harness/base/text.h"

enum { PAGE_WIDTH = 100 };

struct table_style {
    FILE *stream;
    bool colour, verbose;
};

enum ink { INK_PLAIN, INK_BOLD, INK_FAINT, INK_RED, INK_YELLOW, INK_GREEN };

/* Colour only on a terminal, and not under NO_COLOR. */
struct table_style table_style_for(FILE *stream, bool verbose);
/* Columns that `text` takes. */
int text_columns(const char *text);
/* Pads like printf's %*s: a negative width aligns left. Longer text is not cut. */
void print_padded(struct table_style style, enum ink ink, int width, const char *text);
/* The same, and frees `text`. */
void print_padded_owned(struct table_style style, enum ink ink, int width, char *text);
/* At most `room` columns of it, with ... for the rest. Returns the columns that it took. */
int print_cut(struct table_style style, enum ink ink, int room, const char *text);
/* The first column of a row. A longer name gets a line to itself. */
void print_row_name(struct table_style style, enum ink ink, int width, const char *name);
/* Breaks lines at blanks; those after the first start at column `hanging`. Ends the line. */
void print_wrapped(struct table_style style, enum ink ink, int indent, int hanging, const char *text);
/* The same, and frees `text`. */
void print_owned(struct table_style style, enum ink ink, int indent, int hanging, char *text);
