/* Writes a baseline for version control: only what a comparison or a reader needs, and nothing that varies
 * between two runs that agree. */
#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/baseline.h"
#include "reports/diff/compare.h"
#include "reports/diff/pairing.h"

struct update {
    const struct baseline *baseline;
    const struct results *run;
    bool (*is_flaky)(const char *test, const void *context);
    const void *context;
    struct results written;
};

static void copy_fields(json_t *to, const json_t *from, const char *keys) {
    struct strings names = strings_split(keys, " ");
    for (size_t i = 0; i < names.count; i++) {
        json_t *value = json_object_get(from, names.items[i]);
        if (value && !json_is_null(value))
            json_object_set(to, names.items[i], value);
    }
    strings_free(&names);
}

/* Only of an error that is more than a rounding. The lane is left out, so that widths can share a line. */
static void copy_worst(json_t *to, const json_t *from, const struct record *record) {
    const json_t *worst = json_object_get(from, "worst");
    if (!json_is_object(worst) || !(is_failure(record->verdict) || record->max_ulp > 0.5))
        return;
    json_object_set_new(to, "worst", json_object());
    copy_fields(json_object_get(to, "worst"), worst,
                json_object_get(worst, "lane") ? "args got want result" : "args got want result where");
}

static void add_compact(struct update *update, const struct record *record, int device, bool flaky,
                        bool verdict_only) {
    json_t *whole = record_json(record), *json = json_object();
    copy_fields(json, whole, "test variant device flags width verdict");
    set_integer(json, "device", device);
    if (flaky)
        set_bool(json, "flaky", true);
    if (verdict_only)
        set_bool(json, "verdict_only", true);
    copy_fields(json, whole, "order_dependent reason claimed observed source");
    if (!flaky && !verdict_only && !record->order_dependent) {
        copy_fields(json, whole, record->failures ? "failures" : "");
        copy_fields(json, whole,
                    "not_finite max_ulp limit_ulp limit_used limit correctly_rounded brief causes");
        copy_worst(json, whole, record);
        copy_fields(json, whole, "inputs digest stimulus");
    }
    struct error ignored; /* the record was checked when it was made */
    results_add(&update->written, json, &ignored);
    json_decref(json);
    json_decref(whole);
}

static void keep(struct update *update, const struct record *old, int device, bool unlike) {
    add_compact(update, old, device, record_is_flaky(old), unlike || old->verdict_only);
}

/* A result that is partly chance stays as first written, so that the file changes only with the driver. */
static bool is_settled(const struct record *old, const struct record *new) {
    struct change change = {.old = old, .new = new};
    if (record_is_flaky(old))
        return (old->verdict == VERDICT_SKIP) == (new->verdict == VERDICT_SKIP);
    return (new->order_dependent || new->verdict >= VERDICT_TIMEOUT) && !compare_cell(&change, false);
}

static void add_run_cell(struct update *update, const struct record *old, const struct record *new,
                         int device) {
    bool flaky =
        record_is_flaky(new) || (old && record_is_flaky(old)) ||
        (update->is_flaky && new->verdict != VERDICT_SKIP && update->is_flaky(new->test, update->context));
    add_compact(update, old && is_settled(old, new) ? old : new, device, flaky, false);
}

static json_t *add_device(struct update *update, const json_t *device, int id) {
    json_t *entry = json_deep_copy(device);
    set_integer(entry, "id", id);
    json_object_del(entry, "global_memory"); /* some drivers report what is free at the moment */
    json_object_del(entry, "max_allocation");
    json_array_append_new(update->written.devices, entry);
    return entry;
}

static struct records run_records(const struct update *update, size_t pair) {
    return results_of_device(update->run, (int)get_integer(update->baseline->diff.pairs[pair].new, "id"));
}

static void write_run_device(struct update *update, size_t pair, int id) {
    const struct diff *diff = &update->baseline->diff;
    struct records old = update->baseline->counterparts[pair].records, new = run_records(update, pair);
    bool *dropped = allocate(old.count, sizeof *dropped);
    for (const struct change *change = diff->changes; change && change < diff->changes + diff->count;
         change++)
        if (change->pair == pair && change->kind == CHANGE_CELL_GONE)
            dropped[change->old - old.items] = true;
    add_device(update, diff->pairs[pair].new, id);
    for (size_t i = 0; i < old.count; i++)
        if (!dropped[i] && !records_find(new, &old.items[i]))
            keep(update, &old.items[i], id, diff->pairs[pair].verdicts_only);
    for (size_t i = 0; i < new.count; i++)
        add_run_cell(update, records_find(old, &new.items[i]), &new.items[i], id);
    free(dropped);
}

static void keep_device(struct update *update, const json_t *device) {
    const struct results *old = &update->baseline->results;
    int id = (int)get_integer(device, "id");
    json_t *entry = add_device(update, device, id);
    if (strcmp(get_string(old->run, "host"), get_string(update->run->run, "host")) != 0)
        json_object_del(entry, "pci"); /* an address on a host that the file no longer names */
    struct records records = results_of_device(old, id);
    for (size_t i = 0; i < records.count; i++)
        keep(update, &records.items[i], id, why_runs_unlike(old->run, update->run->run));
}

/* The device of the run that rewrites an entry: its own, or else the first that borrows it. */
static size_t writer_of(const struct baseline *baseline, const json_t *entry) {
    size_t writer = SIZE_MAX;
    for (size_t i = 0; i < baseline->device_count; i++)
        if (baseline->diff.pairs[i].old == entry &&
            (writer == SIZE_MAX || !baseline->counterparts[i].borrowed))
            writer = i;
    return writer;
}

/* A device goes on sharing an entry as long as it would pass against it. */
static bool needs_own_entry(const struct update *update, size_t pair) {
    const json_t *entry = update->baseline->diff.pairs[pair].old;
    if (!entry)
        return true;
    struct records shared = run_records(update, writer_of(update->baseline, entry)),
                   own = run_records(update, pair);
    for (size_t i = 0; i < own.count; i++) {
        struct change change = {.old = records_find(shared, &own.items[i]), .new = &own.items[i]};
        if (!change.old || (compare_cell(&change, update->baseline->strict) && change.worse))
            return true;
    }
    return false;
}

struct results baseline_updated(const struct baseline *baseline, const struct results *run,
                                bool (*is_flaky)(const char *test, const void *context),
                                const void *context) {
    struct update update = {baseline,
                            run,
                            is_flaky,
                            context,
                            {.run = json_object(), .devices = json_array(), .driver_errors = json_array()}};
    for (size_t i = 0; i < json_array_size(baseline->results.devices); i++) {
        const json_t *entry = json_array_get(baseline->results.devices, i);
        size_t writer = writer_of(baseline, entry);
        if (writer == SIZE_MAX)
            keep_device(&update, entry);
        else
            write_run_device(&update, writer, (int)get_integer(entry, "id"));
    }
    for (size_t i = 0; i < baseline->device_count; i++) {
        int id = (int)get_integer(baseline->diff.pairs[i].new, "id");
        while (results_device(&update.written, id))
            id++;
        if (needs_own_entry(&update, i))
            write_run_device(&update, i, id);
    }
    copy_fields(update.written.run, run->run, "version seed depth inputs flag_sets complete");
    for (size_t i = 0; i < json_array_size(update.written.devices); i++)
        if (*get_string(json_array_get(update.written.devices, i), "pci"))
            copy_fields(update.written.run, run->run, "host");
    set_bool(update.written.run, "compact", true);
    results_sort(&update.written);
    return update.written;
}

struct results results_compact(const struct results *results) {
    struct baseline empty = {0};
    baseline_bind(&empty, results, results->devices, &(struct strings){0});
    struct results compact = baseline_updated(&empty, results, NULL, NULL);
    baseline_free(&empty);
    return compact;
}
