/* Two searches try different inputs, so the one with the smaller error may only have been unlucky. Before
 * they are compared, each side whose driver is on this machine is given the other's worst input. */
#pragma once

#include "harness/process/session.h"
#include "reports/diff/diff.h"

/* Whether `diff` has searches that ended differently. */
bool has_rival_inputs(const struct diff *diff);
/* `diff` is of `old` and `new`, and must be computed again afterwards. Where a rival's input gives the larger
 * error, it becomes that record's worst case. A side that is NULL is left as it is. */
void try_rival_inputs(struct session *session, const struct diff *diff, struct results *old,
                      struct results *new);
