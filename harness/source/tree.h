/* A source as clang has parsed it, and the part of it that one kernel needs. No OpenCL. */
#pragma once

#include <jansson.h>

#include "harness/source/node.h"
#include "harness/source/source.h"
#include "harness/source/token.h"

/* A declaration or a function at file scope. */
struct tree_item {
    uint32_t start, end;           /* in the text */
    uint32_t first_node, end_node; /* without errors */
    uint32_t error;                /* the first within it */
    int line;
    struct token file; /* quoted, as #line takes it */
};

/* Starts as {0}, which has no nodes. */
struct tree {
    char *bytes; /* all that clang gave, which another process can load */
    size_t size;
    const struct node *nodes;
    size_t node_count;
    const char *strings, *text; /* the text is preprocessed, with #line and #pragma lines */
    struct tree_item *items;
    size_t item_count;
    json_t *items_by_name; /* arrays of indices */
    bool *is_local_name;   /* by offset: the word there names no item, whatever its spelling */
    char *extensions;      /* the pragmas that enable one */
    uint32_t error;        /* the first */
};

/* The source's included files must be in place. There is no tree if it cannot be preprocessed.
 * Errors in the code leave a tree: they matter only to the kernels that need that code. */
enum clang_status tree_parse(const struct source *source, struct tree *tree, struct error *error);
/* Takes over the bytes of another process's tree. There is no tree unless they are whole. */
struct tree tree_from_bytes(char *bytes, size_t size);
void tree_free(struct tree *tree);

#define EACH_CHILD(child, tree, parent)                                                                      \
    for (const struct node *(child) = &(tree)->nodes[(parent)->first]; (child) != (tree)->nodes;             \
         (child) = &(tree)->nodes[(child)->next])

/* Node 0, which has no type and no text, if there is none. */
const struct node *node_child(const struct tree *tree, const struct node *node, int place);
/* The same for a function's parameters. */
const struct node *node_parameter(const struct tree *tree, const struct node *function, int place);
/* Without the conversions that its place implies. */
const struct node *as_written(const struct tree *tree, const struct node *node);
/* The name that it declares, refers to or calls. */
struct token node_name(const struct tree *tree, const struct node *node);
bool is_kernel(const struct tree *tree, const struct node *node);
/* Whether it is an operator that stores into its first operand. */
bool is_store(const struct tree *tree, const struct node *node);
/* float4; a struct's or another type's name. It leaves out pointers. The caller frees it. */
char *node_type_name(const struct tree *tree, struct node_type type);
/* "" for 1. */
const char *width_suffix(int width);
/* Starts the error with the node's file and line. Returns false. */
bool fail_at(struct error *error, const struct tree *tree, const struct node *node, const char *pattern, ...)
    PRINTF_LIKE(4, 5);

/* A kernel, and the items that it uses, however indirectly, in the source's order. */
struct kernel_code {
    const struct tree *tree;
    const struct node *kernel; /* NULL if there is none of that name */
    struct tree_item *items;
    size_t item_count;
};

/* The caller frees `items`. */
struct kernel_code kernel_code(const struct tree *tree, const char *kernel);

/* Two loops in one: `break` leaves only the item at hand. */
#define EACH_NODE(each, code)                                                                                \
    for (size_t each##_item = 0; each##_item < (code)->item_count; each##_item++)                            \
        for (const struct node *(each) = &(code)->tree->nodes[(code)->items[each##_item].first_node];        \
             (each) < &(code)->tree->nodes[(code)->items[each##_item].end_node]; (each)++)
