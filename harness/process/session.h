/* The parent's side of measuring: finds the devices, and runs plans on them in worker processes. */
#pragma once

#include "harness/plan/request.h"
#include "harness/process/protocol.h"

/* Where a device is to be had. */
struct device_home {
    char *vendors;         /* a vendors directory with its driver alone */
    size_t index;          /* among that driver's devices */
    struct process *spare; /* an idle worker, or NULL */
};

struct session {
    const struct request *request;
    struct device *devices; /* all that were found, by id */
    bool *selected;         /* by id: the request's --device takes it */
    size_t device_count;
    struct driver_error *broken_drivers;
    size_t broken_driver_count;
    struct incident *unrepeated; /* faults that no cell repeated when it ran alone */
    size_t unrepeated_count;
    char *scratch; /* a directory for handing data between workers; removed at the end */
    struct device_home *homes;
    bool has_room; /* for session_add_driver */
};

/* Finds every device. False if there is none, or a selector matches none. Close it either way. */
bool session_open(struct session *session, const struct request *request, struct error *error);
/* Adds the first device of a driver that the loader does not list, unselected. One can be added, and pointers
 * to the others stay valid. NULL if it does not load. */
const struct device *session_add_driver(struct session *session, const char *library);
void session_close(struct session *session);
/* Results without records: the settings, the selected devices and the driver errors. */
struct results session_results(const struct session *session);
/* Moves the unrepeated faults into `run`. */
void session_take_incidents(struct session *session, struct run *run);
/* A worker for this device, which the caller owns; NULL on failure. */
struct process *session_worker(struct session *session, int device, struct error *error);
/* Sends a worker of this device the order for a job. Adds the device, the settings and `spec`, which may be
 * NULL. */
void session_send_order(const struct session *session, struct process *worker, int device, const json_t *spec,
                        struct worker_order order);

/* Any function may be NULL. The JSON is only lent. */
struct listener {
    /* Each cell's record, which is freed afterwards: record_take keeps it. */
    void (*result)(void *context, const struct job *job, struct record *record);
    void (*message)(void *context, const struct job *job, json_t *message);
    /* Many times a second. Shares are of the plan's cost. */
    void (*progress)(void *context, double share, size_t cells_done, size_t cell_count);
    void *context;
};

/* Gives every cell of the plan one record, whatever the drivers do. May be called again with further
 * plans, on any device that was found. False if interrupted. */
bool session_run(struct session *session, const struct plan *plan, struct listener listener);
