/* Why a cell of the suite fails. The answer is never rounding, which its limit has allowed for. */
#pragma once

#include "harness/explain/trials.h"

/* How far a kernel is above suspicion. */
enum trust {
    TRUST_FULL,            /* it is one operation, whose result the specification prescribes */
    TRUST_UNLESS_ALL_FAIL, /* an algorithm: a mistake in it would show on every device */
    TRUST_NONE,            /* its work-items cooperate: a race may pass on one device and not on another */
};

/* Gives the record's worst case, if it has arguments: "For X it gives GOT, BEFORE_WANT WANT." */
void say_worst(const json_t *subject, const char *before_want, struct explanation *explanation);

/* Runs the failing subjects under changed flags, and on the other devices. */
void failures_investigate(struct trials *trials);
/* For a failing subject, after that. */
void failure_explain(const struct trials *trials, const json_t *subject, enum trust trust,
                     struct explanation *explanation);
