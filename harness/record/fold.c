#include "harness/record/fold.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

enum { MOST_WIDTHS = 16 };

static json_t *flag_name(json_t *names, const char *flags) {
    char *label = flags_label(flags, false);
    json_t *name = json_string(label ? label : flags);
    set_string(names, json_string_value(name), flags);
    free(label);
    return name;
}

/* The entry of `groups` that equals `candidate`, which it takes over and adds if there is none. */
static json_t *group_of(json_t *groups, json_t *candidate) {
    char *key = json_line(candidate);
    if (!json_object_get(groups, key))
        json_object_set(groups, key, candidate);
    json_t *group = json_object_get(groups, key);
    json_decref(candidate);
    free(key);
    return group;
}

/* Joins the cells that differ only in width and stimulus. */
static json_t *fold_widths(struct records cells) {
    json_t *groups = json_object();
    for (const struct record *cell = cells.items; cell < cells.items + cells.count; cell++) {
        json_t *shape = record_json(cell);
        json_object_set_new(shape, "width", json_array());
        if (*cell->stimulus)
            json_object_set_new(shape, "stimulus", json_array());
        const json_t *group = group_of(groups, shape);
        json_array_append_new(json_object_get(group, "width"), json_integer(cell->width));
        if (*cell->stimulus)
            json_array_append_new(json_object_get(group, "stimulus"), json_string(cell->stimulus));
    }
    return groups;
}

static void fold_variant(struct results *folded, json_t *names, struct records cells) {
    json_t *by_width = fold_widths(cells), *lines = json_object(), *shape;
    const char *key;
    json_object_foreach (by_width, key, shape) {
        json_t *name = flag_name(names, get_string(shape, "flags"));
        json_object_set_new(shape, "flags", json_array());
        json_array_append_new(json_object_get(group_of(lines, json_incref(shape)), "flags"), name);
    }
    json_object_foreach (lines, key, shape)
        APPEND(folded->records, folded->count, (struct record){.line = json_line(shape)});
    json_decref(by_width);
    json_decref(lines);
}

static bool same_variant(const struct record *a, const struct record *b) {
    return a->device == b->device && strcmp(a->test, b->test) == 0 && strcmp(a->variant, b->variant) == 0;
}

struct results results_folded(const struct results *results) {
    struct results folded = {.run = json_copy(results->run),
                             .devices = json_incref(results->devices),
                             .driver_errors = json_incref(results->driver_errors)};
    json_t *names = json_object();
    json_object_set_new(folded.run, "flag_names", names);
    for (size_t first = 0, end = 0; first < results->count; first = end) {
        while (end < results->count && same_variant(&results->records[first], &results->records[end]))
            end++;
        fold_variant(&folded, names, (struct records){&results->records[first], end - first});
    }
    return folded;
}

/* A folded record, taken apart. */
struct folded {
    const struct record *record;
    const json_t *flags, *widths, *stimuli; /* lists; the last may be NULL */
    char *others;                           /* the other fields, as a JSON object */
};

static bool check_folded(const struct folded *folded, const json_t *names, struct error *error) {
    size_t sets = json_array_size(folded->flags), widths = json_array_size(folded->widths);
    bool ok = sets > 0 && sets <= json_object_size(names) && widths > 0 && widths <= MOST_WIDTHS &&
              (!folded->stimuli || json_array_size(folded->stimuli) == widths);
    for (size_t f = 0; ok && f < sets; f++) {
        const char *name = json_string_value(json_array_get(folded->flags, f));
        ok = name && json_is_string(json_object_get(names, name));
    }
    for (size_t w = 0; ok && w < widths; w++)
        ok = json_is_integer(json_array_get(folded->widths, w)) &&
             (!folded->stimuli || json_is_string(json_array_get(folded->stimuli, w)));
    if (ok)
        return true;
    char *test = printable(folded->record->test);
    fail(
        error,
        "a folded record of %s is damaged: it needs a list of flags out of run.flag_names, a list of widths, "
        "and a stimulus for each width or for none",
        test);
    free(test);
    return false;
}

/* The lines are put together as text: Jansson would take several times as long for each. */
static void add_cells(struct results *results, const struct folded *folded, const json_t *flags) {
    char *quoted_flags = json_line(flags), *key = flags_key(json_string_value(flags));
    for (size_t w = 0; w < json_array_size(folded->widths); w++) {
        const json_t *stimulus = json_array_get(folded->stimuli, w);
        char *quoted_stimulus = stimulus ? json_line(stimulus) : duplicate("");
        struct record cell = *folded->record;
        cell.test = duplicate(cell.test);
        cell.variant = duplicate(cell.variant);
        cell.reason = duplicate(cell.reason);
        cell.digest = duplicate(cell.digest);
        cell.flags = duplicate(json_string_value(flags));
        cell.flags_key = duplicate(key);
        cell.width = (int)json_integer_value(json_array_get(folded->widths, w));
        cell.stimulus = duplicate(stimulus ? json_string_value(stimulus) : "");
        cell.line =
            format("%.*s,\"flags\":%s,\"width\":%d%s%s}", (int)strlen(folded->others) - 1, folded->others,
                   quoted_flags, cell.width, stimulus ? ",\"stimulus\":" : "", quoted_stimulus);
        APPEND(results->records, results->count, cell);
        free(quoted_stimulus);
    }
    free(quoted_flags);
    free(key);
}

/* Takes over `record`. */
static bool unfold_record(struct results *results, struct record *record, const json_t *names,
                          struct error *error) {
    json_t *json = record_json(record), *others = json_copy(json);
    json_object_del(others, "flags");
    json_object_del(others, "width");
    json_object_del(others, "stimulus");
    struct folded folded = {record, json_object_get(json, "flags"), json_object_get(json, "width"),
                            json_object_get(json, "stimulus"), json_line(others)};
    bool plain = !json_is_array(folded.flags) && !json_is_array(folded.widths),
         ok = plain || check_folded(&folded, names, error);
    for (size_t f = 0; ok && f < json_array_size(folded.flags); f++)
        add_cells(results, &folded,
                  json_object_get(names, json_string_value(json_array_get(folded.flags, f))));
    if (plain)
        APPEND(results->records, results->count, *record);
    else
        record_free(record);
    free(folded.others);
    json_decref(others);
    json_decref(json);
    return ok;
}

bool results_unfold(struct results *results, struct error *error) {
    const json_t *names = json_object_get(results->run, "flag_names");
    if (!names && !get_bool(results->run, "compact"))
        return true;
    struct records lines = {results->records, results->count};
    results->records = NULL;
    results->count = 0;
    bool ok = true;
    for (size_t i = 0; i < lines.count; i++)
        ok &= unfold_record(results, &lines.items[i], names, error);
    free(lines.items);
    json_object_del(results->run, "flag_names");
    return ok;
}
