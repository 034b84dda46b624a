/* What the compiler's settings do to a case's results, and to its time. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/subject.h"
#include "harness/explain/toggles.h"

struct toggler {
    const struct subject *subject;
    char *base; /* with the file's own relaxing options, so that they can be switched too */
};

static char *base_with_licences(const struct lab *lab) {
    const char *own = lab->user_case->program.file.build_options;
    struct strings options = flags_split(own ? own : "");
    struct text set = {0};
    text_add(&set, "%s", lab->base);
    for (size_t i = 0; i < options.count; i++)
        if (flags_in_force(options.items[i]) & (LICENCES | FLAG_MAD_ENABLE))
            text_add(&set, " %s", options.items[i]);
    char *tidy = flags_tidy(set.data);
    free(set.data);
    strings_free(&options);
    return tidy;
}

static struct sample run_changed(const struct toggler *toggler, unsigned change, unsigned how) {
    const struct subject *subject = toggler->subject;
    if (change == 0)
        return subject->base;
    char *flags = change_flags(toggler->base, change);
    struct sample sample = lab_run(subject->lab, subject->place, subject->device, flags, how | RUN_STRICT);
    free(flags);
    return sample;
}

/* The toggles that change any bit when switched alone. */
static unsigned effective_toggles(const struct toggler *toggler, unsigned available) {
    const struct subject *subject = toggler->subject;
    struct strings sets = {0};
    for (enum toggle toggle = 0; toggle < TOGGLE_COUNT; toggle++)
        if (available & TOGGLE_BIT(toggle))
            strings_adopt(&sets, change_flags(toggler->base, TOGGLE_BIT(toggle)));
    lab_prepare(subject->lab, subject->place, subject->device, &sets, RUN_STRICT);
    strings_free(&sets);
    unsigned effective = 0;
    for (enum toggle toggle = 0; toggle < TOGGLE_COUNT; toggle++) {
        struct sample changed = run_changed(toggler, available & TOGGLE_BIT(toggle), 0);
        effective |= sample_ran(changed) && !samples_agree(changed, subject->base) ? TOGGLE_BIT(toggle) : 0;
    }
    return effective;
}

static void say_effects(const struct toggler *toggler, unsigned toggles, const char *lead) {
    struct strings parts = {0};
    for (enum toggle toggle = 0; toggle < TOGGLE_COUNT; toggle++)
        if (toggles & TOGGLE_BIT(toggle))
            strings_adopt(&parts, change_words(toggler->base, TOGGLE_BIT(toggle)));
    char *list = strings_join(&parts, "; ");
    if (parts.count)
        explanation_say(toggler->subject->explanation, "%s: %s.", lead, list);
    free(list);
    strings_free(&parts);
}

/* The smallest change that gives the plain result; 0 if there is none. */
static unsigned find_cure(const struct toggler *toggler, unsigned candidates, struct sample plain) {
    unsigned changes[CHANGE_COUNT];
    const size_t count = changes_by_size(candidates, changes);
    for (size_t i = 1; i < count; i++)
        if (samples_agree(run_changed(toggler, changes[i], 0), plain))
            return changes[i];
    return 0;
}

static void say_cure(const struct toggler *toggler, unsigned cure) {
    const struct subject *subject = toggler->subject;
    const json_t *cured = run_changed(toggler, cure, 0).record;
    char *words = change_words(toggler->base, cure);
    char *cost = cost_words((uint64_t)get_integer(cured, "kernel_ns"),
                            (uint64_t)get_integer(subject->base.record, "kernel_ns"));
    explanation_say(subject->explanation,
                    "The smallest change that gives the plain CPU result bit for bit is %s. It takes %s.",
                    words, cost);
    set_string(subject->base.record, "plain_flags", get_string(cured, "flags"));
    subject->explanation->causes |= change_causes(cure);
    free(words);
    free(cost);
}

/* The toggles that lead towards the source's own arithmetic, not away from it. */
static unsigned stricter_toggles(const char *base, unsigned available) {
    struct strings given = flags_split(base);
    unsigned toggles = TOGGLE_BIT(TOGGLE_RELAXED);
    toggles |= strings_contain(&given, "contract-off") ? 0 : TOGGLE_BIT(TOGGLE_CONTRACTION);
    toggles |= flags_in_force(base) & FLAG_ROUNDED_DIVIDE_SQRT ? 0 : TOGGLE_BIT(TOGGLE_DIVIDE_SQRT);
    toggles |= strings_contain(&given, "-cl-denorms-are-zero") ? TOGGLE_BIT(TOGGLE_DENORMALS) : 0;
    strings_free(&given);
    return toggles & available;
}

struct toggling toggle_settings(const struct subject *subject, struct sample plain) {
    struct toggling found = {.matched = samples_agree(subject->base, plain), .strict = subject->base};
    if (found.matched) {
        explanation_say(
            subject->explanation,
            "The result is bit for bit the plain CPU one, in which every operation is rounded as written%s.",
            subject->device == subject->lab->oracle ? " (this device's own, unoptimized)" : "");
        return found;
    }
    const struct toggler toggler = {subject, base_with_licences(subject->lab)};
    const unsigned available = toggles_available(subject->device, F32, toggler.base);
    const unsigned stricter = stricter_toggles(toggler.base, available);
    const unsigned effective = effective_toggles(&toggler, available);
    /* Under a relaxing flag, the others may show their effect only once it is gone. */
    const unsigned candidates = effective | (available & TOGGLE_BIT(TOGGLE_RELAXED) ? stricter : 0);
    const unsigned cure = sample_ran(plain) ? find_cure(&toggler, candidates, plain) : 0;
    if (cure) {
        say_cure(&toggler, cure);
    } else {
        if (sample_ran(plain))
            explanation_say(subject->explanation, "No setting gives the plain CPU result bit for bit.");
        say_effects(&toggler, effective, "Each of these changes the result");
        subject->explanation->causes |= change_causes(effective & stricter);
    }
    say_effects(&toggler, available & ~effective & ~cure, "None of these alone changes a bit");
    found.matched = cure != 0;
    found.needs_no_optimizer = cure & TOGGLE_BIT(TOGGLE_OPTIMIZER);
    struct sample strict = run_changed(&toggler, candidates & stricter, RUN_KEPT);
    found.strict = sample_ran(strict) ? strict : subject->base;
    free(toggler.base);
    return found;
}

static bool is_acceptable(const struct subject *subject, struct sample sample) {
    if (sample_is(subject->base, VERDICT_MEASURED) && sample_holds(subject->base))
        return sample_holds(sample) &&
               sample_most(sample, "not_finite") <= sample_most(subject->base, "not_finite") &&
               sample_most(sample, "normwise") <= 2 * sample_most(subject->base, "normwise");
    return sample_holds(sample);
}

static struct strings candidate_sets(const struct lab *lab) {
    const struct request plain = {.settings = lab->inquiry->request->settings};
    struct strings defaults = request_flag_sets(&plain, FLAG_ANY), sets = {0};
    flag_sets_add(&defaults, "contract-off");
    flag_sets_add(&sets, lab->base);
    for (size_t i = 0; i < defaults.count; i++) {
        char *set = format("%s %s", lab->defining, defaults.items[i]);
        flag_sets_add(&sets, set);
        free(set);
    }
    strings_free(&defaults);
    return sets;
}

/* Timings wander: a later set has to be a tenth faster to win, and by more than a launch's own jitter. */
static bool is_faster(struct sample a, struct sample b) {
    enum { JITTER_NS = 20000 };
    return (double)get_integer(a.record, "kernel_ns") * 1.1 + JITTER_NS <
           (double)get_integer(b.record, "kernel_ns");
}

void name_fastest(const struct subject *subject) {
    struct strings sets = candidate_sets(subject->lab);
    struct sample fastest = {0};
    lab_prepare(subject->lab, subject->place, subject->device, &sets, 0);
    for (size_t i = 0; i < sets.count; i++) {
        struct sample sample = lab_run(subject->lab, subject->place, subject->device, sets.items[i], 0);
        if (is_acceptable(subject, sample) && (!fastest.record || is_faster(sample, fastest)))
            fastest = sample;
    }
    const char *flags = get_string(fastest.record, "flags");
    const bool unlimited = sample_is(subject->base, VERDICT_MEASURED) && sample_holds(subject->base);
    const uint64_t nanoseconds = (uint64_t)get_integer(fastest.record, "kernel_ns");
    char *time = nanoseconds ? duration_words(nanoseconds) : duplicate("the driver gives no times");
    if (fastest.record) {
        explanation_say(subject->explanation, "%s, the fastest of %zu flag sets is %s (%s).",
                        unlimited ? "No tolerance is set. Within twice this error" : "Within the tolerance",
                        sets.count, *flags ? flags : "'none'", time);
        set_string(subject->base.record, "fastest_flags", flags);
    } else {
        explanation_say(subject->explanation, "None of %zu flag sets stays within the tolerance.",
                        sets.count);
    }
    free(time);
    strings_free(&sets);
}
