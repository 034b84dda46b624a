#include "suite/vector/vector.h"

struct ocl_range vector_range(const struct exact_cell *cell, size_t items) {
    const size_t limit = ocl_kernel_group_limit(cell->kernel);
    size_t group = MOST_GROUP;
    while (group > 1 && group > limit)
        group /= 2;
    return (struct ocl_range){.global = {items}, .local = {group}};
}

void *vector_values(struct exact_cell *cell, enum type type, size_t count) {
    void *values = allocate(count, (size_t)type_info[type].size);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = random_bits(&cell->random);
        const real number = random_uniform(&cell->random, 1, 1000) * (bits & 1 ? -1 : 1);
        store_bits(type, values, i,
                   type_info[type].is_float ? bits_of(type, round_to(type, number, TO_NEAREST)) : bits);
    }
    return values;
}

struct launch_argument vector_buffer(const char *name, enum type type, int width, size_t length,
                                     const void *values) {
    return (struct launch_argument){.name = name,
                                    .use = values ? USE_INPUT : USE_OUTPUT,
                                    .type = type,
                                    .count = length * (size_t)width,
                                    .width = width,
                                    .values = values};
}

void copy_value(enum type type, void *to, size_t to_index, const void *from, size_t from_index) {
    store_bits(type, to, to_index, load_bits(type, from, from_index));
}

void vector_check(struct exact_cell *cell, size_t items, const struct launch_argument *arguments,
                  size_t count, struct exact_answer answer) {
    const struct launch_description description = {
        .call = {cell->kernel, vector_range(cell, items), arguments, count}};
    exact_check(cell, &description, answer);
}

char *vector_value_name(const void *names, size_t index) {
    const struct strings *list = names;
    return format("%s, in work-item %zu", list->items[index % list->count], index / list->count);
}

void name_components(struct strings *names, size_t count, char *what) {
    for (size_t k = 0; k < count; k++)
        strings_adopt(names, count > 1 ? format("component %zu of %s", k, what) : duplicate(what));
    free(what);
}
