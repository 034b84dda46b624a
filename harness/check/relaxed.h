/* A test that fails only under the relaxing flags of its own build_options. */
#pragma once

#include "harness/check/program.h"
#include "harness/record/record.h"

/* The file's own options that permit another answer, between blanks; "" for none. The caller frees it. */
char *own_licences(const struct case_file *file);
/* For the record of a test that is right without them: says so, and names the lines that count on NaNs and
 * infinities. An error that may be mere rounding gets no cause. */
void blame_own_licences(struct record *record, const struct program *program, const char *kernel);
