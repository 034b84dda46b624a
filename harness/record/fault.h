/* A fault: the failing cells of one device that have one cause. reports/faults derives them from records. */
#pragma once

#include "harness/record/form.h"

/* The gravest first. */
enum fault_rank {
    RANK_ORDINARY = 1, /* no result, or a wrong one for ordinary inputs */
    RANK_EXTREME,      /* a wrong result for huge or subnormal values */
    RANK_SPECIAL,      /* for NaN, infinity or zero */
    RANK_INEXACT,      /* a little over the limit */
    RANK_FORMAL,       /* the sign of a zero, or a claim */
};

struct fault {
    char *id; /* no other fault of the device has it; the same fault on another run or device does */
    int device, rank;
    char *title, *rule, *scope, *cure;
    struct strings tests;
    uint64_t cells;
    struct fault_example {
        char *test, *variant, *flags;
        int width;
        char *text; /* such as "sinpi(1) = -0, want 0" */
        /* The values as a record spells them, if there are any. They need not be the cell's worst. */
        struct strings args;
        char *got, *want;
        int64_t result;
        char *unknown;
    } example;
    struct strings spares;   /* where it was seen not to occur: scalars, vectors, no-flags */
    struct strings known_on; /* the published drivers that have it too */
    char *unknown;
};

extern const struct json_form fault_form;
