/* `clgauge report --format junit`, on files written by hand, as an XML parser that is not ours reads it. */
#include "tests/support/results_files.h"

#define FAILS "'verdict':'fail','reason':'r','failures':2"

#define assert_xpath(path, expected)                                                                         \
    ck_assert_str_eq(shell("found=$(xmllint --xpath '%s' out.xml) && printf %%s \"$found\"", path).out,      \
                     expected)
#define assert_counts(tests_failures_errors_skipped)                                                         \
    do {                                                                                                     \
        assert_xpath("concat(/*/@tests, /*/@failures, /*/@errors, /*/@skipped)",                             \
                     tests_failures_errors_skipped);                                                         \
        assert_xpath("concat(count(//testcase), count(//failure), count(//error), count(//skipped))",        \
                     tests_failures_errors_skipped);                                                         \
    } while (0)

static void report(const char *arguments, int status) {
    struct outcome outcome = shell("clgauge report %s -o out.xml", arguments);
    assert_status(outcome, status);
}

TEST(each_fault_is_a_case_and_the_other_cells_of_a_test_share_one) {
    put_results(
        "a.json", "", "{}",
        "{" FAILS ",'worst':{'args':['-0x1p+3'],'got':'0x1p-1','want':'-inf'}},{'width':2," FAILS "},"
        "{'width':3},{'width':4,'verdict':'measured'},{'width':8,'verdict':'crash','reason':'SIGSEGV'},"
        "{'test':'a','verdict':'skip','reason':'no f16'},{'test':'a','width':2,'verdict':'skip'}");
    report("a.json", 0);
    assert_xpath("concat(//failure/../@name, \" \", //error/../@name, \" \", //error/@message)",
                 "trig-wrong trig-crash sin crashes");
    assert_xpath("contains(//failure, \"rule: \")", "true");
    report("a.json -v", 0);
    assert_counts("5211");
    assert_xpath("string(//failure/../@name)", "math/sin/f32, flags none");
    assert_xpath("string(//testcase[not(*)]/@name)", "math/sin/f32");
    assert_xpath("contains(//failure, \"input -0x1p+3, got 0x1p-1, want -inf\")", "true");
    assert_xpath("concat(//error/@type, //error/@message, //skipped/@message)", "crashSIGSEGVno f16");
}

TEST(under_a_baseline_only_what_is_new_or_worse_fails) {
    put_results("a.json", "'baseline':{'file':'b.json','missing':['the GPU is gone']}", "{}",
                "{'test':'a/known'," FAILS ",'baseline':'known'},"
                "{'test':'a/flaky','verdict':'crash','baseline':'flaky','reason':'r'},"
                "{'test':'a/fixed','baseline':'fixed'},{'test':'a/new'," FAILS ",'baseline':'new'},"
                "{'test':'a/worse','verdict':'measured','baseline':'worse'}");
    report("a.json", 0);
    assert_counts("6302");
    assert_xpath(
        "concat((//failure)[1]/@message, \"|\", (//failure)[2]/@message, \"|\", (//failure)[3]/@message)",
        "new: new gives wrong results|worse: measured|the GPU is gone");
}

TEST(against_older_results_only_what_is_worse_fails) {
    put_results("old.json", "", "{}", "{'test':'exp'},{" FAILS "}");
    put_results("same.json", "", "{}", "{'test':'exp','digest':'e'},{" FAILS "}");
    put_results("less.json", "", "{}", "{" FAILS "}");
    report("same.json --against old.json", 0);
    assert_xpath("concat(/*/@failures, //skipped/@message)", "0known failure: sin gives wrong results");
    report("same.json --against old.json --strict", 0);
    assert_xpath("concat(/*/@failures, //failure/../@name)", "1exp, flags none");
    report("less.json --against old.json", 0);
    assert_xpath("concat(/*/@failures, //failure/@message)", "1exp, flags none has vanished from Acme 100");
}

static const char *const undecided[][4] = {
    {"{}", "'depth':'standard'", "{'test':'other'}", "no cell in common"},
    {"{" FAILS "}", "'seed':2", "{" FAILS ",'stimulus':'6'}", "the seeds differ"},
    {"{}", "'complete':false", "{}", "incomplete"},
    {"{'verdict':'skip'}", "", "{'verdict':'skip'}", "No cell ran"},
};

TEST_EACH(what_was_not_compared_is_an_error, COUNT_OF(undecided)) {
    put_results("old.json", "", "{}", undecided[_i][0]);
    put_results("new.json", undecided[_i][1], "{}", undecided[_i][2]);
    ck_assert_int_eq(shell("clgauge diff old.json new.json").status, 2);
    report("new.json --against old.json", 2);
    assert_contains(shell("xmllint --xpath '//error/@message' out.xml").out, undecided[_i][3]);
}
