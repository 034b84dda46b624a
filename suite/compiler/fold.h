/* The folding tests: a built-in of the sweeps, written out with literal operands. */
#pragma once

#include "harness/judge/judge.h"
#include "harness/plan/request.h"

enum fold_variant { FOLD_LITERAL, FOLD_RUN_TIME, FOLD_LAST_LITERAL, FOLD_FIRST_LITERAL, FOLD_VARIANTS };
extern const char *const fold_variant_names[FOLD_VARIANTS];

enum { FOLD_ITEMS = 64 }; /* work-items of a launch, and so the most vectors at one site */

struct fold_test {
    char *name;
    const struct sweep_test *swept;
    bool is_long; /* its code is, so a literal costs the compiler more */
};

/* NULL if there is none. */
const struct fold_test *fold_test_named(const char *name);

/* One place in the kernel where the operation is written out, and the inputs that it is run on. */
struct site {
    size_t first, count; /* inputs, in whole vectors */
    size_t offset;       /* bytes into each plane */
};

struct fold {
    struct operation operation;
    struct rules rules;
    int width;
    unsigned literals; /* bit k: operand k is one */
    struct input *inputs;
    size_t input_count;
    struct site *sites;
    size_t site_count;
};

/* How many sites the variant has at most. */
size_t fold_site_count(const struct fold_test *test, enum fold_variant variant, int width, enum depth depth);
/* Only inputs that `options` leave defined are chosen: a compiler may do anything around the others. */
struct fold fold_new(const struct fold_test *test, enum fold_variant variant, int width,
                     const struct settings *settings, const struct device *device, const char *options);
void fold_free(struct fold *fold);

/* Gives each site its room in a plane, from `offset` on. Returns where that ends. */
size_t fold_place(struct fold *fold, size_t offset);
/* The source of the kernel `fold`, which runs all sites of these folds. They are of one width. For
 * `apart`, see sweep/apart.cl. */
char *fold_source(const struct fold *folds, size_t count, bool apart);
