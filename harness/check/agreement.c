#include "harness/check/agreement.h"

#include <math.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

enum { MOST_OUTPUTS = 24, FIGURE_WIDTH = 10, WHO_COLUMN = 2 + 5 * FIGURE_WIDTH + 2 };

/* The records of one test that have outputs: by device, and in the run's order of flag sets. */
struct cells {
    json_t **records;
    size_t count;
};

struct printing {
    struct table_style style;
    const struct results *results;
    const struct record **sorted;
    size_t outputs_printed, outputs_left_out;
    struct strings remarks; /* each is printed once, at the end */
};

static size_t flag_rank(const struct results *results, const char *flags) {
    const json_t *sets = json_object_get(results->run, "flag_sets");
    size_t rank = 0;
    while (rank < json_array_size(sets) && strcmp(json_string_value(json_array_get(sets, rank)), flags) != 0)
        rank++;
    return rank;
}

static int compare_tests(const struct record *a, const struct record *b) {
    int order = strverscmp(a->test, b->test);
    return order ? order : strcmp(a->variant, b->variant);
}

static int compare_cells(const void *first, const void *second, void *results) {
    const struct record *a = *(const struct record *const *)first, *b = *(const struct record *const *)second;
    int order = compare_tests(a, b);
    order = order ? order : a->device - b->device;
    return order ? order : (int)flag_rank(results, a->flags) - (int)flag_rank(results, b->flags);
}

static const json_t *output_of(const json_t *record, size_t place) {
    return json_array_get(json_object_get(record, "outputs"), place);
}

static bool same_bits(const struct cells *cells, size_t a, size_t b, size_t place) {
    return strcmp(get_string(output_of(cells->records[a], place), "digest"),
                  get_string(output_of(cells->records[b], place), "digest")) == 0;
}

/* "devices 0, 2; device 1 with none, mad", for the cells that are `chosen`. A device whose every flag set is
 * among them stands alone. */
static char *who(const struct cells *cells, const bool *chosen) {
    struct strings whole = {0};
    struct text parts = {0};
    for (size_t first = 0, end = 0; first < cells->count; first = end) {
        const int64_t device = get_integer(cells->records[first], "device");
        struct strings labels = {0};
        for (; end < cells->count && get_integer(cells->records[end], "device") == device; end++) {
            const char *flags = get_string(cells->records[end], "flags");
            char *label = chosen[end] ? flags_label(flags, false) : NULL;
            if (chosen[end])
                strings_adopt(&labels, label ? label : format("'%s'", flags));
        }
        char *list = strings_join(&labels, ", ");
        if (labels.count == end - first)
            strings_adopt(&whole, format("%d", (int)device));
        else if (labels.count)
            text_add(&parts, "; device %d with %s", (int)device, list);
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

enum notation { AS_ULPS, AS_COUNT, AS_RATIO };

static void print_figure(struct table_style style, const json_t *output, const char *key,
                         enum notation notation) {
    double value = get_number(output, key);
    char *text = isnan(value)                          ? duplicate("-")
                 : notation == AS_ULPS                 ? short_number(value)
                 : notation == AS_COUNT && value < 1e9 ? format("%.0f", value)
                                                       : format("%.2g", value);
    print_padded(style, INK_PLAIN, FIGURE_WIDTH, text);
    free(text);
}

static void print_group(struct table_style style, const struct cells *cells, size_t first, size_t place,
                        bool *printed) {
    const json_t *output = output_of(cells->records[first], place);
    const bool is_float = json_object_get(output, "max_ulp");
    bool *chosen = allocate(cells->count, sizeof *chosen);
    for (size_t i = first; i < cells->count; i++)
        printed[i] |= chosen[i] = same_bits(cells, first, i, place);
    fputs("  ", style.stream);
    print_figure(style, output, is_float ? "max_ulp" : "differing", is_float ? AS_ULPS : AS_COUNT);
    print_figure(style, output, is_float ? "median_ulp" : "max_abs", is_float ? AS_ULPS : AS_COUNT);
    print_figure(style, output, "max_rel", AS_RATIO);
    print_figure(style, output, "normwise", AS_RATIO);
    fprintf(style.stream, "%*zu  ", FIGURE_WIDTH, (size_t)get_integer(output, "worst_index"));
    struct text words = {0};
    char *members = who(cells, chosen);
    text_add(&words, "%s", members);
    if (get_integer(output, "not_finite"))
        text_add(&words, " (%zu NaN or inf, not in the figures)", (size_t)get_integer(output, "not_finite"));
    struct strings parts = strings_split(words.data, " ");
    for (size_t i = 0, column = WHO_COLUMN; i < parts.count; i++) {
        size_t width = (size_t)text_columns(parts.items[i]);
        if (i > 0 && column + 1 + width > PAGE_WIDTH)
            column = (size_t)fprintf(style.stream, "\n%*s", WHO_COLUMN, "") - 1;
        else if (i > 0)
            column += (size_t)fprintf(style.stream, " ");
        print_padded(style, INK_PLAIN, 0, parts.items[i]);
        column += width;
    }
    fputc('\n', style.stream);
    strings_free(&parts);
    free(words.data);
    free(members);
    free(chosen);
}

/* An output that is everywhere what the header lists needs no further words. */
static bool is_notable(const struct cells *cells, size_t place) {
    for (size_t i = 0; i < cells->count; i++) {
        const json_t *output = output_of(cells->records[i], place);
        if (get_integer(output, "differing") || get_number(output, "max_ulp") > 0 ||
            !same_bits(cells, 0, i, place))
            return json_object_get(output, "worst_index");
    }
    return false;
}

static void print_output(struct printing *printing, const struct cells *cells, size_t place) {
    const struct table_style style = printing->style;
    const json_t *record = cells->records[0], *output = output_of(record, place);
    const char *name = get_string(output, "name"), *tolerance = get_string(output, "tolerance");
    const char *variant = get_string(record, "variant");
    const bool is_float = json_object_get(output, "max_ulp");
    print_owned(
        style, INK_BOLD, 0, 2,
        format("%s%s%s, argument %d (%s%s%s) against %s%s%s", get_string(record, "test"), *variant ? " " : "",
               variant, (int)get_integer(output, "arg"), name, *name ? ", " : "", get_string(output, "type"),
               strcmp(get_string(output, "against"), "oracle") == 0 ? "the oracle" : "its expected values",
               *tolerance ? ", tolerance " : "", tolerance));
    char *heading = format("  %10s%10s%10s%10s%10s  %s", is_float ? "worst ulp" : "differing",
                           is_float ? "median" : "by up to", "relative", "normwise", "worst at", "same bits");
    print_padded(style, INK_FAINT, 0, heading);
    fputc('\n', style.stream);
    free(heading);
    bool *printed = allocate(cells->count, sizeof *printed);
    for (size_t i = 0; i < cells->count; i++)
        if (!printed[i])
            print_group(style, cells, i, place, printed);
    free(printed);
    printing->outputs_printed++;
}

/* For each stage that `key` names in some cell, a line with those cells. */
static void print_stages(struct table_style style, const struct cells *cells, const char *key,
                         const char *label) {
    struct strings stages = {0};
    bool *chosen = allocate(cells->count, sizeof *chosen);
    for (size_t first = 0; first < cells->count; first++) {
        const char *stage = get_string(cells->records[first], key);
        if (!*stage || strings_contain(&stages, stage))
            continue;
        strings_add(&stages, stage);
        for (size_t i = 0; i < cells->count; i++)
            chosen[i] = strcmp(get_string(cells->records[i], key), stage) == 0;
        char *members = who(cells, chosen);
        print_owned(style, INK_PLAIN, 2, 4, format("%s: \"%s\" (%s)", label, stage, members));
        free(members);
    }
    free(chosen);
    strings_free(&stages);
}

static bool cells_disagree(const struct printing *printing, const char *test, const char *variant) {
    const char *digest = NULL;
    for (size_t i = 0; i < printing->results->count; i++) {
        const struct record *record = printing->sorted[i];
        if (!*record->digest || strcmp(record->test, test) != 0 || strcmp(record->variant, variant) != 0)
            continue;
        if (digest && strcmp(digest, record->digest) != 0)
            return true;
        digest = record->digest;
    }
    return false;
}

static void print_chain(const struct printing *printing, const struct cells *cells) {
    const json_t *record = cells->records[0], *earlier = json_object_get(record, "earlier_stages");
    const char *test = get_string(record, "test"), *name = strchr(strchr(test, '/') + 1, '/') + 1;
    print_stages(printing->style, cells, "first_divergence", "first stage that diverges");
    print_stages(printing->style, cells, "first_failure", "first stage that fails");
    bool found = false;
    for (size_t i = 0; earlier && i <= json_array_size(earlier) && !found; i++) {
        const char *stage =
            i < json_array_size(earlier) ? json_string_value(json_array_get(earlier, i)) : name;
        char *whole = format("%.*s%s", (int)(name - test), test, stage);
        found = cells_disagree(printing, whole, get_string(record, "variant"));
        if (found)
            print_owned(printing->style, INK_PLAIN, 2, 4,
                        format("first stage at which devices or flag sets disagree: \"%s\"", stage));
        free(whole);
    }
}

static void remark(struct printing *printing, char *words) {
    if (!strings_contain(&printing->remarks, words))
        strings_add(&printing->remarks, words);
    free(words);
}

static void add_remarks(struct printing *printing, const json_t *record) {
    const json_t *oracle = json_object_get(record, "oracle");
    const char *method = get_string(oracle, "method");
    if (oracle)
        remark(printing,
               format("Oracle: %s, without contraction or optimizer, on device %d: %s (%s, driver %s).",
                      strcmp(method, "reference") == 0 ? "the reference kernel" : "the kernel in double",
                      (int)get_integer(oracle, "device"), get_string(oracle, "name"),
                      get_string(oracle, "platform"), get_string(oracle, "driver")));
    if (strcmp(method, "strict") == 0)
        remark(printing,
               format("%s is in double or integers already: the comparison is with a strict IEEE run, not "
                      "with an exact answer.",
                      get_string(record, "source")));
    if (json_object_get(record, "licensed"))
        remark(printing, duplicate("A miss under flags that permit another answer, such as "
                                   "-cl-fast-relaxed-math, is measured and no failure."));
}

static void print_test(struct printing *printing, const struct record *const *records, size_t count) {
    struct cells cells = {0};
    for (size_t i = 0; i < count; i++)
        if (strstr(records[i]->line, "\"outputs\""))
            APPEND(cells.records, cells.count, record_json(records[i]));
    const size_t before = printing->outputs_printed;
    for (size_t place = 0; cells.count && output_of(cells.records[0], place); place++) {
        if (printing->style.verbose || (is_notable(&cells, place) && before < MOST_OUTPUTS))
            print_output(printing, &cells, place);
        else
            printing->outputs_left_out += is_notable(&cells, place);
    }
    if (printing->outputs_printed > before) {
        print_chain(printing, &cells);
        fputc('\n', printing->style.stream);
    }
    for (size_t i = 0; i < cells.count; i++) {
        add_remarks(printing, cells.records[i]);
        json_decref(cells.records[i]);
    }
    free(cells.records);
}

void agreement_print(struct table_style style, const struct results *results) {
    struct printing printing = {.style = style,
                                .results = results,
                                .sorted = allocate(results->count, sizeof(const struct record *))};
    for (size_t i = 0; i < results->count; i++)
        printing.sorted[i] = &results->records[i];
    qsort_r(printing.sorted, results->count, sizeof(const struct record *), compare_cells, (void *)results);
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        while (end < results->count && compare_tests(printing.sorted[first], printing.sorted[end]) == 0)
            end++;
        print_test(&printing, printing.sorted + first, end - first);
    }
    if (printing.outputs_left_out)
        remark(&printing,
               format("%zu more outputs are not exact; --verbose shows each.", printing.outputs_left_out));
    for (size_t i = 0; i < printing.remarks.count; i++)
        print_wrapped(style, INK_FAINT, 0, 2, printing.remarks.items[i]);
    if (printing.remarks.count)
        fputc('\n', style.stream);
    strings_free(&printing.remarks);
    free(printing.sorted);
}
