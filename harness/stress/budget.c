#include "harness/stress/budget.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

enum {
    CONTEXT_ALLOWANCE = 512 << 20, /* what a driver may take for itself, in each process */
    CPU_DEFAULT = 512 << 20,       /* enough to overflow the caches, and the machine stays usable */
};

size_t ramp_stages(int processes, int counts[MOST_STAGES]) {
    static const int steps[] = {1, 4, 8, 24};
    size_t count = 0;
    for (; count < COUNT_OF(steps) && steps[count] < processes; count++)
        counts[count] = steps[count];
    counts[count] = processes;
    return count + 1;
}

bool memory_wish_parse(const char *text, struct memory_wish *wish, struct error *error) {
    static const char units[] = "KMGT";
    char *end;
    double number = strtod(text, &end);
    end += strspn(end, " ");
    const char *unit = *end ? strchr(units, toupper((unsigned char)*end)) : NULL;
    bool is_size = unit && (!end[1] || strcasecmp(end + 1, "B") == 0 || strcasecmp(end + 1, "iB") == 0);
    double bytes = is_size ? ldexp(number, 10 * (int)(unit - units + 1)) : 0;
    if (strcmp(end, "%") == 0 && number > 0 && number <= 100)
        *wish = (struct memory_wish){.share = number / 100};
    else if (bytes >= 1 && bytes < 0x1p62)
        *wish = (struct memory_wish){.bytes = (uint64_t)bytes};
    else
        return fail(error, "'%s' is neither a share up to 100%% nor a size such as 512M or 8G", text);
    return true;
}

bool memory_budget(struct memory_wish wish, const struct device *device, uint64_t available, int processes,
                   uint64_t *bytes, struct error *error) {
    uint64_t least = (uint64_t)processes * LEAST_SHARE,
             share = (uint64_t)((wish.share > 0 ? wish.share : 0.5) * (double)available);
    *bytes = wish.bytes ? wish.bytes : share - smaller((uint64_t)processes * CONTEXT_ALLOWANCE, share / 2);
    if (!wish.bytes && wish.share == 0 && device->is_cpu)
        *bytes = smaller(*bytes, device->simulated ? least : larger(least, CPU_DEFAULT));
    if (*bytes >= least && *bytes <= available)
        return true;
    char *asked = bytes_text(*bytes), *limit = bytes_text(*bytes < least ? least : available);
    if (*bytes < least)
        fail(error, "device %d: %s of memory is too little: --processes %d needs --memory of %s or more",
             device->id, asked, processes, limit);
    else
        fail(error, "device %d: --memory asks for %s, but only %s is available", device->id, asked, limit);
    free(asked);
    free(limit);
    return false;
}

struct block_layout block_layout(uint64_t bytes, size_t most_block) {
    size_t tiles = bytes / TILE_BYTES, most_tiles = larger(most_block / TILE_BYTES, 1),
           count = larger(2, (tiles + most_tiles - 1) / most_tiles);
    return (struct block_layout){count, larger(tiles / count, 1) * TILE_BYTES};
}
