#include "harness/explain/engine.h"

#include <string.h>

#include "harness/explain/experiments.h"
#include "harness/explain/switches.h"
#include "harness/sweep/one_input.h"

bool changes_equal(const struct launch_change *a, const struct launch_change *b) {
    return a->device == b->device && strcmp(a->flags, b->flags) == 0 && a->again == b->again &&
           a->strict == b->strict && a->form == b->form && strcmp(a->source, b->source) == 0 &&
           a->goal == b->goal && a->centre == b->centre && a->nudge == b->nudge && a->group == b->group &&
           a->input == b->input;
}

static bool is_run_of(const struct rerun *run, const struct cell *cell) {
    const struct cell *own = &run->subject->cell;
    return strcmp(own->test, cell->test) == 0 && strcmp(own->variant, cell->variant) == 0 &&
           own->width == cell->width;
}

static const struct rerun *run_under(struct subject *subject, struct launch_change change) {
    struct target *target = subject->target;
    char *flags = change.flags      ? flags_tidy(change.flags)
                  : change.switches ? switched_flags(target->switchable, change.switches)
                                    : duplicate(target->flags);
    change.flags = flags;
    change.device = change.device ? change.device : subject->device;
    change.source = change.source ? change.source : "";
    /* Without such options it changes nothing, and must not keep two runs apart. */
    change.strict = (change.strict || change.switches) && strcmp(target->switchable, target->flags) != 0;
    struct rerun *run = NULL;
    for (size_t i = 0; !run && i < target->run_count; i++)
        if (changes_equal(&target->runs[i]->change, &change) && is_run_of(target->runs[i], &subject->cell))
            run = target->runs[i];
    if (run) {
        free(flags);
    } else {
        run = allocate(1, sizeof *run);
        *run = (struct rerun){.subject = subject, .change = change};
        run->change.source = duplicate(change.source);
        APPEND(target->runs, target->run_count, run);
    }
    subject->is_waiting |= !run->is_done;
    return run;
}

const struct rerun *rerun(struct subject *subject, struct launch_change change) {
    const struct rerun *run = run_under(subject, change);
    change.input = input_found_by(subject->record);
    if (!change.input || subject->record->verdict != VERDICT_FAIL || change.again ||
        !meets_limits(run->record))
        return run;
    const struct rerun *tried = run_under(subject, change);
    return !tried->is_done || (tried->record && is_failure(tried->record->verdict)) ? tried : run;
}

const struct record *record_under(struct subject *subject, struct launch_change change) {
    const struct record *record = rerun(subject, change)->record;
    return record && record->verdict != VERDICT_SKIP ? record : NULL;
}

/* NULL if nothing waits for this cell. */
static struct rerun *run_for(const struct target *target, const struct job *job, const struct cell *cell) {
    for (size_t i = 0; i < target->run_count; i++) {
        struct rerun *run = target->runs[i];
        if (!run->is_done && (run->job ? run->job == job : !is_for_one_input(job)) &&
            run->change.device->id == job->device && strcmp(run->change.flags, cell->flags) == 0 &&
            is_run_of(run, cell))
            return run;
    }
    return NULL;
}

static bool is_awaited(const struct job *job, const struct cell *cell, void *target) {
    return run_for(target, job, cell) != NULL;
}

static void keep_record(void *target, const struct job *job, struct record *record) {
    const struct cell cell = {record->test, record->variant, record->flags, .width = record->width};
    struct rerun *run = run_for(target, job, &cell);
    if (!run)
        return;
    if (run->job && !run->change.input)
        case_amend_result(NULL, job, record);
    run->record = allocate(1, sizeof *run->record);
    *run->record = record_take(record);
    run->is_done = true;
}

static void make_runs(struct target *target, size_t first) {
    struct plan plan = {0};
    target->plan(target, target->runs + first, target->run_count - first, &plan);
    plan_filter(&plan, is_awaited, target);
    struct explainer *explainer = target->explainer;
    if (!explainer->interrupted && plan_cell_count(&plan) > 0)
        explainer->interrupted =
            !run_aside(explainer->session, &plan, (struct listener){keep_record, .context = target});
    plan_free(&plan);
    for (size_t i = first; i < target->run_count; i++)
        target->runs[i]->is_done = true;
}

/* False, with the evidence as it was, if the experiment waits for a run. */
static bool attempt(const struct experiment *experiment, struct subject *subject) {
    struct evidence *evidence = &subject->evidence, before = *evidence;
    subject->is_waiting = false;
    if (evidence_passes(evidence, &experiment->wanted))
        experiment->run(subject);
    if (!subject->is_waiting)
        return true;
    while (evidence->findings.count > before.findings.count)
        free(evidence->findings.items[--evidence->findings.count]);
    before.findings = evidence->findings;
    *evidence = before;
    return false;
}

static void perform(const struct experiment *experiment, struct target *target) {
    bool *finished = allocate(target->subject_count, sizeof *finished);
    for (size_t made = SIZE_MAX; made != target->run_count && !target->explainer->interrupted;) {
        made = target->run_count;
        for (size_t i = 0; i < target->subject_count; i++)
            finished[i] = finished[i] || attempt(experiment, &target->subjects[i]);
        if (target->run_count > made)
            make_runs(target, made);
    }
    free(finished);
}

static void report(struct subject *subject) {
    const struct explanation explanation = explanation_of(&subject->evidence);
    struct record record = record_take(subject->record);
    record.causes = explanation.causes;
    record.conclusion = explanation.conclusion;
    if (!*record.fix || explanation.keeps_own_fix)
        replace_text(&record.fix, duplicate(explanation.fix));
    for (size_t i = 0; i < subject->evidence.findings.count; i++)
        strings_add(&record.findings, subject->evidence.findings.items[i]);
    strings_add(&record.findings, explanation.summary);
    results_append(&subject->target->explainer->results, record);
}

void target_add_subject(struct target *target, const struct device *device, struct cell cell, size_t place) {
    cell = (struct cell){duplicate(cell.test), duplicate(cell.variant), .width = cell.width};
    APPEND(target->subjects, target->subject_count,
           (struct subject){.target = target, .device = device, .cell = cell, .place = place});
}

void target_explain(struct target *target) {
    for (const struct experiment *experiment = experiments; experiment->run; experiment++)
        perform(experiment, target);
    for (size_t i = 0; i < target->subject_count; i++) {
        struct subject *subject = &target->subjects[i];
        if (!target->explainer->interrupted)
            report(subject);
        estimate_free(&subject->estimate);
        strings_free(&subject->evidence.findings);
        free(subject->cell.test);
        free(subject->cell.variant);
    }
    for (size_t i = 0; i < target->run_count; i++) {
        struct rerun *run = target->runs[i];
        if (run->record)
            record_free(run->record);
        free(run->record);
        free((char *)run->change.flags);
        free((char *)run->change.source);
        free(run->outputs);
        free(run);
    }
    free(target->runs);
    free(target->subjects);
}
