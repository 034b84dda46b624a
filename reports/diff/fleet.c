#include "reports/diff/fleet.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"

enum { MOST_EXAMPLES = 8 };

struct cell_agreement {
    size_t shared, differing;
    bool by_verdict; /* some shared cell has no bits to compare */
};

/* Which of the two a faulty kernel ends in is chance. */
static enum verdict rank_of(const struct record *record) {
    return record->verdict == VERDICT_TIMEOUT ? VERDICT_CRASH : record->verdict;
}

static bool have_same_inputs(const struct member *a, const struct member *b) {
    return !why_inputs_differ(&a->source->results.head.run.settings, &b->source->results.head.run.settings);
}

/* A GPU's name may hold its driver's version. On a CPU, another version is another implementation. */
static bool are_one_model(const struct member *a, const struct member *b) {
    const unsigned likeness = device_likeness(a->device, b->device, false);
    return (likeness & LIKE_PLATFORM) && (likeness & (a->device->is_cpu ? LIKE_NAME : LIKE_MODEL));
}

static char *difference_text(const struct record *usual, const struct record *other) {
    char *name = record_title(other), *here = entry_text(other, true), *there = entry_text(usual, true),
         *text;
    if (rank_of(usual) != rank_of(other))
        text = format("%s: %s, not %s", name, verdict_names[other->verdict], verdict_names[usual->verdict]);
    else if (strcmp(here, there) != 0)
        text = format("%s: other bits; %s, not %s", name, here, there);
    else
        text = format("%s: other bits", name);
    free(name);
    free(here);
    free(there);
    return text;
}

/* Without `examples`, stops at the first difference. */
static struct cell_agreement compare(const struct member *a, const struct member *b,
                                     struct strings *examples) {
    bool same_inputs = have_same_inputs(a, b);
    struct cell_agreement found = {0};
    for (size_t i = 0, j = 0; i < a->count && j < b->count && (examples || !found.differing);) {
        const struct record *x = &a->records[i], *y = &b->records[j];
        int order = record_compare_cells(x, y);
        i += order <= 0;
        j += order >= 0;
        if (order != 0 || (x->verdict == VERDICT_SKIP && y->verdict == VERDICT_SKIP))
            continue;
        bool has_bits = x->verdict <= VERDICT_FAIL && !x->order_dependent && !y->order_dependent;
        bool by_bits =
            has_bits && same_inputs && *x->digest && *y->digest && !strcmp(x->stimulus, y->stimulus);
        bool differs = rank_of(x) != rank_of(y) || (by_bits && strcmp(x->digest, y->digest) != 0);
        found.shared++;
        found.differing += differs;
        found.by_verdict |= has_bits && !by_bits && !differs;
        if (differs && examples && examples->count < MOST_EXAMPLES)
            strings_adopt(examples, difference_text(x, y));
    }
    return found;
}

static bool are_twins(const struct member *a, const struct member *b) {
    if (a->count != b->count || !are_one_model(a, b) || !have_same_inputs(a, b))
        return false;
    for (size_t i = 0; i < a->count; i++)
        if (record_compare_cells(&a->records[i], &b->records[i]) != 0)
            return false;
    const struct cell_agreement found = compare(a, b, NULL);
    return !found.differing && !found.by_verdict;
}

static size_t *find_twins(const struct collection *collection) {
    size_t *twin = allocate(collection->count, sizeof *twin);
    for (size_t i = 0; i < collection->count; i++)
        while (twin[i] < i && (twin[twin[i]] != twin[i] ||
                               !are_twins(&collection->members[twin[i]], &collection->members[i])))
            twin[i]++;
    return twin;
}

/* Agreement on shared cells is not transitive, so a newcomer is compared with all of a camp but twins. */
static struct cell_agreement compare_with_camp(const struct collection *collection, const size_t *twin,
                                               const struct camp *camp, size_t newcomer) {
    struct cell_agreement total = {0};
    for (size_t i = 0; i < camp->count && !total.differing; i++) {
        size_t other = camp->members[i];
        if (twin[other] != other)
            continue;
        struct cell_agreement one =
            compare(&collection->members[other], &collection->members[newcomer], NULL);
        total.shared += one.shared;
        total.differing += one.differing;
        total.by_verdict |= one.by_verdict;
    }
    return total;
}

static void enlist(struct fleet *fleet, const struct collection *collection, const size_t *twin,
                   size_t member) {
    bool related = fleet->camp_count == 0;
    for (size_t c = 0; c < fleet->camp_count; c++) {
        struct cell_agreement found = compare_with_camp(collection, twin, &fleet->camps[c], member);
        related |= found.shared > 0;
        if (found.shared && !found.differing) {
            fleet->partly_by_verdict |= found.by_verdict;
            APPEND(fleet->camps[c].members, fleet->camps[c].count, member);
            return;
        }
    }
    if (!related) {
        APPEND(fleet->strangers, fleet->stranger_count, member);
        return;
    }
    struct camp camp = {0};
    APPEND(camp.members, camp.count, member);
    APPEND(fleet->camps, fleet->camp_count, camp);
}

static int larger_camp_first(const void *first, const void *second) {
    const struct camp *a = first, *b = second;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    return a->members[0] < b->members[0] ? -1 : 1;
}

size_t fleet_size(const struct fleet *fleet) {
    size_t size = 0;
    for (size_t c = 0; c < fleet->camp_count; c++)
        size += fleet->camps[c].count;
    return size;
}

bool has_majority(const struct fleet *fleet) {
    return 2 * fleet->camps[0].count > fleet_size(fleet);
}

static void rank_camps(struct fleet *fleet, const struct collection *collection, bool *odd) {
    qsort(fleet->camps, fleet->camp_count, sizeof *fleet->camps, larger_camp_first);
    const struct camp *usual = &fleet->camps[0];
    for (struct camp *camp = fleet->camps + 1; camp < fleet->camps + fleet->camp_count; camp++) {
        /* The first pair differs, unless one of the two lacks the cells in question. */
        for (size_t pair = 0; pair < usual->count * camp->count && !camp->differing; pair++)
            camp->differing =
                compare(&collection->members[usual->members[pair % usual->count]],
                        &collection->members[camp->members[pair / usual->count]], &camp->examples)
                    .differing;
        for (size_t i = 0; i < camp->count; i++)
            odd[camp->members[i]] = has_majority(fleet);
    }
}

static int most_cells_first(const void *first, const void *second) {
    const struct member *a = *(const struct member *const *)first, *b = *(const struct member *const *)second;
    return a->count != b->count ? (a->count < b->count) - (a->count > b->count) : (a > b) - (a < b);
}

static void fleet_free(struct fleet *fleet) {
    for (size_t c = 0; c < fleet->camp_count; c++) {
        free(fleet->camps[c].members);
        strings_free(&fleet->camps[c].examples);
    }
    free(fleet->camps);
    free(fleet->strangers);
}

/* Members of one model that ran other tests than the first of them make a fleet of their own. */
static void add_fleets(struct fleets *fleets, const struct collection *collection, size_t *members,
                       size_t count) {
    while (count > 1) {
        struct fleet fleet = {0};
        for (size_t i = 0; i < count; i++)
            enlist(&fleet, collection, fleets->twin, members[i]);
        for (count = 0; count < fleet.stranger_count; count++)
            members[count] = fleet.strangers[count];
        if (fleet_size(&fleet) > 1) {
            rank_camps(&fleet, collection, fleets->odd);
            APPEND(fleets->items, fleets->count, fleet);
        } else {
            fleet_free(&fleet);
        }
    }
}

struct fleets fleets_of(const struct collection *collection) {
    struct fleets fleets = {.twin = find_twins(collection), .odd = allocate(collection->count, sizeof(bool))};
    const struct member **order = allocate(collection->count, sizeof(const struct member *));
    size_t *places = allocate(collection->count, sizeof *places);
    for (size_t i = 0; i < collection->count; i++)
        order[i] = &collection->members[i];
    qsort(order, collection->count, sizeof(const struct member *), most_cells_first);
    for (size_t first = 0; first < collection->count; first++) {
        const struct member *model = order[first];
        size_t count = 0;
        for (size_t i = first; model && i < collection->count; i++) {
            if (order[i] && are_one_model(model, order[i])) {
                places[count++] = (size_t)(order[i] - collection->members);
                order[i] = NULL;
            }
        }
        add_fleets(&fleets, collection, places, count);
    }
    free(places);
    free(order);
    fleets_describe(&fleets, collection);
    return fleets;
}

void fleets_free(struct fleets *fleets) {
    for (size_t i = 0; i < fleets->count; i++)
        fleet_free(&fleets->items[i]);
    for (size_t i = 0; i < fleets->finding_count; i++)
        free(fleets->findings[i].text);
    free(fleets->findings);
    free(fleets->items);
    free(fleets->twin);
    free(fleets->odd);
    *fleets = (struct fleets){0};
}
