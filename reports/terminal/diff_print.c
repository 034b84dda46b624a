#include "reports/terminal/diff_print.h"

#include <math.h>
#include <string.h>

#include "harness/base/json.h"
#include "harness/base/memory.h"
#include "reports/diff/compare.h"

enum {
    EACH_CELL_UP_TO = 12, /* of one kind; past that, one cell stands for its test */
    MOST_GRAVE = 100,     /* tests shown of a kind that is worse or fixed */
    MOST_MILD = 12,
    MOST_NAMES = 40, /* of the tests not shown */
};

/* The changes of one kind to one test. */
struct change_group {
    const struct change *largest;
    size_t count;
};

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

/* By what factor a cell moved, as a logarithm; errors far below an ulp or the limit weigh little. */
static double size_of(const struct change *change) {
    if (change->kind == CHANGE_SLOWER)
        return log((double)change->new->kernel_ns / (double)change->old->kernel_ns);
    if (!change->old || !change->new || change->old->verdict != change->new->verdict)
        return 0;
    struct error_movement error = error_movement(change->old, change->new);
    return fmax(0, fabs(log((error.new + 0.1) / (error.old + 0.1))));
}

static int larger_first(const void *first, const void *second) {
    const struct change *a = ((const struct change_group *)first)->largest,
                        *b = ((const struct change_group *)second)->largest;
    if (size_of(a) != size_of(b))
        return size_of(a) > size_of(b) ? -1 : 1;
    return (a > b) - (a < b);
}

static struct change_group *group_by_test(const struct change *changes, size_t count, bool each,
                                          size_t *group_count) {
    struct change_group *groups = allocate(count, sizeof *groups);
    for (size_t i = 0; i < count; i++) {
        if (each || i == 0 || strcmp(change_cell(&changes[i])->test, change_cell(&changes[i - 1])->test) != 0)
            groups[(*group_count)++].largest = &changes[i];
        struct change_group *group = &groups[*group_count - 1];
        group->count++;
        if (size_of(&changes[i]) > size_of(group->largest))
            group->largest = &changes[i];
    }
    if (!each)
        qsort(groups, *group_count, sizeof *groups, larger_first);
    return groups;
}

static void print_group(struct table_style style, struct change_group group) {
    struct text title = {0};
    char *cell = record_title(change_cell(group.largest)), *words = change_text(group.largest);
    text_add(&title, "%s", cell);
    if (group.count > 1)
        text_add(&title, " (and %zu more cell%s)", group.count - 1, plural(group.count - 1));
    if (title.length + strlen(words) + 6 <= PAGE_WIDTH) {
        print_owned(style, INK_PLAIN, 4, 6, format("%s: %s", title.data, words));
    } else {
        print_wrapped(style, INK_PLAIN, 4, 6, title.data);
        print_wrapped(style, INK_PLAIN, 8, 8, words);
    }
    free(title.data);
    free(cell);
    free(words);
}

static void print_rest(struct table_style style, const struct change_group *groups, size_t count) {
    struct text line = {0};
    text_add(&line, "%zu more test%s (--verbose shows each cell):", count, plural(count));
    for (size_t i = 0; i < smaller(count, MOST_NAMES); i++)
        text_add(&line, " %s", change_cell(groups[i].largest)->test);
    text_add(&line, "%s", count > MOST_NAMES ? " ..." : "");
    print_owned(style, INK_FAINT, 4, 6, text_take(&line));
}

/* Changes of one kind within one pair. */
static void print_kind(struct table_style style, const struct change *changes, size_t count) {
    enum change_kind kind = changes[0].kind;
    size_t worse = 0;
    for (size_t i = 0; i < count; i++)
        worse += changes[i].worse;
    enum ink ink = worse ? INK_RED : kind == CHANGE_FIXED ? INK_GREEN : INK_BOLD;
    if (changes[0].detail) {
        print_wrapped(style, ink, 2, 2, change_names[kind].heading);
        for (size_t i = 0; i < count; i++)
            print_wrapped(style, INK_PLAIN, 4, 6, changes[i].detail);
        return;
    }
    print_owned(style, ink, 2, 2,
                format("%s: %zu cell%s%s", change_names[kind].heading, count, plural(count),
                       worse && kind > CHANGE_NOW_SKIPPED ? " (--strict counts changed bits as worse)" : ""));
    size_t group_count = 0, most = style.verbose ? count : kind <= CHANGE_FIXED ? MOST_GRAVE : MOST_MILD;
    struct change_group *groups =
        group_by_test(changes, count, style.verbose || count <= EACH_CELL_UP_TO, &group_count);
    for (size_t i = 0; i < smaller(group_count, most); i++)
        print_group(style, groups[i]);
    if (group_count > most)
        print_rest(style, groups + most, group_count - most);
    free(groups);
}

static void print_device(struct table_style style, const char *side, const struct device *device) {
    if (!device)
        return;
    char *title = device_describe(device);
    print_owned(style, INK_BOLD, 0, 5, format("%s: device %d, %s", side, device->id, title));
    free(title);
}

static void print_heading(struct table_style style, const struct device_pair *pair) {
    print_device(style, "old", pair->old_device);
    print_device(style, "new", pair->new_device);
    if (pair->old_device && pair->new_device)
        print_owned(style, INK_FAINT, 0, 0,
                    format("Paired by %s. %zu cell%s compared, %zu the same.", pair->paired_by,
                           pair->compared, plural(pair->compared), pair->unchanged));
}

void diff_print(struct table_style style, const struct diff *diff) {
    size_t next = 0;
    for (size_t p = 0; p < diff->pair_count && (diff->count || style.verbose); p++) {
        print_heading(style, &diff->pairs[p]);
        for (size_t first = next; next < diff->count && diff->changes[next].pair == p; first = next) {
            while (next < diff->count && diff->changes[next].pair == p &&
                   diff->changes[next].kind == diff->changes[first].kind)
                next++;
            fputc('\n', style.stream);
            print_kind(style, diff->changes + first, next - first);
        }
        fputc('\n', style.stream);
    }
    for (size_t i = 0; i < diff->notes.count; i++)
        print_wrapped(style, INK_YELLOW, 0, 2, diff->notes.items[i]);
}

void diff_print_conclusion(struct table_style style, const struct diff *diff) {
    size_t compared = diff_compared(diff);
    if (diff->worse)
        print_owned(style, INK_RED, 0, 0,
                    format("Worse: %zu of %zu change%s.", diff->worse, diff->count, plural(diff->count)));
    else if (diff->undecided.count)
        print_wrapped(style, INK_YELLOW, 0, 0, "Undecided: not everything could be compared.");
    else if (diff->count)
        print_owned(style, INK_GREEN, 0, 0,
                    format("Nothing got worse: %zu change%s in %zu cell%s compared.", diff->count,
                           plural(diff->count), compared, plural(compared)));
    else
        print_owned(style, INK_GREEN, 0, 0, format("No changes in %zu cell%s.", compared, plural(compared)));
}

static json_t *change_to_json(const struct diff *diff, const struct change *change) {
    const struct device_pair *pair = &diff->pairs[change->pair];
    const struct record *cell = change_cell(change);
    json_t *json =
        json_pack("{ss sb so? so?}", "kind", change_names[change->kind].key, "worse", change->worse,
                  "old_device", pair->old_device ? json_integer(pair->old_device->id) : NULL, "new_device",
                  pair->new_device ? json_integer(pair->new_device->id) : NULL);
    if (cell) {
        set_string(json, "test", cell->test);
        set_string(json, "variant", cell->variant);
        set_string(json, "flags", cell->flags);
        set_integer(json, "width", cell->width);
    }
    set_owned_string(json, "words", change_text(change));
    return json;
}

void diff_print_json(FILE *stream, const struct diff *diff) {
    char *notes = form_write(&form_strings, &diff->notes),
         *undecided = form_write(&form_strings, &diff->undecided);
    fprintf(
        stream,
        "{\n\"worse\": %zu,\n\"compared\": %zu,\n\"incomplete\": %s,\n\"undecided\": %s,\n\"notes\": %s,\n"
        "\"changes\": [\n",
        diff->worse, diff_compared(diff), diff->incomplete ? "true" : "false", undecided, notes);
    free(notes);
    free(undecided);
    for (size_t i = 0; i < diff->count; i++) {
        json_t *json = change_to_json(diff, &diff->changes[i]);
        char *line = json_line(json);
        fprintf(stream, "%s%s\n", line, i + 1 < diff->count ? "," : "");
        free(line);
        json_decref(json);
    }
    fputs("]\n}\n", stream);
}
