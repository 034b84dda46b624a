#include "reports/terminal/diff_print.h"

#include <math.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/diff/compare.h"
#include "reports/diff/fault_changes.h"

enum {
    EACH_CELL_UP_TO = 12, /* of one kind; past that, one cell stands for its test */
    MOST_LISTED = 20,     /* tests of one kind */
};

/* The changes of one kind to one test. */
struct change_group {
    const struct change *largest;
    size_t count;
};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* By what factor a cell moved, as a logarithm; errors far below an ulp or the limit weigh little. */
static double size_of(const struct change *change) {
    if (change->kind == CHANGE_SLOWER)
        return log((double)change->new->kernel_ns / (double)change->old->kernel_ns);
    if (!change->old || !change->new || change->old->verdict != change->new->verdict)
        return 0;
    struct error_movement error = error_movement(change->old, change->new);
    return fmax(0, fabs(log((error.new + 0.1) / (error.old + 0.1))));
}

static int larger_first(const void *first, const void *second) {
    const struct change *a = ((const struct change_group *)first)->largest,
                        *b = ((const struct change_group *)second)->largest;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static struct change_group *group_by_test(const struct change *changes, size_t count, bool each,
                                          size_t *group_count) {
    struct change_group *groups = allocate(count, sizeof *groups);
    for (size_t i = 0; i < count; i++) {
        if (each || i == 0 || strcmp(change_cell(&changes[i])->test, change_cell(&changes[i - 1])->test) != 0)
            groups[(*group_count)++].largest = &changes[i];
        struct change_group *group = &groups[*group_count - 1];
        group->count++;
        if (size_of(&changes[i]) > size_of(group->largest))
            group->largest = &changes[i];
    }
    if (!each)
        qsort(groups, *group_count, sizeof *groups, larger_first);
    return groups;
}

/* Takes over `words`. */
static void print_cell(struct table_style style, int indent, struct change_group group, char *words) {
    char *cell = record_title(change_cell(group.largest)),
         *more = format(" (and %zu more cell%s)", group.count - 1, plural(group.count - 1));
    print_owned(style, INK_PLAIN, indent, indent + 2,
                format("%s%s: %s", cell, group.count > 1 ? more : "", words));
    free(cell);
    free(more);
    free(words);
}

/* Ends `line` with as many of the tests as fit, and prints it. */
static void print_tests(struct table_style style, struct text line, const struct change_group *groups,
                        size_t count) {
    size_t shown = 0;
    do
        text_add(&line, "%s %s", shown ? "," : "", change_cell(groups[shown].largest)->test);
    while (++shown < count &&
           line.length + strlen(change_cell(groups[shown].largest)->test) < PAGE_WIDTH - 22);
    if (shown < count)
        text_add(&line, " and %zu more", count - shown);
    print_owned(style, INK_PLAIN, 4, 6, line.data);
}

/* Of devices, claims and variables. A list of extensions can take many lines. */
static void print_details(struct table_style style, int indent, const struct change *changes, size_t count) {
    print_wrapped(style, changes->worse ? INK_RED : INK_BOLD, indent, indent,
                  change_names[changes->kind].heading);
    for (size_t i = 0; i < count; i++) {
        const char *detail = changes[i].detail;
        size_t end = PAGE_WIDTH - 10;
        const bool cut = !style.verbose && changes->kind == CHANGE_CLAIM && strlen(detail) > end;
        while (cut && end && detail[end] != ' ')
            end--;
        print_owned(style, INK_PLAIN, indent + 2, indent + 4,
                    cut ? format("%.*s ...", (int)end, detail) : duplicate(detail));
    }
}

/* A line for the kind, and one for its largest change. */
static void print_drift(struct table_style style, const struct change *changes, size_t count) {
    size_t tests = 0;
    struct change_group *groups = group_by_test(changes, count, false, &tests),
                        largest = {groups->largest, 1};
    struct text line = {0};
    text_add(&line, "%s: %zu cell%s of", change_names[changes->kind].heading, count, plural(count));
    print_tests(style, line, groups, tests);
    if (count == 1 || size_of(largest.largest) > 0)
        print_cell(style, 6, largest, (count == 1 ? change_text : change_figures)(largest.largest));
    free(groups);
}

static void print_list(struct table_style style, int indent, const struct change *changes, size_t count) {
    const enum change_kind kind = changes->kind;
    print_owned(style, changes->worse ? INK_RED : INK_BOLD, indent, indent,
                format("%s: %zu cell%s%s", change_names[kind].heading, count, plural(count),
                       changes->worse && kind > CHANGE_NOW_SKIPPED
                           ? " (--strict counts changed bits as worse)"
                           : ""));
    size_t group_count = 0, most = style.verbose ? count : MOST_LISTED;
    struct change_group *groups =
        group_by_test(changes, count, style.verbose || count <= EACH_CELL_UP_TO, &group_count);
    for (size_t i = 0; i < smaller(group_count, most); i++)
        print_cell(style, indent + 2, groups[i], change_text(groups[i].largest));
    if (group_count > most) {
        struct text line = {0};
        text_add(&line, "--verbose also lists");
        print_tests(style, line, groups + most, group_count - most);
    }
    free(groups);
}

/* The parts of a pair's text that list changes by kind, in their order. */
enum part { PART_SETTING, PART_WORSE, PART_DRIFT };

static enum part part_of(const struct change *change) {
    return change->kind == CHANGE_ENVIRONMENT ? PART_SETTING : change->worse ? PART_WORSE : PART_DRIFT;
}

/* Unless verbose, it leaves out what the faults have told. */
static void print_part(struct table_style style, const struct diff *diff, const bool *told, size_t pair,
                       enum part part) {
    struct change *own = allocate(diff->count, sizeof *own);
    size_t count = 0;
    for (size_t i = 0; i < diff->count; i++)
        if (diff->changes[i].pair == pair && part_of(&diff->changes[i]) == part &&
            (style.verbose || !told[i]))
            own[count++] = diff->changes[i];
    if (count)
        fputc('\n', style.stream);
    if (count && part == PART_DRIFT)
        print_wrapped(style, INK_BOLD, 2, 2,
                      style.verbose ? "Not worse:"
                                    : "Drift, which is not worse (--verbose lists each cell):");
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && own[end].kind == own[first].kind)
            end++;
        const int indent = part == PART_DRIFT ? 4 : 2;
        if (own[first].detail)
            print_details(style, indent, own + first, end - first);
        else if (part == PART_DRIFT && !style.verbose && own[first].kind != CHANGE_SLOWER)
            print_drift(style, own + first, end - first);
        else
            print_list(style, indent, own + first, end - first);
    }
    free(own);
}

static void print_faults(struct table_style style, const struct fault_changes *faults, size_t pair,
                         enum fault_fate fate) {
    bool headed = false;
    for (size_t i = 0; i < faults->count; i++) {
        const struct fault_change *change = &faults->items[i];
        if (change->pair != pair || change->fate != fate)
            continue;
        if (!headed) {
            fputc('\n', style.stream);
            print_wrapped(style, fate <= FATE_WORSE ? INK_RED : INK_GREEN, 2, 2, fate_names[fate].heading);
        }
        headed = true;
        char *words = fault_change_text(change);
        if (fate <= FATE_WORSE) {
            print_wrapped(style, INK_BOLD, 4, 6, change->fault->title);
            print_wrapped(style, INK_PLAIN, 6, 8, words);
            print_cell(style, 6, (struct change_group){change->example, 1}, change_text(change->example));
        } else {
            print_owned(style, INK_PLAIN, 4, 6, format("%s (%s)", change->fault->title, words));
        }
        free(words);
    }
}

static void print_device(struct table_style style, const char *side, const struct device *device) {
    if (!device)
        return;
    char *title = device_describe(device);
    print_owned(style, INK_BOLD, 0, 5, format("%s: device %d, %s", side, device->id, title));
    free(title);
}

static void print_heading(struct table_style style, const struct device_pair *pair) {
    print_device(style, "old", pair->old_device);
    print_device(style, "new", pair->new_device);
    if (pair->old_device && pair->new_device)
        print_owned(style, INK_FAINT, 0, 0,
                    format("Paired by %s. %zu cell%s compared, %zu the same.", pair->paired_by,
                           pair->compared, plural(pair->compared), pair->unchanged));
}

void diff_print_conclusion(struct table_style style, const struct diff *diff) {
    print_owned(style,
                diff->worse             ? INK_RED
                : diff->undecided.count ? INK_YELLOW
                                        : INK_GREEN,
                0, 2, diff_verdict(diff));
}

void diff_print(struct table_style style, const struct diff *diff) {
    struct fault_changes faults = fault_changes_of(diff);
    const bool has_pairs = diff->count || style.verbose;
    if (has_pairs || diff->notes.count) {
        diff_print_conclusion(style, diff);
        fputc('\n', style.stream);
    }
    for (size_t pair = 0; has_pairs && pair < diff->pair_count; pair++) {
        print_heading(style, &diff->pairs[pair]);
        print_part(style, diff, faults.told, pair, PART_SETTING);
        print_faults(style, &faults, pair, FATE_NEW);
        print_faults(style, &faults, pair, FATE_WORSE);
        print_part(style, diff, faults.told, pair, PART_WORSE);
        print_faults(style, &faults, pair, FATE_FIXED);
        print_faults(style, &faults, pair, FATE_PARTLY_FIXED);
        print_part(style, diff, faults.told, pair, PART_DRIFT);
        fputc('\n', style.stream);
    }
    for (size_t i = 0; i < diff->notes.count; i++)
        print_wrapped(style, INK_YELLOW, 0, 2, diff->notes.items[i]);
    fault_changes_free(&faults);
}

static json_t *devices_to_json(const char *kind, bool worse, const struct device_pair *pair) {
    return json_pack("{ss sb so? so?}", "kind", kind, "worse", worse, "old_device",
                     pair->old_device ? json_integer(pair->old_device->id) : NULL, "new_device",
                     pair->new_device ? json_integer(pair->new_device->id) : NULL);
}

static json_t *change_to_json(const struct diff *diff, const struct change *change) {
    const struct record *cell = change_cell(change);
    json_t *json = devices_to_json(change_names[change->kind].key, change->worse, &diff->pairs[change->pair]);
    if (cell) {
        set_string(json, "test", cell->test);
        set_string(json, "variant", cell->variant);
        set_string(json, "flags", cell->flags);
        set_integer(json, "width", cell->width);
    }
    set_owned_string(json, "words", change_text(change));
    return json;
}

static json_t *fault_to_json(const struct diff *diff, const struct fault_change *change) {
    json_t *json =
        devices_to_json(fate_names[change->fate].key, change->fate <= FATE_WORSE, &diff->pairs[change->pair]);
    set_string(json, "id", change->fault->id);
    set_string(json, "title", change->fault->title);
    set_integer(json, "cells", (int64_t)change->cells);
    return json;
}

/* Takes over `json`. */
static void print_item(FILE *stream, json_t *json, bool is_last) {
    char *line = json_line(json);
    fprintf(stream, "%s%s\n", line, is_last ? "" : ",");
    free(line);
    json_decref(json);
}

void diff_print_json(FILE *stream, const struct diff *diff) {
    char *notes = form_write(&form_strings, &diff->notes),
         *undecided = form_write(&form_strings, &diff->undecided);
    fprintf(
        stream,
        "{\n\"worse\": %zu,\n\"compared\": %zu,\n\"incomplete\": %s,\n\"undecided\": %s,\n\"notes\": %s,\n"
        "\"faults\": [\n",
        diff->worse, diff_compared(diff), diff->incomplete ? "true" : "false", undecided, notes);
    free(notes);
    free(undecided);
    struct fault_changes faults = fault_changes_of(diff);
    for (size_t i = 0; i < faults.count; i++)
        print_item(stream, fault_to_json(diff, &faults.items[i]), i + 1 == faults.count);
    fault_changes_free(&faults);
    fputs("],\n\"changes\": [\n", stream);
    for (size_t i = 0; i < diff->count; i++)
        print_item(stream, change_to_json(diff, &diff->changes[i]), i + 1 == diff->count);
    fputs("]\n}\n", stream);
}
