/* When the layer must not wait for a queue: while a user event is open, and within a driver's callback. */
#include "harness/capture/layer/layer.h"

static atomic_long open_user_events;
static _Thread_local int callback_depth;

bool may_wait(void) {
    return open_user_events <= 0 && callback_depth == 0;
}

static cl_event create_user_event(cl_context context, cl_int *status) {
    cl_event event = driver.clCreateUserEvent(context, status);
    open_user_events += event != NULL;
    return event;
}

static cl_int set_user_event_status(cl_event event, cl_int execution_status) {
    const cl_int status = driver.clSetUserEventStatus(event, execution_status);
    open_user_events -= status == CL_SUCCESS;
    return status;
}

struct event_callback {
    void (*function)(cl_event, cl_int, void *);
    void *data;
};

static void call_back(cl_event event, cl_int status, void *data) {
    const struct event_callback callback = *(struct event_callback *)data;
    free(data);
    callback_depth++;
    callback.function(event, status, callback.data);
    callback_depth--;
}

static cl_int set_event_callback(cl_event event, cl_int when, void (*function)(cl_event, cl_int, void *),
                                 void *data) {
    struct event_callback *callback = allocate(1, sizeof *callback);
    *callback = (struct event_callback){function, data};
    const cl_int status = driver.clSetEventCallback(event, when, function ? call_back : NULL, callback);
    if (status != CL_SUCCESS)
        free(callback);
    return status;
}

void hook_events(cl_icd_dispatch *table) {
    table->clCreateUserEvent = create_user_event;
    table->clSetUserEventStatus = set_user_event_status;
    table->clSetEventCallback = set_event_callback;
}
