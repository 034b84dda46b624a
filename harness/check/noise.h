/* Edits that put rounding errors into a kernel, to see how far they can move its results. No OpenCL. */
#pragma once

#include "harness/opencl/opencl.h"
#include "harness/source/edit.h"

/* What a launch of the edited kernel does to each inexact operand. */
enum trial {
    TRIAL_EXACT,
    TRIAL_NEAREST,  /* rounds it as a device does, which shows errors that pile up on one side */
    TRIAL_FLUSHING, /* the same, without subnormals */
    TRIAL_PAIRS,    /* moves it at random by several roundings; every other trial the opposite way */
    TRIAL_SINGLES = TRIAL_PAIRS + 4,
    TRIAL_COUNT = TRIAL_SINGLES + 4,
};

struct noise_settings {
    bool in_double; /* the edits are for promote */
    bool relaxed;   /* the built-ins have the accuracy of -cl-fast-relaxed-math */
};

struct edits noise_edits(const struct kernel_code *code, struct noise_settings settings);
/* The macros that kernels/check/rounding.cl needs. */
void add_noise_macros(struct text *text);
/* The range that selects a trial. False if the user's offset leaves no room for that. */
bool choose_trial(struct ocl_range *range, enum trial trial);
