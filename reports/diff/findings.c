/* The fleets in words. */
#include "harness/base/memory.h"
#include "reports/diff/fleet.h"

enum { MOST_NAMES = 12 };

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

static void add_finding(struct fleets *fleets, char *text, bool alarming, const struct strings *examples) {
    APPEND(fleets->findings, fleets->finding_count, (struct fleet_finding){text, alarming, examples});
}

void fleets_describe(struct fleets *fleets, const struct collection *collection) {
    for (size_t f = 0; f < fleets->count; f++) {
        const struct fleet *fleet = &fleets->items[f];
        add_finding(fleets, headline(fleet, collection), fleet->camp_count > 1, NULL);
        for (size_t c = 0; c < fleet->camp_count; c++)
            add_finding(fleets, camp_text(fleet, collection, c), c > 0, &fleet->camps[c].examples);
        if (fleet->stranger_count) {
            static const struct strings none;
            struct text text = {0};
            text_add(&text, "No cell in common with these: ");
            add_names(&text, collection, fleet->strangers, fleet->stranger_count, false);
            add_finding(fleets, text_take(&text), false, &none);
        }
    }
}
