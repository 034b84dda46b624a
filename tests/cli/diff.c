/* The rules of `clgauge diff`, on files written by hand. */
#include "tests/support/results_files.h"

#define FAILS "'verdict':'fail','reason':'over the limit','failures':10,'max_ulp':9"
#define MEASURED "'verdict':'measured','limit_ulp':null"
#define OBSERVES MEASURED ",'max_ulp':null,'observed':'zero'"
#define CASE "'source':'k/a.cl'"
#define EDITED CASE ",'stimulus':'6','digest':'e'"

static const struct {
    const char *old, *new, *options;
    int status;
    const char *says;
} cells[] = {
    {"{}", "{}", "--strict --times", 0, "No changes in 1 cell."},
    {"{'flags':'-a -b'}", "{'flags':'-b  -a'}", "", 0, "No changes"},
    {"{}", "{" FAILS ",'worst':{'args':['0x1p+3'],'got':'0x1p+0','want':'0x1p-1'}}", "", 1, "at 0x1p+3"},
    {"{}", "{'verdict':'build-error','reason':'no'}", "", 1, "Worse: 1 new fault."},
    {"{'verdict':'skip'}", "{" FAILS "}", "", 1, "Worse: 1 new fault."},
    {"{" FAILS "}", "{}", "", 0, "1 fixed fault"},
    {"{" FAILS "}", "{" FAILS "}", "", 0, "No changes"},
    {"{" FAILS "}", "{" FAILS ",'failures':11}", "", 1, "10 -> 11 failing inputs"},
    {"{" FAILS "}", "{" FAILS ",'max_ulp':9.0001}", "", 1, "9 -> 9.0001 ulp"},
    {"{" FAILS "}", "{" FAILS ",'failures':2,'max_ulp':20}", "", 1, "Worse: 1 worse fault."},
    {"{" FAILS "}", "{" FAILS ",'failures':9,'max_ulp':8}", "", 0, "Still failing"},
    {"{" FAILS ",'limit_ulp':null,'limit_used':2}", "{" FAILS ",'limit_ulp':null,'limit_used':3}", "", 1,
     "200% -> 300% of the limit"},
    {"{" FAILS ",'limit_used':2.25}", "{" FAILS ",'limit_ulp':1,'limit_used':9}", "", 0, "No changes"},
    {"{" FAILS "}", "{'verdict':'crash'}", "", 1, "fail -> crash"},
    {"{'verdict':'crash'}", "{" FAILS "}", "", 0, "crash -> fail"},
    {"{'verdict':'crash'}", "{'verdict':'timeout'}", "--strict", 0, "No changes"},
    {"{'verdict':'timeout'}", "{'verdict':'crash'}", "--strict", 0, "No changes"},
    {"{}", "{'max_ulp':3.9,'worst':{'args':['-0x1p+9']}}", "", 0,
     "1.5 -> 3.9 ulp (+2.4, 2.6 times, limit 4)"},
    {"{}", "{'max_ulp':1,'worst':{'args':['-0x1p+9']}}", "", 0, "worst at -0x1p+9"},
    {"{" MEASURED "}", "{" MEASURED ",'max_ulp':3}", "", 0, "Error grown"},
    {"{" MEASURED "}", "{" MEASURED ",'max_ulp':3.001}", "", 1, "more than doubled"},
    {"{" MEASURED "}", "{" MEASURED ",'max_ulp':1,'not_finite':7}", "", 1, "0 -> 7 wrong or missing NaNs"},
    {"{" MEASURED ",'not_finite':7}", "{" MEASURED ",'not_finite':14,'digest':'e'}", "", 0, "7 -> 14 wrong"},
    {"{" MEASURED ",'max_ulp':2299.3}", "{" MEASURED ",'max_ulp':3976.3}", "", 0, "2299 -> 3976 ulp (+1677,"},
    {"{" FAILS ",'max_ulp':4.0005}", "{}", "-v", 0, "4.0005 -> 1.5 ulp"},
    {"{}", "{" MEASURED "}", "", 0, "pass -> measured"},
    {"{}", "{" MEASURED ",'max_ulp':1e6}", "", 1, "more than doubled"},
    {"{" FAILS "}", "{" MEASURED ",'max_ulp':1e6}", "", 1, "more than doubled"},
    {"{}", "{'digest':'e'}", "", 0, "Bits changed"},
    {"{}", "{'digest':'e'}", "--strict", 1, "Bits changed"},
    {"{}", "{'digest':'e','max_ulp':1}", "--strict", 1, "Error shrunk"},
    {"{'observed':'fused'}", "{'observed':'unfused','digest':'e'}", "", 0, "observed fused -> unfused"},
    {"{}", "{'verdict':'skip','reason':'no f64'}", "", 1, "pass -> skip; no f64"},
    {"{" FAILS "}", "{'verdict':'skip'}", "", 1, "Now skipped"},
    {"{},{'width':4}", "{}", "", 1, "Missing cells"},
    {"{}", "{},{'width':4}", "", 0, "only in the new"},
    {"{}", "{},{'width':4," FAILS "}", "", 1, "Worse: 1 new fault."},
    {"{'order_dependent':true," FAILS "}", "{'order_dependent':true," FAILS ",'failures':99,'digest':'e'}",
     "--strict", 0, "No changes"},
    {"{'order_dependent':true}", "{'order_dependent':true," FAILS "}", "", 1, "Worse: 1 new fault."},
    {"{" FAILS "}", "{" FAILS ",'failures':99,'digest':'e','stimulus':'6'}", "", 2, "stimulus differs"},
    {"{" MEASURED "}", "{" MEASURED ",'stimulus':'6'}", "", 2, "stimulus differs"},
    {"{}", "{'stimulus':'6','digest':'e'}", "", 0, "No changes"},
    {"{}", "{'stimulus':'6','digest':'e'}", "--strict", 2, "stimulus differs"},
    {"{}", "{" MEASURED ",'max_ulp':0,'digest':'e'}", "", 1, "No longer held to a limit"},
    {"{" FAILS "}", "{" MEASURED ",'failures':0,'not_finite':9,'digest':'e'}", "", 1,
     "0 -> 9 wrong or missing"},
    {"{" CASE "," FAILS "}", "{" EDITED "," FAILS "}", "", 0, "Still failing"},
    {"{" CASE "," FAILS "}", "{" EDITED "," FAILS ",'failures':11}", "", 1, "10 -> 11 failing"},
    {"{" CASE "," FAILS "}", "{" EDITED "," FAILS ",'max_ulp':0,'not_finite':10}", "", 1, "0 -> 10 wrong"},
    {"{" CASE "," FAILS "}", "{" EDITED "," FAILS ",'digest':'d','causes':['out-of-bounds-write']}", "", 1,
     "new cause out-of-bounds-write"},
    {"{" CASE "," FAILS "}", "{" EDITED "," FAILS ",'order_dependent':true,'causes':['nondeterministic']}",
     "", 1, "new cause nondeterministic"},
    {"{" CASE "," MEASURED "}", "{" EDITED "," MEASURED ",'failures':1}", "", 1, "0 -> 1 failing"},
    {"{" FAILS ",'failure_kind':'zero-sign'}", "{" FAILS ",'failure_kind':'not-finite','reason':'gave NaN'}",
     "", 1, "gave NaN"},
    {"{" OBSERVES "}", "{" OBSERVES ",'stimulus':'6','digest':'e'}", "", 0, "No changes"},
    {"{" OBSERVES "}", "{" OBSERVES ",'stimulus':'6','observed':'nonzero'}", "", 2, "image formats"},
    {"{" CASE "," FAILS ",'failure_kind':'not-finite'}",
     "{" EDITED "," FAILS ",'failure_kind':'beyond-rounding'}", "", 0, "Still failing"},
    {"{" CASE "}", "{" EDITED "}", "", 0, "Bits changed"},
    {"{" CASE "}", "{" EDITED "}", "--strict", 1, "Bits changed"},
    {"{" CASE "}", "{" CASE ",'source':'/home/k/a.cl','variant':'/home/k/a.cl'}", "", 0, "No changes"},
    {"{" FAILS "}", "{" FAILS ",'causes':['unwritten-output']}", "", 0, "No changes"},
    {"{}", "{" FAILS ",'stimulus':'6'}", "", 1, "Worse: 1 new fault."},
    {"{'flaky':true}", "{'verdict':'crash'}", "", 0, "Marked flaky"},
    {"{}", "{'verdict':'crash','flaky':true}", "", 1, "Worse: 1 new fault."},
    {"{}", "{'test':'a\\u202eb'," FAILS "}", "", 1, "a\\xe2\\x80\\xaeb"},
    {"{'flaky':true}", "{'verdict':'skip'}", "", 1, "Now skipped"},
    {"{'kernel_ns':1000000}", "{'kernel_ns':9000000}", "--strict", 0, "No changes"},
    {"{'kernel_ns':1000000}", "{'kernel_ns':9000000}", "--strict --times", 0, "9.0 times as long"},
    {"{'kernel_ns':1000000}", "{'kernel_ns':1400000}", "--times", 0, "No changes"},
    {"{'kernel_ns':10000}", "{'kernel_ns':90000}", "--times", 0, "No changes"},
    {"{}", "{'test':'a\\u001b[2J'," FAILS "}", "", 1, "a\\x1b[2J"},
};

TEST_EACH(cell_rules, COUNT_OF(cells)) {
    put_results("old.json", "", "{}", cells[_i].old);
    put_results("new.json", "", "{'driver':'2.0'}", cells[_i].new);
    struct outcome diff = shell("clgauge diff old.json new.json %s", cells[_i].options);
    assert_status(diff, cells[_i].status);
    assert_contains(diff.out, cells[_i].says);
}
END_TEST

#define DRAWN_ANEW "'stimulus':'6','digest':'e'"

/* Against a failing cell and a passing one, which is of width 2. */
static const struct {
    const char *run, *device, *records;
    int status;
    const char *says;
} unlike[] = {
    {"'seed':2", "{}", "{" FAILS "," DRAWN_ANEW "},{'width':2}", 2, "the seeds differ"},
    {"'seed':2", "{}", "{" CASE "," FAILS "," DRAWN_ANEW "},{'width':2}", 2, "the seeds differ"},
    {"'seed':2", "{}", "{" DRAWN_ANEW "},{'width':2," DRAWN_ANEW "}", 0, "1 fixed fault"},
    {"'seed':2", "{}", "{" FAILS ",'failures':99},{'width':2}", 1, "10 -> 99"},
    {"'seed':2", "{}", "{" FAILS "}", 1, "Missing cells"},
    {"'seed':2", "{}", "{},{'width':2},{'width':4," FAILS "}", 1, "absent -> fail"},
    {"'inputs':64", "{}", "{" FAILS "," DRAWN_ANEW "},{'width':2}", 2, "inputs differ"},
    {"'depth':'standard'", "{}", "{" FAILS "}", 2, "the depths differ"},
    {"'depth':'standard'", "{}", "{},{'width':2},{'width':4," FAILS "}", 2, "the depths differ"},
    {"'depth':'standard'", "{}", "{},{'width':2," FAILS "," DRAWN_ANEW "}", 1, "pass -> fail"},
    {"", "{'name':'Acme 200'}", "{" FAILS "},{'width':2}", 0, "No changes"},
    {"", "{'name':'Acme 200'}", "{" FAILS ",'failures':99},{'width':2}", 1, "10 -> 99"},
    {"", "{'name':'Acme 200'}", "{" FAILS "}", 1, "Missing cells"},
    {"", "{'name':'Acme 200'}", "{},{'width':2},{'width':4," FAILS "}", 1, "absent -> fail"},
    {"", "{'name':'Other 7','platform':'Other CL'}", "{" FAILS "}", 2, "the vendors differ"},
};

TEST(generated_kernels_of_another_seed_are_not_compared) {
    put_results("old.json", "", "{}", "{'test':'fuzz/1/integer'," FAILS "}");
    put_results("new.json", "'seed':2", "{}", "{'test':'fuzz/1/integer'," DRAWN_ANEW "}");
    assert_status(shell("clgauge diff old.json new.json"), 2);
    assert_status(shell("clgauge diff new.json old.json"), 2);
}

TEST_EACH(unlike_runs_hide_nothing, COUNT_OF(unlike)) {
    put_results("old.json", "", "{}", "{" FAILS "},{'width':2}");
    put_results("new.json", unlike[_i].run, unlike[_i].device, unlike[_i].records);
    struct outcome diff = shell("clgauge diff old.json new.json");
    assert_status(diff, unlike[_i].status);
    assert_contains(diff.status == 2 ? diff.err : diff.out, unlike[_i].says);
}
END_TEST

static void break_a_driver(const char *path) {
    json_t *results = load_json(path);
    override(results,
             "'driver_errors':[{'driver':'acme.icd','library':'libacme.so','error':'no such file'}]");
    save_json(path, results);
}

#define CHOSE(selector) "'device_selectors':['" selector "']"
#define OTHER "{'name':'Other 7','platform':'Other CL'}"

static const struct {
    const char *old_run, *new_run, *new_device, *options;
    bool lost_driver;
    int status;
} vendors[] = {
    {"'device_selectors':[]", "'device_selectors':[]", OTHER, "", false, 1},
    {CHOSE("acme"), "'device_selectors':[]", OTHER, "", false, 1},
    {CHOSE("gpu"), CHOSE("gpu"), OTHER, "", false, 1},
    {CHOSE("gpu"), CHOSE("gpu") ",'host':'b'", OTHER, "", false, 0},
    {CHOSE("acme"), CHOSE("other"), OTHER, "", false, 0},
    {CHOSE("acme"), CHOSE("other"), OTHER, "", true, 1},
    {"", "", OTHER, "", false, 0},
    {"", "", OTHER, "", true, 1},
    {"", "", OTHER, "--pair 0=0", true, 0},
    {"", "", "{'platform':'Other CL','uuid':'a'}", "", true, 1},
    {"", "", "{'driver':'0.9'}", "", true, 2},
    {"", "", "{}", "", true, 0},
    {"'device_selectors':[]", "'device_selectors':[]", "{'platform':'Acme Compute','uuid':'a'}", "", false,
     0},
};

TEST_EACH(two_vendors_pair_only_on_purpose, COUNT_OF(vendors)) {
    put_results("old.json", vendors[_i].old_run, "{'uuid':'a'}", "{}");
    put_results("new.json", vendors[_i].new_run, vendors[_i].new_device, "{}");
    if (vendors[_i].lost_driver)
        break_a_driver("new.json");
    struct outcome diff = shell("clgauge diff old.json new.json %s", vendors[_i].options);
    assert_status(diff, vendors[_i].status);
    if (vendors[_i].lost_driver)
        assert_contains(diff.out, "acme.icd");
}
END_TEST

TEST(a_driver_that_was_broken_before_is_no_doubt) {
    put_results("old.json", "", "{}", "{}");
    put_results("new.json", "", "{'driver':'2.0'}", "{}");
    break_a_driver("old.json");
    break_a_driver("new.json");
    ck_assert_int_eq(
        shell("clgauge merge old.json --compact -o b.json && clgauge diff b.json new.json").status, 0);
}
END_TEST

/* Old device 0 fails and 1 passes; new device 0 passes and 1 fails. Only the crossed pairing has no change.
 */
static const struct {
    const char *old, *new, *options;
} crossed[] = {
    {"{'uuid':'a','pci':'0:1'},{'uuid':'b','pci':'0:2'}", "{'uuid':'b','pci':'0:1'},{'uuid':'a','pci':'0:2'}",
     ""},
    {"{'uuid':'a'},{'uuid':'b'}", "{'uuid':'b','name':'Renamed'},{'uuid':'a','name':'Renamed'}", ""},
    {"{'pci':'0:1'},{'pci':'0:2'}", "{'pci':'0:2','driver':'2'},{'pci':'0:1','driver':'2'}", ""},
    {"{'uuid':'a','platform':'X'},{'uuid':'a'}", "{'uuid':'a'},{'uuid':'a','platform':'X'}", ""},
    {"{'name':'A'},{'name':'B'}", "{'name':'B','driver':'2'},{'name':'A','driver':'2'}", ""},
    {"{'name':'pthread-haswell-X'},{'name':'R (navi21, LLVM 15.0.6, DRM 3.49)'}",
     "{'name':'R (navi21, LLVM 17.0.1, DRM 3.57)'},{'name':'cpu-haswell-X'}", ""},
    {"{},{}", "{},{}", "--pair 0=1"},
    {"{'uuid':'a'},{'uuid':'b'}", "{'uuid':'a'},{'uuid':'b'}", "--pair 1=0 --pair 0=1"},
};

TEST_EACH(devices_pair_whatever_their_index, COUNT_OF(crossed)) {
    put_results("old.json", "", crossed[_i].old, "{" FAILS "},{'device':1}");
    put_results("new.json", "", crossed[_i].new, "{},{'device':1," FAILS "}");
    struct outcome diff = shell("clgauge diff old.json new.json %s", crossed[_i].options);
    assert_status(diff, 0);
    ck_assert_str_eq(diff.out, "No changes in 2 cells.\n");
}
END_TEST

TEST(a_pci_address_on_another_host_means_nothing) {
    put_results("old.json", "", "{'name':'A','pci':'0:1'},{'name':'B','pci':'0:2'}",
                "{" FAILS "},{'device':1}");
    put_results("new.json", "'host':'b'", "{'name':'B','pci':'0:1'},{'name':'A','pci':'0:2'}",
                "{},{'device':1," FAILS "}");
    ck_assert_str_eq(shell("clgauge diff old.json new.json").out, "No changes in 2 cells.\n");
}
END_TEST

TEST(a_vanished_device_is_worse_and_an_added_one_is_not) {
    put_results("both.json", "", "{},{'name':'CPU','platform':'PoCL','type':'cpu'}", "{},{'device':1}");
    put_results("cpu.json", "", "{'name':'CPU','platform':'PoCL','type':'cpu'}", "{}");
    struct outcome diff = shell("clgauge diff both.json cpu.json");
    assert_status(diff, 1);
    assert_contains(diff.out, "Acme 100 (Acme CL, driver 1.0) is absent");
    diff = shell("clgauge diff cpu.json both.json");
    assert_status(diff, 0);
    assert_contains(diff.out, "Added device");
    put_results("bad.json", "", "{},{'name':'CPU','platform':'PoCL','type':'cpu'}",
                "{" FAILS "},{'device':1}");
    ck_assert_int_eq(shell("clgauge diff cpu.json bad.json").status, 1);
    diff = shell("clgauge diff cpu.json both.json --pair 0=nvidia");
    assert_status(diff, 2);
    assert_contains(diff.err, "0  Acme 100");
}
END_TEST

TEST(changed_claims_are_listed) {
    put_results("old.json", "",
                "{'extensions':'a b','global_memory':1,'claims':{'f32':{'denormals':true},'f64':{}}}", "{}");
    put_results("new.json", "", "{'extensions':'b c','global_memory':2,'claims':{'f32':{'denormals':false}}}",
                "{}");
    struct outcome diff = shell("clgauge diff old.json new.json");
    assert_status(diff, 0);
    assert_contains(diff.out, "f32 denormals: yes -> no");
    assert_contains(diff.out, "f64: present -> absent");
    assert_contains(diff.out, "extensions lost: a\n");
    assert_contains(diff.out, "extensions gained: c\n");
    assert_lacks(diff.out, "memory");
}
END_TEST

TEST(an_incomplete_or_empty_run_is_never_clean) {
    put_results("whole.json", "", "{}", "{},{'width':4}");
    put_results("part.json", "'complete':false", "{}", "{}");
    put_results("bad.json", "'complete':false", "{}", "{" FAILS "}");
    put_results("other.json", "'depth':'standard'", "{}", "{'test':'math/cos/f32'}");
    struct outcome diff = shell("clgauge diff whole.json part.json");
    assert_status(diff, 2);
    assert_contains(diff.out, "The new run is incomplete");
    ck_assert_int_eq(shell("clgauge diff part.json whole.json").status, 2);
    ck_assert_int_eq(shell("clgauge diff part.json part.json").status, 2);
    ck_assert_int_eq(shell("clgauge diff whole.json bad.json").status, 1);
    ck_assert_int_eq(shell("clgauge diff whole.json other.json").status, 2);
}
END_TEST

static void put_times(const char *path, const int *microseconds, size_t count) {
    struct text records = {0};
    for (size_t i = 0; i < count; i++)
        text_add(&records, "%s{'test':'t%zu','width':%zu,'kernel_ns':%d000}", i ? "," : "", i / 2, i % 2 + 1,
                 microseconds[i]);
    put_results(path, "", "{}", records.data);
    free(records.data);
}

TEST(on_a_noisy_device_one_short_stall_is_no_slowdown) {
    static const int old[] = {1000, 1000, 1000, 1000, 1000, 1000, 1000,
                              1000, 1000, 1000, 1000, 1000, 1000, 1000},
                     new[] = {9000, 1000, 9000, 9000, 90000, 1000, 900,
                              1100, 950,  1050, 900,  1100,  950,  1050};
    put_times("old.json", old, COUNT_OF(old));
    put_times("new.json", new, COUNT_OF(new));
    struct outcome diff = shell("clgauge diff old.json new.json --times");
    assert_status(diff, 0);
    assert_contains(diff.out, "Slower: 3 cells");
    assert_lacks(diff.out, "t0");
}
END_TEST

TEST(long_lists_are_cut_unless_verbose_or_json) {
    struct text old = {0}, new = {0};
    for (int i = 0; i < 300; i++) {
        text_add(&old, "%s{'test':'t%d','width':%d}", i ? "," : "", i / 3, i % 3 + 1);
        text_add(&new, "%s{'test':'t%d','width':%d,'max_ulp':%d}", i ? "," : "", i / 3, i % 3 + 1,
                 i == 200 ? 4 : 2);
    }
    put_results("old.json", "", "{}", old.data);
    put_results("new.json", "", "{}", new.data);
    free(old.data);
    free(new.data);
    const char *out = shell("clgauge diff old.json new.json").out;
    assert_contains(out, "Error grown: 300 cells of t66, t0, ");
    assert_contains(out, "more\n      t66, flags none, width 3: error 1.5 -> 4 ulp");
    ck_assert_str_eq(shell("clgauge diff old.json new.json -v | grep -c 'error 1.5'").out, "300\n");
    ck_assert_int_eq(shell("clgauge diff old.json new.json --json >diff.json").status, 0);
    const json_t *changes = json_object_get(load_json("diff.json"), "changes");
    ck_assert_uint_eq(json_array_size(changes), 300);
    ck_assert_str_eq(get_string(json_array_get(changes, 0), "kind"), "grew");
}
END_TEST

TEST(merge_keeps_causes_that_it_does_not_know) {
    put_results("a.json", "", "{}",
                "{" FAILS ",'causes':['later','optimizer']},{'width':2,'causes':['next']}");
    for (int compact = 0; compact < 2; compact++) {
        const char *out = shell("clgauge merge a.json %s", compact ? "--compact" : "").out;
        assert_contains(out, "\"causes\":[\"optimizer\",\"later\"]");
        assert_contains(out, "\"causes\":[\"next\"]");
    }
}
END_TEST

TEST(a_published_file_has_plots_and_speeds_and_no_names) {
    put_results("a.json", "'host':'secret'", "{'uuid':'secret','pci':'secret'}",
                "{'kernel_ns':8000000,'worst':{'args':['1']},'histogram':[[2,5]],'signed_binades':[[0,1,2]]},"
                "{'test':'math/native_sin/f32'," MEASURED ",'kernel_ns':2000000}");
    break_a_driver("a.json");
    const char *out = shell("clgauge merge a.json --publish").out;
    assert_lacks(out, "libacme");
    assert_contains(out, "\"histogram\":[[2,5]],\"signed_binades\":[[0,1,2]]");
    assert_contains(out, "\"kernel_ns\":8000000");
    assert_contains(out, "\"kernel_ns\":2000000");
    assert_lacks(out, "secret");
}
END_TEST

TEST(only_variables_that_change_results_are_recorded) {
    const char *run = "clgauge run math/fabs/f32 --flags=none --widths 1 --inputs 64";
    assert_status(shell("env -u POCL_EXTRA_BUILD_FLAGS %s -o a.json", run), 0);
    assert_status(shell("POCL_TOKEN=secret RUSTICL_FEATURES=secret "
                        "POCL_EXTRA_BUILD_FLAGS='-w -DKEY=secret -I/secret' %s -o b.json",
                        run),
                  0);
    assert_lacks(shell("cat b.json").out, "secret");
    struct outcome diff = shell("clgauge diff a.json b.json");
    assert_status(diff, 0);
    assert_contains(diff.out, "POCL_EXTRA_BUILD_FLAGS: unset -> -w -DKEY=... -I...");
}
END_TEST

#define CRASHES "'test':'compiler/barrier_call/u32','verdict':'crash','reason':'signal 6'"
#define EXP "'test':'math/exp/f32'"

TEST(the_verdict_stands_around_new_faults_fixed_faults_and_drift) {
    put_results("old.json", "", "{}",
                "{" FAILS "},{'width':4," FAILS "},{" EXP "},{" CRASHES ",'verdict':'pass'}");
    put_results("new.json", "", "{}",
                "{},{'width':4},{" EXP ",'max_ulp':2},{" CRASHES
                ",'driver_output':'hello\\nAssertion x failed\\n#0 main\\n'}");
    struct outcome diff = shell("clgauge diff old.json new.json");
    assert_status(diff, 1);
    const char *verdict = "Worse: 1 new fault, 1 fixed fault.\n", *at = diff.out;
    ck_assert_msg(starts_with(diff.out, verdict) && ends_with(diff.out, verdict), "%s", diff.out);
    static const char *const parts[] = {"New faults", "barrier_call", "Assertion x", "Fixed faults",
                                        "(2 cells",   "Drift",        "math/exp/f32"};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        ck_assert_msg((at = strstr(at, parts[i])) != NULL, "%s in: %s", parts[i], diff.out);
    shell("clgauge diff old.json new.json --json >diff.json");
    const json_t *faults = json_object_get(load_json("diff.json"), "faults");
    ck_assert_uint_eq(json_array_size(faults), 2);
    ck_assert_str_eq(get_string(json_array_get(faults, 1), "kind"), "fixed");
}
END_TEST

TEST(a_fault_is_fixed_only_if_all_its_cells_ran_and_pass) {
    put_results("old.json", "", "{}", "{" FAILS "},{'width':4," FAILS "}");
    static const char *const rests[] = {",{'width':4," FAILS "}", ",{'width':4,'verdict':'skip'}", ""};
    for (size_t i = 0; i < COUNT_OF(rests); i++) {
        char *records = format("{}%s", rests[i]);
        put_results("new.json", "", "{}", records);
        free(records);
        struct outcome diff = shell("clgauge diff old.json new.json");
        assert_status(diff, i > 0);
        assert_contains(diff.out, "1 partly fixed fault");
        assert_lacks(diff.out, "Fixed faults");
    }
}
END_TEST
