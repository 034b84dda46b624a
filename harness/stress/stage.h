/* One stage, as the parent runs it: some processes on one device, all at work at the same time.
 *
 * None starts before all have their context, kernels and memory, and none stops before the time is up and
 * all have verified work. */
#pragma once

#include "harness/process/session.h"
#include "harness/stress/evidence.h"

struct stress_stage;

/* Starts evidence->processes workers with this spec, each to hold `share` bytes. Takes over `spec`. */
struct stress_stage *stage_begin(struct session *session, int device, json_t *spec, uint64_t share,
                                 double seconds, struct stage_evidence *evidence);
/* Appends its living workers to a list for processes_wait. */
void stage_list_processes(const struct stress_stage *stage, struct process ***processes, size_t *count);
/* Takes what the workers sent and answers them. False once none is left. Does not wait. */
bool stage_follow(struct stress_stage *stage);
/* Seconds of its work that are done; negative while the processes are getting ready. */
double stage_elapsed(const struct stress_stage *stage);
/* Kills what still runs, completes the evidence, and frees the stage. */
void stage_end(struct stress_stage *stage);
