/* The failures in the Markdown report: for each device, one item for all tests that fail in the same way. */
#include <ctype.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/excerpt.h"
#include "reports/formats/escape.h"
#include "reports/formats/markdown.h"

enum { MOST_NAMES = 30, MOST_LOG_LINES = 3 };

struct fault {
    const struct record *sample; /* the plainest failing cell of the first test */
    size_t cells;
    struct strings others; /* tests */
};

/* The same for one family, verdict, mark and words, whatever the numbers. */
static char *kind_of(const struct record *record) {
    struct text kind = {0};
    text_add(&kind, "%.*s %d %d ", (int)strcspn(record->test, "/"), record->test, (int)record->verdict,
             (int)record->mark);
    struct strings words = strings_split(*record->reason ? record->reason : record->test, " ");
    for (size_t i = 0; i < words.count; i++)
        if (!*record->reason || !isdigit((unsigned char)words.items[i][0]))
            text_add(&kind, "%s ", words.items[i]);
    strings_free(&words);
    return text_take(&kind);
}

/* What a baseline does not excuse comes first; then the fewest flags, and the least width. */
static bool is_better_sample(const struct record *a, const struct record *b) {
    if (is_regression(a->mark) != is_regression(b->mark))
        return is_regression(a->mark);
    return strlen(a->flags) != strlen(b->flags) ? strlen(a->flags) < strlen(b->flags) : a->width < b->width;
}

static struct fault fault_in(const struct record *records, size_t count) {
    struct fault fault = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_failure(records[i].verdict))
            continue;
        fault.cells++;
        if (!fault.sample || is_better_sample(&records[i], fault.sample))
            fault.sample = &records[i];
    }
    return fault;
}

static struct fault *find_faults(const struct member *member, bool each_test, size_t *count) {
    struct fault *faults = NULL;
    json_t *places = json_object();
    for (size_t first = 0, end; first < member->count; first = end) {
        end = member_test_end(member, first);
        struct fault fault = fault_in(member->records + first, end - first);
        if (!fault.sample)
            continue;
        char *kind = kind_of(fault.sample);
        if (faults && !each_test && json_object_get(places, kind)) {
            struct fault *like = &faults[get_integer(places, kind)];
            like->cells += fault.cells;
            strings_add(&like->others, fault.sample->test);
        } else {
            json_object_set_new_nocheck(places, kind, json_integer((json_int_t)*count));
            APPEND(faults, *count, fault);
        }
        free(kind);
    }
    json_decref(places);
    return faults;
}

static void print_log(const struct sheet *sheet, const struct record *record) {
    json_t *log = record_field(record, "build_log");
    struct strings lines = strings_split(json_is_string(log) ? json_string_value(log) : "", "\r\n");
    for (size_t i = 0; i < lines.count && (i < MOST_LOG_LINES || sheet->report->verbose); i++)
        markdown_between(sheet, "  - log: ", lines.items[i], "\n");
    strings_free(&lines);
    json_decref(log);
}

static void print_fault(const struct sheet *sheet, const struct member *member, const struct fault *fault) {
    const struct record *record = fault->sample;
    char *title = record_title(record), *worst = excerpt_worst_text(record);
    char *command = excerpt_command(&member->source->results, record);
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
    if (fault->cells > 1)
        fprintf(sheet->stream, "  - %zu cells fail%s", fault->cells,
                fault->others.count ? ", here and alike in " : "");
    for (size_t i = 0; i < smaller(fault->others.count, MOST_NAMES); i++)
        markdown_between(sheet, i ? ", " : "", fault->others.items[i], "");
    if (fault->others.count > MOST_NAMES)
        fprintf(sheet->stream, " and %zu more", fault->others.count - MOST_NAMES);
    fputs(fault->cells > 1 ? "\n" : "", sheet->stream);
    free(command);
    free(worst);
    free(title);
}

void markdown_print_failures(const struct sheet *sheet) {
    bool any = false;
    fputs("\n## Failures\n", sheet->stream);
    for (size_t m = 0; m < sheet->count; m++) {
        size_t count = 0;
        struct fault *faults = find_faults(sheet->members[m], sheet->report->verbose, &count);
        if (count)
            markdown_between(sheet, "\n### ", sheet->members[m]->label, "\n\n");
        for (size_t i = 0; i < count; i++) {
            print_fault(sheet, sheet->members[m], &faults[i]);
            strings_free(&faults[i].others);
        }
        any |= count > 0;
        free(faults);
    }
    fputs(any ? "" : "\nNo cell fails.\n", sheet->stream);
}
