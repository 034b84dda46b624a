#include "harness/casefile/casefile.h"

#include <inttypes.h>
#include <math.h>

#include "harness/inputs/random.h"
#include "tests/support/support.h"

static struct case_file parsed(const char *path, const char *text) {
    struct case_file file;
    struct error error;
    ck_assert_msg(case_parse(path, text, strlen(text), &file, &error), "%s\n%.2000s", error.text, text);
    return file;
}

/* The lines start at line 3. */
static char *header_with(const char *lines) {
    return format("/*!\n[test]\n%s\n!*/\n", lines);
}

static struct case_file parsed_test(const char *lines) {
    char *text = header_with(lines);
    struct case_file file = parsed("dir/a.cl", text);
    free(text);
    return file;
}

static void *input_values(const struct case_file *file, size_t index, uint64_t seed) {
    struct error error;
    void *values = contents_values(file, &file->tests[0].arguments[index].in, index, seed, &error);
    ck_assert_msg(values, "%s", error.text);
    return values;
}

TEST(a_test_overrides_the_config) {
    struct case_file file = parsed("a.cl", "/*!\n[config]\nname: all\nclc_version_min: 11\nkernel_name: k\n"
                                           "build_options: -D A=1 # why\nexpect_test_fail: true\n"
                                           "dimensions: 2\nglobal_size: 8 4 9\nlocal_size: 2 2 2\n"
                                           "[test]\nname: one\n"
                                           "[test]\nname: one\nkernel_name: m\nexpect_test_fail: false\n"
                                           "dimensions: 1\nlocal_size: NULL\nglobal_offset: 3 0 0\n!*/");
    ck_assert_int_eq(file.least_c_version, 110);
    ck_assert_str_eq(file.build_options, "-D A=1");
    ck_assert_uint_eq(file.test_count, 2);
    const struct launch *first = &file.tests[0].launch, *second = &file.tests[1].launch;
    ck_assert(first->expect_failure && !second->expect_failure);
    ck_assert_str_eq(first->kernel, "k");
    for (size_t i = 0; i < 3; i++) {
        ck_assert_uint_eq(first->global[i], ((size_t[]){8, 4, 0})[i]);
        ck_assert_uint_eq(first->local[i], ((size_t[]){2, 2, 0})[i]);
    }
    ck_assert_str_eq(file.tests[1].name, "one (2)");
    ck_assert_str_eq(second->kernel, "m");
    ck_assert(second->global[0] == 8 && second->global[1] == 0 && second->global[2] == 0);
    ck_assert(second->has_local_size && second->local[0] == 0 && second->offset[0] == 3);
    case_free(&file);
}
END_TEST

static const struct {
    const char *line;
    uint64_t bits[4];
    size_t casts;
} spellings[] = {
    {"float[4] 1.0f -0 0x1.8p1 -INF", {0x3f800000, 0x80000000, 0x40400000, 0xff800000}, 0},
    {"half2[2] 1 0.1 \\ # more\n 65504 0x1p-24", {0x3c00, 0x2e66, 0x7bff, 1}, 0},
    {"int[4] 0XA, -1, true, 0xffffffff", {10, 0xffffffff, 1, 0xffffffff}, 0},
    {"ulong[4] repeat 18446744073709551615 2 3", {UINT64_MAX, 2, 3, UINT64_MAX}, 0},
    {"short[4] range 1 -1", {1, 0, 0xffff, 0xfffe}, 0},
    {"float[4] range 0 0.1", {0, 0x3dcccccd, 0x3e4ccccd, 0x3e99999a}, 0},
    {"char[4] 189 0xdead -129 127", {189, 0xad, 127, 127}, 3},
    {"half[4] repeat 65530 -1e9", {0x7c00, 0xfc00, 0x7c00, 0xfc00}, 2},
};

TEST_EACH(values_get_their_bits, COUNT_OF(spellings)) {
    char *line = format("arg_in: 0 buffer %s", spellings[_i].line);
    struct case_file file = parsed_test(line);
    void *values = input_values(&file, 0, 1);
    for (size_t i = 0; i < 4; i++)
        ck_assert_uint_eq(load_bits(file.tests[0].arguments[0].in.shape.type, values, i),
                          spellings[_i].bits[i]);
    ck_assert_uint_eq(file.cast_count, spellings[_i].casts);
    if (file.cast_count)
        assert_contains(file.first_cast, "dir/a.cl:3: ");
    free(values);
    free(line);
    case_free(&file);
}
END_TEST

TEST(a_data_file_that_fits_leaves_no_error) {
    put_file("d.csv", "x\n1\n2\n");
    struct case_file file = parsed("a.cl", "/*!\n[test]\narg_in: 0 buffer int[2] file d.csv\n!*/");
    struct error error = {""};
    int32_t *values = contents_values(&file, &file.tests[0].arguments[0].in, 0, 1, &error);
    ck_assert_mem_eq(values, ((int32_t[]){1, 2}), 8);
    ck_assert_str_eq(error.text, "");
    free(values);
    case_free(&file);
}
END_TEST

TEST(uniform_data_fills_its_range_and_follows_the_seed) {
    struct case_file file = parsed_test("arg_in: 0 buffer int[4000] uniform -1 2\n"
                                        "arg_in: 1 buffer int[4000] uniform -1 2");
    int32_t *values[] = {input_values(&file, 0, 1), input_values(&file, 0, 1), input_values(&file, 0, 2),
                         input_values(&file, 1, 1)};
    int counts[4] = {0};
    for (size_t i = 0; i < 4000; i++) {
        ck_assert(values[0][i] >= -1 && values[0][i] <= 2);
        counts[values[0][i] + 1]++;
    }
    ck_assert_mem_eq(values[0], values[1], 16000);
    ck_assert_mem_ne(values[0], values[2], 16000);
    ck_assert_mem_ne(values[0], values[3], 16000);
    for (size_t i = 0; i < 4; i++) {
        ck_assert_int_lt(abs(counts[i] - 1000), 137); /* five standard deviations */
        free(values[i]);
    }
    case_free(&file);
}
END_TEST

static const struct {
    const char *lines, *message;
} mistakes[] = {
    {"globl_size: 4", "a.cl:3: there is no key 'globl_size'; did you mean global_size?"},
    {"build_options: -DX", "a.cl:3: build_options belongs in a [config] section"},
    {"name: a\nname: b", "a.cl:4: name comes twice"},
    {"dimensions: 4", "a.cl:3: dimensions: there are 1, 2 or 3"},
    {"dimensions: 2\nglobal_size: 4 0 0", "a.cl:2: this test has 2 dimensions, but its global_size is 0"},
    {"arg_in: 1 int 1", "a.cl:2: this test gives no argument 0"},
    {"arg_in: 0 int 1\narg_in: 0 int 2", "a.cl:4: arg_in 0 is on line 3 already"},
    {"arg_in: 0 float5 1", "a.cl:3: arg_in 0: 'float5' is no type"},
    {"arg_in: 0 buffer float[3] 1 2", "takes 3 values, but the line has 2; 'repeat' repeats them"},
    {"arg_in: 0 buffer float[1] 1,5", "'1,5' could be one number or several"},
    {"arg_in: 0 int 010", "'010' could be octal or decimal"},
    {"arg_in: 0 int 1.5", "1.5 is not a whole number"},
    {"arg_in: 0 int 1e30", "1e30 is outside the range of int"},
    {"arg_in: 0 buffer uchar[300] range 0 1", "the values reach 299, which uchar cannot hold"},
    {"arg_in: 0 buffer float[4] uniform 2 1", "lower bound first"},
    {"arg_in: 0 buffer float[1073741825] repeat 0", "a buffer may hold 4 GiB at most"},
    {"arg_in: 0 buffer float[1] oracle", "oracle belongs to an arg_out"},
    {"arg_out: 0 buffer int[1] 1 tolerance 1 ulp", "integers have no ulps"},
    {"arg_in: 0 buffer int[2] 1 2\narg_out: 0 buffer int[1] 1", "a.cl:4: arg_out 0: its arg_in has 8 bytes"},
    {"name: first\n[test]\narg_in: 0 buffer int[1] from \"frist\" 0",
     "a.cl:5: arg_in 0: no earlier test is named"},
    {"!*/\n/*!\n[config]", "a.cl:5: [config] comes once"},
    {"!*/\nint x;\n/*!\narg_in: 0 int 1", "a.cl:6: arg_in belongs in a [test] section"},
    {"[config]", "a.cl:3: [config] comes once, before every [test]"},
};

TEST_EACH(a_mistake_gets_its_line_and_cause, COUNT_OF(mistakes)) {
    char *text = header_with(mistakes[_i].lines);
    struct case_file file;
    struct error error;
    ck_assert(!case_parse("a.cl", text, strlen(text), &file, &error));
    assert_contains(error.text, mistakes[_i].message);
    case_free(&file);
    free(text);
}
END_TEST

TEST(a_doxygen_comment_is_no_header) {
    struct case_file file = parsed("a.cl", "/*! \\brief Adds: one to each. */\nkernel void k() {}\n");
    ck_assert(!file.has_header);
    case_free(&file);
}
END_TEST

TEST(every_block_of_a_file_is_read) {
    struct case_file file = parsed("a.cl", "/*!\n[config]\nglobal_size: 7\n[test]\nname: a\n!*/\nint x;\n"
                                           "/*! \\brief Adds. */\n/*!\n[test]\nname: b\n!*/\n/*![test]!*/");
    ck_assert_uint_eq(file.test_count, 3);
    ck_assert_str_eq(file.tests[1].name, "b");
    ck_assert(!file.tests[1].launch.has_local_size);
    ck_assert_int_eq(file.tests[1].line, 10);
    ck_assert_int_eq(file.tests[2].line, 13);
    ck_assert_uint_eq(file.tests[1].launch.global[0], 7);
    case_free(&file);
}
END_TEST

TEST(a_program_section_keeps_the_line_numbers_of_its_file) {
    struct case_file file =
        parsed("a.program_test", "[config]\nname: a\n[program source]\nint x;\n[test]\nname: t\n");
    ck_assert_str_eq(file.source, "\n\n\nint x;\n");
    ck_assert_int_eq(file.tests[0].line, 5);
    case_free(&file);
}
END_TEST

TEST(utf16_is_read) {
    const char plain[] = "/*!\n[test]\nname: a\n!*/";
    char wide[2 * sizeof plain] = "\xff\xfe";
    for (size_t i = 0; plain[i]; i++)
        wide[2 + 2 * i] = plain[i];
    struct case_file file;
    struct error error;
    ck_assert(case_parse("a.cl", wide, sizeof wide, &file, &error));
    ck_assert_str_eq(file.source, plain);
    case_free(&file);
}
END_TEST

TEST(a_huge_file_is_refused_unread) {
    ck_assert_int_eq(shell("truncate -s 65M a.cl").status, 0);
    struct case_file file;
    struct error error;
    ck_assert(!case_read("a.cl", &file, &error));
    assert_contains(error.text, "a.cl: a case file may have 64 MiB at most");
    case_free(&file);
}
END_TEST

/* A random test, and its text as someone might have typed and saved it. */
enum { MOST_ARGUMENTS = 5, MOST_VALUES = 3 * 16 };

struct model {
    struct random random;
    struct text text;
    const char *line_end;
    size_t global, count;
    struct {
        struct shape shape;
        bool is_output;
        uint64_t bits[MOST_VALUES];
        struct tolerance tolerance;
    } arguments[MOST_ARGUMENTS];
};

#define PICK(model, ...)                                                                                     \
    ((const char *[]){__VA_ARGS__})[random_below(&(model)->random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static void add_gap(struct model *model) {
    const bool continued = random_below(&model->random, 8) == 0;
    text_add(&model->text, "%s",
             continued ? PICK(model, " \\", "\t\\ # goes on") : PICK(model, " ", "\t", "   ", "\xc2\xa0"));
    text_add(&model->text, "%s", continued ? model->line_end : "");
}

static void end_line(struct model *model) {
    text_add(&model->text, "%s%s", PICK(model, "", " ", " # arg_in: 9"), model->line_end);
    text_add(&model->text, "%s", random_below(&model->random, 4) ? "" : model->line_end);
}

static uint64_t add_value(struct model *model, enum type type) {
    uint64_t bits = random_bits(&model->random) >> (64 - 8 * type_info[type].size);
    bits = isnan(value_of(type, bits)) ? 0 : bits;
    const real value = value_of(type, bits);
    const bool hexadecimal = random_below(&model->random, 2);
    add_gap(model);
    if (type_info[type].is_float)
        text_add(&model->text, hexadecimal ? "%a%s" : "%.17e%s", (double)value,
                 type == F32 && isfinite(value) ? PICK(model, "", "f") : "");
    else if (hexadecimal)
        text_add(&model->text, "0x%" PRIX64, bits);
    else
        text_add(&model->text, "%.0Lf", value);
    return bits;
}

static void add_argument(struct model *model, size_t index) {
    static const int widths[] = {1, 2, 3, 4, 8, 16};
    struct random *random = &model->random;
    struct shape shape = {.type = random_below(random, TYPE_COUNT)};
    shape.width = widths[random_below(random, COUNT_OF(widths))];
    shape.length = random_between(random, 1, 3);
    const bool is_output = model->arguments[index].is_output = random_below(random, 2);
    model->arguments[index].shape = shape;
    text_add(&model->text, "%s%zu",
             is_output ? PICK(model, "arg_out: ", "ARG_OUT:") : PICK(model, "arg_in: ", "\tArg_In : "),
             index);
    add_gap(model);
    text_add(&model->text, "%s %s%.0d[%zu]", PICK(model, "buffer", "BUFFER"), type_info[shape.type].cl_name,
             shape.width > 1 ? shape.width : 0, shape.length);
    for (size_t i = 0; i < shape_values(shape); i++)
        model->arguments[index].bits[i] = add_value(model, shape.type);
    if (is_output && type_info[shape.type].is_float) {
        static const char *const units[] = {"", "", " ulp", " rel"};
        struct tolerance tolerance = {.kind = random_between(random, TOLERANCE_ABSOLUTE, TOLERANCE_RELATIVE)};
        tolerance.amount = random_below(random, 100) / 4.0;
        text_add(&model->text, " tolerance %Lg%s", tolerance.amount, units[tolerance.kind]);
        model->arguments[index].tolerance = tolerance;
    }
    end_line(model);
}

static void make_model(struct model *model, uint64_t round) {
    *model = (struct model){.random = random_at(5, round)};
    model->line_end = PICK(model, "\n", "\r\n", "\r");
    model->global = random_between(&model->random, 1, 1 << 20);
    model->count = random_between(&model->random, 1, MOST_ARGUMENTS);
    text_add(&model->text, "%s", PICK(model, "", "\xef\xbb\xbf"));
    text_add(&model->text, "%s/*!%s", PICK(model, "", "/* Licence: none */ ", "/*! \\file */"),
             model->line_end);
    text_add(&model->text, "%s", PICK(model, "[test]", "[TEST]", "  [ test ]"));
    end_line(model);
    for (size_t i = model->count; i-- > 0;)
        add_argument(model, i);
    text_add(&model->text, "%s %zu 0 0", PICK(model, "global_size:", "GLOBAL_SIZE :"), model->global);
    end_line(model);
    text_add(&model->text, "!*/");
}

TEST(what_is_written_is_read_however_it_is_saved) {
    for (uint64_t round = 0; round < 1000; round++) {
        struct model model;
        make_model(&model, round);
        struct case_file file = parsed("a.cl", model.text.data);
        bool same = file.test_count == 1 && file.tests[0].argument_count == model.count &&
                    file.tests[0].launch.global[0] == model.global && file.cast_count == 0;
        for (size_t i = 0; same && i < model.count; i++) {
            const struct argument *argument = &file.tests[0].arguments[i];
            const struct contents *got = model.arguments[i].is_output ? &argument->out : &argument->in;
            const struct shape shape = model.arguments[i].shape;
            same = got->shape.type == shape.type && got->shape.width == shape.width &&
                   got->shape.length == shape.length && got->value_count == shape_values(shape) &&
                   memcmp(got->values, model.arguments[i].bits, got->value_count * sizeof(uint64_t)) == 0 &&
                   got->tolerance.kind == model.arguments[i].tolerance.kind &&
                   got->tolerance.amount == model.arguments[i].tolerance.amount;
        }
        ck_assert_msg(same, "round %d: %.2000s", (int)round, model.text.data);
        case_free(&file);
        free(model.text.data);
    }
}
END_TEST

static char *damaged(struct model *model) {
    const char *text = model->text.data;
    const size_t at = random_below(&model->random, model->text.length);
    const size_t cut = random_below(&model->random, smaller(model->text.length - at, 40) + 1);
    return format("%.*s%s%s", (int)at, text,
                  PICK(model, "", "\n", "\\", "[", "]", "\"", ":", "#", "-", "\xff", "!*/",
                       "99999999999999999999", " repeat ", " tolerance ", " NULL ", " oracle ", " range 1 ",
                       " from \"test 1\" 0", "\n[test]\n", "\n[program source]\n", "\narg_in: 255 ",
                       "\ndimensions: 3\n"),
                  text + at + cut);
}

TEST(a_damaged_file_is_refused_by_name_or_read_whole) {
    int refused = 0, accepted = 0;
    for (uint64_t round = 0; round < 4000; round++) {
        struct model model;
        make_model(&model, round);
        char *text = damaged(&model);
        struct case_file file;
        struct error error;
        const bool ok = case_parse("a.cl", text, strlen(text), &file, &error);
        bool sound = ok || starts_with(error.text, "a.cl:");
        for (size_t t = 0; ok && t < file.test_count; t++) {
            sound &= file.tests[t].name && file.tests[t].launch.global[0] > 0;
            for (size_t i = 0; i < file.tests[t].argument_count; i++) {
                const struct contents *contents = argument_result(&file.tests[t].arguments[i]);
                sound &= contents->fill != FILL_ABSENT &&
                         (contents->fill != FILL_LIST || contents->value_count > 0) &&
                         shape_bytes(contents->shape) <= CASE_MAX_BUFFER_BYTES;
            }
        }
        ck_assert_msg(sound, "round %d: %.2000s", (int)round, text);
        refused += !ok;
        accepted += ok;
        case_free(&file);
        free(text);
        free(model.text.data);
    }
    ck_assert(refused > 1000 && accepted > 100);
}
END_TEST
