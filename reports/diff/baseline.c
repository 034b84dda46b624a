#include "reports/diff/baseline.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/record/device.h"
#include "reports/diff/compare.h"
#include "reports/diff/pairing.h"

bool baseline_load(struct baseline *baseline, const char *path, bool may_be_absent, struct error *error) {
    baseline->path = path;
    if (access(path, F_OK) == 0 || errno != ENOENT)
        return results_load(&baseline->results, path, LOAD_LEAN, error);
    return may_be_absent || fail(error, "%s: there is no such baseline; --update-baseline creates it", path);
}

static bool same_text(const json_t *a, const json_t *b, const char *key) {
    return strcmp(get_string(a, key), get_string(b, key)) == 0;
}

static bool are_twins(const json_t *a, const json_t *b) {
    return a && b && same_model(a, b) && same_text(a, b, "platform");
}

/* The entry for a device that has none of its own: one of its model, or the one that its twin has. */
static const json_t *entry_to_borrow(const struct results *old, const struct diff *own,
                                     const json_t *device) {
    for (size_t i = 0; i < json_array_size(old->devices); i++)
        if (are_twins(json_array_get(old->devices, i), device))
            return json_array_get(old->devices, i);
    for (size_t i = 0; i < own->pair_count; i++)
        if (are_twins(own->pairs[i].new, device))
            return own->pairs[i].old;
    return NULL;
}

/* Unlike in `diff`, the only devices of two platforms are no pair: one may stand where the other's driver no
 * longer loads. */
static struct diff own_pairs(const struct results *old, const struct results *run, json_t *found) {
    struct diff own = {0};
    pair_by_identity(&own, old, &(struct results){.run = run->run, .devices = found});
    const json_t *a = json_array_get(old->devices, 0), *b = json_array_get(run->devices, 0);
    if (own.pair_count == 0 && json_array_size(old->devices) == 1 && json_array_size(run->devices) == 1 &&
        same_text(a, b, "platform") && same_text(a, b, "type"))
        APPEND(own.pairs, own.pair_count, (struct device_pair){.old = a, .new = b, .paired_by = "platform"});
    return own;
}

static bool is_asked_for(json_t *entry, const struct strings *selectors) {
    struct device device = device_from_json(entry);
    for (size_t i = 0; i < selectors->count; i++)
        if (device_matches(&device, selectors->items[i]))
            return true;
    return selectors->count == 0;
}

static void bind_device(struct baseline *baseline, const struct results *run, const struct diff *own,
                        const json_t *device) {
    const struct results *old = &baseline->results;
    const struct device_pair *paired = pair_of_new(own, device);
    struct device_pair pair = {.old = paired ? paired->old : entry_to_borrow(old, own, device),
                               .new = device,
                               .paired_by = paired ? paired->paired_by : "model"};
    struct counterpart counterpart = {.borrowed = !paired};
    if (pair.old) {
        pair.verdicts_only = why_unlike(old->run, run->run, pair.old, device);
        counterpart.records = results_of_device(old, (int)get_integer(pair.old, "id"));
    }
    APPEND(baseline->diff.pairs, baseline->diff.pair_count, pair);
    APPEND(baseline->counterparts, baseline->device_count, counterpart);
}

void baseline_bind(struct baseline *baseline, const struct results *run, json_t *found,
                   const struct strings *selectors) {
    const struct results *old = &baseline->results;
    struct diff own = own_pairs(old, run, found), *diff = &baseline->diff;
    for (size_t i = 0; i < json_array_size(run->devices); i++)
        bind_device(baseline, run, &own, json_array_get(run->devices, i));
    for (size_t i = 0; i < json_array_size(old->devices); i++) {
        json_t *entry = json_array_get(old->devices, i);
        if (!pair_of_old(&own, entry) && is_asked_for(entry, selectors)) {
            APPEND(diff->pairs, diff->pair_count, (struct device_pair){.old = entry, .paired_by = ""});
            add_device_gone(diff, diff->pair_count - 1, run->driver_errors);
        }
    }
    diff_free(&own);
}

void baseline_add_vanished(struct baseline *baseline, size_t device, const struct record *record) {
    bool expected = !baseline->diff.pairs[device].verdicts_only && !record->verdict_only;
    APPEND(baseline->diff.changes, baseline->diff.count,
           (struct change){.kind = expected ? CHANGE_CELL_GONE : CHANGE_UNMATCHED,
                           .worse = expected,
                           .pair = device,
                           .old = record});
}

static size_t place_of_device(const struct baseline *baseline, int id) {
    size_t place = 0;
    while (place + 1 < baseline->device_count && get_integer(baseline->diff.pairs[place].new, "id") != id)
        place++;
    return place;
}

/* Another depth or model has other widths and sizes. A failure among those is known if its test fails. */
static enum mark mark_by_test(struct records records, const struct record *record) {
    size_t first = records_seek(records, record);
    while (first > 0 && strcmp(records.items[first - 1].test, record->test) == 0)
        first--;
    for (size_t i = first; i < records.count && strcmp(records.items[i].test, record->test) == 0; i++)
        if (records.items[i].flaky || is_failure(records.items[i].verdict))
            return records.items[i].flaky ? MARK_FLAKY : MARK_KNOWN;
    return MARK_NEW;
}

enum mark baseline_mark(const struct baseline *baseline, const struct record *record) {
    size_t device = place_of_device(baseline, record->device);
    struct records records = baseline->counterparts[device].records;
    struct record unmarked = *record;
    unmarked.mark = MARK_NONE;
    struct change change = {.old = records_find(records, record),
                            .new = &unmarked,
                            .verdicts_only = baseline->diff.pairs[device].verdicts_only};
    bool fails = is_failure(record->verdict);
    if (!change.old)
        return !fails ? MARK_NONE : change.verdicts_only ? mark_by_test(records, record) : MARK_NEW;
    compare_cell(&change, baseline->strict);
    if (change.worse)
        return change.kind == CHANGE_NEW_FAILURE ? MARK_NEW : MARK_WORSE;
    if (change.kind == CHANGE_FLAKY || (fails && record_is_flaky(change.old)))
        return MARK_FLAKY;
    return fails ? MARK_KNOWN : change.kind == CHANGE_FIXED ? MARK_FIXED : MARK_NONE;
}

/* Returns how many cells were compared by verdict for their stimulus. */
static size_t add_changes(struct baseline *baseline, size_t device, struct records run) {
    struct diff *diff = &baseline->diff;
    size_t other_stimulus = 0, unknown = 0;
    for (size_t place = 0; place < run.count; place++) {
        const struct record *record = &run.items[place];
        const struct record *old = records_find(baseline->counterparts[device].records, record);
        if (old)
            other_stimulus += diff_add_cells(diff, device, old, record, baseline->strict);
        else if (record->mark == MARK_NEW)
            APPEND(diff->changes, diff->count,
                   (struct change){.kind = CHANGE_NEW_FAILURE, .worse = true, .pair = device, .new = record});
        unknown += !old;
    }
    int id = (int)get_integer(diff->pairs[device].new, "id");
    if (diff->pairs[device].old)
        compare_claims(diff, device);
    if (!diff->pairs[device].old)
        strings_adopt(&diff->notes,
                      format("The baseline has no device like device %d, so all its failures are "
                             "new. --update-baseline adds it; --device leaves it out.",
                             id));
    else if (unknown)
        strings_adopt(&diff->notes, format("Cells of device %d that the baseline lacks: %zu.", id, unknown));
    return other_stimulus;
}

static json_t *missing_to_json(const struct diff *diff) {
    json_t *missing = json_array();
    for (size_t place = 0; place < diff->count; place++) {
        const struct change *change = &diff->changes[place];
        if (change->kind == CHANGE_DEVICE_GONE) {
            json_array_append_new(missing, json_string(change->detail));
        } else if (change->kind == CHANGE_CELL_GONE) {
            char *title = record_title(change->old);
            json_array_append_new(missing, json_sprintf("%s has vanished from %s", title,
                                                        get_string(diff->pairs[change->pair].new, "name")));
            free(title);
        }
    }
    return missing;
}

void baseline_conclude(struct baseline *baseline, struct results *run) {
    size_t other_stimulus = 0;
    for (size_t i = 0; i < baseline->device_count; i++) {
        struct records records = results_of_device(run, (int)get_integer(baseline->diff.pairs[i].new, "id"));
        if (records.count)
            other_stimulus += add_changes(baseline, i, records);
    }
    if (baseline->results.run && !get_bool(baseline->results.run, "complete"))
        strings_add(&baseline->diff.notes,
                    "The baseline is an incomplete run: a failure that it did not reach is new.");
    baseline->diff.incomplete = !get_bool(run->run, "complete");
    diff_conclude(&baseline->diff, other_stimulus);
    json_t *summary = json_object();
    set_string(summary, "file", baseline->path);
    json_object_set_new(summary, "missing", missing_to_json(&baseline->diff));
    json_object_set_new(run->run, "baseline", summary);
}

void baseline_free(struct baseline *baseline) {
    diff_free(&baseline->diff);
    results_free(&baseline->results);
    free(baseline->counterparts);
    *baseline = (struct baseline){0};
}
