/* The devices of several results files, side by side: what every format of `clgauge report` draws on. */
#pragma once

#include "harness/record/results.h"

struct results_file {
    const char *path;
    struct results results;
};

/* One device of one file. */
struct member {
    const struct results_file *source;
    const struct device *device;
    const struct record *records; /* sorted */
    size_t count, verdicts[VERDICT_COUNT], failures;
    int id;      /* the device's, unless those of several files are numbered afresh */
    char *label; /* a few words that no other member has */
};

/* Starts as {0}. */
struct collection {
    struct results_file *sources;
    size_t source_count;
    struct member *members;
    size_t count;
};

/* `paths` must outlive the collection. Free it after a failure too. */
bool collection_load(struct collection *collection, const struct strings *paths, struct error *error);
/* What a reader must know before trusting the numbers: incomplete runs, shards, drivers left out. */
struct strings collection_warnings(const struct collection *collection);
void collection_free(struct collection *collection);

/* A device in a few words, and its driver with its release. The caller frees them. */
char *device_label(const struct device *device);
char *driver_label(const struct device *device);

/* One device of sorted results, without a label. */
struct member member_of(const struct results_file *source, const struct device *device);
/* Appends the devices of `source` that have records. */
void members_append(struct member **members, size_t *count, const struct results_file *source);
/* The records of one test; none if the member lacks it. */
struct records member_test(const struct member *member, const char *test);
/* The records of the test after `test`, or of the first if that is {0}. False after the last. */
bool member_next_test(const struct member *member, struct records *test);
