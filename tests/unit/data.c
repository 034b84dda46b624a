/* The readers of numbers, .npy, CSV and raw files. */
#include <math.h>
#include <mpfr.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/number.h"
#include "harness/casefile/data.h"
#include "harness/inputs/random.h"
#include "tests/support/support.h"

static const struct {
    const char *text;
    enum type type;
    enum number_status status;
    uint64_t bits;
} numbers[] = {
    {"1.0f", F32, NUMBER_OK, 0x3f800000},
    {"-0", F32, NUMBER_OK, 0x80000000},
    {"\xe2\x88\x92.5", F32, NUMBER_OK, 0xbf000000},
    {"0x1.8p-1F", F32, NUMBER_OK, 0x3f400000},
    {"0x10", F32, NUMBER_OK, 0x41800000},
    {"1.5D+01", F64, NUMBER_OK, 0x402e000000000000},
    {"NaN", F16, NUMBER_OK, 0x7e00},
    {"-Infinity", F32, NUMBER_OK, 0xff800000},
    {"1e-60", F32, NUMBER_OK, 0},
    /* Just above a tie, by less than a double can hold: rounding twice would go down. */
    {"1.00000005960464477539062500000001", F32, NUMBER_OK, 0x3f800001},
    {"1.00048828125000000000000000000001", F16, NUMBER_OK, 0x3c01},
    {"1.00048828125", F16, NUMBER_OK, 0x3c00},
    {"65519.99", F16, NUMBER_OK, 0x7bff},
    {"65520", F16, NUMBER_OUT_OF_RANGE, 0x7c00},
    {"1e39", F32, NUMBER_OUT_OF_RANGE, 0x7f800000},
    {"-1e99999999999999999999", F16, NUMBER_OUT_OF_RANGE, 0xfc00},
    {"18446744073709551615UL", U64, NUMBER_OK, UINT64_MAX},
    {"18446744073709551616", U64, NUMBER_OUT_OF_RANGE, 0},
    {"-9223372036854775808", I64, NUMBER_OK, 0x8000000000000000},
    {"9.007199254740993e15", I64, NUMBER_OK, 9007199254740993},
    {"9223372036854775806.9", I64, NUMBER_NOT_WHOLE, 0},
    {"1e-99999", I32, NUMBER_NOT_WHOLE, 0},
    {"010", I32, NUMBER_OK, 10},
    {"0xff", I8, NUMBER_OK, 0xff},
    {"0x100", I8, NUMBER_OUT_OF_RANGE, 0},
    {"-1", U8, NUMBER_OUT_OF_RANGE, 0xff},
    {"nan", I32, NUMBER_NOT_WHOLE, 0},
    {"", F32, NUMBER_MALFORMED, 0},
    {"1e", F32, NUMBER_MALFORMED, 0},
    {"0x", I32, NUMBER_MALFORMED, 0},
    {"1.5u", F32, NUMBER_MALFORMED, 0},
    {"--1", F32, NUMBER_MALFORMED, 0},
};

TEST_EACH(numbers_as_people_write_them, COUNT_OF(numbers)) {
    uint64_t bits;
    ck_assert_int_eq(number_parse(numbers[_i].text, strlen(numbers[_i].text), numbers[_i].type, &bits, NULL),
                     numbers[_i].status);
    if (numbers[_i].status != NUMBER_NOT_WHOLE)
        ck_assert_uint_eq(bits, numbers[_i].bits);
}
END_TEST

/* Between any two neighbours: a hair below the middle, the middle, and a hair above. */
TEST_EACH(decimals_are_rounded_once, 3) {
    const enum type type = (enum type)(F16 + _i);
    mpfr_t middle;
    mpfr_init2(middle, 200);
    for (int round = 0; round < 1500; round++) {
        struct random random = random_at(1, round);
        uint64_t low = random_bits(&random) % bits_of(type, type_info[type].highest), bits;
        int side = round % 3 - 1;
        mpfr_set_ld(middle, (value_of(type, low) + value_of(type, low + 1)) / 2, MPFR_RNDN);
        if (side)
            (side < 0 ? mpfr_nextbelow : mpfr_nextabove)(middle);
        char text[1000];
        int length = mpfr_snprintf(text, sizeof text, "%.900Re", middle);
        number_parse(text, length, type, &bits, NULL);
        ck_assert_uint_eq(bits, low + (side ? side > 0 : low & 1));
    }
    mpfr_clear(middle);
    mpfr_free_cache();
}
END_TEST

static void assert_values(struct array array, const double *values, size_t count) {
    ck_assert_uint_eq(array.count, count);
    for (size_t i = 0; i < count; i++)
        ck_assert_double_eq(value_of(array.type, load_bits(array.type, array.values, i)), values[i]);
    free(array.values);
}

static const char *const tables[] = {
    "1.5,-2\n1234.25,4\n",
    "\357\273\2771.5,-2\r\n1234.25,4",
    "1.5 -2\r  1234.25\t 4\r\r",
    "Run 3 of 2024\n\nx,y\n1.5, -2,\n,,\n1234.25, 4,\n",
    "sep=;\n\"x\";\"y\"\n1,5;-2\n1.234,25;4\n",
    "1,5\t-2\n1 234,25\t4\n",
    "1,5 -2\n1234,25 4\n",
    "\"1,5\",\"-2\"\n\"1234,25\",\"4\"\n",
    "1.5,-2\n\"1,234.25\",4\n",
    "value\n1,5\n-2\n1234,25\n4\n",
    "# made by savetxt\n1.5e+00 -2.0e+00 # first\n1.23425e+03 4.0e+00\n",
    ",0,1\n0,1.5,-2\n1,1234.25,4\n",
    "\"\",\"a\",\"b\"\n\"1\",1.5,-2\n\"2\",1234.25,4\n",
    ";1,5;-2\n;1234,25;4\n",
    "[[1.5, -2],\n [1234.25, 4]]\n",
    ",a,b\n7,1.5,-2\n3,1234.25,4\n", /* pandas, after a filter or a sort */
    "\ta\tb\n0\t1.5\t-2\n1\t1234.25\t4\n",
    "\"V1\" \"V2\"\n\"1\" 1.5 -2\n\"2\" 1234.25 4\n", /* R's write.table */
    "\"x\"\n\"1\" 1.5\n\"2\" -2\n\"3\" 1234.25\n\"4\" 4\n",
    "\"\";\"a\";\"b\"\n\"1\";1,5;-2\n\"2\";1234,25;4\n", /* and its write.csv2 */
    "\"Title\"\n\"1.5\",\"-2\"\n\"1234.25\",\"4\"\n",
    "x,y\n,m\n1.5,-2\n1234.25,4\n",
    "1,5;-2\n1\u00a0234,25;4\n",
    "1,5;-2\n1\240234,25;4\n",
    "1.5;-2\n1'234.25;4\n",
    "['1.5', '-2', '1234.25', '4']",
    "=\"1.5\",=\"-2\"\n=\"1234.25\",=\"4\"\n",
    "float a[] = {\n\t1.5,\t-2, // two\n\t1234.25,\n\t4,\n};\n",
    "{1.5f, -2.f, 0x1.349p10f,\n 4}\n",
};

TEST_EACH(text_as_people_save_it, COUNT_OF(tables)) {
    struct array array;
    struct error error;
    ck_assert_msg(text_parse("a.csv", tables[_i], strlen(tables[_i]), F32, 4, &array, &error), "%s",
                  error.text);
    assert_values(array, (double[]){1.5, -2, 1234.25, 4}, 4);
}
END_TEST

TEST(the_count_settles_a_lone_comma) {
    struct array array;
    struct error error;
    ck_assert(text_parse("a.csv", "1,5\n2,25\n", 9, F32, 2, &array, &error));
    assert_values(array, (double[]){1.5, 2.25}, 2);
    ck_assert(text_parse("a.csv", "1,5\n2,25\n", 9, F32, 4, &array, &error));
    assert_values(array, (double[]){1, 5, 2, 25}, 4);
    ck_assert(text_parse("a.csv", "i,x\n1,5\n2,25\n", 13, F32, 2, &array, &error));
    assert_values(array, (double[]){1, 5, 2, 25}, 4);
}
END_TEST

static const struct {
    const char *text;
    enum type type;
    const char *message;
} bad_tables[] = {
    {"1.234;250\n", F32, "a.csv:1: the point in '1.234' may mark decimals or thousands"},
    {"5;6\n1.000;250\n", I32, "a.csv:2: the point in '1.000' may mark decimals or thousands"},
    {"1\t2\n1,234\t5\n", F32, "a.csv:2: the comma in '1,234' may mark decimals or thousands"},
    {"1.5;2\n2,5;3\n", F32,
     "a.csv:2: field 1: '2,5' is not a number; use one separator, and the decimal point"},
    {"1,5;2\n0.125;3\n", F32,
     "a.csv:2: field 1: '0.125' is not a number; use one separator, and the decimal comma"},
    {"1.5,2.5\n4.5;5.5\n", F32, "a.csv:1: field 1: '1.5,2.5' is not a number; use one separator"},
    {"4;5;6\n1,2,3\n", F32, "a.csv:2: field 1: '1,2,3' is not a number; use one separator"},
    {"a,b\n,2\n3,4\n", F32, "a.csv:2: field 1 is empty"},
    {",a,b\n0,1,2\n1,,4\n", F32, "a.csv:3: field 2 is empty"},
    {"1,2,3\n4,,6\n", F32, "a.csv:2: field 2 is empty"},
    {"1,2,3\n4,5,\n", F32, "a.csv:2: field 3 is empty"},
    {"1,2,3\r\n\r\n4,x,6\r\n", F32, "a.csv:3: field 2: 'x' is not a number"},
    {"1,2,3\nNA,5,6\n", F32,
     "a.csv:2: field 1: 'NA' is not a number; remove labels and units, and write a missing"},
    {"1\n#DIV/0!\n", F32, "a.csv:2: field 1: '#DIV/0!'"},
    {"1\n1.#INF\n", F32, "a.csv:2: field 1: '1.#INF'"},
    {"1\n2.5\n", I32, "a.csv:2: field 1: 2.5 is not a whole number"},
    {"255 256\n", U8, "field 2: 256 is outside the range of uchar, 0 to 255"},
    {"a,1\nb,2\n", F32, "a.csv:2: no line holds numbers alone"},
    {"# nothing\n", F32, "a.csv: there are no numbers"},
};

TEST_EACH(flawed_text_is_named, COUNT_OF(bad_tables)) {
    struct array array;
    struct error error;
    ck_assert(!text_parse("a.csv", bad_tables[_i].text, strlen(bad_tables[_i].text), bad_tables[_i].type, 0,
                          &array, &error));
    assert_contains(error.text, bad_tables[_i].message);
    ck_assert_ptr_null(array.values);
}
END_TEST

static const struct {
    const char *text;
    size_t expected, count;
    const char *note;
} miscounted_tables[] = {
    {"i,a\n0,1.5\n1,2.5\n", 2, 4,
     "2 rows from line 2 on; if its first column numbers the rows, save it with index"},
    {"a b\n1 1.5 2\n2 2.5 3\n", 4, 6, "row.names=FALSE"},
    {"0,5\n1,7\n2,9\n", 3, 6, "index=False"}, /* and not 0.5, 1.7, 2.9 */
    {"0,1\n1.5,2\n2.5,3\n", 4, 6, "if its first row numbers the columns, save it with header=False"},
    {"NA,2,3\n4,5,6\n", 6, 3, "1 row from line 2 on; 'NA,2,3' above them is taken for a heading"},
    {",a\n0,1.5\n1,2.5\n", 4, 2, "after a column of labels"},
};

TEST_EACH(a_wrong_count_gets_its_likely_cause, COUNT_OF(miscounted_tables)) {
    const char *text = miscounted_tables[_i].text;
    struct array array;
    struct error note;
    ck_assert(text_parse("a.csv", text, strlen(text), F32, miscounted_tables[_i].expected, &array, &note));
    ck_assert_uint_eq(array.count, miscounted_tables[_i].count);
    assert_contains(note.text, miscounted_tables[_i].note);
    free(array.values);
}
END_TEST

#define PICK(random, ...)                                                                                    \
    ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static struct text as_utf16(struct text ascii, bool big_endian) {
    struct text wide = {0};
    text_add(&wide, "%s", big_endian ? "\xfe\xff" : "\xff\xfe");
    for (size_t i = 0; i < ascii.length; i++)
        text_add_bytes(&wide, (char[]){0, ascii.data[i], 0} + !big_endian, 2);
    free(ascii.data);
    return wide;
}

TEST(every_dialect_reads_back) {
    for (int round = 0; round < 2000; round++) {
        struct random random = random_at(2, round);
        const char *separator = PICK(&random, ",", ", ", ";", "\t", " ", " | "),
                   *quote = PICK(&random, "", "\"");
        const char *end = PICK(&random, "\n", "\r\n", "\r", "\n\n");
        bool comma = (*quote || *separator != ',') && random_below(&random, 2);
        size_t columns = 1 + random_below(&random, 5), count = columns * (1 + random_below(&random, 6));
        double values[30];
        struct text text = {0};
        text_add(&text, "%s%s", PICK(&random, "", "Results of the third run", "# 1 2 3", "alpha;beta"), end);
        for (size_t i = 0; i < count; i++) {
            values[i] = ldexp(random_uniform(&random, -1, 1), random_between(&random, -40, 40));
            size_t start = text.length;
            text_add(&text, PICK(&random, "%s%.17e%s", "%s%#.17g%s"), quote, values[i], quote);
            if (comma)
                *strchr(text.data + start, '.') = ',';
            text_add(&text, "%s", (i + 1) % columns ? separator : end);
        }
        if (round % 4 == 0)
            text = as_utf16(text, round % 8);
        struct array array;
        struct error error;
        ck_assert_msg(text_parse("a", text.data, text.length, F64, count, &array, &error), "%d: %s", round,
                      error.text);
        assert_values(array, values, count);
        free(text.data);
    }
}
END_TEST

static struct text npy_start(int version, const char *header) {
    struct text file = {0};
    size_t length = strlen(header);
    text_add(&file, "\x93NUMPY%c", version);
    text_add_bytes(&file, (char[]){0, length & 255, length >> 8, 0, 0}, version == 1 ? 3 : 5);
    text_add(&file, "%s", header);
    return file;
}

TEST(every_npy_layout_reads_back) {
    for (int round = 0; round < 2000; round++) {
        struct random random = random_at(3, round);
        enum type stored = random_below(&random, TYPE_COUNT), wanted = random_below(&random, TYPE_COUNT);
        bool big = random_below(&random, 2), fortran = random_below(&random, 2);
        int a = random_between(&random, 1, 4), b = random_between(&random, 1, 5),
            c = random_between(&random, 1, 6);
        int size = type_info[stored].size, count = a * b * c;
        char header[100];
        snprintf(header, sizeof header, "{'descr': '%c%c%d', 'fortran_order': %s, 'shape': (%d, %d, %d), }\n",
                 big ? '>' : '<', type_info[stored].name[0], size, fortran ? "True" : "False", a, b, c);
        struct text file = npy_start(random_between(&random, 1, 3), header);
        double values[120];
        for (int i = 0; i < count; i++) {
            uint64_t bits = bits_of(stored, fortran ? (i % a * b + i / a % b) * c + i / a / b : i);
            for (int byte = 0; byte < size; byte++)
                text_add_bytes(&file, (char[]){bits >> 8 * (big ? size - 1 - byte : byte)}, 1);
            values[i] = i;
        }
        struct array array;
        struct error error;
        ck_assert_msg(npy_parse("a", file.data, file.length, wanted, &array, &error), "%s", error.text);
        assert_values(array, values, count);
        ck_assert(!npy_parse("a", file.data, random_below(&random, file.length), wanted, &array, &error));
        free(file.data);
    }
}
END_TEST

static const struct {
    const char *dtype, *shape, *data;
    enum type type;
    const char *message;
} bad_arrays[] = {
    {"'<U1'", "(1,)", "abcd", F32, "dtype '<U1' does not hold numbers"},
    {"[('x', '<f4')]", "(1,)", "abcd", F32, "named fields"},
    {"'<f4'", "(2,)", "abcd", F32, "promises 8 bytes of data, but 4 follow"},
    {"'<f4'", "(4294967296, 4294967296)", "", F32, "past the limit of 4 GiB"},
    {"'<f4'", "(-1,)", "", F32, "the header is damaged"},
    {"'|i1'", "(2,)", "\1\377", U8, "a.npy: element 1: -1 is outside the range of uchar"},
    {"'>f2'", "()", "\x3c\x01", I32, "element 0: 1.0009765625 is not a whole number"},
    {"'>f8'", "()", "\x7e\1\1\1\1\1\1\1", F32, "too large for float"},
};

TEST_EACH(flawed_npy_is_named, COUNT_OF(bad_arrays)) {
    char header[200];
    snprintf(header, sizeof header, "{'descr': %s, 'fortran_order': False, 'shape': %s}",
             bad_arrays[_i].dtype, bad_arrays[_i].shape);
    struct text file = npy_start(1, header);
    text_add(&file, "%s", bad_arrays[_i].data);
    struct array array;
    struct error error;
    ck_assert(!npy_parse("a.npy", file.data, file.length, bad_arrays[_i].type, &array, &error));
    assert_contains(error.text, bad_arrays[_i].message);
    free(file.data);
}
END_TEST

TEST(npy_is_written_as_numpy_does) {
    struct error error;
    struct array array = {I16, 6, (int16_t[]){1, 2, 3, 4, 5, -6}};
    ck_assert(npy_write("a.npy", &array, 3, &error));
    size_t size;
    char *bytes = read_file("a.npy", &size, &error);
    ck_assert_uint_eq(size, 128 + 12);
    ck_assert_mem_eq(bytes, "\x93NUMPY\1\0v\0{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), } ",
                     70);
    ck_assert_mem_eq(bytes + 126, " \n\1\0\2\0", 6);
    free(bytes);
    ck_assert(data_read("a.npy", F64, 0, &array, &error));
    assert_values(array, (double[]){1, 2, 3, 4, 5, -6}, 6);
}
END_TEST

TEST(files_are_told_apart) {
    struct error error;
    struct array array;
    ck_assert(write_file("a b.BIN", (float[]){1, -2.5f}, 8, &error));
    ck_assert(data_read("a b.BIN", F32, 0, &array, &error));
    assert_values(array, (double[]){1, -2.5}, 2);
    put_file("odd.bin", "12345");
    ck_assert(!data_read("odd.bin", F32, 0, &array, &error));
    assert_contains(error.text, "5 bytes are no whole number of float values");
    ck_assert_int_eq(truncate("odd.bin", DATA_MAX_BYTES + 4), 0);
    ck_assert(!data_read("odd.bin", F32, 0, &array, &error));
    assert_contains(error.text, "past the limit of 4 GiB");
    put_file("a.npz", "PK\3\4");
    ck_assert(!data_read("a.npz", F32, 0, &array, &error));
    assert_contains(error.text, "zip archive");
    ck_assert(!data_read(".", F32, 0, &array, &error));
}
END_TEST
