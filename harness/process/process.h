/* A worker process as its parent sees it: starting it, listening to it, its deadline and its end. */
#pragma once

#include <sys/types.h>

#include "harness/process/protocol.h"

struct process {
    pid_t pid;
    struct channel channel;
    struct worker_status *status;
    int log;    /* whatever the driver prints */
    bool ended; /* it has closed its socket or exited */
    /* The phase that the deadline is running for. */
    unsigned serial;
    double looked_at, spent, limit;
};

/* Starts a worker that sees only the driver in the directory `vendors`. With a `cache` directory, the
 * drivers' own kernel caches are bypassed. NULL on failure. */
struct process *process_start(const char *vendors, const char *cache, struct error *error);
/* Waits a few hundredths of a second, or until one of them speaks, and reads what they sent. */
void processes_wait(struct process *const *processes, size_t count);
/* If the driver has kept it waiting too long, that in words; else NULL. `timeout` is the user's, or 0. */
char *process_overdue(struct process *process, double timeout);
/* Kills it, and says how it had ended and during what. */
char *process_cause_of_death(struct process *process);
/* The last of what it printed. */
char *process_output(const struct process *process);
/* Sends the signal without waiting, so that many can end at once. */
void process_kill(const struct process *process);
/* Kills it and its children, and frees it. */
void process_stop(struct process *process);
