#include "reports/diff/diff.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/compare.h"
#include "reports/diff/pairing.h"
#include "reports/diff/slower.h"

struct comparison {
    struct diff *diff;
    const struct results *old, *new;
    const struct diff_options *options;
    size_t other_stimulus;
    struct change *timed; /* of the pair at hand */
    size_t timed_count;
};

static void add_both(struct comparison *comparison, size_t pair, const struct record *old,
                     const struct record *new) {
    comparison->other_stimulus +=
        diff_add_cells(comparison->diff, pair, old, new, comparison->options->strict);
    if (comparison->options->times && old->kernel_ns && new->kernel_ns && old->inputs == new->inputs &&
        !stimulus_differs(old, new))
        APPEND(comparison->timed, comparison->timed_count,
               (struct change){.kind = CHANGE_SLOWER, .pair = pair, .old = old, .new = new});
}

/* A cell on one side counts only if the other side should have had it. */
static void add_single(struct comparison *comparison, size_t pair, const struct record *old,
                       const struct record *new) {
    const struct results *lacking = old ? comparison->new : comparison->old;
    bool expected = !comparison->diff->pairs[pair].verdicts_only && get_bool(lacking->run, "complete");
    struct change change = {.pair = pair, .old = old, .new = new};
    if (old)
        change.kind = expected && !old->verdict_only ? CHANGE_CELL_GONE : CHANGE_UNMATCHED;
    else if (new)
        change.kind = expected && is_failure(new->verdict) ? CHANGE_NEW_FAILURE : CHANGE_CELL_ADDED;
    change.worse = change.kind <= CHANGE_NOW_SKIPPED;
    APPEND(comparison->diff->changes, comparison->diff->count, change);
}

static void compare_pair(struct comparison *comparison, size_t pair) {
    struct device_pair *devices = &comparison->diff->pairs[pair];
    devices->verdicts_only =
        why_unlike(comparison->old->run, comparison->new->run, devices->old, devices->new);
    struct records old = results_of_device(comparison->old, (int)get_integer(devices->old, "id")),
                   new = results_of_device(comparison->new, (int)get_integer(devices->new, "id"));
    for (size_t o = 0, n = 0; o < old.count || n < new.count;) {
        int order = o == old.count   ? 1
                    : n == new.count ? -1
                                     : record_compare_cells(&old.items[o], &new.items[n]);
        if (order == 0)
            add_both(comparison, pair, &old.items[o++], &new.items[n++]);
        else if (order < 0)
            add_single(comparison, pair, &old.items[o++], NULL);
        else
            add_single(comparison, pair, NULL, &new.items[n++]);
    }
    add_slower(comparison->diff, comparison->timed, comparison->timed_count);
    free(comparison->timed);
    comparison->timed = NULL;
    comparison->timed_count = 0;
    compare_claims(comparison->diff, pair);
}

static void add_new_device(struct diff *diff, const struct results *new, const json_t *device) {
    struct records records = results_of_device(new, (int)get_integer(device, "id"));
    size_t failing = 0;
    for (size_t i = 0; i < records.count; i++)
        failing += is_failure(records.items[i].verdict);
    char *title = device_title(device);
    APPEND(
        diff->changes, diff->count,
        (struct change){.kind = CHANGE_DEVICE_ADDED,
                        .pair = diff->pair_count,
                        .detail = format("%s has no partner (--pair gives it one); %zu of its %zu cells fail",
                                         title, failing, records.count)});
    APPEND(diff->pairs, diff->pair_count, (struct device_pair){.new = device, .paired_by = ""});
    free(title);
}

static void add_unpaired(struct diff *diff, const struct results *old, const struct results *new) {
    for (size_t i = 0; i < json_array_size(old->devices); i++) {
        const json_t *device = json_array_get(old->devices, i);
        if (!pair_of_old(diff, device)) {
            APPEND(diff->pairs, diff->pair_count, (struct device_pair){.old = device, .paired_by = ""});
            add_device_gone(diff, diff->pair_count - 1, new->driver_errors);
        }
    }
    for (size_t i = 0; i < json_array_size(new->devices); i++)
        if (!pair_of_new(diff, json_array_get(new->devices, i)))
            add_new_device(diff, new, json_array_get(new->devices, i));
}

static void note_side(struct diff *diff, const struct results *results, const char *side) {
    const json_t *shard = json_object_get(results->run, "shard");
    if (!get_bool(results->run, "complete")) {
        diff->incomplete = true;
        strings_adopt(
            &diff->notes,
            format("The %s run is incomplete: cells that it did not reach are not compared.", side));
    }
    if (shard)
        strings_adopt(&diff->notes,
                      format("The %s file is only shard %d of %d; 'clgauge merge' joins shards.", side,
                             (int)get_integer(shard, "index"), (int)get_integer(shard, "count")));
}

bool diff_compute(struct diff *diff, const struct results *old, const struct results *new,
                  const struct diff_options *options, struct error *error) {
    *diff = (struct diff){0};
    if (!pair_by_hand(diff, old, new, &options->pairs, error)) {
        diff_free(diff);
        return false;
    }
    pair_by_identity(diff, old, new);
    if (diff->pair_count == 0 && json_array_size(old->devices) == 1 && json_array_size(new->devices) == 1)
        APPEND(diff->pairs, diff->pair_count,
               (struct device_pair){.old = json_array_get(old->devices, 0),
                                    .new = json_array_get(new->devices, 0),
                                    .paired_by = "being the only ones"});
    struct comparison comparison = {.diff = diff, .old = old, .new = new, .options = options};
    for (size_t i = 0; i < diff->pair_count; i++)
        compare_pair(&comparison, i);
    add_unpaired(diff, old, new);
    note_side(diff, old, "old");
    note_side(diff, new, "new");
    const char *before = get_string(old->run, "version"), *after = get_string(new->run, "version");
    if (strcmp(before, after) != 0)
        strings_adopt(&diff->notes, format("The files come from clgauge %s and %s.", before, after));
    diff_conclude(diff, comparison.other_stimulus);
    return true;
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
    free(diff->changes);
    free(diff->pairs);
    strings_free(&diff->notes);
    *diff = (struct diff){0};
}
