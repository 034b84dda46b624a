/* A plan is a list of jobs; a job is some cells of one device that one worker takes together. */
#pragma once

#include "harness/base/json.h"

/* One variant of one test under one flag set at one width. It yields one record. */
struct cell {
    char *test, *variant, *flags;
    int width;
    char *skip; /* if not NULL, the cell is recorded as skipped for this reason and never runs */
};

struct job {
    const char *kind; /* the name of a struct job_kind */
    int device;
    json_t *spec; /* whatever the kind needs beside the cells; may be NULL */
    /* After a crash the job runs again with some of its cells: a kind must cope with any subset. */
    struct cell *cells;
    size_t cell_count;
    double cost;    /* rough seconds on one core, for progress and shards; the same on every machine */
    bool exclusive; /* has the device and all host threads to itself */
    bool whole;     /* its cells share kernels, whose code depends on all of them: one shard takes it all */
    bool once;      /* a fault is the verdict of all unfinished cells: nothing runs again */
};

/* Starts as {0}. Each device's jobs start in this order; beyond quick depth, long ones may go earlier. */
struct plan {
    struct job **jobs;
    size_t job_count;
    int workers; /* per device; 0 leaves it to the scheduler */
};

/* Takes over `spec`. The job belongs to the plan. */
struct job *plan_add_job(struct plan *plan, const char *kind, int device, json_t *spec);
/* Copies the strings. `skip` may be NULL. */
void job_add_cell(struct job *job, const char *test, const char *variant, const char *flags, int width,
                  const char *skip);
/* Drops the cells for which `keep` is false, and with them their share of the cost. */
void plan_filter(struct plan *plan, bool (*keep)(const struct job *, const struct cell *, void *),
                 void *context);
size_t plan_cell_count(const struct plan *plan);
void plan_free(struct plan *plan);
