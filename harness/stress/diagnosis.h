/* From the evidence of a device's stages to what is wrong, and what to try next. Pure. */
#pragma once

#include "harness/stress/evidence.h"

enum diagnosis {
    DIAGNOSIS_CLEAN,
    DIAGNOSIS_DETERMINISTIC, /* wrong the same way every time */
    DIAGNOSIS_INTERMITTENT,  /* wrong now and then, or in one place of memory */
    DIAGNOSIS_UNDER_LOAD,    /* right alone, wrong with several processes */
    DIAGNOSIS_RESOURCES,     /* out of memory or contexts, and nothing else */
    DIAGNOSIS_KILLED,        /* a process was killed from outside, and nothing else */
    DIAGNOSIS_BUILD,
    DIAGNOSIS_UNDECIDED, /* something failed, but too little ran to tell how */
    DIAGNOSIS_INCOMPLETE,
    DIAGNOSES,
};

struct diagnosis_info {
    const char *name, *headline, *meaning;
    const char *next[4]; /* up to a NULL */
};

extern const struct diagnosis_info diagnoses[DIAGNOSES];

enum diagnosis diagnose(const struct stage_evidence *stages, size_t count);
/* Sentences on what else in the evidence bears on the diagnosis. */
struct strings diagnosis_remarks(const struct stage_evidence *stages, size_t count);
