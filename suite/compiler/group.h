/* Small kernels in which the work-items of a group cooperate, each with its exact answer.
 * kernels/compiler/group.cl describes the arguments that they all take. */
#pragma once

#include "suite/exact/exact.h"

enum { SHARED_WORDS = 16, SHARED_START = 0x40000000 };

/* One work-group of one launch, as the host sees it. Floats hold whole numbers, and appear as such. */
struct group {
    uint32_t index, size; /* among the launch's groups; work-items */
    uint32_t shape[3];
    uint32_t count, rounds;
    const uint32_t *in;
    uint32_t *out;    /* a word for each work-item; those that the kernel must not write are left alone */
    uint32_t *shared; /* SHARED_WORDS for all groups, which start as SHARED_START */
};

/* MIX of the kernels. */
static inline uint32_t mix(uint32_t state, uint32_t value) {
    return state * 31 + value;
}

struct group_test {
    void (*answer)(const struct group *group); /* computed plainly, not the way that the kernel does */
    int float_bits;                            /* of a kernel on floats: inputs are below 2^float_bits */
    bool scratch;                              /* it uses its local argument */
};

/* Sizes in one dimension; the same with only one at quick depth; sizes in two or three dimensions. */
extern const struct exact_variants group_lines, group_few_lines, group_shapes;

void group_run(struct exact_cell *cell);
void group_add_source(struct text *source, const struct exact_cell *first);

/* The members of a row, from those of its group_test; and a whole row that quick depth runs. */
#define GROUP_ROW(kernel, type, sizes, ...)                                                                  \
    .name = (kernel), .types = TYPE_BIT(type), .variants = &(sizes), .run = group_run,                       \
    .data = &(const struct group_test) {                                                                     \
        __VA_ARGS__                                                                                          \
    }
#define GROUP_TEST(kernel, type, ...)                                                                        \
    { GROUP_ROW(kernel, type, __VA_ARGS__), .quick = TYPE_BIT(type) }

/* Registers the rows of kernels/compiler/ROWS.cl. */
#define GROUP_FILE(rows, place)                                                                              \
    static const struct exact_file rows##_file = {.family = "compiler",                                      \
                                                  .rank = (place),                                           \
                                                  .path = "compiler/" #rows ".cl",                           \
                                                  .common = "compiler/group.cl",                             \
                                                  .tests = (rows),                                           \
                                                  .count = COUNT_OF(rows),                                   \
                                                  .add_source = group_add_source};                           \
    REGISTER_EXACT_FILE(rows##_file)
