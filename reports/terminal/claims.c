#include "reports/terminal/claims.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/types.h"

enum { LABEL_WIDTH = 24, COLUMN = 19, COLUMNS = 4 };

static const char family[] = "probe/";

/* A probe's record, with its name taken apart. */
struct finding {
    const struct record *record;
    char *name, *claimed, *observed;
    const char *type;
};

struct findings {
    struct finding *items;
    size_t count;
    struct strings names, flag_keys; /* sorted, so that no flags come first */
};

bool is_probe(const char *test) {
    return starts_with(test, family) && strchr(test + strlen(family), '/');
}

static char *string_field(const struct record *record, const char *key) {
    json_t *field = record_field(record, key);
    char *value = duplicate(json_is_string(field) ? json_string_value(field) : "");
    json_decref(field);
    return value;
}

static void add_once(struct strings *list, const char *string) {
    if (!strings_contain(list, string))
        strings_add(list, string);
}

/* Of `count` devices. */
static struct findings findings_of(const struct results *results, const int *devices, size_t count) {
    struct findings findings = {0};
    for (size_t i = 0; i < results->count * count; i++) {
        const struct record *record = &results->records[i / count];
        if (record->device != devices[i % count] || record->verdict == VERDICT_SKIP ||
            !is_probe(record->test))
            continue;
        const char *name = record->test + strlen(family), *slash = strrchr(name, '/');
        struct finding finding = {record, format("%.*s", (int)(slash - name), name),
                                  string_field(record, "claimed"), string_field(record, "observed"),
                                  slash + 1};
        APPEND(findings.items, findings.count, finding);
        add_once(&findings.names, finding.name);
        add_once(&findings.flag_keys, record->flags_key);
    }
    strings_sort(&findings.names);
    strings_sort(&findings.flag_keys);
    return findings;
}

static void findings_free(struct findings *findings) {
    for (size_t i = 0; i < findings->count; i++) {
        free(findings->items[i].name);
        free(findings->items[i].claimed);
        free(findings->items[i].observed);
    }
    free(findings->items);
    strings_free(&findings->names);
    strings_free(&findings->flag_keys);
}

static const struct finding *find(const struct findings *findings, int device, const char *name,
                                  const char *type, const char *flags_key) {
    for (size_t i = 0; type && i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        if (finding->record->device == device && strcmp(finding->name, name) == 0 &&
            strcmp(finding->type, type) == 0 && strcmp(finding->record->flags_key, flags_key) == 0)
            return finding;
    }
    return NULL;
}

json_t *claims_to_json(const struct results *results, int device) {
    struct findings findings = findings_of(results, &device, 1);
    json_t *list = json_array();
    for (size_t i = 0; i < findings.count; i++) {
        const struct finding *finding = &findings.items[i];
        json_t *json = json_object();
        set_string(json, "test", finding->record->test);
        set_string(json, "flags", finding->record->flags);
        set_string(json, "verdict", verdict_names[finding->record->verdict]);
        if (*finding->observed) {
            set_string(json, "claimed", finding->claimed);
            set_string(json, "observed", finding->observed);
        }
        if (*finding->record->reason)
            set_string(json, "reason", finding->record->reason);
        json_array_append_new(list, json);
    }
    findings_free(&findings);
    return list;
}

static bool fails(const struct finding *finding) {
    return is_failure(finding->record->verdict);
}

/* A column of a grid is a device, and in one device's grid also a type. */
struct grid {
    struct table_style style;
    const struct findings *findings;
    int indent, devices[COLUMNS];
    const char *types[COLUMNS]; /* NULL where the rows have the types */
    size_t count;
};

static void print_label(const struct grid *grid, enum ink ink, const char *label) {
    fprintf(grid->style.stream, "%*s", grid->indent, "");
    print_padded(grid->style, ink, -LABEL_WIDTH, label);
}

static void print_finding(const struct grid *grid, const struct finding *finding) {
    const char *mark = finding && fails(finding) ? "!" : "";
    char *text = !finding             ? duplicate(".")
                 : *finding->observed ? format("%.9s/%.9s%s", finding->observed, finding->claimed, mark)
                                      : format("%s%s", verdict_names[finding->record->verdict], mark);
    print_padded(grid->style, *mark ? INK_RED : INK_PLAIN, COLUMN, text);
    free(text);
}

/* Under the first flag set, a type that behaves unlike f32; under the others, a new failure or a new claim.
 */
static bool is_news(const struct grid *grid, const struct finding *finding) {
    const char *first = grid->findings->flag_keys.items[0];
    const bool under_first = strcmp(finding->record->flags_key, first) == 0;
    const struct finding *known = find(grid->findings, finding->record->device, finding->name,
                                       under_first ? "f32" : finding->type, first);
    if (!known || known == finding || (fails(finding) && (under_first || !fails(known))))
        return true;
    if (under_first)
        return strcmp(finding->observed, known->observed) != 0;
    return finding->record->verdict == VERDICT_PASS && known->record->verdict == VERDICT_MEASURED;
}

/* `*heading` is printed before the row if it is not NULL, and is then freed. */
static void print_row(const struct grid *grid, const char *name, const char *type, const char *flags_key,
                      char **heading) {
    const struct finding *row[COLUMNS];
    bool shown = false;
    for (size_t c = 0; c < grid->count; c++) {
        row[c] = find(grid->findings, grid->devices[c], name, type ? type : grid->types[c], flags_key);
        shown |= row[c] && is_news(grid, row[c]);
    }
    if (!shown)
        return;
    if (*heading)
        print_owned(grid->style, INK_FAINT, grid->indent, grid->indent + 2, *heading);
    *heading = NULL;
    char *label = format("%s%s%s%s", *flags_key ? "  " : "", name, type ? " " : "", type ? type : "");
    print_label(grid, INK_PLAIN, label);
    free(label);
    for (size_t c = 0; c < grid->count; c++)
        print_finding(grid, row[c]);
    fputc('\n', grid->style.stream);
}

static void print_grid(const struct grid *grid) {
    const struct findings *findings = grid->findings;
    print_label(grid, INK_BOLD, "Probes: observed/claimed");
    for (size_t c = 0; c < grid->count; c++) {
        char *title = grid->types[c] ? duplicate(grid->types[c]) : format("device %d", grid->devices[c]);
        print_padded(grid->style, INK_BOLD, COLUMN, title);
        free(title);
    }
    fputc('\n', grid->style.stream);
    for (size_t f = 0; f < findings->flag_keys.count; f++) {
        const char *flags_key = findings->flag_keys.items[f];
        char *heading = *flags_key ? format("with %s", flags_key) : NULL;
        for (size_t n = 0; n < findings->names.count; n++) {
            if (grid->types[0])
                print_row(grid, findings->names.items[n], NULL, flags_key, &heading);
            for (enum type type = F16; type <= F64 && !grid->types[0]; type++)
                print_row(grid, findings->names.items[n], type_info[type].name, flags_key, &heading);
        }
        free(heading);
    }
}

/* Probes that did not finish usually share one cause, which is given once. */
static void print_reasons(const struct grid *grid) {
    struct strings told = {0};
    for (size_t i = 0; i < grid->findings->count; i++) {
        const struct finding *finding = &grid->findings->items[i];
        const struct record *record = finding->record;
        if (!fails(finding) || (!*finding->observed && strings_contain(&told, record->reason)))
            continue;
        strings_add(&told, record->reason);
        print_owned(grid->style, INK_RED, grid->indent, grid->indent + 2,
                    format("! %s: %s", *finding->observed ? record->test : verdict_names[record->verdict],
                           record->reason));
    }
    strings_free(&told);
}

void claims_print_device(struct table_style style, const struct results *results, int device) {
    struct findings findings = findings_of(results, &device, 1);
    struct grid grid = {.style = style, .findings = &findings, .indent = 3};
    for (enum type type = F16; type <= F64; type++) {
        bool probed = false;
        for (size_t i = 0; i < findings.count; i++)
            probed |= strcmp(findings.items[i].type, type_info[type].name) == 0;
        if (probed) {
            grid.devices[grid.count] = device;
            grid.types[grid.count++] = type_info[type].name;
        }
    }
    if (grid.count) {
        print_grid(&grid);
        print_reasons(&grid);
    }
    findings_free(&findings);
}

void claims_print_side_by_side(struct table_style style, const struct results *results) {
    const size_t device_count = json_array_size(results->devices);
    for (size_t first = 0; first < device_count; first += COLUMNS) {
        struct grid grid = {.style = style, .count = smaller(COLUMNS, device_count - first)};
        for (size_t c = 0; c < grid.count; c++)
            grid.devices[c] = (int)get_integer(json_array_get(results->devices, first + c), "id");
        struct findings findings = findings_of(results, grid.devices, grid.count);
        grid.findings = &findings;
        if (findings.count) {
            print_grid(&grid);
            fputc('\n', style.stream);
        }
        findings_free(&findings);
    }
}
