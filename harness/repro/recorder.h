/* Records in a worker the calls that lead to a cell's failure, for `clgauge repro`.
 *
 * It keeps the latest episode: a build, or the launches since the host last wrote to a buffer, with what
 * their buffers held before. That is on disk before the driver sees it, so it outlives a crash. A job that
 * finds a wrong result says which it is. Outside `clgauge repro` these functions do nothing. */
#pragma once

#include "harness/opencl/opencl.h"
#include "harness/repro/legal.h"

/* The environment variable that names the recorder's directory, and the files there. */
#define RECORDER_VARIABLE "CLGAUGE_RECORD"
#define RECORDER_EPISODE "episode.json"
/* From the parent, if at all: {"operands": [{"type", "bits"}], "result", "got": {"type", "bits"}}.
 * Recording stops at the sweep's launch in which these operands give this result, and notes its `index`. */
#define RECORDER_SOUGHT "sought.json"

/* Whether it is on, and has not been stopped. */
bool recorder_is_running(void);
/* The latest episode is the faulty one: all that follows is passed over. */
void recorder_stop(void);

/* A buffer of the episode; if that is NULL, this argument of its last launch. */
struct recorded_buffer {
    const struct ocl_buffer *buffer;
    size_t argument;
};

/* Names the wrong element, and stops. */
void recorder_wrong_value(struct recorded_buffer where, size_t index, struct accepted_range range);
/* Says before a launch what this argument must hold after it, which serves even if the launch never ends. */
void recorder_expect(size_t argument, enum type type, const void *values, size_t count);
