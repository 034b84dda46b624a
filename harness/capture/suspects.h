/* Launches that are not on disk, and that the driver has not reported as finished. */
#pragma once

#include "harness/capture/raw.h"

/* More than one, since a driver may report a launch some time after it has begun the next. */
enum { MOST_SUSPECTS = 4 };

struct suspect {
    uint64_t number;
    bool has_failed; /* as the driver says */
    struct raw_flight about;
};

/* The earliest that differ from each other, and the latest, which is the one if the program waits for each.
 * Returns how many. */
size_t suspects_find(const struct ledger *ledger, bool of_living_processes,
                     struct suspect suspects[MOST_SUSPECTS]);
/* Turns a copy of the suspect's model into the suspect, with the model's memory. */
void suspect_impose(const struct suspect *suspect, struct raw_launch *model);
