/* Changes to single expressions and words of a kernel's code, and the text that results. */
#pragma once

#include "harness/source/tree.h"

/* Starts as {0}. */
struct edits {
    struct edit *items;
    size_t count;
};

/* Puts text around an expression, outside of what earlier calls put around it. Takes over `before`. */
void edit_wrap(struct edits *edits, const struct node *node, char *before, const char *after);
/* The same, but inside of all that edit_wrap puts around it. */
void edit_wrap_closely(struct edits *edits, const struct node *node, char *before, const char *after);
/* Replaces a range of the tree's text. Edits within it are dropped. Takes over `text`. */
void edit_replace(struct edits *edits, uint32_t start, uint32_t end, char *text);
/* Appends the kernel's code with the edits made, in the user's own line numbers and without pragmas. */
void add_edited(struct text *text, const struct kernel_code *code, struct edits *edits);
void edits_free(struct edits *edits);
