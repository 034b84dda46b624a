#include "reports/terminal/explanations.h"

#include <limits.h>
#include <string.h>

enum { MOST_NAMES = 8 };

/* In the order of printing. */
enum urgency { URGENCY_FAILS, URGENCY_DIFFERS, URGENCY_PLAIN, URGENCY_SKIPPED };

static enum urgency urgency_of(const struct record *record) {
    return record->verdict == VERDICT_SKIP ? URGENCY_SKIPPED
           : is_failure(record->verdict)   ? URGENCY_FAILS
           : record->causes                ? URGENCY_DIFFERS
                                           : URGENCY_PLAIN;
}

/* The tests of a recording are named KERNEL-N, by the number of the launch. Others come after them. */
static unsigned long launch_number(const struct record *record) {
    const char *dash = *record->source ? strrchr(record->test, '-') : NULL;
    const bool is_numbered = dash && dash[1] && !dash[1 + strspn(dash + 1, "0123456789")];
    return is_numbered ? strtoul(dash + 1, NULL, 10) : ULONG_MAX;
}

/* A case's tests otherwise keep the order in which they ran. */
static int compare_urgency(const void *first, const void *second) {
    const struct record *a = *(const struct record *const *)first, *b = *(const struct record *const *)second;
    int order = (int)urgency_of(a) - (int)urgency_of(b);
    order = order ? order : (launch_number(a) > launch_number(b)) - (launch_number(a) < launch_number(b));
    order = order || *a->source ? order : strverscmp(a->variant, b->variant);
    order = order ? order : a->width - b->width;
    return order ? order : (a > b) - (a < b);
}

static const char *summary_of(const struct record *record) {
    return record->findings.items[record->findings.count - 1];
}

static bool share_first_line(const struct record *a, const struct record *b) {
    if (!a->location_count || !b->location_count)
        return a->location_count == b->location_count;
    return a->locations->line == b->locations->line && strcmp(a->locations->file, b->locations->file) == 0;
}

static bool are_alike(const struct record *a, const struct record *b) {
    return a->causes == b->causes && urgency_of(a) == urgency_of(b) && share_first_line(a, b) &&
           strcmp(summary_of(a), summary_of(b)) == 0 &&
           (a->verdict != VERDICT_SKIP || strcmp(a->findings.items[0], b->findings.items[0]) == 0);
}

/* By what tells it from the other. */
static char *name_beside(const struct record *record, const struct record *other) {
    struct strings parts = {0};
    if (strcmp(record->test, other->test) != 0)
        strings_add(&parts, record->test);
    if (strcmp(record->variant, other->variant) != 0)
        strings_add(&parts, *record->variant ? record->variant : "the plain form");
    if (record->width != other->width)
        strings_adopt(&parts, format("width %d", record->width));
    if (strcmp(record->flags, other->flags) != 0)
        strings_adopt(&parts, format("flags %s", *record->flags ? record->flags : "none"));
    if (record->device != other->device)
        strings_adopt(&parts, format("%sdevice %d", parts.count ? "on " : "", record->device));
    char *name = strings_join(&parts, " ");
    strings_free(&parts);
    return name;
}

/* Names the later records that are like the first, and takes them off the list. */
static void print_followers(struct table_style style, const struct record **records, size_t count) {
    struct strings names = {0};
    size_t followers = 0;
    for (size_t i = 1; i < count; i++) {
        if (!records[i] || !are_alike(records[0], records[i]))
            continue;
        if (followers++ < MOST_NAMES)
            strings_adopt(&names, name_beside(records[i], records[0]));
        records[i] = NULL;
    }
    if (followers > MOST_NAMES)
        strings_adopt(&names, format("and %zu more (--verbose shows each)", followers - MOST_NAMES));
    char *list = strings_join(&names, "; ");
    if (followers)
        print_owned(style, INK_PLAIN, 2, 4, format("- With the same causes and conclusion: %s.", list));
    free(list);
    strings_free(&names);
}

/* Unbroken, so that a line of code stays one, and an editor finds FILE:LINE. Takes over `text`. */
static void print_line(struct table_style style, enum ink ink, char *text) {
    print_padded_owned(style, ink, 0, text);
    fputc('\n', style.stream);
}

static void print_answer(struct table_style style, const struct record *record) {
    static const enum ink inks[CONCLUSION_COUNT] = {[CONCLUSION_UNKNOWN] = INK_YELLOW,
                                                    [CONCLUSION_ROUNDING] = INK_GREEN,
                                                    [CONCLUSION_KERNEL] = INK_RED,
                                                    [CONCLUSION_DEVICE] = INK_RED,
                                                    [CONCLUSION_NO_DIFFERENCE] = INK_GREEN};
    const struct source_location *location = record->locations;
    struct text causes = {0};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (record->causes & CAUSE_BIT(cause))
            text_add(&causes, "%s%s", causes.length ? ", " : " (", cause_names[cause]);
    print_line(style, inks[record->conclusion],
               format("conclusion: %s%s%s. %s", conclusion_names[record->conclusion],
                      causes.length ? causes.data : "", causes.length ? ")" : "", summary_of(record)));
    if (record->location_count)
        print_line(style, INK_BOLD, format("%s:%d: %s", location->file, location->line, location->code));
    print_line(style, INK_BOLD, format("fix: %s", record->fix));
    free(causes.data);
}

static void print_evidence(struct table_style style, const struct results *results,
                           const struct record *record) {
    char *title = record_title(record),
         *device = device_describe(results_find_device(results, record->device));
    print_owned(style, INK_FAINT, 2, 4, format("%s, on device %d: %s", title, record->device, device));
    for (size_t i = 0; i < record->location_count; i++) {
        const struct source_location *location = &record->locations[i];
        print_owned(style, INK_PLAIN, 2, 4,
                    strcmp(location->file, record->locations->file) == 0
                        ? format("- Line %d: %s.", location->line, location->what)
                        : format("- Line %d of %s: %s.", location->line, location->file, location->what));
    }
    for (size_t i = 0; i + 1 < record->findings.count; i++)
        print_owned(style, INK_PLAIN, 2, 4, format("- %s", record->findings.items[i]));
    free(device);
    free(title);
}

/* After a failure, what passes would only distract; after one case of rounding, so would a simpler one. */
static bool adds_nothing(const struct record *record, bool any_fails, unsigned causes_shown) {
    if (urgency_of(record) == URGENCY_FAILS || urgency_of(record) == URGENCY_SKIPPED ||
        record->conclusion == CONCLUSION_KERNEL || record->conclusion == CONCLUSION_DEVICE)
        return false;
    return any_fails || (record->conclusion != CONCLUSION_UNKNOWN && (record->causes & ~causes_shown) == 0);
}

void explanations_print(struct table_style style, const struct results *results, size_t first) {
    const size_t count = results->count - first;
    const struct record **records = allocate(count, sizeof(const struct record *));
    for (size_t i = 0; i < count; i++)
        records[i] = &results->records[first + i];
    qsort(records, count, sizeof(const struct record *), compare_urgency);
    const bool any_fails = count && is_failure(records[0]->verdict);
    unsigned causes_shown = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && records[i] && !style.verbose && adds_nothing(records[i], any_fails, causes_shown)) {
            left_out++;
        } else if (records[i]) {
            print_answer(style, records[i]);
            print_evidence(style, results, records[i]);
            if (!style.verbose)
                print_followers(style, records + i, count - i);
            fputc('\n', style.stream);
            causes_shown |= records[i]->causes;
        }
    }
    if (left_out)
        print_owned(style, INK_FAINT, 0, 0,
                    format("Other cells, which %s: %zu (--verbose explains each).",
                           any_fails ? "do not fail" : "show no further cause", left_out));
    free(records);
    fflush(style.stream);
}
