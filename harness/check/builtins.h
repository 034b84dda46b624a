/* The built-in functions of a program whose results devices may round differently. No OpenCL. */
#pragma once

#include <stdint.h>

#include "harness/check/program.h"

/* Whether the specification leaves a function's accuracy to the device, or nearly so. */
bool is_unbounded_builtin(const char *name);
/* Adds the inexact ones that a kernel calls, once each; if it cannot be promoted, those of the whole file. */
void add_inexact_builtins(const struct program *program, const char *kernel, struct strings *names);
/* The promoted `text`, in which each call of one is off by about what the specification allows a type with
 * this `precision`, up or down by the seed. Lines stay where they are. */
char *with_nudged_builtins(const char *text, int precision, uint64_t seed);
