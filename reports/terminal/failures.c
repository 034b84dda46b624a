/* The failures below the table: input, got and want, and the command that reruns each. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/rerun.h"
#include "reports/terminal/table.h"

/* Past this many failing tests on a device, one stands for the others of its family with the same reason. */
enum { ALL_IN_FULL_UP_TO = 40 };

/* One failing test of one device. */
struct failure {
    const struct record *first; /* the plainest failing cell */
    size_t cells, failing;
    bool printed;
};

/* Hexadecimal as recorded, and decimal beside it. */
static void print_value(struct table_style style, const char *label, const char *value, int digits) {
    if (!value || !*value)
        return;
    char *end;
    long double number = strtold(value, &end);
    if (!*end && strstr(value, "0x"))
        print_owned(style, INK_PLAIN, 4, 11, format("%-6s %-27s %.*Lg", label, value, digits, number));
    else
        print_owned(style, INK_PLAIN, 4, 11, format("%-6s %s", label, value));
}

static void print_worst(struct table_style style, const struct record *record, const json_t *worst) {
    int digits = ends_with(record->test, "/f32") || ends_with(record->test, "/f16") ? 9 : 17;
    const json_t *arguments = json_object_get(worst, "args");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        print_value(style, i ? "" : "input", json_string_value(json_array_get(arguments, i)), digits);
    print_value(style, "got", get_string(worst, "got"), digits);
    print_value(style, "want", get_string(worst, "want"), digits + 2);
    print_value(style, "at", get_string(worst, "where"), digits);
}

static void print_rerun(struct table_style style, const struct results *results,
                        const struct record *record) {
    struct strings words = rerun_words(results, record);
    fputs("    rerun ", style.stream);
    for (size_t i = 0, column = 10; i < words.count; i++) {
        size_t length = 1 + (size_t)text_columns(words.items[i]);
        if (i > 0 && column + length > PAGE_WIDTH - 2)
            column = (size_t)fprintf(style.stream, " \\\n%12s", "") - 3;
        fputc(' ', style.stream);
        print_padded(style, INK_PLAIN, 0, words.items[i]);
        column += length;
    }
    fputc('\n', style.stream);
    strings_free(&words);
}

static void print_log(struct table_style style, const char *log) {
    enum { MOST_LINES = 12 };
    struct strings lines = strings_split(log, "\r\n");
    for (size_t i = 0; i < lines.count && (i < MOST_LINES || style.verbose); i++)
        print_owned(style, INK_FAINT, 4, 6, format("| %s", lines.items[i]));
    strings_free(&lines);
}

static void print_failure(struct table_style style, const struct results *results,
                          const struct failure *failure) {
    const struct record *record = failure->first;
    struct text heading = {0};
    char *title = record_title(record);
    text_add(&heading, "%s%s%s", mark_names[record->mark], record->mark ? ": " : "", title);
    free(title);
    if (failure->failing > 1)
        text_add(&heading, " (%zu of its %zu cells fail)", failure->failing, failure->cells);
    print_owned(style, INK_RED, 2, 4, text_take(&heading));
    print_owned(style, INK_PLAIN, 4, 4, format("%s: %s", verdict_names[record->verdict], record->reason));
    json_t *json = record_json(record);
    print_worst(style, record, json_object_get(json, "worst"));
    print_log(style, get_string(json, "build_log"));
    json_decref(json);
    print_rerun(style, results, record);
}

/* The same family, verdict and words, whatever the numbers. */
static bool are_alike(const struct record *a, const struct record *b) {
    static const char numeric[] = "0123456789.e+";
    if (a->verdict != b->verdict || a->mark != b->mark ||
        strncmp(a->test, b->test, strcspn(a->test, "/") + 1) != 0)
        return false;
    for (const char *x = a->reason, *y = b->reason;; x++, y++) {
        x += strspn(x, numeric);
        y += strspn(y, numeric);
        if (*x != *y || !*x)
            return *x == *y;
    }
}

static void print_alike(struct table_style style, struct failure *failures, size_t count, size_t model) {
    enum { MOST_NAMES = 24 };
    struct strings names = {0};
    size_t alike = 0;
    for (size_t i = model + 1; i < count; i++) {
        if (!failures[i].printed && are_alike(failures[model].first, failures[i].first)) {
            failures[i].printed = true;
            const char *test = failures[i].first->test;
            if (alike++ < MOST_NAMES)
                strings_add(&names, strchr(test, '/') ? strchr(test, '/') + 1 : test);
        }
    }
    char *list = strings_join(&names, " ");
    if (alike)
        print_owned(style, INK_PLAIN, 4, 11,
                    format("alike  %zu more (--verbose shows each): %s%s", alike, list,
                           alike > MOST_NAMES ? " ..." : ""));
    free(list);
    strings_free(&names);
}

/* Under a baseline, what is new or worse comes before what is plain. */
static bool is_plainer(const struct record *a, const struct record *b) {
    if (is_regression(a->mark) != is_regression(b->mark))
        return is_regression(a->mark);
    if (strlen(a->flags) != strlen(b->flags))
        return strlen(a->flags) < strlen(b->flags);
    return a->width < b->width;
}

static struct failure *collect(const struct results *results, int device, bool each_cell, size_t *count) {
    struct failure *failures = NULL;
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        struct failure failure = {0};
        const struct record *start = &results->records[first];
        for (; end < results->count && (!each_cell || end == first); end++) {
            const struct record *record = &results->records[end];
            if (record->device != start->device || strcmp(record->test, start->test) != 0)
                break;
            failure.cells += record->verdict != VERDICT_SKIP;
            failure.failing += is_failure(record->verdict);
            if (is_failure(record->verdict) && (!failure.first || is_plainer(record, failure.first)))
                failure.first = record;
        }
        if (failure.first && start->device == device)
            APPEND(failures, *count, failure);
    }
    return failures;
}

/* Failures that a baseline expects are only named. */
static void print_expected(struct table_style style, struct failure *failures, size_t count, enum mark mark) {
    struct text names = {0};
    for (size_t i = 0; i < count; i++) {
        if (failures[i].first->mark == mark) {
            failures[i].printed = true;
            text_add(&names, " %s", failures[i].first->test);
        }
    }
    if (names.length) {
        print_owned(style, INK_PLAIN, 2, 4,
                    format("%s (--verbose shows each):%s", mark_names[mark], names.data));
        fputc('\n', style.stream);
    }
    free(names.data);
}

void table_print_failures(struct table_style style, const struct results *results) {
    for (size_t d = 0; d < json_array_size(results->devices); d++) {
        const json_t *device = json_array_get(results->devices, d);
        size_t count = 0;
        int id = (int)get_integer(device, "id");
        struct failure *failures = collect(results, id, style.verbose, &count);
        if (count)
            print_owned(style, INK_BOLD, 0, 2,
                        format("Failures on device %d: %s", id, get_string(device, "name")));
        for (enum mark mark = MARK_KNOWN; mark <= MARK_FLAKY && !style.verbose; mark++)
            print_expected(style, failures, count, mark);
        for (size_t i = 0; i < count; i++) {
            if (failures[i].printed)
                continue;
            print_failure(style, results, &failures[i]);
            if (!style.verbose &&
                (count > ALL_IN_FULL_UP_TO || failures[i].first->verdict == VERDICT_BUILD_ERROR))
                print_alike(style, failures, count, i);
            fputc('\n', style.stream);
        }
        free(failures);
    }
}
