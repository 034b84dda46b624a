#include "reports/diff/pairing.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/record/device.h"

/* What two devices have in common. */
enum likeness {
    SAME_UUID = 1 << 0,
    SAME_SLOT = 1 << 1,
    SAME_MODEL = 1 << 2,
    SAME_NAME = 1 << 3,
    SAME_PLATFORM = 1 << 4,
    SAME_DRIVER = 1 << 5,
    BOTH_CPUS = 1 << 6,
};

/* Two platforms may offer one card, and two versions of a platform one CPU: the closer match goes first. */
static const struct {
    unsigned needs;
    const char *words;
} rounds[] = {
    {SAME_UUID | SAME_PLATFORM | SAME_DRIVER, "UUID"},
    {SAME_UUID | SAME_PLATFORM, "UUID"},
    {SAME_SLOT | SAME_PLATFORM, "host and PCI address"},
    {SAME_UUID, "UUID"},
    {SAME_SLOT, "host and PCI address"},
    {SAME_NAME | SAME_PLATFORM | SAME_DRIVER, "model"},
    {SAME_NAME | SAME_PLATFORM, "model"},
    {SAME_MODEL | SAME_PLATFORM, "model"},
    {SAME_MODEL, "model"},
    {BOTH_CPUS | SAME_PLATFORM, "platform"},
};

static bool same_field(const json_t *a, const json_t *b, const char *key) {
    return strcmp(get_string(a, key), get_string(b, key)) == 0;
}

static bool same_known_field(const json_t *a, const json_t *b, const char *key) {
    return *get_string(a, key) && same_field(a, b, key);
}

static bool is_cpu(const json_t *device) {
    return strcmp(get_string(device, "type"), "cpu") == 0;
}

/* PoCL renamed its prefix pthread- to cpu-, and Mesa appends its versions: "(navi21, LLVM 15.0.6, ...)". */
static const char *model_of(const json_t *device, size_t *length) {
    const char *name = get_string(device, "name");
    if (starts_with(name, "pthread-") || starts_with(name, "cpu-"))
        name = strchr(name, '-') + 1;
    const char *versions = strrchr(name, '(');
    bool has_versions = versions && (strstr(versions, "LLVM ") || strstr(versions, "DRM "));
    *length = has_versions ? (size_t)(versions - name) : strlen(name);
    return name;
}

bool same_model(const json_t *a, const json_t *b) {
    size_t a_length, b_length;
    const char *a_model = model_of(a, &a_length), *b_model = model_of(b, &b_length);
    return a_length == b_length && strncmp(a_model, b_model, a_length) == 0;
}

static unsigned likeness_of(const json_t *old, const json_t *new, bool same_host) {
    return (same_known_field(old, new, "uuid") ? SAME_UUID : 0) |
           (same_host && same_known_field(old, new, "pci") ? SAME_SLOT : 0) |
           (same_model(old, new) ? SAME_MODEL : 0) | (same_field(old, new, "name") ? SAME_NAME : 0) |
           (same_field(old, new, "platform") ? SAME_PLATFORM : 0) |
           (same_field(old, new, "driver") ? SAME_DRIVER : 0) | (is_cpu(old) && is_cpu(new) ? BOTH_CPUS : 0);
}

const char *why_runs_unlike(const json_t *old_run, const json_t *new_run) {
    if (get_integer(old_run, "seed") != get_integer(new_run, "seed"))
        return "the seeds differ";
    if (!same_field(old_run, new_run, "depth"))
        return "the depths differ";
    if (get_integer(old_run, "inputs") != get_integer(new_run, "inputs"))
        return "the numbers of inputs differ";
    return NULL;
}

const char *why_unlike(const json_t *old_run, const json_t *new_run, const json_t *old, const json_t *new) {
    const char *why = why_runs_unlike(old_run, new_run);
    bool renamed = same_known_field(old, new, "uuid") && !is_cpu(old); /* a CPU's UUID names no one chip */
    return why || renamed || same_model(old, new) ? why : "the device models differ";
}

const struct device_pair *pair_of_old(const struct diff *diff, const json_t *device) {
    for (size_t i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].old == device)
            return &diff->pairs[i];
    return NULL;
}

const struct device_pair *pair_of_new(const struct diff *diff, const json_t *device) {
    for (size_t i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].new == device)
            return &diff->pairs[i];
    return NULL;
}

char *device_title(const json_t *device) {
    return format("%s (%s, driver %s)", get_string(device, "name"), get_string(device, "platform"),
                  get_string(device, "driver"));
}

/* The one device that the selector takes; else NULL, and the choices. */
static const json_t *select_one(const json_t *devices, const char *selector, const char *side,
                                struct error *error) {
    const json_t *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        struct device device = device_from_json(json_array_get(devices, i));
        if (device_matches(&device, selector)) {
            found = device.json;
            count++;
        }
    }
    if (count == 1)
        return found;
    fail(error, "--pair: '%s' matches %s of the %s file; the choices are:", selector,
         count ? "several devices" : "no device", side);
    for (size_t i = 0; i < json_array_size(devices); i++) {
        const json_t *device = json_array_get(devices, i);
        char *title = device_title(device), *safe = printable(title);
        fail(error, "%s\n  %d  %s", error->text, (int)get_integer(device, "id"), safe);
        free(title);
        free(safe);
    }
    return NULL;
}

bool pair_by_hand(struct diff *diff, const struct results *old, const struct results *new,
                  const struct strings *entries, struct error *error) {
    for (size_t i = 0; i < entries->count; i++) {
        struct strings sides = strings_split(entries->items[i], "=");
        struct device_pair pair = {.paired_by = "--pair"};
        if (sides.count != 2)
            fail(error, "--pair: '%s' is not OLD=NEW, such as 0=1 or nvidia=intel", entries->items[i]);
        else
            pair.old = select_one(old->devices, sides.items[0], "old", error);
        pair.new = pair.old ? select_one(new->devices, sides.items[1], "new", error) : NULL;
        strings_free(&sides);
        if (!pair.new)
            return false;
        APPEND(diff->pairs, diff->pair_count, pair);
    }
    return true;
}

void pair_by_identity(struct diff *diff, const struct results *old, const struct results *new) {
    bool same_host = same_field(old->run, new->run, "host");
    for (size_t r = 0; r < COUNT_OF(rounds); r++) {
        for (size_t o = 0; o < json_array_size(old->devices); o++) {
            const json_t *a = json_array_get(old->devices, o);
            for (size_t n = 0; n < json_array_size(new->devices) && !pair_of_old(diff, a); n++) {
                const json_t *b = json_array_get(new->devices, n);
                if ((likeness_of(a, b, same_host) & rounds[r].needs) == rounds[r].needs &&
                    !pair_of_new(diff, b))
                    APPEND(diff->pairs, diff->pair_count,
                           (struct device_pair){.old = a, .new = b, .paired_by = rounds[r].words});
            }
        }
    }
}
