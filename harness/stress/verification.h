/* The outcome of verifying one launch, as a worker passes it to the parent. */
#pragma once

#include "harness/stress/model.h"

/* What happened when a wrong memory pattern was written and checked again. */
enum replay {
    REPLAY_NONE,    /* not tried */
    REPLAY_SAME,    /* the same error, also in another block */
    REPLAY_STUCK,   /* the same error, but only in this block */
    REPLAY_DIFFERS, /* another error, or none */
};

struct verification {
    enum stress_test test;
    uint64_t words, wrong; /* verified; at least so many were wrong */
    uint64_t signature;    /* equal for equal errors */
    uint64_t kernel_ns;
    enum replay replay;
    /* The first wrong word. */
    bool located;
    uint64_t block, index;
    uint32_t got, want;
    char what[160]; /* the circumstances, in words */
};

void verification_add_wrong(struct verification *verification, uint64_t index, uint32_t got, uint32_t want);
json_t *verification_to_json(const struct verification *verification);
struct verification verification_from_json(const json_t *json);
