#include "reports/diff/diff.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/compare.h"
#include "reports/diff/pairing.h"

struct diffing {
    struct diff *diff;
    const struct results *old, *new;
    const struct diff_options *options;
    const char *other_settings; /* NULL, or how the seeds, depths or numbers of inputs differ */
    size_t elsewhere;           /* old cells that are ASKED_ELSEWHERE */
};

static enum mark mark_of(const struct change *change) {
    const bool fails = is_failure(change->new->verdict);
    if (change->worse)
        return change->kind == CHANGE_NEW_FAILURE ? MARK_NEW : MARK_WORSE;
    if (!change->old || change->kind == CHANGE_OTHER_INPUTS)
        return MARK_NONE;
    if (change->kind == CHANGE_FLAKY || (fails && record_is_flaky(change->old)))
        return MARK_FLAKY;
    return fails ? MARK_KNOWN : change->kind == CHANGE_FIXED ? MARK_FIXED : MARK_NONE;
}

/* Its kind is CHANGE_KIND_COUNT if the cell is unchanged. With --pair a new cell may come here twice. */
static void add_cell(struct diffing *diffing, struct change change) {
    struct diff *diff = diffing->diff;
    change.worse |= change.kind <= CHANGE_NOW_SKIPPED;
    if (change.new && !is_regression(diff->marks[change.new - diffing->new->records]))
        diff->marks[change.new - diffing->new->records] = mark_of(&change);
    if (change.kind != CHANGE_KIND_COUNT)
        APPEND(diff->changes, diff->count, change);
    if (change.kind == CHANGE_CELL_GONE) {
        char *title = record_title(change.old);
        strings_adopt(&diff->missing,
                      format("%s has vanished from %s", title, diff->pairs[change.pair].new_device->name));
        free(title);
    }
}

/* Why a cell that one side lacks may be neither lost nor new; NULL if both should have the same cells. */
static const char *why_cells_differ(const struct diffing *diffing, const struct device_pair *pair) {
    if (diffing->old->head.run.settings.depth != diffing->new->head.run.settings.depth)
        return "the depths differ";
    if (diffing->options->scope && diffing->options->scope->unread_files)
        return "a case file was not checked";
    return pair->old_device && !same_vendor(pair->old_device, pair->new_device) ? "the vendors differ" : NULL;
}

static void add_undecided(struct diffing *diffing, const struct device_pair *pair, size_t count,
                          const char *what, const char *why) {
    if (count)
        strings_adopt(&diffing->diff->undecided,
                      format("Not compared on device %d, %s: %zu cell%s %s, because %s.",
                             pair->new_device->id, pair->new_device->name, count, count == 1 ? "" : "s", what,
                             why));
}

/* Sets pair->earlier, and adds the old cells that find no partner. */
static void match_cells(struct diffing *diffing, size_t place) {
    struct device_pair *pair = &diffing->diff->pairs[place];
    const struct diff_scope *scope = diffing->options->scope;
    const char *why = why_cells_differ(diffing, pair);
    enum asking *asking = allocate(pair->old_cells.count, sizeof *asking);
    for (size_t i = 0; i < pair->old_cells.count; i++)
        asking[i] = scope ? scope->asking(scope->context, &pair->old_cells.items[i], pair->new_device->id)
                          : ASKED_FOR;
    pair->superseded = allocate(pair->old_cells.count, sizeof *pair->superseded);
    pair->earlier = allocate(pair->new_cells.count, sizeof(const struct record *));
    for (size_t i = 0; i < pair->new_cells.count; i++) {
        pair->earlier[i] = earlier_cell(pair, &pair->new_cells.items[i], asking);
        if (pair->earlier[i])
            pair->superseded[pair->earlier[i] - pair->old_cells.items] = true;
    }
    size_t unmatched = 0;
    for (size_t i = 0; i < pair->old_cells.count; i++) {
        const struct record *old = &pair->old_cells.items[i];
        diffing->elsewhere += asking[i] == ASKED_ELSEWHERE;
        if (pair->superseded[i] || asking[i] != ASKED_FOR)
            continue;
        const bool gone = !why && !old->verdict_only && diffing->new->head.run.complete;
        add_cell(diffing, (struct change){
                              .kind = gone ? CHANGE_CELL_GONE : CHANGE_UNMATCHED, .pair = place, .old = old});
        pair->superseded[i] = gone;
        unmatched += !gone && diffing->new->head.run.complete;
    }
    add_undecided(diffing, pair, unmatched, "that the new results lack",
                  why ? why : "they may come from a run at another depth");
    free(asking);
}

static void compare_new_cells(struct diffing *diffing, size_t place) {
    struct device_pair *pair = &diffing->diff->pairs[place];
    const char *why =
        diffing->old->head.run.complete ? why_cells_differ(diffing, pair) : "the old run did not get so far";
    size_t other_inputs = 0, unmatched = 0;
    for (size_t i = 0; i < pair->new_cells.count; i++) {
        struct change change = {.pair = place, .old = pair->earlier[i], .new = &pair->new_cells.items[i]};
        if (change.old) {
            pair->unchanged += !compare_cell(&change, !diffing->other_settings, diffing->options->strict);
            pair->compared++;
            other_inputs += change.kind == CHANGE_OTHER_INPUTS;
        } else if (is_failure(change.new->verdict)) {
            change.kind = why ? CHANGE_CELL_ADDED : CHANGE_NEW_FAILURE;
            unmatched += why != NULL;
        } else {
            change.kind = pair->old_device ? CHANGE_CELL_ADDED : CHANGE_KIND_COUNT;
        }
        add_cell(diffing, change);
    }
    add_undecided(diffing, pair, unmatched, "failing that the old results lack", why);
    add_undecided(
        diffing, pair, other_inputs, "whose errors or bits count",
        diffing->other_settings
            ? diffing->other_settings
            : "the stimulus differs (the suite's kernel or inputs changed, or the driver's image formats)");
}

/* A sentence for each driver that does not load, and did before. */
static struct strings lost_drivers(const struct results_head *old, const struct results_head *new) {
    struct strings sentences = {0};
    for (size_t n = 0; n < new->driver_error_count; n++) {
        const struct driver_error *entry = &new->driver_errors[n];
        bool known = false;
        for (size_t o = 0; o < old->driver_error_count; o++)
            known |= strcmp(old->driver_errors[o].library, entry->library) == 0;
        if (!known)
            strings_adopt(&sentences, format("driver %s did not load: %s", entry->driver, entry->error));
    }
    return sentences;
}

/* `lost` is "" or tells of the drivers that no longer load. */
static void compare_devices(struct diffing *diffing, size_t place, const char *lost) {
    struct diff *diff = diffing->diff;
    const struct device_pair *pair = &diff->pairs[place];
    char *title = device_describe(pair->new_device ? pair->new_device : pair->old_device);
    struct change change = {.kind = pair->new_device ? CHANGE_DEVICE_ADDED : CHANGE_DEVICE_GONE,
                            .pair = place};
    if (!pair->new_device) {
        change.worse = true;
        change.detail = format("%s is absent%s%s", title, *lost ? "; " : "", lost);
        strings_add(&diff->missing, change.detail);
    } else if (!pair->old_device) {
        change.detail = format("%s has no partner, so its failures are new; %s", title,
                               diffing->options->scope ? "--update-baseline adds it, --device leaves it out"
                                                       : "--pair OLD=NEW gives it one");
    } else {
        compare_claims(diff, place);
        if (*lost && may_stand_in(pair))
            strings_adopt(&diff->undecided,
                          format("%s may only stand in for the driver that you meant to compare: %s. Mend or "
                                 "remove that driver, or pair the devices with 'clgauge diff --pair'.",
                                 title, lost));
    }
    if (change.detail)
        APPEND(diff->changes, diff->count, change);
    free(title);
}

static void note_side(struct diff *diff, const struct results *results, const char *side, bool note_shard) {
    const struct run_shard *shard = &results->head.run.shard;
    if (!results->head.run.complete) {
        diff->incomplete = true;
        strings_adopt(&diff->undecided, format("The %s run is incomplete; --resume finishes it.", side));
    }
    if (shard->count && note_shard)
        strings_adopt(&diff->notes,
                      format("The %s file is only shard %d of %d; 'clgauge merge' joins shards.", side,
                             shard->index, shard->count));
}

static void add_notes(struct diffing *diffing, const char *lost) {
    struct diff *diff = diffing->diff;
    const struct diff_scope *scope = diffing->options->scope;
    const char *before = diffing->old->head.run.version, *after = diffing->new->head.run.version;
    if (diff->undecided.count && diffing->other_settings)
        strings_add(&diff->notes, "Give both runs the same --seed, --depth and --inputs.");
    if (strcmp(before, after) != 0)
        strings_adopt(&diff->notes, format("The files come from clgauge %s and %s.", before, after));
    if (*lost && !diff->missing.count && !diff->undecided.count)
        strings_adopt(&diff->notes, format("In the new run, %s.", lost));
    note_side(diff, diffing->old, "old", true);
    note_side(diff, diffing->new, "new", !scope);
    if (scope && scope->unread_files)
        strings_adopt(&diff->undecided,
                      format("Case files that could not be checked: %zu.", scope->unread_files));
    if (!some_cell_ran(diffing->new) && !diffing->new->head.run.shard.count)
        strings_add(&diff->undecided, "No cell ran in the new results.");
    if (diff_compared(diff) == 0 && !(diffing->elsewhere && diffing->new->head.run.shard.count))
        strings_add(&diff->undecided, "The two sides have no cell in common.");
    for (size_t i = 0; i < diff->undecided.count; i++)
        strings_add(&diff->notes, diff->undecided.items[i]);
}

static int compare_changes(const void *first, const void *second) {
    const struct change *a = first, *b = second;
    if (a->pair != b->pair)
        return a->pair < b->pair ? -1 : 1;
    if (a->kind != b->kind)
        return a->kind < b->kind ? -1 : 1;
    return a->detail ? strcmp(a->detail, b->detail) : record_compare_cells(change_cell(a), change_cell(b));
}

bool diff_compute(struct diff *diff, const struct results *old, const struct results *new,
                  const struct diff_options *options, struct error *error) {
    *diff = (struct diff){old, new, .marks = allocate(new->count, sizeof *diff->marks)};
    struct diffing diffing = {diff, old, new, options,
                              .other_settings =
                                  why_inputs_differ(&old->head.run.settings, &new->head.run.settings)};
    struct strings drivers = lost_drivers(&old->head, &new->head);
    char *lost = strings_join(&drivers, "; ");
    const bool paired = pair_devices(diff, old, new, options, drivers.count > 0, error);
    for (size_t i = 0; paired && i < diff->pair_count; i++) {
        compare_devices(&diffing, i, lost);
        if (!diff->pairs[i].new_device)
            continue;
        match_cells(&diffing, i);
        compare_new_cells(&diffing, i);
        if (options->times)
            add_slower(diff, i);
    }
    add_notes(&diffing, lost);
    if (diff->count)
        qsort(diff->changes, diff->count, sizeof *diff->changes, compare_changes);
    for (size_t i = 0; i < diff->count; i++)
        diff->worse += diff->changes[i].worse;
    strings_free(&drivers);
    free(lost);
    return paired;
}

bool some_cell_ran(const struct results *results) {
    for (size_t i = 0; i < results->count; i++)
        if (results->records[i].verdict != VERDICT_SKIP)
            return true;
    return false;
}

size_t diff_compared(const struct diff *diff) {
    size_t count = 0;
    for (size_t i = 0; i < diff->pair_count; i++)
        count += diff->pairs[i].compared;
    return count;
}

void diff_free(struct diff *diff) {
    for (size_t i = 0; i < diff->count; i++)
        free(diff->changes[i].detail);
    for (size_t i = 0; i < diff->pair_count; i++) {
        free(diff->pairs[i].earlier);
        free(diff->pairs[i].superseded);
    }
    free(diff->changes);
    free(diff->pairs);
    free(diff->marks);
    strings_free(&diff->undecided);
    strings_free(&diff->missing);
    strings_free(&diff->notes);
    *diff = (struct diff){0};
}
