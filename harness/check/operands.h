/* From the files and directories that the user named to the cases that can be checked. */
#pragma once

#include "harness/check/plan.h"

/* A bad file gets a message on standard error and counts as refused. So does a kernel without a header, for
 * which a draft goes to standard output. */
void check_add_operands(struct check *check, const struct strings *operands, const struct request *request);
