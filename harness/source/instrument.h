/* What the instrumented forms of a kernel share: the code that may be wrapped, and a table that reaches every
 * function as one more argument. No OpenCL. */
#pragma once

#include "harness/source/edit.h"

#define TABLE_NAME "clgauge_table"

/* What is known of a node of the tree. */
struct node_context {
    bool runs;         /* it is evaluated when the kernel runs, so a call may be put around it */
    bool is_constant;  /* it is made of literals */
    bool has_effects;  /* it assigns, or calls a function of the source or an atomic one */
    uint32_t parent;   /* past parentheses and unwritten casts */
    uint32_t variable; /* the one that gets the value of the whole expression; 0 if there is none */
};

/* By node. Only the code of these kernels runs. The caller frees it. */
struct node_context *node_contexts(const struct tree *tree, const struct strings *kernels);

/* Whether it is a number or a vector, and no pointer to one; and whether that is a floating one. */
bool is_number(struct node_type type);
bool is_floating(struct node_type type);
/* Whether it is a binary operator with one of these signs, which stand between blanks. */
bool is_binary(const struct tree *tree, const struct node *node, const char *signs);
bool is_builtin_call(const struct node *node);
/* From floating to whole: by a cast, written or not, or a convert_ function. */
bool converts_to_integer(const struct tree *tree, const struct node *node);

/* Gives every function a last parameter, "global ELEMENT *" TABLE_NAME, and every call that argument. */
void add_table_parameter(struct edits *edits, const struct tree *tree, const char *element);
/* Appends text to the list in the brackets that end a call. Takes over `argument`. */
void add_last_argument(struct edits *edits, const struct tree *tree, const struct node *call, char *argument);
/* The whole source in its own types, after `prelude` and with these edits, which it frees. */
char *edited_source(const struct tree *tree, const char *prelude, struct edits *edits);
