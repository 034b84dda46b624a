/* Markdown: the devices side by side, short enough for a page of documentation or a pull request. */
#include <inttypes.h>

#include "harness/base/memory.h"
#include "reports/formats/escape.h"
#include "reports/formats/markdown.h"

void markdown_between(const struct sheet *sheet, const char *before, const char *text, const char *after) {
    fputs(before, sheet->stream);
    print_markdown(sheet->stream, text);
    fputs(after, sheet->stream);
}

void markdown_cell(const struct sheet *sheet, const char *text, bool strong) {
    markdown_between(sheet, strong ? "| **" : "| ", text, strong ? "** " : " ");
}

void markdown_head(const struct sheet *sheet, const char *corner) {
    fprintf(sheet->stream, "\n| %s ", corner);
    for (size_t m = 0; m < sheet->count; m++)
        markdown_cell(sheet, sheet->members[m]->label, false);
    fputs("|\n|---", sheet->stream);
    for (size_t m = 0; m < sheet->count; m++)
        fputs("|---", sheet->stream);
    fputs("|\n", sheet->stream);
}

static char *run_text(const struct run *run) {
    struct text text = {0};
    text_add(&text, "%s", depth_names[run->settings.depth]);
    if (run->settings.inputs)
        text_add(&text, ", %" PRIu64 " inputs", run->settings.inputs);
    text_add(&text, ", seed %" PRIu64 "%s", run->settings.seed, run->complete ? "" : ", incomplete");
    return text_take(&text);
}

static void print_identities(const struct sheet *sheet) {
    static const char *const rows[] = {"device", "platform", "driver", "run"};
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        markdown_cell(sheet, rows[r], false);
        for (size_t m = 0; m < sheet->count; m++) {
            const struct device *device = sheet->members[m]->device;
            char *run = run_text(&sheet->members[m]->source->results.head.run);
            markdown_cell(sheet, (const char *[]){device->name, device->platform, device->driver, run}[r],
                          false);
            free(run);
        }
        fputs("|\n", sheet->stream);
    }
}

static void print_counts(const struct sheet *sheet, enum verdict verdict) {
    size_t total = 0;
    for (size_t m = 0; m < sheet->count; m++)
        total += sheet->members[m]->verdicts[verdict];
    if (!total && verdict != VERDICT_PASS && verdict != VERDICT_FAIL)
        return;
    fprintf(sheet->stream, "| cells: %s ", verdict_names[verdict]);
    for (size_t m = 0; m < sheet->count; m++) {
        size_t count = sheet->members[m]->verdicts[verdict];
        const char *weight = count && is_failure(verdict) ? "**" : "";
        fprintf(sheet->stream, "| %s%zu%s ", weight, count, weight);
    }
    fputs("|\n", sheet->stream);
}

static void print_summary(const struct sheet *sheet) {
    fputs("\n## Summary\n", sheet->stream);
    markdown_head(sheet, "");
    print_identities(sheet);
    for (enum verdict verdict = VERDICT_PASS; verdict < VERDICT_COUNT; verdict++)
        print_counts(sheet, verdict);
    print_counts(sheet, VERDICT_SKIP);
    if (sheet->count < sheet->report->collection.count)
        fprintf(sheet->stream, "\nLeft out: %zu with the same bits as a device above.\n",
                sheet->report->collection.count - sheet->count);
}

static void print_findings(const struct sheet *sheet) {
    const struct report *report = sheet->report;
    fputs(report->fleets.finding_count ? "\n## Fleets\n" : "", sheet->stream);
    for (size_t i = 0; i < report->fleets.finding_count; i++) {
        const struct fleet_finding *finding = &report->fleets.findings[i];
        if (!finding->examples)
            markdown_between(sheet, "\n", finding->text, "\n\n");
        else
            markdown_between(sheet, finding->alarming ? "- **" : "- ", finding->text,
                             finding->alarming ? "**\n" : "\n");
        for (size_t e = 0; finding->examples && e < finding->examples->count; e++)
            markdown_between(sheet, "  - ", finding->examples->items[e], "\n");
    }
}

/* Changes of one pair and one kind. */
static void print_changes(const struct sheet *sheet, const struct change *changes, size_t count) {
    enum { MOST_CHANGES = 20 };
    size_t shown = sheet->report->verbose ? count : smaller(count, MOST_CHANGES);
    fprintf(sheet->stream, "\n**%s: %zu**\n\n", change_names[changes->kind].heading, count);
    for (size_t i = 0; i < shown; i++) {
        const struct record *record = change_cell(&changes[i]);
        char *title = record ? record_title(record) : duplicate(""), *words = change_text(&changes[i]);
        markdown_between(sheet, "- ", title, *title && *words ? ": " : "");
        markdown_between(sheet, "", words, "\n");
        free(title);
        free(words);
    }
    if (shown < count)
        fprintf(sheet->stream, "- and %zu more\n", count - shown);
}

static void print_diff(const struct sheet *sheet) {
    const struct diff *diff = &sheet->report->diff;
    char *verdict = report_diff_verdict(sheet->report);
    markdown_between(sheet, "\n## Changes\n\n**", verdict, "**\n");
    free(verdict);
    for (size_t i = 0; i < diff->notes.count; i++)
        markdown_between(sheet, "\n", diff->notes.items[i], "\n");
    for (size_t first = 0, end = 0; first < diff->count; first = end) {
        const struct change *change = &diff->changes[first];
        while (end < diff->count && diff->changes[end].pair == change->pair &&
               diff->changes[end].kind == change->kind)
            end++;
        if (first == 0 || change[-1].pair != change->pair) {
            char *title = report_pair_title(&diff->pairs[change->pair]);
            markdown_between(sheet, "\n### ", title, "\n");
            free(title);
        }
        print_changes(sheet, change, end - first);
    }
}

static void write_markdown(const struct report *report, FILE *stream) {
    struct sheet sheet = {.stream = stream, .report = report};
    sheet.members = allocate(report->collection.count, sizeof(const struct member *));
    for (size_t m = 0; m < report->collection.count; m++)
        if (report_shows(report, m))
            sheet.members[sheet.count++] = &report->collection.members[m];
    fputs("# clgauge results\n", stream);
    for (size_t i = 0; i < report->warnings.count; i++)
        markdown_between(&sheet, "\n> ", report->warnings.items[i], "\n");
    print_summary(&sheet);
    if (report->old.path)
        print_diff(&sheet);
    print_findings(&sheet);
    markdown_print_measurements(&sheet);
    markdown_print_failures(&sheet);
    free(sheet.members);
}

static const struct report_format markdown_format = {
    .name = "markdown",
    .extension = ".md",
    .help = "the devices side by side, for documentation or a pull request",
    .write = write_markdown,
};
REGISTER_FORMAT(markdown_format)
