/* The values that an argument's line stands for. */
#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/number.h"
#include "harness/casefile/casefile.h"
#include "harness/casefile/data.h"
#include "harness/inputs/random.h"

static uint64_t nearest_bits(enum type type, real value) {
    return bits_of(type, type_info[type].is_float ? round_to(type, value, TO_NEAREST) : value);
}

/* Integers take both bounds. */
static uint64_t uniform_bits(enum type type, real low, real high, struct random random) {
    if (type_info[type].is_float)
        return nearest_bits(type, low + (high - low) * random_uniform(&random, 0, 1));
    uint64_t choices = (uint64_t)(high - low) + 1, draw = random_bits(&random); /* 0 stands for 2^64 */
    return bits_of(type, low + (real)(choices ? draw % choices : draw));
}

/* One generator serves all fields of a struct, so each takes what its type can hold. */
static real held_by(enum type type, real value) {
    const struct type_info *info = &type_info[type];
    return fminl(fmaxl(info->is_float ? value : truncl(value), info->lowest), info->highest);
}

static uint64_t generated_bits(const struct contents *contents, enum type type, uint64_t seed, size_t place) {
    const struct type_info *info = &type_info[type];
    const real *numbers = contents->numbers;
    const bool is_field = contents->shape.layout != NULL;
    if (contents->fill == FILL_RANGE) {
        const real value = numbers[0] + numbers[1] * (real)place;
        return nearest_bits(type, is_field ? held_by(type, value) : value);
    }
    if (contents->fill == FILL_UNIFORM)
        return uniform_bits(type, is_field ? held_by(type, numbers[0]) : numbers[0],
                            is_field ? held_by(type, numbers[1]) : numbers[1], random_at(seed, place));
    return uniform_bits(type, info->is_float ? -1 : info->lowest, info->is_float ? 1 : info->highest,
                        random_at(seed, place));
}

/* Stores a scalar as the value `*index` and, if it takes two, the next. Moves on. */
static void store_scalar(struct shape shape, void *values, size_t *index, uint64_t bits) {
    const struct layout *layout = shape.layout;
    do {
        store_bits(shape.type, values, *index,
                   layout ? layout_value(layout, layout_slot_at(layout, *index), bits) : bits);
        ++*index;
    } while (layout && layout_slot_at(layout, *index)->shift);
}

/* From one number for each scalar, rounded to its field's type. */
static void *struct_values(struct shape shape, struct array numbers, struct error *error) {
    void *values = allocate(shape_values(shape), (size_t)type_info[shape.type].size);
    for (size_t n = 0, i = 0; values && n < numbers.count; n++) {
        const enum type type = shape_type_at(shape, i);
        uint64_t bits = load_bits(numbers.type, numbers.values, n);
        if (type == numbers.type ||
            number_convert(value_of(numbers.type, bits), type, &bits, error) == NUMBER_OK) {
            store_scalar(shape, values, &i, bits);
            continue;
        }
        char *place = layout_place(shape.layout, i);
        fail(error, "%s: %s", place, error->text);
        free(place);
        free(values);
        values = NULL;
    }
    return values;
}

/* NULL unless the file holds just as many bytes as the structs. */
static void *struct_bytes(const struct contents *contents) {
    struct array bytes;
    struct error ignored;
    const size_t size = shape_bytes(contents->shape);
    void *values = data_read(contents->path, U8, size, &bytes, &ignored) && bytes.count == size
                       ? shape_unpack(contents->shape, bytes.values)
                       : NULL;
    free(bytes.values);
    return values;
}

static void *file_values(const struct case_file *file, const struct contents *contents, size_t index,
                         struct error *error) {
    const struct shape shape = contents->shape;
    const size_t count =
        shape.layout ? shape.length * layout_scalar_count(shape.layout) : shape_values(shape);
    struct array array;
    struct error reading;
    void *values = shape.layout ? struct_bytes(contents) : NULL;
    if (values)
        return values;
    const bool is_read = data_read(contents->path, shape.type, count, &array, &reading),
               is_raw_struct = shape.layout && data_is_raw(contents->path);
    char *text = shape_text(shape);
    if (is_raw_struct && is_read)
        fail(error, "%s:%d: argument %zu is %s and takes %zu bytes with its padding, but %s holds %zu",
             file->path, contents->line, index, text, shape_bytes(shape), contents->path,
             array.count * (size_t)type_info[shape.type].size);
    else if (is_read && array.count != count && array.count == shape_values(shape))
        values = array.values; /* as --save-outputs writes them */
    else if (is_read && array.count != count)
        fail(error, "%s:%d: argument %zu is %s and takes %zu values, but %s holds %zu%s", file->path,
             contents->line, index, text, count, contents->path, array.count, reading.text);
    else if (!is_read || !(values = shape.layout ? struct_values(shape, array, &reading) : array.values))
        fail(error, "%s:%d: argument %zu: %s", file->path, contents->line, index, reading.text);
    if (values != array.values)
        free(array.values);
    free(text);
    return values;
}

void *contents_values(const struct case_file *file, const struct contents *contents, size_t index,
                      uint64_t seed, struct error *error) {
    if (contents->fill == FILL_FILE)
        return file_values(file, contents, index, error);
    const struct shape shape = contents->shape;
    const size_t count = shape_values(shape);
    void *values = allocate(count, (size_t)type_info[shape.type].size);
    seed = random_at(seed, index).key;
    for (size_t i = 0, place = 0; i < count && contents->fill != FILL_UNSET; place++) {
        if (contents->fill == FILL_LIST)
            store_bits(shape.type, values, i++, contents->values[place % contents->value_count]);
        else
            store_scalar(shape, values, &i, generated_bits(contents, shape_type_at(shape, i), seed, place));
    }
    return values;
}

bool *contents_unset_values(const struct contents *contents) {
    const size_t width = (size_t)contents->shape.width;
    bool *unset = contents->unset_count ? allocate(shape_values(contents->shape), sizeof *unset) : NULL;
    for (size_t r = 0; r < contents->unset_count; r++)
        for (size_t i = contents->unset[r].first * width; i < (contents->unset[r].last + 1) * width; i++)
            unset[i] = true;
    return unset;
}
