/* `explain` for workloads: which host model has the device's bits, and which flags give the CPU's. */
#include <string.h>

#include "harness/explain/experiments.h"
#include "suite/workload/workload.h"

/* The matching model with the fewest liberties; MODEL_COUNT if there is none. */
static unsigned simplest_model(const struct record *record) {
    const struct workload_details *details = record->workload;
    unsigned best = MODEL_COUNT;
    for (unsigned model = 0; details && model < MODEL_COUNT; model++) {
        char *name = model_name(model);
        for (size_t i = 0; i < details->model_count; i++)
            if (details->models[i].matches && strcmp(details->models[i].name, name) == 0 &&
                (best == MODEL_COUNT || __builtin_popcount(model) < __builtin_popcount(best)))
                best = model;
        free(name);
    }
    return best;
}

static bool becomes_plain(struct subject *subject, const struct record *changed) {
    (void)subject;
    return meets_limits(changed) && simplest_model(changed) == 0;
}

static void say_measurements(const struct record *own, struct evidence *evidence) {
    const struct workload_details *details = own->workload;
    if (*own->note)
        evidence_say(evidence, "%s", own->note);
    else if (!isnan(own->limit_used))
        evidence_say(evidence, "It is up to %.3g ulps from the oracle, which uses %.2g%% of the bound.",
                     own->max_ulp, 100 * own->limit_used);
    char *time = duration_words((uint64_t)details->single_launch_ns),
         *distance = relative_words(details->from_plain.max_relative);
    if (details->single_launch_ns > 0)
        evidence_say(evidence, "It ran in slices. A single launch would have taken %s.", time);
    if (details->from_plain.max_relative > 0)
        evidence_say(evidence, "It differs from the plain CPU result in %zu of %zu values, by up to %s.",
                     (size_t)details->from_plain.differing, (size_t)details->from_plain.values, distance);
    free(time);
    free(distance);
}

/* Whether a host model has the device's bits, or a setting gives those of the plain model. */
static bool account_for_bits(struct subject *subject) {
    struct record *own = subject->record;
    struct evidence *evidence = &subject->evidence;
    const unsigned model = simplest_model(own);
    const bool order_matters = own->workload->order_matters;
    if (model == MODEL_COUNT) {
        evidence_say(evidence, "No host model matches the device bit for bit.");
    } else {
        char *words = model_words(model);
        evidence_say(evidence, "A host model that %s%s matches the device bit for bit.", words,
                     !order_matters || (model & MODEL_INDEX_ORDER) ? ""
                     : own->order_dependent ? ", and adds in the order in which the groups arrived,"
                                            : ", and adds in the kernel's order,");
        free(words);
        evidence->causes |= model_causes(model);
    }
    if (model == 0)
        return true;
    const char *goal = order_matters ? "the unfused CPU result in the kernel's order bit for bit"
                                     : "the plain, unfused CPU result bit for bit";
    const struct settings_found found =
        search_settings(subject, (struct settings_goal){.words = goal, .is_met = becomes_plain});
    if (found.cured && !subject->is_waiting)
        own->agrees_under = duplicate(found.cured->flags);
    /* Where a model matches, it names the cause; a switch of the optimizer may only be a way round it. */
    if (model == MODEL_COUNT)
        evidence->causes |= switched_causes(found.cure);
    return model != MODEL_COUNT || found.cure;
}

static void weigh_models(struct subject *subject) {
    const struct record *own = subject->record;
    const struct workload_details *details = own->workload;
    struct evidence *evidence = &subject->evidence;
    const bool accounted = account_for_bits(subject), differs = details->from_plain.differing > 0;
    const bool within = (own->verdict == VERDICT_PASS || own->limit_used <= 1) && details->wrong <= 0;
    evidence->has[FACT_REORDERED] = accounted && differs && details->order_matters;
    if (evidence->has[FACT_REORDERED])
        evidence_say(evidence,
                     "A CPU loop that adds from left to right gets other bits, whatever the flags.");
    if (accounted && differs)
        note_amplification(evidence, details->condition);
    if (accounted)
        evidence->has[!within                       ? FACT_UNLIMITED
                      : differs || evidence->causes ? FACT_WITHIN_ROUNDING
                                                    : FACT_AS_EXPECTED] = true;
}

static bool control_passes(const struct subject *subject, const char *control) {
    const struct target *target = subject->target;
    for (const struct subject *other = target->subjects; other < target->subjects + target->subject_count;
         other++)
        if (other->device == subject->device && strcmp(other->cell.variant, control) == 0)
            return other->record->verdict == VERDICT_PASS;
    return false;
}

/* A kernel that is wrong on purpose is blamed for wrong results like any other: only on evidence. */
static void weigh_flaw(struct subject *subject, const struct flaw *flaw) {
    struct evidence *evidence = &subject->evidence;
    const bool shows = subject->record->workload->wrong > 0;
    const bool proven =
        !shows || (flaw->control ? control_passes(subject, flaw->control) : account_for_bits(subject));
    if (shows && flaw->control)
        evidence_say(evidence, "The variant '%s' %s.", flaw->control, proven ? "is right" : "does not pass");
    evidence_say(evidence, "%s",
                 proven ? flaw->words : "The kernel has a flaw, but nothing ties these results to it.");
    evidence->has[FACT_KNOWN_FLAW] = proven;
    evidence->causes |= shows && proven ? CAUSE_BIT(flaw->cause) : 0;
}

static void compare_with_models(struct subject *subject) {
    const struct record *own = subject->record;
    struct evidence *evidence = &subject->evidence;
    enum type type;
    const struct workload *workload = workload_of_test(own->test, &type);
    if (!workload)
        return;
    const struct variant *variant = workload_variant(workload, type, own->variant);
    const struct flaw *flaw = workload->flaw ? workload->flaw(variant, type) : NULL;
    evidence->has[FACT_COOPERATES] = variant->cooperates;
    if (is_failure(own->verdict))
        return;
    say_measurements(own, evidence);
    if (flaw)
        weigh_flaw(subject, flaw);
    else
        weigh_models(subject);
    const struct workload_details *details = own->workload;
    evidence->has[FACT_VARIES] |= details->runs_unlike_first > 0;
    if (details->runs_unlike_first)
        evidence_say(evidence, "%d of %d runs differed from the first.", details->runs_unlike_first,
                     details->runs);
    else
        evidence_say(evidence, "All %d runs gave the same bits, whatever the poison around the buffers.",
                     details->runs);
}

REGISTER_EXPERIMENT(compare_with_models)
