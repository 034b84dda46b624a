#include "suite/image/cell.h"

#include <fnmatch.h>
#include <math.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/repro/recorder.h"

enum { GROUP = 16, MOST_NAMED = 6 };

/* The sides differ and are odd, and there are pixels enough for every value of a byte. */
static struct image small_image(const struct exact_variant *variant, struct image_format format,
                                enum image_access access) {
    static const size_t sizes[][3] = {{259, 1, 1}, {19, 15, 1}, {9, 7, 5}};
    const enum image_kind kind = variant->parameter % IMAGE_KIND_COUNT;
    const size_t *size = sizes[image_kinds[kind].sides - 1];
    return (struct image){kind, format, {size[0], size[1], size[2]}, access};
}

bool image_kind_exists(struct task *task, const struct exact_variant *variant, enum image_access access) {
    size_t count;
    struct image_format *formats =
        ocl_image_formats(task->ocl, variant->parameter % IMAGE_KIND_COUNT, access, &count);
    const struct image image =
        small_image(variant, count ? formats[0] : image_format_named("R", "FLOAT"), access);
    char *refusal = ocl_image_refusal(task->ocl, &task->device, &image);
    free(formats);
    free(refusal);
    return !refusal;
}

/* Each read_image and write_image is defined only for its own channel types. */
static bool fits_color(const struct channel_type *type, enum type color) {
    if (type->is_normalized || type_info[type->type].is_float)
        return type_info[color].is_float;
    return color == (type_info[type->type].is_signed ? I32 : U32);
}

/* The specification gives the x of Rx and RGx room in memory, and the Khronos tests do not. */
static bool has_agreed_size(const struct channel_order *order) {
    return order->room == order->values || order->values == 3;
}

static bool is_of_test(const struct image_test *test, enum type color, struct image_format format) {
    return fits_color(format.type, color) && has_agreed_size(format.order) &&
           fnmatch(test->channel_types, format.type->name, FNM_EXTMATCH) == 0 &&
           is_srgb(format) == (test->orders == SRGB_ORDERS) &&
           is_depth(format) == (test->orders == DEPTH_ORDER) &&
           (test->orders != ONLY_RGBA || strcmp(format.order->name, "RGBA") == 0);
}

int image_components(const struct image_run *run) {
    return run->test->orders == DEPTH_ORDER ? 1 : 4;
}

struct launch_argument image_colors(const struct image_run *run, size_t count) {
    return (struct launch_argument){.name = "the colours",
                                    .use = USE_OUTPUT,
                                    .type = run->cell->type,
                                    .count = count * (size_t)image_components(run),
                                    .width = image_components(run)};
}

static size_t result_argument(const struct image_run *run) {
    return run->image.access == ACCESS_WRITE;
}

struct array image_launch(struct image_run *run, struct launch_argument colors, struct launch_argument image,
                          struct array places, const struct launch_argument *extra) {
    const uint32_t count = (uint32_t)(places.count / 4);
    const size_t group = larger(1, smaller(GROUP, ocl_kernel_group_limit(run->kernel)));
    const struct launch_argument arguments[] = {
        colors,
        image,
        {.name = "places", .type = places.type, .count = places.count, .width = 4, .values = places.values},
        VALUE_ARGUMENT(U32, &count),
        extra ? *extra : (struct launch_argument){0}};
    const struct launch_description description = {
        .call = {run->kernel,
                 {.global = {(count + group - 1) / group * group}, .local = {group}},
                 arguments,
                 COUNT_OF(arguments) - !extra}};
    run->places = places;
    run->outcome = exact_launch(run->cell, &description);
    return run->outcome.first.arrays[result_argument(run)];
}

static void note_wrong_format(struct image_run *run) {
    char *name = format("%s %s", run->image.format.order->name, run->image.format.type->name);
    strings_add_new(&run->wrong_formats, name);
    free(name);
}

static char *place_in_words(const struct image_run *run, size_t index, size_t place) {
    const struct image *image = &run->image;
    const int sides = image_kinds[image->kind].sides;
    const size_t channel = index % (size_t)image->format.order->values;
    const int component = result_argument(run) ? component_of_channel(image->format, (int)channel)
                                               : (int)(index % (size_t)image_components(run));
    struct text words = {0};
    text_add(&words, "%c of (", "RGBA"[component]);
    for (int d = 0; d < sides; d++)
        text_add(&words, "%s%.9Lg", d ? ", " : "",
                 value_of(run->places.type, load_bits(run->places.type, run->places.values, 4 * place + d)));
    text_add(&words, ") in an image of %zu", image->size[0]);
    for (int d = 1; d < sides; d++)
        text_add(&words, " x %zu", image->size[d]);
    text_add(&words, " pixels of %s %s", image->format.order->name, image->format.type->name);
    return text_take(&words);
}

static real rounded(enum type type, real value, enum rounding rounding) {
    return type_info[type].is_float ? round_to(type, value, rounding)
           : rounding == TO_NEAREST ? rintl(value)
           : rounding == UPWARD     ? ceill(value)
                                    : floorl(value);
}

static void note_first_failure(struct image_run *run, enum type type, real got, size_t index, size_t place,
                               const struct allowed *allowed) {
    struct accepted_range range = {type, got, rounded(type, allowed->want, TO_NEAREST),
                                   rounded(type, allowed->low, UPWARD),
                                   .high = rounded(type, allowed->high, DOWNWARD)};
    if (allowed->or_zero && !(fabsl(got) < fabsl(range.want)))
        *(range.want < 0 ? &range.high : &range.low) = 0;
    record_set_worst(&run->cell->record, type, got, range.want, place_in_words(run, index, place));
    if (!run->cell->record.causes)
        run->cell->record.failure_kind = allowed->limit == BY_VALUE ? FAILURE_VALUE : FAILURE_OVER_LIMIT;
    recorder_wrong_element(result_argument(run), index, range);
}

struct worst *image_judge(struct image_run *run, struct array result, size_t index, size_t place,
                          struct allowed allowed) {
    struct record *record = &run->cell->record;
    const real got = value_of(result.type, load_bits(result.type, result.values, index));
    const double share = (double)share_of_limit(&allowed, got);
    record->judged++;
    if (allowed.limit != BY_VALUE)
        record->limit_used = fmax(record->limit_used, share);
    if (allowed.limit == BY_ULPS && run->test->orders != SRGB_ORDERS) {
        record->limit_ulp = run->conversion.ulps;
        record->max_ulp = fmax(record->max_ulp, share * run->conversion.ulps);
    } else if (allowed.limit == BY_STEPS && !*record->limit) {
        replace_text(&record->limit, duplicate(result_argument(run) ? "0.6 of a step" : "0.5 of a step"));
    }
    if (allows(&allowed, got))
        return NULL;
    note_wrong_format(run);
    if (record->failures++)
        return NULL;
    note_first_failure(run, result.type, got, index, place, &allowed);
    return record->worst;
}

void image_judge_color(struct image_run *run, struct array result, size_t index, const void *stored,
                       size_t pixel) {
    const struct image_format format = run->image.format;
    const enum type type = format.type->type;
    const int components = image_components(run);
    real channels[4] = {0};
    for (int c = 0; pixel != SIZE_MAX && c < format.order->values; c++)
        channels[c] = value_of(type, load_bits(type, stored, pixel * format.order->values + c));
    for (int k = 0; k < components; k++)
        image_judge(run, result, index * components + k, index % (run->places.count / 4),
                    allowed_read(&run->conversion, pixel == SIZE_MAX ? NULL : channels, k));
}

static void run_format(struct image_run *run, struct image_format format) {
    struct exact_cell *cell = run->cell;
    const struct device *device = &cell->task->device;
    run->image = small_image(cell->variant, format, run->test->access);
    run->conversion = (struct pixel_view){format, cell->type, .ulps = device->embedded ? 2 : 1.5,
                                          .flushes = device_may_flush(device, cell->type, cell->flags),
                                          .signed_zeros = !(cell->flags & FLAG_NO_SIGNED_ZEROS)};
    run->random = random_at(cell->random.key, (uint64_t)format.order->code << 16 | format.type->code);
    run->test->method(run);
    if (run->outcome.fault.words)
        note_wrong_format(run);
    cell->record.inputs += run->outcome.first.arrays[result_argument(run)].count;
    cell->digest = digest_values(U64, &run->outcome.first.digest, 1, cell->digest);
    launch_outcome_free(&run->outcome);
    free(run->places.values);
}

static void name_wrong_formats(const struct image_run *run, size_t tried) {
    struct record *record = &run->cell->record;
    const struct strings *wrong = &run->wrong_formats;
    char *names = strings_join(&(struct strings){wrong->items, smaller(wrong->count, MOST_NAMED)}, ", ");
    replace_text(&record->reason, format("%zu of %zu formats fail: %s%s%s%s", wrong->count, tried, names,
                                         wrong->count > MOST_NAMED ? " and more" : "",
                                         *record->reason ? "; " : "", record->reason));
    free(names);
}

void image_cell_run(struct exact_cell *cell) {
    const enum coordinates coordinates = cell->variant->parameter / IMAGE_KIND_COUNT;
    const bool repeats = ((const struct image_test *)cell->test->data)->addressing >= ADDRESS_REPEAT;
    const char *name = coordinates == INTEGERS           ? "sample_at_integers"
                       : coordinates != CONSTANT_SAMPLER ? NULL
                       : repeats                         ? "repeat_by_constant"
                                                         : "sample_by_constant";
    struct ocl_kernel *other = name ? ocl_kernel_new(cell->program, name) : NULL;
    struct image_run run = {cell, cell->test->data, coordinates, .kernel = other ? other : cell->kernel};
    size_t listed, tried = 0;
    struct image_format *formats = ocl_image_formats(
        cell->task->ocl, cell->variant->parameter % IMAGE_KIND_COUNT, run.test->access, &listed);
    for (size_t i = 0; i < listed && !task_failed(cell->task); i++) {
        if (!is_of_test(run.test, cell->type, formats[i]))
            continue;
        run_format(&run, formats[i]);
        tried++;
    }
    if (tried == 0)
        cell->skip = "the device lists no such format";
    if (run.wrong_formats.count)
        name_wrong_formats(&run, tried);
    ocl_kernel_free(other);
    strings_free(&run.wrong_formats);
    free(formats);
}
