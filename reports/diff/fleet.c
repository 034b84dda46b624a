#include "reports/diff/fleet.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"

enum { MOST_EXAMPLES = 8, MOST_NAMES = 12 };

/* Devices that agree in every cell that they share. */
struct camp {
    size_t *members; /* places in the collection; the first has the most cells, and speaks for all */
    size_t count;
    /* Against the fleet's first camp: */
    size_t differing;
    struct strings examples; /* the first few cells that differ, and how */
};

/* Two or more devices of one model. */
struct fleet {
    struct camp *camps; /* the largest first */
    size_t camp_count;
    size_t *strangers; /* members that ran no cell in common with the others */
    size_t stranger_count;
    bool partly_by_verdict; /* bits could not be compared everywhere */
};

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

/* Nothing tells the two apart, and neither run repeats the other. A file without a host does not tell which
 * card of a model it is from. */
static bool are_runs_of_one_device(const struct member *a, const struct member *b) {
    const unsigned needed = LIKE_NAME | LIKE_PLATFORM | LIKE_DRIVER;
    const char *host = a->source->results.head.run.host;
    return a->source != b->source && (device_likeness(a->device, b->device, false) & needed) == needed &&
           strcmp(host, b->source->results.head.run.host) == 0 && (a->id == b->id || !*host) &&
           strcmp(a->device->uuid, b->device->uuid) == 0 && strcmp(a->device->pci, b->device->pci) == 0 &&
           (!have_same_inputs(a, b) || !compare(a, b, NULL).shared);
}

static size_t *find_first_runs(const struct collection *collection) {
    size_t *first = allocate(collection->count, sizeof *first);
    for (size_t i = 0; i < collection->count; i++)
        while (first[i] < i &&
               (first[first[i]] != first[i] ||
                !are_runs_of_one_device(&collection->members[first[i]], &collection->members[i])))
            first[i]++;
    return first;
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

/* Strangers do not count. */
static size_t fleet_size(const struct fleet *fleet) {
    size_t size = 0;
    for (size_t c = 0; c < fleet->camp_count; c++)
        size += fleet->camps[c].count;
    return size;
}

static bool has_majority(const struct fleet *fleet) {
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

/* Where to find the card; with `in_full`, also its UUID and its file. */
static void add_whereabouts(struct text *text, const struct member *member, bool in_full) {
    const char *host = member->source->results.head.run.host, *pci = member->device->pci,
               *uuid = member->device->uuid;
    text_add(text, "%s device %d", *host ? host : member->source->path, member->id);
    if (in_full)
        text_add(text, " (%s%s%s%s%s%sdriver %s, in %s)", *pci ? "PCI " : "", pci, *pci ? ", " : "",
                 *uuid ? "UUID " : "", uuid, *uuid ? ", " : "", member->device->driver, member->source->path);
}

static void add_names(struct text *text, const struct collection *collection, const size_t *members,
                      size_t count, bool in_full) {
    size_t shown = in_full ? count : smaller(count, MOST_NAMES);
    for (size_t i = 0; i < shown; i++) {
        const struct member *member = &collection->members[members[i]];
        text_add(text, "%s", i ? ", " : "");
        add_whereabouts(text, member, in_full);
        if (member->count < collection->members[members[0]].count)
            text_add(text, " (only %zu of %zu cells)", member->count, collection->members[members[0]].count);
    }
    if (shown < count)
        text_add(text, " and %zu more", count - shown);
    text_add(text, ".");
}

static char *headline(const struct fleet *fleet, const struct collection *collection) {
    struct text text = {0};
    const struct device *device = collection->members[fleet->camps[0].members[0]].device;
    text_add(&text, "Fleet of %zu, %s: ", fleet_size(fleet), device->name);
    if (fleet->camp_count == 1)
        text_add(&text, "all agree%s.", fleet->partly_by_verdict ? "" : ", bit for bit");
    else if (has_majority(fleet))
        text_add(&text, "%zu agree, %zu %s not.", fleet->camps[0].count,
                 fleet_size(fleet) - fleet->camps[0].count,
                 fleet_size(fleet) - fleet->camps[0].count == 1 ? "does" : "do");
    else
        text_add(&text, "%zu groups differ, and none is a majority.", fleet->camp_count);
    if (fleet->partly_by_verdict)
        text_add(&text,
                 " Some cells are compared by verdict only: their inputs differ, or a digest is missing.");
    return text_take(&text);
}

static char *camp_text(const struct fleet *fleet, const struct collection *collection, size_t place) {
    const struct camp *camp = &fleet->camps[place];
    struct text text = {0};
    if (!has_majority(fleet))
        text_add(&text, "Group %zu: ", place + 1);
    else
        text_add(&text, "%s: ",
                 place == 0         ? "In agreement"
                 : camp->count == 1 ? "Odd one out"
                                    : "Odd ones out");
    add_names(&text, collection, camp->members, camp->count, place > 0 || !has_majority(fleet));
    if (camp->differing)
        text_add(&text, " %zu %s from %s%s:", camp->differing,
                 camp->differing == 1 ? "cell differs" : "cells differ",
                 has_majority(fleet) ? "the majority" : "group 1",
                 camp->differing > camp->examples.count ? ", such as" : "");
    return text_take(&text);
}

static void add_finding(struct fleets *fleets, struct fleet_finding finding) {
    APPEND(fleets->findings, fleets->finding_count, finding);
}

/* The findings take over the camps' examples. */
static void describe(struct fleets *fleets, const struct fleet *fleet, const struct collection *collection) {
    add_finding(fleets, (struct fleet_finding){headline(fleet, collection), .is_headline = true,
                                               .alarming = fleet->camp_count > 1});
    for (size_t c = 0; c < fleet->camp_count; c++)
        add_finding(fleets, (struct fleet_finding){camp_text(fleet, collection, c), .alarming = c > 0,
                                                   .examples = fleet->camps[c].examples});
    if (fleet->stranger_count) {
        struct text text = {0};
        text_add(&text, "No cell in common with these: ");
        add_names(&text, collection, fleet->strangers, fleet->stranger_count, false);
        add_finding(fleets, (struct fleet_finding){.text = text_take(&text)});
    }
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
            describe(fleets, &fleet, collection);
        }
        for (size_t c = 0; c < fleet.camp_count; c++)
            free(fleet.camps[c].members);
        free(fleet.camps);
        free(fleet.strangers);
    }
}

struct fleets fleets_of(const struct collection *collection) {
    struct fleets fleets = {.twin = find_twins(collection),
                            .first_run = find_first_runs(collection),
                            .odd = allocate(collection->count, sizeof(bool))};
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
        size_t devices = 0;
        for (size_t i = 0; i < count; i++)
            devices += fleets.first_run[places[i]] == places[i];
        if (devices > 1)
            add_fleets(&fleets, collection, places, count);
    }
    free(places);
    free(order);
    return fleets;
}

void fleets_free(struct fleets *fleets) {
    for (size_t i = 0; i < fleets->finding_count; i++) {
        free(fleets->findings[i].text);
        strings_free(&fleets->findings[i].examples);
    }
    free(fleets->findings);
    free(fleets->twin);
    free(fleets->first_run);
    free(fleets->odd);
    *fleets = (struct fleets){0};
}
