/* The compiler settings that `explain` switches, and the flag sets that result. */
#pragma once

#include "harness/explain/explanation.h"
#include "harness/record/device.h"

enum toggle {
    TOGGLE_CONTRACTION,
    TOGGLE_DIVIDE_SQRT,
    TOGGLE_DENORMALS,
    TOGGLE_OPTIMIZER,
    TOGGLE_RELAXED, /* only ever switched off: every flag that lets the compiler rewrite arithmetic */
    TOGGLE_COUNT,
};

/* A change is an unsigned with a bit for each toggle that it switches. */
#define TOGGLE_BIT(toggle) (1U << (toggle))
enum { CHANGE_COUNT = 1 << TOGGLE_COUNT };

/* The toggles that mean something for this type on this device, starting from the flag set `base`. */
unsigned toggles_available(const struct device *device, enum type type, const char *base);
/* Lists every change made of `available` toggles, those with fewer first: 0 leads. Returns how many. */
size_t changes_by_size(unsigned available, unsigned changes[CHANGE_COUNT]);
/* `base` with each switched flag added, or removed if it is there. The caller frees it. */
char *change_flags(const char *base, unsigned change);
/* In words: "adding #pragma OPENCL FP_CONTRACT OFF and dropping -cl-mad-enable". The caller frees it. */
char *change_words(const char *base, unsigned change);
/* What is to blame if this change removes a difference. */
unsigned change_causes(unsigned change);
/* "1.3 times the kernel time (41 us against 31 us)". The caller frees it. */
char *cost_words(uint64_t changed_ns, uint64_t base_ns);
/* "41 us", "1.2 s". The caller frees it. */
char *duration_words(uint64_t nanoseconds);
