/* What a kernel does with its arguments, as far as its text shows. It follows them through variables, casts
 * and calls, with a range for each integer. The order of statements and the conditions of `if` are left out.
 */
#pragma once

#include "harness/source/tree.h"

enum { USAGE_MAX_ARGUMENTS = 64 };

/* Of an integer. */
enum integer_role {
    ROLE_LIMIT = 1,  /* in x < n or min(x, n) */
    ROLE_FACTOR = 2, /* in x * n, x / n or x % n */
    ROLE_OFFSET = 4, /* in x + n */
    ROLE_MARGIN = 8, /* in m - n, where m is an argument too */
};

struct usage {
    unsigned roles;
    bool is_read, is_written;
    unsigned scalars; /* 1 << type for each type that is loaded or stored; of an image, F32, I32 or U32 */
    double low, high; /* the first byte that may be touched and the end of the last; infinite if not known */
};

/* A launch to think through. */
struct dry_run {
    size_t global[3], local[3];
    double values[USAGE_MAX_ARGUMENTS]; /* of the integers */
};

struct usages {
    struct usage of[USAGE_MAX_ARGUMENTS];
    unsigned dimensions; /* of which it asks for a work-item's place; 0 for none */
    bool spans_groups;   /* it asks for a global id or a work-group's, and so tells work-groups apart */
    bool has_groups;     /* it asks for anything about its work-group */
};

struct usages usages_of(const struct kernel_code *code, const struct dry_run *trial);
/* The one floating type that is loaded or stored, else the widest type; TYPE_COUNT if there is none, or if
 * there are several floating types. */
enum type held_type(const struct usage *usage);
