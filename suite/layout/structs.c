/* Structs and unions: their sizes, and their way into a kernel and out of it. A variant is some shapes. */
#include "suite/layout/shape.h"
#include "suite/vector/vector.h"

enum { MOST_SHAPES = 6 };

#define ONE(of_type)                                                                                         \
    { .type = (of_type), .width = 1 }
#define VECTOR(of_type, n)                                                                                   \
    { .type = (of_type), .width = (n) }
#define ARRAY(of_type, n, elements)                                                                          \
    { .type = (of_type), .width = (n), .length = (elements) }
#define SHAPE(words, ...) (&(const struct struct_shape){.name = #words, .members = __VA_ARGS__})

static const struct struct_shape three_floats = {"three_floats", .members = {ONE(F32), ONE(F32), ONE(F32)}},
                                 char_float3 = {"char_float3", .members = {ONE(I8), VECTOR(F32, 3), ONE(I8)}},
                                 packed_odd = {"packed_odd",
                                               {ONE(I8), ONE(I32), ONE(I16), ONE(F32)},
                                               .packed = true},
                                 word_union = {"word_union",
                                               {ONE(I32), ONE(F32), ARRAY(I8, 1, 3), VECTOR(I16, 2)},
                                               .is_union = true},
                                 int_char = {"int_char", .members = {ONE(I32), ONE(I8)}};

/* Calling conventions sort small structs by their size, and by whether floats and integers mix. Each set fits
 * into the 256 bytes of arguments that every device has. */
enum { MIXED, TWELVE, SMALL, VECTORS, PACKED, UNIONS, NESTED, WIDE };

static const struct struct_shape *const sets[][MOST_SHAPES] = {
    [MIXED] = {&three_floats, &char_float3, &packed_odd, &word_union},
    [TWELVE] = {SHAPE(three_ints, {ONE(I32), ONE(I32), ONE(I32)}), &three_floats,
                SHAPE(int_floats, {ONE(I32), ONE(F32), ONE(F32)}),
                SHAPE(floats_int, {ONE(F32), ONE(F32), ONE(I32)}), SHAPE(float_array, {ARRAY(F32, 1, 3)}),
                SHAPE(six_shorts, {ARRAY(I16, 1, 6)})},
    [SMALL] = {SHAPE(one_char, {ONE(I8)}), SHAPE(three_chars, {ARRAY(I8, 1, 3)}),
               SHAPE(one_float, {ONE(F32)}), SHAPE(three_shorts, {ONE(I16), ONE(I8), ONE(I16)}), &int_char,
               SHAPE(four_words, {ONE(F32), ONE(I32), ONE(F32), ONE(F32)})},
    [VECTORS] = {SHAPE(one_float3, {VECTOR(F32, 3)}),
                 SHAPE(short_vectors, {VECTOR(I8, 3), ONE(I8), VECTOR(I16, 3), VECTOR(I8, 2)}),
                 SHAPE(int3_array, {ARRAY(I32, 3, 2), ONE(F32)}),
                 SHAPE(char_float8, {ONE(I8), VECTOR(F32, 8)}),
                 SHAPE(float2_float, {VECTOR(F32, 2), ONE(F32)})},
    [PACKED] = {SHAPE(packed_five, {ONE(I8), ONE(F32)}, .packed = true),
                SHAPE(packed_vectors, {ONE(I8), VECTOR(F32, 3), ONE(I8), VECTOR(I16, 4)}, .packed = true),
                SHAPE(packed_aligned, {ONE(I8), ONE(I32), ONE(I16)}, .packed = true, .aligned = 4),
                SHAPE(aligned_whole, {ONE(I16), ONE(I8)}, .aligned = 32),
                SHAPE(aligned_member, {ONE(I8), {.type = I32, .width = 1, .aligned = 16}, ONE(I8)})},
    [UNIONS] = {SHAPE(float_first, {ONE(F32), ONE(I16)}, .is_union = true),
                SHAPE(small_first, {ONE(I8), ARRAY(I32, 1, 3)}, .is_union = true),
                SHAPE(float3_words, {VECTOR(F32, 3), ARRAY(I32, 1, 4)}, .is_union = true),
                SHAPE(odd_union, {ARRAY(I8, 1, 7), ONE(I32)}, .is_union = true),
                SHAPE(padded_union, {{.inner = &int_char}, ARRAY(I16, 1, 4)}, .is_union = true)},
    [NESTED] = {SHAPE(padded_inner, {ONE(I8), {.inner = &int_char, .length = 2}, ONE(I8)}),
                SHAPE(packed_inner, {ONE(I8), {.inner = &packed_odd, .length = 2}, ONE(I16)}),
                SHAPE(packed_outer, {ONE(I8), {.inner = &int_char}, {.inner = &three_floats}},
                      .packed = true),
                SHAPE(vector_inner, {ONE(I16), {.inner = &char_float3}, {.inner = &word_union}})},
    [WIDE] = {SHAPE(int_double, {ONE(I32), ONE(F64)}), SHAPE(long_float, {ONE(I64), ONE(F32)}),
              SHAPE(packed_twelve, {ONE(F32), ONE(F64)}, .packed = true),
              SHAPE(char_double3, {ONE(I8), VECTOR(F64, 3)}),
              SHAPE(wide_union, {ONE(F64), ONE(I64), VECTOR(F32, 2)}, .is_union = true)},
};

/* The shapes of a cell, and a buffer that has an array of each with a struct for every work-item. */
struct arrays {
    struct placed_shape shapes[MOST_SHAPES];
    size_t starts[MOST_SHAPES + 1], count;
    uint8_t *bytes;
};

static struct arrays arrays_of(const struct exact_variant *variant) {
    enum { ALIGNMENT = 128 };
    struct arrays arrays = {0};
    for (size_t s = 0; s < MOST_SHAPES && sets[variant->parameter][s]; s++, arrays.count++) {
        arrays.shapes[s] = place_shape(sets[variant->parameter][s]);
        arrays.starts[s + 1] = arrays.starts[s] + (ITEMS * arrays.shapes[s].size / ALIGNMENT + 1) * ALIGNMENT;
    }
    return arrays;
}

/* Any four or eight of these bytes are an ordinary float. */
static struct arrays filled_arrays(struct exact_cell *cell) {
    struct arrays arrays = arrays_of(cell->variant);
    arrays.bytes = allocate(arrays.starts[arrays.count], 1);
    for (size_t i = 0; i < arrays.starts[arrays.count]; i++)
        arrays.bytes[i] =
            (uint8_t)(random_between(&cell->random, 0x01, 0x6a) | random_below(&cell->random, 2) << 7);
    return arrays;
}

static void arrays_free(struct arrays *arrays) {
    for (size_t s = 0; s < arrays->count; s++)
        placed_shape_free(&arrays->shapes[s]);
    free(arrays->bytes);
}

static size_t start_of(const struct arrays *arrays, size_t shape, size_t item) {
    return arrays->starts[shape] + item * arrays->shapes[shape].size;
}

static void add_lists(struct text *source, const struct placed_shape *placed) {
    const struct shape_scalar *end = placed->scalars + placed->count;
    text_add(source, "#define MEMBERS_%s(X)", placed->shape->name);
    for (const struct shape_scalar *scalar = placed->scalars; scalar < end; scalar++)
        if (scalar->starts_member)
            text_add(source, " X(%.*s)", scalar->member_length, scalar->name);
    for (int all = 0; all < 2; all++) {
        text_add(source, "\n#define %s_%s(X)", all ? "SCALARS" : "WRITTEN", placed->shape->name);
        for (const struct shape_scalar *scalar = placed->scalars; scalar < end; scalar++)
            if (all || !scalar->overlaps)
                text_add(source, " X(%s, %s)", type_info[scalar->type].cl_name, scalar->name);
    }
    text_add(source, "\n");
}

static void add_shapes(struct text *source, const struct exact_cell *first) {
    struct arrays arrays = arrays_of(first->variant);
    struct strings declared = {0};
    for (size_t s = 0; s < arrays.count; s++) {
        declare_shape(source, arrays.shapes[s].shape, &declared);
        add_lists(source, &arrays.shapes[s]);
    }
    text_add(source, "#define MOST_GROUP %d\n#define SHAPES(X)", MOST_GROUP);
    for (size_t s = 0; s < arrays.count; s++)
        text_add(source, " X(%s, %zu)", arrays.shapes[s].shape->name, arrays.starts[s]);
    text_add(source, "\n");
    strings_free(&declared);
    arrays_free(&arrays);
}

/* Those of all work-items, and the names of the first one's. */
struct words {
    uint32_t *items;
    size_t count;
    struct strings names;
    bool named;
};

/* Takes over `name`. */
static void add_word(struct words *words, size_t value, char *name) {
    APPEND(words->items, words->count, (uint32_t)value);
    if (words->named)
        free(name);
    else
        strings_adopt(&words->names, name);
}

static void add_scalars(struct words *words, const struct arrays *arrays, size_t shape, size_t item,
                        bool all) {
    const struct placed_shape *placed = &arrays->shapes[shape];
    for (const struct shape_scalar *scalar = placed->scalars; scalar < placed->scalars + placed->count;
         scalar++) {
        const size_t size = (size_t)type_info[scalar->type].size;
        for (size_t at = 0; at < size && (all || !scalar->overlaps); at += 4) {
            uint32_t word = 0;
            memcpy(&word, arrays->bytes + start_of(arrays, shape, item) + scalar->offset + at,
                   smaller(size, 4));
            add_word(words, word,
                     format("the %sbits of %s.%s",
                            size < 8 ? ""
                            : at     ? "high "
                                     : "low ",
                            placed->shape->name, scalar->name));
        }
    }
}

static struct words every_word(const struct arrays *arrays, bool all) {
    struct words words = {0};
    for (size_t i = 0; i < ITEMS; i++, words.named = true)
        for (size_t s = 0; s < arrays->count; s++)
            add_scalars(&words, arrays, s, i, all);
    return words;
}

static void words_free(struct words *words) {
    free(words->items);
    strings_free(&words->names);
}

/* Sets the first two arguments, and frees `want`. */
static void check_words(struct exact_cell *cell, struct words *want, struct launch_argument *arguments,
                        size_t count) {
    const uint32_t each = (uint32_t)want->names.count;
    const size_t items = want->count / larger(each, 1);
    arguments[0] = vector_buffer("out", U32, 1, want->count, NULL);
    arguments[1] = VALUE_ARGUMENT(U32, &each);
    const struct ocl_range range =
        items > 1 ? vector_range(cell, items) : (struct ocl_range){.global = {1}, .local = {1}};
    exact_check(
        cell, &(struct launch_description){.call = {cell->kernel, range, arguments, count}},
        (struct exact_answer){.want = want->items, .where = vector_value_name, .context = &want->names});
    words_free(want);
}

static void run_size(struct exact_cell *cell) {
    struct arrays arrays = arrays_of(cell->variant);
    struct words want = {0};
    for (const struct placed_shape *placed = arrays.shapes; placed < arrays.shapes + arrays.count; placed++) {
        const char *name = placed->shape->name;
        add_word(&want, placed->size, format("the size of %s", name));
        add_word(&want, placed->alignment, format("the alignment of %s", name));
        for (const struct shape_scalar *scalar = placed->scalars; scalar < placed->scalars + placed->count;
             scalar++)
            if (scalar->starts_member)
                add_word(&want, scalar->offset,
                         format("the offset of %s.%.*s", name, scalar->member_length, scalar->name));
    }
    struct launch_argument arguments[2];
    check_words(cell, &want, arguments, 1);
    arrays_free(&arrays);
}

static void run_by_value(struct exact_cell *cell) {
    struct arrays arrays = filled_arrays(cell);
    struct launch_argument arguments[2 + 3 * MOST_SHAPES];
    struct words want = {0};
    for (size_t i = 0; i < ITEMS; i++, want.named = true) {
        for (size_t s = 0; s < arrays.count; s++) {
            const uint8_t *given = arrays.bytes + arrays.starts[s],
                          *byte = arrays.bytes + start_of(&arrays, s, 1),
                          *word = arrays.bytes + start_of(&arrays, s, 8);
            const char *name = arrays.shapes[s].shape->name;
            add_scalars(&want, &arrays, s, 0, true);
            add_word(&want, *byte, format("the char after %s", name));
            add_word(&want, load_bits(F32, word, 0), format("the bits of the float after %s", name));
            arguments[2 + 3 * s] = VALUE_ARGUMENT(U8, given);
            arguments[2 + 3 * s].count = arrays.shapes[s].size;
            arguments[3 + 3 * s] = VALUE_ARGUMENT(I8, byte);
            arguments[4 + 3 * s] = VALUE_ARGUMENT(F32, word);
        }
    }
    check_words(cell, &want, arguments, 2 + 3 * arrays.count);
    arrays_free(&arrays);
}

static void run_read(struct exact_cell *cell) {
    struct arrays arrays = filled_arrays(cell);
    struct words want = every_word(&arrays, true);
    struct launch_argument arguments[] = {
        [2] = vector_buffer("bytes", U8, 1, arrays.starts[arrays.count], arrays.bytes)};
    check_words(cell, &want, arguments, COUNT_OF(arguments));
    arrays_free(&arrays);
}

static char *byte_name(const void *context, size_t index) {
    const struct arrays *arrays = context;
    size_t s = 0;
    while (index >= arrays->starts[s + 1])
        s++;
    const size_t at = index - arrays->starts[s], size = arrays->shapes[s].size;
    return format("byte %zu of %s number %zu", at % size, arrays->shapes[s].shape->name, at / size);
}

/* Padding may hold anything afterwards, and so may what a union has beyond its first member. */
static void run_write(struct exact_cell *cell) {
    struct arrays arrays = filled_arrays(cell);
    struct words words = every_word(&arrays, false);
    const size_t size = arrays.starts[arrays.count];
    uint8_t *start = allocate(size, 1);
    bool *loose = allocate(size, sizeof *loose);
    memcpy(start, arrays.bytes, size);
    for (size_t s = 0; s < arrays.count; s++) {
        const struct placed_shape *placed = &arrays.shapes[s];
        memset(loose + arrays.starts[s], true, ITEMS * placed->size);
        for (size_t i = 0; i < ITEMS * placed->count; i++) {
            const struct shape_scalar *scalar = &placed->scalars[i % placed->count];
            const size_t at = start_of(&arrays, s, i / placed->count) + scalar->offset,
                         bytes = scalar->overlaps ? 0 : (size_t)type_info[scalar->type].size;
            memset(loose + at, false, bytes);
            memset(start + at, 0, bytes);
        }
    }
    const uint32_t each = (uint32_t)words.names.count;
    struct launch_argument arguments[] = {vector_buffer("bytes", U8, 1, size, start),
                                          VALUE_ARGUMENT(U32, &each),
                                          vector_buffer("words", U32, 1, words.count, words.items)};
    arguments[0].use = USE_OUTPUT;
    vector_check(
        cell, ITEMS, arguments, COUNT_OF(arguments),
        (struct exact_answer){.want = arrays.bytes, .loose = loose, .where = byte_name, .context = &arrays});
    free(start);
    free(loose);
    words_free(&words);
    arrays_free(&arrays);
}

#define SET(words, number) .name = (words), .defines = "/* " words " */", .parameter = (number)

static const struct exact_variant set_items[] = {
    {SET("mixed", MIXED)},   {SET("12 bytes", TWELVE)},
    {SET("small", SMALL)},   {SET("vectors", VECTORS)},
    {SET("packed", PACKED)}, {SET("unions", UNIONS)},
    {SET("nested", NESTED)}, {SET("64 bits", WIDE), .needs = "cl_khr_fp64"}};
static const struct exact_variants every_set = {set_items, COUNT_OF(set_items), .quick = 1};

#define WORDS .types = TYPE_BIT(U32), .variants = &every_set

static const struct exact_test tests[] = {
    {.name = "size", WORDS, .run = run_size},
    {.name = "by_value", WORDS, .run = run_by_value, .quick = TYPE_BIT(U32)},
    {.name = "read", .kernel = "read_members", WORDS, .run = run_read, .quick = TYPE_BIT(U32)},
    {.name = "write", .kernel = "write_members", WORDS, .run = run_write},
    {.name = "call", WORDS, .run = run_read},
};

static const struct exact_file structs = {.family = "layout",
                                          .rank = 50,
                                          .path = "layout/structs.cl",
                                          .tests = tests,
                                          .count = COUNT_OF(tests),
                                          .add_source = add_shapes};
REGISTER_EXACT_FILE(structs)
