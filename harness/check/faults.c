#include "harness/check/faults.h"

#include <inttypes.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/check/distance.h"

/* A result counts as a poison's doing only if it follows that poison back and forth this often. A kernel that
 * picks one of two results at random does so once in 2^15 times. */
enum { ROUNDS = 8 };

struct inquest {
    struct rig *rig;
    const struct strings *names;
    struct examination *found;
};

static void note_overrun(struct inquest *inquest, const struct trial *trial) {
    if (trial->overrun == NO_ARGUMENT || inquest->found->fault.words)
        return;
    struct shape shape = inquest->rig->slots[trial->overrun].in;
    int64_t stride = (int64_t)shape_stride(shape), at = trial->overrun_at;
    inquest->found->fault = (struct fault){
        format("out-of-bounds write: the kernel writes element %" PRId64 " of %s, which has %zu",
               (at < 0 ? at - stride + 1 : at) / stride, inquest->names->items[trial->overrun], shape.length),
        CAUSE_OUT_OF_BOUNDS_WRITE, trial->overrun};
}

/* Which results are NaN: unlike the digest, the order of a sum does not change that. */
static uint64_t nan_pattern(const struct trial *trial) {
    uint64_t pattern = 0;
    for (size_t a = 0; a < trial->count; a++)
        for (size_t i = 0; i < trial->results[a].count; i++)
            if (isnan(array_value(trial->results[a], i)))
                pattern = digest_values(U64, (uint64_t[]){a, i}, 2, pattern);
    return pattern;
}

static uint64_t mark_of(const struct trial *trial, bool coarse) {
    return coarse ? nan_pattern(trial) : trial->digest;
}

static uint64_t try_poisoning(struct inquest *inquest, struct poisoning poisoning, bool coarse) {
    struct trial trial = rig_launch(inquest->rig, poisoning);
    uint64_t mark = mark_of(&trial, coarse);
    note_overrun(inquest, &trial);
    inquest->found->kernel_ns = smaller(inquest->found->kernel_ns, trial.kernel_ns);
    trial_free(&trial);
    return mark;
}

/* Whether going from the first trial's poisoning to this one changes the results, every time. */
static bool follows(struct inquest *inquest, struct poisoning changed, bool coarse) {
    const uint64_t first = mark_of(&inquest->found->first, coarse);
    uint64_t other = first;
    for (int round = 0; round < ROUNDS && !task_failed(inquest->rig->task); round++) {
        uint64_t mark = try_poisoning(inquest, changed, coarse);
        if (mark == first || (round > 0 && mark != other) ||
            try_poisoning(inquest, ALL_POISONED(POISON_NAN), coarse) != first)
            return false;
        other = mark;
    }
    return true;
}

static void find_unwritten(struct inquest *inquest, size_t index) {
    const struct launch *launch = &inquest->rig->test->launch;
    const struct array first = inquest->found->first.results[index],
                       second = inquest->found->second.results[index];
    const uint64_t nan = poison_bits(first.type, POISON_NAN), huge = poison_bits(first.type, POISON_HUGE);
    size_t count = 0, place = 0;
    for (size_t i = first.count; i-- > 0;) {
        if (load_bits(first.type, first.values, i) == nan &&
            load_bits(first.type, second.values, i) == huge) {
            count++;
            place = i;
        }
    }
    size_t items = launch->global[0] * larger(launch->global[1], 1) * larger(launch->global[2], 1);
    if (count > 0)
        inquest->found->fault = (struct fault){
            format(
                "unwritten output: after %zu work-item%s, %zu of the %zu values of %s are not set, the first "
                "at index %zu; if the kernel adds to them or may skip them, give an arg_in too",
                items, items == 1 ? "" : "s", count, first.count, inquest->names->items[index], place),
            CAUSE_UNWRITTEN_OUTPUT, index};
}

static void find_culprit(struct inquest *inquest, bool coarse, enum poison other) {
    struct fault *fault = &inquest->found->fault;
    for (size_t i = 0; i < inquest->rig->test->argument_count && !fault->words; i++) {
        const struct slot *slot = &inquest->rig->slots[i];
        const char *name = inquest->names->items[i];
        if (slot->guarded.parent && follows(inquest, BUT_ZONES(POISON_NAN, i, other), coarse) &&
            !fault->words)
            *fault = (struct fault){
                format("out-of-bounds read: the results depend on what lies outside the %zu elements of %s",
                       slot->in.length, name),
                CAUSE_OUT_OF_BOUNDS_READ, i};
        else if (slot_starts_poisoned(slot) &&
                 follows(inquest, BUT_CONTENTS(POISON_NAN, i, POISON_HUGE), coarse) && !fault->words)
            *fault = (struct fault){
                format("unwritten output: the kernel reads %s before writing it; give it an arg_in too",
                       name),
                CAUSE_UNWRITTEN_OUTPUT, i};
    }
}

/* One NaN hides the change of another poison. Then each is tried as the only NaN, among huge values. */
static void find_one_of_several(struct inquest *inquest, bool coarse) {
    struct fault *fault = &inquest->found->fault;
    const uint64_t all_huge = mark_of(&inquest->found->second, coarse);
    struct strings names = {0};
    size_t first = NO_ARGUMENT;
    for (size_t i = inquest->rig->test->argument_count; i-- > 0;) {
        if (inquest->rig->slots[i].guarded.parent &&
            try_poisoning(inquest, BUT_ZONES(POISON_HUGE, i, POISON_NAN), coarse) != all_huge) {
            strings_add(&names, inquest->names->items[i]);
            first = i;
        }
    }
    strings_sort(&names);
    char *list = strings_join(&names, " and ");
    if (!fault->words && names.count)
        *fault =
            (struct fault){format("out-of-bounds read: the results depend on what lies outside %s", list),
                           CAUSE_OUT_OF_BOUNDS_READ, first};
    else if (!fault->words)
        *fault = (struct fault){duplicate("the results depend on memory that no arg_in has set"),
                                CAUSE_UNWRITTEN_OUTPUT, NO_ARGUMENT};
    free(list);
    strings_free(&names);
}

/* The two poisons gave different results: through the poison, or by chance. */
static void investigate(struct inquest *inquest) {
    struct examination *found = inquest->found;
    bool steady = follows(inquest, ALL_POISONED(POISON_HUGE), false);
    found->varies = !steady;
    if (!steady && (nan_pattern(&found->first) == nan_pattern(&found->second) ||
                    !follows(inquest, ALL_POISONED(POISON_HUGE), true)))
        return;
    find_culprit(inquest, !steady, POISON_HUGE);
    if (!found->fault.words)
        find_one_of_several(inquest, !steady);
}

/* The two poisons gave the same results, as they would in a minimum over too many values. */
static void try_low_poison(struct inquest *inquest) {
    struct poisoning all_low = ALL_POISONED(POISON_HUGE);
    all_low.zones = POISON_LOW;
    if (!inquest->found->fault.words && !inquest->rig->task->settings.no_guards &&
        try_poisoning(inquest, all_low, false) != inquest->found->first.digest)
        find_culprit(inquest, false, POISON_LOW);
}

struct examination examine(struct rig *rig, const struct strings *names, int repeats) {
    struct examination found = {.first = rig_launch(rig, ALL_POISONED(POISON_NAN))};
    struct inquest inquest = {rig, names, &found};
    found.second = rig_launch(rig, ALL_POISONED(POISON_HUGE));
    found.kernel_ns = smaller(found.first.kernel_ns, found.second.kernel_ns);
    if (task_failed(rig->task))
        return found;
    note_overrun(&inquest, &found.first);
    note_overrun(&inquest, &found.second);
    for (size_t i = 0; i < rig->test->argument_count && !found.fault.words; i++)
        if (slot_starts_poisoned(&rig->slots[i]))
            find_unwritten(&inquest, i);
    if (found.first.digest == found.second.digest) {
        trial_free(&found.second);
        try_low_poison(&inquest);
    } else if (!found.fault.words) {
        investigate(&inquest);
    }
    for (int i = 0; i < repeats && !found.fault.words && !found.varies; i++) {
        trial_free(&found.second);
        found.second = rig_launch(rig, ALL_POISONED(POISON_NAN));
        found.kernel_ns = smaller(found.kernel_ns, found.second.kernel_ns);
        found.varies = found.second.digest != found.first.digest;
        note_overrun(&inquest, &found.second);
    }
    return found;
}

void examination_free(struct examination *examination) {
    trial_free(&examination->first);
    trial_free(&examination->second);
    free(examination->fault.words);
    *examination = (struct examination){0};
}
