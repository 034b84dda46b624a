/* A failing cell of a results file, and the ways to make a case file of it. */
#pragma once

#include "harness/plan/request.h"
#include "harness/record/device.h"
#include "harness/record/results.h"

/* In both files of every reproducer. */
#define REPRODUCER_MARK "Written by clgauge repro"

struct failure {
    const struct record *record;
    json_t *json;         /* the whole record */
    struct device device; /* as the results file has it */
    struct settings settings;
    char *story; /* what failed where, in lines */
};

/* Borrows from the results. */
struct failure failure_of(const struct results *results, const struct record *record);
void failure_free(struct failure *failure);
/* Whether the record's `causes` has this one. */
bool failure_has_cause(const struct failure *failure, const char *cause);

static inline bool is_of_user(const struct failure *failure) {
    return *get_string(failure->json, "source") != '\0';
}

struct case_file;

/* Writes DIRECTORY/repro.cl, with the `chosen` tests or else all. */
bool failure_save_case(const struct failure *failure, const struct case_file *file, const bool *chosen,
                       const char *directory, struct error *error);

/* minimal.c. One work-item calls a built-in on the record's worst operands. It needs no device. False if the
 * cell is of no built-in. */
bool minimal_case(const struct failure *failure, struct case_file *file);

/* replay.c. The calls that the recorder left in `directory`. Free the file either way. */
bool replay_case(const struct failure *failure, const char *directory, struct case_file *file,
                 struct error *error);

/* excerpt.c. Saves the failing test of the user's case file, with the stages that it needs. */
bool excerpt_save(const struct failure *failure, const char *directory, struct error *error);
