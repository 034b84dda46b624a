/* Parts of a record, for writers that want them of every record. Parsing all of 10^5 records again would take
 * seconds, so these look at the record's line first, and parse no more of it than they must. */
#pragma once

#include "harness/record/results.h"

/* The worst case, in the strings of the record; "" where it has none. */
struct worst_case {
    char *arguments; /* with blanks between */
    char *got, *want, *where;
};

/* As record_field, and faster for a field that few records have. */
json_t *excerpt_rare_field(const struct record *record, const char *key);
struct worst_case excerpt_worst(const struct record *record);
void worst_case_free(struct worst_case *worst);

/* The caller frees these three. */

/* "input X, got Y, want Z", or "". */
char *excerpt_worst_text(const struct record *record);
/* As limit_text. */
char *excerpt_limit(const struct record *record);
/* The command that reruns the cell, on one line. */
char *excerpt_command(const struct results *results, const struct record *record);

/* As rerun_words. */
struct strings excerpt_rerun(const struct results *results, const struct record *record);
