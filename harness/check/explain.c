/* clgauge explain FILE.cl: sorts each test into faults, differences and nothing to explain. */
#include <string.h>
#include <sys/stat.h>

#include "harness/base/memory.h"
#include "harness/check/operands.h"
#include "harness/check/subject.h"

char *whose_sample(const struct subject *subject, struct sample sample) {
    const struct device *device =
        &subject->lab->inquiry->session->devices[get_integer(sample.record, "device")];
    return format("device %d (%s)", device->id, device->platform);
}

static bool is_sound(struct sample sample) {
    return (sample_ran(sample) || sample_holds(sample)) && !sample_faults(sample);
}

static bool optimizer_is_to_blame(const struct subject *subject) {
    if (flags_in_force(subject->lab->base) & FLAG_OPT_DISABLE)
        return false;
    char *flags = format("%s -cl-opt-disable", subject->lab->base);
    bool cured = sample_holds(lab_run(subject->lab, subject->place, subject->device, flags, 0));
    free(flags);
    explanation_say(subject->explanation, "With -cl-opt-disable it %s.",
                    cured ? "is right" : "still goes wrong");
    if (cured)
        explanation_blame(subject->explanation, CAUSE_OPTIMIZER);
    return cured;
}

/* An overrun, an unset output, or a kernel that did not build or did not end: does another driver agree? */
static void explain_fault(const struct subject *subject) {
    struct explanation *explanation = subject->explanation;
    const struct sample base = subject->base,
                        other = lab_witness(subject->lab, subject->place, subject->device);
    const bool has_witness = other.record != NULL;
    const bool is_plain_bug = sample_faults(base) || sample_is(base, VERDICT_BUILD_ERROR);
    if (has_witness) {
        char *whose = whose_sample(subject, other);
        explanation_say(explanation, "On another driver, %s, %s%s.", whose,
                        is_sound(other) ? "that does not happen" : "it fails too: ",
                        is_sound(other) ? "" : get_string(other.record, "reason"));
        explanation->causes |= sample_faults(other);
        free(whose);
    }
    if (has_witness ? !is_sound(other) : is_plain_bug) {
        explanation_conclude(
            explanation, CONCLUSION_KERNEL, "This is a bug in the kernel%s.",
            sample_is(base, VERDICT_BUILD_ERROR) ? "" : ", or its header has the wrong sizes or data");
    } else if (optimizer_is_to_blame(subject) || (has_witness && !is_plain_bug)) {
        explanation_conclude(explanation, CONCLUSION_DEVICE,
                             "This device disagrees with %s beyond rounding. Unless the kernel has undefined "
                             "behaviour, that is a fault of the driver or the device.",
                             has_witness ? "the others" : "its own unoptimized run");
    } else {
        explanation_conclude(
            explanation, CONCLUSION_UNKNOWN, "%s",
            has_witness ? "The kernel may rely on something that only some devices give, such as an "
                          "extension or a work-group size."
                        : "The kernel or the driver may be at fault; a second vendor's driver would tell.");
    }
    if (!explanation->causes && explanation->conclusion != CONCLUSION_KERNEL)
        explanation_blame(explanation, CAUSE_UNEXPLAINED);
}

static void say_output(struct explanation *explanation, const json_t *output) {
    const char *name = get_string(output, "name");
    const char *whose =
        strcmp(get_string(output, "against"), "oracle") == 0 ? "the oracle" : "its expected values";
    if (!json_object_get(output, "max_ulp") ||
        get_integer(output, "differing") == get_integer(output, "not_finite"))
        return;
    char *worst = short_number(get_number(output, "max_ulp")),
         *median = short_number(get_number(output, "median_ulp"));
    explanation_say(explanation,
                    "Argument %d%s%s%s is up to %s ulps from %s (at index %zu; median %s), %.2g normwise.",
                    (int)get_integer(output, "arg"), *name ? " (" : "", name, *name ? ")" : "", worst, whose,
                    (size_t)get_integer(output, "worst_index"), median, get_number(output, "normwise"));
    free(worst);
    free(median);
}

static void say_result(const struct subject *subject) {
    struct explanation *explanation = subject->explanation;
    const json_t *record = subject->base.record, *outputs = json_object_get(record, "outputs");
    const json_t *oracle = json_object_get(record, "oracle");
    const char *reason =
        *get_string(record, "reason") ? get_string(record, "reason") : get_string(record, "licensed");
    explanation->causes = causes_from_json(json_object_get(record, "causes"));
    explanation_say(explanation, "The verdict is %s%s%s.", get_string(record, "verdict"), *reason ? ": " : "",
                    reason);
    for (size_t i = 0; i < json_array_size(outputs) && !sample_faults(subject->base); i++)
        say_output(explanation, json_array_get(outputs, i));
    if (oracle)
        explanation_say(explanation, "The oracle ran on device %d (%s).%s",
                        (int)get_integer(oracle, "device"), get_string(oracle, "platform"),
                        strcmp(get_string(oracle, "method"), "strict") == 0
                            ? " The kernel is in double or integers already, so that is a strict IEEE run, "
                              "not an exact answer."
                            : "");
    if (*get_string(record, "first_divergence"))
        explanation_say(explanation, "The first stage that diverges is \"%s\".",
                        get_string(record, "first_divergence"));
    if (explanation->causes & CAUSE_BIT(CAUSE_NONDETERMINISTIC))
        explanation_say(explanation, "The results change from run to run.");
}

/* `estimate` is made when the first device needs it. */
static void explain_subject(const struct subject *subject, struct estimate *estimate) {
    const struct sample base = subject->base;
    struct explanation *explanation = subject->explanation;
    say_result(subject);
    const bool exact = sample_holds(base) && sample_most(base, "differing") == 0 && !explanation->causes;
    if (strstr(get_string(base.record, "reason"), ORACLE_VARIES)) {
        explanation_blame(explanation, CAUSE_NONDETERMINISTIC);
        explanation_conclude(explanation, CONCLUSION_KERNEL,
                             "This is a bug in the kernel: its results depend on the order in which "
                             "work-items run, in double too.");
    } else if (sample_is(base, VERDICT_ERROR) ||
               (sample_is(base, VERDICT_FAIL) && !get_integer(base.record, "failures") &&
                !sample_faults(base))) {
        explanation_conclude(explanation, CONCLUSION_UNKNOWN,
                             "There is no difference to explain until that is mended.");
    } else if (exact || json_object_get(base.record, "expected_failure")) {
        explanation_conclude(explanation, CONCLUSION_ROUNDING,
                             "The result is as expected: there is nothing to explain.");
    } else if (!is_sound(base)) {
        explain_fault(subject);
    } else {
        if (!estimate->envelopes)
            *estimate = estimate_rounding(subject->lab, subject->place);
        explain_difference(subject, estimate);
    }
    /* Without a tolerance this result is the measure of the others, which a wrong one cannot be. */
    const bool misleads = explanation->conclusion != CONCLUSION_ROUNDING && sample_holds(base);
    if (sample_ran(base) && is_sound(base) && !sample_is(base, VERDICT_ERROR) && !misleads)
        name_fastest(subject);
}

static void explain_test(struct lab *lab, size_t place) {
    struct inquiry *inquiry = lab->inquiry;
    struct estimate estimate = {0};
    for (size_t d = 0; d < inquiry->session->device_count && !inquiry->interrupted; d++) {
        if (!inquiry->session->selected[d])
            continue;
        const struct device *device = &inquiry->session->devices[d];
        struct explanation explanation = {0};
        const struct subject subject = {lab, place, device, lab_base(lab, place, device), &explanation};
        json_t *record = subject.base.record;
        if (sample_is(subject.base, VERDICT_SKIP))
            explanation_conclude(&explanation, CONCLUSION_UNKNOWN, "Skipped: %s.",
                                 get_string(record, "reason"));
        else
            explain_subject(&subject, &estimate);
        if (!inquiry->interrupted)
            inquiry_report(inquiry, record, &explanation);
        explanation_free(&explanation);
    }
    estimate_free(&estimate);
}

static bool explain_under(struct inquiry *inquiry, const char *path, const char *base, struct error *error) {
    struct request request = {0};
    strings_add(&request.flag_sets, base);
    struct user_case user_case;
    bool ok = user_case_open(&user_case, path, &request, error) &&
              (user_case.program.file.has_header || offer_header(&user_case.program, error));
    if (ok && (inquiry->oracle || user_case_uses_oracle(&user_case)) &&
        !oracle_device(inquiry->session, inquiry->oracle, error))
        ok = fail(error, "%s: %s", path, error->text);
    if (ok) {
        struct lab lab;
        lab_open(&lab, inquiry, &user_case, base);
        for (size_t t = 0; t < larger(user_case.program.file.test_count, 1); t++)
            explain_test(&lab, t);
        lab_close(&lab);
    }
    user_case_close(&user_case);
    request_free(&request);
    return ok;
}

static bool explain_file(struct inquiry *inquiry, const char *path, struct error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < inquiry->flag_sets.count && !inquiry->interrupted; i++)
        ok = explain_under(inquiry, path, inquiry->flag_sets.items[i], error);
    return ok;
}

static bool claims(const char *target, bool is_test) {
    struct stat status;
    return !is_test && (ends_with(target, ".cl") || ends_with(target, ".program_test") ||
                        (strchr(target, '.') && stat(target, &status) == 0 && S_ISREG(status.st_mode)));
}

static const struct explainer case_explainer = {.rank = 10, .claims = claims, .explain = explain_file};
REGISTER_EXPLAINER(case_explainer)
