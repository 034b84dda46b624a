#include "reports/diff/pairing.h"

#include <limits.h>
#include <string.h>

#include "harness/base/memory.h"

static const char by_hand[] = "--pair";

/* Two platforms may offer one card, and two versions of a platform one CPU: the closer match goes first. */
static const struct {
    unsigned needs;
    const char *words;
} rounds[] = {
    {LIKE_UUID | LIKE_PLATFORM | LIKE_DRIVER, "UUID"},
    {LIKE_UUID | LIKE_PLATFORM, "UUID"},
    {LIKE_SLOT | LIKE_PLATFORM, "host and PCI address"},
    {LIKE_UUID, "UUID"},
    {LIKE_SLOT, "host and PCI address"},
    {LIKE_NAME | LIKE_PLATFORM | LIKE_DRIVER, "model"},
    {LIKE_NAME | LIKE_PLATFORM, "model"},
    {LIKE_MODEL | LIKE_PLATFORM, "model"},
    {LIKE_MODEL, "model"},
    {LIKE_CPUS | LIKE_PLATFORM, "platform"},
};

bool same_vendor(const struct device *a, const struct device *b) {
    const size_t length = strcspn(a->platform, " (");
    return length == strcspn(b->platform, " (") && strncmp(a->platform, b->platform, length) == 0;
}

static bool share(const struct device *a, const struct device *b, unsigned needs, bool same_host) {
    return same_vendor(a, b) && (device_likeness(a, b, same_host) & needs) == needs;
}

bool may_stand_in(const struct device_pair *pair) {
    return pair->paired_by != by_hand &&
           !share(pair->old_device, pair->new_device, LIKE_PLATFORM | LIKE_DRIVER, false);
}

static void add_pair(struct diff *diff, const struct device *old, const struct device *new, const char *by) {
    APPEND(diff->pairs, diff->pair_count,
           (struct device_pair){.old_device = old, .new_device = new, .paired_by = by});
}

static bool has_old(const struct diff *diff, const struct device *device) {
    for (size_t i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].old_device == device)
            return true;
    return false;
}

static bool has_new(const struct diff *diff, const struct device *device) {
    for (size_t i = 0; i < diff->pair_count; i++)
        if (diff->pairs[i].new_device->id == device->id)
            return true;
    return false;
}

/* The one device that the selector takes; else NULL, and the choices. */
static const struct device *select_one(const struct results_head *head, const char *selector,
                                       const char *side, struct error *error) {
    const struct device *found = NULL;
    size_t count = 0;
    for (size_t i = 0; i < head->device_count; i++)
        if (device_matches(&head->devices[i], selector) && count++ == 0)
            found = &head->devices[i];
    if (count == 1)
        return found;
    fail(error, "--pair: '%s' matches %s of the %s file; the choices are:", selector,
         count ? "several devices" : "no device", side);
    for (size_t i = 0; i < head->device_count; i++) {
        char *title = device_describe(&head->devices[i]), *safe = printable(title);
        fail(error, "%s\n  %d  %s", error->text, head->devices[i].id, safe);
        free(title);
        free(safe);
    }
    return NULL;
}

/* A device may be in several of these pairs. */
static bool pair_by_hand(struct diff *diff, const struct results_head *old, const struct results_head *new,
                         const char *entry, struct error *error) {
    struct strings sides = strings_split(entry, "=");
    const struct device *a = NULL, *b = NULL;
    if (sides.count != 2)
        fail(error, "--pair: '%s' is not OLD=NEW, such as 0=1 or nvidia=intel", entry);
    else
        a = select_one(old, sides.items[0], "old", error);
    b = a ? select_one(new, sides.items[1], "new", error) : NULL;
    if (b)
        add_pair(diff, a, b, by_hand);
    strings_free(&sides);
    return b;
}

static void pair_by_identity(struct diff *diff, const struct results_head *old, const struct device *present,
                             size_t count, bool same_host) {
    for (size_t r = 0; r < COUNT_OF(rounds); r++)
        for (size_t o = 0; o < old->device_count; o++)
            for (size_t n = 0; n < count && !has_old(diff, &old->devices[o]); n++)
                if (share(&old->devices[o], &present[n], rounds[r].needs, same_host) &&
                    !has_new(diff, &present[n]))
                    add_pair(diff, &old->devices[o], &present[n], rounds[r].words);
}

/* Both runs named their device. One --device that takes another vendor on one host is no such choice. A
 * compact file, or one of an earlier release, does not tell, and counts as having named it. */
static bool were_chosen(const struct run *old, const struct run *new) {
    const struct strings *a = old->device_selectors, *b = new->device_selectors;
    if ((a && !a->count) || (b && !b->count))
        return false;
    return !a || !b || strcmp(old->host, new->host) != 0 || strcasecmp(a->items[0], b->items[0]) != 0;
}

/* A new device without a partner of its own is held to that of a device of its model. */
static void pair_with_twin(struct diff *diff, const struct diff *own, const struct results_head *old,
                           const struct device *device) {
    const struct device *partner = NULL;
    for (size_t i = old->device_count; i-- > 0;)
        if (share(&old->devices[i], device, LIKE_MODEL | LIKE_PLATFORM, false))
            partner = &old->devices[i];
    for (size_t i = 0; i < own->pair_count && !partner; i++)
        if (share(own->pairs[i].new_device, device, LIKE_MODEL | LIKE_PLATFORM, false))
            partner = own->pairs[i].old_device;
    add_pair(diff, partner, device, partner ? "model" : "");
    diff->pairs[diff->pair_count - 1].borrowed = true;
}

static bool was_selected(const struct device *device, const struct diff_scope *scope) {
    for (size_t i = 0; scope && i < scope->selectors->count; i++)
        if (device_matches(device, scope->selectors->items[i]))
            return true;
    return !scope || scope->selectors->count == 0;
}

/* The pairs among all devices that are present, also those that --device left out. */
static void find_own_pairs(struct diff *own, const struct results_head *old, const struct results_head *new,
                           const struct diff_scope *scope, bool lost_driver) {
    pair_by_identity(own, old, scope ? scope->present : new->devices,
                     scope ? scope->present_count : new->device_count,
                     strcmp(old->run.host, new->run.host) == 0);
    if (own->pair_count || old->device_count != 1 || new->device_count != 1)
        return;
    if (share(old->devices, new->devices, LIKE_PLATFORM, false) &&
        strcmp(old->devices->type, new->devices->type) == 0)
        add_pair(own, old->devices, new->devices, "platform");
    else if (!scope && !lost_driver && were_chosen(&old->run, &new->run))
        add_pair(own, old->devices, new->devices, "being the chosen ones");
}

bool pair_devices(struct diff *diff, const struct results *old, const struct results *new,
                  const struct diff_options *options, bool lost_driver, struct error *error) {
    struct diff own = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < options->pairs.count; i++)
        ok = pair_by_hand(&own, &old->head, &new->head, options->pairs.items[i], error);
    find_own_pairs(&own, &old->head, &new->head, options->scope, lost_driver);
    for (size_t n = 0; n < new->head.device_count; n++) {
        const struct device *device = &new->head.devices[n];
        for (size_t i = 0; i < own.pair_count; i++)
            if (own.pairs[i].new_device->id == device->id)
                add_pair(diff, own.pairs[i].old_device, device, own.pairs[i].paired_by);
        if (!has_new(&own, device))
            pair_with_twin(diff, &own, &old->head, device);
    }
    for (size_t o = 0; o < old->head.device_count; o++)
        if (!has_old(&own, &old->head.devices[o]) && was_selected(&old->head.devices[o], options->scope))
            add_pair(diff, &old->head.devices[o], NULL, "");
    for (size_t i = 0; i < diff->pair_count; i++) {
        struct device_pair *pair = &diff->pairs[i];
        pair->old_cells = results_of_device(old, pair->old_device ? pair->old_device->id : INT_MIN);
        pair->new_cells = results_of_device(new, pair->new_device ? pair->new_device->id : INT_MIN);
    }
    free(own.pairs);
    return ok;
}

/* Of two that share as many, the one with less before them is nearer. */
size_t path_likeness(const char *a, const char *b) {
    size_t i = strlen(a), j = strlen(b), shared = 0;
    while (i > 0 && j > 0 && a[i - 1] == b[j - 1]) {
        i--;
        j--;
        shared += (i == 0 || a[i - 1] == '/') && (j == 0 || b[j - 1] == '/');
    }
    return shared ? (shared + 1) * PATH_MAX - smaller(i + j, PATH_MAX) : 0;
}

bool is_named_by_path(const struct record *record) {
    return *record->source && (!*record->variant || strcmp(record->variant, record->source) == 0);
}

/* Among the cells with the test and the flags of `cell`, the one whose file has the likest path. */
static const struct record *likest_case(struct records cells, const struct record *cell,
                                        const enum asking *asking) {
    const struct record *best = NULL,
                        first = {.test = cell->test, .variant = (char[]){""}, .flags_key = (char[]){""}};
    for (size_t i = records_seek(cells, &first);
         i < cells.count && strcmp(cells.items[i].test, cell->test) == 0; i++) {
        const struct record *other = &cells.items[i];
        if (strcmp(other->flags_key, cell->flags_key) == 0 && (!asking || asking[i] != NOT_ASKED_FOR) &&
            (!best || path_likeness(other->source, cell->source) > path_likeness(best->source, cell->source)))
            best = other;
    }
    return best;
}

const struct record *earlier_cell(const struct device_pair *pair, const struct record *new,
                                  const enum asking *asking) {
    if (!is_named_by_path(new))
        return records_find(pair->old_cells, new);
    const struct record *old = likest_case(pair->old_cells, new, asking);
    return old && likest_case(pair->new_cells, old, NULL) == new ? old : NULL;
}
