/* The type and the length of an argument, and the way between its values and its bytes on the device. */
#pragma once

#include "harness/base/image.h"

/* Its values are an array of `type` without padding. On the device a vector of 3 takes the room of 4. */
struct shape {
    enum type type;
    int width;
    size_t length;               /* in vectors, structs or pixels */
    const struct layout *layout; /* of structs; then it says what `type` and `width` are. Else NULL */
    struct image image;          /* all zeros unless it is one. The kernel's parameter says its access */
};

/* It borrows the layout. */
struct shape struct_shape(const struct layout *layout, size_t length);
struct shape image_shape(struct image image);

static inline bool shape_is_image(struct shape shape) {
    return shape.image.format.order != NULL;
}

/* Scalars or vectors in a buffer. */
static inline bool shape_is_plain(struct shape shape) {
    return !shape.layout && !shape_is_image(shape);
}

static inline bool shape_is_padded(struct shape shape) {
    return shape_is_plain(shape) && shape.width == 3;
}

/* The type that this value has on the device. */
static inline enum type shape_type_at(struct shape shape, size_t index) {
    return shape.layout ? layout_slot_at(shape.layout, index)->type : shape.type;
}

static inline size_t shape_values(struct shape shape) {
    return shape.length * (size_t)shape.width;
}

/* On the device, with padding. */
size_t shape_bytes(struct shape shape);
/* Whether the values of one can be those of the other. */
bool shapes_hold_the_same(struct shape a, struct shape b);
/* float4[16], struct[16], or image2d_t[8 x 4, RGBA FLOAT]. The caller frees it. */
char *shape_text(struct shape shape);
/* Names a value: index 7, field [3].mass, or channel 2 of pixel (4, 1). The caller frees it. */
char *shape_place(struct shape shape, size_t index);
/* Where the values of one element lie. The caller frees it. */
struct layout shape_element(struct shape shape);
/* The bytes of these values, with zeros as padding, and the other way. The caller frees each. */
void *shape_pack(struct shape shape, const void *values);
void *shape_unpack(struct shape shape, const void *bytes);
