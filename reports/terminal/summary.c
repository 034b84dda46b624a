/* The devices side by side, at the end of a run. */
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/trades.h"
#include "reports/terminal/claims.h"
#include "reports/terminal/device_list.h"
#include "reports/terminal/table.h"

enum { LABEL_WIDTH = 30, COLUMN = 14, COLUMNS = 5, MOST_COMPARED = 16 };

/* Some of the devices: as many as fit. */
struct summary_panel {
    struct table_style style;
    const struct member *members;
    size_t count;
};

static void print_counts(const struct summary_panel *panel) {
    static const enum verdict order[] = {VERDICT_PASS,    VERDICT_MEASURED,    VERDICT_SKIP,
                                         VERDICT_FAIL,    VERDICT_BUILD_ERROR, VERDICT_CRASH,
                                         VERDICT_TIMEOUT, VERDICT_ERROR};
    const struct member *members = panel->members;
    for (size_t v = 0; v < COUNT_OF(order); v++) {
        size_t total = 0;
        for (size_t d = 0; d < panel->count; d++)
            total += members[d].verdicts[order[v]];
        if (total == 0 && order[v] != VERDICT_PASS && order[v] != VERDICT_FAIL)
            continue;
        fprintf(panel->style.stream, "cells: %-*s", LABEL_WIDTH - 7, verdict_names[order[v]]);
        for (size_t d = 0; d < panel->count; d++)
            print_padded_owned(panel->style,
                               members[d].verdicts[order[v]] && is_failure(order[v]) ? INK_RED : INK_PLAIN,
                               COLUMN, format("%zu", members[d].verdicts[order[v]]));
        fputc('\n', panel->style.stream);
    }
}

/* All tests if they are few, else the ones that people ask about most. Probes have their own grid. */
static struct strings tests_to_compare(const struct member *members, size_t count) {
    struct strings tests = {0};
    for (size_t d = 0; d < count; d++)
        for (struct records test = {0}; tests.count <= MOST_COMPARED && member_next_test(&members[d], &test);)
            if (!is_probe(test.items))
                strings_add_new(&tests, test.items->test);
    if (tests.count <= MOST_COMPARED)
        return tests;
    strings_free(&tests);
    return strings_split(headline_tests, " ");
}

static void print_error(const struct summary_panel *panel, const char *test) {
    struct entry entries[COLUMNS];
    bool any = false;
    for (size_t d = 0; d < panel->count; d++)
        any |= entry_ran(entries[d] = entry_of(member_test(&panel->members[d], test), "", ""));
    if (!any)
        return;
    print_row_name(panel->style, INK_PLAIN, LABEL_WIDTH, test);
    for (size_t d = 0; d < panel->count; d++) {
        const bool failed = entry_failed(entries[d]);
        char *text = entries[d].worst ? entry_text(entries[d].worst, true) : duplicate(".");
        print_padded_owned(panel->style, failed ? INK_RED : INK_PLAIN, COLUMN,
                           format("%s%s", text,
                                  failed                  ? "!"
                                  : entries[d].all_inputs ? "*"
                                                          : ""));
        free(text);
    }
    fputc('\n', panel->style.stream);
}

/* A native_ or half_ function on each device. */
struct shortcut_row {
    const char *test;
    struct trade trades[COLUMNS];
};

/* Those that ran long enough to be timed. Of many, only those that are clearly faster. */
static struct shortcut_row *timed_shortcuts(const struct summary_panel *panel, size_t *row_count) {
    struct shortcut_row *rows = NULL;
    for (size_t d = 0; d < panel->count; d++) {
        size_t count;
        struct trade *trades = trades_of(&panel->members[d], &count);
        for (size_t i = 0; i < count; i++) {
            const struct trade *trade = &trades[i];
            const bool dull = trade->speed < CLEAR_RATIO && count > MOST_COMPARED && !panel->style.verbose;
            if (strcmp(trade->kind, "flags") == 0 || trade->speed == 0 || dull)
                continue;
            size_t r = 0;
            while (r < *row_count && strcmp(rows[r].test, trade->cell->test) != 0)
                r++;
            if (r == *row_count)
                APPEND(rows, *row_count, (struct shortcut_row){.test = trade->cell->test});
            rows[r].trades[d] = *trade;
        }
        free(trades);
    }
    return rows;
}

static char *trade_text(const struct trade *trade) {
    if (!trade->cell)
        return duplicate(".");
    char *error = entry_text(trade->cell, false), *speed = speed_text(trade->speed);
    char *text = format("%s, %s%s", speed, error, is_failure(trade->cell->verdict) ? "!" : "");
    free(speed);
    free(error);
    return text;
}

static void print_shortcuts(const struct summary_panel *panel) {
    size_t count = 0;
    struct shortcut_row *rows = timed_shortcuts(panel, &count);
    if (count)
        print_wrapped(panel->style, INK_BOLD, 0, 0,
                      "Speed against the plain function, and worst error in ulps");
    for (size_t r = 0; r < count; r++) {
        print_padded(panel->style, INK_PLAIN, -LABEL_WIDTH, rows[r].test);
        for (size_t d = 0; d < panel->count; d++)
            print_padded_owned(panel->style, INK_PLAIN, COLUMN, trade_text(&rows[r].trades[d]));
        fputc('\n', panel->style.stream);
    }
    fputs(count && panel->count == 1 ? "\n" : "", panel->style.stream);
    free(rows);
}

static void print_panel(const struct summary_panel *panel, const struct strings *tests, bool name_files) {
    print_padded(panel->style, INK_BOLD, -LABEL_WIDTH, "Summary (errors with no flags)");
    for (size_t d = 0; d < panel->count; d++)
        print_padded_owned(panel->style, INK_BOLD, COLUMN, format("device %d", panel->members[d].id));
    fputc('\n', panel->style.stream);
    print_counts(panel);
    for (size_t t = 0; t < tests->count; t++)
        print_error(panel, tests->items[t]);
    print_shortcuts(panel);
    for (const struct member *member = panel->members; member < panel->members + panel->count; member++) {
        struct text line = {0};
        text_add(&line, "device %d: %s", member->id, member->device->name);
        if (name_files)
            text_add(&line, " (device %d in %s)", member->device->id, member->source->path);
        text_add(&line, ", driver %s", member->device->driver);
        print_owned(panel->style, INK_FAINT, 0, 10, text_take(&line));
    }
}

void members_print_summary(struct table_style style, const struct member *members, size_t count,
                           bool name_files) {
    const bool is_brief = count == 1 && !style.verbose && member_has_many_tests(members);
    if (is_brief)
        claims_print_briefly(style, members);
    else
        claims_print_members(style, members, count);
    if (count == 1 && !is_brief)
        print_shortcuts(&(struct summary_panel){style, members, 1});
    struct strings tests = tests_to_compare(members, count);
    for (size_t first = 0; first < count && count > 1; first += COLUMNS) {
        print_panel(&(struct summary_panel){style, members + first, smaller(COLUMNS, count - first)}, &tests,
                    name_files);
        fputc('\n', style.stream);
    }
    strings_free(&tests);
    for (size_t d = 0; d < count; d++)
        member_print_failed_queries(style, &members[d], 0);
}

static bool is_alike(const struct incident *a, const struct incident *b) {
    return a->device == b->device && a->afterwards == b->afterwards && strcmp(a->reason, b->reason) == 0;
}

/* A fault that came several times gets one paragraph. */
static void print_incidents(struct table_style style, const struct run *run) {
    for (size_t i = 0; i < run->incident_count; i++) {
        const struct incident *incident = &run->incidents[i];
        size_t earlier = 0, later = 0;
        for (size_t j = 0; j < run->incident_count; j++)
            *(j < i ? &earlier : &later) += j != i && is_alike(incident, &run->incidents[j]);
        if (earlier)
            continue;
        char *others = later ? format(" and %zu more", later) : duplicate("");
        print_owned(style, INK_YELLOW, 0, 2,
                    format("%s: on device %d, near %s%s, %s. %s",
                           incident->afterwards ? "While cleaning up" : "Not repeated", incident->device,
                           incident->test, others, incident->reason,
                           incident->afterwards ? "The cells had their results by then."
                                                : "The cell's result is from a run without that fault."));
        free(others);
    }
}

void table_print_ending(struct table_style style, const struct results *results, const char *path) {
    const struct results_head *head = &results->head;
    const struct results_file source = {path, *results};
    struct member *members = allocate(head->device_count, sizeof *members);
    for (size_t d = 0; d < head->device_count; d++)
        members[d] = member_of(&source, &head->devices[d]);
    members_print_summary(style, members, head->device_count, false);
    members_print_failures(style, members, head->device_count);
    print_incidents(style, &head->run);
    if (!head->run.complete)
        print_wrapped(style, INK_YELLOW, 0, 0, "The run is incomplete: some cells have no result.");
    size_t count = 0;
    for (size_t d = 0; d < head->device_count; d++)
        if (members[d].count)
            members[count++] = members[d];
    members_print_verdicts(style, members, count);
    free(members);
}
