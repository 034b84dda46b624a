#include "harness/record/fold.h"

#include <string.h>

#include "harness/base/flags.h"

enum { MOST_WIDTHS = 16 };

static const char *named_flags(const struct run *run, const char *name) {
    for (size_t i = 0; i < run->flag_name_count; i++)
        if (strcmp(run->flag_names[i].name, name) == 0)
            return run->flag_names[i].flags;
    return NULL;
}

static char *name_flags(struct run *run, const char *flags) {
    char *name = flags_label(flags, false);
    name = name ? name : duplicate(flags);
    if (!named_flags(run, name))
        APPEND(run->flag_names, run->flag_name_count, (struct flag_name){duplicate(name), duplicate(flags)});
    return name;
}

/* The line of `lines`, from `first` on, that has the text of `shape`; it is added if there is none. `texts`
 * has those lines' texts as they were added. */
static struct record *line_like(struct results *lines, size_t first, struct strings *texts,
                                const struct record *shape, bool stimulated) {
    char *own = record_text(shape), *text = format("%d%s", stimulated, own);
    size_t place = 0;
    while (place < texts->count && strcmp(texts->items[place], text) != 0)
        place++;
    if (place == texts->count) {
        strings_add(texts, text);
        APPEND(lines->records, lines->count, record_copy(shape));
    }
    free(own);
    free(text);
    return &lines->records[first + place];
}

/* Joins the cells that differ only in width and stimulus, and then the lines that differ only in flags. */
static void fold_variant(struct results *folded, struct records cells) {
    struct results by_width = {0};
    struct strings texts = {0};
    for (const struct record *cell = cells.items; cell < cells.items + cells.count; cell++) {
        struct record shape = *cell;
        shape.width = 0;
        shape.stimulus = NULL;
        struct folded_key *key = &line_like(&by_width, 0, &texts, &shape, *cell->stimulus)->folded;
        APPEND(key->widths, key->width_count, cell->width);
        if (*cell->stimulus)
            strings_add(&key->stimuli, cell->stimulus);
    }
    strings_free(&texts);
    for (size_t i = 0, first = folded->count; i < by_width.count; i++) {
        struct record shape = by_width.records[i];
        char *name = name_flags(&folded->head.run, shape.flags);
        shape.flags = NULL;
        strings_adopt(&line_like(folded, first, &texts, &shape, false)->folded.flags, name);
    }
    strings_free(&texts);
    results_free(&by_width);
}

static bool same_variant(const struct record *a, const struct record *b) {
    return a->device == b->device && strcmp(a->test, b->test) == 0 && strcmp(a->variant, b->variant) == 0;
}

struct results results_folded(const struct results *results) {
    struct results folded = {0};
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        while (end < results->count && same_variant(&results->records[first], &results->records[end]))
            end++;
        fold_variant(&folded, (struct records){&results->records[first], end - first});
    }
    return folded;
}

static bool check_folded(const struct record *line, const struct run *run, struct error *error) {
    const struct folded_key *key = &line->folded;
    bool ok = key->flags.count > 0 && key->flags.count <= run->flag_name_count && key->width_count > 0 &&
              key->width_count <= MOST_WIDTHS &&
              (key->stimuli.count ? key->stimuli.count == key->width_count : !*line->stimulus);
    for (size_t f = 0; ok && f < key->flags.count; f++)
        ok = named_flags(run, key->flags.items[f]);
    for (size_t w = 0; ok && w < key->width_count; w++)
        ok = key->widths[w] != NO_INDEX && (!key->stimuli.count || *key->stimuli.items[w]);
    if (ok)
        return true;
    char *test = printable(line->test);
    fail(error,
         "a folded record of %s is damaged: it needs a list of flags out of run.flag_names, a list of "
         "widths, and a stimulus for each width or for none",
         test);
    free(test);
    return false;
}

static void add_cells(struct results *results, const struct record *line) {
    const struct folded_key *key = &line->folded;
    struct record cell = *line;
    cell.folded = (struct folded_key){0};
    for (size_t f = 0; f < key->flags.count; f++) {
        cell.flags = duplicate(named_flags(&results->head.run, key->flags.items[f]));
        cell.flags_key = flags_key(cell.flags);
        for (size_t w = 0; w < key->width_count; w++) {
            cell.width = key->widths[w];
            cell.stimulus = key->stimuli.count ? key->stimuli.items[w] : NULL;
            APPEND(results->records, results->count, record_copy(&cell));
        }
        free(cell.flags);
        free(cell.flags_key);
    }
}

bool results_unfold(struct results *results, struct error *error) {
    struct run *run = &results->head.run;
    if (!run->flag_name_count && !run->compact)
        return true;
    struct results lines = {.records = results->records, .count = results->count};
    results->records = NULL;
    results->count = 0;
    bool ok = true;
    for (struct record *line = lines.records; ok && line && line < lines.records + lines.count; line++) {
        if (!line->folded.flags.count && !line->folded.width_count)
            APPEND(results->records, results->count, record_take(line));
        else if ((ok = check_folded(line, run, error)))
            add_cells(results, line);
        record_free(line);
    }
    lines.head.run.flag_names = run->flag_names;
    lines.head.run.flag_name_count = run->flag_name_count;
    run->flag_names = NULL;
    run->flag_name_count = 0;
    results_free(&lines);
    return ok;
}
