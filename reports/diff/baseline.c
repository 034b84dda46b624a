#include "reports/diff/baseline.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/record/cause.h"
#include "reports/diff/compare.h"
#include "reports/diff/pairing.h"

/* Only of an error that is more than a rounding. The lane is left out, so that widths can share a line. */
static void copy_worst(struct record *to, const struct record *from) {
    const struct worst *worst = from->worst;
    if (!worst || !(is_failure(from->verdict) || from->max_ulp > 0.5))
        return;
    struct worst *copy = record_set_worst_words(to, worst->got, worst->want,
                                                worst->lane == NO_INDEX ? duplicate(worst->where) : NULL);
    copy->result = worst->result;
    for (size_t i = 0; i < worst->args.count; i++)
        strings_add(&copy->args, worst->args.items[i]);
}

static void add_compact(struct results *written, const struct record *record, int device) {
    const bool has_faults = !record_is_flaky(record) && !record->verdict_only,
               has_numbers = has_faults && !record->order_dependent;
    struct record part = record_blank();
    part.verdict = record->verdict;
    part.failure_kind = record->failure_kind;
    part.reason = record->reason;
    part.only_packed = record->only_packed;
    part.operation = record->operation;
    part.signature = record->signature;
    part.ingredient = record->ingredient;
    part.locations = record->locations;
    part.location_count = record->location_count;
    part.claimed = record->claimed;
    part.observed = record->observed;
    part.source = record->source;
    part.flaky = record_is_flaky(record);
    part.verdict_only = record->verdict_only;
    part.order_dependent = record->order_dependent;
    part.in_compact_file = true;
    if (has_faults) {
        part.inputs = record->inputs;
        part.not_finite = record->not_finite;
        part.causes = record->causes;
        part.unknown_causes = record->unknown_causes;
        part.stimulus = record->stimulus;
    }
    if (has_numbers) {
        part.failures = record->failures;
        part.symptoms = record->symptoms;
        part.symptom_count = record->symptom_count;
        part.all_inputs = record->all_inputs;
        part.max_ulp = record->max_ulp;
        part.limit_ulp = record->limit_ulp;
        part.limit_used = record->limit_used;
        part.limit = record->limit;
        part.correctly_rounded = record->correctly_rounded;
        part.brief = record->brief;
        part.digest = record->digest;
    }
    struct record copy = record_copy(&part);
    record_set_key(&copy, record->test, is_named_by_path(record) ? "" : record->variant, device,
                   record->flags, record->width);
    if (has_numbers)
        copy_worst(&copy, record);
    results_append(written, copy);
}

/* A result that is partly chance stays as first written, so that the file changes only with the driver. */
static bool is_settled(const struct record *old, const struct record *new) {
    if (record_is_flaky(old))
        return (old->verdict == VERDICT_SKIP) == (new->verdict == VERDICT_SKIP);
    return (new->order_dependent || new->verdict >= VERDICT_TIMEOUT) &&
           strcmp(old->stimulus, new->stimulus) == 0 &&
           !compare_cell(&(struct change){.old = old, .new = new}, true, false);
}

static void add_run_cell(struct results *written, const struct baseline_update *update,
                         const struct record *old, const struct record *new, int device) {
    struct record cell = old && is_settled(old, new) ? *old : *new;
    cell.source = new->source;
    cell.variant = new->variant;
    cell.flaky = record_is_flaky(new) || (old && record_is_flaky(old));
    cell = record_copy(&cell);
    if (is_named_by_path(new))
        replace_text(&cell.variant, NULL);
    if (update->amend)
        update->amend(update->context, &cell);
    add_compact(written, &cell, device);
    record_free(&cell);
}

/* `pair` has the device of the run that rewrites this entry, if one does. */
static void write_device(struct results *written, struct baseline_update *update,
                         const struct device_pair *pair, int id) {
    struct device device = *(pair->new_device ? pair->new_device : pair->old_device);
    device.id = id;
    device.global_memory = device.max_allocation = 0; /* some drivers report what is free at the moment */
    if (!pair->new_device && strcmp(update->old->head.run.host, update->run->head.run.host) != 0)
        device.pci = ""; /* an address on a host that the file no longer names */
    APPEND(written->head.devices, written->head.device_count, device_copy(&device));

    for (size_t i = 0; i < pair->new_cells.count; i++)
        add_run_cell(written, update, pair->earlier[i], &pair->new_cells.items[i], id);
    for (size_t i = 0; i < pair->old_cells.count; i++) {
        if (!pair->new_device || !pair->superseded[i]) {
            add_compact(written, &pair->old_cells.items[i], id);
            update->kept++;
        }
    }
}

/* The pair that rewrites an entry: its own, or else one that borrows it. NULL if there is none. */
static const struct device_pair *writer_of(const struct diff *diff, const struct device *entry) {
    const struct device_pair *writer = NULL;
    for (const struct device_pair *pair = diff->pairs; pair && pair < diff->pairs + diff->pair_count; pair++)
        if (pair->old_device == entry && pair->new_device && (!writer || !pair->borrowed))
            writer = pair;
    return writer;
}

/* A device goes on sharing an entry as long as it would pass against it. */
static bool needs_own_entry(const struct baseline_update *update, const struct device_pair *pair) {
    const struct device_pair *writer = pair->old_device ? writer_of(update->diff, pair->old_device) : NULL;
    for (size_t i = 0; writer && i < pair->new_cells.count; i++) {
        const struct record *own = &pair->new_cells.items[i];
        struct change change = {.old = records_find(writer->new_cells, own), .new = own};
        if (!change.old || (compare_cell(&change, true, update->strict) && change.worse))
            return true;
    }
    return !writer;
}

static void write_head(struct results_head *written, const struct results_head *from) {
    struct run *run = &written->run;
    run->version = duplicate(from->run.version);
    run->settings =
        (struct settings){from->run.settings.seed, from->run.settings.depth,
                          .inputs = from->run.settings.inputs, .search = from->run.settings.search};
    run->flag_sets = from->run.flag_sets;
    form_own(&form_strings, &run->flag_sets);
    run->complete = from->run.complete;
    run->compact = true;
    for (size_t i = 0; i < written->device_count; i++)
        if (*written->devices[i].pci)
            replace_text(&run->host, duplicate(from->run.host));
    for (size_t i = 0; i < from->driver_error_count; i++) {
        APPEND(written->driver_errors, written->driver_error_count, from->driver_errors[i]);
        form_own(&driver_error_form, &written->driver_errors[i]);
    }
}

/* Cases of one name, which may come from separate runs, get their paths as variants. */
static void tell_cases_apart(struct results *written) {
    struct record *records = written->records;
    results_sort(written);
    for (size_t first = 0, end = 0; first < written->count; first = end) {
        bool clash = false;
        for (; end < written->count && strcmp(records[end].test, records[first].test) == 0; end++)
            clash |= strcmp(records[end].source, records[first].source) != 0;
        for (size_t i = first; clash && i < end; i++)
            if (is_named_by_path(&records[i]))
                replace_text(&records[i].variant, duplicate(records[i].source));
    }
    results_sort(written);
}

struct results baseline_updated(struct baseline_update *update) {
    const struct diff *diff = update->diff;
    struct results written = results_blank();
    for (size_t i = 0; i < update->old->head.device_count; i++) {
        const struct device *entry = &update->old->head.devices[i];
        const struct device_pair *writer = writer_of(diff, entry),
                                 alone = {entry, .old_cells = results_of_device(update->old, entry->id)};
        write_device(&written, update, writer ? writer : &alone, entry->id);
    }
    for (size_t i = 0; i < diff->pair_count && diff->pairs[i].new_device; i++) {
        int id = diff->pairs[i].new_device->id;
        while (results_find_device(&written, id))
            id++;
        if (needs_own_entry(update, &diff->pairs[i]))
            write_device(&written, update, &diff->pairs[i], id);
    }
    write_head(&written.head, &update->run->head);
    tell_cases_apart(&written);
    return written;
}

struct results results_compact(const struct results *results) {
    struct results none = results_blank();
    struct diff diff;
    diff_compute(&diff, &none, results, &(struct diff_options){0}, &(struct error){""});
    struct results compact =
        baseline_updated(&(struct baseline_update){&none, results, &diff, .amend = NULL});
    diff_free(&diff);
    results_free(&none);
    return compact;
}
