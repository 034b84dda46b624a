/* Writes a case file that needs nothing but the data files beside it. */
#pragma once

#include "harness/casefile/casefile.h"

/* Starts with its first two members set, at the least. */
struct case_writer {
    const char *directory, *stem; /* of STEM.cl, and of its data files STEM-HASH.bin */
    const char *comment;          /* lines to open the header with; may be NULL */
    const bool *chosen;           /* by test; NULL for all */
    bool lists_all;               /* however long a list is, it needs no data file */

    struct text header; /* as far as it has been written */
    size_t tests_written;
    struct strings data_files; /* their names */
};

/* Any header in the file's source is left out. A further call takes in the tests that were appended since. */
bool case_write(struct case_writer *writer, const struct case_file *file, struct error *error);
/* The writer can then start on another file. */
void case_writer_clear(struct case_writer *writer);

/* Writes DIRECTORY/STEM-HASH.bin, and returns its name or NULL. The caller frees it. */
char *write_data_file(const char *directory, const char *stem, const void *bytes, size_t size,
                      struct error *error);
/* The number of values after which these repeat, if that is at most `most`; else `count`. */
size_t period_of(enum type type, const void *values, size_t count, size_t most);
/* Whether one is a NaN with bits that no text can give. */
bool has_payload(enum type type, const void *values, size_t count);
/* Adds each of the lines behind `prefix`, wrapped, and so that it cannot end a C comment. */
void add_comment(struct text *text, const char *prefix, const char *comment);
