/* The devices side by side, at the end of a run. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/trades.h"
#include "reports/terminal/claims.h"
#include "reports/terminal/device_list.h"
#include "reports/terminal/table.h"

enum { LABEL_WIDTH = 30, COLUMN = 14, COLUMNS = 5, MOST_COMPARED = 16 };

/* Some of the devices: as many as fit. */
struct panel {
    struct table_style style;
    const struct results *results;
    int ids[COLUMNS];
    size_t count;
};

static void print_owned_column(const struct panel *panel, enum ink ink, char *text) {
    print_padded(panel->style, ink, COLUMN, text);
    free(text);
}

static void print_counts(const struct panel *panel) {
    static const enum verdict order[] = {VERDICT_PASS,    VERDICT_MEASURED,    VERDICT_SKIP,
                                         VERDICT_FAIL,    VERDICT_BUILD_ERROR, VERDICT_CRASH,
                                         VERDICT_TIMEOUT, VERDICT_ERROR};
    for (size_t v = 0; v < COUNT_OF(order); v++) {
        size_t counts[COLUMNS] = {0}, total = 0;
        for (size_t i = 0; i < panel->results->count; i++)
            for (size_t d = 0; d < panel->count; d++)
                counts[d] += panel->results->records[i].device == panel->ids[d] &&
                             panel->results->records[i].verdict == order[v];
        for (size_t d = 0; d < panel->count; d++)
            total += counts[d];
        if (total == 0 && order[v] != VERDICT_PASS && order[v] != VERDICT_FAIL)
            continue;
        fprintf(panel->style.stream, "cells: %-*s", LABEL_WIDTH - 7, verdict_names[order[v]]);
        for (size_t d = 0; d < panel->count; d++)
            print_owned_column(panel, counts[d] && is_failure(order[v]) ? INK_RED : INK_PLAIN,
                               format("%zu", counts[d]));
        fputc('\n', panel->style.stream);
    }
}

/* Sorted results hold one device's records of one test together. */
static struct entry entry_for(const struct results *results, int device, const char *test,
                              const char *flags_key) {
    size_t low = 0, high = results->count, count = 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        const struct record *record = &results->records[middle];
        if (record->device < device || (record->device == device && strcmp(record->test, test) < 0))
            low = middle + 1;
        else
            high = middle;
    }
    const struct record **records = NULL;
    for (; low < results->count && results->records[low].device == device &&
           strcmp(results->records[low].test, test) == 0;
         low++)
        APPEND(records, count, &results->records[low]);
    struct entry entry = entry_of(records, count, flags_key, flags_key);
    free(records);
    return entry;
}

/* All tests if they are few, else the ones that people ask about most. Probes have their own grid. */
static struct strings tests_to_compare(const struct results *results) {
    struct strings tests = {0};
    for (size_t i = 0; i < results->count && tests.count <= MOST_COMPARED; i++)
        if (!is_probe(results->records[i].test) && !strings_contain(&tests, results->records[i].test))
            strings_add(&tests, results->records[i].test);
    if (tests.count <= MOST_COMPARED)
        return tests;
    strings_free(&tests);
    return strings_split("math/divide/f32 math/sqrt/f32 math/exp/f32 math/log/f32 math/sin/f32 math/pow/f32 "
                         "math/exp/f64 math/log/f64 math/sin/f64 math/pow/f64",
                         " ");
}

static void print_errors(const struct panel *panel) {
    struct strings tests = tests_to_compare(panel->results);
    for (size_t t = 0; t < tests.count; t++) {
        struct entry entries[COLUMNS];
        bool any = false;
        for (size_t d = 0; d < panel->count; d++) {
            entries[d] = entry_for(panel->results, panel->ids[d], tests.items[t], "");
            any |= entries[d].worst && entries[d].worst->verdict != VERDICT_SKIP;
        }
        if (!any)
            continue;
        bool fits = text_columns(tests.items[t]) <= LABEL_WIDTH;
        if (!fits)
            print_wrapped(panel->style, INK_PLAIN, 0, 2, tests.items[t]);
        print_padded(panel->style, INK_PLAIN, -LABEL_WIDTH, fits ? tests.items[t] : "");
        for (size_t d = 0; d < panel->count; d++) {
            bool failed = entries[d].worst && is_failure(entries[d].worst->verdict);
            char *text = entries[d].worst ? entry_text(entries[d].worst, true) : duplicate(".");
            print_owned_column(panel, failed ? INK_RED : INK_PLAIN, format("%s%s", text, failed ? "!" : ""));
            free(text);
        }
        fputc('\n', panel->style.stream);
    }
    strings_free(&tests);
}

/* The native_ and half_ functions that ran long enough to be timed: by test, an entry for each device. Of
 * many, only those that are clearly faster. */
static json_t *timed_shortcuts(const struct panel *panel) {
    json_t *rows = json_object();
    for (size_t d = 0; d < panel->count; d++) {
        const struct records own = results_of_device(panel->results, panel->ids[d]);
        size_t count;
        struct trade *trades = trades_of(&(struct member){.records = own.items, .count = own.count}, &count);
        for (size_t i = 0; i < count; i++) {
            const struct trade *trade = &trades[i];
            const bool dull = trade->speed < CLEAR_RATIO && count > MOST_COMPARED && !panel->style.verbose;
            if (strcmp(trade->kind, "flags") == 0 || trade->speed == 0 || dull)
                continue;
            if (!json_object_get(rows, trade->cell->test))
                json_object_set_new(rows, trade->cell->test, json_array());
            json_t *row = json_object_get(rows, trade->cell->test);
            while (json_array_size(row) < panel->count)
                json_array_append_new(row, json_string("."));
            char *error = entry_text(trade->cell, false);
            json_array_set_new(row, d,
                               json_sprintf("%.*fx, %s%s", trade->speed < 9.95 ? 1 : 0, trade->speed, error,
                                            is_failure(trade->cell->verdict) ? "!" : ""));
            free(error);
        }
        free(trades);
    }
    return rows;
}

static void print_shortcuts(const struct panel *panel) {
    json_t *rows = timed_shortcuts(panel), *row;
    const char *test;
    if (json_object_size(rows))
        print_wrapped(panel->style, INK_BOLD, 0, 0,
                      "Speed against the plain function, and worst error in ulps");
    json_object_foreach (rows, test, row) {
        print_padded(panel->style, INK_PLAIN, -LABEL_WIDTH, test);
        for (size_t d = 0; d < panel->count; d++)
            print_padded(panel->style, INK_PLAIN, COLUMN, json_string_value(json_array_get(row, d)));
        fputc('\n', panel->style.stream);
    }
    json_decref(rows);
}

static void print_panel(const struct panel *panel) {
    print_padded(panel->style, INK_BOLD, -LABEL_WIDTH, "Summary (errors with no flags)");
    for (size_t d = 0; d < panel->count; d++)
        print_owned_column(panel, INK_BOLD, format("device %d", panel->ids[d]));
    fputc('\n', panel->style.stream);
    print_counts(panel);
    print_errors(panel);
    print_shortcuts(panel);
    for (size_t d = 0; d < panel->count; d++) {
        const json_t *device = results_device(panel->results, panel->ids[d]);
        print_owned(panel->style, INK_FAINT, 0, 10,
                    format("device %d: %s, driver %s", panel->ids[d], get_string(device, "name"),
                           get_string(device, "driver")));
    }
}

static bool is_alike(const json_t *a, const json_t *b) {
    return get_integer(a, "device") == get_integer(b, "device") &&
           get_bool(a, "afterwards") == get_bool(b, "afterwards") &&
           strcmp(get_string(a, "reason"), get_string(b, "reason")) == 0;
}

/* A fault that came several times gets one paragraph. */
static void print_incidents(struct table_style style, const json_t *incidents) {
    for (size_t i = 0; i < json_array_size(incidents); i++) {
        const json_t *incident = json_array_get(incidents, i);
        size_t earlier = 0, later = 0;
        for (size_t j = 0; j < json_array_size(incidents); j++)
            *(j < i ? &earlier : &later) += j != i && is_alike(incident, json_array_get(incidents, j));
        if (earlier)
            continue;
        const bool afterwards = get_bool(incident, "afterwards");
        char *others = later ? format(" and %zu more", later) : duplicate("");
        print_owned(style, INK_YELLOW, 0, 2,
                    format("%s: on device %d, near %s%s, %s. %s",
                           afterwards ? "While cleaning up" : "Not repeated",
                           (int)get_integer(incident, "device"), get_string(incident, "test"), others,
                           get_string(incident, "reason"),
                           afterwards ? "The cells had their results by then."
                                      : "The cell's result is from a run without that fault."));
        free(others);
    }
}

void table_print_summary(struct table_style style, const struct results *results) {
    claims_print_side_by_side(style, results);
    size_t device_count = json_array_size(results->devices);
    for (size_t first = 0; first < device_count && results->count; first += COLUMNS) {
        struct panel panel = {
            .style = style, .results = results, .count = smaller(COLUMNS, device_count - first)};
        for (size_t d = 0; d < panel.count; d++)
            panel.ids[d] = (int)get_integer(json_array_get(results->devices, first + d), "id");
        fputs(first ? "\n" : "", style.stream);
        print_panel(&panel);
    }
    for (size_t d = 0; d < device_count; d++)
        device_print_failed_queries(style, json_array_get(results->devices, d), 0);
    print_incidents(style, json_object_get(results->run, "incidents"));
    if (!get_bool(results->run, "complete"))
        print_wrapped(style, INK_YELLOW, 0, 0, "The run is incomplete: some cells have no result.");
}
