/* What the specification allows between a stored channel and a kernel's colour (Conversion Rules). Pure. */
#pragma once

#include "harness/base/image.h"

/* The right results for one value: those from `low` to `high`. `want` is the exact one, and may be NaN. */
struct allowed {
    real want, low, high;
    enum { BY_VALUE, BY_ULPS, BY_STEPS } limit; /* what the range stands for */
    bool or_zero;                               /* it may be flushed */
    bool signed_zero;                           /* a zero must have the sign of `want` */
};

/* How a kernel sees an image. */
struct pixel_view {
    struct image_format format;
    enum type color;   /* f32, f16, i32 or u32 */
    double ulps;       /* the limit for reading normalized integers */
    bool flushes;      /* subnormal colours */
    bool signed_zeros; /* are kept */
};

#define WRITE_LIMIT 0.6L /* in steps of a normalized integer */

struct allowed allow_only(real value);
bool allows(const struct allowed *allowed, real got);
/* The error as a share of the range on its side; 0 for a range BY_VALUE. */
real share_of_limit(const struct allowed *allowed, real got);

bool is_srgb(struct image_format format);
bool is_depth(struct image_format format);
int channel_bits(struct image_format format, int channel);
/* The stored value of a normalized channel that stands for 1. */
real channel_scale(struct image_format format, int channel);
/* The channel that a component of a colour is read from; -1 if there is none. */
int channel_of_component(struct image_format format, int component);
/* The first component of a colour that is this channel's. */
int component_of_channel(struct image_format format, int channel);

/* One component of the colour of a pixel, whose channels are `stored`. NULL stands for the border. */
struct allowed allowed_read(const struct pixel_view *conversion, const real *stored, int component);
/* What writing `value` leaves in a channel. */
struct allowed allowed_write(const struct pixel_view *conversion, real value, int channel);
