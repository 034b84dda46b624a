/* Devices of one model should give the same bits. Groups those that do, and names the odd one out. */
#pragma once

#include "reports/faults/collection.h"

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

struct fleets {
    struct fleet *items;
    size_t count;
    /* By member: the first with the same cells, verdicts and bits, which may be itself. */
    size_t *twin;
    bool *odd; /* by member: outside a camp that holds most of its fleet */
};

struct fleets fleets_of(const struct collection *collection);
void fleets_free(struct fleets *fleets);

/* Strangers do not count. */
size_t fleet_size(const struct fleet *fleet);
bool has_majority(const struct fleet *fleet);
