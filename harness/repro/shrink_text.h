/* Smaller versions of a text of OpenCL C, made by its tokens alone. Many do not compile: the caller asks
 * clang. */
#pragma once

#include <stddef.h>

enum text_cut {
    CUT_UNUSED,      /* declarations and functions whose names stand nowhere else */
    CUT_STATEMENT,   /* those that declare nothing and hold no other */
    CUT_CONSTRUCT,   /* a whole branch or loop */
    CUT_CONDITION,   /* of a branch or loop, which leaves its body */
    CUT_INITIALIZER, /* becomes 0, as does the right side of an assignment */
    CUT_BRACES,      /* of a block within a block */
};

/* `kernel` names the one that is launched, and so is used. */
size_t count_cuts(const char *text, const char *kernel, enum text_cut cut);
/* With `count` of those cuts made, from `first` on. The caller frees it. */
char *cut_text(const char *text, const char *kernel, enum text_cut cut, size_t first, size_t count);
