/* What the jobs of a case file share in a worker: its program, and the buffers that tests hand on.
 *
 * A job's spec has "path" and "prefix", the start of its tests' names; and may have "keep", a directory of
 * the scratch space into which every output goes. */
#pragma once

#include "harness/check/program.h"
#include "harness/launch/launch.h"

struct chain {
    struct task *task;
    struct program program;
    struct array **carried;  /* by test and argument; NULL until that test has run */
    size_t added_parameters; /* that an instrumented kernel takes after those of the test */
};

/* False after reporting every cell as an error. Close it either way. */
bool chain_open(struct chain *chain, struct task *task);
void chain_close(struct chain *chain);
/* Ends a copy of an open chain that was given a `carried` of its own. */
void chain_drop_carried(struct chain *chain);
/* The place of a cell's test in the file; past the end if it has none. */
size_t chain_place(const struct chain *chain, size_t cell);
/* The values that a line stands for, as the header types them. */
bool chain_values(const struct chain *chain, const struct contents *contents, size_t index,
                  struct array *values, struct error *error);

/* Before a test's launches. One that the spec's "small" lists has run whole on the sanitizer, so on a real
 * device it is soon taken to hang. */
void chain_set_deadline(const struct chain *chain, size_t place);
/* Takes over the buffers that later tests need. */
void chain_hand_on(struct chain *chain, size_t place, struct launch_results *results);

/* Outputs on their way between processes. Floats from the oracle are doubles. */
bool output_keep(const char *directory, size_t place, size_t index, struct array array, struct error *error);
bool output_fetch(const char *directory, size_t place, size_t index, enum type type, size_t count,
                  struct array *array, struct error *error);
/* For --save-outputs: writes DIRECTORY/TEST.argINDEX.WHOSE.npy, and returns its path or NULL. */
char *output_save(const char *directory, const struct cell *cell, size_t index, const char *whose,
                  struct array array, int width, struct error *error);

static inline enum type oracle_type(enum type type) {
    return type_info[type].is_float ? F64 : type;
}
