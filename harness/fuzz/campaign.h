/* Plans generated kernels, and runs the plan a stage at a time, with the failures sorted out in between. */
#pragma once

#include "harness/process/progress.h"
#include "harness/process/session.h"
#include "harness/record/results.h"

enum { MOST_KERNELS = 1000000 };

struct campaign {
    uint64_t count; /* of kernels; 0 to go by `seconds` */
    double seconds;
    int shards; /* at least 1 */
    bool no_shrink;
    bool by_turns; /* each kernel gets one of the default flag sets, and not all of the request's */
};

/* The default flag sets. */
void campaign_add_flag_sets(struct strings *sets);
/* False if a pattern selects no kernel. */
bool campaign_plan(const struct campaign *campaign, const struct session *session, struct plan *plan,
                   struct error *error);
/* As session_run, but true too if the time is up. The listener has to keep the records in `results`. */
bool campaign_run(const struct campaign *campaign, struct session *session, const struct plan *plan,
                  struct listener listener, struct results *results, struct progress *progress);
