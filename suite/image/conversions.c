/* The methods that take every pixel once, without a sampler. */
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "suite/image/cell.h"

static struct array every_place(const struct image *image) {
    const size_t count = image_pixels(image), *size = image->size;
    int32_t *places = allocate(4 * count, sizeof *places);
    for (size_t i = 0; i < count; i++) {
        places[4 * i] = (int32_t)(i % size[0]);
        places[4 * i + 1] = (int32_t)(i / size[0] % size[1]);
        places[4 * i + 2] = (int32_t)(i / size[0] / size[1]);
    }
    return (struct array){I32, 4 * count, places};
}

/* Beyond quick depth, one image of each 16-bit type has room for all its values. */
static void choose_size(struct image_run *run) {
    struct image *image = &run->image;
    if (run->cell->task->settings.depth == QUICK || run->cell->task->device.simulated ||
        image->kind != IMAGE_2D || strcmp(image->format.order->name, "RGBA") != 0 ||
        channel_bits(image->format, 0) != 16)
        return;
    image->size[0] = 131;
    image->size[1] = 127;
}

/* Without what the flags or the format leave undefined. A depth lies between 0 and 1. */
static real defined_value(const struct image_run *run, real value) {
    const real most = run->image.format.type->type == F16 ? type_info[F16].highest : FLT_MAX;
    if (is_depth(run->image.format))
        return value > 0 && value <= 1 ? value : isfinite(value) && fabsl(value) > 1 ? 1 / fabsl(value) : 0;
    return (run->cell->flags & FLAG_FINITE_MATH) && !(fabsl(value) <= most) ? 0.25 : value;
}

/* Every value of the channel if there is room; else its ends, and random ones. */
static uint64_t stored_bits(struct image_run *run, size_t pixel, int channel) {
    enum { ODD = 40503 }; /* so its multiples take every value in turn */
    static const uint32_t floats[] = {0,          0x80000000, 0x7f800000, 0xff800000, 0x7fc00000,
                                      0x00000001, 0x807fffff, 0x00800000, 0x7f7fffff},
                          halves[] = {0, 0x8000, 0x7c00, 0xfc00, 0x7e00, 0x0001, 0x83ff, 0x0400, 0x7bff};
    const struct image_format format = run->image.format;
    const size_t pixels = image_pixels(&run->image), channels = (size_t)format.order->values;
    const uint64_t count = (uint64_t)1 << channel_bits(format, channel), half = count / 2,
                   ends[COUNT_OF(floats)] = {0,    1,        2,         half - 2, half - 1,
                                             half, half + 1, count - 2, count - 1};
    const size_t end = (pixel + channel) % COUNT_OF(ends);
    const uint64_t bits = pixels >= count              ? (pixel + 77 * (size_t)channel) * ODD
                          : pixels * channels >= count ? (pixel * channels + channel) * ODD
                          : pixel >= COUNT_OF(ends)    ? random_bits(&run->random)
                          : format.type->type == F32   ? floats[end]
                          : format.type->type == F16   ? halves[end]
                                                       : ends[end];
    return bits % count;
}

static void *stored_values(struct image_run *run) {
    const enum type type = run->image.format.type->type;
    const size_t channels = (size_t)run->image.format.order->values,
                 count = image_pixels(&run->image) * channels;
    void *values = allocate(count, (size_t)type_info[type].size);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = stored_bits(run, i / channels, (int)(i % channels));
        store_bits(type, values, i,
                   type_info[type].is_float
                       ? bits_of(type, round_to(type, defined_value(run, value_of(type, bits)), TO_NEAREST))
                       : bits);
    }
    return values;
}

static real integer_color(struct image_run *run, size_t pixel, int component) {
    const struct type_info *color = &type_info[run->conversion.color],
                           *stored = &type_info[run->image.format.type->type];
    const real ends[] = {0,
                         stored->lowest,
                         stored->lowest - 1,
                         stored->highest,
                         stored->highest + 1,
                         color->lowest,
                         color->highest};
    const real any = value_of(run->conversion.color, (uint32_t)random_bits(&run->random));
    return pixel < COUNT_OF(ends)
               ? fmaxl(color->lowest, fminl(ends[(pixel + component) % COUNT_OF(ends)], color->highest))
               : floorl(any / power_of_two(random_between(&run->random, 0, 31)));
}

static real float_color(struct image_run *run, size_t pixel, int component) {
    /* From 65504 on: the largest half, the tie above it, ties below and above an even half, subnormals. */
    static const real ends[] = {0,     -0.0,  1,          -1,         0.5,      1.5,      -1.5,
                                1e10,  -1e10, INFINITY,   -INFINITY,  NAN,      0.003,    0.0032,
                                65504, 65520, 0x1.002p0L, 0x1.006p0L, 0x1p-24L, 0x1p-140L};
    const struct channel_type *stored = run->image.format.type;
    struct random *random = &run->random;
    const real end = ends[(pixel + component) % COUNT_OF(ends)];
    if (run->test->writes_nan)
        return (pixel + component) % 3 ? 0.25 : NAN;
    if (pixel < COUNT_OF(ends) && (isfinite(end) || !stored->is_normalized))
        return end;
    if (stored->is_normalized)
        return random_uniform(random, type_info[stored->type].is_signed ? -1.02 : -0.02, 1.02);
    const struct type_info *info = &type_info[stored->type];
    const int exponent = random_between(random, info->min_exponent - 4, info->max_exponent);
    return random_uniform(random, -2, 2) * power_of_two(exponent);
}

/* Components that share a channel are equal. */
static struct launch_argument new_colors(struct image_run *run) {
    struct launch_argument colors = image_colors(run, image_pixels(&run->image));
    const enum type type = colors.type;
    void *values = allocate(colors.count, (size_t)type_info[type].size);
    for (size_t i = 0; i < colors.count; i++) {
        const int k = (int)(i % colors.width), channel = channel_of_component(run->image.format, k),
                  first = channel < 0 ? k : component_of_channel(run->image.format, channel);
        real value = (type_info[type].is_float ? float_color : integer_color)(run, i / colors.width, k);
        if (type_info[type].is_float)
            value = round_to(type, defined_value(run, round_to(type, value, TO_NEAREST)), TO_NEAREST);
        store_bits(type, values, i,
                   first < k ? load_bits(type, values, i - k + first) : bits_of(type, value));
    }
    colors.use = USE_INPUT;
    colors.values = values;
    return colors;
}

void image_read(struct image_run *run) {
    choose_size(run);
    const size_t pixels = image_pixels(&run->image);
    void *stored = stored_values(run);
    const struct array result =
        image_launch(run, image_colors(run, pixels), image_argument("the image", run->image, stored),
                     every_place(&run->image), NULL);
    for (size_t i = 0; i < pixels; i++)
        image_judge_color(run, result, i, stored, i);
    free(stored);
}

/* OpenCL C prefers 0 for a NaN, and the SPIR-V environment leaves it to the implementation. */
static void observe_nan(struct record *record, real stored) {
    record->verdict = VERDICT_MEASURED;
    if (*record->observed && stored == 0)
        return;
    replace_text(&record->claimed, duplicate("any"));
    replace_text(&record->observed, duplicate(stored == 0 ? "zero" : "nonzero"));
    replace_text(&record->brief, duplicate(record->observed));
}

void image_write(struct image_run *run) {
    choose_size(run);
    const struct launch_argument colors = new_colors(run);
    const struct array result = image_launch(run, colors, image_argument("the image", run->image, NULL),
                                             every_place(&run->image), NULL);
    const size_t channels = (size_t)run->image.format.order->values;
    for (size_t i = 0; i < result.count; i++) {
        const int channel = (int)(i % channels);
        const size_t from = i / channels * colors.width + component_of_channel(run->image.format, channel);
        const real value = value_of(colors.type, load_bits(colors.type, colors.values, from));
        if (run->test->writes_nan && isnan(value)) {
            observe_nan(&run->cell->record, value_of(result.type, load_bits(result.type, result.values, i)));
            continue;
        }
        struct worst *worst =
            image_judge(run, result, i, i / channels, allowed_write(&run->conversion, value, channel));
        if (worst)
            replace_text(&worst->where, format("%s, after a write of %.9Lg", worst->where, value));
    }
    free((void *)colors.values);
}

/* Of RGBA in the colour's own type, so that colours are stored as they are. */
void image_exchange(struct image_run *run) {
    const size_t pixels = image_pixels(&run->image);
    void *stored = stored_values(run);
    const struct launch_argument colors = new_colors(run);
    const struct array result =
        image_launch(run, image_colors(run, 2 * pixels), image_argument("the image", run->image, stored),
                     every_place(&run->image), &colors);
    for (size_t i = 0; i < pixels; i++) {
        image_judge_color(run, result, i, stored, i);
        image_judge_color(run, result, pixels + i, colors.values, i);
    }
    free((void *)colors.values);
    free(stored);
}

void image_ask(struct image_run *run) {
    const struct image *image = &run->image;
    const bool is_wide = image->format.type->type == I32;
    const size_t want[] = {image->size[0], image->size[1], image->size[2], 0, true, is_wide, !is_wide, 0};
    static const char *const asked[] = {"the width",
                                        "the second side",
                                        "the third side",
                                        "a constant",
                                        "whether the order is RGBA",
                                        "whether the type is SIGNED_INT32",
                                        "whether the type is SIGNED_INT8",
                                        "a constant"};
    void *stored = stored_values(run);
    const struct array result = image_launch(
        run, image_colors(run, 2), image_argument("the image", *image, stored), every_place(image), NULL);
    for (size_t i = 0; i < COUNT_OF(want); i++) {
        struct worst *worst = image_judge(run, result, i, 0, allow_only(want[i]));
        if (worst)
            replace_text(&worst->where, duplicate(asked[i]));
    }
    free(stored);
}
