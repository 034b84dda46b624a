/* What the plan of the exact tests tells their job. */
#pragma once

#include "suite/exact/exact.h"

/* Its spec has "file": the path. */
#define EXACT_JOB "exact"

/* The caller frees it. */
char *exact_test_name(const struct exact_file *file, const struct exact_test *test, enum type type);
struct exact_variants exact_variants_of(const struct exact_test *test);

static inline bool exact_has_width(const struct exact_test *test, int width) {
    return (test->widths ? test->widths : WIDTH(1)) & WIDTH(width);
}
