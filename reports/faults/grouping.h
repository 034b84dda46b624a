/* Sightings that have one cause, as far as the records can tell. */
#pragma once

#include "reports/faults/sighting.h"

/* Where a fault can be seen, or seen not to be. */
enum { IN_SCALARS = 1 << 0, IN_VECTORS = 1 << 1, WITHOUT_FLAGS = 1 << 2, PLACE_COUNT = 3 };
extern const char *const place_names[PLACE_COUNT];

struct sighting_group {
    char *key, *id; /* they differ only where two groups have one key */
    const struct cell_sighting **sightings;
    size_t count;
    const struct cell_sighting *example;
    unsigned strikes, spares; /* places */
    bool broad;               /* it joins subjects that are no kin */
};

/* `records` are all of the device's. */
struct sighting_group *groups_of(struct records records, const struct cell_sighting *sightings,
                                 size_t sighting_count, size_t *count);
void groups_free(struct sighting_group *groups, size_t count);
/* The same cell under another flag set; NULL if it did not run. */
const struct record *under_flags(struct records records, const struct record *record, const char *flags_key);
/* All records of the test of `record`, which is one of `records`. */
struct records records_beside(struct records records, const struct record *record);
