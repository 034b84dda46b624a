/* The values that an argument's line stands for. */
#include "harness/base/memory.h"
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

static uint64_t generated_bits(const struct contents *contents, uint64_t seed, size_t place) {
    const enum type type = contents->shape.type;
    const struct type_info *info = &type_info[type];
    const real *numbers = contents->numbers;
    switch (contents->fill) {
    case FILL_LIST:
        return contents->values[place % contents->value_count];
    case FILL_RANGE:
        return nearest_bits(type, numbers[0] + numbers[1] * (real)place);
    case FILL_UNIFORM:
        return uniform_bits(type, numbers[0], numbers[1], random_at(seed, place));
    default:
        return uniform_bits(type, info->is_float ? -1 : info->lowest, info->is_float ? 1 : info->highest,
                            random_at(seed, place));
    }
}

static void *file_values(const struct case_file *file, const struct contents *contents, size_t index,
                         struct error *error) {
    struct array array;
    struct error reading;
    const size_t count = shape_values(contents->shape);
    if (!data_read(contents->path, contents->shape.type, count, &array, &reading)) {
        fail(error, "%s:%d: argument %zu: %s", file->path, contents->line, index, reading.text);
        return NULL;
    }
    if (array.count == count)
        return array.values;
    char *shape = shape_text(contents->shape);
    fail(error, "%s:%d: argument %zu is %s and takes %zu values, but %s holds %zu%s", file->path,
         contents->line, index, shape, count, contents->path, array.count, reading.text);
    free(shape);
    free(array.values);
    return NULL;
}

void *contents_values(const struct case_file *file, const struct contents *contents, size_t index,
                      uint64_t seed, struct error *error) {
    if (contents->fill == FILL_FILE)
        return file_values(file, contents, index, error);
    const enum type type = contents->shape.type;
    const size_t count = shape_values(contents->shape);
    void *values = allocate(count, (size_t)type_info[type].size);
    seed = random_at(seed, index).key;
    for (size_t i = 0; i < count; i++)
        store_bits(type, values, i, generated_bits(contents, seed, i));
    return values;
}
