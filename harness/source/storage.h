/* Which floats and halves must keep their format when a kernel is promoted: those whose bytes it can see.
 *
 * A storage is all that must have one format. It starts as one place where a type is spelt, or as one struct.
 * Storages are joined where a pointer passes from one to the other. */
#pragma once

#include "harness/source/tree.h"

/* Whether a half or a float lies within it, or behind it. */
static inline bool reaches_narrow(struct node_type type) {
    return type.scalars & (1 << F16 | 1 << F32);
}

/* Whether it is a half or a float, or a vector of them. */
static inline bool is_narrow(struct node_type type) {
    return type.kind == CLASS_NUMBER && !type.indirections && reaches_narrow(type);
}

/* A storage is named by an offset in the text: of the word that spells the type, or of the struct. */
struct storages {
    const struct tree *tree;
    uint32_t *of;     /* by node: what it declares, designates or points to; 0 for a mere value */
    uint32_t *joined; /* by offset: another name for the same storage, or 0 */
    bool *is_static;  /* by node: it is within an initializer that the compiler works out */
    struct error why; /* the place and cause of the first thing that is kept; "" if nothing is */
};

struct storages find_storages(const struct kernel_code *code);
void storages_free(struct storages *storages);

/* Whether what the node declares, designates or points to keeps its format. */
bool is_kept(const struct storages *storages, const struct node *node);
/* The same for the type that is spelt by the word at this offset. */
bool is_kept_word(const struct storages *storages, uint32_t offset);
/* Whether a call of a built-in runs as written, on floats: it depends on their format, or on kept memory. */
bool is_kept_call(const struct storages *storages, const struct node *call);

/* As a built-in takes it. The as_ functions are declared with "...", for which clang makes a float a double.
 */
struct node_type argument_type(const struct tree *tree, const struct node *call, const struct node *argument);
bool spells_narrow(struct token word);
/* typeof and its like, which leave open what is kept. */
bool spells_inferred(struct token word);
/* Whether it adds or subtracts 2^23 or 1.5 * 2^23, with a small bias or none: a way to round a float to a
 * whole number, so its result must be a float. */
bool adds_shifter(const struct tree *tree, const struct node *node);
/* Whether a child is a part of an initializer list that holds further values, and is none itself. */
bool holds_initializers(const struct node *node);
