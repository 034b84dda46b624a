/* Finds the lines at which a kernel's rounding error is born or magnified, by turning its dials. It runs
 * nothing itself. */
#pragma once

#include "harness/record/record.h"
#include "harness/source/dials.h"

enum dial_goal {
    GOAL_ROUNDING, /* the roundings that the source asks for */
    GOAL_FUSING,   /* the products that change most if they are not rounded */
    GOAL_DIVIDING, /* the quotients that change most if they are a unit off */
};

/* An output that is NaN or infinite against a number counts as this much of an error. */
#define NOT_FINITE_ERROR 1e30

struct dial_trial {
    double error; /* in units of the tolerance, as a 2-norm */
    bool is_within_tolerance;
};

struct dial_search {
    const struct tree *tree;
    struct dials dials;
    /* Runs the test under these settings, and compares its outputs with those of the last baseline. */
    struct dial_trial (*trial)(void *context, const double *settings, bool as_baseline);
    void *context;
    /* The trials set these two. */
    double last_rounding; /* the error of rounding each output once */
    bool has_tolerance;
    bool is_out_of_time; /* further trials are then not made */
};

/* Gives the record its locations, findings, causes and fix. */
void dial_search_run(struct dial_search *search, enum dial_goal goal, struct record *record);
