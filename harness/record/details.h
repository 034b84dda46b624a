/* The parts of a record that only some tests have. Members are blank unless set: see form.h. `unknown` keeps
 * the fields of a later release. */
#pragma once

#include "harness/record/form.h"

/* A failing input if there is one, else the one with the largest error. Values are as value_text gives them.
 */
struct worst {
    struct strings args;
    char *got, *want, *where;
    int64_t result; /* which of several results */
    int64_t index;  /* of a probe: its place among the results */
    int64_t lane;
    struct strings *lanes; /* the args of every lane */
    size_t lane_count;
    char *unknown;
};

struct error_bucket {
    double edge; /* the upper one, in ulps; not finite for the last bucket */
    uint64_t inputs;
};

/* For inputs from 2^exponent up to the next entry's. */
struct binade_error {
    int exponent;
    double max_ulp; /* NAN where there was no input */
};

/* The same for each sign of the input, rounded up to a power of two. */
struct signed_binade {
    int exponent;
    double negative, positive;
};

/* One buffer of a case. The figures are set if it was compared, and then `got` is too. */
struct output_figures {
    uint64_t arg;
    char *name, *type, *tolerance, *digest;
    char *against; /* "oracle" or "expected" */
    uint64_t failures, differing, not_finite, worst_index;
    double max_ulp, median_ulp, max_abs, max_rel, normwise;
    char *got, *want;
    char *saved; /* the file of --save-outputs */
    char *unknown;
};

/* What gave a case its reference values. */
struct oracle_origin {
    int device;
    char *name, *platform, *driver, *method;

    char *confirmed_by; /* what else gave the same values, where that was asked */
    char *unknown;
};

/* A line of the user's own source. */
struct source_location {
    char *file;
    int line;
    char *what;
    char *code; /* the line itself, from `explain` */
    char *unknown;
};

/* How much of a case's launch the sanitizer watched. */
struct sanitizer_coverage {
    char *name;
    uint64_t groups, total_groups; /* work-groups; `groups` is 0 if it did not run */
    char *reason;                  /* why it did not run, or not on all */
    char *unknown;
};

struct model_match {
    char *name;
    bool matches; /* the device's bits are this model's */
};

struct workload_details {
    double max_relative, max_absolute, condition;
    double growth, backward_error, backward_bound; /* of LU */
    int64_t wrong, primes, single_launch_ns;
    char *first_wrong;
    int forgiven; /* a bool, or NO_INDEX */
    /* From `explain`, if `runs` is not 0. */
    struct model_match *models;
    size_t model_count;
    bool order_matters;
    int runs, runs_unlike_first;
    struct from_plain {
        uint64_t values, differing;
        double max_relative;
        char *unknown;
    } from_plain;
};

/* The first wrong word of a stress test. */
struct stress_mismatch {
    int process;
    int64_t block, offset;
    int *flipped_bits;
    size_t flipped_bit_count;
    char *note;
    char *replay; /* same, stuck or differs */
    char *unknown;
};

struct lost_process {
    int process, pid, rounds;
    char *kind; /* resources, killed, build, error, timeout or crash */
    char *reason, *output;
    char *unknown;
};

struct stress_details {
    int processes;
    /* Of one test. */
    uint64_t total_kernel_ns, launches, wrong_launches;
    struct stress_mismatch *mismatch;
    /* Of the stage as a whole, which has `seconds`. */
    int finished, rounds;
    double seconds;
    uint64_t memory;
    int64_t ecc_corrected, ecc_uncorrected;
    struct lost_process *lost;
    size_t lost_count;
};
