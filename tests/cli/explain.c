/* clgauge explain, on kernels that are right and on built-ins. Broken workloads are in workload_faults.c. */
#include "harness/explain/switches.h"
#include "tests/support/explanations.h"

const json_t *explained(const char *arguments) {
    const struct outcome outcome = shell("clgauge explain %s -o why.json", arguments);
    assert_status(outcome, 0);
    return load_json("why.json");
}

void assert_explanation(const json_t *record, const char *verdict, const char *causes,
                        const char *conclusion) {
    const json_t *list = json_object_get(record, "causes");
    struct text found = {0};
    for (size_t i = 0; i < json_array_size(list); i++)
        text_add(&found, "%s%s", i ? ", " : "", json_string_value(json_array_get(list, i)));
    char *names = text_take(&found), *line = json_line(record);
    ck_assert_msg(strcmp(get_string(record, "verdict"), verdict) == 0 && strcmp(names, causes) == 0 &&
                      strcmp(get_string(record, "conclusion"), conclusion) == 0,
                  "not %s, [%s], %s: %.3000s", verdict, causes, conclusion, line);
    free(names);
    free(line);
}

bool has_finding(const json_t *record, const char *words) {
    const json_t *findings = json_object_get(record, "findings");
    bool found = false;
    for (size_t i = 0; i < json_array_size(findings); i++)
        found |= strstr(json_string_value(json_array_get(findings, i)), words) != NULL;
    return found;
}

bool host_fuses(void) {
#ifdef __x86_64__
    return __builtin_cpu_supports("fma");
#else
    return true;
#endif
}

TEST(lu_differs_by_contraction_which_only_the_pragma_removes) {
    const json_t *results = explained("workload/lu/f32");
    const json_t *record = find_record(results, "workload/lu/f32", "", "", 1);
    if (!host_fuses()) {
        assert_explanation(record, "pass", "", "none");
        return;
    }
    assert_explanation(record, "pass", "contraction, ill-conditioned", "rounding");
    ck_assert(get_bool(json_object_get(record, "models"), "fused"));
    ck_assert(!get_bool(json_object_get(record, "models"), "plain"));
    ck_assert_str_eq(get_string(record, "agrees_under"), "contract-off");
    ck_assert(has_finding(record, "adding -cl-opt-disable."));
    ck_assert_double_gt(get_number(json_object_get(record, "from_plain"), "max_relative"), 0.01);
    assert_explanation(find_record(results, "workload/lu/f32", "serial cond=10", "", 1), "pass",
                       "contraction", "rounding");
}

TEST(a_sum_differs_by_its_order_and_tiny_products_by_flushing) {
    const char *flags = "contract-off -cl-denorms-are-zero";
    const json_t *results = explained("workload/dot/f32 --flags='contract-off -cl-denorms-are-zero'");
    assert_explanation(find_record(results, "workload/dot/f32", "n=1", flags, 1), "pass", "", "none");
    assert_explanation(find_record(results, "workload/dot/f32", "", flags, 1), "pass", "summation-order",
                       "rounding");
    const json_t *tiny = find_record(results, "workload/dot/f32", "n=1000 tiny", flags, 1);
    assert_explanation(tiny, "pass", "denormals, summation-order", "rounding");
    ck_assert_str_eq(get_string(tiny, "agrees_under"), "contract-off");
}

/* The kernel is right, but adds in an order that no host model has. */
TEST(what_no_experiment_accounts_for_is_unexplained) {
    edit_kernel("workload/dot.cl", "sum += x[i] * y[i];",
                "sum += x[start + stop - 1 - i] * y[start + stop - 1 - i];");
    assert_explanation(
        find_record(explained("workload/dot/f64"), "workload/dot/f64", "n=1000 cancelling", "", 1), "pass",
        "unexplained", "unknown");
}

TEST(a_built_in_is_correctly_rounded_or_has_an_error_of_its_own) {
    const json_t *results = explained("math/sqrt/f64 math/tan/f32 --widths 1 --inputs 20000");
    assert_explanation(find_record(results, "math/sqrt/f64", "", "", 1), "pass", "", "none");
    assert_explanation(find_record(results, "math/tan/f32", "", "", 1), "pass", "builtin-accuracy",
                       "rounding");
}

TEST(a_wrong_operator_is_the_fault_of_the_device) {
    edit_kernel("sweep/operators.cl", "((x) / (y))", "((x) / (y) * 1.00001f)");
    const json_t *results = explained("math/divide/f32 --widths 1 --inputs 20000");
    assert_explanation(find_record(results, "math/divide/f32", "", "", 1), "fail", "builtin-accuracy",
                       "device");
}

TEST(a_probe_names_the_setting_that_withdraws_a_liberty) {
    const json_t *record =
        find_record(explained("probe/contraction/f64"), "probe/contraction/f64", "", "", 1);
    assert_explanation(record, "measured", host_fuses() ? "contraction" : "",
                       host_fuses() ? "rounding" : "unknown");
}

static const struct {
    const char *base;
    unsigned change;
    const char *flags;
} changes[] = {
    {"", SWITCH_CONTRACTION | SWITCH_DIVIDE_SQRT, "contract-off -cl-fp32-correctly-rounded-divide-sqrt"},
    {"-cl-mad-enable -DN=1", SWITCH_CONTRACTION, "-DN=1 contract-off"},
    {"-cl-opt-disable", SWITCH_OPTIMIZER, ""},
    {"-cl-fast-relaxed-math -cl-opt-disable", SWITCH_RELAXED, "-cl-opt-disable"},
};

TEST_EACH(a_change_adds_a_flag_or_drops_it, COUNT_OF(changes)) {
    char *flags = switched_flags(changes[_i].base, changes[_i].change);
    ck_assert_str_eq(flags, changes[_i].flags);
    free(flags);
}

static const char *const refusals[][2] = {
    {"", "needs a test or a .cl file"},
    {"workload/qr", "workload/qr"},
    {"workload/lu/f32 --widths 4", "no cell ran"},
};

TEST_EACH(explain_says_why_it_cannot_start, COUNT_OF(refusals)) {
    const struct outcome outcome = shell("clgauge explain %s", refusals[_i][0]);
    assert_status(outcome, 2);
    assert_contains(outcome.err, refusals[_i][1]);
}

TEST(a_mistyped_flag_is_no_fault_of_the_kernel_or_the_device) {
    const json_t *results = explained("math/sqrt/f32 --widths 1 --inputs 64 --flags=-cl-mad-enabel");
    const json_t *record = find_record(results, "math/sqrt/f32", "", "-cl-mad-enabel", 1);
    assert_explanation(record, "build-error", "unexplained", "unknown");
    ck_assert(has_finding(record, "rejects these flags"));
}
