/* `explain` for a test that has no explainer of its own, such as a probe: it knows only the record. */
#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/explain/failure.h"
#include "harness/explain/grouping.h"

static bool looks_different(const json_t *subject, const json_t *changed) {
    return has_result(changed) &&
           strcmp(get_string(subject, "observed"), get_string(changed, "observed")) != 0;
}

static void say_observation(const struct trials *trials, const json_t *subject,
                            struct explanation *explanation) {
    explanation_say(explanation, "Observed: %s. Allowed: %s.", get_string(subject, "observed"),
                    get_string(subject, "claimed"));
    const unsigned change = trials_cure(trials, subject, looks_different);
    if (!change) {
        explanation_say(explanation, "No setting changes what is observed.");
        return;
    }
    const json_t *changed = trials_under(trials, subject, change);
    /* A liberty is a cause if the change withdraws it, and not if the change grants it. */
    if (has_verdict(subject, VERDICT_MEASURED) && has_verdict(changed, VERDICT_PASS))
        explanation->causes |= change_causes(change);
    char *goal = format("'%s'", get_string(changed, "observed"));
    trials_say_cure(trials, subject, change, goal, explanation);
    free(goal);
}

static void explain_subject(const struct trials *trials, const json_t *subject,
                            struct explanation *explanation) {
    if (has_failed(subject)) {
        failure_explain(trials, subject, TRUST_UNLESS_ALL_FAIL, explanation);
        return;
    }
    if (*get_string(subject, "observed"))
        say_observation(trials, subject, explanation);
    else if (has_verdict(subject, VERDICT_PASS))
        explanation_say(explanation, "All %" PRId64 " results are right.", get_integer(subject, "inputs"));
    if (!trials_say_repeat(trials, subject, explanation))
        explanation_conclude(explanation, CONCLUSION_UNKNOWN, "The same inputs gave other results.");
    else if (has_verdict(subject, VERDICT_PASS))
        explanation_conclude(explanation, CONCLUSION_ROUNDING,
                             "The test passes: there is no fault to explain.");
    else if (explanation->causes)
        explanation_conclude(explanation, CONCLUSION_ROUNDING,
                             "Under these flags the specification allows it.");
    else
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             "The specification leaves this open, so it is neither right nor wrong.");
}

static void examine(struct trials *trials) {
    json_t *observations = json_array();
    for (size_t i = 0; i < json_array_size(trials->subjects); i++) {
        json_t *subject = json_array_get(trials->subjects, i);
        if (!has_failed(subject) && *get_string(subject, "observed"))
            json_array_append(observations, subject);
    }
    trials_repeat(trials);
    trials_search(trials, observations, looks_different, 1);
    json_decref(observations);
    failures_investigate(trials);
    report_in_groups(trials, explain_subject);
}

static bool claims(const char *target, bool is_test) {
    (void)target;
    return is_test;
}

static const struct explainer fallback_explainer = {.rank = 100, .claims = claims, .examine = examine};
REGISTER_EXPLAINER(fallback_explainer)
