/* How a parent and its worker talk: orders and replies over a socket, as one line of JSON each, and a shared
 * page. */
#pragma once

#include <stdatomic.h>

#include "harness/plan/plan.h"
#include "harness/record/results.h"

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

/* To describe the devices of a driver, or else to run a job. */
struct worker_order {
    const char *describe; /* the driver's library */
    const char *kind;
    struct device device;
    size_t index; /* of the device among its driver's */
    char *spec;   /* JSON */
    struct cell *cells;
    size_t cell_count;
    struct settings settings;
    int threads;
    bool more;    /* alone, to a job that waits for it: whether to go on */
    bool doubted; /* see worker_status.on_trial */
};

struct worker_reply {
    /* To `describe`: the library's real path, and its devices or why there are none. */
    char *library, *error;
    struct device *devices;
    size_t device_count;
    /* To a job, one of: */
    struct record *record; /* without its key, of the cell at this place in the order */
    size_t cell;
    char *message; /* JSON, for whoever planned the job */
    char *fault;   /* an OpenCL call failed, and the worker is spent */
    bool done;
};

extern const struct json_form order_form, reply_form;

struct channel {
    int socket;
    struct text received;
    size_t consumed;
};

/* Reads once from the socket, waiting if it is empty. False when the other side is gone. */
bool channel_fill(struct channel *channel);
bool channel_put(struct channel *channel, const struct json_form *form, const void *value);
/* The next whole order or reply that has been read, for form_free; false, and blank, if there is none. */
bool channel_get(struct channel *channel, const struct json_form *form, void *value);
