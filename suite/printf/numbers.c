/* Every conversion of a number, for scalars and vectors. All rows of a type share one kernel. */
#include <math.h>

#include "harness/base/flags.h"
#include "suite/printf/field.h"
#include "suite/printf/printing.h"

/* The `data` of a row. */
struct conversions {
    const char *list;   /* without % and length, and with commas between */
    const real *values; /* NULL: integers over the whole range */
    size_t count;
};

static void run_conversions(struct exact_cell *cell);

/* No conversion shows more digits of these than a double has. Some carry, and some round to zero. */
static const real plain[] = {1,      0,          -0.0,   -2.75, 0.1,   1234.567, 999.96,
                             0.0001, 0.00001234, -0.004, 0.5,   60000, 9.9999999},
                  spread[] = {1,          0,      -0.0,     -2.75,     0.1,  1234.567, 999.96, 0.0001,
                              0.00001234, 100000, 999999.9, 123456789, 1e20, -3e-30,   7e250},
                  dyadic[] = {1, 0, -0.0, -2.75, 0.15625, 496, 0x1.ffp-10, 0x1.abp15, 0x1.4p-100, 0x1.8p1000},
                  special[] = {INFINITY, -INFINITY, NAN};

#define SIGNED_TYPES (TYPE_BIT(I8) | TYPE_BIT(I16) | TYPE_BIT(I32) | TYPE_BIT(I64))
#define UNSIGNED_TYPES (TYPE_BIT(U8) | TYPE_BIT(U16) | TYPE_BIT(U32) | TYPE_BIT(U64))
#define FLOATING_TYPES (TYPE_BIT(F16) | TYPE_BIT(F32) | TYPE_BIT(F64))
#define PRINT_ROW(words, of_types, ...)                                                                      \
    .name = (words), .kernel = "print", .types = (of_types), .widths = ALL_WIDTHS, .run = run_conversions,   \
    .data = &(const struct conversions) {                                                                    \
        .list = __VA_ARGS__                                                                                  \
    }
#define FLOATING(words, conversions, numbers)                                                                \
    PRINT_ROW(words, FLOATING_TYPES, conversions, numbers, COUNT_OF(numbers))

static const struct exact_test tests[] = {
    {PRINT_ROW("signed", SIGNED_TYPES, "d,i,6d,-6d,+d, d,06d,.4d,+8.4i,08.3d,.0d,-+07d")},
    {PRINT_ROW("unsigned", UNSIGNED_TYPES, "u,6u,-06u,.4u,.0u")},
    {PRINT_ROW("octal", UNSIGNED_TYPES, "o,#o,#.0o,#8.4o")},
    {PRINT_ROW("hexadecimal", UNSIGNED_TYPES, "x,X,#x,#X,#010x,-#8.3x")},
    {FLOATING("fixed", "f,F,.0f,#.0f,.1f,10.2f,-10.2f,+f, f,012.3f,.9f", plain)},
    {FLOATING("exponent", "e,E,.0e,#.0e,.2e,-14.3e,+014.3E,.12e", spread)},
    {FLOATING("general", "g,G,.0g,.3g,#.8g,12g,-+12G,.10g", spread)},
    {FLOATING("hex_float", "a,A,.3a,+20.4A,-20a", dyadic)},
    {FLOATING("not_finite", "f,F,e,E,g,G,a,A,+f,12f,-12e,012f", special)},
};

static struct strings conversions_of(const struct exact_test *test) {
    return strings_split(((const struct conversions *)test->data)->list, ",");
}

/* With its %, vector specifier and length modifier. The caller frees it. */
static char *spelt_out(const struct exact_cell *cell, const char *conversion) {
    const struct type_info *type = &type_info[cell->type];
    const bool is_vector = cell->width > 1;
    const char *length = type->is_float && !is_vector ? ""
                         : type->size == 1            ? "hh"
                         : type->size == 2            ? "h"
                         : type->size == 8            ? "l"
                         : is_vector                  ? "hl"
                                                      : "";
    const int flags = (int)strlen(conversion) - 1;
    return format("%%%.*s%s%.0d%s%s", flags, conversion, is_vector ? "v" : "", is_vector ? cell->width : 0,
                  length, conversion + flags);
}

static uint32_t case_number(const struct exact_test *test, size_t conversion) {
    return (uint32_t)(100 * (size_t)(test - tests) + conversion);
}

static void add_formats(struct text *source, const struct exact_cell *first) {
    text_add(source, "#define FORMATS(X)");
    for (const struct exact_test *test = tests; test < tests + COUNT_OF(tests); test++) {
        struct strings conversions = conversions_of(test);
        for (size_t c = 0; c < conversions.count && (test->types & TYPE_BIT(first->type)); c++) {
            char *whole = spelt_out(first, conversions.items[c]);
            text_add(source, " X(%u, \"[%s]\\n\")", case_number(test, c), whole);
            free(whole);
        }
        strings_free(&conversions);
    }
    text_add(source, "\n");
}

/* A value that the type cannot hold as a normal number gives way to another. */
static real value_number(struct exact_cell *cell, size_t number) {
    const struct conversions *row = cell->test->data;
    const struct type_info *type = &type_info[cell->type];
    const real ends[] = {0, 1, type->is_signed ? -1 : 8, type->lowest, type->highest, 42};
    if (!row->values)
        return number < COUNT_OF(ends)
                   ? ends[number]
                   : truncl(value_of(cell->type, random_bits(&cell->random)) /
                            power_of_two(random_between(&cell->random, 0, 8 * type->size - 4)));
    const real asked = row->values[number % row->count], value = round_to(cell->type, asked, TO_NEAREST);
    if (asked == 0)
        return cell->flags & FLAG_NO_SIGNED_ZEROS ? 1 : asked;
    return !isfinite(asked) || (isfinite(value) && value != 0 && !is_subnormal(cell->type, value)) ? value
                                                                                                   : 1.5;
}

static char *line_text(const struct exact_cell *cell, const char *conversion, const real *values) {
    struct text line = {0};
    for (int lane = 0; lane < cell->width; lane++) {
        char *field = field_text(conversion, cell->type, values[lane]);
        text_add(&line, "%c%s", lane ? ',' : '[', field);
        free(field);
    }
    text_add(&line, "]\n");
    return text_take(&line);
}

static bool line_is_right(const struct exact_cell *cell, const char *line, const char *conversion,
                          const real *values) {
    bool right = true;
    for (int lane = 0; lane < cell->width && right; lane++) {
        if (*line++ != (lane ? ',' : '['))
            return false;
        char *field = format("%.*s", (int)strcspn(line, ",]"), line);
        right = field_is_right(field, conversion, cell->type, values[lane]);
        line += strlen(field);
        free(field);
    }
    return right && strcmp(line, "]\n") == 0;
}

static char *call_in_words(const struct exact_cell *cell, const char *conversion, const real *values) {
    char *whole = spelt_out(cell, conversion);
    struct text words = {0};
    text_add(&words, "%s of", whole);
    for (int lane = 0; lane < cell->width; lane++)
        text_add(&words, "%s %.*Lg", lane ? "," : "", type_info[cell->type].is_float ? 9 : 20, values[lane]);
    free(whole);
    return text_take(&words);
}

static void judge_text(struct exact_cell *cell, const char *text, const char *conversion, const real *values,
                       size_t lines) {
    struct strings wanted = {0};
    for (size_t i = 0; i < lines; i++)
        strings_adopt(&wanted, line_text(cell, conversion, values + i * cell->width));
    char *whole = strings_join(&wanted, "");
    for (size_t i = 0; i < lines; i++, values += cell->width) {
        char *line = take_line(&text);
        cell->record.inputs++;
        if (!line_is_right(cell, line, conversion, values))
            fail_line(cell, line, wanted.items[i], whole, call_in_words(cell, conversion, values));
        free(line);
    }
    if (*text && !cell->record.failures)
        fail_line(cell, text, "", whole, duplicate("the end of the text"));
    strings_free(&wanted);
    free(whole);
}

static void run_conversions(struct exact_cell *cell) {
    enum { LINES = 16 };
    const struct conversions *row = cell->test->data;
    if (row->values == special &&
        (cell->flags & FLAG_FINITE_MATH || !cell->task->device.floats[cell->type].inf_nan)) {
        cell->skip = "infinity and NaN are undefined here";
        return;
    }
    /* The embedded profile's buffer for printf may have just 1 KiB. */
    const uint32_t lines = cell->task->device.embedded ? LINES / (uint32_t)cell->width : LINES;
    const size_t count = (size_t)lines * cell->width;
    real values[LINES * 16] = {0};
    uint64_t in[LINES * 16];
    for (size_t i = 0; i < count; i++) {
        values[i] = value_number(cell, i);
        store_bits(cell->type, in, i, bits_of(cell->type, values[i]));
    }
    struct strings conversions = conversions_of(cell->test);
    for (size_t c = 0; c < conversions.count; c++) {
        const uint32_t which = case_number(cell->test, c);
        const struct launch_argument arguments[] = {
            {.name = "in", .type = cell->type, .count = count, .width = cell->width, .values = in},
            VALUE_ARGUMENT(U32, &lines),
            VALUE_ARGUMENT(U32, &which)};
        char *text = printed_by(cell, 1, arguments, COUNT_OF(arguments));
        cell->digest = digest_values(U8, text, strlen(text), cell->digest);
        judge_text(cell, text, conversions.items[c], values, lines);
        free(text);
    }
    strings_free(&conversions);
}

static const struct exact_file numbers = {.family = "printf",
                                          .rank = 52,
                                          .path = "printf/numbers.cl",
                                          .tests = tests,
                                          .count = COUNT_OF(tests),
                                          .typed = true,
                                          .add_source = add_formats,
                                          .refusal = lacks_printf};
REGISTER_EXACT_FILE(numbers)
