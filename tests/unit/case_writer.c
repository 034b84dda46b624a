/* What the writer of case files writes, the reader must give back. */
#include "harness/casefile/builder.h"
#include "harness/casefile/writer.h"
#include "tests/support/support.h"

TEST(a_case_that_grows_is_read_back_whole) {
    enum { COUNT = 300 }; /* too many to list */
    uint16_t squares[COUNT];
    for (size_t i = 0; i < COUNT; i++)
        squares[i] = (uint16_t)(i * i);
    const struct shape shape = {U16, 1, .length = COUNT};
    struct case_file file = {.source = duplicate("/*! [test] !*/ int a;\n/*!\n[test]\n!*/\nint b;\n")}, back;
    struct case_writer writer = {".", "grown", .comment = "no */ end"};
    struct error error;
    case_append_argument(case_append_test(&file, "first", "k"), ARGUMENT_BUFFER)->in =
        contents_listed(shape, squares, COUNT);
    ck_assert(case_write(&writer, &file, &error));
    case_expect_element(&file, 0, 0, 7, accepted_within(U16, 0, 49, 2));
    ck_assert(case_write(&writer, &file, &error));
    ck_assert_uint_eq(writer.data_files.count, 1);

    ck_assert_msg(case_read("grown.cl", &back, &error), "%s", error.text);
    ck_assert_uint_eq(back.test_count, 2);
    void *values = contents_values(&back, &back.tests[0].arguments[0].in, 0, 1, &error);
    ck_assert_mem_eq(values, squares, sizeof squares);
    const struct argument *picked = back.tests[1].arguments;
    ck_assert(picked[0].out.values[0] == 49 && picked[0].out.tolerance.amount == 2);
    ck_assert(picked[1].in.fill == FILL_FROM && picked[1].in.from_test == 0);
    assert_contains(back.source, " int a;\n\nint b;\n");
    assert_contains(back.source, "all[7]");
    free(values);
    case_free(&back);
    case_free(&file);
    case_writer_clear(&writer);
}
END_TEST
