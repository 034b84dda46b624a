#include "reports/terminal/explanations.h"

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

static int compare_urgency(const void *first, const void *second) {
    const struct record *a = *(const struct record *const *)first, *b = *(const struct record *const *)second;
    int order = (int)urgency_of(a) - (int)urgency_of(b);
    order = order ? order : strverscmp(a->variant, b->variant);
    return order ? order : a->width - b->width;
}

static const char *summary_of(const struct record *record) {
    return record->findings.items[record->findings.count - 1];
}

static bool are_alike(const struct record *a, const struct record *b) {
    return a->causes == b->causes && urgency_of(a) == urgency_of(b) &&
           strcmp(summary_of(a), summary_of(b)) == 0 &&
           (a->verdict != VERDICT_SKIP || strcmp(a->findings.items[0], b->findings.items[0]) == 0);
}

static char *name_of(const struct record *record) {
    if (record->width > 1)
        return format("%s%swidth %d", record->variant, *record->variant ? " " : "", record->width);
    return duplicate(*record->variant ? record->variant : "the plain form");
}

/* Names the later records that are like the first, and takes them off the list. */
static void print_followers(struct table_style style, const struct record **records, size_t count) {
    struct strings names = {0};
    size_t followers = 0;
    for (size_t i = 1; i < count; i++) {
        if (!records[i] || !are_alike(records[0], records[i]))
            continue;
        if (followers++ < MOST_NAMES)
            strings_adopt(&names, name_of(records[i]));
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

static void print_findings(struct table_style style, const struct results *results,
                           const struct record *record) {
    char *device = device_describe(results_find_device(results, record->device));
    print_owned(style, INK_BOLD, 0, 2, record_title(record));
    print_owned(style, INK_FAINT, 0, 2, format("on device %d: %s", record->device, device));
    for (size_t i = 0; i + 1 < record->findings.count; i++)
        print_owned(style, INK_PLAIN, 2, 4, format("- %s", record->findings.items[i]));
    free(device);
}

static void print_conclusion(struct table_style style, const struct record *record) {
    struct text causes = {0};
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (record->causes & CAUSE_BIT(cause))
            text_add(&causes, "%s%s", causes.length ? ", " : "", cause_names[cause]);
    print_owned(style, INK_BOLD, 2, 14, format("causes:     %s", causes.length ? causes.data : "none"));
    free(causes.data);
    const enum ink ink = record->conclusion == CONCLUSION_ROUNDING  ? INK_GREEN
                         : record->conclusion == CONCLUSION_UNKNOWN ? INK_YELLOW
                                                                    : INK_RED;
    print_owned(style, ink, 2, 14,
                format("conclusion: %s. %s", conclusion_names[record->conclusion], summary_of(record)));
    fputc('\n', style.stream);
}

/* After a failure, what passes would only distract; after one case of rounding, so would a simpler one. */
static bool adds_nothing(const struct record *record, bool any_fails, unsigned causes_shown) {
    if (urgency_of(record) == URGENCY_FAILS || urgency_of(record) == URGENCY_SKIPPED)
        return false;
    return any_fails || (record->conclusion == CONCLUSION_ROUNDING && (record->causes & ~causes_shown) == 0);
}

static void print_group(struct table_style style, const struct results *results, const struct record *group,
                        size_t count) {
    const struct record **records = allocate(count, sizeof(const struct record *));
    for (size_t i = 0; i < count; i++)
        records[i] = &group[i];
    qsort(records, count, sizeof(const struct record *), compare_urgency);
    const bool any_fails = is_failure(records[0]->verdict);
    unsigned causes_shown = 0;
    size_t left_out = 0;
    for (size_t i = 0; i < count; i++) {
        if (i > 0 && records[i] && !style.verbose && adds_nothing(records[i], any_fails, causes_shown)) {
            left_out++;
        } else if (records[i]) {
            print_findings(style, results, records[i]);
            if (!style.verbose)
                print_followers(style, records + i, count - i);
            print_conclusion(style, records[i]);
            causes_shown |= records[i]->causes;
        }
    }
    if (left_out) {
        print_owned(style, INK_FAINT, 0, 0,
                    format("Other variants and widths, which %s: %zu (--verbose explains each).",
                           any_fails ? "do not fail" : "show no further cause", left_out));
        fputc('\n', style.stream);
    }
    free(records);
}

void explanations_print(struct table_style style, const struct results *results, size_t first) {
    const struct record *records = results->records;
    for (size_t end = first; first < results->count; first = end) {
        while (end < results->count && records[end].device == records[first].device &&
               strcmp(records[end].test, records[first].test) == 0 &&
               strcmp(records[end].flags, records[first].flags) == 0)
            end++;
        print_group(style, results, records + first, end - first);
    }
    fflush(style.stream);
}
