/* For an error of rounding: the smallest change that cures it, tried, and the lines that it comes from. */
#include <string.h>

#include "harness/check/builtins.h"
#include "harness/explain/experiments.h"
#include "harness/explain/instrumented.h"
#include "harness/source/careful.h"

enum { CURE_FACTOR = 8 }; /* without a tolerance, by which the error must fall */

const struct rerun *dialled_run(struct subject *subject, enum dial_goal goal) {
    const struct case_target *file = subject->target->file;
    if (!file->oracle || !program_of(subject)->tree.nodes)
        return NULL;
    const struct rerun *run = rerun(subject, (struct launch_change){.device = file->oracle,
                                                                    .flags = file->defining,
                                                                    .form = FORM_WITH_DIALS,
                                                                    .goal = (int)goal});
    return meets_limits(run->record) ? run : NULL;
}

struct calls inexact_calls(const struct subject *subject, bool unbounded) {
    const struct tree *tree = &program_of(subject)->tree;
    struct strings kernels = {0};
    struct calls calls = {0};
    add_kernels_of(&program_of(subject)->file, subject->place, &kernels);
    struct node_context *contexts = node_contexts(tree, &kernels);
    for (uint32_t i = 1; i < tree->node_count; i++) {
        const struct node *node = &tree->nodes[i];
        char *name = contexts[i].runs && is_builtin_call(node) ? token_text(node_name(tree, node)) : NULL;
        if (name && strings_contain(&subject->estimate.builtins, name) &&
            is_unbounded_builtin(name) == unbounded &&
            (unbounded || (has_careful_form(tree, node) && device_has_type(subject->device, F64))))
            APPEND(calls.nodes, calls.count, i);
        free(name);
    }
    free(contexts);
    strings_free(&kernels);
    return calls;
}

const struct rerun *careful_run(struct subject *subject, struct calls calls, unsigned switches) {
    if (!calls.count)
        return NULL;
    char *source = careful_source(&program_of(subject)->tree, calls.nodes, calls.count);
    const struct rerun *run = rerun(subject, (struct launch_change){.switches = switches, .source = source});
    free(source);
    return has_result(run->record) ? run : NULL;
}

char *careful_advice(const struct tree *tree, struct calls calls) {
    struct strings parts = {0};
    for (size_t i = 0; i < calls.count; i++) {
        const struct node *call = &tree->nodes[calls.nodes[i]];
        char *name = token_text(node_name(tree, call)), *twin = precise_twin(tree, call);
        char *part = twin ? format("%s in place of %s on line %d", twin, name, call->line)
                          : format("%s in double on line %d", name, call->line);
        strings_add_new(&parts, part);
        free(part);
        free(twin);
        free(name);
    }
    char *list = listed(&parts), *advice = format("Use %s.", list);
    free(list);
    strings_free(&parts);
    return advice;
}

static bool is_cured(struct subject *subject, const struct record *changed) {
    if (subject->evidence.has[FACT_MISSES])
        return meets_limits(changed);
    const struct output_figures now = worst_of_outputs(changed), before = worst_of_outputs(subject->record);
    return meets_limits(changed) && !now.not_finite && now.normwise * CURE_FACTOR <= before.normwise;
}

static bool calls_cure(struct subject *subject, struct calls calls) {
    const struct rerun *run = careful_run(subject, calls, 0);
    return run && is_cured(subject, run->record);
}

/* Halves the calls for as long as one half is a cure. The result lies within `calls`; none if all together
 * are no cure. */
static struct calls fewest_calls(struct subject *subject, struct calls calls) {
    if (!calls_cure(subject, calls))
        return (struct calls){0};
    while (calls.count > 1) {
        const size_t half = calls.count / 2;
        const struct calls first = {calls.nodes, half}, second = {calls.nodes + half, calls.count - half};
        const bool first_cures = calls_cure(subject, first), second_cures = calls_cure(subject, second);
        if (subject->is_waiting || (!first_cures && !second_cures))
            break;
        calls = first_cures ? first : second;
    }
    return calls;
}

static const char *tried_words(const struct subject *subject) {
    return subject->evidence.has[FACT_MISSES] ? "Tried: the test then passes."
                                              : "Tried: most of the error goes.";
}

/* False if these calls are not the cause. */
static bool cure_by_calls(struct subject *subject, bool unbounded) {
    const struct tree *tree = &program_of(subject)->tree;
    const struct calls all = inexact_calls(subject, unbounded), calls = fewest_calls(subject, all);
    for (size_t i = 0; i < calls.count && !subject->is_waiting; i++) {
        const struct node *call = &tree->nodes[calls.nodes[i]];
        char *name = token_text(node_name(tree, call));
        add_location(subject, call, format("the error of this device's %s reaches the outputs", name));
        free(name);
    }
    if (calls.count && !subject->is_waiting) {
        char *advice = careful_advice(tree, calls);
        replace_text(&subject->record->fix, format("%s %s", advice, tried_words(subject)));
        subject->evidence.has[FACT_INEXACT_BUILTIN] = true;
        free(advice);
    }
    free(all.nodes);
    return calls.count || subject->is_waiting;
}

static void take_locations(struct subject *subject, const struct rerun *run) {
    for (size_t i = 0; run && i < run->record->location_count; i++) {
        const struct source_location *location = &run->record->locations[i];
        record_add_location(subject->record, location->file, location->line, location->what);
    }
}

/* False if no setting is a cure. */
static bool cure_by_switches(struct subject *subject) {
    const unsigned candidates = subject->effective_switches & ~(unsigned)SWITCH_OPTIMIZER;
    const unsigned cure = fewest_switches(subject, (struct settings_goal){.is_met = is_cured}, candidates);
    const struct rerun *fusing = cure & SWITCH_CONTRACTION ? dialled_run(subject, GOAL_FUSING) : NULL,
                       *dividing = cure & SWITCH_DIVIDE_SQRT ? dialled_run(subject, GOAL_DIVIDING) : NULL;
    if (!cure || subject->is_waiting)
        return subject->is_waiting;
    take_locations(subject, dividing);
    take_locations(subject, fusing);
    char *words = switched_words(subject->target->switchable, cure);
    replace_text(&subject->record->fix, format("Build again, %s. %s", words, tried_words(subject)));
    if (!subject->evidence.has[FACT_RELAXED])
        subject->evidence.causes |= switched_causes(cure);
    subject->witness = rerun(subject, (struct launch_change){.switches = cure});
    free(words);
    return true;
}

/* The source's own roundings. A result that no tolerance condemns may only have to match the CPU's. */
static void cure_by_precision(struct subject *subject, const struct record *dialled) {
    struct record *own = subject->record;
    struct text fix = {0};
    if (own->verdict == VERDICT_PASS)
        text_add(&fix, "None is needed: it is within the tolerance. ");
    if (subject->plain_switches && !subject->evidence.has[FACT_MISSES]) {
        char *words = switched_words(subject->target->switchable, subject->plain_switches);
        text_add(&fix, "For the plain CPU's bits, build again, %s (tried). ", words);
        free(words);
    }
    if (dialled && *dialled->fix && own->verdict != VERDICT_PASS)
        text_add(&fix, "%s ", dialled->fix);
    if (fix.length)
        fix.data[fix.length - 1] = '\0';
    replace_text(&own->fix, text_take(&fix));
}

/* The device's own built-in functions are suspect if the roundings of the source do not fail the test. */
static bool suspects_calls(const struct subject *subject, const struct rerun *dialled) {
    return subject->evidence.has[FACT_MISSES] && !subject->evidence.has[FACT_RELAXED] &&
           !(dialled && dialled->record->failures);
}

void seek_cure(struct subject *subject) {
    const bool *has = subject->evidence.has;
    const bool passes = subject->record->verdict == VERDICT_PASS;
    const struct rerun *dialled = dialled_run(subject, GOAL_ROUNDING);
    const bool is_done =
        !passes && ((!has[FACT_RELAXED] && cure_by_calls(subject, true)) || cure_by_switches(subject) ||
                    (suspects_calls(subject, dialled) && cure_by_calls(subject, false)));
    if (subject->is_waiting || has[FACT_RELAXED] || has[FACT_COARSE_CALL])
        return;
    if (!is_done)
        cure_by_precision(subject, dialled ? dialled->record : NULL);
    take_locations(subject, dialled);
    if (dialled && !isnan(dialled->record->amplification))
        note_amplification(&subject->evidence, dialled->record->amplification);
    if (dialled && *dialled->record->note)
        evidence_say(&subject->evidence, "%s", dialled->record->note);
    if (!dialled)
        evidence_say(&subject->evidence,
                     "The search for lines could not run: it needs the kernel in double on a CPU device.");
}
