#include "harness/check/idle.h"

#include <string.h>

#include "harness/base/memory.h"

/* Given values may say that nothing changes. A recorded program, or a loop of stages, may have idle turns. */
static bool must_write(const struct case_file *file, size_t place) {
    const struct case_test *test = &file->tests[place];
    bool must = test_uses_oracle(test) && !test->printed;
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
        must &= (a->out.fill == FILL_ABSENT || a->out.fill == FILL_ORACLE) && a->recorded.fill == FILL_ABSENT;
    bool *needed = must ? stages_of(file, place) : NULL;
    for (size_t t = 0; must && t < place; t++)
        must = !needed[t] || strcmp(file->tests[t].launch.kernel, test->launch.kernel) != 0;
    free(needed);
    return must;
}

static bool leaves_all_alone(const struct kernel_call *call, const struct launch_outcome *found) {
    for (size_t a = 0; a < call->argument_count; a++) {
        const struct launch_argument *argument = &call->arguments[a];
        const struct array got = found->first.arrays[a];
        const bool *untouched = found->untouched ? found->untouched[a] : NULL;
        for (size_t i = 0; argument->use == USE_OUTPUT && i < got.count; i++)
            if (!(untouched && untouched[i]) &&
                (!argument->values || got.type != argument->type || got.count != argument->count ||
                 load_bits(got.type, got.values, i) != load_bits(got.type, argument->values, i)))
                return false;
    }
    return !found->first.printed || !*found->first.printed;
}

/* The kernel may have written what was there, as in setting zeros to zero. So the outputs start with other
 * values. Integers may be indices, and stay small. */
static bool leaves_others_alone(struct task *task, const struct test_launch *launch, int round) {
    struct launch_description description = launch->description;
    const size_t count = description.call.argument_count;
    struct launch_argument *arguments = allocate(count, sizeof *arguments);
    description.call.arguments = memcpy(arguments, launch->arguments, count * sizeof *arguments);
    for (struct launch_argument *argument = arguments; argument < arguments + count; argument++) {
        if (argument->use != USE_OUTPUT)
            continue;
        void *values = allocate(argument->count, (size_t)type_info[argument->type].size);
        for (size_t i = 0; i < argument->count; i++) {
            const enum type type =
                argument->layout ? layout_slot_at(argument->layout, i)->type : argument->type;
            store_bits(argument->type, values, i,
                       bits_of(argument->type, type_info[type].is_float ? (round ? 1500 : -1500) : round));
        }
        argument->values = values;
    }
    struct launch_outcome outcome = launch_examine(task, &description, ONE_POISON(POISON_NAN));
    const bool alone = !outcome.fault.words && leaves_all_alone(&description.call, &outcome);
    launch_outcome_free(&outcome);
    for (size_t a = 0; a < count; a++)
        if (arguments[a].use == USE_OUTPUT)
            free((void *)arguments[a].values);
    free(arguments);
    return alone;
}

struct launch_fault idle_kernel_fault(const struct chain *chain, size_t place,
                                      const struct test_launch *launch, const struct launch_outcome *found) {
    const struct case_test *test = &chain->program.file.tests[place];
    if (!leaves_all_alone(&launch->description.call, found) || !must_write(&chain->program.file, place) ||
        !leaves_others_alone(chain->task, launch, 0) || !leaves_others_alone(chain->task, launch, 1))
        return (struct launch_fault){0};
    size_t first = 0;
    while (test->arguments[first].out.fill == FILL_ABSENT)
        first++;
    return (struct launch_fault){
        format(
            "unwritten output: the kernel leaves %s as it was, and changes no other output; check the sizes "
            "and arguments, or give the expected values if that is meant",
            launch->names.items[first]),
        CAUSE_UNWRITTEN_OUTPUT, first, .index = NO_INDEX};
}
