/* Failing cells, grouped by cause: in files written here, in the published ones, and planted in the kernels.
 */
#include <string.h>

#include "tests/support/results_files.h"

/* The rest of a failing record, with one symptom or two. */
#define SYMPTOM(kind, class, args, got, want)                                                                \
    "{'kind':'" kind "','class':'" class "','count':10,'args':['" args "'],'got':'" got "','want':'" want    \
                                         "','ulps':1e6,'limit_used':2e5}"
#define FAILS(symptoms) "'verdict':'fail','reason':'r','failures':10,'symptoms':[" symptoms "]"
#define GARBAGE SYMPTOM("over-limit", "ordinary", "0x1p+1", "0x1p+5", "0x1.8p+0")
#define FLUSHED SYMPTOM("over-limit", "subnormal", "0x1p-130", "0x0p+0", "0x1p-130")
#define LOST_NAN SYMPTOM("not-finite", "nan", "nan", "0x1p+0", "nan")
#define ZERO_SIGN SYMPTOM("zero-sign", "zero", "-0x0p+0", "0x0p+0", "-0x0p+0")
#define JUST_OVER(class, args)                                                                               \
    "{'kind':'over-limit','class':'" class "','count':9,'args':['" args                                      \
                                           "'],'got':'inf','want':'0x1.ffff9p+127',"                         \
                                           "'ulps':56,'limit_used':3.5}"
#define OF(test, rest) "{'test':'" test "'," rest "}"
#define DIES "'verdict':'crash','reason':'r'"
#define NO_BUILD "'verdict':'build-error','reason':'r'"
#define WRONG "'verdict':'fail','reason':'r','max_ulp':null,'worst':{'got':'1','want':'2'}"
#define FAST "'flags':'-cl-fast-relaxed-math',"
#define RACE(line)                                                                                           \
    WRONG ",'source':'k.cl','causes':['data-race'],'locations':[{'file':'k.cl','line':" #line ",'what':'w'}" \
          "]"

/* "ID:CELLS ...", of the file as merge writes it. */
static const char *faults_in(const char *path) {
    assert_status(shell("rm -f merged.json; clgauge merge '%s' -o merged.json", path), 0);
    const json_t *faults = json_object_get(load_json("merged.json"), "faults");
    struct text text = {0};
    for (size_t i = 0; i < json_array_size(faults); i++)
        text_add(&text, "%s%s:%d", i ? " " : "", get_string(json_array_get(faults, i), "id"),
                 (int)get_integer(json_array_get(faults, i), "cells"));
    static char list[4096];
    snprintf(list, sizeof list, "%s", text.data ? text.data : "");
    free(text.data);
    return list;
}

/* clang-format off */
static const char *const groupings[][2] = {
    /* Kin with one symptom; strangers with one symptom; one function with two. */
    {OF("math/sin/f32", FAILS(GARBAGE)) "," OF("math/cos/f64", FAILS(GARBAGE)), "trig-wrong:2"},
    {OF("math/sin/f32", FAILS(GARBAGE)) "," OF("math/log/f32", FAILS(GARBAGE)), "log-wrong:1 trig-wrong:1"},
    {OF("math/sin/f32", FAILS(ZERO_SIGN "," LOST_NAN "," GARBAGE "," FLUSHED)), "trig-wrong:1 trig-nan:1 trig-zero-sign:1"},
    /* One slip that shows for two classes: a lost NaN; a flushed operand; rounding toward zero. */
    {OF("math/sqrt/f32", FAILS(SYMPTOM("not-finite", "ordinary", "-0x1p+0", "0x0p+0", "nan") "," SYMPTOM("not-finite", "infinite", "-inf", "0x1p+0", "nan"))),
     "sqrt-wrong:1"},
    {OF("math/multiply/f32", FAILS(FLUSHED "," SYMPTOM("not-finite", "infinite", "inf','0x1p-149", "nan", "inf"))), "arithmetic-subnormal:1"},
    {OF("math/multiply/f32", "'correctly_rounded':true," FAILS("{'kind':'rounding','class':'ordinary','count':9,'got':'0x1p+0','want':'0x1.000002p+0','ulps':1},"
        SYMPTOM("rounding", "huge", "0x1p+127','0x1p+1", "0x1.fffffep+127", "inf"))), "arithmetic-inexact:1"},
    /* The same overflow, from a huge operand and from the reciprocal of a tiny one. */
    {OF("math/rootn/f32", FAILS(JUST_OVER("huge", "0x1.ffff9p+127','1") "," JUST_OVER("subnormal", "0x1.000038p-128','-1"))), "rootn-huge:1"},
    /* printf's conversions share only their code for vectors. */
    {OF("printf/fixed/f32", "'width':1") "," OF("printf/fixed/f32", "'width':2," WRONG) ","
     OF("printf/signed/i32", "'width':1") "," OF("printf/signed/i32", "'width':2," WRONG), "printf-vector-fails:2"},
    {OF("printf/fixed/f32", WRONG) "," OF("printf/signed/i32", WRONG), "printf-float-fails:1 printf-integer-fails:1"},
    /* One strikes where the other passes. */
    {OF("math/sin/f32", "'width':1") "," OF("math/sin/f32", "'width':4," FAILS(GARBAGE)) "," OF("math/cos/f32", FAILS(GARBAGE)),
     "trig-wrong:1 trig-wrong-vectors:1"},
    /* Literals, and the worst case of a search, belong to the function. */
    {OF("math/exp/f32", FAILS(LOST_NAN)) ","
     OF("math/exp/f32", "'variant':'search','verdict':'fail','reason':'r','failure_kind':'not-finite','worst':{'args':['nan'],'got':'0x1p+0','want':'nan'}") ","
     OF("compiler/fold_exp/f32", "'variant':'literal','operation':'math/exp/f32'," FAILS(LOST_NAN)), "exp-nan:3"},
    /* One symptom in most of what ran; but each function has its own code for a zero. */
    {OF("math/sin/f32", FAILS(FLUSHED)) "," OF("math/tanh/f32", FAILS(FLUSHED)) "," OF("math/fabs/f32", FAILS(FLUSHED)) ","
     OF("math/add/f32", FAILS(FLUSHED)), "many-subnormal:4"},
    {OF("math/sin/f32", FAILS(ZERO_SIGN)) "," OF("math/tanh/f32", FAILS(ZERO_SIGN)) "," OF("math/fract/f32", FAILS(ZERO_SIGN)) ","
     OF("math/sign/f32", FAILS(ZERO_SIGN)), "fract-zero-sign:1 sign-zero-sign:1 tanh-zero-sign:1 trig-zero-sign:1"},
    /* A flag that breaks builds, and a function that never builds. A lost device. */
    {OF("math/sin/f32", FAST NO_BUILD) "," OF("math/log/f32", FAST NO_BUILD) "," OF("math/dot/f16", NO_BUILD) ","
     OF("math/dot/f16", FAST NO_BUILD), "dot-no-build:2 fast-no-build:2"},
    {OF("math/sin/f32", DIES) "," OF("workload/lu/f32", DIES) "," OF("image/read/f32", DIES), "many-crash:3"},
    /* A whole kernel goes wrong by turns. */
    {OF("compiler/max_tree/f32", "'variant':'local=2'," DIES) "," OF("compiler/max_tree/f32", "'variant':'local=3'," WRONG) ","
     OF("image/layer/f32", WRONG) "," OF("future/x", WRONG), "max-tree-fails:2 future-x-fails:1 image-layer-fails:1"},
    /* A user's kernel: a fault a line, and a stage that inherits. */
    {OF("case/k/a", RACE(3)) "," OF("case/k/b", RACE(3)) "," OF("case/k/c", RACE(9)), "k-data-race:2 k-data-race-2:1"},
    {OF("case/k/a", WRONG) "," OF("case/k/b", WRONG ",'first_failure':'a'") "," OF("case/k/c", WRONG), "k-a-differs:2 k-c-differs:1"},
    {OF("math/sin/f32", "'width':1"), ""},
};
/* clang-format on */

TEST_EACH(cells_are_grouped_by_cause, COUNT_OF(groupings)) {
    put_results("a.json", "", "{}", groupings[_i][0]);
    ck_assert_str_eq(faults_in("a.json"), groupings[_i][1]);
    const json_t *records = json_object_get(load_json("merged.json"), "results");
    for (size_t i = 0; i < json_array_size(records); i++)
        ck_assert_int_eq(json_object_get(json_array_get(records, i), "fault") != NULL,
                         strcmp(get_string(json_array_get(records, i), "verdict"), "pass") != 0);
    assert_status(
        shell("for f in table markdown junit faults; do clgauge report a.json -v --format $f || exit; done"),
        0);
}

TEST(a_title_names_a_family_once) {
    put_results("a.json", "", "{}", OF("layout/by_value/u32", WRONG) "," OF("layout/call/u32", WRONG));
    assert_contains(shell("clgauge report a.json").out,
                    "the layout tests by_value and call give wrong results");
}

#define IN_A_LOOP ",'signature':'a kernel with a barrier in a loop is miscompiled'"

TEST(generated_kernels_that_fail_alike_are_one_fault) {
    put_results("a.json", "'seed':7", "{}",
                OF("fuzz/1/basic", DIES IN_A_LOOP) "," OF("fuzz/2/barrier", FAST WRONG IN_A_LOOP) "," OF(
                    "fuzz/3/basic", WRONG ",'signature':'a kernel with mad_sat is miscompiled'"));
    ck_assert_str_eq(faults_in("a.json"), "fuzz-barrier-in-loop-miscompiled:2 fuzz-mad-sat-miscompiled:1");
    assert_contains(shell("clgauge report a.json").out,
                    "clgauge fuzz fuzz/1/basic --device 'Acme 100' --flags=none --seed 7\n");
    put_results("b.json", "'seed':7", "{}",
                OF("fuzz/1/basic",
                   DIES ",'signature':'the driver aborts: cannot add context restore instructions here'"));
    assert_contains(faults_in("b.json"), "fuzz-driver-aborts-cannot-add-context-restore-");
    ck_assert(!strstr(faults_in("b.json"), "-restore-i"));
}

TEST(a_fault_of_the_kernel_is_told_once_and_not_laid_to_the_devices) {
    put_results("a.json", "", "{},{'name':'B2'}",
                OF("case/k/a", RACE(3)) "," OF("case/k/a", "'device':1," RACE(3)));
    const char *out = shell("clgauge report a.json").out;
    assert_contains(out, "-->    k.cl:3: w\n");
    assert_contains(out, "k/a has a data race at k.cl:3, as on device 0\n");
    assert_contains(out, "Device 1, B2: 1 fault of the kernel itself, in 1 of 1 cell.\n");
}

TEST(only_a_flag_that_asks_as_much_is_a_cure) {
    put_results("a.json", "", "{}",
                OF("math/sin/f32", FAILS(GARBAGE)) "," OF("math/sin/f32", "'flags':'-cl-opt-disable'") "," OF(
                    "math/log/f32",
                    FAILS(LOST_NAN)) "," OF("math/log/f32", FAST
                                            "'width':1") "," OF("math/exp/f32",
                                                                FAST FAILS(GARBAGE)) "," OF("math/exp/f32",
                                                                                            "'width':1"));
    ck_assert_str_eq(faults_in("a.json"), "trig-wrong:1 exp-wrong:1 log-nan:1");
    const json_t *faults = json_object_get(load_json("merged.json"), "faults");
    ck_assert_str_eq(get_string(json_array_get(faults, 0), "cure"), "build with -cl-opt-disable");
    ck_assert_str_eq(get_string(json_array_get(faults, 1), "cure"), "build without -cl-fast-relaxed-math");
    ck_assert_ptr_null(json_object_get(json_array_get(faults, 2), "cure"));
}

/* PoCL's sine is wrong only in vectors. */
TEST(a_published_fault_is_known_and_its_namesake_is_not) {
    put_results("same.json", "", "{}", OF("math/sin/f32", "'width':4," FAILS(GARBAGE)));
    put_results("other.json", "", "{}", OF("math/sin/f32", FAILS(GARBAGE)));
    assert_contains(shell("clgauge report same.json").out, "known  on PoCL 3.1");
    assert_lacks(shell("clgauge report other.json").out, "known");
}

TEST(the_published_h200_has_under_25_faults_of_arithmetic) {
    const char *ids = faults_in(project_path("reports/devices/nvidia-h200-standard.json"));
    const char *count =
        shell("grep '^{\"id\":.*\"rank\"' merged.json | grep -cE '\"(math|convert|integer|compiler)/'").out;
    ck_assert_int_lt(strtol(count, NULL, 10), 25);
    static const char *const expected[] = {"convert-sat-nan:",     "mad-sat-huge:",  "normalize-infinite:",
                                           "normalize-subnormal:", "normalize-nan:", "pi-zero-sign:"};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_contains(ids, expected[i]);
}

/* C99 Annex F prescribes tgamma(-0) = -inf, so no limit in ulps applies. */
TEST(a_wrong_result_for_zero_breaks_the_rule_for_edge_cases) {
    faults_in(project_path("reports/devices/rusticl-quick.json"));
    assert_contains(shell("grep '^{\"id\":\"tgamma-zero\"' merged.json").out, "(Edge Case Behavior)");
}

static const char *const quick_runs[] = {"intel-cpu", "pocl-3.1", "rusticl"};

TEST_EACH(a_quick_run_fits_a_page_and_ends_with_its_verdict, COUNT_OF(quick_runs)) {
    assert_status(shell("(cd '%s' && clgauge report %s-quick.json) >out", project_path("reports/devices"),
                        quick_runs[_i]),
                  0);
    ck_assert_str_eq(shell("awk 'length > 100 || NR > 100' out").out, "");
    assert_contains(shell("tail -n 1 out").out, " of them grave, in ");
}

/* A shell function in the place of clgauge prints the words that it gets. */
TEST(the_next_steps_can_be_pasted_however_long_the_path) {
    for (int length = 30; length <= 120; length += 15) {
        char *path = format("my  runs%0*d.json", length, 0),
             *words = format("report|%s|-v|repro|%s|max-tree-fails|-o|bug|", path, path);
        const struct outcome pasted =
            shell("ln -s '%s' '%s' && clgauge report '%s' >out; clgauge() { printf '%%s|' \"$@\"; }\n"
                  "eval \"$(sed -n '/^Details:/,$p' out | sed -E '$d; s/^[A-Za-z]+://')\"",
                  project_path("reports/devices/pocl-3.1-quick.json"), path, path);
        ck_assert_str_eq(pasted.out, words);
        free(words);
        free(path);
    }
}

TEST(a_grave_fault_has_a_row_however_late_its_test_comes) {
    shell("clgauge report '%s' >out", project_path("reports/devices/pocl-3.1-quick.json"));
    assert_contains(shell("grep '^compiler/max_tree/f32 ' out").out, "timeout!");
}

TEST(a_narrow_table_explains_its_short_words) {
    const char *out =
        shell("clgauge report '%s' | tr '\\n' ' '", project_path("reports/devices/nvidia-h200-standard.json"))
            .out;
    assert_contains(out, "bld: no build");
    assert_contains(out, ">1x: so many times the limit");
}

#define LONG "-9223372036854775806"
#define WRAPS                                                                                                \
    SYMPTOM("wrong-value", "huge", LONG "','" LONG "','" LONG, "1234567890123456789", "9223372036854775807")

/* clang-format off */
static const char five_faults[] =
    OF("integer/mad_sat/i64", FAILS(WRAPS)) "," OF("integer/mad_sat/i64", "'flags':'-cl-opt-disable'") ","
    OF("math/log/f32", FAILS(LOST_NAN)) "," OF("math/sinpi/f32", FAILS(ZERO_SIGN)) ","
    OF("math/exp/f32", FAILS(FLUSHED)) "," OF("math/tan/f32", DIES);
/* clang-format on */

TEST(the_short_list_keeps_the_right_value_and_the_cure) {
    put_results("a.json", "", "{}", five_faults);
    assert_contains(shell("clgauge report a.json").out,
                    "mad_sat(...) = 1234567890123456789, want 9223372036854775807; cure: -cl-opt-disable");
}

#define LONG_TITLE ",'signature':'a kernel with a barrier in a loop and a branch is miscompiled'"

TEST(the_short_list_keeps_the_id_behind_a_long_title) {
    char *records = format("%s,%s", five_faults, OF("fuzz/1/basic", WRONG LONG_TITLE));
    put_results("a.json", "", "{}", records);
    free(records);
    assert_contains(shell("clgauge report a.json").out, "[fuzz-barrier-in-loop-and-branch-miscompiled]");
}

TEST(a_failing_entry_says_why_and_a_maximum_is_marked) {
    put_results(
        "a.json", "", "{}",
        OF("math/sinpi/f32", FAILS(ZERO_SIGN)) "," OF("math/log/f32", FAILS(LOST_NAN)) "," OF(
            "math/exp/f32",
            "'all_inputs':true") "," OF("math/tan/f32",
                                        "'width':1") "," OF("math/divide/f32",
                                                            "'verdict':'fail','reason':'r','failure_kind':'"
                                                            "over-limit','max_ulp':2.5005,'limit_ulp':2.5,'"
                                                            "limit_used':1.0002,'worst':{'args':['0x1p+0','"
                                                            "0x1.8p+1'],'got':'0x1.55555ap-2','want':'0x1."
                                                            "5555555p-2'}"));
    const char *out = shell("clgauge report a.json | tr -s ' '").out;
    assert_contains(out, "math/sinpi/f32 zero sign!\n");
    assert_contains(out, "math/log/f32 at NaN!\n");
    assert_contains(out, "math/divide/f32 2.501>2.5!\n");
    assert_contains(out, "math/exp/f32 * 1.50/4");
    assert_contains(out, "math/tan/f32 1.50/4");
    assert_contains(shell("clgauge report a.json --format markdown").out, "| exp | 1.50/4, all |\n");
}

TEST(a_great_slowdown_is_a_fraction) {
    put_results("a.json", "", "{}", "{'kernel_ns':1000000},{'flags':'-cl-opt-disable','kernel_ns':40000000}");
    assert_contains(shell("clgauge report a.json -v").out, " 1/40x");
}

TEST(a_rerun_tells_boards_of_one_model_apart) {
    put_results("a.json", "", "{'uuid':'u-1'},{'uuid':'u-2'}",
                OF("math/sin/f32", "'device':1," FAILS(GARBAGE)));
    assert_contains(shell("clgauge report a.json").out, "--device u-2 ");
}

#define OPERATORS "sweep/operators.cl"
#define ADD "#define op_add(x, y) ((x) + (y))"

TEST(two_faults_in_one_function_get_a_reproducer_each) {
    edit_kernel(OPERATORS, ADD,
                "#define op_add(x, y) (isnan(x) ? 1 : (x) == 3 && (y) == 10 ? 99 : (x) + (y))");
    assert_status(shell("clgauge run math/add/f32 --flags=none --widths 1 --inputs 7000 -o r.json"), 1);
    ck_assert_str_eq(faults_in("r.json"), "arithmetic-wrong:1 arithmetic-nan:1");
    const struct outcome repro = shell("clgauge repro r.json -o bugs");
    assert_status(repro, 0);
    assert_contains(shell("cat bugs/arithmetic-wrong/repro.cl").out, "for 0x1.8p+1, 0x1.4p+3: got 0x1.8cp+6");
    assert_contains(shell("cat bugs/arithmetic-nan/repro.cl").out, "got 0x1p+0, want nan");
    assert_contains(shell("clgauge repro r.json arithmetic-wrng -o bug").err,
                    "nearest that fails is arithmetic-wrong");
}

/* The third case of a packed kernel is wrong for a few inputs; a kernel of one function has no third case. */
TEST(a_rerun_rebuilds_the_packed_kernel_that_a_fault_needs) {
    edit_kernel("sweep/forms.cl", "{ operation; } break;",
                "if (number != 2 || get_global_id(0) % 64 != 5) { operation; } break;");
    assert_status(shell("clgauge run math/add/f32 math/multiply/f32 math/fma/f32 --flags=none --widths 1 "
                        "--inputs 3000 -o r.json"),
                  1);
    assert_status(shell("clgauge run math/fma/f32 --flags=none --widths 1 --inputs 3000"), 0);
    const struct outcome again =
        shell("eval \"$(clgauge report r.json --format faults | cut -f 6 | tail -n 1)\"");
    assert_status(again, 1);
    assert_contains(again.out, "fma stores no result, in a kernel with other functions");
}

TEST(rejected_flags_are_one_fault_that_names_them_as_the_cause) {
    const struct outcome run =
        shell("clgauge run math/sqrt/f32 math/exp/f32 --widths 1 --flags=-cl-bogus -o a.json");
    assert_contains(run.out, "the driver rejects the build options");
    ck_assert_str_eq(faults_in("a.json"), "cl-bogus-no-build:2");
}
