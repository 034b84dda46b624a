/* The tables of the Markdown report that have a row a test. */
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/formats/markdown.h"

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

/* NULL if the member has no such cell that ran. */
static const struct record *worst_in(const struct member *member, struct sheet_row row) {
    const struct entry entry = entry_of(member_test(member, row.test), row.flags_key, row.flags_key);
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
    markdown_cell(sheet, name, false);
    for (size_t m = 0; m < sheet->count; m++) {
        const struct record *worst = worst_in(sheet->members[m], row);
        bool failed = worst && is_failure(worst->verdict);
        char *text = worst ? text_of(worst) : duplicate("\u2013"),
             *marked = format("%s%s", failed ? "\u2717 " : "", text);
        markdown_cell(sheet, marked, failed);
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
        markdown_head(sheet, "probe");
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
        markdown_head(&sheet, "function");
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

void markdown_print_measurements(const struct sheet *sheet) {
    print_probes(sheet);
    size_t math_count, other_count;
    struct sheet_row *math = choose_rows(sheet, is_plain_math, &math_count);
    struct sheet_row *others = choose_rows(sheet, is_plain_other, &other_count);
    bool with_others = other_count && (other_count <= MOST_OTHER_TESTS || sheet->report->verbose);
    if (math_count || with_others)
        fputs(
            "\n## Worst errors with no flags\n\nWorst error / limit in ulps, over all widths and variants; "
            "cr is correctly rounded. A percentage is the share used\nof another kind of limit, and a bare "
            "number has no limit in ulps. \u2717 fails, which a wrong edge case does within the limit too.\n",
            sheet->stream);
    for (size_t i = 0; i < COUNT_OF(float_suffixes); i++)
        print_math(sheet, math, math_count, float_suffixes[i]);
    if (with_others) {
        fputs(math_count ? "\n### Other tests\n" : "", sheet->stream);
        markdown_head(sheet, "test");
    }
    for (size_t i = 0; with_others && i < other_count; i++)
        print_row(sheet, others[i].test, others[i], error_with_limit);
    free(math);
    free(others);
}
