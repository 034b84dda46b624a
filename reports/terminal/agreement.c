#include "reports/terminal/agreement.h"

#include <string.h>

#include "harness/base/flags.h"

enum { MOST_OUTPUTS = 24, FIGURE_WIDTH = 10, WHO_COLUMN = 2 + 5 * FIGURE_WIDTH + 2 };

/* The records of one test that have outputs: by device, and in the run's order of flag sets. */
struct test_cells {
    const struct record **records;
    size_t count;
};

struct agreement_page {
    struct table_style style;
    const struct results *results;
    size_t outputs_printed, outputs_left_out;
    struct strings remarks; /* each is printed once, at the end */
};

static int flag_rank(const struct results *results, const char *flags) {
    const struct strings *sets = &results->head.run.flag_sets;
    size_t rank = 0;
    while (rank < sets->count && strcmp(sets->items[rank], flags) != 0)
        rank++;
    return (int)rank;
}

static int compare_tests(const struct record *a, const struct record *b) {
    int order = strverscmp(a->test, b->test);
    return order ? order : strcmp(a->variant, b->variant);
}

static int compare_cells(const void *first, const void *second, void *results) {
    const struct record *a = *(const struct record *const *)first, *b = *(const struct record *const *)second;
    int order = compare_tests(a, b);
    order = order ? order : a->device - b->device;
    return order ? order : flag_rank(results, a->flags) - flag_rank(results, b->flags);
}

static bool same_bits(const struct test_cells *cells, size_t a, size_t b, size_t place) {
    return strcmp(cells->records[a]->outputs[place].digest, cells->records[b]->outputs[place].digest) == 0;
}

static bool is_floating(const struct output_figures *output) {
    return starts_with(output->type, "float") || starts_with(output->type, "double") ||
           starts_with(output->type, "half") || strstr(output->type, "FLOAT]");
}

/* "devices 0, 2; device 1 with none, mad", for the cells that are `chosen`. A device whose every flag set is
 * among them stands alone. */
static char *who(const struct test_cells *cells, const bool *chosen) {
    struct strings whole = {0};
    struct text parts = {0};
    for (size_t first = 0, end = 0; first < cells->count; first = end) {
        const int device = cells->records[first]->device;
        struct strings labels = {0};
        for (; end < cells->count && cells->records[end]->device == device; end++) {
            const char *flags = cells->records[end]->flags;
            char *label = chosen[end] ? flags_label(flags, false) : NULL;
            if (chosen[end])
                strings_adopt(&labels, label ? label : format("'%s'", flags));
        }
        char *list = strings_join(&labels, ", ");
        if (labels.count == end - first)
            strings_adopt(&whole, format("%d", device));
        else if (labels.count)
            text_add(&parts, "; device %d with %s", device, list);
        free(list);
        strings_free(&labels);
    }
    char *devices = strings_join(&whole, ", "), *rest = text_take(&parts);
    char *words = whole.count ? format("device%s %s%s", whole.count > 1 ? "s" : "", devices, rest)
                              : duplicate(rest + strspn(rest, "; "));
    free(devices);
    free(rest);
    strings_free(&whole);
    return words;
}

enum figure_notation { AS_ULPS, AS_COUNT, AS_RATIO };

static void add_figure(struct text *row, double value, enum figure_notation notation) {
    char *figure = !isfinite(value)                      ? duplicate("-")
                   : notation == AS_ULPS                 ? short_number(value)
                   : notation == AS_COUNT && value < 1e9 ? format("%.0f", value)
                                                         : format("%.2g", value);
    text_add(row, "%*s", FIGURE_WIDTH, figure);
    free(figure);
}

/* One distinct result, with the cells that gave it. */
static void print_row(struct table_style style, const struct test_cells *cells, size_t first, size_t place,
                      bool *printed) {
    const struct output_figures *output = &cells->records[first]->outputs[place];
    const bool is_float = is_floating(output);
    bool *chosen = allocate(cells->count, sizeof *chosen);
    for (size_t i = first; i < cells->count; i++)
        printed[i] |= chosen[i] = same_bits(cells, first, i, place);
    struct text row = {0};
    add_figure(&row, is_float ? output->max_ulp : (double)output->differing, is_float ? AS_ULPS : AS_COUNT);
    add_figure(&row, is_float ? output->median_ulp : output->max_abs, is_float ? AS_ULPS : AS_COUNT);
    add_figure(&row, output->max_rel, AS_RATIO);
    add_figure(&row, output->normwise, AS_RATIO);
    char *members = who(cells, chosen);
    text_add(&row, "%*zu  %s", FIGURE_WIDTH, (size_t)output->worst_index, members);
    if (output->not_finite)
        text_add(&row, " (%zu NaN or inf, not in the figures)", (size_t)output->not_finite);
    print_owned(style, INK_PLAIN, 2, WHO_COLUMN, text_take(&row));
    free(members);
    free(chosen);
}

/* An output that is everywhere what the header lists needs no further words. */
static bool is_notable(const struct test_cells *cells, size_t place) {
    for (size_t i = 0; i < cells->count; i++) {
        const struct output_figures *output = &cells->records[i]->outputs[place];
        if (output->differing || output->max_ulp > 0 || !same_bits(cells, 0, i, place))
            return *output->got;
    }
    return false;
}

static void print_output(struct table_style style, const struct test_cells *cells, size_t place) {
    const struct record *record = cells->records[0];
    const struct output_figures *output = &record->outputs[place];
    const bool is_float = is_floating(output);
    print_owned(style, INK_BOLD, 0, 2,
                format("%s%s%s, argument %zu (%s%s%s) against %s%s%s", record->test,
                       *record->variant ? " " : "", record->variant, (size_t)output->arg, output->name,
                       *output->name ? ", " : "", output->type,
                       strcmp(output->against, "oracle") == 0 ? "the oracle" : "its expected values",
                       *output->tolerance ? ", tolerance " : "", output->tolerance));
    print_owned(style, INK_FAINT, 2, 2,
                format("%10s%10s%10s%10s%10s  %s", is_float ? "worst ulp" : "differing",
                       is_float ? "median" : "by up to", "relative", "normwise", "worst at", "same bits"));
    bool *printed = allocate(cells->count, sizeof *printed);
    for (size_t i = 0; i < cells->count; i++)
        if (!printed[i])
            print_row(style, cells, i, place, printed);
    free(printed);
}

static const char *first_stage(const struct record *record, bool failing) {
    return failing ? record->first_failure : record->first_divergence;
}

/* For each stage that is the first to fail, or to diverge, in some cell: a line with those cells. */
static void print_stages(struct table_style style, const struct test_cells *cells, bool failing) {
    struct strings stages = {0};
    bool *chosen = allocate(cells->count, sizeof *chosen);
    for (size_t first = 0; first < cells->count; first++) {
        const char *stage = first_stage(cells->records[first], failing);
        if (!*stage || !strings_add_new(&stages, stage))
            continue;
        for (size_t i = 0; i < cells->count; i++)
            chosen[i] = strcmp(first_stage(cells->records[i], failing), stage) == 0;
        char *members = who(cells, chosen);
        print_owned(
            style, INK_PLAIN, 2, 4,
            format("first stage that %s: \"%s\" (%s)", failing ? "fails" : "diverges", stage, members));
        free(members);
    }
    free(chosen);
    strings_free(&stages);
}

static bool cells_disagree(const struct results *results, const char *test, const char *variant) {
    const char *digest = NULL;
    for (const struct record *record = results->records; record < results->records + results->count;
         record++) {
        if (!*record->digest || strcmp(record->test, test) != 0 || strcmp(record->variant, variant) != 0)
            continue;
        if (digest && strcmp(digest, record->digest) != 0)
            return true;
        digest = record->digest;
    }
    return false;
}

/* The name of the first stage of this record's chain whose cells disagree; NULL if none does. A record lists
 * only its nearest stages, and the first of those lists the ones before. */
static const char *first_disagreement(const struct results *results, const struct record *record) {
    const struct strings *earlier = &record->earlier_stages;
    const char *name = strchr(strchr(record->test, '/') + 1, '/') + 1, *found = NULL;
    for (size_t i = 0; i <= earlier->count && !found; i++) {
        const char *stage = i < earlier->count ? earlier->items[i] : name;
        struct record key = *record;
        key.test = format("%.*s%s", (int)(name - record->test), record->test, stage);
        const struct record *before =
            i == 0 && earlier->count ? records_find(results_of_device(results, record->device), &key) : NULL;
        found = before                                           ? first_disagreement(results, before)
                : cells_disagree(results, key.test, key.variant) ? stage
                                                                 : NULL;
        free(key.test);
    }
    return found;
}

static void remark(struct agreement_page *page, char *words) {
    strings_add_new(&page->remarks, words);
    free(words);
}

static void add_remarks(struct agreement_page *page, const struct record *record) {
    const struct oracle_origin *oracle = record->oracle;
    if (oracle)
        remark(page, format("Oracle: %s, without contraction, on device %d: %s (%s, driver %s).",
                            strcmp(oracle->method, "reference") == 0 ? "the reference kernel"
                            : strcmp(oracle->method, "plain") == 0   ? "the kernel as written"
                                                                     : "the kernel in double",
                            oracle->device, oracle->name, oracle->platform, oracle->driver));
    if (oracle && *oracle->confirmed_by)
        remark(page, format("A second driver confirms it: %s.", oracle->confirmed_by));
    if (oracle && strcmp(oracle->method, "strict") == 0)
        remark(page, duplicate("A kernel or output in double or integers is compared with a strict IEEE run, "
                               "not with an exact answer."));
    if (*record->licensed)
        remark(page, duplicate("A miss under flags that permit another answer, such as "
                               "-cl-fast-relaxed-math, is measured and no failure."));
}

static void print_test(struct agreement_page *page, const struct test_cells *cells) {
    const size_t before = page->outputs_printed;
    size_t outputs = SIZE_MAX;
    bool is_wanted = page->style.verbose || !*cells->records[0]->kernel; /* a recording has its own table */
    for (size_t i = 0; i < cells->count; i++) {
        outputs = smaller(outputs, cells->records[i]->output_count);
        is_wanted |= is_failure(cells->records[i]->verdict);
        add_remarks(page, cells->records[i]);
    }
    for (size_t place = 0; is_wanted && place < outputs; place++) {
        if (page->style.verbose || (is_notable(cells, place) && before < MOST_OUTPUTS)) {
            print_output(page->style, cells, place);
            page->outputs_printed++;
        } else {
            page->outputs_left_out += is_notable(cells, place);
        }
    }
    if (page->outputs_printed > before) {
        const struct record *record = cells->records[0];
        const char *stage = record->earlier_stages.count ? first_disagreement(page->results, record) : NULL;
        print_stages(page->style, cells, false);
        print_stages(page->style, cells, true);
        if (stage)
            print_owned(page->style, INK_PLAIN, 2, 4,
                        format("first stage at which devices or flag sets disagree: \"%s\"", stage));
        fputc('\n', page->style.stream);
    }
}

void agreement_print(struct table_style style, const struct results *results) {
    struct agreement_page page = {.style = style, .results = results};
    const struct record **sorted = allocate(results->count, sizeof(const struct record *));
    size_t count = 0;
    for (size_t i = 0; i < results->count; i++)
        if (results->records[i].output_count)
            sorted[count++] = &results->records[i];
    qsort_r(sorted, count, sizeof(const struct record *), compare_cells, (void *)results);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && compare_tests(sorted[first], sorted[end]) == 0)
            end++;
        print_test(&page, &(struct test_cells){sorted + first, end - first});
    }
    if (page.outputs_left_out)
        remark(&page, format("%zu more outputs are not exact; --verbose shows each.", page.outputs_left_out));
    for (size_t i = 0; i < page.remarks.count; i++)
        print_wrapped(style, INK_FAINT, 0, 2, page.remarks.items[i]);
    if (page.remarks.count)
        fputc('\n', style.stream);
    strings_free(&page.remarks);
    free(sorted);
}
