#include "reports/terminal/claims.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"

enum { LABEL_WIDTH = 24, COLUMN = 19, COLUMNS = 4 };

/* A column of a grid is a device, and in one device's grid also a type. */
struct claims_grid {
    struct table_style style;
    int indent;
    const struct member *members[COLUMNS];
    const char *types[COLUMNS]; /* NULL where the rows have the types */
    size_t count;
    struct strings names, flag_keys; /* of the probes that ran; sorted, so that no flags come first */
};

/* The type in probe/NAME/TYPE; NULL unless this is a probe that ran. */
static const char *probed_type(const struct record *record) {
    const bool ran = is_probe(record) && record->verdict != VERDICT_SKIP;
    return ran && strchr(record->test + strlen("probe/"), '/') ? strrchr(record->test, '/') + 1 : NULL;
}

static void add_rows(struct claims_grid *grid, const struct member *member) {
    for (size_t i = 0; i < member->count; i++) {
        const char *type = probed_type(&member->records[i]);
        if (!type)
            continue;
        const char *start = member->records[i].test + strlen("probe/");
        char *name = format("%.*s", (int)(type - 1 - start), start);
        strings_add_new(&grid->names, name);
        strings_add_new(&grid->flag_keys, member->records[i].flags_key);
        free(name);
    }
}

static const struct record *find(const struct member *member, const char *name, const char *type,
                                 const char *flags_key) {
    char *test = format("probe/%s/%s", name, type);
    const struct entry entry = entry_of(member_test(member, test), flags_key, flags_key);
    free(test);
    return entry_ran(entry) ? entry.worst : NULL;
}

static void print_label(const struct claims_grid *grid, enum ink ink, char *label) {
    fprintf(grid->style.stream, "%*s", grid->indent, "");
    print_padded_owned(grid->style, ink, -LABEL_WIDTH, label);
}

static void print_probe(const struct claims_grid *grid, const struct record *probe) {
    const char *mark = probe && is_failure(probe->verdict) ? "!" : "";
    print_padded_owned(grid->style, *mark ? INK_RED : INK_PLAIN, COLUMN,
                       !probe             ? duplicate(".")
                       : *probe->observed ? format("%.9s/%.9s%s", probe->observed, probe->claimed, mark)
                                          : format("%s%s", verdict_names[probe->verdict], mark));
}

/* Under the first flag set, a type that behaves unlike f32; under the others, a new failure or a new claim.
 */
static bool is_news(const struct claims_grid *grid, size_t column, const char *name,
                    const struct record *probe) {
    const char *first = grid->flag_keys.items[0];
    const bool under_first = strcmp(probe->flags_key, first) == 0;
    const struct record *known =
        find(grid->members[column], name, under_first ? "f32" : probed_type(probe), first);
    if (!known || known == probe ||
        (is_failure(probe->verdict) && (under_first || !is_failure(known->verdict))))
        return true;
    if (under_first)
        return strcmp(probe->observed, known->observed) != 0;
    return probe->verdict == VERDICT_PASS && known->verdict == VERDICT_MEASURED;
}

/* A row that is printed comes after the heading of its flags, and sets `*headed`. */
static void print_row(const struct claims_grid *grid, const char *name, const char *type,
                      const char *flags_key, bool *headed) {
    const struct record *row[COLUMNS];
    bool shown = false;
    for (size_t c = 0; c < grid->count; c++) {
        row[c] = find(grid->members[c], name, type ? type : grid->types[c], flags_key);
        shown |= row[c] && is_news(grid, c, name, row[c]);
    }
    if (!shown)
        return;
    if (*flags_key && !*headed)
        print_owned(grid->style, INK_FAINT, grid->indent, grid->indent + 2, format("with %s", flags_key));
    *headed = true;
    print_label(grid, INK_PLAIN,
                format("%s%s%s%s", *flags_key ? "  " : "", name, type ? " " : "", type ? type : ""));
    for (size_t c = 0; c < grid->count; c++)
        print_probe(grid, row[c]);
    fputc('\n', grid->style.stream);
}

/* Frees the grid's lists. */
static void print_grid(struct claims_grid *grid) {
    strings_sort(&grid->names);
    strings_sort(&grid->flag_keys);
    print_label(grid, INK_BOLD, duplicate("Probes: observed/claimed"));
    for (size_t c = 0; c < grid->count; c++)
        print_padded_owned(grid->style, INK_BOLD, COLUMN,
                           grid->types[c] ? duplicate(grid->types[c])
                                          : format("device %d", grid->members[c]->id));
    fputc('\n', grid->style.stream);
    for (size_t f = 0; f < grid->flag_keys.count; f++) {
        const char *flags_key = grid->flag_keys.items[f];
        bool headed = false;
        for (size_t n = 0; n < grid->names.count; n++) {
            if (grid->types[0])
                print_row(grid, grid->names.items[n], NULL, flags_key, &headed);
            for (enum type type = F16; type <= F64 && !grid->types[0]; type++)
                print_row(grid, grid->names.items[n], type_info[type].name, flags_key, &headed);
        }
    }
    strings_free(&grid->names);
    strings_free(&grid->flag_keys);
}

/* Probes that did not finish usually share one cause, which is given once. */
static void print_reasons(const struct claims_grid *grid, const struct member *member) {
    struct strings told = {0};
    for (size_t i = 0; i < member->count; i++) {
        const struct record *probe = &member->records[i];
        if (probed_type(probe) && is_failure(probe->verdict) &&
            (strings_add_new(&told, probe->reason) || *probe->observed))
            print_owned(grid->style, INK_RED, grid->indent, grid->indent + 2,
                        format("! %s: %s", *probe->observed ? probe->test : verdict_names[probe->verdict],
                               probe->reason));
    }
    strings_free(&told);
}

void claims_print_device(struct table_style style, const struct member *member) {
    struct claims_grid grid = {.style = style, .indent = 3};
    for (enum type type = F16; type <= F64; type++) {
        bool probed = false;
        for (size_t i = 0; i < member->count; i++) {
            const char *name = probed_type(&member->records[i]);
            probed |= name && strcmp(name, type_info[type].name) == 0;
        }
        if (probed) {
            grid.members[grid.count] = member;
            grid.types[grid.count++] = type_info[type].name;
        }
    }
    if (grid.count) {
        add_rows(&grid, member);
        print_grid(&grid);
        print_reasons(&grid, member);
    }
}

void claims_print_briefly(struct table_style style, const struct member *member) {
    struct text line = {0};
    for (const struct record *probe = member->records; probe < member->records + member->count; probe++) {
        const char *type = probed_type(probe), *name = probe->test + strlen("probe/");
        /* What the specification leaves no choice about is news only as a fault. */
        const bool is_choice =
            strcmp(probe->claimed, "either") == 0 || starts_with(probe->test, "probe/subnormals/");
        if (type && strcmp(type, "f32") == 0 && !*probe->flags && *probe->observed && is_choice)
            text_add(&line, "%s %.*s %s", line.length ? "," : "Probes of f32:", (int)(type - 1 - name), name,
                     probe->observed);
    }
    if (line.length) {
        text_add(&line, ".");
        print_owned(style, INK_PLAIN, 0, 2, text_take(&line));
        fputc('\n', style.stream);
    }
}

void claims_print_members(struct table_style style, const struct member *members, size_t count) {
    for (size_t first = 0; first < count; first += COLUMNS) {
        struct claims_grid grid = {.style = style, .count = smaller(COLUMNS, count - first)};
        for (size_t c = 0; c < grid.count; c++)
            add_rows(&grid, grid.members[c] = &members[first + c]);
        if (grid.names.count) {
            print_grid(&grid);
            fputc('\n', style.stream);
        }
    }
}
