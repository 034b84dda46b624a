/* One cell of the image tests: a kind of image, in every format of its test that the device lists. */
#pragma once

#include "suite/exact/exact.h"
#include "suite/image/pixel.h"

struct image_run;

/* The `data` of a row. */
struct image_test {
    void (*method)(struct image_run *run); /* launches one image of one format, and judges it */
    const char *channel_types;             /* a glob, with extended patterns */
    enum { PLAIN_ORDERS, ONLY_RGBA, SRGB_ORDERS, DEPTH_ORDER } orders;
    enum image_access access;
    enum addressing addressing;
    bool writes_nan; /* to normalized channels, which no other test does */
};

enum coordinates { UNNORMALIZED, NORMALIZED, INTEGERS, CONSTANT_SAMPLER };

/* The `parameter` of a variant. */
#define IMAGE_VARIANT(kind, coordinates) ((kind) + IMAGE_KIND_COUNT * (coordinates))

/* The `run` of every row. */
void image_cell_run(struct exact_cell *cell);
/* Whether the device can have this kind of image at all. */
bool image_kind_exists(struct task *task, const struct exact_variant *variant, enum image_access access);

/* The methods. */

void image_read(struct image_run *run);
void image_write(struct image_run *run);
void image_exchange(struct image_run *run);
void image_ask(struct image_run *run);
void image_address(struct image_run *run);
void image_choose_layer(struct image_run *run);
void image_filter(struct image_run *run);
void image_weigh(struct image_run *run);

/* For the methods. */

struct image_run {
    struct exact_cell *cell;
    const struct image_test *test;
    enum coordinates coordinates;
    struct ocl_kernel *kernel;
    struct strings wrong_formats;

    /* Of the format under way. */
    struct pixel_view conversion;
    struct image image; /* small; a method may change its size */
    struct random random;
    struct launch_outcome outcome;
    struct array places;
};

/* The components of a colour: 4, or 1 for a depth. */
int image_components(const struct image_run *run);
/* Launches the kernel with a work-item for each of `places`, which it takes over: four i32 or f32 each.
 * `extra` may be NULL. Returns what was read back: the image if it is written only, and else the colours. */
struct array image_launch(struct image_run *run, struct launch_argument colors, struct launch_argument image,
                          struct array places, const struct launch_argument *extra);
/* An output of so many colours. */
struct launch_argument image_colors(const struct image_run *run, size_t count);
/* Holds one value of that result against what is allowed. `place` is its work-item. Returns the
 * record's `worst` if this is the first failure, and else NULL. */
struct worst *image_judge(struct image_run *run, struct array result, size_t index, size_t place,
                          struct allowed allowed);
/* Likewise the result's colour `index`, against a pixel of `stored`; SIZE_MAX stands for the border. */
void image_judge_color(struct image_run *run, struct array result, size_t index, const void *stored,
                       size_t pixel);
