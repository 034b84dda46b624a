/* What `clgauge repro` runs on this machine's devices. */
#pragma once

#include "harness/check/plan.h"
#include "harness/repro/failure.h"

struct local_session {
    struct request request;
    struct session session;
    const struct device *device; /* the failing one or its like; NULL if there is none here */
};

/* A machine without devices is no error. False if interrupted. Close it either way. */
bool local_session_open(struct local_session *here, const struct failing_cell *failure, struct error *error);
void local_session_close(struct local_session *here);

/* Runs a cell of the suite again, and has the recorder write into `directory`. False if it no longer fails.
 */
bool rerun_recorded(const struct failing_cell *failure, const char *directory, struct error *error);
/* Adds the oracle's job to `oracles` and runs it. Its outputs are then in its spec's "keep". */
bool rerun_oracle(struct local_session *here, const struct user_case *reproducer, const char *flags,
                  struct plan *oracles, struct error *error);
/* A miscompiled kernel may give a wrong result, hang or crash by turns. Any other error is another fault. */
bool verdicts_are_alike(enum verdict found, enum verdict sought);
/* Whether the case fails on the local device as `failure` did. `oracle` is NULL if the case needs none. */
bool rerun_case(struct local_session *here, struct failing_cell *failure, const struct user_case *reproducer,
                const char *flags, const struct job *oracle);
/* The seconds after which the reproducer counts as hung; 0 for the default. */
double failure_deadline(const struct failing_cell *failure);
