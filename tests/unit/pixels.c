/* The conversions of pixels, against the specification's formulas worked out apart. */
#include <math.h>

#include "harness/base/memory.h"
#include "suite/image/pixel.h"
#include "tests/support/support.h"

static struct pixel_view view_of(const char *order, const char *type) {
    return (struct pixel_view){image_format_named(order, type), F32, .ulps = 1.5, .signed_zeros = true};
}

/* 1/255 is 0x1.01010101...p-8, so the floats ending in 00 and 02 are 0.5 ulp off, and that in 04 1.498. */
static const struct {
    const char *order, *type;
    real stored[4];
    int component;
    real got;
    bool right;
} reads[] = {
    {"R", "UNORM_INT8", {1}, 0, 0x1.010102p-8, true},
    {"R", "UNORM_INT8", {1}, 0, 0x1.010104p-8, true},
    {"R", "UNORM_INT8", {1}, 0, 0x1.0100fep-8, false},
    {"R", "UNORM_INT8", {255}, 0, 0x1.fffffep-1, false},
    {"R", "SNORM_INT8", {-128}, 0, -1, true},
    {"R", "UNORM_INT8", {7}, 3, 1, true},
    {"A", "UNORM_INT8", {255}, 0, 1, false},
    {"BGRA", "UNORM_INT8", {255, 0, 0, 0}, 2, 1, true},
    {"ARGB", "UNORM_INT8", {255, 0, 0, 0}, 3, 1, true},
    {"RGB", "UNORM_SHORT_565", {31, 63, 0}, 1, 1, true},
    {"LUMINANCE", "FLOAT", {0.5}, 3, 0.5, false},
    {"INTENSITY", "FLOAT", {0.5}, 3, 0.5, true},
    /* The codes 127.5 and 128.5 of sRGB are 0.2140 and 0.2177. Alpha is linear. */
    {"sRGBA", "UNORM_INT8", {128}, 0, 0.2141, true},
    {"sRGBA", "UNORM_INT8", {128}, 0, 0.2178, false},
    {"sRGBA", "UNORM_INT8", {0, 0, 0, 128}, 3, 0.2158, false},
    {"R", "FLOAT", {0x1p-140}, 0, 0, true},
    {"R", "HALF_FLOAT", {0x1p-24}, 0, 0, false},
    {"R", "FLOAT", {-0.0}, 0, 0, false},
};

TEST_EACH(reading, COUNT_OF(reads)) {
    const struct pixel_view view = view_of(reads[_i].order, reads[_i].type);
    const struct allowed allowed = allowed_read(&view, reads[_i].stored, reads[_i].component);
    ck_assert_int_eq(allows(&allowed, reads[_i].got), reads[_i].right);
}
END_TEST

static const struct {
    const char *type;
    real value, got;
    bool right;
} writes[] = {
    {"UNORM_INT8", 0.5, 127, true},     {"UNORM_INT8", 0.5, 128, true},
    {"UNORM_INT8", 0.25, 63, false},    {"UNORM_INT8", 1e10, 255, true},
    {"SNORM_INT8", -2, -128, true},     {"SNORM_INT8", -2, -127, true},
    {"SNORM_INT8", -1, -128, false},    {"SIGNED_INT8", 300, 127, true},
    {"SIGNED_INT8", 300, 44, false},    {"HALF_FLOAT", 65520, INFINITY, true},
    {"HALF_FLOAT", 65520, 65504, true}, {"HALF_FLOAT", 0x1.001p0, 0x1.004p0, false},
    {"HALF_FLOAT", 0x1p-20, 0, true},
};

TEST_EACH(writing, COUNT_OF(writes)) {
    const struct pixel_view view = view_of("R", writes[_i].type);
    const struct allowed allowed = allowed_write(&view, writes[_i].value, 0);
    ck_assert_int_eq(allows(&allowed, writes[_i].got), writes[_i].right);
}
END_TEST
