#include "harness/launch/launch.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/launch/argument.h"
#include "harness/launch/local_memory.h"
#include "harness/launch/observer.h"

/* A result counts as a poison's doing only if it follows that poison back and forth this often. A kernel that
 * picks one of two results at random does so once in 2^15 times. */
enum { ROUNDS = 8 };

const struct launch_observer *launch_observer;

struct launcher {
    struct task *task;
    const struct launch_description *description;
    struct bound_argument *arguments;
    size_t count;
    struct launch_outcome outcome; /* under way */
    uint64_t run_ns;               /* of the run under way */
    uint32_t local_word;           /* likewise */
    bool fills_local, is_observed;
};

struct launcher *launcher_new(struct task *task, const struct launch_description *description) {
    const size_t count = description->call.argument_count;
    struct launcher *launcher = allocate(1, sizeof *launcher);
    *launcher =
        (struct launcher){task, description, allocate(count, sizeof *launcher->arguments), .count = count};
    for (size_t i = 0; i < count; i++)
        launcher->arguments[i] = (struct bound_argument){task, &description->call.arguments[i], .index = i};
    return launcher;
}

void launcher_free(struct launcher *launcher) {
    for (size_t i = 0; i < launcher->count; i++)
        argument_release(&launcher->arguments[i]);
    free(launcher->arguments);
    free(launcher);
}

uint64_t launcher_call(struct launcher *launcher, const struct kernel_call *call) {
    struct ocl_argument *given = allocate(call->argument_count, sizeof *given);
    struct bound_argument *own = allocate(call->argument_count, sizeof *own);
    for (size_t i = 0; i < call->argument_count; i++) {
        own[i] = (struct bound_argument){launcher->task, &call->arguments[i], .index = i};
        const bool is_shared = call->arguments[i].kind == LAUNCH_SHARED,
                   is_ready = !is_shared && call == &launcher->description->call;
        if (is_shared)
            argument_share(&own[i], &launcher->arguments[call->arguments[i].shared]);
        else if (!is_ready)
            argument_prepare(&own[i], (struct poisoning){0});
        given[i] = is_ready ? launcher->arguments[i].given : own[i].given;
    }
    if (launcher->fills_local)
        local_memory_fill(launcher->task, launcher->local_word);
    if (launcher->is_observed)
        launch_observer->before_call(call);
    const uint64_t nanoseconds = ocl_launch(call->kernel, call->range, given, call->argument_count);
    launcher->run_ns += nanoseconds;
    for (size_t i = 0; i < call->argument_count; i++)
        argument_release(&own[i]);
    free(own);
    free(given);
    return nanoseconds;
}

/* The poisons of a run: `all`, except in the argument `odd`. */
struct run_poisons {
    struct poisoning all;
    size_t odd;
    struct poisoning in_odd;
};

static struct run_poisons everywhere(struct poisoning all) {
    return (struct run_poisons){all, .odd = NO_ARGUMENT};
}

/* A kernel that prints nothing has the digest of one that cannot. */
static uint64_t digest_printed(const char *text, enum printing printing) {
    char *sorted = printed_sorted(text, printing);
    const uint64_t digest = *sorted ? digest_values(U8, sorted, strlen(sorted), 0) : 0;
    free(sorted);
    return digest;
}

static struct launch_results run(struct launcher *launcher, struct run_poisons poisons) {
    const struct launch_description *description = launcher->description;
    for (size_t i = 0; i < launcher->count; i++)
        argument_prepare(&launcher->arguments[i], i == poisons.odd ? poisons.in_odd : poisons.all);
    launcher->run_ns = 0;
    launcher->local_word = poisons.all.local;
    const int former_output = description->prints ? printed_begin() : -1;
    if (description->sequence)
        description->sequence(description->context);
    else
        launcher_call(launcher, &description->call);
    if (launcher->run_ns < launcher->outcome.kernel_ns)
        launcher->outcome.kernel_ns = launcher->run_ns;
    struct launch_results results = {allocate(launcher->count, sizeof *results.arrays),
                                     .count = launcher->count};
    if (description->prints) {
        ocl_finish(launcher->task->ocl);
        results.printed = printed_end(former_output);
        results.digest = digest_printed(results.printed, description->prints);
    }
    for (size_t i = 0; i < launcher->count; i++) {
        const struct array array = results.arrays[i] =
            argument_collect(&launcher->arguments[i], &launcher->outcome.fault);
        if (launcher->arguments[i].argument->use == USE_OUTPUT)
            results.digest = digest_values(array.type, array.values, array.count, results.digest);
    }
    return results;
}

void launch_results_free(struct launch_results *results) {
    for (size_t i = 0; i < results->count; i++)
        free(results->arrays[i].values);
    free(results->arrays);
    free(results->printed);
}

static bool is_over(const struct launcher *launcher) {
    return launcher->outcome.fault.words || task_failed(launcher->task);
}

/* What runs are told apart by. That is their digest; but of results that vary by chance, only which of them
 * are NaN, which the order of a sum does not change. */
static uint64_t mark_of(const struct launcher *launcher, const struct launch_results *results) {
    if (!launcher->outcome.varies)
        return results->digest;
    uint64_t mark = 0;
    for (size_t a = 0; a < results->count; a++) {
        const struct array array = results->arrays[a];
        for (size_t i = 0; launcher->arguments[a].argument->use == USE_OUTPUT && i < array.count; i++)
            if (isnan(value_of(array.type, load_bits(array.type, array.values, i))))
                mark = digest_values(U64, (uint64_t[]){a, i}, 2, mark);
    }
    return mark;
}

static bool run_gives(struct launcher *launcher, struct run_poisons poisons, uint64_t mark) {
    if (is_over(launcher))
        return true;
    struct launch_results results = run(launcher, poisons);
    const bool same = mark_of(launcher, &results) == mark;
    launch_results_free(&results);
    return same;
}

/* A run that has been made. */
struct sighting {
    struct poisoning poisoning;
    const struct launch_results *results;
};

static bool results_follow_poison(struct launcher *launcher, struct sighting a, struct sighting b) {
    const uint64_t of_a = mark_of(launcher, a.results), of_b = mark_of(launcher, b.results);
    bool follow = of_a != of_b;
    for (int round = 0; follow && round < ROUNDS; round++)
        follow = run_gives(launcher, everywhere(a.poisoning), of_a) &&
                 run_gives(launcher, everywhere(b.poisoning), of_b);
    return follow;
}

static char *read_outside_words(const struct launcher *launcher, const struct strings *names, size_t first) {
    char *list = names->count > 1
                     ? strings_join(names, " and ")
                     : format("the %zu elements of %s", argument_length(launcher->arguments[first].argument),
                              names->items[0]);
    char *words = format("out-of-bounds read: the results depend on what lies outside %s", list);
    free(list);
    return words;
}

/* Changes one argument's poison at a time, and blames those that change the results. */
static void blame_arguments(struct launcher *launcher, struct sighting from, struct poisoning to) {
    const struct poisoning all = from.poisoning;
    const uint64_t mark = mark_of(launcher, from.results);
    struct strings read_outside = {0};
    size_t first = NO_ARGUMENT, read_unset = NO_ARGUMENT;
    for (size_t i = 0; i < launcher->count; i++) {
        const struct bound_argument *bound = &launcher->arguments[i];
        if (argument_is_guarded(bound) &&
            !run_gives(launcher, (struct run_poisons){all, i, {to.zones, .contents = all.contents}}, mark)) {
            strings_add(&read_outside, bound->argument->name);
            first = smaller(first, i);
        } else if (argument_has_unset_values(bound->argument) &&
                   !run_gives(launcher, (struct run_poisons){all, i, {all.zones, .contents = to.contents}},
                              mark)) {
            read_unset = smaller(read_unset, i);
        }
    }
    if (!is_over(launcher) && first < read_unset)
        launcher->outcome.fault = (struct launch_fault){read_outside_words(launcher, &read_outside, first),
                                                        CAUSE_OUT_OF_BOUNDS_READ, .argument = first};
    else if (!is_over(launcher) && read_unset != NO_ARGUMENT)
        launcher->outcome.fault =
            (struct launch_fault){format("unwritten output: the kernel reads %s before writing it",
                                         launcher->arguments[read_unset].argument->name),
                                  CAUSE_UNWRITTEN_OUTPUT, .argument = read_unset};
    strings_free(&read_outside);
}

/* Two poisons gave different results: through the poison, or by chance. */
static void trace_difference(struct launcher *launcher, struct sighting a, struct sighting b, bool may_vary) {
    struct launch_outcome *outcome = &launcher->outcome;
    outcome->varies = outcome->varies || may_vary || !results_follow_poison(launcher, a, b);
    if (outcome->varies && !results_follow_poison(launcher, a, b))
        return;
    /* Both ways, since one NaN hides the change of another. */
    blame_arguments(launcher, a, b.poisoning);
    blame_arguments(launcher, b, a.poisoning);
    if (!is_over(launcher))
        outcome->fault = (struct launch_fault){duplicate("the results depend on memory that nothing has set"),
                                               CAUSE_UNWRITTEN_OUTPUT, .argument = NO_ARGUMENT};
}

/* The first run had zeros there. These words are a NaN, a huge number and a very low one in every type. */
static void trace_local_memory(struct launcher *launcher, struct sighting first) {
    static const uint32_t words[] = {0x7ffc7ffc, 0x7b5a7b5a, 0xfb5afb5a};
    struct launch_outcome *outcome = &launcher->outcome;
    for (size_t i = 0; i < COUNT_OF(words) && !is_over(launcher); i++) {
        struct launch_results results;
        struct sighting again = {first.poisoning, &results};
        again.poisoning.local = words[i];
        results = run(launcher, everywhere(again.poisoning));
        if (results_follow_poison(launcher, first, again) && !is_over(launcher))
            outcome->fault = (struct launch_fault){
                duplicate("uninitialized value: the results depend on local memory that nothing has set"),
                CAUSE_UNINITIALIZED, .argument = NO_ARGUMENT};
        launch_results_free(&results);
    }
}

/* A value is left alone if it keeps a poison and also a zero: adding to it would keep only the poison. */
static void find_untouched(struct launcher *launcher) {
    bool any = false;
    for (size_t a = 0; a < launcher->count; a++) {
        any |= launcher->arguments[a].argument->partial;
        launcher->arguments[a].untouched = NULL;
    }
    if (!any)
        return;
    struct launch_results poisoned = run(launcher, everywhere((struct poisoning){.contents = POISON_NAN})),
                          zeroed = run(launcher, everywhere((struct poisoning){.zeros = true}));
    launcher->outcome.untouched = allocate(launcher->count, sizeof(bool *));
    for (size_t a = 0; a < launcher->count; a++) {
        struct bound_argument *bound = &launcher->arguments[a];
        const struct array array = poisoned.arrays[a];
        if (!bound->argument->partial)
            continue;
        bool *untouched = allocate(array.count, sizeof *untouched);
        for (size_t i = 0; i < array.count; i++)
            untouched[i] = load_bits(array.type, array.values, i) == argument_poison(bound, i, POISON_NAN) &&
                           load_bits(array.type, zeroed.arrays[a].values, i) == 0;
        bound->untouched = launcher->outcome.untouched[a] = untouched;
    }
    launch_results_free(&poisoned);
    launch_results_free(&zeroed);
}

/* How many of an argument's values hold their poison after both runs. */
static size_t count_unwritten(const struct launcher *launcher, size_t index, struct sighting a,
                              struct sighting b, size_t *first) {
    const struct bound_argument *bound = &launcher->arguments[index];
    const struct launch_argument *argument = bound->argument;
    const struct array in_a = a.results->arrays[index], in_b = b.results->arrays[index];
    size_t count = 0;
    for (size_t i = argument_has_unset_values(argument) && !argument->partial ? in_a.count : 0; i-- > 0;) {
        if (load_bits(in_a.type, in_a.values, i) == argument_poison(bound, i, a.poisoning.contents) &&
            load_bits(in_b.type, in_b.values, i) == argument_poison(bound, i, b.poisoning.contents) &&
            argument_starts_unset(argument, i)) {
            count++;
            *first = i;
        }
    }
    return count;
}

static void find_unwritten(struct launcher *launcher, struct sighting a, struct sighting b) {
    const size_t *global = launcher->description->call.range.global;
    const size_t items = global[0] * larger(global[1], 1) * larger(global[2], 1);
    for (size_t i = 0, first = 0; i < launcher->count && !is_over(launcher); i++) {
        const size_t count = count_unwritten(launcher, i, a, b, &first);
        if (count == 0)
            continue;
        struct text words = {0};
        text_add(&words, "unwritten output: ");
        if (!launcher->description->sequence)
            text_add(&words, "after %zu work-item%s, ", items, items == 1 ? "" : "s");
        const struct launch_argument *argument = launcher->arguments[i].argument;
        char *place = argument->layout ? layout_place(argument->layout, first) : format("index %zu", first);
        text_add(&words, "%zu of the %zu values of %s are not set, the first at %s", count,
                 a.results->arrays[i].count, argument->name, place);
        free(place);
        launcher->outcome.fault =
            (struct launch_fault){text_take(&words), CAUSE_UNWRITTEN_OUTPUT, i, .index = (int64_t)first};
    }
}

static bool holds_poison(const struct launcher *launcher, struct sighting seen) {
    size_t count = 0, first;
    for (size_t i = 0; i < launcher->count; i++)
        count += count_unwritten(launcher, i, seen, seen, &first);
    return count > 0;
}

static void run_again(struct launcher *launcher, struct sighting first, struct poisoning poisoning,
                      bool may_vary) {
    struct launch_outcome *outcome = &launcher->outcome;
    struct launch_results results = run(launcher, everywhere(poisoning));
    const struct sighting again = {poisoning, &results};
    const bool is_repeat = poisoning.zones == first.poisoning.zones;
    outcome->runs++;
    if (!is_repeat && outcome->runs == 2)
        find_unwritten(launcher, first, again);
    if (results.digest == first.results->digest) {
        launch_results_free(&results);
        return;
    }
    if (is_repeat)
        outcome->varies = true;
    else if (!is_over(launcher))
        trace_difference(launcher, first, again, may_vary);
    APPEND(outcome->others, outcome->other_count, results);
}

struct launch_outcome launcher_examine(struct launcher *launcher, struct launch_effort effort) {
    struct launch_outcome *outcome = &launcher->outcome;
    const enum poison poison = effort.poisons[0], other = poison == POISON_NAN ? POISON_HUGE : POISON_NAN;
    const struct sighting first = {{poison, .contents = poison}, &outcome->first};
    *outcome = (struct launch_outcome){.runs = 1, .kernel_ns = UINT64_MAX};
    launcher->fills_local = effort.poison_local;
    find_untouched(launcher);
    launcher->is_observed = launch_observer != NULL;
    if (launch_observer)
        launch_observer->before_run(&launcher->description->call, poison);
    outcome->first = run(launcher, everywhere(first.poisoning));
    launcher->is_observed = false;
    if (effort.poison_local)
        trace_local_memory(launcher, first);
    /* A right result may have the poison's bits. */
    if (effort.poison_count == 1 && holds_poison(launcher, first))
        effort.poisons[effort.poison_count++] = other;
    for (size_t i = 1; i < effort.poison_count && !is_over(launcher); i++)
        if (i == 1 || !launcher->task->settings.no_guards)
            run_again(launcher, first, (struct poisoning){effort.poisons[i], .contents = other},
                      effort.may_vary);
    for (int i = 0; i < effort.repeats && !is_over(launcher) && (effort.may_vary || !outcome->varies); i++)
        run_again(launcher, first, first.poisoning, effort.may_vary);
    return *outcome;
}

struct launch_outcome launch_examine(struct task *task, const struct launch_description *description,
                                     struct launch_effort effort) {
    struct launcher *launcher = launcher_new(task, description);
    const struct launch_outcome outcome = launcher_examine(launcher, effort);
    launcher_free(launcher);
    return outcome;
}

void launch_outcome_free(struct launch_outcome *outcome) {
    for (size_t i = 0; outcome->untouched && i < outcome->first.count; i++)
        free(outcome->untouched[i]);
    free(outcome->untouched);
    launch_results_free(&outcome->first);
    for (size_t i = 0; i < outcome->other_count; i++)
        launch_results_free(&outcome->others[i]);
    free(outcome->others);
    free(outcome->fault.words);
    *outcome = (struct launch_outcome){0};
}
