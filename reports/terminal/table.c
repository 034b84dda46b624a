/* One device's rows. */
#include "reports/terminal/table.h"

#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "reports/faults/entry.h"

enum {
    NAME_WIDTH = 29,
    MOST_WIDE_COLUMNS = 6,
    WIDE_COLUMN = 11,
    /* Narrow columns leave out the limit, which gets a column of its own. More take further lines. */
    NARROW_COLUMN = 5,
    NARROW_NAME_WIDTH = 25,
    NARROW_COLUMNS = 14,
};

struct family_total {
    char *name;
    size_t tests, cells[VERDICT_COUNT];
};

struct device_table {
    struct table_style style;
    struct strings keys, labels; /* by column */
    bool wide, all_rows;
    struct family_total *families;
    size_t family_count;
    struct strings skip_reasons;
    struct row_choice choice;
    struct strings words; /* that narrow entries have used, each with its meaning */
};

static void add_column(struct device_table *table, struct strings *sets, const char *set) {
    char *key = flags_key(set);
    if (strings_add_new(&table->keys, key))
        strings_add(sets, set);
    free(key);
}

/* In the order that the run asked for. Returns the sets. */
static struct strings choose_columns(struct device_table *table, const struct strings *asked,
                                     const struct strings *present) {
    struct strings sets = {0};
    for (size_t i = 0; i < asked->count; i++)
        if (strings_contain(present, asked->items[i]))
            add_column(table, &sets, asked->items[i]);
    for (size_t i = 0; i < present->count; i++)
        add_column(table, &sets, present->items[i]);
    table->wide = sets.count <= MOST_WIDE_COLUMNS;
    for (size_t i = 0; i < sets.count; i++) {
        char *label = flags_label(sets.items[i], !table->wide);
        if (label && (int)strlen(label) < (table->wide ? WIDE_COLUMN : NARROW_COLUMN))
            strings_add(&table->labels, label);
        else
            strings_adopt(&table->labels, format("#%zu", i + 1));
        free(label);
    }
    return sets;
}

static void print_in_column(const struct device_table *table, size_t column, enum ink ink, const char *text) {
    if (column > 0 && column % NARROW_COLUMNS == 0)
        fprintf(table->style.stream, "\n%*s", NARROW_NAME_WIDTH + NARROW_COLUMN, "");
    print_padded(table->style, ink, table->wide ? WIDE_COLUMN : NARROW_COLUMN, text);
}

static void print_name(const struct device_table *table, enum ink ink, const char *name, const char *limit) {
    print_row_name(table->style, ink, table->wide ? NAME_WIDTH : NARROW_NAME_WIDTH, name);
    if (!table->wide)
        print_padded(table->style, INK_FAINT, NARROW_COLUMN, limit);
}

static void print_legend(const struct device_table *table, const struct strings *sets) {
    struct strings parts = {0};
    for (size_t i = 0; i < sets->count; i++) {
        bool of_letters = table->labels.items[i][0] != '#' && strchr(sets->items[i], ' ') && sets->count > 8;
        if (*sets->items[i] && !of_letters)
            strings_adopt(&parts, format("%s: %s", table->labels.items[i], sets->items[i]));
    }
    if (!table->wide && parts.count)
        strings_add(&parts, "letters combine");
    if (parts.count)
        print_owned(table->style, INK_FAINT, 0, 0, strings_join(&parts, ";  "));
    strings_free(&parts);
    print_owned(table->style, INK_FAINT, 0, 0,
                format("Worst error%s in ulps (cr: correctly rounded), or %% of another limit. It is a lower "
                       "bound, unless * "
                       "marks that all inputs were tried.  = same bits as the first column;  ! fails.",
                       table->wide ? "/limit" : ""));
}

void print_device_heading(struct table_style style, const struct device *device) {
    char *description = device_describe(device);
    print_owned(style, INK_BOLD, 0, 2, format("Device %d: %s", device->id, description));
    free(description);
}

struct device_table *device_table_open(struct table_style style, const struct results *results,
                                       const struct device *device, const struct strings *flag_sets,
                                       size_t test_count) {
    struct device_table *table = allocate(1, sizeof *table);
    *table = (struct device_table){.style = style, .all_rows = style.verbose || test_count <= ALL_ROWS_UP_TO};
    struct strings sets = choose_columns(table, &results->head.run.flag_sets, flag_sets);
    print_device_heading(style, device);
    print_legend(table, &sets);
    strings_free(&sets);
    fputc('\n', style.stream);
    print_name(table, INK_BOLD, table->all_rows ? "test" : "test (a selection)", "limit");
    for (size_t i = 0; i < table->labels.count; i++) {
        char *label = format("%s%s", table->labels.items[i], table->wide ? " " : "");
        print_in_column(table, i, INK_BOLD, label);
        free(label);
    }
    fputc('\n', style.stream);
    return table;
}

/* Cuts a narrow entry to three characters. A share of a limit becomes a multiple: 250% is >2x. */
static void make_room_for_mark(char *body) {
    char *end;
    const double value = strtod(body, &end);
    if (*end == '%' || strcmp(body, "over") == 0)
        snprintf(body, 4, ">%cx", *end == '%' ? body[0] : '9');
    else if (end != body && value >= 9.5e9)
        snprintf(body, 4, "%s", "big");
    else if (end != body && value >= 1000)
        snprintf(body, 4, "%ce3", body[0]);
    else if (end != body)
        body[body[2] == '.' ? 2 : 3] = '\0';
    else
        body[3] = '\0';
}

static void add_gloss(struct device_table *table, const struct record *failure, const char *shown) {
    const struct failure_words *why = failure_words_of(failure);
    char *in_full = entry_text(failure, true);
    char *gloss = why                               ? format("%s: %s", why->shortest, why->meaning)
                  : failure->verdict > VERDICT_FAIL ? format("%s: %s", shown, in_full)
                  : *shown == '>'                   ? format("%s: so many times the limit", shown)
                                                    : NULL;
    if (gloss)
        strings_add_new(&table->words, gloss);
    free(gloss);
    free(in_full);
}

static void print_entry(struct device_table *table, size_t column, struct entry entry) {
    const bool failed = entry_failed(entry);
    char *body = !entry.worst                                 ? duplicate(".")
                 : entry.same_bits && !table->wide && !failed ? duplicate("=")
                                                              : entry_text(entry.worst, table->wide);
    if (!table->wide && failed && strlen(body) >= NARROW_COLUMN - 1)
        make_room_for_mark(body);
    if (!table->wide && failed)
        add_gloss(table, entry.worst, body);
    const char *mark = failed ? "!" : !table->wide ? "" : entry.same_bits ? "=" : " ";
    if (table->wide && strlen(body) + strlen(mark) >= WIDE_COLUMN)
        body[strcspn(body + 1, "/>") + 1] = '\0'; /* without the limit, it keeps clear of its neighbour */
    char *text = format("%s%s", body, mark);
    enum ink ink = failed                                 ? INK_RED
                   : !entry_ran(entry) || entry.same_bits ? INK_FAINT
                   : entry.comparable                     ? INK_YELLOW
                                                          : INK_PLAIN;
    print_in_column(table, column, ink, text);
    free(text);
    free(body);
}

/* Only where some flag set is clearly faster or slower. */
static void print_speeds(const struct device_table *table, const struct entry *entries) {
    bool notable = false;
    for (size_t i = 1; i < table->keys.count; i++) {
        double speed = entry_speed(entries[i], entries[0]);
        notable |= speed >= CLEAR_RATIO || (speed > 0 && table->style.verbose);
    }
    if (!notable)
        return;
    print_name(table, INK_FAINT, "  speed", "");
    for (size_t i = 0; i < table->keys.count; i++) {
        double speed = entry_speed(entries[i], entries[0]);
        char *ratio = speed > 0 ? speed_text(speed) : duplicate(""),
             *text = format("%s%s", ratio, table->wide ? " " : "");
        free(ratio);
        print_in_column(table, i, INK_FAINT, text);
        free(text);
    }
    fputc('\n', table->style.stream);
}

/* Only where a search found more. By default it runs in one column, and these are the figures to compare. */
static void print_sampled(const struct device_table *table, const struct entry *entries) {
    struct strings texts = {0};
    size_t shown = 0;
    for (size_t i = 0; i < table->keys.count; i++) {
        const struct entry entry = entries[i];
        char *worst = entry.sampled ? entry_text(entry.worst, table->wide) : duplicate(""),
             *sampled = entry.sampled ? entry_text(entry.sampled, table->wide) : duplicate("");
        const bool differs = strcmp(worst, sampled) != 0;
        strings_adopt(&texts, format("%s%s", differs ? sampled : "", table->wide ? " " : ""));
        shown = differs ? i + 1 : shown;
        free(worst);
        free(sampled);
    }
    if (shown) {
        print_name(table, INK_FAINT, "  without the search", "");
        for (size_t i = 0; i < shown; i++)
            print_in_column(table, i, INK_FAINT, texts.items[i]);
        fputc('\n', table->style.stream);
    }
    strings_free(&texts);
}

static void print_note(const struct device_table *table, struct records row) {
    const struct record *record = row.items;
    while (record + 1 < row.items + row.count && !*record->note)
        record++;
    const double whole = record->workload ? (double)record->workload->single_launch_ns * 1e-9 : 0;
    if (*record->note && whole > 0)
        print_owned(table->style, INK_FAINT, 2, 2,
                    format("%s In one launch it would have taken %.3g s.", record->note, whole));
    else if (*record->note)
        print_wrapped(table->style, INK_FAINT, 2, 2, record->note);
}

static void print_row(struct device_table *table, const char *name, struct records row) {
    struct entry *entries = allocate(table->keys.count, sizeof *entries);
    bool ran = false, failed = false, sampled = false;
    for (size_t i = 0; i < table->keys.count; i++) {
        entries[i] = entry_of(row, table->keys.items[i], table->keys.items[0]);
        ran |= entry_ran(entries[i]);
        failed |= entry_failed(entries[i]);
        sampled |= entry_ran(entries[i]) && !entries[i].all_inputs;
    }
    if (table->all_rows || deserves_row(&table->choice, row, entries, &table->keys)) {
        char *limit = entries[0].worst ? limit_text(entries[0].worst) : duplicate("");
        char *marked = format("%s%s", name, ran && !sampled ? " *" : "");
        print_name(table, failed ? INK_RED : INK_PLAIN, marked, limit);
        free(marked);
        free(limit);
        for (size_t i = 0; i < table->keys.count; i++)
            print_entry(table, i, entries[i]);
        fputc('\n', table->style.stream);
        print_sampled(table, entries);
    }
    if (table->all_rows) {
        print_speeds(table, entries);
        print_note(table, row);
    }
    free(entries);
}

static int compare_in_test(const void *first, const void *second) {
    const struct record *a = first, *b = second;
    int order = strverscmp(a->variant, b->variant);
    order = order ? order : a->width - b->width;
    return order ? order : strcmp(a->flags_key, b->flags_key);
}

static void print_each_variant(struct device_table *table, struct records test) {
    for (size_t first = 0, end = 0; first < test.count; first = end) {
        struct record *record = &test.items[first];
        while (end < test.count && test.items[end].width == record->width &&
               strcmp(test.items[end].variant, record->variant) == 0)
            end++;
        struct text name = {0};
        text_add(&name, "%s%s%s", record->test, *record->variant ? " " : "", record->variant);
        if (record->width > 1)
            text_add(&name, " x%d", record->width);
        print_row(table, name.data, (struct records){record, end - first});
        free(name.data);
    }
}

static struct family_total *family_of(struct device_table *table, const char *test) {
    char *name = format("%.*s", (int)strcspn(test, "/"), test);
    for (size_t i = 0; i < table->family_count; i++) {
        if (strcmp(table->families[i].name, name) == 0) {
            free(name);
            return &table->families[i];
        }
    }
    APPEND(table->families, table->family_count, (struct family_total){.name = name});
    return &table->families[table->family_count - 1];
}

void device_table_add_test(struct device_table *table, struct records test) {
    struct family_total *family = family_of(table, test.items->test);
    family->tests++;
    test.items =
        memcpy(allocate(test.count, sizeof *test.items), test.items, test.count * sizeof *test.items);
    qsort(test.items, test.count, sizeof *test.items, compare_in_test);
    for (size_t i = 0; i < test.count; i++) {
        family->cells[test.items[i].verdict]++;
        if (test.items[i].verdict == VERDICT_SKIP)
            strings_add_new(&table->skip_reasons, test.items[i].reason);
    }
    if (table->style.verbose)
        print_each_variant(table, test);
    else
        print_row(table, test.items->test, test);
    free(test.items);
}

static void print_families(const struct device_table *table) {
    FILE *stream = table->style.stream;
    fputc('\n', stream);
    print_owned(table->style, INK_BOLD, 0, 0,
                format("%-18s %8s %8s %8s %8s %8s %8s", "by family", "tests", "cells", "pass", "measured",
                       "skip", "fail"));
    for (size_t i = 0; i < table->family_count; i++) {
        const struct family_total *family = &table->families[i];
        size_t cells = 0, failures = 0;
        for (enum verdict verdict = 0; verdict < VERDICT_COUNT; verdict++) {
            cells += family->cells[verdict];
            failures += is_failure(verdict) ? family->cells[verdict] : 0;
        }
        print_padded(table->style, INK_PLAIN, -18, family->name);
        fprintf(stream, " %8zu %8zu %8zu %8zu %8zu", family->tests, cells, family->cells[VERDICT_PASS],
                family->cells[VERDICT_MEASURED], family->cells[VERDICT_SKIP]);
        print_padded_owned(table->style, failures ? INK_RED : INK_PLAIN, 9, format("%zu", failures));
        fputc('\n', stream);
    }
}

static void print_extent(const struct device_table *table) {
    struct text line = {0};
    if (table->choice.failing_left_out)
        text_add(&line, "Failing tests without a row: %zu. ", table->choice.failing_left_out);
    text_add(&line, "A pattern, such as 'math/*/f32', or -v shows every row. Tests:");
    for (size_t i = 0; i < table->family_count; i++)
        text_add(&line, "%s %zu %s", i ? "," : "", table->families[i].tests, table->families[i].name);
    text_add(&line, ".");
    print_owned(table->style, INK_FAINT, 0, 0, text_take(&line));
}

static void print_skips(const struct device_table *table) {
    enum { MOST_REASONS = 6 };
    if (!table->all_rows && table->skip_reasons.count) {
        char *reasons = strings_join(&table->skip_reasons, "; "), *line = format("skip: %s", reasons);
        print_cut(table->style, INK_FAINT, PAGE_WIDTH, line);
        fputc('\n', table->style.stream);
        free(line);
        free(reasons);
    }
    for (size_t i = 0;
         table->all_rows && i < table->skip_reasons.count && (i < MOST_REASONS || table->style.verbose); i++)
        print_owned(table->style, INK_FAINT, 0, 6, format("skip: %s", table->skip_reasons.items[i]));
}

void device_table_end(struct device_table *table) {
    if (table->words.count)
        print_owned(table->style, INK_FAINT, 0, 0, strings_join(&table->words, ";  "));
    if (!table->all_rows)
        print_extent(table);
    else if (table->family_count > 1)
        print_families(table);
    print_skips(table);
    fputc('\n', table->style.stream);
    for (size_t i = 0; i < table->family_count; i++)
        free(table->families[i].name);
    free(table->families);
    strings_free(&table->keys);
    strings_free(&table->labels);
    strings_free(&table->skip_reasons);
    strings_free(&table->words);
    strings_free(&table->choice.faults);
    free(table);
}

/* As in a run: math first, and the built-ins before the compiler's tests of them. */
static int turn_of(const char *test) {
    return starts_with(test, "math/")                                         ? 0
           : starts_with(test, "compiler/") || starts_with(test, "workload/") ? 2
                                                                              : 1;
}

void member_print_table(struct table_style style, const struct member *member) {
    struct strings sets = {0};
    size_t test_count = 0;
    for (size_t i = 0; i < member->count; i++)
        strings_add_new(&sets, member->records[i].flags);
    for (struct records test = {0}; member_next_test(member, &test);)
        test_count++;
    struct device_table *table =
        device_table_open(style, &member->source->results, member->device, &sets, test_count);
    for (int pass = 0; pass < 3; pass++)
        for (struct records test = {0}; member_next_test(member, &test);)
            if (turn_of(test.items->test) == pass)
                device_table_add_test(table, test);
    device_table_end(table);
    strings_free(&sets);
}

void table_print_driver_errors(struct table_style style, const struct results *results) {
    const struct results_head *head = &results->head;
    for (size_t i = 0; i < head->driver_error_count; i++)
        print_owned(
            style, INK_YELLOW, 0, 2,
            format("Driver %s is left out: %s", head->driver_errors[i].driver, head->driver_errors[i].error));
    fputs(head->driver_error_count ? "\n" : "", style.stream);
}
