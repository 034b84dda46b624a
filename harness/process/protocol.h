/* How a parent and its worker talk: JSON objects over a socket, one a line, and a shared page.
 *
 * To the worker:    {"describe": LIBRARY}
 *                   {"kind", "device", "index", "spec", "cells", "settings", "threads", "doubted"}
 * From the worker:  {"devices": [...], "library": PATH} or {"error": TEXT}, for "describe"
 *                   {"cell": N, "fields": {...}}   a cell's result
 *                   {"message": ...}               for whoever planned the job
 *                   {"fault": TEXT}                an OpenCL call failed; the worker is spent
 *                   {"done": true}
 */
#pragma once

#include <stdatomic.h>

#include "harness/base/json.h"
#include "harness/base/text.h"

#define WORKER_ARGUMENT "--worker"
enum { WORKER_SOCKET = 3, WORKER_PAGE = 4, MAX_JOB_CELLS = 1 << 20 };

/* Written by the worker. It outlives a crash, and costs a launch nothing. */
struct worker_status {
    atomic_uint serial;      /* changes with every change of phase */
    atomic_int phase;        /* an enum ocl_phase */
    atomic_bool on_trial;    /* the device is doubted, and counts as opened only after a trivial kernel */
    atomic_bool opened;      /* the device has been opened */
    atomic_bool small;       /* the job's kernels run for milliseconds */
    _Atomic double progress; /* share of the job that is done */
    unsigned char blamed[MAX_JOB_CELLS];
};

struct channel {
    int socket;
    struct text received;
    size_t consumed;
};

bool channel_send(struct channel *channel, const json_t *message);
/* Reads once from the socket, waiting if it is empty. False when the other side is gone. */
bool channel_fill(struct channel *channel);
/* The next whole message that has been read; NULL if there is none. */
json_t *channel_next(struct channel *channel);
