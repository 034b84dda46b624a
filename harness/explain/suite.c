/* `explain` on a test of the suite: its jobs, and the experiments on built-ins and probes. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/explain/experiments.h"
#include "harness/plan/family.h"
#include "harness/sweep/catalog.h"
#include "harness/sweep/one_input.h"

/* Of the inputs tried, and with a legal flush counted as right. */
static bool is_nearest(const struct record *record) {
    return meets_limits(record) && !record->not_finite &&
           (record->correctly_rounded || record->max_ulp <= 0.5 ||
            (record->verdict == VERDICT_PASS && isnan(record->max_ulp)));
}

/* A flag that only excuses more results makes none of them better. */
static bool becomes_nearest(struct subject *subject, const struct record *changed) {
    const unsigned added = flags_in_force(changed->flags) & ~flags_in_force(subject->record->flags);
    return is_nearest(changed) && !(added & FLAG_DENORMS_ARE_ZERO) &&
           !have_same_bits(subject->record, changed);
}

static void say_error(struct subject *subject) {
    const struct record *own = subject->record;
    char *limit = own->verdict == VERDICT_MEASURED ? duplicate("the specification sets no limit")
                  : *own->limit                    ? format("the limit is %s", own->limit)
                                                   : format("the limit is %g", own->limit_ulp);
    evidence_say(&subject->evidence, "The worst of %zu results is %.5g ulps from the exact one; %s.",
                 (size_t)own->judged, own->max_ulp, limit);
    free(limit);
    say_worst(subject, "where the exact result is");
    if (own->not_finite)
        evidence_say(&subject->evidence, "%zu results have a wrong or missing NaN or infinity.",
                     (size_t)own->not_finite);
}

/* How far it is from the correctly rounded result, and which setting, if any, closes the gap. */
void measure_builtin(struct subject *subject) {
    const struct record *own = subject->record;
    struct evidence *evidence = &subject->evidence;
    if (*own->note)
        evidence_say(evidence, "%s", own->note);
    if (is_nearest(own)) {
        evidence_say(evidence, "All %zu results are %s.", (size_t)own->judged,
                     own->max_ulp > 0 ? "correctly rounded" : "exact");
        evidence->has[FACT_AS_EXPECTED] = true;
        return;
    }
    say_error(subject);
    const struct settings_found found = search_settings(
        subject, (struct settings_goal){.words = "correctly rounded results", .is_met = becomes_nearest});
    evidence->has[own->verdict == VERDICT_PASS ? FACT_WITHIN_ROUNDING : FACT_UNLIMITED] = true;
    evidence->has[FACT_INEXACT_BUILTIN] = !found.cure;
    evidence->causes |= switched_causes(found.cure);
    const struct record *unrelaxed =
        !found.cure && (found.effective & SWITCH_RELAXED)
            ? record_under(subject, (struct launch_change){.switches = SWITCH_RELAXED})
            : NULL;
    if (unrelaxed && unrelaxed->max_ulp < own->max_ulp) {
        evidence_say(evidence, "Without the relaxing flags the worst error is %.5g ulps.",
                     unrelaxed->max_ulp);
        evidence->causes |= switched_causes(SWITCH_RELAXED);
    }
}

/* The judge measures a flushed result from the flushed answer, so no error tells of it. */
void detect_flushing(struct subject *subject) {
    const struct sweep_test *test = sweep_test_named(subject->cell.test, NULL);
    const unsigned flags = flags_in_force(subject->target->flags);
    if (!type_info[test->type].is_float ||
        !(test->function->always_flushes || device_may_flush(subject->device, test->type, flags)))
        return;
    const bool asked = (switches_available(subject->device, test->type, "") & SWITCH_DENORMALS) &&
                       (flags & FLAG_DENORMS_ARE_ZERO) && !(flags & FLAG_UNSAFE_MATH);
    const struct record *unflushed =
        asked ? record_under(subject, (struct launch_change){.switches = SWITCH_DENORMALS}) : NULL;
    if (!meets_limits(unflushed)) {
        evidence_say(&subject->evidence, "Subnormals may be flushed to zero here, which is not counted as an "
                                         "error. 'clgauge run probe' tells whether they are.");
    } else if (!have_same_bits(subject->record, unflushed)) {
        evidence_say(&subject->evidence,
                     "Some results change without -cl-denorms-are-zero: subnormals are flushed.");
        subject->evidence.causes |= switched_causes(SWITCH_DENORMALS);
    }
}

static bool observes_otherwise(struct subject *subject, const struct record *changed) {
    return has_result(changed) && strcmp(subject->record->observed, changed->observed) != 0;
}

void vary_observation(struct subject *subject) {
    const struct record *own = subject->record;
    struct evidence *evidence = &subject->evidence;
    evidence_say(evidence, "Observed: %s. Allowed: %s.", own->observed, own->claimed);
    const struct settings_found found = search_settings(
        subject, (struct settings_goal){.words = "another observation", .is_met = observes_otherwise});
    if (!found.cured)
        return;
    evidence_say(evidence, "Observed then: %s.", found.cured->observed);
    /* A liberty is a cause if the change withdraws it, and not if the change grants it. */
    if (own->verdict == VERDICT_MEASURED && found.cured->verdict == VERDICT_PASS) {
        evidence->causes |= switched_causes(found.cure);
        evidence->has[FACT_WITHIN_ROUNDING] = true;
    }
}

/* Every variant and width, under these flag sets. Frees them. */
static void plan_test(const struct explainer *explainer, const char *test, const struct device *device,
                      struct strings sets, struct plan *plan) {
    const struct request *asked = explainer->session->request;
    struct request request = {.settings = asked->settings, .widths = asked->widths, .flag_sets = sets};
    strings_add(&request.patterns, test);
    if (sets.count)
        families_plan(&request, device, plan);
    request_free(&request);
}

static void plan_runs(struct target *target, struct rerun **runs, size_t count, struct plan *plan) {
    const struct session *session = target->explainer->session;
    for (const struct device *device = session->devices; device < session->devices + session->device_count;
         device++) {
        struct strings sets = {0};
        for (size_t i = 0; i < count; i++)
            if (runs[i]->change.device == device && !strings_contain(&sets, runs[i]->change.flags))
                strings_add(&sets, runs[i]->change.flags);
        plan_test(target->explainer, runs[0]->subject->cell.test, device, sets, plan);
    }
    for (size_t i = 0; i < plan->job_count; i++) {
        struct job *job = plan->jobs[i];
        job->spec = job->spec ? job->spec : json_object();
        set_bool(job->spec, "explain", true);
    }
    for (size_t i = 0; i < count; i++) {
        const struct launch_change *change = &runs[i]->change;
        if (!change->input)
            continue;
        struct record search = *runs[i]->subject->record;
        search.flags = (char *)change->flags;
        runs[i]->job = plan_one_input(plan, change->device->id, &search, change->input);
    }
}

void explain_test(struct explainer *explainer, const char *test, const char *flags) {
    const struct session *session = explainer->session;
    struct target target = {.explainer = explainer, .flags = flags, .switchable = flags, .plan = plan_runs};
    if (!strrchr(test, '/') || !type_named(strrchr(test, '/') + 1, &target.type))
        target.type = F32;
    for (size_t d = 0; d < session->device_count; d++) {
        struct strings sets = {0};
        struct plan plan = {0};
        if (session->selected[d])
            strings_add(&sets, flags);
        plan_test(explainer, test, &session->devices[d], sets, &plan);
        for (size_t j = 0; j < plan.job_count; j++)
            for (size_t c = 0; c < plan.jobs[j]->cell_count; c++)
                if (strcmp(plan.jobs[j]->cells[c].test, test) == 0)
                    target_add_subject(&target, &session->devices[d], plan.jobs[j]->cells[c], 0);
        plan_free(&plan);
    }
    target_explain(&target);
}
