/* What the tests of the oracle and the judge share: devices described by hand, and one input's verdict. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/sweep/catalog.h"

enum test_device {
    FULL,     /* OpenCL 3.0, every type, with subnormals */
    FLUSHING, /* the same without subnormals */
    OLD,      /* OpenCL 1.2 */
    EMBEDDED, /* the embedded profile, rounding toward zero and without infinities */
};

struct device test_device(enum test_device kind);
/* At the least width that the test has, unless `width` says otherwise. */
struct operation test_operation(const char *test, int width);
/* Numbers are written as strtold reads them, with spaces between. Returns how many there are. */
int read_reals(const char *text, real *values);
struct input input_from(const struct operation *operation, const char *operands);
/* The names of all swept tests that match. They live until the test ends. */
const struct strings *swept_tests(const char *pattern);
