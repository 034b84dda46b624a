/* What images and samplers can be. Names are OpenCL's without CL_, and a `code` is OpenCL's constant.
 *
 * An image's values are its channels as they are stored, pixel after pixel: 0 to 255 for UNORM_INT8, and 0 to
 * 31 or 63 for each of the three of UNORM_SHORT_565. A channel x holds nothing, and has no value. */
#pragma once

#include "harness/base/layout.h"

enum image_kind {
    IMAGE_2D,
    IMAGE_3D,
    IMAGE_2D_ARRAY,
    IMAGE_1D,
    IMAGE_1D_ARRAY,
    IMAGE_1D_BUFFER,
    IMAGE_KIND_COUNT,
};

struct image_kind_info {
    const char *name;    /* 2d_array */
    const char *cl_name; /* image2d_array_t */
    unsigned code;
    int sides; /* how many of an image's `size` count */
    bool is_array;
};

struct channel_order {
    const char *name;
    unsigned code;
    int values, room; /* channels of a pixel, without x and with it */
};

struct channel_type {
    const char *name;
    unsigned code;
    enum type type;
    bool is_normalized; /* a kernel sees floats from 0 or -1 to 1 */
    int bits[4];        /* of each channel, from the top down, where they share one scalar */
};

enum { CHANNEL_ORDER_COUNT = 19, CHANNEL_TYPE_COUNT = 16 };

extern const struct image_kind_info image_kinds[IMAGE_KIND_COUNT];
extern const struct channel_order channel_orders[CHANNEL_ORDER_COUNT];
extern const struct channel_type channel_types[CHANNEL_TYPE_COUNT];

/* Both point into those tables. */
struct image_format {
    const struct channel_order *order;
    const struct channel_type *type;
};

/* What one kernel does with it. */
enum image_access { ACCESS_READ, ACCESS_WRITE, ACCESS_READ_WRITE };

struct image {
    enum image_kind kind;
    struct image_format format;
    size_t size[3]; /* the width, then those of height, depth and layers that it has; the rest are 1 */
    enum image_access access;
};

/* In any case. A part is NULL if it has no such name. */
struct image_format image_format_named(const char *order, const char *type);
/* False where the channels of a packed type are not those of the order. */
bool image_format_exists(struct image_format format);
size_t pixel_bytes(struct image_format format);
/* Of one pixel, for the caller to free. */
struct layout pixel_layout(struct image_format format);

static inline size_t image_pixels(const struct image *image) {
    return image->size[0] * image->size[1] * image->size[2];
}

enum addressing {
    ADDRESS_NONE,
    ADDRESS_CLAMP_TO_EDGE,
    ADDRESS_CLAMP,
    ADDRESS_REPEAT,
    ADDRESS_MIRRORED_REPEAT,
    ADDRESSING_COUNT,
};

extern const char *const addressing_names[ADDRESSING_COUNT];

struct image_sampler {
    bool normalized; /* coordinates run from 0 to 1 */
    enum addressing addressing;
    bool linear;
};
