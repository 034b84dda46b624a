/* Writes what a worker builds and launches as a case file, for `clgauge repro`.
 *
 * The file holds the latest build or run, and is on disk before the driver sees that, so it outlives a crash.
 * A job that finds a wrong result says which it is. Outside `clgauge repro` these functions do nothing. */
#pragma once

#include "harness/base/accepted.h"

/* Environment variables: the directory to write into; and, if set, that floating outputs are to be watched.
 */
#define RECORDER_DIRECTORY "CLGAUGE_RECORD"
#define RECORDER_WATCHES "CLGAUGE_RECORD_OUTPUTS"
/* The stems of its case files. The second expects the right value where a job found a wrong one. */
#define RECORDED_LATEST "latest"
#define RECORDED_WRONG "wrong"

/* Whether it is on, and has not been stopped. */
bool recorder_is_running(void);
/* The latest run is the faulty one: all that follows is passed over. */
void recorder_stop(void);
/* Names the wrong element of this argument of the latest launch description, and stops. */
void recorder_wrong_element(size_t argument, size_t index, struct accepted_range range);
/* Gives the text that the latest launch should have printed, and stops. */
void recorder_wrong_text(const char *want);
/* Says before a launch what this argument must hold after it, which serves even if the launch never ends. The
 * values are borrowed until then. */
void recorder_expect(size_t argument, enum type type, const void *values, size_t count);
