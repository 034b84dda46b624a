/* A device's failing tests, and which of them fail alike. */
#pragma once

#include "reports/faults/collection.h"

struct failing_test {
    const struct record *sample; /* its plainest failing cell */
    size_t cells, failing;       /* that ran, and that failed */
    size_t model;                /* the place of the first that fails alike, which may be itself */
};

/* With `each_cell`, every failing cell counts as a test. The caller frees the array. */
struct failing_test *failing_tests(const struct member *member, bool each_cell, size_t *count);
