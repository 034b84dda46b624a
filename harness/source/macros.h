/* The macros that a source expects its build options to define. No OpenCL. */
#pragma once

#include "harness/source/tree.h"

/* Parses it with a guess for each name that nothing declares: float for a type, nothing for a function, and
 * else a number. Adds NAME=GUESS for each to `guesses`. */
enum clang_status tree_parse_guessing(const struct source *source, struct tree *tree, struct strings *guesses,
                                      struct error *error);
