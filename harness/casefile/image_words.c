/* Images and samplers in a header, in piglit's words: pairs of a key and its value, in any order. */
#include <string.h>
#include <strings.h>

#include "harness/base/memory.h"
#include "harness/casefile/syntax.h"

enum { KIND, WIDTH, HEIGHT, DEPTH, LAYERS, ORDER, DATA_TYPE, IMAGE_KEY_COUNT };
static const char *const image_keys[IMAGE_KEY_COUNT] = {
    "image_type",       "image_width",         "image_height",           "image_depth",
    "image_array_size", "image_channel_order", "image_channel_data_type"};
enum { NORMALIZED, ADDRESSING, FILTER, SAMPLER_KEY_COUNT };
static const char *const sampler_keys[SAMPLER_KEY_COUNT] = {"normalized_coords", "addressing_mode",
                                                            "filter_mode"};

/* Sets the `values` of the keys that the text has, and adds its other words to `others`. */
static bool read_pairs(struct span text, const char *const *keys, size_t count, struct span *values,
                       struct text *others, struct error *error) {
    for (struct span word; span_length(word = span_word(&text));) {
        size_t key = 0;
        while (key < count && !span_is(word, keys[key]))
            key++;
        if (key == count)
            text_add(others, "%.*s ", (int)span_length(word), word.start);
        else if (values[key].start)
            return fail(error, "%s comes twice", keys[key]);
        else if (!span_length(values[key] = span_word(&text)))
            return fail(error, "%s has no value", keys[key]);
    }
    return true;
}

/* The place of `word` in a table whose rows of `step` bytes start with a name. CL_ may come before it. */
static bool choose(struct span word, const char *key, const void *table, size_t step, size_t count,
                   size_t *place, struct error *error) {
    struct strings names = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(&names, *(const char *const *)((const char *)table + i * step));
    word.start += span_length(word) > 3 && strncasecmp(word.start, "CL_", 3) == 0 ? 3 : 0;
    for (*place = 0; *place < count && !span_is(word, names.items[*place]);)
        ++*place;
    char *list = strings_join(&names, ", ");
    const bool found =
        *place < count || fail(error, "%s cannot be '%.*s'; there are %s", key, SPAN(word), list);
    free(list);
    strings_free(&names);
    return found;
}

/* Leaves `*place` alone if the key has no value. */
#define CHOOSE(values, keys, key, table, place, error)                                                       \
    (!(values)[key].start ||                                                                                 \
     choose((values)[key], (keys)[key], table, sizeof *(table), COUNT_OF(table), place, error))

static int key_of_side(enum image_kind kind, int side) {
    return image_kinds[kind].is_array && side == image_kinds[kind].sides - 1 ? LAYERS : WIDTH + side;
}

static bool read_size(struct span *values, struct image *image, struct error *error) {
    size_t kind = values[DEPTH].start    ? IMAGE_3D
                  : values[HEIGHT].start ? (values[LAYERS].start ? IMAGE_2D_ARRAY : IMAGE_2D)
                                         : (values[LAYERS].start ? IMAGE_1D_ARRAY : IMAGE_1D);
    if (!CHOOSE(values, image_keys, KIND, image_kinds, &kind, error))
        return false;
    *image = (struct image){(enum image_kind)kind, .size = {1, 1, 1}};
    for (int side = 0; side < image_kinds[kind].sides; side++) {
        const int key = key_of_side(image->kind, side);
        uint64_t size = 0;
        if (!values[key].start ||
            !span_count(values[key], CASE_MAX_BUFFER_BYTES / image_pixels(image), &size, error) || !size)
            return fail(error, "this image needs an %s of 1 or more, and may hold %zu GiB at most",
                        image_keys[key], CASE_MAX_BUFFER_BYTES >> 30);
        image->size[side] = size;
        values[key] = (struct span){0};
    }
    for (int key = WIDTH; key <= LAYERS; key++)
        if (values[key].start && !span_is(values[key], "0") && !span_is(values[key], "1"))
            return fail(error, "a %s image has no %s", image_kinds[kind].name, image_keys[key]);
    return true;
}

/* Unless the header says otherwise, a pixel holds the values as they are. */
static bool read_format(const struct span *values, struct shape pixel, struct image_format *format,
                        struct error *error) {
    size_t order = 0, type = 0;
    while (order < CHANNEL_ORDER_COUNT && channel_orders[order].values != pixel.width)
        order++;
    while (type < CHANNEL_TYPE_COUNT &&
           (channel_types[type].type != pixel.type || channel_types[type].is_normalized))
        type++;
    if (pixel.layout || order == CHANNEL_ORDER_COUNT || type == CHANNEL_TYPE_COUNT)
        return fail(error, "a pixel is 1 to 4 of char, uchar, short, ushort, int, uint, half or float");
    if (!CHOOSE(values, image_keys, ORDER, channel_orders, &order, error) ||
        !CHOOSE(values, image_keys, DATA_TYPE, channel_types, &type, error))
        return false;
    *format = (struct image_format){&channel_orders[order], &channel_types[type]};
    const int width = format->order->values;
    if (!image_format_exists(*format))
        return fail(error, "%s does not go with %s", format->type->name, format->order->name);
    return (format->type->type == pixel.type && width == pixel.width) ||
           fail(error, "the values of an image are its stored channels: for %s %s, write 'image %s%.0d'",
                format->order->name, format->type->name, type_info[format->type->type].cl_name,
                width > 1 ? width : 0);
}

static bool fits_channels(const struct contents *contents, struct error *error) {
    const struct channel_type *type = contents->shape.image.format.type;
    const size_t width = (size_t)contents->shape.width;
    for (size_t i = 0; type->bits[0] && i < contents->value_count * width; i++)
        if (contents->values[i % contents->value_count] >> type->bits[i % width])
            return fail(error, "channel %zu of %s has %d bits, and cannot hold %zu", i % width, type->name,
                        type->bits[i % width], (size_t)contents->values[i % contents->value_count]);
    return true;
}

static bool read_image_values(struct case_file *file, struct span text, struct contents *contents,
                              struct error *error) {
    if (!values_parse(file, text, contents, error) || !fits_channels(contents, error))
        return false;
    const struct channel_type *type = contents->shape.image.format.type;
    /* OpenCL lets the conversion of a float be off by 0.6, so two right ones may differ by 1. */
    if (contents->fill == FILL_ORACLE && contents->tolerance.kind == TOLERANCE_NONE && type->is_normalized)
        contents->tolerance = (struct tolerance){TOLERANCE_ABSOLUTE, 1};
    return contents->fill != FILL_NULL || fail(error, "an image cannot be NULL");
}

bool image_parse(struct case_file *file, struct span text, struct contents *contents, struct error *error) {
    struct span values[IMAGE_KEY_COUNT] = {{0}}, type = span_word(&text);
    struct text others = {0};
    struct shape pixel = {0};
    struct image image;
    if (memchr(type.start, '[', span_length(type)))
        return fail(error,
                    "write 'image TYPE VALUES image_width W image_height H', with no length after the type");
    text_add(&others, " ");
    bool ok = type_parse(type, &pixel, error) &&
              read_pairs(text, image_keys, IMAGE_KEY_COUNT, values, &others, error) &&
              read_size(values, &image, error) && read_format(values, pixel, &image.format, error);
    if (ok)
        contents->shape = image_shape(image);
    ok = ok && shape_is_allowed(contents->shape, contents->shape.length, error) &&
         read_image_values(file, (struct span){others.data, others.data + others.length}, contents, error);
    free(others.data);
    return ok;
}

static const char *const truths[] = {"0", "1", "false", "true"}, *const filters[] = {"NEAREST", "LINEAR"};

bool sampler_parse(struct span text, struct image_sampler *sampler, struct error *error) {
    struct span values[SAMPLER_KEY_COUNT] = {{0}};
    struct text others = {0};
    size_t normalized = 0, addressing = ADDRESS_NONE, filter = 0;
    const bool ok =
        read_pairs(text, sampler_keys, SAMPLER_KEY_COUNT, values, &others, error) &&
        (!others.data ||
         fail(error, "a sampler takes normalized_coords, addressing_mode and filter_mode, not '%.*s'",
              (int)smaller(strcspn(others.data, " "), 60), others.data)) &&
        CHOOSE(values, sampler_keys, NORMALIZED, truths, &normalized, error) &&
        CHOOSE(values, sampler_keys, ADDRESSING, addressing_names, &addressing, error) &&
        CHOOSE(values, sampler_keys, FILTER, filters, &filter, error);
    free(others.data);
    *sampler = (struct image_sampler){normalized % 2, (enum addressing)addressing, filter};
    return ok && (sampler->normalized || addressing < ADDRESS_REPEAT ||
                  fail(error, "%s needs normalized_coords 1", addressing_names[addressing]));
}

void add_image_words(struct text *text, const struct image *image) {
    text_add(text, " \\\n    %s %s", image_keys[KIND], image_kinds[image->kind].name);
    for (int side = 0; side < image_kinds[image->kind].sides; side++)
        text_add(text, " %s %zu", image_keys[key_of_side(image->kind, side)], image->size[side]);
    text_add(text, " \\\n    %s %s %s %s", image_keys[ORDER], image->format.order->name,
             image_keys[DATA_TYPE], image->format.type->name);
}

void add_sampler_words(struct text *text, struct image_sampler sampler) {
    text_add(text, " %s %d %s %s %s %s", sampler_keys[NORMALIZED], sampler.normalized,
             sampler_keys[ADDRESSING], addressing_names[sampler.addressing], sampler_keys[FILTER],
             filters[sampler.linear]);
}
