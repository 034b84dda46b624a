/* The probes: their host arithmetic, their judgement, planted faults, and where they are shown. */
#include <math.h>

#include "harness/base/flags.h"
#include "reports/terminal/claims.h"
#include "suite/probe/probe.h"
#include "tests/support/support.h"

#define DIVIDE_SQRT "-cl-fp32-correctly-rounded-divide-sqrt"

TEST(arithmetic_agrees_with_the_hosts) {
    const struct rounded_type single = {F32, TO_NEAREST}, twice = {F64, TO_NEAREST};
    for (uint64_t i = 0; i < 500; i++) {
        struct random random = random_at(1, i);
        float a = draw_term(single, &random), b = draw_term(single, &random), c = draw_term(single, &random);
        ck_assert(rounded_sum(single, a, b) == a + b && rounded_product(single, a, b) == a * b);
        ck_assert(rounded_quotient(single, a, b) == a / b && rounded_fma(single, a, b, c) == fmaf(a, b, c));
        double x = draw_term(twice, &random), y = draw_factor(twice, &random);
        ck_assert(rounded_sum(twice, x, y) == x + y && rounded_root(twice, fabs(x)) == sqrt(fabs(x)));
    }
    ck_assert(rounded_sum((struct rounded_type){F16, TO_NEAREST}, 2048, 3) == 2052);
    ck_assert(rounded_sum((struct rounded_type){F16, TOWARD_ZERO}, -2048, -3) == -2050);
}

/* Otherwise a device that flushes f16, as it may, would be accused. */
TEST(f16_operands_keep_clear_of_subnormals_and_overflow) {
    const struct rounded_type in = {F16, TO_NEAREST};
    for (uint64_t i = 0; i < 5000; i++) {
        struct random random = random_at(2, i);
        real term = draw_term(in, &random), a = draw_factor(in, &random), b = draw_factor(in, &random);
        ck_assert(fmodl(term, 0x1p-14) == 0 && 16 * fabsl(term) < 65504);
        ck_assert(fabsl(a * b) < 65504 && fabsl(a * b - round_to(F16, a * b, TO_NEAREST)) >= 0x1p-14);
    }
}

static enum way claimed_way;

static struct claim claim_as_told(const struct device *device, enum type type, unsigned flags) {
    (void)device;
    (void)type;
    (void)flags;
    return (struct claim){claimed_way, "it said so"};
}

/* The strict answer is 1 and the other 2; the last result is the control's. */
static const struct {
    enum way claimed;
    unsigned flags;
    float results[3];
    enum verdict verdict;
    const char *observed;
} judgements[] = {
    {STRICT_WAY, 0, {1, 1, 1}, VERDICT_PASS, "one"},
    {STRICT_WAY, 0, {1, 2, 1}, VERDICT_FAIL, "two"},
    {OTHER_WAY, 0, {2, 2, 1}, VERDICT_PASS, "two"},
    {OTHER_WAY, 0, {2, 1, 1}, VERDICT_FAIL, "one"},
    {EITHER_WAY, 0, {1, 2, 1}, VERDICT_MEASURED, "two"},
    {EITHER_WAY, 0, {1, 3, 1}, VERDICT_FAIL, "neither"},
    {STRICT_WAY, 0, {2, 2, 2}, VERDICT_MEASURED, "wide"},
    {STRICT_WAY, FLAG_UNSAFE_MATH, {1, 3, 1}, VERDICT_MEASURED, "neither"},
    {STRICT_WAY, FLAG_UNSAFE_MATH, {1, 0x1.b4b4b4p+119F, 1}, VERDICT_FAIL, "unwritten"},
};

TEST_EACH(results_are_held_to_the_claim, COUNT_OF(judgements)) {
    const struct probe probe = {.words = {"one", "two"},
                                .claim = claim_as_told,
                                .two_answers = true,
                                .has_control = true,
                                .forms = {{.text = "first"}, {.text = "second"}, {.text = "control"}}};
    struct trial trials[3] = {{.answers = {1, 2}}, {.answers = {1, 2}}, {.answers = {1, 2}}};
    const struct probe_trials tried = {&probe, F32, 3, 1, trials, .results = judgements[_i].results};
    claimed_way = judgements[_i].claimed;
    struct record record = probe_judge(&tried, &(struct device){0}, judgements[_i].flags);
    const bool fails = judgements[_i].verdict == VERDICT_FAIL;
    ck_assert_int_eq(record.verdict, judgements[_i].verdict);
    ck_assert_str_eq(record.observed, judgements[_i].observed);
    ck_assert_int_eq(*record.reason != '\0', fails);
    ck_assert_str_eq(record.worst ? record.worst->where : "", fails ? "'second'" : "");
    record_free(&record);
}

static void assert_finding(const json_t *results, const char *test, const char *flags, const char *verdict,
                           const char *observed, const char *claimed) {
    const json_t *record = find_record(results, test, "", flags, 1);
    ck_assert_msg(strcmp(get_string(record, "verdict"), verdict) == 0, "%s under '%s' is %s: %s", test, flags,
                  get_string(record, "verdict"), get_string(record, "reason"));
    ck_assert_str_eq(get_string(record, "observed"), observed);
    ck_assert_str_eq(get_string(record, "claimed"), claimed);
    ck_assert(get_integer(record, "inputs") > 0 && *get_string(record, "digest") &&
              *get_string(record, "stimulus"));
    ck_assert_int_eq(json_object_get(record, "worst") != NULL, strcmp(verdict, "fail") == 0);
}

TEST(pocl_keeps_its_claims) {
    struct outcome run =
        shell("clgauge run probe --flags=none --flags='contract-off " DIVIDE_SQRT "' -o r.json");
    assert_status(run, 0);
    assert_contains(run.out, "Probes: observed/claimed");
    const json_t *results = load_json("r.json");
    const char *strict = "contract-off " DIVIDE_SQRT;
    assert_finding(results, "probe/subnormals/f64", "", "pass", "kept", "kept");
    assert_finding(results, "probe/contract_pragma/f32", "", "pass", "unfused", "unfused");
    assert_finding(results, "probe/contraction/f32", strict, "pass", "unfused", "unfused");
    assert_finding(results, "probe/divide/f32", "", "measured", "correct", "either");
    assert_finding(results, "probe/divide/f32", strict, "pass", "correct", "correct");
    assert_finding(results, "probe/flag_refusal/f32", strict, "pass", "accepted", "accepted");
}

TEST(finite_math_waives_the_accuracy_of_f32_and_f64) {
    assert_status(shell("clgauge run probe/divide/f64 --flags=none --flags=-cl-finite-math-only -o r.json"),
                  0);
    assert_finding(load_json("r.json"), "probe/divide/f64", "", "pass", "correct", "correct");
    assert_finding(load_json("r.json"), "probe/divide/f64", "-cl-finite-math-only", "measured", "correct",
                   "either");
}

/* One kernel file in which every habit is the bad one. */
TEST(broken_claims_fail_unless_a_flag_waives_them) {
    const char *file = "probe/habits.cl";
    edit_kernel(file, "return x[0] * x[1] + x[2];", "return fma(x[0], x[1], x[2]);");
    edit_kernel(file, "(call_fma) { return fma(x[0], x[1], x[2]); }",
                "(call_fma) { volatile T p = x[0] * x[1]; return p + x[2]; }");
    edit_kernel(file, "return x[0] - x[1];", "return x[0] - x[1] < FLT_MIN ? 0 : x[0] - x[1];");
    edit_kernel(file, "x[0] / (T)7", "x[0] * ((T)1 / 7)");
    edit_kernel(file, "return sum - a;", "return x[1];");
    edit_kernel(file, "return x[0] + (T)0;", "return x[0];");
    edit_kernel(file, "x[0] != x[0]", "false");
    const char *strict = "contract-off " DIVIDE_SQRT,
               *lax = "-cl-denorms-are-zero -cl-no-signed-zeros -cl-finite-math-only";
    assert_status(
        shell("clgauge run 'probe/*/f32' --exclude probe/contract_pragma --exclude probe/flag_refusal "
              "--flags='%s' --flags='%s' -o r.json",
              strict, lax),
        1);
    const json_t *results = load_json("r.json");
    static const char *const waived[][3] = {
        {"probe/contraction/f32", "fused", "unfused"}, {"probe/subnormals/f32", "flushed", "kept"},
        {"probe/divide/f32", "inexact", "correct"},    {"probe/fma/f32", "unfused", "fused"},
        {"probe/signed_zeros/f32", "lost", "kept"},    {"probe/nan/f32", "lost", "kept"}};
    for (size_t i = 0; i < COUNT_OF(waived); i++) {
        assert_finding(results, waived[i][0], strict, "fail", waived[i][1], waived[i][2]);
        assert_finding(results, waived[i][0], lax, "measured", waived[i][1], "either");
    }
    assert_finding(results, "probe/reassociation/f32", lax, "fail", "reordered", "ordered");
    assert_finding(results, "probe/sqrt/f32", strict, "pass", "correct", "correct");
}

TEST(transformations_fail_when_simplified_without_licence) {
    edit_kernel("compiler/transformations.cl", "excess = gained - term;", "excess = 0;");
    assert_status(
        shell("clgauge run compiler/kahan compiler/two_sum compiler/round_shift compiler/two_product "
              "--flags=-cl-mad-enable --flags=-cl-fast-relaxed-math -o r.json"),
        1);
    const json_t *results = load_json("r.json");
    assert_finding(results, "compiler/kahan/f64", "-cl-mad-enable", "fail", "broken", "intact");
    assert_finding(results, "compiler/kahan/f64", "-cl-fast-relaxed-math", "measured", "broken", "either");
    assert_finding(results, "compiler/two_sum/f32", "-cl-mad-enable", "pass", "intact", "intact");
    assert_finding(results, "compiler/two_product/f64", "-cl-mad-enable", "pass", "intact", "intact");
    assert_finding(results, "compiler/round_shift/f64", "-cl-mad-enable", "pass", "intact", "intact");
}

TEST(a_write_outside_fails_only_the_probe_that_makes_it) {
    edit_kernel("probe/habits.cl", "(call_fma) { return",
                "(call_fma) { if (!get_global_id(0)) ((global T *)x)[-1] = 0; return");
    assert_status(shell("clgauge run probe/fma/f32 probe/sqrt/f32 --flags=none -o r.json"), 1);
    const json_t *results = load_json("r.json");
    assert_contains(get_string(find_record(results, "probe/fma/f32", "", "", 1), "reason"),
                    "out-of-bounds write");
    assert_finding(results, "probe/sqrt/f32", "", "measured", "correct", "either");
}

TEST(a_bad_option_beside_the_flag_is_no_refusal) {
    assert_status(shell("clgauge run probe/flag_refusal --flags='" DIVIDE_SQRT " -cl-nonsense' -o r.json"),
                  1);
    const json_t *record =
        find_record(load_json("r.json"), "probe/flag_refusal/f32", "", DIVIDE_SQRT " -cl-nonsense", 1);
    ck_assert_str_eq(get_string(record, "verdict"), "build-error");
}

static const json_t *listed_probe(const json_t *listing, const char *test) {
    const json_t *probes = json_object_get(json_array_get(json_object_get(listing, "devices"), 0), "probes");
    for (size_t i = 0; i < json_array_size(probes); i++)
        if (strcmp(get_string(json_array_get(probes, i), "test"), test) == 0)
            return json_array_get(probes, i);
    return NULL;
}

TEST(devices_shows_observed_and_claimed) {
    struct outcome text = shell("clgauge devices");
    assert_status(text, 0);
    assert_contains(text.out, "nearest/nearest");
    assert_contains(text.out, "accepted/accepted");
    assert_status(shell("clgauge devices --json >all.json && clgauge devices --json --no-probes >bare.json"),
                  0);
    ck_assert_str_eq(get_string(listed_probe(load_json("all.json"), "probe/nan/f64"), "observed"), "kept");
    ck_assert_ptr_null(listed_probe(load_json("bare.json"), "probe/nan/f64"));
}

TEST(a_probe_that_crashes_does_not_stop_the_listing) {
    edit_kernel("probe/pragma.cl", "{ return x[0] + x[1] - x[2]; }", "{ __builtin_trap(); }");
    assert_status(shell("clgauge devices --json >d.json"), 0);
    const json_t *listing = load_json("d.json");
    ck_assert_str_ne(get_string(listed_probe(listing, "probe/contract_pragma/f32"), "verdict"), "pass");
    ck_assert_str_ne(get_string(listed_probe(listing, "probe/contract_pragma/f32"), "reason"), "");
    ck_assert_str_eq(get_string(listed_probe(listing, "probe/subnormals/f32"), "verdict"), "pass");
}

static void add_finding(struct results *results, int device, const char *test, const char *flags,
                        enum verdict verdict, const char *observed, const char *claimed) {
    struct record record = record_of_verdict(verdict, NULL);
    record_set_key(&record, test, "", device, flags, 1);
    record.observed = duplicate(observed);
    record.claimed = duplicate(claimed);
    results_append(results, record);
}

TEST(the_summary_has_rows_only_for_what_is_new) {
    struct results results = results_blank();
    add_finding(&results, 0, "probe/nan/f32", "", VERDICT_PASS, "kept", "kept");
    add_finding(&results, 0, "probe/nan/f64", "", VERDICT_PASS, "kept", "kept");
    add_finding(&results, 0, "probe/nan/f32", "-cl-finite-math-only", VERDICT_MEASURED, "lost", "either");
    add_finding(&results, 0, "probe/nan/f32", "-cl-opt-disable", VERDICT_FAIL, "lost", "kept");
    add_finding(&results, 1, "probe/nan/f32", "", VERDICT_PASS, "kept", "kept");
    add_finding(&results, 1, "probe/nan/f16", "", VERDICT_MEASURED, "lost", "either");
    add_finding(&results, 1, "probe/nan/f32", "-cl-opt-disable", VERDICT_CRASH, "", "");
    results_sort(&results);
    char *text;
    size_t size;
    FILE *stream = open_memstream(&text, &size);
    const struct results_file file = {.results = results};
    const struct device devices[] = {{.id = 0}, {.id = 1}};
    const struct member members[] = {member_of(&file, &devices[0]), member_of(&file, &devices[1])};
    claims_print_members((struct table_style){.stream = stream}, members, 2);
    fclose(stream);
    ck_assert_str_eq(text, "Probes: observed/claimed           device 0           device 1\n"
                           "nan f16                                   .        lost/either\n"
                           "nan f32                           kept/kept          kept/kept\n"
                           "with -cl-opt-disable\n"
                           "  nan f32                        lost/kept!             crash!\n\n");
    free(text);
    results_free(&results);
}
