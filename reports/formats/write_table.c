/* The terminal table of saved results: each file as its run printed it, then all devices side by side. */
#include "harness/base/memory.h"
#include "reports/formats/report.h"
#include "reports/terminal/diff_print.h"
#include "reports/terminal/table.h"

/* These members are one file's. */
static void print_source(struct table_style style, const struct member *members, size_t count,
                         bool name_file) {
    const char *host = members->source->results.head.run.host;
    if (name_file) {
        print_owned(style, INK_BOLD, 0, 3,
                    format("== %s%s%s", members->source->path, *host ? ", from " : "", host));
        fputc('\n', style.stream);
    }
    for (size_t m = 0; m < count; m++)
        member_print_table(style, &members[m]);
}

/* Returns those that it shows. In the summary, devices of several files are numbered afresh. */
static struct member *print_members(struct table_style style, const struct report *report,
                                    size_t *shown_count) {
    const bool several = report->collection.source_count > 1;
    struct member *shown = NULL;
    size_t count = 0;
    for (size_t m = 0; m < report->collection.count; m++)
        if (report_shows(report, m))
            APPEND(shown, count, report->collection.members[m]);
    for (size_t first = 0, end = 0; first < count; first = end) {
        for (; end < count && shown[end].source == shown[first].source; end++)
            shown[end].id = several ? (int)end : shown[end].id;
        print_source(style, shown + first, end - first, several);
    }
    members_print_summary(style, shown, count, several);
    members_print_failures(style, shown, count);
    *shown_count = count;
    return shown;
}

static void print_findings(struct table_style style, const struct report *report) {
    for (size_t i = 0; i < report->fleets.finding_count; i++) {
        const struct fleet_finding *finding = &report->fleets.findings[i];
        fputs(finding->is_headline ? "\n" : "", style.stream);
        if (finding->is_headline)
            print_wrapped(style, INK_BOLD, 0, 2, finding->text);
        else
            print_wrapped(style, finding->alarming ? INK_RED : INK_PLAIN, 2, 4, finding->text);
        for (size_t e = 0; e < finding->examples.count; e++)
            print_wrapped(style, INK_PLAIN, 6, 8, finding->examples.items[e]);
    }
}

static void write_table(const struct report *report, FILE *stream) {
    struct table_style style = table_style_for(stream, report->verbose);
    size_t count;
    struct member *shown = print_members(style, report, &count);
    const size_t hidden = report->collection.count - count;
    members_print_verdicts(style, shown, count);
    free(shown);
    if (hidden)
        print_owned(
            style, INK_FAINT, 0, 2,
            format("Left out: %zu with the same bits as a device above; --verbose shows each.", hidden));
    print_findings(style, report);
    fputs(report->warnings.count ? "\n" : "", stream);
    for (size_t i = 0; i < report->warnings.count; i++)
        print_wrapped(style, INK_YELLOW, 0, 2, report->warnings.items[i]);
    if (report->old.path) {
        fputc('\n', stream);
        diff_print(style, &report->diff);
        diff_print_conclusion(style, &report->diff);
    }
}

static const struct report_format table_format = {
    .name = "table",
    .extension = ".txt",
    .help = "what run prints, for each file; then all devices side by side",
    .write = write_table,
};
REGISTER_FORMAT(table_format)
