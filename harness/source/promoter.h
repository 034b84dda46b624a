/* What promote.c and promote_call.c share. */
#pragma once

#include "harness/source/promote.h"

struct promoter {
    const struct tree *tree;
    struct edits edits;
    struct known *known; /* by node */
    bool adds_shifter, subtracts_shifter;
    bool changed;
    struct error *error;
};

/* Whether a half or a float lies within it, or behind it. */
static inline bool reaches_narrow(struct node_type type) {
    return type.scalars & (1 << F16 | 1 << F32);
}

/* Whether it is a half or a float, or a vector of them. */
static inline bool is_narrow(struct node_type type) {
    return type.kind == CLASS_NUMBER && !type.indirections && reaches_narrow(type);
}

/* The macros that promoted calls may use. */
extern const char promoted_call_macros[];
/* Whether the promotion may put a call of this name into the source. */
bool is_promoted_call(struct token name);
/* For a call of a built-in. False if it has no sound twin in double. */
bool promote_call(struct promoter *promoter, const struct node *call);
/* A comparison of vectors gives lanes as wide as theirs. Keeps them as they were before the promotion. */
void keep_truth_width(struct promoter *promoter, const struct node *result);
/* Widens the lanes of a mask that chooses between values of the type `chosen`. */
void widen_mask(struct promoter *promoter, const struct node *mask, struct node_type chosen);
void replace_token(struct promoter *promoter, struct token token, char *text);
