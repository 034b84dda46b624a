/* Splits a plan among machines. Pure: the same plan splits the same way everywhere. */
#pragma once

#include "harness/plan/plan.h"

struct shard {
    int index, count; /* from 1; a count of 0 for the whole run */
};

/* Leaves the cells of one shard. Each device's cost is spread evenly, by whole jobs where those fit. */
void plan_keep_shard(struct plan *plan, struct shard shard);
/* A hash of the cells and their order. It does not depend on the devices' indices. */
uint64_t plan_fingerprint(const struct plan *plan);
