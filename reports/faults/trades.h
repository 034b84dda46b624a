/* Accuracy against speed: what a flag set, a native_ or a half_ function buys, and what it costs. */
#pragma once

#include "reports/faults/collection.h"

struct trade {
    const char *kind;                      /* flags, native or half */
    const struct record *cell, *reference; /* the worst with it, and the worst of the plain way */
    double speed;                          /* times as fast an input; 0 if either ran too briefly to tell */
};

/* Leaves out flag sets that change no bit and make no clear difference in time. The caller frees the array.
 */
struct trade *trades_of(const struct member *member, size_t *count);
