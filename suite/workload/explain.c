/* `explain` for workloads: which host model has the device's bits, and which flags give the CPU's. */
#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/explain/failure.h"
#include "harness/explain/grouping.h"
#include "suite/workload/workload.h"

/* From here on a problem is said to amplify rounding: three digits are lost to it. */
static const double ill_conditioned = 1000;

static bool matches_model(const json_t *record, unsigned model) {
    char *name = model_name(model);
    const bool matches = get_bool(json_object_get(record, "models"), name);
    free(name);
    return matches;
}

/* The matching model with the fewest liberties; MODEL_COUNT if there is none. */
static unsigned simplest_model(const json_t *record) {
    unsigned best = MODEL_COUNT;
    for (unsigned model = 0; model < MODEL_COUNT; model++)
        if (matches_model(record, model) &&
            (best == MODEL_COUNT || __builtin_popcount(model) < __builtin_popcount(best)))
            best = model;
    return best;
}

static bool becomes_plain(const json_t *subject, const json_t *changed) {
    (void)subject;
    return !has_failed(changed) && matches_model(changed, 0);
}

static void say_measurements(const json_t *subject, struct explanation *explanation) {
    const json_t *from_plain = json_object_get(subject, "from_plain");
    const int64_t differing = get_integer(from_plain, "differing");
    if (*get_string(subject, "note"))
        explanation_say(explanation, "%s", get_string(subject, "note"));
    else if (!isnan(get_number(subject, "limit_used")))
        explanation_say(explanation, "It is up to %.3g ulps from the oracle, which uses %.2g%% of the bound.",
                        get_number(subject, "max_ulp"), 100 * get_number(subject, "limit_used"));
    if (get_integer(subject, "single_launch_ns")) {
        char *time = duration_words((uint64_t)get_integer(subject, "single_launch_ns"));
        explanation_say(explanation, "It ran in slices. A single launch would have taken %s.", time);
        free(time);
    }
    char *distance = relative_words(get_number(from_plain, "max_relative"));
    if (differing && get_number(from_plain, "max_relative") > 0)
        explanation_say(explanation,
                        "It differs from the plain CPU result in %" PRId64 " of %" PRId64
                        " values, by up to %s.",
                        differing, get_integer(from_plain, "values"), distance);
    free(distance);
}

static void say_repeats(const json_t *subject, struct explanation *explanation) {
    const int runs = (int)get_integer(subject, "runs"),
              unlike = (int)get_integer(subject, "runs_unlike_first");
    if (unlike) {
        explanation_say(explanation, "%d of %d runs differed from the first.", unlike, runs);
        explanation_blame(explanation, CAUSE_NONDETERMINISTIC);
    } else {
        char *all = runs == 2 ? duplicate("Both") : format("All %d", runs);
        explanation_say(explanation, "%s runs gave the same bits, whatever the poison around the buffers.",
                        all);
        free(all);
    }
}

/* False if no model matches. */
static bool say_model(const json_t *subject, struct explanation *explanation) {
    const unsigned model = simplest_model(subject);
    if (model == MODEL_COUNT) {
        explanation_say(explanation, "No host model matches the device bit for bit.");
        return false;
    }
    const bool reordered = get_bool(subject, "order_matters") && !(model & MODEL_INDEX_ORDER);
    char *words = model_words(model);
    explanation_say(explanation, "A host model that %s%s matches the device bit for bit.", words,
                    !reordered ? ""
                    : get_bool(subject, "order_dependent")
                        ? ", and adds in the order in which the groups arrived,"
                        : ", and adds in the kernel's order,");
    free(words);
    explanation->causes |= model_causes(model);
    return true;
}

/* False if no change gives the plain result. */
static bool say_smallest_change(const struct trials *trials, const json_t *subject,
                                struct explanation *explanation) {
    trials_say_idle(trials, subject, explanation);
    const unsigned cure = trials_cure(trials, subject, becomes_plain);
    if (!cure) {
        explanation_say(explanation, "No setting, alone or with others, gives the unfused CPU result.");
        return false;
    }
    trials_say_cure(trials, subject, cure,
                    get_bool(subject, "order_matters")
                        ? "the unfused CPU result in the kernel's order bit for bit"
                        : "the plain, unfused CPU result bit for bit",
                    explanation);
    /* Where a model matches, it names the cause; a switch of the optimizer may only be a way round it. */
    if (simplest_model(subject) == MODEL_COUNT)
        explanation->causes |= change_causes(cure);
    return true;
}

static void explain_rounding(const struct trials *trials, const json_t *subject,
                             struct explanation *explanation) {
    bool accounted = say_model(subject, explanation);
    if (!matches_model(subject, 0))
        accounted |= say_smallest_change(trials, subject, explanation);
    const bool differs = get_integer(json_object_get(subject, "from_plain"), "differing") > 0;
    if (accounted && differs && get_bool(subject, "order_matters")) {
        explanation_say(explanation,
                        "A CPU loop that adds from left to right gets other bits, whatever the flags.");
        explanation_blame(explanation, CAUSE_SUMMATION_ORDER);
    }
    if (accounted && differs && get_number(subject, "condition") >= ill_conditioned)
        explanation_blame(explanation, CAUSE_ILL_CONDITIONED);
    say_repeats(subject, explanation);
    const bool within = !(get_number(subject, "limit_used") > 1) && !get_integer(subject, "wrong");
    if (!accounted) {
        explanation_blame(explanation, CAUSE_UNEXPLAINED);
        explanation_conclude(explanation, CONCLUSION_UNKNOWN, "No experiment accounts for the difference%s.",
                             within ? ", though it is within what rounding can do" : "");
    } else if (!within) {
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             "The error is beyond rounding, but under these flags no limit applies.");
    } else {
        explanation_conclude(explanation, CONCLUSION_ROUNDING, "%s",
                             explanation->causes
                                 ? "The device and the CPU are both right, and round differently."
                                 : "The device gives the plain CPU result, bit for bit.");
    }
}

static bool control_passes(const struct trials *trials, const char *control) {
    for (size_t i = 0; i < json_array_size(trials->subjects); i++)
        if (strcmp(get_string(json_array_get(trials->subjects, i), "variant"), control) == 0)
            return has_verdict(json_array_get(trials->subjects, i), VERDICT_PASS);
    return false;
}

/* A kernel that is wrong on purpose is blamed like any other: only on evidence. */
static void explain_flaw(const struct trials *trials, const json_t *subject, const struct flaw *flaw,
                         struct explanation *explanation) {
    const bool shows = get_integer(subject, "wrong") > 0;
    bool proven = !shows;
    if (shows && flaw->control) {
        proven = control_passes(trials, flaw->control);
        explanation_say(explanation, "The variant '%s' %s.", flaw->control,
                        proven ? "is right" : "does not pass");
    } else if (shows) {
        proven = say_model(subject, explanation) || say_smallest_change(trials, subject, explanation);
    }
    say_repeats(subject, explanation);
    if (shows)
        explanation_blame(explanation, proven ? flaw->cause : CAUSE_UNEXPLAINED);
    if (proven)
        explanation_conclude(explanation, CONCLUSION_KERNEL, "%s", flaw->words);
    else
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             "The kernel has a flaw, but no experiment ties these results to it.");
}

struct origin {
    const struct variant *variant;
    const struct flaw *flaw;
};

static struct origin origin_of(const json_t *subject) {
    enum type type = F32;
    const struct workload *workload = workload_of_test(get_string(subject, "test"), &type);
    const struct variant *variant = workload_variant(workload, type, get_string(subject, "variant"));
    return (struct origin){variant, workload->flaw ? workload->flaw(variant, type) : NULL};
}

static void explain_subject(const struct trials *trials, const json_t *subject,
                            struct explanation *explanation) {
    const struct origin origin = origin_of(subject);
    if (has_failed(subject)) {
        failure_explain(trials, subject, origin.variant->cooperates ? TRUST_NONE : TRUST_UNLESS_ALL_FAIL,
                        explanation);
        return;
    }
    say_measurements(subject, explanation);
    if (origin.flaw)
        explain_flaw(trials, subject, origin.flaw, explanation);
    else
        explain_rounding(trials, subject, explanation);
}

static void examine(struct trials *trials) {
    json_t *differing = json_array();
    for (size_t i = 0; i < json_array_size(trials->subjects); i++) {
        json_t *subject = json_array_get(trials->subjects, i);
        const struct flaw *flaw = origin_of(subject).flaw;
        if (!has_failed(subject) && !has_verdict(subject, VERDICT_SKIP) && !matches_model(subject, 0) &&
            !(flaw && flaw->control))
            json_array_append(differing, subject);
    }
    trials_search(trials, differing, becomes_plain, TOGGLE_COUNT);
    failures_investigate(trials);
    for (size_t i = 0; i < json_array_size(differing); i++) {
        json_t *subject = json_array_get(differing, i);
        const unsigned cure = trials_cure(trials, subject, becomes_plain);
        if (cure)
            set_owned_string(subject, "agrees_under", change_flags(trials->base, cure));
    }
    json_decref(differing);
    report_in_groups(trials, explain_subject);
}

static bool claims(const char *target, bool is_test) {
    enum type type;
    return is_test && workload_of_test(target, &type);
}

static const struct explainer workload_explainer = {.rank = 50, .claims = claims, .examine = examine};
REGISTER_EXPLAINER(workload_explainer)
