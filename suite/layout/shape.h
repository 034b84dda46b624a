/* A struct or union as a row, and where the specification puts its members (Alignment of Types; Specifying
 * Attributes of Types). Pure. */
#pragma once

#include "harness/base/layout.h"
#include "harness/base/text.h"

enum { MOST_MEMBERS = 8 };

/* Its name is its letter: a, b, c. The list of members ends at a blank one. */
struct shape_member {
    enum type type;
    int width;     /* 0 for a struct */
    size_t length; /* 0 if it is no array */
    const struct struct_shape *inner;
    size_t aligned; /* the attribute; 0 if it has none */
};

struct struct_shape {
    const char *name;
    struct shape_member members[MOST_MEMBERS];
    bool is_union, packed;
    size_t aligned;
};

struct shape_scalar {
    char *name; /* such as b[1].a.s2 */
    enum type type;
    size_t offset;
    bool starts_member; /* then `name` up to `member_length` is that member */
    int member_length;
    bool overlaps; /* it is in a union, and not of its first member */
};

struct placed_shape {
    const struct struct_shape *shape;
    size_t size, alignment;
    struct shape_scalar *scalars;
    size_t count;
};

struct placed_shape place_shape(const struct struct_shape *shape);
void placed_shape_free(struct placed_shape *placed);
/* Adds its typedef and those of its members, but for those in `declared`. */
void declare_shape(struct text *source, const struct struct_shape *shape, struct strings *declared);
