/* Which tests get a row in the table of a large run, so that it fits a page. */
#pragma once

#include "reports/faults/collection.h"
#include "reports/faults/entry.h"

enum { ALL_ROWS_UP_TO = 150 }; /* tests */

/* Starts as {0}. Rows are printed as they come, so each kind has an allowance of its own. */
struct row_choice {
    struct strings faults; /* the ids of those that have a row */
    size_t grave_rows, lesser_rows, further_rows;
    size_t failing_left_out;
};

/* The functions that people ask about most, with blanks between. */
extern const char headline_tests[];

bool member_has_many_tests(const struct member *member);
/* `entries` are the test's, for the flag sets in `keys`. */
bool deserves_row(struct row_choice *choice, struct records test, const struct entry *entries,
                  const struct strings *keys);
