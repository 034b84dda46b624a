/* The compiler settings that `explain` switches, and the flag sets that result. */
#pragma once

#include "harness/record/device.h"

/* A set of switches is an unsigned with these bits. */
enum {
    SWITCH_CONTRACTION = 1 << 0,
    SWITCH_DIVIDE_SQRT = 1 << 1,
    SWITCH_DENORMALS = 1 << 2,
    SWITCH_RELAXED = 1 << 3,   /* only ever off: drops every flag that lets the compiler rewrite arithmetic */
    SWITCH_OPTIMIZER = 1 << 4, /* last, since it may only be a way round one of the others */
    SWITCH_END = 1 << 5,
};

/* Those that mean something for this type on this device, starting from the flag set `base`. */
unsigned switches_available(const struct device *device, enum type type, const char *base);
/* Those that lead from `base` towards the arithmetic as the source has it. */
unsigned switches_towards_source(const char *base);
/* `base` with each switched flag added, or removed if it is there. The caller frees it. */
char *switched_flags(const char *base, unsigned switches);
/* "adding #pragma OPENCL FP_CONTRACT OFF and dropping -cl-mad-enable". The caller frees it. */
char *switched_words(const char *base, unsigned switches);
/* The causes of a difference that these switches remove. */
unsigned switched_causes(unsigned switches);
