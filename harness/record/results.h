/* The results of a run, and their file: one JSON document with one record a line. */
#pragma once

#include "harness/record/device.h"
#include "harness/record/fault.h"
#include "harness/record/record.h"
#include "harness/record/run.h"

/* All of a file that comes before its records. */
struct results_head {
    int format; /* of the file that was read */
    struct run run;
    struct device *devices;
    size_t device_count;
    struct driver_error *driver_errors;
    size_t driver_error_count;
    struct fault *faults; /* the gravest first */
    size_t fault_count;
    char *unknown;
};

/* Starts as results_blank(), and owns everything in it. {0} may be freed. */
struct results {
    struct results_head head;
    struct record *records;
    size_t count;
};

extern const struct json_form results_form;

enum loading {
    LOAD_WHOLE = 0,
    LOAD_LEAN = 1 << 0,    /* leaves `histogram` and the binades blank */
    LOAD_SALVAGE = 1 << 1, /* a file that breaks off among its records yields those before the break */
};

/* Reads a results file in any JSON layout, record by record, and sorts it. Every record's device is in
 * `devices`. On failure `results` is empty, and the error names the file. */
bool results_load(struct results *results, const char *path, unsigned loading, struct error *error);
struct results results_blank(void);
/* Takes over `record`. */
void results_append(struct results *results, struct record record);
/* Into the order of record_compare. */
void results_sort(struct results *results);
/* The entry of `devices` with this id; NULL if there is none. */
const struct device *results_find_device(const struct results *results, int id);
/* A stretch of the records of sorted results. */
struct records {
    struct record *items;
    size_t count;
};

struct records results_of_device(const struct results *results, int id);
/* The first that record_compare_cells does not put before `key`; `records.count` if there is none. */
size_t records_seek(struct records records, const struct record *key);
/* The one with the test, variant, flags and width of `key`; NULL if there is none. */
struct record *records_find(struct records records, const struct record *key);
/* The file up to its first record. */
void results_print_head(const struct results *results, FILE *stream);
/* A large compact file comes out folded: see fold.h. */
void results_print(const struct results *results, FILE *stream);
/* On failure an earlier file of that name is intact. */
bool results_save(const struct results *results, const char *path, struct error *error);
void results_free(struct results *results);
