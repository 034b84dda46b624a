/* The parent's side of checking case files: their jobs, and their oracles. */
#pragma once

#include "harness/check/oracles.h"
#include "harness/check/user_case.h"

#define CASE_JOB "case"
#define ORACLE_JOB "case-oracle"
#define REACH_JOB "case-reach"

/* A job of either kind without cells, for a case that case_as_compiled gave. Its spec can take more. */
struct job *case_add_job(struct plan *plan, const char *kind, const struct user_case *user_case, int device);
/* Adds a test's cell, skipped if the device cannot run it. */
void case_add_cell(struct job *job, const struct user_case *user_case, size_t place,
                   const struct device *device, const char *flags);
/* Gives the job a new directory of the scratch space for its outputs, and returns that. */
const char *case_keep_outputs(struct job *job, const struct session *session);
/* Tells a case's job where the oracle's job left its outputs, and which tests have none. */
void case_use_oracle(struct job *job, const struct job *oracle);
/* The object under this key, which is added if need be. */
json_t *spec_member(json_t *object, const char *key);
/* Adds `source` to a record, and `oracle` where one served. */
void case_amend_result(void *unused, const struct job *job, struct record *record);

/* Runs a plan that prepares the measurement, and shows its progress. False if interrupted. */
bool run_aside(struct session *session, const struct plan *plan, struct listener listener);

/* The device that `selector` names, or if that is NULL a CPU with f64, PoCL first. NULL if there is none. */
const struct device *oracle_device(const struct session *session, const char *selector, struct error *error);

struct check {
    struct user_case **cases;
    size_t count;
    const char *oracle;       /* a device selector, or NULL */
    const char *save_outputs; /* a directory that exists, or NULL */
    bool no_sanitizer;
    const struct user_case **compiled; /* those of the jobs, which have their place here as "compiled" */
    size_t compiled_count;
    size_t refused; /* files that were left out, each with a message on standard error */
};

/* Takes over a case that is open. */
void check_add(struct check *check, struct user_case *user_case);
/* Runs the oracles, and adds the jobs of every selected device. Fits struct measurement's plan. */
bool check_plan(void *context, struct session *session, struct plan *plan, struct error *error);
/* Completes a record of those jobs. Fits struct measurement's amend. */
void check_amend(void *context, const struct job *job, struct record *record);
void check_free(struct check *check);
