#include "harness/check/finding.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/false_alarms.h"

enum { MOST_LOCATIONS = 6, LEAST_ZONE = 16 << 10 /* bytes */ };

/* Takes over `reason`. */
static void state(struct record *report, enum cause cause, const char *brief, char *reason, const char *fix) {
    if (report->verdict != VERDICT_FAIL) {
        report->verdict = VERDICT_FAIL;
        report->causes = CAUSE_BIT(cause);
        replace_text(&report->brief, duplicate(brief));
        replace_text(&report->reason, duplicate(reason));
        replace_text(&report->fix, duplicate(fix));
    }
    free(reason);
}

/* Takes over `what`. */
static void locate(struct record *report, const struct alarm_site *site, char *what) {
    if (site->line > 0 && report->location_count < MOST_LOCATIONS)
        record_add_location(report, site->file, site->line, what);
    free(what);
}

static char *who(const struct sighting_place *place, const struct alarm_site *site) {
    if (!site->has_item)
        return duplicate("an asynchronous copy");
    char *id = group_sample_item_text(place->sample, site->item), *words = format("work-item %s", id);
    free(id);
    return words;
}

/* An address in the user's terms. */
struct memory_place {
    char *words;     /* "element 3 of argument 0 (out)", or "local memory" */
    size_t argument; /* or NO_ARGUMENT */
    size_t length;   /* of that */
    int64_t offset;  /* into that, in bytes */
};

static struct memory_place memory_of(const struct sighting_place *place, const struct alarm *alarm) {
    struct memory_place memory = {.argument = NO_ARGUMENT};
    if (word_among(alarm->space, "global constant"))
        memory.argument = simulation_argument(place->simulation, place->test, alarm->address, &memory.offset);
    if (memory.argument == NO_ARGUMENT) {
        memory.words = format("%s memory", alarm->space);
        return memory;
    }
    const struct argument *argument = &place->test->arguments[memory.argument];
    const struct shape shape = argument_result(argument)->shape;
    const int64_t size = (int64_t)(shape_bytes(shape) / shape.length);
    int64_t offset = memory.offset;
    if (alarm->kind != ALARM_RACE && offset >= 0) /* a vector may start within the buffer */
        offset = (int64_t)larger((size_t)offset, shape_bytes(shape));
    struct strings names = argument_names(place->program, place->test);
    memory.words = argument->kind == ARGUMENT_IMAGE
                       ? format("a pixel of %s", names.items[memory.argument])
                       : format("element %" PRId64 " of %s", (offset < 0 ? offset - size + 1 : offset) / size,
                                names.items[memory.argument]);
    memory.length = shape.length;
    strings_free(&names);
    return memory;
}

static void report_outside(struct record *report, const struct sighting_place *place,
                           const struct alarm *alarm) {
    const bool writes = alarm->kind == ALARM_WRITE_OUTSIDE;
    struct memory_place memory = memory_of(place, alarm);
    char *item = who(place, alarm->sites);
    char *where = alarm->length
                      ? format("element %" PRId64 " of an array of %zu", alarm->index, alarm->length)
                  : memory.argument != NO_ARGUMENT ? format("%s, which has %zu", memory.words, memory.length)
                  : alarm->address >> 24 == 0
                      ? duplicate("through a null pointer")
                      : format("outside of its array in %s",
                               strcmp(alarm->space, "global") == 0 ? "constant memory" : memory.words);
    char *what = format("%s %s %s", item, writes ? "writes" : "reads", where);
    if (report->verdict != VERDICT_FAIL && memory.argument != NO_ARGUMENT)
        report->argument = (int64_t)memory.argument;
    state(report, writes ? CAUSE_OUT_OF_BOUNDS_WRITE : CAUSE_OUT_OF_BOUNDS_READ, "overrun",
          format("out-of-bounds %s: %s", writes ? "write" : "read", what),
          "Test the index against the length first, or make the array as long as the launch needs.");
    locate(report, alarm->sites, what);
    free(where);
    free(item);
    free(memory.words);
}

static const char *race_fix(const struct alarm *race, bool apart, bool lacks_flag) {
    const bool is_local = strcmp(race->space, "local") == 0;
    if (apart)
        return "No barrier orders work-groups: use an atomic function, a place for each group, or a second "
               "kernel.";
    if (lacks_flag)
        return is_local ? "Add CLK_LOCAL_MEM_FENCE to that barrier."
                        : "Add CLK_GLOBAL_MEM_FENCE to that barrier.";
    if (!race->sites[0].has_item || !race->sites[1].has_item)
        return "Call wait_group_events after the copy, and barrier before it.";
    if (starts_with(race->headline, "Write-write"))
        return "Give each work-item a place of its own, or use an atomic function.";
    return is_local
               ? "Put barrier(CLK_LOCAL_MEM_FENCE) between the two, where every work-item reaches it."
               : "Put barrier(CLK_GLOBAL_MEM_FENCE) between the two, use an atomic function, or write to "
                 "another buffer than is read.";
}

/* The read comes first: a missing barrier belongs next to it. */
void report_race(struct record *report, const struct sighting_place *place, const struct alarm *race,
                 bool lacks_flag) {
    const bool both_write = starts_with(race->headline, "Write-write"),
               apart = is_between_groups(race, place->sample);
    const struct alarm_site *one = both_write ? race->sites : race_read(race), *other = race_other(race, one);
    struct memory_place memory = memory_of(place, race);
    char *first = who(place, one), *second = who(place, other);
    char *what = format("%s %s %s that %s%s writes%s", first, both_write ? "writes" : "reads", memory.words,
                        second, apart ? ", of another work-group," : "", both_write ? " too" : "");
    state(report, CAUSE_DATA_RACE, "race",
          format("data race: %s%s", what,
                 apart        ? ""
                 : lacks_flag ? ", and the barrier between them lacks the fence for that memory"
                              : ", with no barrier between them"),
          race_fix(race, apart, lacks_flag));
    locate(report, one, what);
    locate(report, other, format("%s writes it here", second));
    free(first);
    free(second);
    free(memory.words);
}

static void report_divergence(struct record *report, const struct alarm *alarm) {
    const bool is_copy = strstr(alarm->headline, "async") != NULL;
    const char *call = is_copy ? "asynchronous copy" : "barrier";
    char *what = alarm->group ? format("only %zu of the group's %zu work-items reach this %s", alarm->arrived,
                                       alarm->group, call)
                              : format("the group's work-items do not all make the same %s here", call);
    state(report, CAUSE_DIVERGENT_BARRIER, "barrier", format("divergent barrier: %s", what),
          "Let every work-item reach it: put the condition around the work, and return after the last "
          "barrier.");
    locate(report, alarm->sites, what);
    locate(report, &alarm->sites[1], format("others are at this %s", call));
}

static void report_undefined(struct record *report, const struct sighting_place *place,
                             const struct alarm *alarm) {
    static const struct {
        enum cause cause;
        const char *brief, *deed, *fix;
    } words[] = {
        [ALARM_NO_WAIT] =
            {CAUSE_UNDEFINED, "undefined", "ends without waiting for an asynchronous copy",
             "Call wait_group_events before the copied data is used. A barrier does not wait for it."},
        [ALARM_MISALIGNED] = {CAUSE_UNDEFINED, "undefined", "uses a pointer that is not aligned to its type",
                              "Use vloadn and vstoren, which need only the alignment of one element."},
        [ALARM_OFF_IMAGE] = {CAUSE_OUT_OF_BOUNDS_READ, "overrun", "reads outside of an image",
                             "Test the coordinates first, or use a sampler with CLK_ADDRESS_CLAMP_TO_EDGE."},
    };
    char *item = who(place, alarm->sites), *what = format("%s %s", item, words[alarm->kind].deed);
    state(report, words[alarm->kind].cause, words[alarm->kind].brief, duplicate(what),
          words[alarm->kind].fix);
    locate(report, alarm->sites, what);
    free(item);
}

void report_alarm(struct record *report, const struct sighting_place *place, const struct alarm *alarm) {
    if (alarm->kind == ALARM_DIVERGENCE)
        report_divergence(report, alarm);
    else if (alarm->kind == ALARM_NO_WAIT || alarm->kind > ALARM_UNSET)
        report_undefined(report, place, alarm);
    else
        report_outside(report, place, alarm);
}

void report_unset(struct record *report, const struct sighting_place *place, const struct alarm *use,
                  const struct node *culprit) {
    const struct tree *tree = &place->program->tree;
    const bool is_local = culprit && culprit->type.space == SPACE_LOCAL;
    char *name = culprit ? token_text(node_name(tree, culprit)) : NULL;
    char *what = !culprit                     ? duplicate("memory that")
                 : culprit->type.indirections ? format("a part of '%s' that", name)
                                              : format("'%s', which", name);
    state(report, CAUSE_UNINITIALIZED, "uninit",
          format("uninitialized value: the results depend on %s nothing has set", what),
          is_local ? "Set every element of the local memory that is read, before a barrier."
                   : "Give it a value before it is read, on every path.");
    if (use)
        locate(report, use->sites,
               duplicate(starts_with(use->sites[0].instruction, "store ") && strstr(use->headline, "value")
                             ? "the unset value is stored here"
                             : "the unset value is used here"));
    if (culprit)
        locate(report, &(struct alarm_site){.file = tree->strings + culprit->file, .line = culprit->line},
               format("'%s' starts without a value", name));
    free(what);
    free(name);
}

bool stays_in_guard_zones(const struct sighting_place *place, const struct alarm *alarm) {
    int64_t offset = 0;
    const size_t index = alarm->kind != ALARM_RACE && word_among(alarm->space, "global constant")
                             ? simulation_argument(place->simulation, place->test, alarm->address, &offset)
                             : NO_ARGUMENT;
    const struct argument *argument = index == NO_ARGUMENT ? NULL : &place->test->arguments[index];
    return argument && argument->kind == ARGUMENT_BUFFER && offset >= -LEAST_ZONE &&
           offset + (int64_t)alarm->size <=
               (int64_t)shape_bytes(argument_result(argument)->shape) + LEAST_ZONE;
}
