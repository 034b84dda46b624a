/* Experiments that change the compiler's settings: what they do to a result, and to its time. */
#include <string.h>

#include "harness/explain/experiments.h"

char *duration_words(uint64_t nanoseconds) {
    static const char *const units[] = {"ns", "us", "ms", "s"};
    double value = (double)nanoseconds;
    size_t unit = 0;
    for (; value >= 999.5 && unit + 1 < COUNT_OF(units); unit++)
        value /= 1000;
    return format("%.*f %s", value < 9.95 ? 1 : 0, value, units[unit]);
}

static char *cost_words(uint64_t changed_ns, uint64_t base_ns) {
    enum { SHORTEST_COMPARED_NS = 100000 }; /* below this a kernel's time is mostly noise */
    if (!changed_ns || !base_ns)
        return duplicate("");
    char *changed = duration_words(changed_ns), *base = duration_words(base_ns);
    char *words = larger(changed_ns, base_ns) < SHORTEST_COMPARED_NS
                      ? format(" It takes %s against %s, which is too short to compare.", changed, base)
                      : format(" It takes %.2f times the kernel time (%s against %s).",
                               (double)changed_ns / (double)base_ns, changed, base);
    free(changed);
    free(base);
    return words;
}

static const struct record *switched(struct subject *subject, unsigned switches) {
    return record_under(subject, (struct launch_change){.switches = switches});
}

static void say_each(struct subject *subject, unsigned switches, const char *lead) {
    struct strings parts = {0};
    for (unsigned one = 1; one < SWITCH_END; one <<= 1)
        if (switches & one)
            strings_adopt(&parts, switched_words(subject->target->switchable, one));
    char *list = strings_join(&parts, "; ");
    if (parts.count)
        evidence_say(&subject->evidence, "%s: %s.", lead, list);
    free(list);
    strings_free(&parts);
}

static bool is_same_outcome(const struct record *a, const struct record *b) {
    return strcmp(a->digest, b->digest) == 0 && strcmp(a->observed, b->observed) == 0 &&
           meets_limits(a) == meets_limits(b);
}

unsigned fewest_switches(struct subject *subject, struct settings_goal goal, unsigned candidates) {
    unsigned cure = 0;
    for (int size = 1; size <= __builtin_popcount(candidates) && !cure && !subject->is_waiting; size++) {
        for (unsigned switches = 1; switches < SWITCH_END && !cure; switches++) {
            const bool is_due = !(switches & ~candidates) && __builtin_popcount(switches) == size;
            const struct record *changed = is_due ? switched(subject, switches) : NULL;
            cure = changed && goal.is_met(subject, changed) ? switches : 0;
        }
    }
    return cure;
}

struct settings_found search_settings(struct subject *subject, struct settings_goal goal) {
    const char *base = subject->target->switchable;
    const struct record *own = subject->record;
    const unsigned available =
        switches_available(subject->device, subject->target->type, base) & ~goal.excluded;
    unsigned idle = 0, changing = 0;
    for (unsigned one = 1; one < SWITCH_END; one <<= 1) {
        const struct record *changed = available & one ? switched(subject, one) : NULL;
        if (changed && is_same_outcome(own, changed))
            idle |= one;
        else if (changed)
            changing |= one;
    }
    /* Under a relaxing flag, the others may show their effect only once it is gone. */
    const unsigned masked = available & SWITCH_RELAXED ? available & switches_towards_source(base) : 0;
    struct settings_found found = {fewest_switches(subject, goal, changing | masked), NULL,
                                   changing | masked};
    subject->effective_switches = found.effective;
    say_each(subject, idle & ~found.cure,
             *own->digest ? "Tried, and every bit stays as it is" : "Tried, and the outcome stays as it is");
    if (!found.cure) {
        say_each(subject, changing, "Tried, and the result changes");
        evidence_say(&subject->evidence, "No setting gives %s.", goal.words);
        return found;
    }
    found.cured = switched(subject, found.cure);
    char *words = switched_words(base, found.cure),
         *cost = cost_words(found.cured->kernel_ns, own->kernel_ns);
    evidence_say(&subject->evidence, "The smallest change that gives %s is %s.%s", goal.words, words, cost);
    free(words);
    free(cost);
    return found;
}

/* The same wrong bits pass under a flag that excuses them, which names the liberty that was taken. */
static bool ends_failure(struct subject *subject, const struct record *changed) {
    return changed->verdict == VERDICT_PASS ||
           (meets_limits(changed) && !have_same_bits(subject->record, changed));
}

/* Each run of a hanging cell costs a whole deadline, so the first stands for them all. */
static bool hangs_like_an_earlier(const struct subject *subject) {
    for (const struct subject *earlier = subject->target->subjects; earlier < subject; earlier++)
        if (earlier->device == subject->device && earlier->evidence.has[FACT_TIMEOUT])
            return subject->evidence.has[FACT_TIMEOUT];
    return false;
}

void seek_end_of_failure(struct subject *subject) {
    struct evidence *evidence = &subject->evidence;
    /* Nor is one spent on a kernel that the sanitizer could not run to its end either. */
    if (hangs_like_an_earlier(subject) ||
        (evidence->has[FACT_TIMEOUT] && evidence->has[FACT_USERS_KERNEL] && !evidence->has[FACT_CLEAN]))
        return;
    const bool is_about_numbers = evidence->has[FACT_MISSES] && !evidence->has[FACT_GUARD_FAULT];
    const unsigned roundings = SWITCH_CONTRACTION | SWITCH_DIVIDE_SQRT | SWITCH_DENORMALS;
    const struct settings_found found =
        search_settings(subject, (struct settings_goal){"a result that does not fail", ends_failure,
                                                        is_about_numbers ? 0 : roundings});
    if (have_same_bits(subject->record, found.cured))
        evidence_say(evidence, "That changes no bit, but excuses the result.");
    evidence->has[FACT_CURED] = found.cure != 0;
    if (found.cure && !subject->is_waiting)
        subject->witness = rerun(subject, (struct launch_change){.switches = found.cure});
    evidence->causes |= switched_causes(found.cure);
}

static bool is_good_enough(const struct record *own, const struct record *other) {
    if (!meets_limits(other) || !meets_limits(own) || own->verdict != VERDICT_MEASURED)
        return meets_limits(other);
    const struct output_figures error = worst_of_outputs(other), present = worst_of_outputs(own);
    return error.not_finite <= present.not_finite && error.normwise <= 2 * present.normwise;
}

static struct strings sets_to_time(const struct target *target) {
    const struct request plain = {.settings = target->explainer->session->request->settings};
    struct strings defaults = request_flag_sets(&plain, FLAG_ANY), sets = {0};
    flag_sets_add(&defaults, "contract-off");
    flag_sets_add(&sets, target->flags);
    for (size_t i = 0; i < defaults.count; i++) {
        char *set = format("%s %s", target->file->defining, defaults.items[i]);
        flag_sets_add(&sets, set);
        free(set);
    }
    strings_free(&defaults);
    return sets;
}

enum { JITTER_NS = 20000 };

/* Timings wander: a later set has to be a tenth faster to win, and by more than a launch's own jitter. */
static bool is_faster(const struct record *a, const struct record *b) {
    return (double)a->kernel_ns * 1.1 + JITTER_NS < (double)b->kernel_ns;
}

void time_flag_sets(struct subject *subject) {
    struct record *own = subject->record;
    /* A flag set that happens to hide a fault is no advice, and the search for a cure has tried those that
     * could help. */
    const enum conclusion conclusion = explanation_of(&subject->evidence).conclusion;
    const bool is_sound = conclusion == CONCLUSION_ROUNDING || conclusion == CONCLUSION_NO_DIFFERENCE;
    if (!own->output_count || !is_sound || (!meets_limits(own) && !subject->witness))
        return;
    if (meets_limits(own) && own->kernel_ns && own->kernel_ns <= JITTER_NS) { /* no other set can win */
        own->fastest_flags = duplicate(subject->target->flags);
        return;
    }
    struct strings sets = sets_to_time(subject->target);
    const struct record *fastest = NULL;
    for (size_t i = 0; i < sets.count; i++) {
        const struct record *other = record_under(subject, (struct launch_change){.flags = sets.items[i]});
        if (is_good_enough(own, other) && (!fastest || is_faster(other, fastest)))
            fastest = other;
    }
    if (fastest && !subject->is_waiting) {
        char *time =
            fastest->kernel_ns ? duration_words(fastest->kernel_ns) : duplicate("the driver gives no times");
        const bool unlimited = own->verdict == VERDICT_MEASURED && meets_limits(own);
        evidence_say(&subject->evidence, "%s, the fastest of %zu flag sets is %s (%s).",
                     unlimited ? "No tolerance is set. Within twice this error" : "Within the tolerance",
                     sets.count, *fastest->flags ? fastest->flags : "'none'", time);
        own->fastest_flags = duplicate(fastest->flags);
        free(time);
    } else {
        evidence_say(&subject->evidence, "None of %zu flag sets stays within the tolerance.", sets.count);
    }
    strings_free(&sets);
}
