/* A header to start from, for a .cl file that has none. */
#pragma once

#include "harness/source/signature.h"

/* One test a kernel, with guessed sizes and data. The caller frees it. */
char *draft_header(const char *name, const struct signatures *signatures, const char *text);
