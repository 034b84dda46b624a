/* A group of sightings in words. The caller frees each string. */
#pragma once

#include "reports/faults/grouping.h"

char *title_of(const struct sighting_group *group);
char *rule_of(const struct sighting_group *group);
/* `records` are all of the device's. */
char *scope_of(const struct sighting_group *group);
char *cure_of(const struct sighting_group *group, struct records records);
char *example_of(const struct cell_sighting *sighting);
/* "a, b and c"; past `most` items, "a, b and 4 more". */
char *list_in_words(const struct strings *items, size_t most);
