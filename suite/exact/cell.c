/* Launches the kernel of an exact test, and compares what it gives with the answer. */
#include <inttypes.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/repro/recorder.h"
#include "suite/exact/exact.h"

/* The reason tells of the first failure, and the guards' words come before any other. */
static void set_reason(struct record *record, enum failure_kind kind, const char *words) {
    if (record->causes)
        return;
    record->failure_kind = kind;
    replace_text(&record->reason, duplicate(words));
}

static void note_guards(struct record *record, const struct kernel_call *call,
                        const struct launch_fault *fault) {
    if (fault->cause == CAUSE_OUT_OF_BOUNDS_WRITE && record->failures++ == 0)
        record_set_worst_words(
            record, "a write", "none",
            format("%s[%" PRId64 "]", call->arguments[fault->argument].name, fault->index));
    set_reason(record, fault->cause == CAUSE_UNWRITTEN_OUTPUT ? FAILURE_UNWRITTEN : FAILURE_OTHER,
               fault->words);
    record->causes |= CAUSE_BIT(fault->cause);
}

struct launch_outcome exact_launch(struct exact_cell *cell, const struct launch_description *description) {
    /* The recorder keeps the latest launch, which must be the first that failed. */
    if (cell->record.failures || cell->record.causes)
        recorder_stop();
    cell->launcher = launcher_new(cell->task, description);
    const struct launch_outcome outcome = launcher_examine(cell->launcher, ONE_POISON(POISON_HUGE));
    launcher_free(cell->launcher);
    cell->launcher = NULL;
    for (size_t i = 0; i < description->call.argument_count; i++) {
        const struct launch_argument *given = &description->call.arguments[i];
        if (given->values)
            cell->stimulus = digest_values(given->type, given->values, given->count, cell->stimulus);
    }
    cell->record.kernel_ns += outcome.kernel_ns;
    if (outcome.fault.words)
        note_guards(&cell->record, &description->call, &outcome.fault);
    return outcome;
}

static bool agree(enum type type, uint64_t got, uint64_t want, bool any_zero) {
    const real a = value_of(type, got), b = value_of(type, want);
    return got == want || (isnan(a) && isnan(b)) || (any_zero && a == b);
}

/* Returns the place of the cell's first wrong value, if that is in this output; else SIZE_MAX. */
static size_t compare(struct exact_cell *cell, const struct launch_description *description,
                      const struct launch_outcome *outcome, struct exact_answer answer) {
    const struct array *got = &outcome->first.arrays[answer.argument];
    struct record *record = &cell->record;
    size_t first = SIZE_MAX;
    for (size_t i = 0; i < got->count; i++) {
        if (answer.loose && answer.loose[i])
            continue;
        const uint64_t bits = load_bits(got->type, got->values, i),
                       want = load_bits(got->type, answer.want, i);
        const bool right = agree(got->type, bits, want, answer.any_zero);
        cell->digest = digest_values(U64, right ? &want : &bits, 1, cell->digest);
        record->inputs++;
        if (right || record->failures++)
            continue;
        first = i;
        record_set_worst(record, got->type, value_of(got->type, bits), value_of(got->type, want),
                         answer.where
                             ? answer.where(answer.context, i)
                             : format("%s[%zu]", description->call.arguments[answer.argument].name, i));
        set_reason(record, FAILURE_VALUE,
                   want == poison_bits(got->type, POISON_HUGE) && type_info[got->type].size > 2
                       ? "the first is one that the kernel must leave alone"
                       : "the first has a wrong value");
    }
    return first;
}

void exact_compare(struct exact_cell *cell, const struct launch_description *description,
                   const struct launch_outcome *outcome, struct exact_answer answer) {
    const size_t first = compare(cell, description, outcome, answer);
    if (first == SIZE_MAX)
        return;
    const struct array *output = &outcome->first.arrays[answer.argument];
    const real got = value_of(output->type, load_bits(output->type, output->values, first)),
               want = value_of(output->type, load_bits(output->type, answer.want, first));
    recorder_wrong_element(answer.argument, first,
                           (struct accepted_range){output->type, got, want, .low = want, .high = want});
}

void exact_check(struct exact_cell *cell, const struct launch_description *description,
                 struct exact_answer answer) {
    const struct launch_argument *output = &description->call.arguments[answer.argument];
    const bool whole = !answer.loose && !answer.any_zero && !output->result_width && !output->result_layout &&
                       !output->layout && output->width <= 1;
    if (whole)
        recorder_expect(answer.argument, output->type, answer.want, output->count);
    struct launch_outcome outcome = exact_launch(cell, description);
    if (whole)
        compare(cell, description, &outcome, answer);
    else
        exact_compare(cell, description, &outcome, answer);
    if (cell->record.failures)
        recorder_stop();
    launch_outcome_free(&outcome);
}

void exact_fail(struct exact_cell *cell, char *got, char *want, char *where) {
    if (cell->record.failures++ == 0) {
        char *words = format("%s: %s, where it must be %s", where, got, want);
        set_reason(&cell->record, FAILURE_VALUE, words);
        record_set_worst_words(&cell->record, got, want, duplicate(where));
        recorder_stop();
        free(words);
    }
    free(got);
    free(want);
    free(where);
}

size_t exact_choose_group(struct exact_cell *cell, size_t most, struct ocl_range *range) {
    const size_t *asked = cell->variant->items, *sides = cell->task->device.max_item_sizes;
    const size_t limit = smaller(ocl_kernel_group_limit(cell->kernel), most);
    size_t *shape = range->local;
    for (size_t d = 0; d < 3; d++)
        shape[d] = larger(asked[d], 1);
    range->dimensions = asked[2] ? 3 : asked[1] ? 2 : 1;
    if (asked[0] == 0) {
        while (asked[1] && 4 * shape[1] * shape[1] <= limit && 2 * shape[1] <= sides[1])
            shape[1] *= 2;
        shape[0] = smaller(limit / shape[1], sides[0]);
    }
    const size_t items = shape[0] * shape[1] * shape[2];
    if (items == 0 || items > limit || shape[0] > sides[0] || shape[1] > sides[1] || shape[2] > sides[2]) {
        cell->skip = "the kernel cannot have so large a work-group on this device";
        return 0;
    }
    cell->record.group_size = (int)items;
    return items;
}

struct ocl_range range_of_groups(struct ocl_range range, const size_t groups[3]) {
    for (unsigned d = 0; d < range.dimensions; d++)
        range.global[d] = range.local[d];
    for (unsigned d = 0; d < 3; d++)
        range.global[d < range.dimensions ? d : 0] *= groups[d];
    return range;
}
