/* The terminal table of saved results: each file as its run printed it, then all devices side by side. */
#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/diff_print.h"
#include "reports/formats/report.h"
#include "reports/terminal/table.h"

static bool is_shown(const struct report *report, size_t member) {
    return report->verbose || report->fleets.twin[member] == member;
}

static void print_member(struct table_style style, const struct member *member) {
    struct strings sets = {0};
    size_t test_count = 0;
    for (size_t i = 0; i < member->count; i++) {
        test_count += i == 0 || strcmp(member->records[i].test, member->records[i - 1].test) != 0;
        if (!strings_contain(&sets, member->records[i].flags))
            strings_add(&sets, member->records[i].flags);
    }
    struct device_table *table =
        device_table_begin(style, &member->source->results, member->device, &sets, test_count);
    for (size_t first = 0, count = 0; first < member->count; first += count) {
        const struct record **records = member_test(member, member->records[first].test, &count);
        device_table_add_test(table, records, count);
        free(records);
    }
    device_table_end(table);
    strings_free(&sets);
}

/* The members from `first` to `end` are one source's. */
static void print_source(struct table_style style, const struct report *report, size_t first, size_t end) {
    const struct source *source = report->collection.members[first].source;
    struct results shown = source->results;
    shown.devices = json_array();
    for (size_t m = first; m < end; m++) {
        const struct member *member = &report->collection.members[m];
        if (!is_shown(report, m))
            continue;
        if (report->collection.source_count > 1 && json_array_size(shown.devices) == 0) {
            const char *host = get_string(shown.run, "host");
            print_owned(style, INK_BOLD, 0, 3,
                        format("== %s%s%s", source->path, *host ? ", from " : "", host));
            fputc('\n', style.stream);
        }
        json_array_append(shown.devices, results_device(&source->results, member->records->device));
        print_member(style, member);
    }
    table_print_failures(style, &shown);
    json_decref(shown.devices);
}

/* Devices of several files are numbered afresh. The warnings are printed apart, so the run has none. */
static void print_summary(struct table_style style, const struct report *report) {
    const struct collection *collection = &report->collection;
    struct results all = {.run = json_pack("{sb}", "complete", true), .devices = json_array()};
    for (size_t m = 0; m < collection->count; m++) {
        const struct member *member = &collection->members[m];
        if (!is_shown(report, m))
            continue;
        json_t *device = json_deep_copy(member->device);
        int id = member->records->device;
        if (collection->source_count > 1) {
            set_owned_string(
                device, "name",
                format("%s (device %d in %s)", get_string(device, "name"), id, member->source->path));
            set_integer(device, "id", id = (int)json_array_size(all.devices));
        }
        json_array_append_new(all.devices, device);
        for (size_t i = 0; i < member->count; i++) {
            APPEND(all.records, all.count, member->records[i]);
            all.records[all.count - 1].device = id;
        }
    }
    table_print_summary(style, &all);
    all.count = 0; /* the records' strings are borrowed */
    results_free(&all);
}

static void print_findings(struct table_style style, const struct report *report) {
    for (size_t i = 0; i < report->finding_count; i++) {
        const struct finding *finding = &report->findings[i];
        if (!finding->examples) {
            fputc('\n', style.stream);
            print_wrapped(style, INK_BOLD, 0, 2, finding->text);
            continue;
        }
        print_wrapped(style, finding->alarming ? INK_RED : INK_PLAIN, 2, 4, finding->text);
        for (size_t e = 0; e < finding->examples->count; e++)
            print_wrapped(style, INK_PLAIN, 6, 8, finding->examples->items[e]);
    }
}

void write_table(const struct report *report, FILE *stream) {
    const struct collection *collection = &report->collection;
    struct table_style style = table_style_for(stream, report->verbose);
    size_t hidden = 0;
    for (size_t first = 0, end = 0; first < collection->count; first = end) {
        for (;
             end < collection->count && collection->members[end].source == collection->members[first].source;
             end++)
            hidden += !is_shown(report, end);
        print_source(style, report, first, end);
    }
    print_summary(style, report);
    if (hidden)
        print_owned(
            style, INK_FAINT, 0, 2,
            format("Left out: %zu with the same bits as a device above; --verbose shows each.", hidden));
    print_findings(style, report);
    fputs(report->warnings.count ? "\n" : "", stream);
    for (size_t i = 0; i < report->warnings.count; i++)
        print_wrapped(style, INK_YELLOW, 0, 2, report->warnings.items[i]);
    if (report->old.path) {
        fputc('\n', stream);
        diff_print(style, &report->diff);
        diff_print_conclusion(style, &report->diff);
    }
}

static const struct report_format table_format = {
    .name = "table",
    .extension = ".txt",
    .help = "what run prints, for each file; then all devices side by side",
    .write = write_table,
};
REGISTER_FORMAT(table_format)
