#include "harness/base/image.h"

#include <strings.h>

#include "harness/base/memory.h"

const struct image_kind_info image_kinds[] = {
    [IMAGE_2D] = {"2d", "image2d_t", 0x10F1, .sides = 2},
    [IMAGE_3D] = {"3d", "image3d_t", 0x10F2, .sides = 3},
    [IMAGE_2D_ARRAY] = {"2d_array", "image2d_array_t", 0x10F3, .sides = 3, .is_array = true},
    [IMAGE_1D] = {"1d", "image1d_t", 0x10F4, .sides = 1},
    [IMAGE_1D_ARRAY] = {"1d_array", "image1d_array_t", 0x10F5, .sides = 2, .is_array = true},
    [IMAGE_1D_BUFFER] = {"1d_buffer", "image1d_buffer_t", 0x10F6, .sides = 1},
};

/* The usual order for each number of channels comes first. */
const struct channel_order channel_orders[] = {
    {"R", 0x10B0, .values = 1, .room = 1},         {"A", 0x10B1, .values = 1, .room = 1},
    {"RG", 0x10B2, .values = 2, .room = 2},        {"RA", 0x10B3, .values = 2, .room = 2},
    {"RGB", 0x10B4, .values = 3, .room = 3},       {"RGBA", 0x10B5, .values = 4, .room = 4},
    {"BGRA", 0x10B6, .values = 4, .room = 4},      {"ARGB", 0x10B7, .values = 4, .room = 4},
    {"INTENSITY", 0x10B8, .values = 1, .room = 1}, {"LUMINANCE", 0x10B9, .values = 1, .room = 1},
    {"Rx", 0x10BA, .values = 1, .room = 2},        {"RGx", 0x10BB, .values = 2, .room = 3},
    {"RGBx", 0x10BC, .values = 3, .room = 4},      {"DEPTH", 0x10BD, .values = 1, .room = 1},
    {"sRGB", 0x10BF, .values = 3, .room = 3},      {"sRGBx", 0x10C0, .values = 3, .room = 4},
    {"sRGBA", 0x10C1, .values = 4, .room = 4},     {"sBGRA", 0x10C2, .values = 4, .room = 4},
    {"ABGR", 0x10C3, .values = 4, .room = 4},
};

const struct channel_type channel_types[] = {
    {"SNORM_INT8", 0x10D0, I8, .is_normalized = true},
    {"SNORM_INT16", 0x10D1, I16, .is_normalized = true},
    {"UNORM_INT8", 0x10D2, U8, .is_normalized = true},
    {"UNORM_INT16", 0x10D3, U16, .is_normalized = true},
    {"UNORM_SHORT_565", 0x10D4, U16, .is_normalized = true, .bits = {5, 6, 5}},
    {"UNORM_SHORT_555", 0x10D5, U16, .is_normalized = true, .bits = {5, 5, 5}},
    {"UNORM_INT_101010", 0x10D6, U32, .is_normalized = true, .bits = {10, 10, 10}},
    {"UNORM_INT_101010_2", 0x10E0, U32, .is_normalized = true, .bits = {10, 10, 10, 2}},
    {"SIGNED_INT8", 0x10D7, .type = I8},
    {"SIGNED_INT16", 0x10D8, .type = I16},
    {"SIGNED_INT32", 0x10D9, .type = I32},
    {"UNSIGNED_INT8", 0x10DA, .type = U8},
    {"UNSIGNED_INT16", 0x10DB, .type = U16},
    {"UNSIGNED_INT32", 0x10DC, .type = U32},
    {"HALF_FLOAT", 0x10DD, .type = F16},
    {"FLOAT", 0x10DE, .type = F32},
};

const char *const addressing_names[] = {"NONE", "CLAMP_TO_EDGE", "CLAMP", "REPEAT", "MIRRORED_REPEAT"};

struct image_format image_format_named(const char *order, const char *type) {
    struct image_format format = {0};
    for (size_t i = 0; i < CHANNEL_ORDER_COUNT; i++)
        if (strcasecmp(channel_orders[i].name, order) == 0)
            format.order = &channel_orders[i];
    for (size_t i = 0; i < CHANNEL_TYPE_COUNT; i++)
        if (strcasecmp(channel_types[i].name, type) == 0)
            format.type = &channel_types[i];
    return format;
}

bool image_format_exists(struct image_format format) {
    return !format.type->bits[0] || format.order->values == (format.type->bits[3] ? 4 : 3);
}

size_t pixel_bytes(struct image_format format) {
    return (size_t)type_info[format.type->type].size *
           (format.type->bits[0] ? 1 : (size_t)format.order->room);
}

struct layout pixel_layout(struct image_format format) {
    const enum type type = format.type->type;
    const int *bits = format.type->bits;
    const size_t step = bits[0] ? 0 : (size_t)type_info[type].size;
    struct layout layout = {.size = pixel_bytes(format), .type = type};
    int shift = bits[0] + bits[1] + bits[2] + bits[3];
    for (int c = 0; c < format.order->values; c++) {
        shift -= bits[c];
        APPEND(layout.slots, layout.slot_count,
               (struct layout_slot){type, (size_t)c * step, .shift = shift, .bits = bits[c]});
    }
    return layout;
}
