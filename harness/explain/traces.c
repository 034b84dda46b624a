/* For an error that is no rounding: where a wrong run first computes something else than a right one. */
#include <math.h>
#include <string.h>

#include "harness/check/chain.h"
#include "harness/explain/experiments.h"
#include "harness/source/careful.h"
#include "harness/source/trace.h"

/* Work-items mostly write the outputs in their own order, so those near the worst one are traced. */
static double share_before_worst(const struct subject *subject) {
    const struct record *own = subject->record;
    for (size_t i = 0; i < own->output_count; i++)
        if (own->outputs[i].failures)
            return (double)own->outputs[i].worst_index /
                   (double)shape_values(test_of(subject)->arguments[own->outputs[i].arg].out.shape);
    return 0;
}

/* NULL unless it ran. */
static const struct rerun *traced(struct subject *subject, const struct rerun *like) {
    const struct launch_change *change = &like->change;
    const char *own = change->strict ? "" : subject->target->switchable;
    char *flags = format("%s %s", change->flags, own);
    const struct rerun *run = rerun(subject, (struct launch_change){.device = change->device,
                                                                    .flags = flags,
                                                                    .form = FORM_TRACED,
                                                                    .centre = share_before_worst(subject)});
    free(flags);
    if (run->record && !meets_limits(run->record))
        evidence_say(&subject->evidence, "There is no trace from device %d: %s.", change->device->id,
                     run->record->reason);
    return meets_limits(run->record) ? run : NULL;
}

/* NULL if that stage left none. The caller frees it. */
static uint64_t *trace_of(const struct subject *subject, const struct rerun *run, size_t place) {
    struct array table = {0};
    struct error ignored;
    if (run)
        output_fetch(run->outputs, place, program_of(subject)->file.tests[place].argument_count, U64,
                     TRACE_WORDS, &table, &ignored);
    return table.values;
}

struct trace_findings {
    struct trace_event difference, not_finite, overflow;
};

static struct trace_findings read_traces(const struct subject *subject, const struct rerun *wrong,
                                         const struct rerun *right) {
    const struct program *program = program_of(subject);
    bool *needed = stages_of(&program->file, subject->place);
    struct trace_findings found = {0};
    for (size_t t = 0; t <= subject->place && !found.difference.node; t++) {
        uint64_t *own = needed[t] ? trace_of(subject, wrong, t) : NULL,
                 *other = own ? trace_of(subject, right, t) : NULL;
        if (other)
            found.difference = first_difference(&program->tree, own, other);
        if (own && !found.overflow.node)
            found.overflow = first_overflow(&program->tree, own);
        if (own && !found.not_finite.node)
            found.not_finite =
                first_not_finite(&program->tree, other && subject->evidence.has[FACT_RELAXED] ? other : own);
        free(own);
        free(other);
    }
    free(needed);
    return found;
}

/* "sinpi gives", "x becomes". */
static char *event_words(const struct tree *tree, const struct node *node) {
    char *name = token_text(node_name(tree, node));
    char *words = node->kind == NODE_CALL       ? format("%s gives", name)
                  : node->kind == NODE_VARIABLE ? format("%s is set to", name)
                  : node->kind == NODE_OPERATOR ? format("the operator %s gives", tree->strings + node->text)
                                                : duplicate("the value that is converted is");
    free(name);
    return words;
}

static char *number_words(enum type type, real value) {
    if (isnan(value))
        return duplicate("NaN");
    return format("%.*Lg", type == F64 ? 17 : type_info[type].is_float ? 9 : 20, value);
}

static void add_event(struct subject *subject, struct trace_event event, const char *elsewhere) {
    const struct tree *tree = &program_of(subject)->tree;
    char *lead = event_words(tree, event.node), *value = number_words(event.type, event.value),
         *other = number_words(event.type, event.other);
    struct text what = {0};
    text_add(&what, "in work-item %zu, ", event.item);
    if (event.kind == TRACE_OUT_OF_RANGE)
        text_add(&what, "%s is converted to %s, which cannot hold it", value,
                 type_info[event.node->type.scalar].cl_name);
    else if (event.kind == TRACE_PARTING)
        text_add(&what, "this is the last step before it goes another way than %s", elsewhere);
    else if (elsewhere)
        text_add(&what, "%s %s, but %s %s", lead, value, other, elsewhere);
    else
        text_add(&what, "%s %s, the first value that is not finite", lead, value);
    add_location(subject, event.node, text_take(&what));
    free(other);
    free(value);
    free(lead);
}

static char *right_run_words(const struct subject *subject) {
    const struct launch_change *change = &subject->witness->change;
    if (change->device != subject->device)
        return format("on device %d", change->device->id);
    char *words = change->switches ? switched_words(subject->target->switchable, change->switches)
                                   : duplicate("switching the optimizer off");
    char *phrase = format("after %s", words);
    free(words);
    return phrase;
}

/* A way round a fault of the driver. False while it waits. */
static bool offer_detour(struct subject *subject, const struct node *faulty) {
    const struct tree *tree = &program_of(subject)->tree;
    uint32_t index = faulty ? (uint32_t)(faulty - tree->nodes) : 0;
    const struct calls call = {&index, faulty && has_careful_form(tree, faulty) &&
                                           device_has_type(subject->device, F64)};
    const struct rerun *careful = careful_run(subject, call, 0);
    const bool by_call = careful && meets_limits(careful->record);
    const unsigned switches =
        subject->witness->change.device == subject->device ? subject->witness->change.switches : 0;
    if (subject->is_waiting || !(by_call || switches))
        return !subject->is_waiting;
    char *words =
        by_call ? careful_advice(tree, call) : switched_words(subject->target->switchable, switches);
    replace_text(&subject->record->fix,
                 format("%s%s%s Tried: it is then right. %s", by_call ? "" : "Build again, ", words,
                        by_call ? "" : ".", explanation_of(&subject->evidence).fix));
    free(words);
    return true;
}

void compare_traces(struct subject *subject) {
    struct evidence *evidence = &subject->evidence;
    const bool can_trace = test_of(subject) && program_of(subject)->tree.nodes && has_result(subject->record);
    const struct rerun *wrong = can_trace ? traced(subject, rerun(subject, (struct launch_change){0})) : NULL,
                       *right = can_trace && subject->witness && has_result(subject->witness->record)
                                    ? traced(subject, subject->witness)
                                    : NULL;
    if (subject->is_waiting)
        return;
    const struct trace_findings found = read_traces(subject, wrong, right);
    const struct node *node = found.difference.node;
    evidence->has[FACT_OUT_OF_RANGE] = node && found.difference.kind == TRACE_OUT_OF_RANGE;
    if (found.overflow.node && subject->witness) {
        evidence->has[FACT_INT_OVERFLOWS] = true;
        add_location(subject, found.overflow.node,
                     format("in work-item %zu, the operator %s gives %.0Lf, which an int cannot hold",
                            found.overflow.item,
                            program_of(subject)->tree.strings + found.overflow.node->text,
                            found.overflow.value));
    }
    if (subject->witness && explanation_of(evidence).conclusion == CONCLUSION_DEVICE) {
        if (!offer_detour(subject, node))
            return;
        evidence->has[FACT_INEXACT_BUILTIN] =
            node && is_builtin_call(node) && found.difference.kind == TRACE_VALUE;
    }
    char *elsewhere = node ? right_run_words(subject) : NULL;
    if (node)
        add_event(subject, found.difference, elsewhere);
    if (found.not_finite.node && (evidence->has[FACT_NOT_FINITE] || evidence->has[FACT_RELAXED]))
        add_event(subject, found.not_finite, NULL);
    free(elsewhere);
}
