/* The reasoning of `explain` about one test of a case file on one device. */
#pragma once

#include "harness/check/estimate.h"

struct subject {
    struct lab *lab;
    size_t place;
    const struct device *device;
    struct sample base;
    struct explanation *explanation;
};

/* For a kernel that ran soundly, but whose results differ from what was expected. */
void explain_difference(const struct subject *subject, const struct estimate *estimate);

/* What the compiler's settings do to the results. */
struct toggling {
    bool matched;            /* some change, or none, gives the plain CPU result bit for bit */
    bool needs_no_optimizer; /* that change includes -cl-opt-disable */
    struct sample strict;    /* the device's own run that is nearest to the source, with its outputs kept */
};

/* Says what it finds, and blames the settings that matter. `plain` may not have run. */
struct toggling toggle_settings(const struct subject *subject, struct sample plain);
/* Names the fastest flag set that stays within the tolerance, in the explanation and the record. */
void name_fastest(const struct subject *subject);
/* "device 1 (Intel(R) OpenCL)" for a sample. The caller frees it. */
char *whose_sample(const struct subject *subject, struct sample sample);
