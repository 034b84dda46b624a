/* What a user's kernel writes with printf, against what its test expects. */
#pragma once

#include "harness/check/program.h"
#include "harness/process/printed.h"

enum printing printing_of(const struct program *program, const struct case_test *test);
/* How the text misses the test's expect_printf; NULL if it does not. The caller frees it. */
char *printed_mismatch(const struct program *program, const struct case_test *test, const char *printed);
/* A sentence on a text that the test says nothing about; NULL if there is none. The caller frees it. */
char *printed_remark(const struct case_test *test, const char *printed);
