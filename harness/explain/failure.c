#include "harness/explain/failure.h"

#include <string.h>

#include "harness/base/memory.h"

/* The same wrong bits under a flag that excuses them count too: they name the liberty that was taken. */
static bool stops_failing(const json_t *subject, const json_t *changed) {
    return has_verdict(changed, VERDICT_PASS) || (!has_failed(changed) && !have_same_bits(subject, changed));
}

void failures_investigate(struct trials *trials) {
    json_t *failing = json_array(), *worth_toggling = json_array();
    for (size_t i = 0; i < json_array_size(trials->subjects); i++) {
        json_t *subject = json_array_get(trials->subjects, i);
        if (!has_failed(subject))
            continue;
        json_array_append(failing, subject);
        /* Each run of a hanging cell costs a whole deadline, so one stands for them all. */
        const json_t *last = json_array_get(worth_toggling, json_array_size(worth_toggling) - 1);
        if (!has_verdict(subject, VERDICT_TIMEOUT) || !has_verdict(last, VERDICT_TIMEOUT))
            json_array_append(worth_toggling, subject);
    }
    trials_search(trials, worth_toggling, stops_failing, 1);
    trials_call_witnesses(trials, failing);
    json_decref(failing);
    json_decref(worth_toggling);
}

/* On other platforms only: the same compiler may well have the same fault. */
static bool fails_elsewhere(const struct trials *trials, const json_t *subject) {
    const struct session *session = trials->inquiry->session;
    for (size_t d = 0; d < session->device_count; d++) {
        const struct device *device = &session->devices[d];
        const json_t *record = trials_witness(trials, subject, device->id);
        if (record && has_failed(record) && strcmp(device->platform, trials->device->platform) != 0)
            return true;
    }
    return false;
}

struct testimony {
    size_t passing;
    bool failing;
};

static struct testimony hear_witnesses(const struct trials *trials, const json_t *subject,
                                       struct explanation *explanation) {
    const struct session *session = trials->inquiry->session;
    struct testimony testimony = {.failing = fails_elsewhere(trials, subject)};
    struct strings words = {0};
    for (size_t d = 0; d < session->device_count; d++) {
        const struct device *device = &session->devices[d];
        const json_t *record = trials_witness(trials, subject, device->id);
        if (!record)
            continue;
        testimony.passing += has_verdict(record, VERDICT_PASS);
        strings_adopt(&words, format("%s%s on device %d (%s)", get_string(record, "verdict"),
                                     have_same_bits(subject, record) ? " with the same bits" : "", device->id,
                                     device->platform));
    }
    char *list = strings_join(&words, "; ");
    if (words.count)
        explanation_say(explanation, "The same cell elsewhere: %s.", list);
    else
        explanation_say(explanation, "There is no other device to compare with.");
    free(list);
    strings_free(&words);
    return testimony;
}

/* A faulty kernel may get one problem right by luck, on one device. */
static bool any_variant_fails_elsewhere(const struct trials *trials) {
    for (size_t i = 0; i < json_array_size(trials->subjects); i++)
        if (fails_elsewhere(trials, json_array_get(trials->subjects, i)))
            return true;
    return false;
}

/* Why a failure may say nothing about the kernel or the device; NULL if it does. */
static const char *doubt_about(const json_t *subject, struct testimony others) {
    if (strstr(get_string(subject, "reason"), "CL_INVALID_BUILD_OPTIONS"))
        return "The driver rejects these flags, so nothing ran. Check their spelling.";
    if (has_verdict(subject, VERDICT_TIMEOUT) && others.failing && !others.passing)
        return "No device gave a result. If the deadline is too short, raise --timeout; if not, the kernel "
               "hangs.";
    return NULL;
}

void say_worst(const json_t *subject, const char *before_want, struct explanation *explanation) {
    const json_t *worst = json_object_get(subject, "worst"), *arguments = json_object_get(worst, "args");
    struct text inputs = {0};
    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (json_is_string(json_array_get(arguments, i)))
            text_add(&inputs, "%s%s", inputs.length ? ", " : "",
                     json_string_value(json_array_get(arguments, i)));
    if (inputs.length && *get_string(worst, "where"))
        text_add(&inputs, " (%s)", get_string(worst, "where"));
    if (inputs.length)
        explanation_say(explanation, "For %s it gives %s, %s %s.", inputs.data, get_string(worst, "got"),
                        before_want, get_string(worst, "want"));
    free(inputs.data);
}

static unsigned say_cure(const struct trials *trials, const json_t *subject,
                         struct explanation *explanation) {
    const unsigned cure = trials_cure(trials, subject, stops_failing);
    if (cure) {
        char *words = change_words(trials->base, cure);
        explanation_say(explanation, "It stops failing after %s%s.", words,
                        have_same_bits(subject, trials_under(trials, subject, cure))
                            ? ", which changes no bit but excuses the result"
                            : "");
        free(words);
    } else if (trials_under(trials, subject, TOGGLE_BIT(TOGGLE_OPTIMIZER))) {
        explanation_say(explanation,
                        "It fails under every setting that was switched, the optimizer among them.");
    }
    return cure;
}

void failure_explain(const struct trials *trials, const json_t *subject, enum trust trust,
                     struct explanation *explanation) {
    explanation_say(explanation, "The verdict is %s: %s.", get_string(subject, "verdict"),
                    get_string(subject, "reason"));
    say_worst(subject, "and should give", explanation);
    trials_say_repeat(trials, subject, explanation);
    explanation->causes |= causes_from_json(json_object_get(subject, "causes"));
    /* What comes and goes by itself may seem cured by any setting. */
    const unsigned cure =
        explanation->causes & CAUSE_BIT(CAUSE_NONDETERMINISTIC) ? 0 : say_cure(trials, subject, explanation);
    const struct testimony others = hear_witnesses(trials, subject, explanation);
    explanation->causes |= change_causes(cure);
    const bool memory_fault = explanation->causes & MEMORY_FAULTS;
    const bool alone = (others.passing > 0 || (cure && !memory_fault)) && !others.failing &&
                       (trust == TRUST_FULL || !any_variant_fails_elsewhere(trials));
    const char *doubt = doubt_about(subject, others);
    const bool forbidden = trust == TRUST_FULL && has_verdict(subject, VERDICT_FAIL);
    if (!explanation->causes)
        explanation_blame(explanation, !forbidden ? CAUSE_UNEXPLAINED
                                       : strstr(get_string(subject, "reason"), "not written")
                                           ? CAUSE_UNWRITTEN_OUTPUT
                                           : CAUSE_BUILTIN_ACCURACY);

    if (doubt)
        explanation_conclude(explanation, CONCLUSION_UNKNOWN, "%s", doubt);
    else if (forbidden)
        explanation_conclude(explanation, CONCLUSION_DEVICE,
                             "The specification does not allow this result. 'clgauge repro' writes a "
                             "program to send to the vendor.");
    else if (memory_fault && !others.passing && !cure)
        explanation_conclude(explanation, CONCLUSION_KERNEL,
                             "This is no rounding: the kernel does not keep to its buffers.");
    else if (trust != TRUST_FULL && others.failing && !others.passing)
        explanation_conclude(explanation, CONCLUSION_KERNEL,
                             "This is no rounding, and other vendors' drivers fail too: look at the kernel.");
    else if (alone && trust != TRUST_NONE)
        explanation_conclude(explanation, CONCLUSION_DEVICE,
                             "This is no rounding, and the same kernel is right %s.",
                             others.passing ? "on another device" : "when compiled otherwise");
    else
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             alone ? "This is no rounding. The driver may be at fault, but a race in the "
                                     "kernel would look the same."
                                   : "This is no rounding, but the experiments do not tell the kernel from "
                                     "the device.");
}
