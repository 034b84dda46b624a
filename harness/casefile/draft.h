/* A first header for a source that has none. */
#pragma once

#include "harness/source/source.h"

/* Starts the comment on each guess that the source does not bear out. */
#define DRAFT_MARK "FILL IN"

/* A test for each kernel of a source whose included files are in place. NULL if it has no kernel, or if clang
 * cannot read it. The caller frees it. */
char *draft_header(const char *name, const struct source *source, struct error *error);
