/* The faults of the published results. `make known-faults` writes the list, and the program holds a copy. */
#pragma once

#include "reports/faults/grouping.h"

/* The columns of the list, which are those of `clgauge report --format faults`. */
enum known_column {
    KNOWN_DRIVER,
    KNOWN_ID,
    KNOWN_RANK,
    KNOWN_TITLE,
    KNOWN_EXAMPLE,
    KNOWN_RERUN,
    KNOWN_SPARES,
    KNOWN_TESTS,
    KNOWN_COLUMNS,
};

/* The drivers with a fault of the group's key in one of `tests`, unless it spares a place that this strikes.
 */
struct strings drivers_known_for(const struct sighting_group *group, const struct strings *tests);
