#include "reports/faults/fleet.h"

#include <string.h>
#include <xxhash.h>

#include "harness/base/memory.h"
#include "reports/diff/pairing.h"
#include "reports/faults/entry.h"

enum { MOST_EXAMPLES = 8 };

struct comparison {
    size_t shared, differing;
    bool by_verdict; /* some shared cell has no bits to compare */
};

/* Which of the two a faulty kernel ends in is chance. */
static enum verdict rank_of(const struct record *record) {
    return record->verdict == VERDICT_TIMEOUT ? VERDICT_CRASH : record->verdict;
}

static bool have_same_inputs(const struct member *a, const struct member *b) {
    return !why_runs_unlike(a->source->results.run, b->source->results.run);
}

/* A GPU's name may hold its driver's version. On a CPU, another version is another implementation. */
static bool are_one_model(const struct member *a, const struct member *b) {
    if (strcmp(get_string(a->device, "platform"), get_string(b->device, "platform")) != 0)
        return false;
    return strcmp(get_string(a->device, "type"), "cpu") == 0
               ? strcmp(get_string(a->device, "name"), get_string(b->device, "name")) == 0
               : same_model(a->device, b->device);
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
static struct comparison compare(const struct member *a, const struct member *b, struct strings *examples) {
    bool same_inputs = have_same_inputs(a, b);
    struct comparison found = {0};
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

static uint64_t hash_on(uint64_t hash, const char *text) {
    return XXH3_64bits_withSeed(text, strlen(text), hash);
}

/* Equal for members with the same cells, verdicts and bits; 0 if bits are missing. */
static uint64_t fingerprint(const struct member *member) {
    uint64_t hash = 1;
    for (size_t i = 0; i < member->count; i++) {
        const struct record *record = &member->records[i];
        bool ran = record->verdict != VERDICT_SKIP && record->verdict <= VERDICT_FAIL;
        if (ran && !*record->digest && !record->order_dependent)
            return 0;
        const char *parts[] = {record->test,      record->variant,
                               record->flags_key, verdict_names[rank_of(record)],
                               record->stimulus,  record->order_dependent ? "" : record->digest};
        for (size_t p = 0; p < COUNT_OF(parts); p++)
            hash = hash_on(hash + (uint64_t)record->width, parts[p]);
    }
    return hash;
}

static size_t *find_twins(const struct collection *collection) {
    size_t *twin = allocate(collection->count, sizeof *twin);
    uint64_t *prints = allocate(collection->count, sizeof *prints);
    for (size_t i = 0; i < collection->count; i++) {
        prints[i] = fingerprint(&collection->members[i]);
        const struct member *member = &collection->members[i], *other = collection->members;
        for (; other < member; other++)
            if (prints[i] && prints[other - collection->members] == prints[i] &&
                are_one_model(other, member) && have_same_inputs(other, member))
                break;
        twin[i] = (size_t)(other - collection->members);
    }
    free(prints);
    return twin;
}

/* Agreement on shared cells is not transitive, so a newcomer is compared with all of a camp but twins. */
static struct comparison compare_with_camp(const struct collection *collection, const size_t *twin,
                                           const struct camp *camp, size_t newcomer) {
    struct comparison total = {0};
    for (size_t i = 0; i < camp->count && !total.differing; i++) {
        size_t other = camp->members[i];
        if (twin[other] != other)
            continue;
        struct comparison one = compare(&collection->members[other], &collection->members[newcomer], NULL);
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
        struct comparison found = compare_with_camp(collection, twin, &fleet->camps[c], member);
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
    return fleets;
}

void fleets_free(struct fleets *fleets) {
    for (size_t i = 0; i < fleets->count; i++)
        fleet_free(&fleets->items[i]);
    free(fleets->items);
    free(fleets->twin);
    free(fleets->odd);
    *fleets = (struct fleets){0};
}
