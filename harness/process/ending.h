/* Tells a worker that is ending by itself from one that only closed its socket. */
#pragma once

#include "harness/process/process.h"

/* Waits a few seconds at most, and does not reap it. process_cause_of_death kills first, so without this it
 * may name its own signal. `*signal_number` is 0 if the worker exited. */
bool process_await_exit(const struct process *process, int *signal_number);
