/* A failing cell of a results file, and the ways to make a case file of it. */
#pragma once

#include "harness/record/cause.h"
#include "harness/record/results.h"

/* In both files of every reproducer. */
#define REPRODUCER_MARK "Written by clgauge repro"

struct failing_cell {
    const struct record *record;
    const struct device *device; /* as the results file has it */
    struct settings settings;
    unsigned causes; /* the record's; without any, those that its reproducer shows */
    char *summary;   /* what failed where, in lines */
};

/* Borrows from the results. The caller frees `summary`. */
struct failing_cell failure_of(const struct results *results, const struct record *record);

static inline bool has_cause(const struct failing_cell *failure, enum cause cause) {
    return failure->causes & CAUSE_BIT(cause);
}

static inline bool is_of_user(const struct failing_cell *failure) {
    return *failure->record->source != '\0';
}

struct case_file;

/* Writes DIRECTORY/repro.cl, with the `chosen` tests or else all. */
bool failure_save_case(const struct failing_cell *failure, const struct case_file *file, const bool *chosen,
                       const char *directory, struct error *error);

/* minimal.c. One work-item calls a built-in on the record's worst operands. It needs no device. */
bool minimal_case(const struct failing_cell *failure, struct case_file *file, struct error *error);

/* replay.c. The case that the recorder left in `directory`. Free the file either way. */
bool replay_case(const struct failing_cell *failure, const char *directory, struct case_file *file,
                 struct error *error);

/* excerpt.c. Saves the failing test of the user's case file, with the stages that it needs. */
bool excerpt_save(const struct failing_cell *failure, const char *directory, struct error *error);
