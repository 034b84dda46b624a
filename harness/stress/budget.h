/* How many processes run in each stage, and how much memory each gets. Pure. */
#pragma once

#include "harness/stress/model.h"

enum { MOST_STAGES = 6, LEAST_SHARE = 4 * TILE_BYTES };

/* 1, 4, 8 and 24 as far as they are below `processes`, then `processes`. Returns how many. */
size_t ramp_stages(int processes, int counts[MOST_STAGES]);

/* What --memory asks for. Both 0: the default. */
struct memory_wish {
    double share;
    uint64_t bytes;
};

/* 50%, 512M, 1.5GiB. */
bool memory_wish_parse(const char *text, struct memory_wish *wish, struct error *error);
/* Bytes for the buffers of all processes together, out of `available`. */
bool memory_budget(struct memory_wish wish, const struct device *device, uint64_t available, int processes,
                   uint64_t *bytes, struct error *error);

struct block_layout {
    size_t count, bytes;
};

/* Two or more equal blocks of whole tiles, none above `most_block`, within `bytes`. */
struct block_layout block_layout(uint64_t bytes, size_t most_block);
