/* The methods that read through a sampler (Addressing and Filter Modes). */
#include <math.h>

#include "harness/base/memory.h"
#include "suite/image/cell.h"

enum { PLACES = 512, BORDER = -1, FLOAT_BITS = 23 };

static struct image_sampler sampler_of(const struct image_run *run, bool linear) {
    const enum addressing addressing = run->test->addressing;
    return (struct image_sampler){run->coordinates == NORMALIZED || addressing >= ADDRESS_REPEAT, addressing,
                                  linear};
}

/* The sides along which a sampler works: not that of an array's layers. */
static int sampled_sides(const struct image *image) {
    return image_kinds[image->kind].sides - image_kinds[image->kind].is_array;
}

/* Small, so that most places lie near an edge. */
static void shrink(struct image *image) {
    for (int d = 0; d < 3; d++)
        image->size[d] = d < image_kinds[image->kind].sides ? (size_t)(7 - 2 * d) : 1;
}

/* The pixel that stands at `index` of an endless row, or BORDER. */
static long addressed(enum addressing addressing, long index, long size) {
    const long turn = (index % (2 * size) + 2 * size) % (2 * size);
    if (addressing == ADDRESS_REPEAT)
        return turn % size;
    if (addressing == ADDRESS_MIRRORED_REPEAT)
        return turn < size ? turn : 2 * size - 1 - turn;
    if (index >= 0 && index < size)
        return index;
    return addressing == ADDRESS_CLAMP ? BORDER : index < 0 ? 0 : size - 1;
}

/* The pixel for a place in pixels, moved by one along each side in `steps`; SIZE_MAX for the border. */
static size_t pixel_at(const struct image_run *run, const real place[3], unsigned steps) {
    size_t pixel = 0;
    for (int d = image_kinds[run->image.kind].sides; d-- > 0;) {
        const long size = (long)run->image.size[d],
                   index =
                       d < sampled_sides(&run->image)
                           ? addressed(run->test->addressing, (long)floorl(place[d]) + (steps >> d & 1), size)
                           : addressed(ADDRESS_CLAMP_TO_EDGE, lrintl(place[d]), size);
        if (index == BORDER)
            return SIZE_MAX;
        pixel = pixel * (size_t)size + (size_t)index;
    }
    return pixel;
}

/* A pixel's index: inside, just outside, a few images away, or far off. */
static int any_index(struct image_run *run, int size, bool exact) {
    struct random *random = &run->random;
    const uint32_t reach = run->test->addressing == ADDRESS_NONE ? 0 : random_below(random, 16);
    const int beyond = reach < 6 ? 0 : reach < 12 ? 2 : reach < 15 || !exact ? 3 * size : 100000;
    return random_between(random, -beyond, size - 1 + beyond);
}

/* Only unnormalized coordinates are exact, so only they come up to the line between two pixels. */
static real nearest_coordinate(struct image_run *run, int size, bool normalized) {
    const float index = (float)any_index(run, size, !normalized);
    if (run->coordinates == INTEGERS)
        return index;
    if (normalized)
        return index + random_uniform(&run->random, 0.25, 0.75);
    const float last = index == -1 ? -0x1p-24F : nextafterf(index + 1, index);
    return (float[]){index, index + 0.25F, index + 0.5F, last}[random_below(&run->random, 4)];
}

static real layer_coordinate(struct image_run *run, int size, bool normalized) {
    (void)normalized;
    const int quarters = random_between(&run->random, -8, 4 * size + 8);
    return run->coordinates == INTEGERS ? floorl(quarters / 4.0L) : quarters / 4.0L;
}

static real filtered_coordinate(struct image_run *run, int size, bool normalized) {
    (void)normalized;
    return run->test->addressing == ADDRESS_NONE ? random_uniform(&run->random, 0.51, size - 0.51)
                                                 : random_uniform(&run->random, -size, 2 * size);
}

static real any_pixel(struct image_run *run, int size, bool normalized) {
    (void)normalized;
    return random_between(&run->random, 0, size - 1);
}

static real pixel_middle(struct image_run *run, int size, bool normalized) {
    return any_pixel(run, size, normalized) + (run->coordinates == INTEGERS ? 0 : 0.5L);
}

typedef real coordinate_chooser(struct image_run *run, int size, bool normalized);

static real scale_of(const struct image_run *run, int side) {
    return sampler_of(run, false).normalized && side < sampled_sides(&run->image) ? run->image.size[side] : 1;
}

static struct array choose_places(struct image_run *run, coordinate_chooser *along_sides,
                                  coordinate_chooser *among_layers) {
    const enum type type = run->coordinates == INTEGERS ? I32 : F32;
    const struct array places = {type, (size_t)4 * PLACES, allocate((size_t)4 * PLACES, sizeof(float))};
    for (size_t i = 0; i < PLACES; i++)
        for (int d = 0; d < image_kinds[run->image.kind].sides; d++) {
            const real chosen = (d < sampled_sides(&run->image) ? along_sides : among_layers)(
                run, (int)run->image.size[d], sampler_of(run, false).normalized);
            store_bits(type, places.values, 4 * i + d, bits_of(type, (float)(chosen / scale_of(run, d))));
        }
    return places;
}

/* In pixels. */
static void place_of(const struct image_run *run, size_t index, real place[3]) {
    const struct array places = run->places;
    for (int d = 0; d < 3; d++)
        place[d] =
            value_of(places.type, load_bits(places.type, places.values, 4 * index + d)) * scale_of(run, d);
}

static struct array sample(struct image_run *run, const void *stored, struct array places, bool linear) {
    const uint32_t mode = run->test->addressing;
    const struct device *device = &run->cell->task->device;
    if (linear && device->embedded && device->version < 200)
        run->cell->skip = "the embedded profile need not filter FLOAT images";
    const struct launch_argument last = run->coordinates == CONSTANT_SAMPLER
                                            ? VALUE_ARGUMENT(U32, &mode)
                                            : SAMPLER_ARGUMENT(sampler_of(run, linear));
    return image_launch(run, image_colors(run, PLACES), image_argument("the image", run->image, stored),
                        places, &last);
}

/* Every stored value is its own number, from 2 up, so a wrong result tells where it came from. */
static void sample_nearest(struct image_run *run, coordinate_chooser *along_sides,
                           coordinate_chooser *among_layers) {
    shrink(&run->image);
    const enum type type = run->image.format.type->type;
    const size_t count = image_pixels(&run->image) * (size_t)run->image.format.order->values;
    void *stored = allocate(count, (size_t)type_info[type].size);
    for (size_t i = 0; i < count; i++)
        store_bits(type, stored, i, bits_of(type, i + 2));
    const struct array result = sample(run, stored, choose_places(run, along_sides, among_layers), false);
    for (size_t i = 0; i < PLACES; i++) {
        real place[3];
        place_of(run, i, place);
        image_judge_color(run, result, i, stored, pixel_at(run, place, 0));
    }
    free(stored);
}

void image_address(struct image_run *run) {
    sample_nearest(run, nearest_coordinate, any_pixel);
}

void image_choose_layer(struct image_run *run) {
    sample_nearest(run, pixel_middle, layer_coordinate);
}

/* The pixels lie between 0 and 1, so all errors count in ulps of the numbers just below 1. */
static void measure(struct image_run *run, real got, real want) {
    run->cell->record.verdict = VERDICT_MEASURED;
    run->cell->record.judged++;
    if (isfinite(got))
        run->cell->record.max_ulp = fmax(run->cell->record.max_ulp, (double)(fabsl(got - want) * 0x1p24L));
    else
        run->cell->record.not_finite++;
}

/* Of RGBA FLOAT, whose border is 0. */
static real filtered(const struct image_run *run, const float *stored, size_t index, int component) {
    const int sides = sampled_sides(&run->image);
    real place[3], sum = 0;
    place_of(run, index, place);
    for (int d = 0; d < 3; d++)
        place[d] -= d < sides ? 0.5 : 0;
    for (unsigned corner = 0; corner < 1U << sides; corner++) {
        const size_t pixel = pixel_at(run, place, corner);
        real term = pixel == SIZE_MAX ? 0 : stored[4 * pixel + component];
        for (int d = 0; d < sides && d < 3; d++)
            term *= corner >> d & 1 ? place[d] - floorl(place[d]) : 1 - (place[d] - floorl(place[d]));
        sum += term;
    }
    return sum;
}

void image_filter(struct image_run *run) {
    shrink(&run->image);
    const size_t count = 4 * image_pixels(&run->image);
    float *stored = allocate(count, sizeof *stored);
    for (size_t i = 0; i < count; i++)
        stored[i] = (float)random_uniform(&run->random, 0, 1);
    const float *got = sample(run, stored, choose_places(run, filtered_coordinate, any_pixel), true).values;
    for (size_t i = 0; i < (size_t)4 * PLACES; i++)
        measure(run, got[i], filtered(run, stored, i / 4, (int)(i % 4)));
    if (run->cell->record.max_ulp > 0x1p20 || run->cell->record.not_finite)
        replace_text(&run->cell->record.note,
                     format("Linear filtering has no limit, but here it is off by %.2g of the pixels' range: "
                            "too much for coarse weights.",
                            run->cell->record.max_ulp * 0x1p-24));
    free(stored);
}

/* The fewest bits that hold this weight, but for the rounding of a float. */
static int bits_of_weight(real weight) {
    int bits = 0;
    while (bits < FLOAT_BITS - 3 && !(fabsl(remainderl(weight, power_of_two(-bits))) <= 0x1p-23L))
        bits++;
    return bits < FLOAT_BITS - 3 ? bits : FLOAT_BITS;
}

static void report_weights(struct record *record, int bits) {
    record->claimed = duplicate("any");
    record->observed = format("%d bits", bits);
    record->brief = format("%db", bits);
    record->note =
        format("Linear filtering has weights of %d bits%s, and their worst error is %.2g. The specification "
               "sets no limit.",
               bits, bits == FLOAT_BITS ? ", as a float coordinate has" : "", record->max_ulp * 0x1p-24);
}

/* Channel d steps from 0 to 1 along side d. Between the first two pixels it reads as the weight itself. */
void image_weigh(struct image_run *run) {
    shrink(&run->image);
    const size_t *size = run->image.size, sides = (size_t)sampled_sides(&run->image),
                 pixels = image_pixels(&run->image);
    float *stored = allocate(4 * pixels, sizeof *stored),
          *places = allocate((size_t)4 * PLACES, sizeof *places);
    for (size_t i = 0; i < pixels; i++) {
        stored[4 * i] = i % size[0] > 0;
        stored[4 * i + 1] = i / size[0] % size[1] > 0;
        stored[4 * i + 2] = i / size[0] / size[1] > 0;
    }
    for (size_t i = 0; i < PLACES; i++) {
        for (size_t d = 0; d < sides; d++)
            places[4 * i + d] = 0.5F;
        places[4 * i + i % sides] += (float)random_below(&run->random, 1 << FLOAT_BITS) * 0x1p-23F;
    }
    const float *got = sample(run, stored, (struct array){F32, (size_t)4 * PLACES, places}, true).values;
    int bits[3] = {0}, fewest = FLOAT_BITS;
    for (size_t i = 0; i < PLACES; i++) {
        const size_t d = i % sides;
        measure(run, got[4 * i + d], places[4 * i + d] - 0.5L);
        bits[d] = (int)larger((size_t)bits[d], (size_t)bits_of_weight(got[4 * i + d]));
    }
    for (size_t d = 0; d < sides; d++)
        fewest = bits[d] < fewest ? bits[d] : fewest;
    if (!run->outcome.fault.words)
        report_weights(&run->cell->record, fewest);
    free(stored);
}
