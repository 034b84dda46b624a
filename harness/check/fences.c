#include "harness/check/fences.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/false_alarms.h"

/* A run that was cut short counts as far as it came, like the first. */
static bool remains_with_fences(struct fence_trials *trials, const struct alarm *race) {
    struct simulation_order order = trials->order;
    order.all_fences = true;
    order.watch = WATCH_RACES;
    if (!trials->has_fenced)
        trials->fenced = simulate(trials->simulator, order);
    trials->has_fenced = true;
    const struct alarms *alarms = &trials->fenced.alarms;
    for (const struct alarm *other = alarms->items; other < alarms->items + alarms->count; other++)
        for (size_t i = 0; other->kind == ALARM_RACE && i < 2; i++)
            if (sites_match(race->sites, &other->sites[i]) &&
                sites_match(&race->sites[1], &other->sites[1 - i]))
                return true;
    return !trials->fenced.has_begun;
}

/* Of the race's work-group alone. */
static void trace_accesses(struct fence_trials *trials, const struct alarm *race, size_t argument) {
    struct simulation_order order = trials->order;
    struct group_sample sample = *order.sample;
    size_t group = race->sites[0].item[2] / sample.whole.local[2];
    group = sample.chosen ? sample.chosen[group] : group;
    sample.chosen = &group;
    sample.count = 1;
    order.sample = &sample;
    order.watch = 0;
    order.traced = trials->traced = argument + 1;
    alarms_free(&trials->trace.alarms);
    trials->trace = simulate(trials->simulator, order);
}

/* Whether the race's read ever takes what its write has left there for another work-item, without a global
 * fence since. */
static bool reads_after_write(const struct alarms *trace, const struct alarm *race) {
    const struct alarm_site *read = race_read(race), *write = race_other(race, read);
    json_t *writers = json_object(); /* by the address of a byte */
    bool does = false;
    for (const struct alarm *access = trace->items; !does && access < trace->items + trace->count; access++) {
        const bool writes = access->kind == ALARM_WRITE_OUTSIDE;
        if (access->address == FENCE_MARK)
            json_object_clear(writers);
        if (!sites_match(access->sites, writes ? write : read))
            continue;
        const size_t *item = access->sites[0].item;
        const int64_t who = (int64_t)digest_values(U8, item, sizeof access->sites[0].item, 0) | 1;
        for (size_t i = 0; i < access->size; i++) {
            char *key = format("%zx", (size_t)access->address + i);
            if (writes)
                set_integer(writers, key, who);
            does |= get_integer(writers, key) && get_integer(writers, key) != who;
            free(key);
        }
    }
    json_decref(writers);
    return does;
}

enum fence_answer try_fences(struct fence_trials *trials, const struct alarm *race) {
    const struct program *program = &trials->simulator->chain->program;
    if (is_between_groups(race, trials->order.sample) || !race->sites[0].has_item ||
        !race->sites[1].has_item || !strstr(program->text, "barrier") || remains_with_fences(trials, race))
        return FENCE_NO_HELP;
    int64_t offset;
    const size_t argument = strcmp(race->space, "global") == 0 && starts_with(race->headline, "Read-write")
                                ? simulation_argument(trials->seen, &program->file.tests[trials->order.place],
                                                      race->address, &offset)
                                : NO_ARGUMENT;
    if (argument == NO_ARGUMENT)
        return FENCE_MISSING;
    if (trials->traced != argument + 1)
        trace_accesses(trials, race, argument);
    return reads_after_write(&trials->trace.alarms, race) ? FENCE_MISSING : FENCE_NOT_NEEDED;
}

void fence_trials_free(struct fence_trials *trials) {
    alarms_free(&trials->fenced.alarms);
    alarms_free(&trials->trace.alarms);
}
