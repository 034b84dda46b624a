/* What a results file says about the run as a whole. Members are blank unless set: see form.h. */
#pragma once

#include "harness/record/form.h"

enum depth { QUICK, STANDARD, EXHAUSTIVE };
extern const char *const depth_names[3];

/* The part of a request that every worker is told. */
struct settings {
    uint64_t seed;
    enum depth depth;
    uint64_t inputs; /* per sampled cell; 0 leaves it to the depth */
    int64_t search;  /* inputs for each worst-case search; NO_INDEX leaves it to the depth */
    double timeout;  /* seconds for one build or launch; 0 for the defaults */
    bool no_guards;  /* plain buffers, without guard zones */
};

/* A fault that did not come back when its cells ran again. The cell is the first suspect. */
struct incident {
    char *test, *variant, *flags;
    int device, width;
    char *reason;
    bool afterwards; /* it came when all cells of the job had their results */
    char *unknown;
};

struct driver_error {
    char *driver, *library, *error;
    char *unknown;
};

struct card_address {
    int id;
    char *uuid, *pci;
    char *unknown;
};

/* Where one of several merged shards ran. */
struct shard_origin {
    int index;
    char *host;
    struct card_address *cards;
    size_t card_count;
    char *unknown;
};

struct stress_diagnosis {
    int device;
    char *diagnosis, *headline, *meaning;
    struct strings next;
    uint64_t memory;                     /* bytes that were tested */
    uint64_t free_memory, global_memory; /* the first if it is known, else the second */
    char *launches;                      /* JSON: the sizes that calibration chose */
    char *unknown;
};

struct flag_name {
    char *name, *flags;
};

struct run {
    char *version, *command, *host, *started;
    struct settings settings;
    struct strings flag_sets;         /* in the order asked for */
    struct strings *device_selectors; /* the values of --device; NULL if the file does not tell */
    bool complete;
    bool compact;    /* a baseline: no times, histograms or logs */
    double seconds;  /* summed over resumptions and shards */
    char *selection; /* the patterns, paths and widths asked for */
    char *plan;      /* a hash of the keys of all cells, before sharding */
    char *sources;   /* a hash of the kernel files */
    struct run_shard {
        int index, count; /* from 1; a count of 0 for a whole run */
        uint64_t cells;   /* of the whole run */
        char *unknown;
    } shard;
    struct shard_origin *shards; /* only if they ran on several hosts or cards */
    size_t shard_count;
    struct run_baseline {
        char *file;               /* "" without --baseline */
        struct strings missing;   /* a sentence for each vanished device or cell */
        struct strings undecided; /* a sentence for each thing that could not be compared */
        char *unknown;
    } baseline;
    struct incident *incidents;
    size_t incident_count;

    /* Of `stress`. */
    int processes;
    double stress_seconds;
    struct stress_diagnosis *diagnoses;
    size_t diagnosis_count;

    struct flag_name *flag_names; /* only while a folded file is read or written */
    size_t flag_name_count;
    char *unknown;
};

/* Why the numbers of two runs cannot be compared on any device; NULL if they can. */
const char *why_inputs_differ(const struct settings *a, const struct settings *b);

extern const struct json_form settings_form, incident_form, driver_error_form, shard_origin_form, run_form;
