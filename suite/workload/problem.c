#include "suite/workload/problem.h"

#include "harness/base/memory.h"
#include "harness/inputs/random.h"

const char *const data_names[4] = {
    [DATA_ONES] = "ones",
    [DATA_WHOLE] = "small whole numbers",
    [DATA_POSITIVE] = "numbers in [0, 1)",
    [DATA_SIGNED] = "numbers in [-1, 1)",
};

struct operand *problem_add(struct problem *problem, const char *name, enum role role, enum type type,
                            size_t count) {
    struct operand *array = &problem->arrays[problem->array_count++];
    *array = (struct operand){name, role, type, count, .columns = count, .stride = count};
    return array;
}

size_t array_bytes(const struct operand *array) {
    return array->count * (size_t)type_info[array->type].size;
}

struct operand *array_zeroed(struct operand *array) {
    array->initial = allocate(array_bytes(array), 1);
    return array;
}

static double draw(enum data data, uint64_t bits) {
    static const double whole[8] = {-3, -2, -1, -1, 1, 1, 2, 3};
    const double unit = (double)(int64_t)(bits >> 11) * 0x1p-53;
    return data == DATA_ONES       ? 1
           : data == DATA_WHOLE    ? whole[bits & 7]
           : data == DATA_POSITIVE ? unit
                                   : 2 * unit - 1;
}

struct operand *array_filled(struct operand *array, enum data data, uint64_t seed) {
    array_zeroed(array);
    seed = random_seed_for(seed, array->name);
    /* The whole numbers of either sign add up to 7/8 of their count, give or take its square root, and no
     * partial sum in any order goes beyond that. It has to stay below 2^precision. */
    const size_t exact_range = (size_t)1 << type_info[array->type].precision;
    const size_t gap = data == DATA_WHOLE ? pieces_of(array->count, exact_range) : 1;
    for (size_t row = 0; row < array->count; row += array->stride)
        for (size_t i = row + (array->columns - 1) % gap; i < row + array->columns; i += gap)
            set_float_at(array->type, array->initial, i, draw(data, random_at(seed, i).key));
    return array;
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
        free(problem->arrays[i].initial);
    free(problem->want);
    free(problem->magnitude);
    free(problem->truth);
}

struct answer answer_new(const struct problem *problem) {
    struct answer answer = {0};
    for (size_t i = 0; i < problem->array_count; i++) {
        const struct operand *array = &problem->arrays[i];
        if (array->role == ROLE_INPUT)
            continue;
        answer.arrays[i] = allocate(array_bytes(array), 1);
        if (array->initial)
            memcpy(answer.arrays[i], array->initial, array_bytes(array));
    }
    return answer;
}

uint64_t answer_digest(const struct problem *problem, const struct answer *answer, uint64_t seed) {
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].role == ROLE_OUTPUT)
            seed = digest_values(problem->arrays[i].type, answer->arrays[i], problem->arrays[i].count, seed);
    return seed;
}

void answer_free(struct answer *answer) {
    for (size_t i = 0; i < MOST_ARRAYS; i++)
        free(answer->arrays[i]);
    *answer = (struct answer){0};
}
