/* Reading results files: any layout, and a clear error for anything else. */
#include "harness/base/files.h"
#include "harness/record/results.h"
#include "tests/support/results_files.h"

#define HEAD "{\"format\":1,\"run\":{\"complete\":true},\"devices\":[{\"id\":0}],\"results\":["
#define CELL "{\"test\":\"a\",\"device\":0,\"verdict\":\"pass\""
#define SWEEP                                                                                                \
    "{\"test\":\"b "                                                                                         \
    "\\\"}],\\\\\",\"variant\":\"\",\"flags\":\"\",\"width\":1,\"device\":0,\"verdict\":\"fail\",\"worst\":" \
    "{\"args\":[],\"test\":\"x\"},\"max_ulp\":2.5,"                                                          \
    "\"histogram\":[[0.5,7],[1e-3,2]],\"binades\":[[-126,0.5],[128,null]]}"

static struct results load(const char *path, unsigned loading) {
    struct results results;
    struct error error;
    ck_assert_msg(results_load(&results, path, loading, &error), "%s", error.text);
    return results;
}

static const size_t layouts[] = {JSON_COMPACT | JSON_REAL_PRECISION(9), 0, JSON_INDENT(2),
                                 JSON_SORT_KEYS | JSON_COMPACT,
                                 JSON_SORT_KEYS | JSON_INDENT(8) | JSON_ESCAPE_SLASH};

TEST_EACH(every_layout_gives_the_same_records, COUNT_OF(layouts)) {
    put_file("ours.json", HEAD "\n" SWEEP ",\n" CELL "}\n]}\n");
    json_t *json = load_json("ours.json");
    ck_assert_int_eq(json_dump_file(json, "theirs.json", layouts[_i]), 0);
    struct results whole = load("theirs.json", LOAD_WHOLE), lean = load("theirs.json", LOAD_LEAN);
    ck_assert_uint_eq(whole.count, 2);
    ck_assert_str_eq(whole.records[1].test, "b \"}],\\");
    ck_assert_double_eq(lean.records[1].max_ulp, 2.5);
    ck_assert_uint_eq(lean.records[1].bucket_count + lean.records[1].binade_count, 0);
    ck_assert_str_eq(lean.records[1].worst->unknown, "\"test\":\"x\"");
    json_t *record = form_to_json(&record_form, &whole.records[1]);
    ck_assert(json_equal(record, json_array_get(json_object_get(json, "results"), 0)));
    json_decref(record);
    results_free(&whole);
    results_free(&lean);
}
END_TEST

TEST(a_file_cut_anywhere_is_truncated_and_can_be_salvaged) {
    static const char text[] = HEAD CELL "},\n" SWEEP "]}";
    for (size_t length = 1; length < strlen(text); length++) {
        struct error error;
        struct results results;
        FILE *file = fopen("cut.json", "w");
        ck_assert(file && fwrite(text, 1, length, file) == length && fclose(file) == 0);
        ck_assert(!results_load(&results, "cut.json", LOAD_WHOLE, &error));
        assert_contains(error.text, "cut.json: the file is truncated");
        ck_assert(results_load(&results, "cut.json", LOAD_SALVAGE, &error) == (length >= strlen(HEAD)));
        ck_assert_uint_eq(results.count, (length >= strlen(HEAD CELL "}")) + (length >= strlen(text) - 2));
        results_free(&results);
    }
}
END_TEST

TEST(records_cross_the_pieces_in_which_a_file_is_read) {
    enum { COUNT = 9000, LONG = 1000000 };
    struct text text = {0};
    text_add(&text, "\xef\xbb\xbf" HEAD CELL ",\"reason\":\"%0*d\"}", LONG, 0);
    for (int i = 1; i < COUNT; i++)
        text_add(&text, ",\r\n" CELL ",\"width\":%d}", COUNT - i);
    text_add(&text, "]}");
    put_file("large.json", text.data);
    free(text.data);
    struct results results = load("large.json", LOAD_WHOLE);
    ck_assert_uint_eq(results.count, COUNT);
    ck_assert_uint_eq(strlen(results.records[0].reason), LONG);
    for (int i = 0; i < COUNT; i++)
        ck_assert_int_eq(results.records[i].width, i);
    results_free(&results);
}
END_TEST

static const char *const bad[][2] = {
    {"", "the file is empty"},
    {"test,verdict\n", "not a clgauge results file"},
    {"[1, 2]", "not a clgauge results file"},
    {"{}", "not a clgauge results file"},
    {"{\"name\": \"left-pad\", \"version\": 1}", "not a clgauge results file"},
    {"{\"results\": [{\"name\": \"x\"}]}", "not a clgauge results file"},
    {"{\"format\": 1, \"run\": {}, \"devices\": [], \"results\": {}}", "not a clgauge results file"},
    {"{\"format\": 2, \"results\": [{\"shape\": \"new\"}]}", "format is 2, newer"},
    {HEAD CELL "}", "truncated"},
    {HEAD CELL "} " CELL "}]}", "not valid JSON"},
    {HEAD CELL "},]}", "record 2 is damaged"},
    {HEAD CELL ",}]}", "record 1 is damaged"},
    {HEAD "]}" HEAD "]}", "more text follows"},
    {HEAD "{\"test\":\"a\",\"device\":0,\"verdict\":\"good\"}]}", "no known verdict"},
    {HEAD "{\"test\":\"a\",\"device\":3,\"verdict\":\"pass\"}]}", "device 3, which is not among"},
};

TEST_EACH(a_bad_file_is_named_with_its_fault, COUNT_OF(bad)) {
    static const char *const commands[] = {"diff good.json bad.json", "merge bad.json -o out.json",
                                           "run --baseline bad.json --update-baseline"};
    put_results("good.json", "", "{}", "{}");
    put_file("bad.json", bad[_i][0]);
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome outcome = shell("clgauge %s", commands[i]);
        assert_status(outcome, 2);
        assert_contains(outcome.err, "bad.json: ");
        assert_contains(outcome.err, bad[_i][1]);
    }
}
END_TEST

TEST(a_missing_file_or_a_directory_is_named) {
    assert_contains(shell("clgauge diff none.json none.json").err, "none.json: No such file");
    assert_contains(shell("clgauge diff . .").err, ".: Is a directory");
}
END_TEST
