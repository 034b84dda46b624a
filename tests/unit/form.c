/* Reading and writing by forms, on a record. */
#include "harness/record/record.h"
#include "tests/support/support.h"

#define KEY "{\"test\":\"a\",\"variant\":\"\",\"device\":0,\"flags\":\"\",\"width\":1,\"verdict\":\"pass\""

/* What follows the key in the JSON that is read, and in that which is written. */
static const char *const readings[][2] = {
    {",\"kernel_ns\":null,\"note\":\"\",\"flaky\":false", ""},
    {",\"group_size\":1e3", ",\"group_size\":1000"},
    {",\"group_size\":1.5", ",\"group_size\":1.5"},
    {",\"group_size\":4294967297", ",\"group_size\":4294967297"},
    {",\"note\":\"a\",\"note\":\"b\"", ",\"note\":\"b\""},
    {",\"note\":[{\"test\":\"b\"}]", ",\"note\":[{\"test\":\"b\"}]"},
    {",\"note\":\"\\\"\\\\\\n\\u00e9:\"", ",\"note\":\"\\\"\\\\\\n\xc3\xa9:\""},
    {",\"argument\":0,\"fastest_flags\":\"\"", ",\"argument\":0,\"fastest_flags\":\"\""},
    {",\"limit_used\":0.00000012345678912", ",\"limit_used\":1.23456789e-7"},
    {",\"causes\":[\"optimizer\",7,\"denormals\"]", ",\"causes\":[\"denormals\",\"optimizer\"]"},
    {",\"histogram\":[[null,2,3],[],\"x\"]", ",\"histogram\":[[null,2],[null,0],[null,0]]"},
    {",\"forgiven\":false,\"wrong\":0", ",\"wrong\":0,\"forgiven\":false"},
    {",\"x\":1,\"\":[[],{}],\"y\":{\"{\":\"[\",\"z\":1.10}",
     ",\"x\":1,\"\":[[],{}],\"y\":{\"{\":\"[\",\"z\":1.10}"},
};

TEST_EACH(a_copy_of_what_was_read_is_written_alike, COUNT_OF(readings)) {
    char *given = format(KEY "%s}", readings[_i][0]), *wanted = format(KEY "%s}", readings[_i][1]);
    struct record record = record_blank();
    ck_assert(form_read(&record_form, &record, given, strlen(given)));
    struct record copy = record_copy(&record);
    record_free(&record);
    char *written = record_text(&copy);
    ck_assert_str_eq(written, wanted);
    record_free(&copy);
    free(given);
    free(wanted);
    free(written);
}
END_TEST

TEST(zero_failures_and_a_missing_limit_are_written_with_the_other_figures) {
    struct record record = record_of_verdict(VERDICT_MEASURED, "\xff");
    record.inputs = 5;
    char *full = record_text(&record);
    record.in_compact_file = true;
    char *compact = record_text(&record);
    assert_contains(
        full, "\"reason\":\"\\\\xff\",\"failures\":0,\"max_ulp\":null,\"limit_ulp\":null,\"inputs\":5}");
    assert_contains(compact, "xff\",\"inputs\":5}");
    free(full);
    free(compact);
    record_free(&record);
}
END_TEST
