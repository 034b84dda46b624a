/* `explain` for a built-in function or operator: how far it is from the correctly rounded result, and which
 * setting, if any, closes the gap. */
#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/explain/failure.h"
#include "harness/explain/grouping.h"
#include "harness/sweep/catalog.h"

/* Of the inputs tried, and with a legal flush counted as right. */
static bool is_nearest(const json_t *record) {
    if (has_failed(record) || get_integer(record, "not_finite"))
        return false;
    return get_bool(record, "correctly_rounded") || get_number(record, "max_ulp") <= 0.5 ||
           (has_verdict(record, VERDICT_PASS) && isnan(get_number(record, "max_ulp")));
}

/* A flag that only excuses more results makes none of them better. */
static bool becomes_nearest(const json_t *subject, const json_t *changed) {
    const unsigned added =
        flags_in_force(get_string(changed, "flags")) & ~flags_in_force(get_string(subject, "flags"));
    return is_nearest(changed) && !(added & FLAG_DENORMS_ARE_ZERO) && !have_same_bits(subject, changed);
}

static void say_error(const json_t *subject, struct explanation *explanation) {
    const int64_t judged = get_integer(subject, "judged");
    if (is_nearest(subject)) {
        explanation_say(explanation, "All %" PRId64 " results are %s.", judged,
                        get_number(subject, "max_ulp") > 0 ? "correctly rounded" : "exact");
        return;
    }
    char *limit = has_verdict(subject, VERDICT_MEASURED) ? duplicate("the specification sets no limit")
                  : *get_string(subject, "limit")
                      ? format("the limit is %s", get_string(subject, "limit"))
                      : format("the limit is %g", get_number(subject, "limit_ulp"));
    explanation_say(explanation, "The worst of %" PRId64 " results is %.5g ulps from the exact one; %s.",
                    judged, get_number(subject, "max_ulp"), limit);
    free(limit);
    say_worst(subject, "where the exact result is", explanation);
    if (get_integer(subject, "not_finite"))
        explanation_say(explanation, "%" PRId64 " results have a wrong or missing NaN or infinity.",
                        get_integer(subject, "not_finite"));
}

/* Returns what is to blame: the relaxing flags, if the error falls without them. */
static unsigned say_effects(const struct trials *trials, const json_t *subject,
                            struct explanation *explanation) {
    unsigned causes = 0;
    for (enum toggle toggle = 0; toggle < TOGGLE_COUNT; toggle++) {
        const json_t *changed =
            trials->available & TOGGLE_BIT(toggle) ? trials_under(trials, subject, TOGGLE_BIT(toggle)) : NULL;
        if (!changed || has_failed(changed) || have_same_bits(subject, changed))
            continue;
        char *words = change_words(trials->base, TOGGLE_BIT(toggle));
        explanation_say(explanation, "After %s some results change, and the worst error is %.5g ulps.", words,
                        get_number(changed, "max_ulp"));
        free(words);
        if (toggle == TOGGLE_RELAXED && get_number(changed, "max_ulp") < get_number(subject, "max_ulp"))
            causes |= change_causes(TOGGLE_BIT(toggle));
    }
    return causes;
}

static void explain_gap(const struct trials *trials, const json_t *subject, struct explanation *explanation) {
    trials_say_idle(trials, subject, explanation);
    const unsigned cure = trials_cure(trials, subject, becomes_nearest);
    if (cure) {
        trials_say_cure(trials, subject, cure, "correctly rounded results", explanation);
        explanation->causes |= change_causes(cure);
        return;
    }
    explanation->causes |= say_effects(trials, subject, explanation);
    explanation_say(explanation, "No setting makes it correctly rounded. The kernel is "
                                 "this one operation, so the error is the driver's own.");
    explanation_blame(explanation, CAUSE_BUILTIN_ACCURACY);
}

/* The judge measures a flushed result from the flushed answer, so no error tells of it. */
static void explain_flushing(const struct trials *trials, const json_t *subject,
                             const struct sweep_test *test, struct explanation *explanation) {
    const unsigned flags = flags_in_force(trials->base), change = TOGGLE_BIT(TOGGLE_DENORMALS);
    if (!type_info[test->type].is_float ||
        !(test->function->always_flushes || device_may_flush(trials->device, test->type, flags)))
        return;
    const bool asked =
        (trials->available & change) && (flags & FLAG_DENORMS_ARE_ZERO) && !(flags & FLAG_UNSAFE_MATH);
    const json_t *unflushed = asked ? trials_under(trials, subject, change) : NULL;
    if (!unflushed || has_failed(unflushed)) {
        explanation_say(explanation,
                        "Subnormals may be flushed to zero here, which is not counted as an error. "
                        "'clgauge run probe' tells whether they are.");
    } else if (!have_same_bits(subject, unflushed)) {
        explanation_say(explanation,
                        "Some results change without -cl-denorms-are-zero: subnormals are flushed.");
        explanation_blame(explanation, CAUSE_DENORMALS);
    }
}

static void conclude(const json_t *subject, bool steady, struct explanation *explanation) {
    if (!steady)
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             "The same inputs gave other results: try 'clgauge stress'.");
    else if (is_nearest(subject))
        explanation_conclude(explanation, CONCLUSION_ROUNDING,
                             "On these inputs the device is as close as the type allows.");
    else if (has_verdict(subject, VERDICT_PASS))
        explanation_conclude(explanation, CONCLUSION_ROUNDING,
                             "The specification allows this error, so a CPU may well give other bits.");
    else
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             "Without a limit, the result is neither right nor wrong.");
}

static void explain_subject(const struct trials *trials, const json_t *subject,
                            struct explanation *explanation) {
    if (has_failed(subject)) {
        failure_explain(trials, subject, TRUST_FULL, explanation);
        return;
    }
    say_error(subject, explanation);
    if (*get_string(subject, "note"))
        explanation_say(explanation, "%s", get_string(subject, "note"));
    if (!is_nearest(subject))
        explain_gap(trials, subject, explanation);
    explain_flushing(trials, subject, sweep_test_named(trials->test, NULL), explanation);
    conclude(subject, trials_say_repeat(trials, subject, explanation), explanation);
}

static void examine(struct trials *trials) {
    json_t *open = json_array();
    for (size_t i = 0; i < json_array_size(trials->subjects); i++) {
        json_t *subject = json_array_get(trials->subjects, i);
        if (has_result(subject) && !has_failed(subject) && !is_nearest(subject))
            json_array_append(open, subject);
    }
    trials_repeat(trials);
    trials_search(trials, open, becomes_nearest, 1);
    json_decref(open);
    const unsigned flushing = trials->available & TOGGLE_BIT(TOGGLE_DENORMALS);
    if (flushing && (flags_in_force(trials->base) & FLAG_DENORMS_ARE_ZERO))
        trials_try(trials, flushing);
    failures_investigate(trials);
    report_in_groups(trials, explain_subject);
}

static bool claims(const char *target, bool is_test) {
    return is_test && sweep_test_named(target, NULL);
}

static const struct explainer builtin_explainer = {.rank = 60, .claims = claims, .examine = examine};
REGISTER_EXPLAINER(builtin_explainer)
