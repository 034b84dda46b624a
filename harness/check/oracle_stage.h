/* Builds and launches a test's oracle, for the jobs that need one. For workers only. */
#pragma once

#include "harness/check/chain.h"
#include "harness/check/noise.h"

/* A kernel as an oracle, or why it does not build. */
struct oracle_build {
    const char *kernel; /* the promoted one; "" for the program as it is, with its reference kernels */
    struct ocl_program *built;
    char *failure;
    char *obstacle; /* why it is not in double, and so runs as it is written; else NULL */
};

/* Starts with the first members alone. */
struct oracle_builds {
    struct chain *chain;
    bool noisy;     /* with the edits of noise.h, for trials */
    uint64_t nudge; /* if not 0, the seed by which every floating input is moved by about one rounding */
    struct oracle_build *items;
    size_t count;
};

struct oracle_build oracle_build_for(struct oracle_builds *builds, const struct case_test *test);
void oracle_builds_free(struct oracle_builds *builds);

/* From the earlier stages of `chain`, which may be a copy with a `carried` of its own. `trial` counts only
 * for noisy builds. A fault that the guards see is left in the outcome. Free that either way. */
bool oracle_launch(struct oracle_builds *builds, struct chain *chain, size_t place, enum trial trial,
                   struct launch_outcome *outcome, struct error *error);
/* A copy of an open chain in which no stage has run. End it with chain_drop_carried. */
struct chain chain_anew(const struct chain *chain);
