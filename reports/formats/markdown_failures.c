/* The failures in the Markdown report: for each device, one item for all tests that fail in the same way. */
#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/failing.h"
#include "reports/faults/rerun.h"
#include "reports/formats/escape.h"
#include "reports/formats/markdown.h"

enum { MOST_NAMES = 30, MOST_LOG_LINES = 3 };

static void print_log(const struct sheet *sheet, const struct record *record) {
    struct strings lines = strings_split(record->build_log, "\r\n");
    for (size_t i = 0; i < lines.count && (i < MOST_LOG_LINES || sheet->report->verbose); i++)
        markdown_between(sheet, "  - log: ", lines.items[i], "\n");
    strings_free(&lines);
}

static void print_fault(const struct sheet *sheet, const struct member *member, const struct record *record) {
    char *title = record_title(record), *worst = worst_text(record);
    char *command = rerun_command(&member->source->results, record);
    markdown_between(sheet, "- **", title, "**: ");
    if (record->mark != MARK_NONE)
        fprintf(sheet->stream, "(%s) ", mark_names[record->mark]);
    if (record->verdict != VERDICT_FAIL || !*record->reason)
        fprintf(sheet->stream, "%s%s", verdict_names[record->verdict], *record->reason ? ": " : "");
    markdown_between(sheet, "", record->reason, "\n");
    if (*worst)
        markdown_between(sheet, "  - ", worst, "\n");
    print_log(sheet, record);
    fputs("  - ", sheet->stream);
    print_markdown_code(sheet->stream, command);
    fputc('\n', sheet->stream);
    free(command);
    free(worst);
    free(title);
}

/* How many cells fail as the test at `model` does, and in which other tests. */
static void print_extent(const struct sheet *sheet, const struct failing_test *tests, size_t count,
                         size_t model) {
    struct text names = {0};
    size_t cells = tests[model].failing, others = 0;
    for (size_t i = model + 1; i < count && !sheet->report->verbose; i++) {
        if (tests[i].model != model)
            continue;
        cells += tests[i].failing;
        if (others++ < MOST_NAMES)
            text_add(&names, "%s%s", others > 1 ? ", " : ", here and alike in ", tests[i].sample->test);
    }
    if (others > MOST_NAMES)
        text_add(&names, " and %zu more", others - MOST_NAMES);
    if (cells > 1) {
        fprintf(sheet->stream, "  - %zu cells fail", cells);
        markdown_between(sheet, "", others ? names.data : "", "\n");
    }
    free(names.data);
}

void markdown_print_failures(const struct sheet *sheet) {
    bool any = false;
    fputs("\n## Failures\n", sheet->stream);
    for (size_t m = 0; m < sheet->count; m++) {
        size_t count;
        struct failing_test *tests = failing_tests(sheet->members[m], false, &count);
        if (count)
            markdown_between(sheet, "\n### ", sheet->members[m]->label, "\n\n");
        for (size_t i = 0; i < count; i++) {
            if (tests[i].model != i && !sheet->report->verbose)
                continue;
            print_fault(sheet, sheet->members[m], tests[i].sample);
            print_extent(sheet, tests, count, i);
        }
        any |= count > 0;
        free(tests);
    }
    fputs(any ? "" : "\nNo cell fails.\n", sheet->stream);
}
