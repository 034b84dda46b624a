#include "suite/image/pixel.h"

#include <math.h>
#include <string.h>

#include "harness/judge/ulp.h"

struct allowed allow_only(real value) {
    return (struct allowed){value, value, value, .limit = BY_VALUE};
}

bool allows(const struct allowed *allowed, real got) {
    if (isnan(allowed->want))
        return isnan(got);
    if (got == 0 && allowed->want == 0)
        return !allowed->signed_zero || !signbit(got) == !signbit(allowed->want);
    return (got >= allowed->low && got <= allowed->high) || (got == 0 && allowed->or_zero);
}

real share_of_limit(const struct allowed *allowed, real got) {
    if (allowed->limit == BY_VALUE || !isfinite(got) || got == allowed->want ||
        (got == 0 && allowed->or_zero))
        return 0;
    return (got - allowed->want) / ((got > allowed->want ? allowed->high : allowed->low) - allowed->want);
}

bool is_srgb(struct image_format format) {
    return format.order->name[0] == 's';
}

static bool has_order(struct image_format format, const char *name) {
    return strcmp(format.order->name, name) == 0;
}

bool is_depth(struct image_format format) {
    return has_order(format, "DEPTH");
}

int channel_bits(struct image_format format, int channel) {
    return format.type->bits[0] ? format.type->bits[channel] : 8 * type_info[format.type->type].size;
}

real channel_scale(struct image_format format, int channel) {
    return power_of_two(channel_bits(format, channel) - type_info[format.type->type].is_signed) - 1;
}

int channel_of_component(struct image_format format, int component) {
    if (has_order(format, "INTENSITY") || is_depth(format))
        return 0;
    if (has_order(format, "LUMINANCE"))
        return component < 3 ? 0 : -1;
    const char *letters = format.order->name + is_srgb(format), *found = strchr(letters, "RGBA"[component]);
    return found ? (int)(found - letters) : -1;
}

int component_of_channel(struct image_format format, int channel) {
    int component = 0;
    while (channel_of_component(format, component) != channel)
        component++;
    return component;
}

static real linear_of_srgb(real c) {
    return c <= 0.04045L ? c / 12.92L : powl((c + 0.055L) / 1.055L, 2.4L);
}

static real srgb_of_linear(real c) {
    return c < 0.0031308L ? 12.92L * c : 1.055L * powl(c, 1 / 2.4L) - 0.055L;
}

static struct allowed read_normalized(const struct pixel_view *conversion, real code, int component) {
    const struct image_format format = conversion->format;
    const real scale = channel_scale(format, channel_of_component(format, component)),
               want = fmaxl(-1, code / scale);
    if (is_srgb(format) && component < 3) /* converted back, it must round to the same code */
        return (struct allowed){linear_of_srgb(want), linear_of_srgb((code - 0.5L) / scale),
                                linear_of_srgb((code + 0.5L) / scale), .limit = BY_STEPS};
    if (want == 0 || fabsl(want) == 1)
        return allow_only(want);
    const real room = conversion->ulps * ulp_of(conversion->color, want);
    return (struct allowed){want, want - room, want + room, BY_ULPS,
                            .or_zero = conversion->flushes && is_subnormal(conversion->color, want)};
}

struct allowed allowed_read(const struct pixel_view *conversion, const real *stored, int component) {
    const struct image_format format = conversion->format;
    const int channel = channel_of_component(format, component);
    if (!stored)
        return allow_only(component == 3 && channel < 0 && !strchr(format.order->name, 'x'));
    if (channel < 0)
        return allow_only(component == 3);
    if (format.type->is_normalized)
        return read_normalized(conversion, stored[channel], component);
    struct allowed allowed = allow_only(stored[channel]);
    allowed.or_zero =
        is_subnormal(conversion->color, stored[channel]) && (conversion->color == F32 || conversion->flushes);
    allowed.signed_zero = conversion->signed_zeros;
    return allowed;
}

static struct allowed write_normalized(const struct pixel_view *conversion, real value, int channel) {
    const struct image_format format = conversion->format;
    const real scale = channel_scale(format, channel),
               least = type_info[format.type->type].is_signed ? -1 : 0,
               within = fmaxl(least, fminl(value, 1)),
               want = scale * (is_srgb(format) && component_of_channel(format, channel) < 3
                                   ? srgb_of_linear(within)
                                   : within);
    if (value < -1 && least < 0) /* the two lowest codes both stand for -1 */
        return (struct allowed){want, want - 1, want, .limit = BY_VALUE};
    return (struct allowed){want, want - WRITE_LIMIT, want + WRITE_LIMIT, BY_STEPS,
                            .or_zero = conversion->flushes && is_subnormal(conversion->color, value)};
}

struct allowed allowed_write(const struct pixel_view *conversion, real value, int channel) {
    const enum type type = conversion->format.type->type;
    if (conversion->format.type->is_normalized)
        return write_normalized(conversion, value, channel);
    if (!type_info[type].is_float)
        return allow_only(fmaxl(type_info[type].lowest, fminl(value, type_info[type].highest)));
    const real nearest = round_to(type, value, TO_NEAREST), cut = round_to(type, value, TOWARD_ZERO);
    return (struct allowed){nearest,
                            fminl(nearest, cut),
                            fmaxl(nearest, cut),
                            BY_VALUE,
                            .or_zero = is_subnormal(type, value),
                            .signed_zero = conversion->signed_zeros && value == 0};
}
