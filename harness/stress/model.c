#include "harness/stress/model.h"

#include "harness/inputs/random.h"

static uint32_t rotate(uint32_t word, int places) {
    return word << places | word >> (32 - places);
}

static void step_integer(uint32_t *s, uint32_t *t, size_t count, uint32_t step) {
    (void)t;
    for (size_t i = 0; i < count; i++) {
        uint32_t word = s[i] * 0x2c9277b5U + step;
        s[i] = rotate((word ^ word >> 15) + (uint32_t)((uint64_t)step * 0x9e3779b9U >> 32), 11);
    }
}

static void step_f32(uint32_t *s, uint32_t *t, size_t count, uint32_t step) {
    union word {
        uint32_t bits;
        float value;
    };
    for (size_t i = 0; i < count; i++) {
        union word a = {0x3f800000U | (s[i] & 0x007fffffU)}, b = {0x3f800000U | s[i] >> 9};
        union word product = {.value = a.value * b.value}, sum = {.value = a.value + b.value};
        uint32_t next = t[i] + (product.bits ^ sum.bits << 9) + step;
        t[i] = s[i];
        s[i] = next;
    }
}

static void step_f64(uint32_t *s, uint32_t *t, size_t count, uint32_t step) {
    union word {
        uint64_t bits;
        double value;
    };
    for (size_t i = 0; i < count; i++) {
        union word a = {(uint64_t)(0x3ff00000U | (s[i] & 0x000fffffU)) << 32 | (uint32_t)~s[i]},
                   b = {(uint64_t)(0x3ff00000U | s[i] >> 12) << 32 | s[i]};
        union word product = {.value = a.value * b.value}, sum = {.value = a.value + b.value};
        uint64_t bits = product.bits ^ sum.bits << 12;
        uint32_t next = t[i] + (uint32_t)(bits ^ bits >> 32) + step;
        t[i] = s[i];
        s[i] = next;
    }
}

static void step_local(uint32_t *s, uint32_t *t, size_t count, uint32_t step) {
    (void)t;
    (void)step;
    uint32_t first = s[0];
    for (size_t i = 0; i < count; i++)
        s[i] = rotate(s[i], 7) * 0x2c9277b5U + (i + 1 < count ? s[i + 1] : first);
}

const struct stress_test_info stress_tests[STRESS_TESTS] = {
    [STRESS_INTEGER] = {"stress/integer/u32", "chain_integer", U32, step_integer},
    [STRESS_F32] = {"stress/float/f32", "chain_f32", F32, step_f32},
    [STRESS_F64] = {"stress/float/f64", "chain_f64", F64, step_f64},
    [STRESS_LOCAL] = {"stress/local/u32", "chain_local", U32, step_local},
    [STRESS_MEMORY] = {"stress/memory/u32", NULL, U32, NULL},
};

const char *stress_refusal(const struct device *device, enum stress_test test) {
    enum type type = stress_tests[test].type;
    const char *refusal = device_refusal(device, type, "");
    if (!refusal && type_info[type].is_float && !device->floats[type].round_to_nearest)
        return "the device does not round to nearest";
    if (test == STRESS_LOCAL && device->local_memory < sizeof(uint32_t[LOCAL_ROWS][MOST_GROUP]))
        return "the device has less than 8 KiB of local memory";
    return refusal;
}

void chain_results(enum stress_test test, uint32_t *values, size_t count, uint32_t steps) {
    uint32_t previous[MOST_GROUP] = {0};
    for (size_t i = 0; type_info[stress_tests[test].type].is_float && i < count; i++)
        previous[i] = ~values[i];
    for (uint32_t step = 0; step < steps; step++)
        stress_tests[test].step(values, previous, count, step);
    for (size_t i = 0; i < count; i++)
        values[i] ^= previous[i];
}

void pattern_make(struct memory_pattern *pattern, uint64_t seed, uint64_t number) {
    /* A word that is not random turns by one bit from each column to the next. */
    static const struct {
        const char *name;
        uint32_t word;
        bool random;
    } kinds[PATTERN_KINDS] = {
        {.name = "random words", .random = true},       {.name = "zeros", .word = 0},
        {.name = "ones", .word = 0xffffffff},           {.name = "random words", .random = true},
        {.name = "a checkerboard", .word = 0x55555555}, {.name = "a walking one", .word = 1},
        {.name = "a walking zero", .word = 0xfffffffe}};
    size_t kind = number % PATTERN_KINDS;
    struct random random = random_at(seed, number);
    pattern->name = kinds[kind].name;
    pattern->draw = random_bits(&random);
    pattern->stride = kinds[kind].random ? (uint32_t)random_bits(&random) | 1 : 0;
    uint32_t word = kinds[kind].word;
    for (int shift = random_between(&random, 0, 31); shift > 0; shift--)
        word = rotate(word, 1);
    for (size_t column = 0; column < COLUMNS; column++) {
        pattern->first_row[column] = kinds[kind].random ? (uint32_t)random_bits(&random) : word;
        word = rotate(word, 1);
    }
}

uint32_t pattern_column_sum(const struct memory_pattern *pattern, size_t column, size_t rows) {
    return (uint32_t)rows * pattern->first_row[column] +
           (uint32_t)((uint64_t)rows * (rows - 1) / 2) * pattern->stride;
}
