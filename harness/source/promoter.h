/* What the files of the promotion share. */
#pragma once

#include "harness/source/promote.h"
#include "harness/source/storage.h"

struct promoter {
    const struct tree *tree;
    struct storages storages;
    struct edits edits;
    struct known *known;   /* by node */
    unsigned converted[2]; /* of float and of half: 1 << width for each that is widened or narrowed */
    bool changed;
    struct error *error;
};

static inline bool is_static(const struct promoter *promoter, const struct node *node) {
    return promoter->storages.is_static[node - promoter->tree->nodes];
}

/* A comparison of vectors gives lanes as wide as theirs. Keeps them as they were before the promotion. */
void keep_truth_width(struct promoter *promoter, const struct node *result);
/* For an operator or a call that compares its operands. */
void promote_comparison(struct promoter *promoter, const struct node *node);
/* Widens the lanes of a mask that chooses between values of the type `chosen`. */
void widen_mask(struct promoter *promoter, const struct node *mask, struct node_type chosen);
void replace_token(struct promoter *promoter, struct token token, char *text);

/* The macros that promoted calls may use. */
extern const char promoted_call_macros[];
/* Whether the promotion may put a call of this name into the source. */
bool is_promoted_call(struct token name);
/* For a call of a built-in. False if it can run neither in double nor as written. */
bool promote_call(struct promoter *promoter, const struct node *call);

/* Converts what the node loads from kept memory and stores there. False if that cannot be done. */
bool promote_borders(struct promoter *promoter, const struct node *node);
/* From the format that the node has as written to double, and from double to a format. */
void widen(struct promoter *promoter, const struct node *node);
void narrow(struct promoter *promoter, const struct node *node, struct node_type type);
/* There and back. */
void round_as_written(struct promoter *promoter, const struct node *node);
/* The functions that those have called for. */
void add_conversions(struct text *text, const struct promoter *promoter);
