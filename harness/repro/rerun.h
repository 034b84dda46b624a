/* What `clgauge repro` runs on this machine's devices. */
#pragma once

#include "harness/check/plan.h"
#include "harness/repro/failure.h"

struct site {
    struct request request;
    struct session session;
    const struct device *device; /* the failing one or its like; NULL if there is none here */
};

/* A machine without devices is no error. False if interrupted. Close it either way. */
bool site_open(struct site *site, const struct failure *failure, struct error *error);
void site_close(struct site *site);

/* Runs a cell of the suite again, and has the recorder write into `directory`. False if it no longer fails.
 */
bool rerun_recorded(const struct failure *failure, const char *directory, struct error *error);
/* Adds the oracle's job to `oracles` and runs it. Its outputs are then in its spec's "keep". */
bool rerun_oracle(struct site *site, const struct user_case *reproducer, const char *flags,
                  struct plan *oracles, struct error *error);
/* Runs the case on the site's device. Returns the record that fails as `failure` did, or NULL. `oracle` is
 * NULL if the case needs none. */
json_t *rerun_case(struct site *site, const struct failure *failure, const struct user_case *reproducer,
                   const char *flags, const struct job *oracle);
/* The seconds after which the reproducer counts as hung; 0 for the default. */
double failure_deadline(const struct failure *failure);
