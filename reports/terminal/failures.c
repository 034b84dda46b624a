/* The failures below the table: input, got and want, and the command that reruns each. */
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/failing.h"
#include "reports/faults/rerun.h"
#include "reports/terminal/table.h"

/* Past this many failing tests on a device, one stands for the others of its family with the same reason. */
enum { ALL_IN_FULL_UP_TO = 40 };

/* Hexadecimal as recorded, and decimal beside it. */
static void print_value(struct table_style style, const char *label, const char *value, int digits) {
    if (!*value)
        return;
    char *end;
    long double number = strtold(value, &end);
    if (!*end && strstr(value, "0x"))
        print_owned(style, INK_PLAIN, 4, 11, format("%-6s %-27s %.*Lg", label, value, digits, number));
    else
        print_owned(style, INK_PLAIN, 4, 11, format("%-6s %s", label, value));
}

static void print_worst(struct table_style style, const struct record *record) {
    const struct worst *worst = record->worst;
    int digits = ends_with(record->test, "/f32") || ends_with(record->test, "/f16") ? 9 : 17;
    for (size_t i = 0; i < worst->args.count; i++)
        print_value(style, i ? "" : "input", worst->args.items[i], digits);
    print_value(style, "got", worst->got, digits);
    print_value(style, "want", worst->want, digits + 2);
    print_value(style, "at", worst->where, digits);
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
                          const struct failing_test *failure) {
    const struct record *record = failure->sample;
    struct text heading = {0};
    char *title = record_title(record);
    text_add(&heading, "%s%s%s", mark_names[record->mark], record->mark ? ": " : "", title);
    free(title);
    if (failure->failing > 1)
        text_add(&heading, " (%zu of its %zu cells fail)", failure->failing, failure->cells);
    print_owned(style, INK_RED, 2, 4, text_take(&heading));
    print_owned(style, INK_PLAIN, 4, 4, format("%s: %s", verdict_names[record->verdict], record->reason));
    if (record->worst)
        print_worst(style, record);
    print_log(style, record->build_log);
    print_rerun(style, results, record);
}

static void print_alike(struct table_style style, const struct failing_test *tests, size_t count,
                        size_t model) {
    enum { MOST_NAMES = 24 };
    struct text names = {0};
    size_t alike = 0;
    for (size_t i = model + 1; i < count; i++) {
        const char *test = tests[i].sample->test;
        if (tests[i].model == model && alike++ < MOST_NAMES)
            text_add(&names, " %s", strchr(test, '/') ? strchr(test, '/') + 1 : test);
    }
    if (alike)
        print_owned(style, INK_PLAIN, 4, 11,
                    format("alike  %zu more (--verbose shows each):%s%s", alike, names.data,
                           alike > MOST_NAMES ? " ..." : ""));
    free(names.data);
}

/* Failures that a baseline expects are only named. */
static void print_expected(struct table_style style, const struct failing_test *tests, size_t count,
                           enum mark mark) {
    struct text names = {0};
    for (size_t i = 0; i < count; i++)
        if (tests[i].sample->mark == mark)
            text_add(&names, " %s", tests[i].sample->test);
    if (names.length) {
        print_owned(style, INK_PLAIN, 2, 4,
                    format("%s (--verbose shows each):%s", mark_names[mark], names.data));
        fputc('\n', style.stream);
    }
    free(names.data);
}

void member_print_failures(struct table_style style, const struct member *member) {
    size_t count;
    struct failing_test *tests = failing_tests(member, style.verbose, &count);
    if (count)
        print_owned(style, INK_BOLD, 0, 2,
                    format("Failures on device %d: %s", member->device->id, member->device->name));
    for (enum mark mark = MARK_KNOWN; mark <= MARK_FLAKY && !style.verbose; mark++)
        print_expected(style, tests, count, mark);
    for (size_t i = 0; i < count; i++) {
        const struct record *sample = tests[i].sample;
        const bool expected = !style.verbose && (sample->mark == MARK_KNOWN || sample->mark == MARK_FLAKY);
        const bool grouped = count > ALL_IN_FULL_UP_TO || sample->verdict == VERDICT_BUILD_ERROR;
        if (expected || (grouped && tests[i].model != i))
            continue;
        print_failure(style, &member->source->results, &tests[i]);
        if (grouped && !style.verbose)
            print_alike(style, tests, count, i);
        fputc('\n', style.stream);
    }
    free(tests);
}

void table_print_failures(struct table_style style, const struct results *results) {
    const struct results_file source = {.results = *results};
    for (size_t d = 0; d < results->head.device_count; d++) {
        const struct member member = member_of(&source, &results->head.devices[d]);
        member_print_failures(style, &member);
    }
}
