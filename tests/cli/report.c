/* `clgauge report`, on results files written here. tests/browser/ looks at the HTML. */
#include <string.h>

#include "tests/support/support.h"

#define SINE "'test':'math/sin/f32','flags':'','width':1,'stimulus':'5a','limit_ulp':4,"
#define GOOD_SINE "{" SINE "'verdict':'pass','max_ulp':1.5,'digest':'d1'}"
#define OTHER_SINE "{" SINE "'verdict':'pass','max_ulp':2.25,'digest':'d2'}"
#define BAD_SINE                                                                                             \
    "{" SINE "'verdict':'fail','reason':'2 of 10 inputs are over the limit','inputs':10,'failures':2,"       \
    "'max_ulp':6.5,'digest':'d3','kernel_ns':1500,'worst':{'args':['-0x1p+3'],'got':'0x1p-1','want':'-inf'}" \
    "}"
#define GOOD_EXP                                                                                             \
    "{'test':'math/exp/f32','width':1,'verdict':'pass','max_ulp':0.75,'limit_ulp':3,'digest':'e1'}"
#define OTHER_EXP                                                                                            \
    "{'test':'math/exp/f32','width':1,'verdict':'pass','max_ulp':0.75,'limit_ulp':3,'digest':'e2'}"

static const char *const formats[] = {"table", "html", "markdown", "csv", "junit"};

/* JSON with apostrophes for quotation marks. */
static json_t *parse(const char *open, const char *text, const char *close) {
    char *copy = format("%s%s%s", open, text, close);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_t *json = json_loads(copy, 0, NULL);
    ck_assert_msg(json, "%s", copy);
    free(copy);
    return json;
}

/* A file with one device. `run` and `device` are fields beside the usual ones. */
static void put_results(const char *path, const char *run, const char *device, const char *records) {
    json_t *file = parse("{",
                         "'format':1,'run':{'seed':1,'depth':'quick','host':'node','complete':true},"
                         "'devices':[{'id':0,'platform':'Acme','name':'G1','driver':'1.0','type':'gpu'}],"
                         "'driver_errors':[]",
                         "}");
    json_t *list = parse("[", records, "]");
    json_object_update_new(json_object_get(file, "run"), parse("{", run, "}"));
    json_object_update_new(json_array_get(json_object_get(file, "devices"), 0), parse("{", device, "}"));
    for (size_t i = 0; i < json_array_size(list); i++)
        set_integer(json_array_get(list, i), "device", 0);
    json_object_set_new(file, "results", list);
    ck_assert_int_eq(json_dump_file(file, path, JSON_COMPACT), 0);
    json_decref(file);
}

static const char *report(const char *arguments) {
    struct outcome outcome = shell("clgauge report %s", arguments);
    assert_status(outcome, 0);
    ck_assert_str_eq(outcome.err, "");
    return outcome.out;
}

/* What an XML parser that is not ours makes of out.xml. */
#define assert_xpath(path, expected)                                                                         \
    ck_assert_str_eq(shell("found=$(xmllint --xpath '%s' out.xml) && printf %%s \"$found\"", path).out,      \
                     expected)

TEST(the_table_shows_rows_failures_and_every_file) {
    put_results("a.json", "", "", GOOD_EXP "," BAD_SINE);
    put_results("b.json", "'host':'far'", "'name':'B2'", GOOD_EXP "," GOOD_SINE);
    const char *out = report("a.json b.json");
    assert_contains(out, "== b.json, from far");
    assert_contains(out, "6.50>4!");
    assert_contains(out, "rerun  clgauge run math/sin/f32 --device G1 --flags=none --widths 1");
    assert_contains(out, "B2 (device 0 in b.json)");
    assert_lacks(out, "Fleet");
    ck_assert_str_eq(shell("clgauge report a.json b.json | awk 'length > 100'").out, "");
}
END_TEST

TEST(markdown_sets_devices_side_by_side) {
    put_results(
        "a.json", "", "",
        GOOD_EXP
        "," BAD_SINE ","
        "{'test':'math/exp/f32','width':4,'verdict':'pass','max_ulp':1.25,'limit_ulp':3},"
        "{'test':'math/exp/f32','width':1,'flags':'-cl-fast-relaxed-math','verdict':'pass','max_ulp':99},"
        "{'test':'math/exp/f64','width':1,'verdict':'skip','reason':'no f64'},"
        "{'test':'probe/denormals/f32','width':1,'verdict':'fail','claimed':'kept','observed':'flushed'}");
    put_results(
        "b.json", "", "'name':'B2'",
        GOOD_SINE
        ","
        "{'test':'math/exp/f64','width':1,'verdict':'pass','max_ulp':0.5,'limit_ulp':3},"
        "{'test':'probe/denormals/f32','width':1,'verdict':'pass','claimed':'kept','observed':'kept'}");
    const char *out = report("a.json b.json --format markdown");
    assert_contains(out, "| cells: fail | **2** | 0 |\n");
    assert_contains(out, "| denormals/f32 | **\u2717 flushed; claimed: kept** | kept, as claimed |\n");
    assert_contains(out, "| function | G1 | B2 |\n|---|---|---|\n| exp | 1.25/3 | \u2013 |\n"
                         "| sin | **\u2717 6.50\\>4** | 1.50/4 |\n");
    assert_contains(out, "### Math, f64\n\n| function | B2 |\n|---|---|\n| exp | 0.50/3 |\n");
    assert_contains(
        out, "| verdict | **2 faults, none of them grave, in 2 of 5 cells** | no fault in 3 cells |\n");
    assert_contains(out, "  - cell: math/sin/f32, flags none: input -0x1p+3, got 0x1p-1, want -inf\n");
    assert_contains(out, "  - `clgauge run math/sin/f32 --device G1 --flags=none --widths 1`\n");
}
END_TEST

TEST(csv_has_a_row_a_cell) {
    put_results("a.json", "", "",
                BAD_SINE ",{'test':'integer/abs/i8','flags':'-cl-opt-disable','width':4,"
                         "'verdict':'pass','worst':{'args':['-128'],'got':'128','want':'128'}}");
    ck_assert_str_eq(
        strchr(report("a.json --format csv"), '\n') + 1,
        "a.json,node,0,Acme,G1,1.0,integer/abs/i8,,'-cl-opt-disable,4,pass,0,0,,,,,-128,128,128,,,,,,\n"
        "a.json,node,0,Acme,G1,1.0,math/sin/f32,,,1,fail,10,2,6.5,4,,1500,'-0x1p+3,0x1p-1,'-inf,d3,,,"
        "2 of 10 inputs are over the limit,trig-huge,\n");
    ck_assert_str_eq(shell("clgauge report a.json --format csv | awk -F, '{print NF}' | uniq").out, "26\n");
}
END_TEST

TEST(markdown_says_whether_it_is_worse_than_older_results) {
    put_results("old.json", "", "", GOOD_EXP "," BAD_SINE);
    put_results("less.json", "", "", BAD_SINE);
    assert_contains(report("less.json --against old.json --format markdown"),
                    "## Changes since old.json\n\n**Worse");
    assert_contains(report("old.json --against old.json --format markdown"), "**No change");
    put_results("mended.json", "", "", GOOD_EXP "," GOOD_SINE);
    assert_contains(report("mended.json --against old.json --format markdown"),
                    "**\n\n- sin is less accurate");
}
END_TEST

TEST_EACH(an_incomplete_run_is_never_clean, COUNT_OF(formats)) {
    put_results("a.json", "'complete':false", "", GOOD_SINE);
    struct outcome outcome = shell("clgauge report a.json --format %s 2>&1", formats[_i]);
    assert_status(outcome, 0);
    assert_contains(outcome.out, "the run is incomplete");
}
END_TEST

TEST(a_fleet_has_its_odd_one_out) {
    put_results("1.json", "'host':'n1'", "'pci':'0000:3b:00.0','uuid':'u-1'", GOOD_EXP "," OTHER_SINE);
    put_results("2.json", "'host':'n2'", "", GOOD_EXP "," GOOD_SINE);
    put_results("3.json", "'host':'n3'", "'driver':'2.0'", GOOD_EXP "," GOOD_SINE);
    put_results("4.json", "'host':'n4','complete':false", "", GOOD_SINE);
    put_results("5.json", "'host':'n5'", "'name':'B2'", OTHER_EXP "," BAD_SINE);
    assert_contains(report("?.json --format markdown"),
                    "Fleet of 4, G1: 3 agree, 1 does not.\n\n"
                    "- In agreement: n2 device 0, n3 device 0, n4 device 0 (only 1 of 2 cells).\n"
                    "- **Odd one out: n1 device 0 (PCI 0000:3b:00.0, UUID u-1, driver 1.0, in 1.json). "
                    "1 cell differs from the majority:**\n"
                    "  - math/sin/f32, flags none: other bits; 2.25/4, not 1.50/4\n");
    assert_contains(report("?.json"), "Odd one out: n1 device 0");
    assert_lacks(report("?.json"), "== 3.json");
    assert_contains(report("?.json --verbose"), "== 3.json");
    assert_contains(report("2.json 3.json"), "all agree, bit for bit.");
    assert_contains(report("1.json 2.json"), "2 groups differ, and none is a majority.");
    assert_lacks(report("1.json 2.json"), "Odd");
}
END_TEST

TEST(a_fleet_compares_bits_only_where_they_must_be_equal) {
    put_results("plain.json", "", "", GOOD_SINE);
    put_results("bits.json", "", "", OTHER_SINE);
    put_results("seed.json", "'seed':2,'host':'far'", "", OTHER_SINE);
    put_results("kernel.json", "", "",
                "{'test':'math/sin/f32','width':1,'verdict':'pass','stimulus':'77','digest':'d9'}");
    put_results("sum1.json", "", "", "{" SINE "'verdict':'pass','order_dependent':true,'digest':'01'}");
    put_results("sum2.json", "", "", "{" SINE "'verdict':'pass','order_dependent':true,'digest':'02'}");
    put_results("crash.json", "", "", "{" SINE "'verdict':'crash','reason':'r'}");
    put_results("hang.json", "", "", "{" SINE "'verdict':'timeout','reason':'r'}");
    put_results("apart.json", "", "", GOOD_EXP);
    assert_contains(report("plain.json seed.json"), "all agree. Some cells are compared by verdict only");
    assert_contains(report("plain.json kernel.json"), "all agree. Some cells are compared by verdict only");
    assert_contains(report("sum1.json sum2.json"), "all agree");
    assert_contains(report("crash.json hang.json"), "all agree");
    assert_contains(report("seed.json crash.json"), "crash, not pass");
    assert_lacks(report("plain.json apart.json"), "agree");
    /* Each of the two agrees with the first, and they differ all the same. */
    assert_lacks(report("seed.json plain.json bits.json"), "all agree");
}
END_TEST

/* An escape sequence, a C1 control, U+FFFF, markup of three kinds, and a formula. */
#define HOSTILE "=1+1,\\u0022\\u001b[2J\\u009b\\uffff</script>&]]> |*x*`y`\\n[a](http://b)"

static void put_hostile_results(void) {
    put_results("a.json", "'host':'" HOSTILE "'",
                "'name':'" HOSTILE "','driver':'" HOSTILE "','platform':'@x'",
                "{'test':'case/" HOSTILE "','variant':'" HOSTILE
                "','width':1,'verdict':'build-error','reason':'" HOSTILE "','build_log':'" HOSTILE
                "','source':'" HOSTILE "'}");
}

TEST_EACH(no_control_character_comes_through, COUNT_OF(formats)) {
    put_hostile_results();
    const char *out = shell("clgauge report a.json --format %s", formats[_i]).out;
    assert_contains(out, "=1+1");
    assert_lacks(out, "\033");
    assert_lacks(out, "\xc2\x9b");
}
END_TEST

TEST(hostile_text_stays_text) {
    put_hostile_results();
    report("a.json -v -o out.xml");
    assert_xpath("string(//error/@message)",
                 "=1+1,\"\\x1b[2J\\xc2\\x9b\\xef\\xbf\\xbf</script>&]]> |*x*`y`\n[a](http://b)");
    assert_contains(
        report("a.json --format csv"),
        ",0,'@x,\"'=1+1,\"\"\\x1b[2J\\xc2\\x9b\\xef\\xbf\\xbf</script>&]]> |*x*`y`\\x0a[a](http://b)\",");
    const char *markdown = report("a.json --format markdown");
    assert_contains(markdown, "&lt;/script\\>\\&\\]\\]\\> \\|\\*x\\*\\`y\\`\\\\x0a\\[a\\](http\\://b) |\n");
    assert_contains(markdown, "  - `` clgauge check '=1+1");
    assert_lacks(report("a.json --format html"), "</script>&");
}
END_TEST

TEST(bad_requests_are_refused_and_nothing_is_lost) {
    static const char *const cases[][2] = {
        {"", "needs a results file"},
        {"a.json --format pdf", "csv, faults, html, junit, markdown, table"},
        {"a.json none.json -o kept.md", "none.json"},
        {"a.json cut.json -o kept.md", "cut.json"},
        {"a.json -o no/such/place.html", "cannot write no/such/place.html"},
        {"a.json -o ./a.json", "would replace it"},
        {"a.json a.json --against a.json", "one results file"},
        {"a.json ./a.json", "twice"},
        {"a.json --strict", "need --against"},
        {"a.json -o /dev/full", "cannot write /dev/full"},
    };
    put_results("a.json", "", "", GOOD_SINE);
    shell("head -c 250 a.json > cut.json; echo kept > kept.md");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome outcome = shell("clgauge report %s", cases[i][0]);
        assert_status(outcome, 2);
        assert_contains(outcome.err, cases[i][1]);
        ck_assert_str_eq(outcome.out, "");
    }
    ck_assert_str_eq(shell("cat kept.md").out, "kept\n");
    load_json("a.json");
}
END_TEST

TEST(narrow_entries_keep_clear_of_each_other) {
    struct text records = {0};
    for (int i = 0; i < 7; i++)
        text_add(&records,
                 "%s{'test':'a','device':0,'flags':'-DA=%d','digest':'%d','verdict':'fail','max_ulp':56,'"
                 "limit_ulp':16}",
                 i ? "," : "", i, i);
    put_results("a.json", "", "", records.data);
    assert_contains(report("a.json"), " 16  56!  56!  56!");
    free(records.data);
}

TEST(the_summary_says_what_a_native_function_buys) {
    put_results("a.json", "", "",
                "{'test':'math/sin/f32','width':1,'verdict':'pass','inputs':1000,'kernel_ns':8000000},"
                "{'test':'math/native_sin/"
                "f32','width':1,'verdict':'measured','max_ulp':300,'inputs':1000,'kernel_ns':2000000},"
                "{'test':'math/half_sin/f32','width':1,'verdict':'pass','inputs':1000,'kernel_ns':2000}");
    struct outcome outcome = shell("clgauge report a.json | sed -n '/^Speed against/,$p'");
    assert_contains(outcome.out, "4.0x, 300");
    assert_lacks(outcome.out, "half_sin"); /* too brief to tell */
}
END_TEST
