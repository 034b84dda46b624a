/* From the translation units of a recorded program to the one source and the options of a case file. */
#pragma once

#include "harness/base/text.h"

struct joined_units {
    char *text, *options;
    char *left_out; /* options that only some vendor's compiler takes */
    size_t count;
};

/* `bytes` are those of a .program file, with a NUL after them. */
struct joined_units units_join(const char *bytes, size_t size);
void joined_units_free(struct joined_units *joined);
