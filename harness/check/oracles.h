/* The parent's side of oracles: runs them, has other drivers confirm them, and finds how far rounding
 * reaches.
 *
 * What is learnt goes into "oracles" of each job's spec, an object for each test, which the case's jobs
 * share:
 *
 *   device, name, platform, driver, method   what ran it
 *   obstacle       why the kernel is not in double, and stands in as it is written
 *   confirmed_by   another driver that agrees; or
 *   dispute        the drivers that do not
 *   reach          the directory of reach_job.c's results, for outputs without a limit; or
 *   no_reach       why there are none
 */
#pragma once

#include "harness/process/session.h"

/* Runs a plan of oracle jobs. With "reach" in a job's spec, all its outputs get theirs. False if interrupted.
 */
bool run_oracles(struct session *session, const struct plan *oracles);

void oracle_set_device(json_t *oracle, const struct device *device);
/* What a record should say of its oracle, in sentences; "" if all is as usual. The caller frees it. */
char *oracle_remarks(const json_t *oracle);
