/* Which branches of its #if a device compiles. Its compiler's macros decide, so the device is asked.
 * The texts here have their included files in place, so no conditional is evaluated twice. No OpenCL. */
#pragma once

#include "harness/source/source.h"

#define BRANCH_PROBE_KERNEL "clgauge_probe"

/* Whether it tests, or takes the value of, a macro that a compiler may define. */
bool source_depends_on_device(const struct source *source);
/* The macros that its conditions test, and that neither it, its options nor a compiler defines. */
struct strings open_macros(const struct source *source);
/* A program with the source's directives and none of its code, to be built with the same options. Its kernel
 * takes a buffer of `*size` bytes, and one work-item leaves the device's answer there, as a string. */
char *branch_probe(const struct source *source, size_t *size);
/* The text with every condition replaced by 0 or 1, and the device's values of its macros at the top. Any
 * compiler then reads it as that device does. */
char *with_branches_fixed(const char *text, const char *answer);
