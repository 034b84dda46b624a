/* shuffle, shuffle2 and swizzles. */
#include <ctype.h>

#include "suite/vector/vector.h"

static void run_shuffle(struct exact_cell *cell) {
    static const size_t widths[] = {2, 4, 8, 16, 8}, fixed_mask[] = {1, 0, 3, 3, 6, 13, 31, 20};
    const enum type type = cell->type, mask_type = integer_type(type_info[type].size, false);
    const size_t width = (size_t)cell->width, choices = width * *(const size_t *)cell->test->data;
    struct strings names = {0};
    for (size_t w = 0; w < COUNT_OF(widths); w++)
        name_components(
            &names, widths[w],
            format("%s with a %s of %zu", cell->test->name, w < 4 ? "mask" : "literal mask", widths[w]));
    /* Only the low bits of a mask count. */
    void *in = vector_values(cell, type, 2 * width * ITEMS),
         *masks = vector_values(cell, mask_type, (size_t)16 * ITEMS),
         *want = allocate(names.count * ITEMS, sizeof(uint64_t));
    for (size_t i = 0, next = 0; i < ITEMS; i++)
        for (size_t w = 0; w < COUNT_OF(widths); w++)
            for (size_t k = 0; k < widths[w]; k++)
                copy_value(type, want, next++, in,
                           2 * width * i +
                               (w < 4 ? load_bits(mask_type, masks, 16 * i + k) : fixed_mask[k]) % choices);
    const struct launch_argument arguments[] = {
        vector_buffer("out", type, 1, names.count * ITEMS, NULL),
        vector_buffer("in", type, cell->width, (size_t)2 * ITEMS, in),
        vector_buffer("masks", mask_type, 1, (size_t)16 * ITEMS, masks)};
    vector_check(cell, ITEMS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = vector_value_name, .context = &names});
    strings_free(&names);
    free(in);
    free(masks);
    free(want);
}

/* Each is tried on every width that has its components. The last half of a 3-vector has only one. */
static const char *const selectors[] = {"x",
                                        "y",
                                        "z",
                                        "w",
                                        "yx",
                                        "xx",
                                        "zx",
                                        "wy",
                                        "zyx",
                                        "yzx",
                                        "yyx",
                                        "wxz",
                                        "wzyx",
                                        "ywxz",
                                        "zzxy",
                                        "yxyx",
                                        "lo",
                                        "hi",
                                        "even",
                                        "odd",
                                        "hi.x",
                                        "odd.x",
                                        "lo.hi",
                                        "hi.even",
                                        "odd.odd",
                                        "even.hi.lo",
                                        "hi.yx",
                                        "wzyx.odd",
                                        "s1",
                                        "s20",
                                        "s7",
                                        "s52",
                                        "s614",
                                        "s7035",
                                        "s76543210",
                                        "s30527416",
                                        "s01100101",
                                        "s2102012010221012",
                                        "sf",
                                        "SA",
                                        "sc3",
                                        "sE09",
                                        "sb8d1",
                                        "sf0e1d2c3",
                                        "sfedcba9876543210",
                                        "s5af0369c147be28d",
                                        "s7654321001234567"};

struct swizzle {
    const char *selector;
    size_t count; /* 0 if the vector lacks a component */
    int lanes[16];
};

enum { UNDEFINED_LANE = -1 };

static struct swizzle select_part(struct swizzle from, const char *part) {
    static const struct {
        const char *name;
        size_t first, step; /* a first of 2 stands for the middle */
    } halves[] = {{"lo", 0, 1}, {"hi", 2, 1}, {"even", 0, 2}, {"odd", 1, 2}};
    struct swizzle to = {.selector = from.selector};
    const size_t half = (from.count + 1) / 2;
    for (size_t h = 0; h < COUNT_OF(halves); h++) {
        if (strcmp(part, halves[h].name) != 0)
            continue;
        for (size_t k = halves[h].first == 2 ? half : halves[h].first; to.count < half; k += halves[h].step)
            to.lanes[to.count++] = k < from.count ? from.lanes[k] : UNDEFINED_LANE;
        return to;
    }
    const bool numbered = tolower(*part) == 's';
    const char *letters = numbered ? "0123456789abcdef" : "xyzw";
    for (const char *at = part + numbered; *at; at++) {
        const size_t k = (size_t)(strchr(letters, tolower(*at)) - letters);
        if (k >= from.count || (!numbered && from.count > 4))
            return (struct swizzle){0};
        to.lanes[to.count++] = from.lanes[k];
    }
    return to;
}

static struct swizzle swizzle_of(const char *selector, int width) {
    struct swizzle swizzle = {
        selector, (size_t)width, {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}};
    struct strings parts = strings_split(selector, ".");
    for (size_t p = 0; p < parts.count; p++)
        swizzle = swizzle.count > 1 ? select_part(swizzle, parts.items[p]) : (struct swizzle){0};
    strings_free(&parts);
    return swizzle;
}

/* Fills `found` with those that are defined. One that is written names no component twice. */
static size_t swizzles_of(int width, bool written, struct swizzle found[COUNT_OF(selectors)]) {
    size_t count = 0;
    for (size_t s = 0; s < COUNT_OF(selectors); s++) {
        const struct swizzle swizzle = swizzle_of(selectors[s], width);
        bool defined = swizzle.count > 0;
        for (size_t k = 0; k < swizzle.count; k++) {
            defined &= swizzle.lanes[k] != UNDEFINED_LANE;
            for (size_t j = 0; written && j < k; j++)
                defined &= swizzle.lanes[j] != swizzle.lanes[k];
        }
        if (defined)
            found[count++] = swizzle;
    }
    return count;
}

static void add_swizzles(struct text *source, const struct exact_cell *first) {
    for (int written = 0; written < 2; written++) {
        struct swizzle swizzles[COUNT_OF(selectors)];
        const size_t count = swizzles_of(first->width, written, swizzles);
        text_add(source, "#define %s(X)", written ? "WRITES" : "READS");
        for (size_t s = 0; s < count; s++)
            text_add(source, " X(%zu, %s)", swizzles[s].count, swizzles[s].selector);
        text_add(source, "\n");
    }
}

static void run_swizzle_read(struct exact_cell *cell) {
    const enum type type = cell->type;
    struct swizzle swizzles[COUNT_OF(selectors)];
    const size_t count = swizzles_of(cell->width, false, swizzles), width = (size_t)cell->width;
    struct strings names = {0};
    for (size_t s = 0; s < count; s++)
        name_components(&names, swizzles[s].count, format("v.%s", swizzles[s].selector));
    const uint32_t each = (uint32_t)names.count;
    void *in = vector_values(cell, type, width * ITEMS),
         *want = allocate(names.count * ITEMS, sizeof(uint64_t));
    for (size_t i = 0, next = 0; i < ITEMS; i++)
        for (size_t s = 0; s < count; s++)
            for (size_t k = 0; k < swizzles[s].count; k++)
                copy_value(type, want, next++, in, i * width + swizzles[s].lanes[k]);
    const struct launch_argument arguments[] = {vector_buffer("out", type, 1, names.count * ITEMS, NULL),
                                                vector_buffer("in", type, cell->width, ITEMS, in),
                                                VALUE_ARGUMENT(U32, &each)};
    vector_check(cell, ITEMS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = vector_value_name, .context = &names});
    strings_free(&names);
    free(in);
    free(want);
}

static void run_swizzle_write(struct exact_cell *cell) {
    const enum type type = cell->type;
    struct swizzle swizzles[COUNT_OF(selectors)];
    const uint32_t each = 2 * (uint32_t)swizzles_of(cell->width, true, swizzles);
    const size_t width = (size_t)cell->width, vectors = (size_t)each * ITEMS;
    struct strings names = {0};
    for (size_t v = 0; v < each; v++)
        name_components(&names, width,
                        format("%s after an assignment to .%s", v % 2 ? "a variable" : "a vector in memory",
                               swizzles[v / 2].selector));
    void *in = vector_values(cell, type, (size_t)16 * ITEMS),
         *start = vector_values(cell, type, vectors * width),
         *want = allocate(vectors * width, sizeof(uint64_t));
    memcpy(want, start, vectors * width * (size_t)type_info[type].size);
    for (size_t v = 0; v < vectors; v++) {
        const struct swizzle *swizzle = &swizzles[v % each / 2];
        for (size_t k = 0; k < swizzle->count; k++)
            copy_value(type, want, v * width + swizzle->lanes[k], in, v / each * 16 + k);
    }
    struct launch_argument arguments[] = {vector_buffer("out", type, cell->width, vectors, start),
                                          vector_buffer("in", type, 1, (size_t)16 * ITEMS, in),
                                          VALUE_ARGUMENT(U32, &each)};
    arguments[0].use = USE_OUTPUT;
    vector_check(cell, ITEMS, arguments, COUNT_OF(arguments),
                 (struct exact_answer){.want = want, .where = vector_value_name, .context = &names});
    strings_free(&names);
    free(in);
    free(start);
    free(want);
}

#define SHUFFLED .types = EVERY_TYPE, .widths = VECTOR_WIDTHS & ~WIDTH(3), .run = run_shuffle

static const struct exact_test tests[] = {
    {.name = "shuffle", .kernel = "shuffle_one", SHUFFLED, .data = &(const size_t){1}},
    {.name = "shuffle2",
     .kernel = "shuffle_two",
     SHUFFLED,
     .data = &(const size_t){2},
     .quick = TYPE_BIT(F32)},
    {.name = "swizzle_read", .types = EVERY_TYPE, .widths = VECTOR_WIDTHS, .run = run_swizzle_read},
    {.name = "swizzle_write",
     .types = EVERY_TYPE,
     .widths = VECTOR_WIDTHS,
     .run = run_swizzle_write,
     .quick = TYPE_BIT(F32)},
};

static const struct exact_file components = {.family = "vector",
                                             .rank = 42,
                                             .path = "vector/components.cl",
                                             .common = "vector/common.cl",
                                             .tests = tests,
                                             .count = COUNT_OF(tests),
                                             .typed = true,
                                             .add_source = add_swizzles};
REGISTER_EXACT_FILE(components)
