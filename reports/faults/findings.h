/* The fleets in words, the same for every format. */
#pragma once

#include "reports/faults/fleet.h"

/* A sentence for the reader, with the cells that bear it out. */
struct finding {
    char *text;
    bool alarming;
    const struct strings *examples; /* NULL for a headline */
};

/* What there is to say about all fleets; each starts with its headline. Valid while `fleets` is. */
struct finding *fleets_findings(const struct fleets *fleets, const struct collection *collection,
                                size_t *count);
void findings_free(struct finding *findings, size_t count);
