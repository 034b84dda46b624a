/* The built-in functions of a program whose results devices may round differently. No OpenCL. */
#pragma once

#include "harness/check/program.h"

/* Whether the specification leaves a function's accuracy to the device, or nearly so. */
bool is_unbounded_builtin(const char *name);
/* Whether it permits an error at all, sqrt aside. */
bool is_inexact_builtin(const char *name);
/* Adds the inexact ones that a kernel calls, once each; without clang, those of the whole file. */
void add_inexact_builtins(const struct program *program, const char *kernel, struct strings *names);
/* Whether it, or a function that it calls, has such a word; without clang, whether the file has. */
bool kernel_has_word(const struct program *program, const char *kernel, bool (*wanted)(const char *));
/* Whether its work-items may work together, by local memory, a barrier or an atomic function. */
bool kernel_cooperates(const struct program *program, const char *kernel);
/* Whether it reads images with a linear filter or normalized coordinates, for which OpenCL sets no precision.
 */
bool samples_inexactly(const struct program *program, const struct case_test *test);
/* Whether it calls a sub-group function. Its results may then depend on their size, which the device chooses.
 */
bool kernel_has_sub_groups(const struct program *program, const char *kernel);
/* Whether it uses the value that an atomic counter returns, as in out[atomic_inc(count)] = x. */
bool kernel_draws_tickets(const struct program *program, const char *kernel);
/* Whether it reads images, and the program has none of the kinds that kernels/check/sanitizer.cl lacks. */
bool reads_plain_images(const struct program *program, const struct case_test *test);
/* Whether it has samplers, and all of them have CLK_ADDRESS_NONE. */
bool samples_unclamped(const struct program *program, const struct case_test *test);
/* These two are false without clang. */
bool helper_has_barrier(const struct program *program, const char *kernel);
bool kernel_rounds_to_integers(const struct program *program, const char *kernel);
