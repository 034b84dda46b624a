/* Markdown: the devices side by side, short enough for a page of documentation or a pull request. */
#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/fault_changes.h"
#include "reports/faults/entry.h"
#include "reports/faults/faults.h"
#include "reports/faults/rerun.h"
#include "reports/faults/wording.h"
#include "reports/formats/escape.h"
#include "reports/formats/report.h"

/* The devices that get a column: all but those with the same bits as an earlier one. */
struct sheet {
    FILE *stream;
    const struct report *report;
    const struct member **members;
    size_t count;
};

/* Markup around text. */
static void print_between(const struct sheet *sheet, const char *before, const char *text,
                          const char *after) {
    fputs(before, sheet->stream);
    print_markdown(sheet->stream, text);
    fputs(after, sheet->stream);
}

static void print_cell(const struct sheet *sheet, const char *text, bool strong) {
    print_between(sheet, strong ? "| **" : "| ", text, strong ? "** " : " ");
}

/* A table's heading: `corner`, then the devices. */
static void print_head(const struct sheet *sheet, const char *corner) {
    fprintf(sheet->stream, "\n| %s ", corner);
    for (size_t m = 0; m < sheet->count; m++)
        print_cell(sheet, sheet->members[m]->label, false);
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
    if (run->settings.search != NO_INDEX)
        text_add(&text, ", --search %" PRId64, run->settings.search);
    text_add(&text, ", seed %" PRIu64 "%s", run->settings.seed, run->complete ? "" : ", incomplete");
    return text_take(&text);
}

static void print_identities(const struct sheet *sheet) {
    static const char *const rows[] = {"device", "platform", "driver", "run"};
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        print_cell(sheet, rows[r], false);
        for (size_t m = 0; m < sheet->count; m++) {
            const struct device *device = sheet->members[m]->device;
            char *run = run_text(&sheet->members[m]->source->results.head.run);
            print_cell(sheet, (const char *[]){device->name, device->platform, device->driver, run}[r],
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
    print_head(sheet, "");
    print_cell(sheet, "verdict", false);
    for (size_t m = 0; m < sheet->count; m++) {
        char *verdict = member_verdict(sheet->members[m]);
        print_cell(sheet, verdict, sheet->members[m]->failures > 0);
        free(verdict);
    }
    fputs("|\n", sheet->stream);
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
        if (finding->is_headline)
            print_between(sheet, "\n", finding->text, "\n\n");
        else
            print_between(sheet, finding->alarming ? "- **" : "- ", finding->text,
                          finding->alarming ? "**\n" : "\n");
        for (size_t e = 0; e < finding->examples.count; e++)
            print_between(sheet, "  - ", finding->examples.items[e], "\n");
    }
}

/* Changes of one pair and one kind, but for those that a fault stands for. */
static void print_changes(const struct sheet *sheet, const struct change *changes, const bool *told,
                          size_t count) {
    const size_t most = sheet->report->verbose ? SIZE_MAX : 20;
    size_t untold = 0, shown = 0;
    for (size_t i = 0; i < count; i++)
        untold += !told[i];
    if (untold)
        fprintf(sheet->stream, "\n**%s: %zu**\n\n", change_names[changes->kind].heading, untold);
    for (size_t i = 0; i < count && shown < most; i++) {
        if (told[i])
            continue;
        const struct record *record = change_cell(&changes[i]);
        char *title = record ? record_title(record) : duplicate(""), *words = change_text(&changes[i]);
        print_between(sheet, "- ", title, *title && *words ? ": " : "");
        print_between(sheet, "", words, "\n");
        free(title);
        free(words);
        shown++;
    }
    if (shown < untold)
        fprintf(sheet->stream, "- and %zu more\n", untold - shown);
}

static void print_fault_changes(const struct sheet *sheet, const struct fault_changes *faults, size_t pair) {
    for (size_t i = 0; i < faults->count; i++) {
        const struct fault_change *change = &faults->items[i];
        if (change->pair != pair)
            continue;
        if (i == 0 || change[-1].pair != pair || change[-1].fate != change->fate)
            fprintf(sheet->stream, "\n**%s**\n\n", fate_names[change->fate].heading);
        char *words = fault_change_text(change);
        print_between(sheet, "- ", change->fault->title, ": ");
        print_between(sheet, "", words, "\n");
        free(words);
    }
}

static void print_diff(const struct sheet *sheet) {
    const struct diff *diff = &sheet->report->diff;
    struct fault_changes faults = fault_changes_of(diff);
    char *verdict = diff_verdict(diff);
    print_between(sheet, "\n## Changes since ", sheet->report->old.path, "\n");
    print_between(sheet, "\n**", verdict, "**\n");
    free(verdict);
    for (size_t i = 0; i < diff->notes.count; i++)
        print_between(sheet, "\n", diff->notes.items[i], "\n");
    for (size_t first = 0, end = 0; first < diff->count; first = end) {
        const struct change *change = &diff->changes[first];
        while (end < diff->count && diff->changes[end].pair == change->pair &&
               diff->changes[end].kind == change->kind)
            end++;
        if (first == 0 || change[-1].pair != change->pair) {
            char *title = report_pair_title(&diff->pairs[change->pair]);
            print_between(sheet, "\n### ", title, "\n");
            free(title);
            print_fault_changes(sheet, &faults, change->pair);
        }
        print_changes(sheet, change, faults.told + first, end - first);
    }
    fault_changes_free(&faults);
}

/* The tests outside math/ and probe/ get a table if they are no more than this. */
enum { MOST_OTHER_TESTS = 60 };

/* A row of a table: the cells of a test under one flag set. */
struct sheet_row {
    const char *test, *flags_key;
};

static int compare_rows(const void *first, const void *second) {
    const struct sheet_row *a = first, *b = second;
    int order = strverscmp(a->test, b->test);
    return order ? order : strcmp(a->flags_key, b->flags_key);
}

/* Sorted, and each once. `wanted` sees every record that ran. */
static struct sheet_row *choose_rows(const struct sheet *sheet, bool (*wanted)(const struct record *),
                                     size_t *count) {
    struct sheet_row *rows = NULL;
    size_t found = 0;
    for (size_t m = 0; m < sheet->count; m++) {
        for (size_t i = 0; i < sheet->members[m]->count; i++) {
            const struct record *record = &sheet->members[m]->records[i];
            if (record->verdict != VERDICT_SKIP && wanted(record))
                APPEND(rows, found, (struct sheet_row){record->test, record->flags_key});
        }
    }
    if (found)
        qsort(rows, found, sizeof *rows, compare_rows);
    *count = 0;
    for (size_t i = 0; i < found; i++)
        if (i == 0 || compare_rows(&rows[*count - 1], &rows[i]) != 0)
            rows[(*count)++] = rows[i];
    return rows;
}

static struct entry entry_in(const struct member *member, struct sheet_row row) {
    return entry_of(member_test(member, row.test), row.flags_key, row.flags_key);
}

/* NULL if the member has no such cell that ran. */
static const struct record *worst_in(const struct member *member, struct sheet_row row) {
    const struct entry entry = entry_in(member, row);
    return entry_ran(entry) ? entry.worst : NULL;
}

static char *observation_text(const struct record *record) {
    const char *observed = record->observed, *claimed = record->claimed;
    return !*observed                                    ? entry_text(record, true)
           : !*claimed || strcmp(claimed, "either") == 0 ? duplicate(observed)
           : strcmp(claimed, observed) == 0              ? format("%s, as claimed", observed)
                                                         : format("%s; claimed: %s", observed, claimed);
}

static char *error_with_limit(const struct record *record) {
    return entry_text(record, true);
}

static void print_row(const struct sheet *sheet, const char *name, struct sheet_row row,
                      char *(*text_of)(const struct record *)) {
    print_cell(sheet, name, false);
    for (size_t m = 0; m < sheet->count; m++) {
        const struct entry entry = entry_in(sheet->members[m], row);
        const struct record *worst = entry_ran(entry) ? entry.worst : NULL;
        const bool failed = entry_failed(entry);
        char *text = worst ? text_of(worst) : duplicate("\u2013"),
             *marked = format("%s%s%s", failed ? "\u2717 " : "", text, entry.all_inputs ? ", all" : "");
        print_cell(sheet, marked, failed);
        free(marked);
        free(text);
    }
    fputs("|\n", sheet->stream);
}

static bool fails_only_with_flags(const struct sheet *sheet, struct sheet_row row) {
    for (size_t m = 0; m < sheet->count; m++) {
        const struct record *worst = worst_in(sheet->members[m], row);
        const struct record *plain = worst_in(sheet->members[m], (struct sheet_row){row.test, ""});
        if (worst && is_failure(worst->verdict) && !(plain && is_failure(plain->verdict)))
            return true;
    }
    return false;
}

static void print_probes(const struct sheet *sheet) {
    size_t count;
    struct sheet_row *rows = choose_rows(sheet, is_probe, &count);
    if (count) {
        fputs(
            "\n## Observed against claimed\n\nWhat each device was seen to do with no flags, and under flags "
            "where only those make it fail.\n\u2717 marks a claim or a rule that the device does not keep.\n",
            sheet->stream);
        print_head(sheet, "probe");
    }
    for (size_t i = 0; i < count; i++) {
        /* Some probes are about a flag, and never run without it. */
        bool plainest = i == 0 || strcmp(rows[i].test, rows[i - 1].test) != 0;
        if (!plainest && !sheet->report->verbose && !fails_only_with_flags(sheet, rows[i]))
            continue;
        char *name = format("%s%s%s", rows[i].test + strlen("probe/"), *rows[i].flags_key ? " " : "",
                            rows[i].flags_key);
        print_row(sheet, name, rows[i], observation_text);
        free(name);
    }
    free(rows);
}

static const char *const float_suffixes[] = {"/f32", "/f64", "/f16"};

static bool is_plain_math(const struct record *record) {
    bool of_floats = false;
    for (size_t i = 0; i < COUNT_OF(float_suffixes); i++)
        of_floats |= ends_with(record->test, float_suffixes[i]) && strlen(record->test) > strlen("math//f32");
    return of_floats && !*record->flags_key && starts_with(record->test, "math/");
}

static bool is_plain_other(const struct record *record) {
    return !*record->flags_key && !is_plain_math(record) && !is_probe(record);
}

/* Only the devices that have the type get a column. */
static void print_math(const struct sheet *all, const struct sheet_row *rows, size_t count,
                       const char *suffix) {
    struct sheet sheet = *all;
    sheet.members = allocate(all->count, sizeof(const struct member *));
    sheet.count = 0;
    for (size_t m = 0; m < all->count; m++) {
        bool has_type = false;
        for (size_t i = 0; i < count && !has_type; i++)
            has_type = ends_with(rows[i].test, suffix) && worst_in(all->members[m], rows[i]);
        if (has_type)
            sheet.members[sheet.count++] = all->members[m];
    }
    if (sheet.count) {
        fprintf(sheet.stream, "\n### Math, %s\n", suffix + 1);
        print_head(&sheet, "function");
    }
    for (size_t i = 0; i < count; i++) {
        if (!ends_with(rows[i].test, suffix))
            continue;
        const char *function = rows[i].test + strlen("math/");
        char *name = format("%.*s", (int)(strlen(function) - strlen(suffix)), function);
        print_row(&sheet, name, rows[i], error_with_limit);
        free(name);
    }
    free(sheet.members);
}

static void print_measurements(const struct sheet *sheet) {
    print_probes(sheet);
    size_t math_count, other_count;
    struct sheet_row *math = choose_rows(sheet, is_plain_math, &math_count);
    struct sheet_row *others = choose_rows(sheet, is_plain_other, &other_count);
    bool with_others = other_count && (other_count <= MOST_OTHER_TESTS || sheet->report->verbose);
    if (math_count || with_others)
        fputs("\n## Worst errors with no flags\n\nWorst error / limit in ulps, over all widths and variants; "
              "cr is correctly rounded. A percentage is the share used\nof another kind of limit, and a bare "
              "number has no limit in ulps. \u2717 fails, and says why. An error is a lower bound, "
              "unless\n\"all\" says that every input was tried.\n",
              sheet->stream);
    for (size_t i = 0; i < COUNT_OF(float_suffixes); i++)
        print_math(sheet, math, math_count, float_suffixes[i]);
    if (with_others) {
        fputs(math_count ? "\n### Other tests\n" : "", sheet->stream);
        print_head(sheet, "test");
    }
    for (size_t i = 0; with_others && i < other_count; i++)
        print_row(sheet, others[i].test, others[i], error_with_limit);
    free(math);
    free(others);
}

enum { MOST_NAMES = 8, MOST_LOG_LINES = 3 };

static void print_log(const struct sheet *sheet, const struct record *record) {
    struct strings lines = strings_split(record->build_log, "\r\n");
    for (size_t i = 0; i < lines.count && (i < MOST_LOG_LINES || sheet->report->verbose); i++)
        print_between(sheet, "  - log: ", lines.items[i], "\n");
    strings_free(&lines);
}

static void print_point(const struct sheet *sheet, const char *label, const char *text) {
    if (*text) {
        fprintf(sheet->stream, "  - %s: ", label);
        print_between(sheet, "", text, "\n");
    }
}

static void print_fault(const struct sheet *sheet, const struct member *member, const struct fault *fault) {
    const struct results *results = &member->source->results;
    const enum mark mark = fault_mark(results, fault);
    struct record record = fault_evidence(results, fault);
    char *title = record_title(&record), *worst = worst_text(&record),
         *command = rerun_command(results, &record);
    char *tests = list_in_words(&fault->tests, sheet->report->verbose ? SIZE_MAX : MOST_NAMES);
    char *scope = format("%" PRIu64 " cell%s of %s; %s", fault->cells, fault->cells == 1 ? "" : "s", tests,
                         fault->scope);
    char *cell = format("%s: %s", title, worst), *known = list_in_words(&fault->known_on, SIZE_MAX);
    print_between(sheet, "- **", fault->title, "** (");
    fprintf(sheet->stream, "`%s`%s%s%s)\n", fault->id,
            fault->rank == RANK_ORDINARY && !is_of_case(fault) ? ", grave" : "", mark ? ", " : "",
            mark_names[mark]);
    print_point(sheet, "example", fault->example.text);
    print_point(sheet, "cell", *worst ? cell : title);
    for (size_t i = 0; i < record.location_count; i++) {
        char *place =
            format("%s:%d: %s", record.locations[i].file, record.locations[i].line, record.locations[i].what);
        print_point(sheet, "at", place);
        free(place);
    }
    print_log(sheet, &record);
    print_point(sheet, "rule", fault->rule);
    print_point(sheet, "scope", scope);
    print_point(sheet, "cure", fault->cure);
    print_point(sheet, "known on", known);
    fputs("  - ", sheet->stream);
    print_markdown_code(sheet->stream, command);
    fputc('\n', sheet->stream);
    char *const texts[] = {title, worst, command, tests, scope, cell, known};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        free(texts[i]);
    record_free(&record);
}

static void print_faults(const struct sheet *sheet) {
    bool any = false;
    fputs("\n## Faults\n", sheet->stream);
    for (size_t m = 0; m < sheet->count; m++) {
        const struct member *member = sheet->members[m];
        if (member->failures)
            print_between(sheet, "\n### ", member->label, "\n\n");
        for (const struct fault *fault = NULL; member_next_fault(member, &fault);)
            print_fault(sheet, member, fault);
        any |= member->failures > 0;
    }
    fputs(any ? "" : "\nNo cell fails.\n", sheet->stream);
}

static void write_markdown(const struct report *report, FILE *stream) {
    struct sheet sheet = {.stream = stream, .report = report};
    sheet.members = allocate(report->collection.count, sizeof(const struct member *));
    for (size_t m = 0; m < report->collection.count; m++)
        if (report_shows(report, m))
            sheet.members[sheet.count++] = &report->collection.members[m];
    fputs("# clgauge results\n", stream);
    for (size_t i = 0; i < report->warnings.count; i++)
        print_between(&sheet, "\n> ", report->warnings.items[i], "\n");
    print_summary(&sheet);
    if (report->old.path)
        print_diff(&sheet);
    print_faults(&sheet);
    print_findings(&sheet);
    print_measurements(&sheet);
    free(sheet.members);
}

static const struct report_format markdown_format = {
    .name = "markdown",
    .extension = ".md",
    .help = "the devices side by side, for documentation or a pull request",
    .write = write_markdown,
};
REGISTER_FORMAT(markdown_format)
