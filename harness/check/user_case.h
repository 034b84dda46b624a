/* A case file in the parent, and the same as each device compiles it under each flag set. */
#pragma once

#include "harness/check/program.h"
#include "harness/process/session.h"
#include "harness/record/record.h"

/* What the sanitizer says of a test: see sanitizer.h. */
struct test_report {
    struct record record;
    bool is_unsafe;
};

struct user_case {
    struct program program;
    char *prefix;        /* case/STEM/ */
    const char *variant; /* the path, if another file has the same stem; else "" */
    /* Of one that case_as_compiled gave. */
    char *directory;             /* in the scratch space: see program_store */
    char *obstacle;              /* why it can have no oracle, if its text cannot be had; else NULL */
    char *defining;              /* the macros and include directories of its flag set */
    struct test_report *reports; /* by test; NULL until the sanitizer has run */
    /* Of one that was opened. */
    struct user_case **compiled;
    size_t compiled_count;
    json_t *probes; /* by device and flag set: the spec of the job that asks about its branches */
};

/* Opens and validates a file. One without a header opens too: see file.has_header. Close it either way. */
bool user_case_open(struct user_case *user_case, const char *path, const struct request *request,
                    struct error *error);
void user_case_close(struct user_case *user_case);
/* The place in the file of the test with this whole name; past the end if there is none. */
size_t case_place(const struct user_case *user_case, const char *test);
/* Gives each location its line of code, if that is in a file of the case: a #line may name any. */
void case_quote_locations(const struct user_case *user_case, struct record *record);
bool user_case_uses_oracle(const struct user_case *user_case);

/* The case with the macros of a flag set, and the branches of #if that this device takes under it. Jobs are
 * made from the result, which belongs to `user_case`; devices and flag sets that get the same one can share
 * an oracle. It asks the device if it must; with a NULL device it guesses. */
const struct user_case *case_as_compiled(struct user_case *user_case, struct session *session,
                                         const struct device *device, const char *flags);
/* Reference kernels may stand under #ifdef cl_khr_fp64, and they run on a device that has it. If all oracles
 * are such, every device is asked as if it had f64, and only the oracle can be built with the answer. */
bool is_asked_as_if_f64(const struct user_case *user_case);
/* To ask many devices at once beforehand: adds a job to the plan if one is needed. */
void case_add_probe(struct plan *probes, struct user_case *user_case, const struct device *device,
                    const char *flags);
/* Runs such a plan, and frees it. */
void run_probes(struct session *session, struct plan *probes);
