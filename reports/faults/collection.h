/* The devices of several results files, side by side: what every format of `clgauge report` draws on. */
#pragma once

#include "harness/record/results.h"

struct source {
    const char *path;
    struct results results;
};

/* One device of one file. */
struct member {
    const struct source *source;
    const json_t *device;
    const struct record *records; /* sorted */
    size_t count, verdicts[VERDICT_COUNT], failures;
    char *label; /* a few words that no other member has */
};

/* Starts as {0}. */
struct collection {
    struct source *sources;
    size_t source_count;
    struct member *members;
    size_t count;
};

/* `paths` must outlive the collection. Free it after a failure too. */
bool collection_load(struct collection *collection, const struct strings *paths, unsigned loading,
                     struct error *error);
/* What a reader must know before trusting the numbers: incomplete runs, shards, drivers left out. */
struct strings collection_warnings(const struct collection *collection);
void collection_free(struct collection *collection);

/* Appends the devices of `source` that have records, without labels. */
void members_append(struct member **members, size_t *count, const struct source *source);
/* The place after the last record that has the test of the one at `first`. */
size_t member_test_end(const struct member *member, size_t first);
/* The records of one test; the caller frees the array. */
const struct record **member_test(const struct member *member, const char *test, size_t *count);
/* Every member's flag sets: none first, then in the order that the runs asked for. `keys` gets their
 * flags_key. */
struct strings collection_flag_sets(const struct collection *collection, struct strings *keys);
