#include "suite/workload/problem.h"

#include "harness/base/memory.h"
#include "harness/inputs/random.h"

const char *const data_names[4] = {
    [DATA_ONES] = "ones",
    [DATA_WHOLE] = "small whole numbers",
    [DATA_POSITIVE] = "numbers in [0, 1)",
    [DATA_SIGNED] = "numbers in [-1, 1)",
};

struct launch_argument *problem_add(struct problem *problem, const char *name, enum launch_use use,
                                    enum type type, size_t count) {
    struct launch_argument *array = &problem->arrays[problem->array_count++];
    *array =
        (struct launch_argument){LAUNCH_BUFFER, use, name, type, count, .columns = count, .stride = count};
    return array;
}

size_t array_bytes(const struct launch_argument *array) {
    return array->count * (size_t)type_info[array->type].size;
}

void *array_zeroed(struct launch_argument *array) {
    void *values = allocate(array_bytes(array), 1);
    array->values = values;
    return values;
}

static double draw(enum data data, uint64_t bits) {
    static const double whole[8] = {-3, -2, -1, -1, 1, 1, 2, 3};
    const double unit = (double)(int64_t)(bits >> 11) * 0x1p-53;
    return data == DATA_ONES       ? 1
           : data == DATA_WHOLE    ? whole[bits & 7]
           : data == DATA_POSITIVE ? unit
                                   : 2 * unit - 1;
}

void *array_filled(struct launch_argument *array, enum data data, uint64_t seed) {
    void *values = array_zeroed(array);
    seed = random_seed_for(seed, array->name);
    /* The whole numbers of either sign add up to 7/8 of their count, give or take its square root, and no
     * partial sum in any order goes beyond that. It has to stay below 2^precision. */
    const size_t exact_range = (size_t)1 << type_info[array->type].precision;
    const size_t gap = data == DATA_WHOLE ? pieces_of(array->count, exact_range) : 1;
    for (size_t row = 0; row < array->count; row += array->stride)
        for (size_t i = row + (array->columns - 1) % gap; i < row + array->columns; i += gap)
            set_float_at(array->type, values, i, draw(data, random_at(seed, i).key));
    return values;
}

void problem_expect(struct problem *problem, size_t count) {
    problem->want = allocate(count, sizeof(real));
    problem->magnitude = allocate(count, sizeof(real));
}

/* A quarter of the memory leaves room for guard zones, and for other workers. */
const char *problem_refusal(const struct problem *problem, const struct device *device) {
    uint64_t largest = 0, total = 0;
    for (size_t i = 0; i < problem->array_count; i++) {
        largest = larger(largest, array_bytes(&problem->arrays[i]));
        total += array_bytes(&problem->arrays[i]);
    }
    return largest > device->max_allocation || total > device->global_memory / 4
               ? "the device has too little memory for a problem of this size"
               : NULL;
}

void problem_free(struct problem *problem) {
    for (size_t i = 0; i < problem->array_count; i++)
        free((void *)problem->arrays[i].values);
    free(problem->want);
    free(problem->magnitude);
    free(problem->truth);
}

uint64_t answer_digest(const struct problem *problem, const struct launch_results *answer, uint64_t seed) {
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].use == USE_OUTPUT)
            seed = digest_values(answer->arrays[i].type, answer->arrays[i].values, answer->arrays[i].count,
                                 seed);
    return seed;
}
