#include "reports/faults/collection.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

void members_append(struct member **members, size_t *count, const struct source *source) {
    const struct results *results = &source->results;
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        struct member member = {.source = source,
                                .device = results_device(results, results->records[first].device),
                                .records = &results->records[first]};
        for (; end < results->count && results->records[end].device == member.records->device; end++) {
            member.verdicts[results->records[end].verdict]++;
            member.failures += is_failure(results->records[end].verdict);
        }
        member.count = end - first;
        APPEND(*members, *count, member);
    }
}

/* What tells devices of one name apart, in the order that people would look for it. */
enum trait { TRAIT_DRIVER, TRAIT_HOST, TRAIT_PCI, TRAIT_ID, TRAIT_FILE, TRAIT_PLACE, TRAIT_COUNT };

static char *trait_of(const struct collection *collection, size_t place, enum trait trait) {
    const struct member *member = &collection->members[place];
    switch (trait) {
    case TRAIT_DRIVER:
        return duplicate(get_string(member->device, "driver"));
    case TRAIT_HOST:
        return duplicate(get_string(member->source->results.run, "host"));
    case TRAIT_PCI:
        return duplicate(get_string(member->device, "pci"));
    case TRAIT_ID:
        return format("device %d", member->records->device);
    case TRAIT_FILE:
        return duplicate(member->source->path);
    default:
        return format("#%zu", place + 1);
    }
}

/* Adds the trait to every label that is shared by members which differ in it. */
static void qualify_labels(struct collection *collection, enum trait trait) {
    json_t *seen = json_object(); /* label -> the first member's trait, or true once another's differs */
    for (size_t i = 0; i < collection->count; i++) {
        const char *label = collection->members[i].label;
        char *value = trait_of(collection, i, trait);
        if (!json_object_get(seen, label))
            json_object_set_new_nocheck(seen, label, json_string_nocheck(value));
        else if (strcmp(get_string(seen, label), value) != 0)
            json_object_set_new_nocheck(seen, label, json_true());
        free(value);
    }
    for (size_t i = 0; i < collection->count; i++) {
        char *label = collection->members[i].label, *value = trait_of(collection, i, trait);
        if (get_bool(seen, label) && *value) {
            collection->members[i].label = format("%s, %s", label, value);
            free(label);
        }
        free(value);
    }
    json_decref(seen);
}

/* A CPU's name is long, and says less than that of the OpenCL implementation that runs on it. */
static char *plain_label(const json_t *device) {
    const char *name = get_string(device, "name"), *platform = get_string(device, "platform"),
               *driver = get_string(device, "driver");
    if (strcmp(get_string(device, "type"), "cpu") != 0 || !*platform)
        return duplicate(*name ? name : "unnamed device");
    if (strcmp(platform, "Portable Computing Language") != 0)
        return format("%s CPU", platform);
    int version = (int)strspn(driver, "0123456789.");
    return format("PoCL %.*s%sCPU", version, driver, version ? " " : "");
}

bool collection_load(struct collection *collection, const struct strings *paths, unsigned loading,
                     struct error *error) {
    collection->sources = allocate(paths->count, sizeof *collection->sources);
    for (size_t i = 0; i < paths->count; i++) {
        struct source *source = &collection->sources[collection->source_count++];
        source->path = paths->items[i];
        if (!results_load(&source->results, source->path, loading, error))
            return false;
        members_append(&collection->members, &collection->count, source);
    }
    for (size_t i = 0; i < collection->count; i++)
        collection->members[i].label = plain_label(collection->members[i].device);
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        qualify_labels(collection, trait);
    return true;
}

static void add_warnings(struct strings *warnings, const struct source *source) {
    const struct results *results = &source->results;
    if (!get_bool(results->run, "complete"))
        strings_adopt(warnings,
                      format("%s: the run is incomplete: some cells have no result.", source->path));
    if (json_object_get(results->run, "shard"))
        strings_adopt(warnings,
                      format("%s is one shard of a run; 'clgauge merge' joins the shards.", source->path));
    for (size_t i = 0; i < json_array_size(results->driver_errors); i++) {
        const json_t *entry = json_array_get(results->driver_errors, i);
        strings_adopt(warnings, format("%s: driver %s was left out: %s", source->path,
                                       get_string(entry, "driver"), get_string(entry, "error")));
    }
    const json_t *missing = json_object_get(json_object_get(results->run, "baseline"), "missing");
    for (size_t i = 0; i < json_array_size(missing); i++)
        if (json_is_string(json_array_get(missing, i)))
            strings_adopt(warnings,
                          format("%s: %s", source->path, json_string_value(json_array_get(missing, i))));
    const json_t *incidents = json_object_get(results->run, "incidents");
    for (size_t i = 0; i < json_array_size(incidents); i++) {
        const json_t *entry = json_array_get(incidents, i);
        strings_adopt(warnings, format("%s: a fault on device %d, near %s, did not come back: %s",
                                       source->path, (int)get_integer(entry, "device"),
                                       get_string(entry, "test"), get_string(entry, "reason")));
    }
}

struct strings collection_warnings(const struct collection *collection) {
    struct strings warnings = {0};
    for (size_t i = 0; i < collection->source_count; i++)
        add_warnings(&warnings, &collection->sources[i]);
    return warnings;
}

void collection_free(struct collection *collection) {
    for (size_t i = 0; i < collection->count; i++)
        free(collection->members[i].label);
    for (size_t i = 0; i < collection->source_count; i++)
        results_free(&collection->sources[i].results);
    free(collection->members);
    free(collection->sources);
    *collection = (struct collection){0};
}

size_t member_test_end(const struct member *member, size_t first) {
    size_t end = first + 1;
    while (end < member->count && strcmp(member->records[end].test, member->records[first].test) == 0)
        end++;
    return end;
}

const struct record **member_test(const struct member *member, const char *test, size_t *count) {
    size_t low = 0, high = member->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(member->records[middle].test, test) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    const struct record **records = NULL;
    for (*count = 0; low < member->count && strcmp(member->records[low].test, test) == 0; low++)
        APPEND(records, *count, &member->records[low]);
    return records;
}

/* Moves a set from `present` (flags_key -> flags) to the lists. */
static void take_flag_set(json_t *present, const char *set, struct strings *sets, struct strings *keys) {
    char *key = flags_key(set);
    if (json_object_get(present, key)) {
        strings_add(sets, get_string(present, key));
        strings_add(keys, key);
        json_object_del(present, key);
    }
    free(key);
}

struct strings collection_flag_sets(const struct collection *collection, struct strings *keys) {
    json_t *present = json_object();
    for (size_t m = 0; m < collection->count; m++) {
        const struct member *member = &collection->members[m];
        for (size_t i = 0; i < member->count; i++)
            if (!json_object_get(present, member->records[i].flags_key))
                set_string(present, member->records[i].flags_key, member->records[i].flags);
    }
    struct strings sets = {0};
    take_flag_set(present, "", &sets, keys);
    for (size_t s = 0; s < collection->source_count; s++) {
        const json_t *asked = json_object_get(collection->sources[s].results.run, "flag_sets");
        for (size_t i = 0; i < json_array_size(asked); i++)
            if (json_is_string(json_array_get(asked, i)))
                take_flag_set(present, json_string_value(json_array_get(asked, i)), &sets, keys);
    }
    for (void *at = json_object_iter(present); at; at = json_object_iter_next(present, at)) {
        strings_add(&sets, json_string_value(json_object_iter_value(at)));
        strings_add(keys, json_object_iter_key(at));
    }
    json_decref(present);
    return sets;
}
