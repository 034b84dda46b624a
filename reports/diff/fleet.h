/* Devices of one model should give the same bits. Groups those that do, and names the odd one out. */
#pragma once

#include "reports/faults/collection.h"

/* A sentence for the reader, with the cells that bear it out. */
struct fleet_finding {
    char *text;
    bool is_headline, alarming;
    struct strings examples;
};

struct fleets {
    struct fleet_finding *findings; /* the same for every format; each fleet starts with its headline */
    size_t finding_count;
    /* By member: the first with the same cells, verdicts and bits, which may be itself. */
    size_t *twin;
    /* By member: the first that is the same device, in a file of other tests or inputs. It may be itself. */
    size_t *first_run;
    bool *odd; /* by member: outside a camp that holds most of its fleet */
};

struct fleets fleets_of(const struct collection *collection);
void fleets_free(struct fleets *fleets);
