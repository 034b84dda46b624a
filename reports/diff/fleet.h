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

/* A sentence for the reader, with the cells that bear it out. */
struct fleet_finding {
    char *text;
    bool alarming;
    const struct strings *examples; /* NULL for a fleet's headline */
};

struct fleets {
    struct fleet *items;
    size_t count;
    struct fleet_finding *findings; /* the same for every format; each fleet starts with its headline */
    size_t finding_count;
    /* By member: the first with the same cells, verdicts and bits, which may be itself. */
    size_t *twin;
    bool *odd; /* by member: outside a camp that holds most of its fleet */
};

struct fleets fleets_of(const struct collection *collection);
void fleets_free(struct fleets *fleets);

/* For fleets_of: fills `findings`. */
void fleets_describe(struct fleets *fleets, const struct collection *collection);
/* Strangers do not count. */
size_t fleet_size(const struct fleet *fleet);
bool has_majority(const struct fleet *fleet);
