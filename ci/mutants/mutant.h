/* A mutant: a fault to plant, a command to run, and what must come of it. See docs/architecture.md. */
#pragma once

#include "harness/base/json.h"
#include "harness/base/text.h"

/* Appends the mutants of a file to `mutants`. Each is an object: for each key, the list of its lines. */
bool mutants_read(const char *path, json_t *mutants, struct error *error);
/* Line `index` under `key`; NULL if there is none. */
const char *mutant_line(const json_t *mutant, const char *key, size_t index);

/* What a command left behind. */
struct trace {
    int status;
    char *output;    /* standard output and error */
    json_t *results; /* NULL if there is no results file */
    bool fired;      /* the layer planted something */
    char *litter;    /* the name of a stray file in the working directory, or NULL */
};

/* `control` is the same command on the healthy driver. False, with the first discrepancy, unless `trace` is
 * what the mutant expects. */
bool mutant_check(const json_t *mutant, const struct trace *trace, const struct trace *control,
                  struct error *error);
