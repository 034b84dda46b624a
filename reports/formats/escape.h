/* Prints text from drivers and users so that it stays text. In every format, control characters and bytes
 * that are not UTF-8 read \xNN. */
#pragma once

#include <stdio.h>

/* For an attribute or an element. Line breaks and tabs are kept. */
void print_xml(FILE *stream, const char *text);
/* For a paragraph, a heading, an item of a list or a cell of a table, in GitHub's dialect. */
void print_markdown(FILE *stream, const char *text);
/* A code span. Not for a table, where a bar would end the cell. */
void print_markdown_code(FILE *stream, const char *text);
/* One field. Text that a spreadsheet would take for a formula gets an apostrophe in front, and so does text
 * that starts with one: dropping the first apostrophe always gives the text back. */
void print_csv(FILE *stream, const char *text);
/* JSON text, unable to end the script element that holds it. */
void print_json_in_html(FILE *stream, const char *json);
