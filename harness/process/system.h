/* What clgauge asks of the operating system, apart from child processes. */
#pragma once

#include <stdint.h>

#include "harness/base/text.h"

/* Seconds on a clock that only moves forward. */
double now(void);
/* Threads that this process may keep busy: its cores, or OMP_NUM_THREADS. */
int host_threads(void);
uint64_t host_memory(void);
/* In (0, 1]: how much of a core a runnable thread gets at the moment. */
double host_share(void);
char *host_name(void);
char *program_path(void);

/* From here on, Ctrl-C, SIGTERM, SIGHUP and a closed output only set `interrupted`. */
void catch_interrupts(void);
bool interrupted(void);

/* A new private directory under $TMPDIR, or NULL. */
char *scratch_create(struct error *error);
void scratch_remove(const char *directory);
/* Leaves nothing in /dev/shm however this process and its forks end. */
void remove_openmp_markers(void);
