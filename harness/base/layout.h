/* Where the values of a struct, a union or a pixel lie in its bytes.
 *
 * Outside the device such elements are a plain array of the layout's `type`, without padding, so they are
 * compared, stored and handed on like any other. Where floats mix with other types, that is an array of
 * doubles, and a 64-bit integer takes two of them: its low half, then its high half. */
#pragma once

#include "harness/base/types.h"

enum { LAYOUT_MAX_VALUES = 1 << 20 };

/* A scalar, a vector, or an array of either. */
struct layout_field {
    char *name; /* x; within an inner struct, box.low or corners[1].x */
    enum type type;
    int width;     /* 1 for a scalar */
    size_t length; /* 1 if it is no array */
    size_t offset; /* bytes */
};

/* One value. If `bits` is not 0, it is only so many bits of the scalar there, from bit `shift` up. */
struct layout_slot {
    enum type type;
    size_t offset;
    int shift, bits;
    size_t field, lane; /* which of a field's scalars it is */
};

/* Starts as {0}, and owns what it points to. */
struct layout {
    struct layout_field *fields; /* those of a union overlap; a pixel has none */
    size_t field_count;
    size_t size; /* bytes, with padding */
    /* From layout_add_slots. */
    enum type type;
    struct layout_slot *slots;
    size_t slot_count;
    bool has_union; /* so a kernel may well leave some values unwritten */
};

/* A vector of 3 takes the room of 4. */
static inline size_t vector_room(int width) {
    return width == 3 ? 4 : width > 1 ? (size_t)width : 1;
}

static inline size_t field_bytes(const struct layout_field *field) {
    return field->length * vector_room(field->width) * (size_t)type_info[field->type].size;
}

/* Copies the field's name. */
void layout_add_field(struct layout *layout, struct layout_field field);
/* Makes a slot for each value of the fields. Where they overlap, as in a union, the earlier one counts. */
void layout_add_slots(struct layout *layout);
struct layout layout_copy(const struct layout *layout);
bool layouts_equal(const struct layout *a, const struct layout *b);
void layout_free(struct layout *layout);

/* The slot of an array's value. */
static inline const struct layout_slot *layout_slot_at(const struct layout *layout, size_t index) {
    return &layout->slots[index % layout->slot_count];
}

/* A 64-bit integer counts once, also where it takes two values. */
size_t layout_scalar_count(const struct layout *layout);
/* The bits of a slot's scalar as a value of the array, and back. */
uint64_t layout_value(const struct layout *layout, const struct layout_slot *slot, uint64_t scalar);
uint64_t layout_scalar(const struct layout *layout, const struct layout_slot *slot, uint64_t value);
/* The bytes of `length` elements, with zeros as padding, and their values. The caller frees each. */
void *layout_pack(const struct layout *layout, const void *values, size_t length);
void *layout_unpack(const struct layout *layout, const void *bytes, size_t length);
/* Names an array's value: [3].mass, or [3].position.s1. The caller frees it. */
char *layout_place(const struct layout *layout, size_t index);
