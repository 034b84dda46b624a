#include "reports/diff/fault_changes.h"

#include <inttypes.h>
#include <string.h>

#include "reports/faults/faults.h"

const struct change_name fate_names[FATE_COUNT] = {
    [FATE_NEW] = {"new", "New faults"},
    [FATE_WORSE] = {"worse", "Faults that got worse"},
    [FATE_FIXED] = {"fixed", "Fixed faults"},
    [FATE_PARTLY_FIXED] = {"partly-fixed", "Partly fixed faults"},
};

static bool has_fault(const struct record *record, const char *id) {
    return record && (strcmp(record->fault, id) == 0 || strings_contain(&record->other_faults, id));
}

static bool has_fault_beyond(const struct record *record, const struct record *other) {
    for (size_t i = 0; i < record->other_faults.count; i++)
        if (!has_fault(other, record->other_faults.items[i]))
            return true;
    return !has_fault(other, record->fault);
}

/* A cell that fails worse counts for the faults that it has gained, or else for its gravest. */
static bool brings(const struct change *change, const char *id) {
    if ((change->kind != CHANGE_NEW_FAILURE && change->kind != CHANGE_WORSE_FAILURE) ||
        !has_fault(change->new, id))
        return false;
    return has_fault_beyond(change->new, change->old) ? !has_fault(change->old, id)
                                                      : strcmp(change->new->fault, id) == 0;
}

/* A cell that still fails has lost a fault only if it has gained none, as that may be the same by another id.
 */
static bool cures(const struct change *change, const char *id) {
    return has_fault(change->old, id) &&
           (change->kind == CHANGE_FIXED ||
            (change->kind == CHANGE_OTHER_FAILURE && change->new->verdict == VERDICT_FAIL &&
             change->new->symptom_count && !has_fault(change->new, id) &&
             !has_fault_beyond(change->new, change->old)));
}

static bool is_example(const struct record *record, const struct fault_example *example) {
    return record->width == example->width && strcmp(record->test, example->test) == 0 &&
           strcmp(record->variant, example->variant) == 0 && strcmp(record->flags, example->flags) == 0;
}

static struct fault_change collect(const struct diff *diff, size_t pair, const struct fault *fault,
                                   bool is_new, bool *told) {
    struct fault_change found = {.pair = pair, .fault = fault};
    for (size_t i = 0; i < diff->count; i++) {
        const struct change *change = &diff->changes[i];
        if (change->pair != pair || !(is_new ? brings : cures)(change, fault->id))
            continue;
        told[i] = is_new || !change->worse;
        if (found.cells++ == 0 || is_example(is_new ? change->new : change->old, &fault->example))
            found.example = change;
    }
    return found;
}

static void add_side(struct fault_changes *changes, const struct diff *diff, size_t pair, bool is_new) {
    const struct device *old = diff->pairs[pair].old_device,
                        *device = is_new ? diff->pairs[pair].new_device : old;
    const struct results_head *head = is_new ? &diff->new->head : &diff->old->head;
    for (size_t i = 0; device && i < head->fault_count; i++) {
        const struct fault *fault = &head->faults[i];
        if (fault->device != device->id)
            continue;
        struct fault_change found = collect(diff, pair, fault, is_new, changes->told);
        if (is_new)
            found.fate = old && fault_find(diff->old, old->id, fault->id) ? FATE_WORSE : FATE_NEW;
        else
            found.fate =
                found.cells < fault->cells ||
                        (found.cells && fault_find(diff->new, diff->pairs[pair].new_device->id, fault->id))
                    ? FATE_PARTLY_FIXED
                    : FATE_FIXED;
        if (found.cells)
            APPEND(changes->items, changes->count, found);
    }
}

static int display_order(const void *first, const void *second) {
    const struct fault_change *a = first, *b = second;
    if (a->pair != b->pair)
        return a->pair < b->pair ? -1 : 1;
    return a->fate != b->fate ? (int)a->fate - (int)b->fate : (a->fault > b->fault) - (a->fault < b->fault);
}

struct fault_changes fault_changes_of(const struct diff *diff) {
    struct fault_changes changes = {.told = allocate(diff->count, sizeof(bool))};
    for (size_t pair = 0; pair < diff->pair_count; pair++) {
        add_side(&changes, diff, pair, true);
        add_side(&changes, diff, pair, false);
    }
    if (changes.count)
        qsort(changes.items, changes.count, sizeof *changes.items, display_order);
    return changes;
}

void fault_changes_free(struct fault_changes *changes) {
    free(changes->items);
    free(changes->told);
}

static const char *plural(size_t count) {
    return count == 1 ? "" : "s";
}

char *fault_change_text(const struct fault_change *change) {
    const struct fault *fault = change->fault;
    struct text words = {0};
    if (change->cells < fault->cells)
        text_add(&words, "%zu of its %" PRIu64 " cells", change->cells, fault->cells);
    else
        text_add(&words, "%zu cell%s", change->cells, plural(change->cells));
    if (*fault->scope && change->fate != FATE_PARTLY_FIXED)
        text_add(&words, "; %s", fault->scope);
    if (*fault->cure && change->fate <= FATE_WORSE)
        text_add(&words, "; cure: %s", fault->cure);
    return text_take(&words);
}

static void add_count(struct text *words, size_t count, const char *before, const char *after) {
    if (count)
        text_add(words, "%s%zu %s%s%s", words->length ? ", " : "", count, before, plural(count), after);
}

char *diff_verdict(const struct diff *diff) {
    const size_t compared = diff_compared(diff);
    if (!diff->count && !diff->undecided.count)
        return format("No changes in %zu cell%s.", compared, plural(compared));
    struct fault_changes changes = fault_changes_of(diff);
    size_t fates[FATE_COUNT] = {0}, others[2] = {0}; /* by `worse` */
    for (size_t i = 0; i < changes.count; i++)
        fates[changes.items[i].fate]++;
    for (size_t i = 0; i < diff->count; i++)
        others[diff->changes[i].worse] += !changes.told[i];
    fault_changes_free(&changes);

    struct text counts = {0}, words = {0};
    add_count(&counts, fates[FATE_NEW], "new fault", "");
    add_count(&counts, fates[FATE_WORSE], "worse fault", "");
    add_count(&counts, others[true], "change", " for the worse");
    add_count(&counts, fates[FATE_FIXED], "fixed fault", "");
    add_count(&counts, fates[FATE_PARTLY_FIXED], "partly fixed fault", "");
    if (diff->worse)
        text_add(&words, "Worse: %s.%s", counts.data,
                 diff->undecided.count ? " Not everything could be compared." : "");
    else if (diff->undecided.count)
        text_add(&words, "Undecided: not everything could be compared.");
    else {
        add_count(&counts, others[false], counts.length ? "other change" : "change", "");
        text_add(&words, "Nothing got worse: %s in %zu cell%s compared.", counts.data, compared,
                 plural(compared));
    }
    free(counts.data);
    return text_take(&words);
}
