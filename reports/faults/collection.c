#include "reports/faults/collection.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/faults.h"

struct member member_of(const struct results_file *source, const struct device *device) {
    const struct records own = results_of_device(&source->results, device->id);
    struct member member = {source, device, own.items, own.count, .id = device->id};
    for (size_t i = 0; i < own.count; i++) {
        member.verdicts[own.items[i].verdict]++;
        member.failures += is_failure(own.items[i].verdict);
    }
    return member;
}

void members_append(struct member **members, size_t *count, const struct results_file *source) {
    const struct results *results = &source->results;
    for (size_t first = 0; first < results->count; first += (*members)[*count - 1].count)
        APPEND(*members, *count,
               member_of(source, results_find_device(results, results->records[first].device)));
}

/* What tells devices of one name apart, in the order that people would look for it. */
enum trait { TRAIT_DRIVER, TRAIT_HOST, TRAIT_PCI, TRAIT_ID, TRAIT_FILE, TRAIT_PLACE, TRAIT_COUNT };

static char *trait_of(const struct collection *collection, size_t place, enum trait trait) {
    const struct member *member = &collection->members[place];
    switch (trait) {
    case TRAIT_DRIVER:
        return duplicate(member->device->driver);
    case TRAIT_HOST:
        return duplicate(member->source->results.head.run.host);
    case TRAIT_PCI:
        return duplicate(member->device->pci);
    case TRAIT_ID:
        return format("device %d", member->id);
    case TRAIT_FILE:
        return duplicate(member->source->path);
    default:
        return format("#%zu", place + 1);
    }
}

/* Adds the trait to every label that is shared by members which differ in it. */
static void qualify_labels(struct collection *collection, enum trait trait) {
    struct strings labels = {0}, values = {0};
    for (size_t i = 0; i < collection->count; i++) {
        strings_adopt(&labels, collection->members[i].label);
        strings_adopt(&values, trait_of(collection, i, trait));
    }
    for (size_t i = 0; i < labels.count; i++) {
        const char *label = labels.items[i], *value = values.items[i];
        bool tells = false;
        for (size_t j = 0; j < labels.count && *value && !tells; j++)
            tells = strcmp(label, labels.items[j]) == 0 && strcmp(value, values.items[j]) != 0;
        collection->members[i].label = tells ? format("%s, %s", label, value) : duplicate(label);
    }
    strings_free(&labels);
    strings_free(&values);
}

/* A platform's version reads "OpenCL 3.0", and then what the platform likes. Where that starts with a word
 * and a release, such as "PoCL 3.1+debian", it is the shortest name there is. NULL if it does not. */
static char *release_of(const struct device *device) {
    char name[32], release[16];
    return sscanf(device->platform_version, "OpenCL %*s %31[A-Za-z] %15[0-9.]", name, release) == 2
               ? format("%s %s", name, release)
               : NULL;
}

/* A CPU's name is long, and says less than that of the OpenCL implementation that runs on it. */
char *device_label(const struct device *device) {
    if (!device->is_cpu || !*device->platform)
        return duplicate(*device->name ? device->name : "unnamed device");
    char *release = release_of(device), *label = format("%s CPU", release ? release : device->platform);
    free(release);
    return label;
}

char *driver_label(const struct device *device) {
    char *release = device->is_cpu ? release_of(device) : NULL;
    if (release)
        return release;
    const char *version = device->driver;
    size_t length = strspn(version, "0123456789");
    length += version[length] == '.' ? 1 + strspn(version + length + 1, "0123456789") : 0;
    char *name = device->is_cpu && *device->platform
                     ? format("%.*s CPU", (int)strcspn(device->platform, " ("), device->platform)
                     : device_label(device);
    char *label = format("%s%s%.*s", name, length ? " " : "", (int)length, version);
    free(name);
    return label;
}

bool collection_load(struct collection *collection, const struct strings *paths, struct error *error) {
    collection->sources = allocate(paths->count, sizeof *collection->sources);
    for (size_t i = 0; i < paths->count; i++) {
        struct results_file *source = &collection->sources[collection->source_count++];
        source->path = paths->items[i];
        if (!results_load(&source->results, source->path, LOAD_WHOLE, error))
            return false;
        faults_derive(&source->results);
        members_append(&collection->members, &collection->count, source);
    }
    for (size_t i = 0; i < collection->count; i++)
        collection->members[i].label = device_label(collection->members[i].device);
    for (enum trait trait = 0; trait < TRAIT_COUNT; trait++)
        qualify_labels(collection, trait);
    return true;
}

static void add_warnings(struct strings *warnings, const struct results_file *source) {
    const struct results_head *head = &source->results.head;
    const struct run *run = &head->run;
    const char *path = source->path;
    if (!run->complete)
        strings_adopt(warnings, format("%s: the run is incomplete: some cells have no result.", path));
    if (run->shard.count)
        strings_adopt(warnings, format("%s is one shard of a run; 'clgauge merge' joins the shards.", path));
    for (size_t i = 0; i < head->driver_error_count; i++)
        strings_adopt(warnings, format("%s: driver %s was left out: %s", path, head->driver_errors[i].driver,
                                       head->driver_errors[i].error));
    for (size_t i = 0; i < run->baseline.missing.count; i++)
        strings_adopt(warnings, format("%s: %s", path, run->baseline.missing.items[i]));
    for (size_t i = 0; i < run->incident_count; i++)
        strings_adopt(warnings,
                      format("%s: a fault on device %d, near %s, did not come back: %s", path,
                             run->incidents[i].device, run->incidents[i].test, run->incidents[i].reason));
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

static struct records stretch_of(const struct member *member, size_t first, const char *test) {
    size_t end = first;
    while (end < member->count && strcmp(member->records[end].test, test) == 0)
        end++;
    return (struct records){end > first ? (struct record *)&member->records[first] : NULL, end - first};
}

struct records member_test(const struct member *member, const char *test) {
    size_t low = 0, high = member->count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (strcmp(member->records[middle].test, test) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return stretch_of(member, low, test);
}

bool member_next_test(const struct member *member, struct records *test) {
    const size_t first = test->items ? (size_t)(test->items - member->records) + test->count : 0;
    if (first < member->count)
        *test = stretch_of(member, first, member->records[first].test);
    return first < member->count;
}
