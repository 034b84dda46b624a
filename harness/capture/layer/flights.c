/* Launches whose memory does not go to disk. Each has a place in the ledger until the driver says that it has
 * finished, since a program is often far ahead of its device when a kernel crashes or hangs. */
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "harness/capture/layer/layer.h"

static pid_t process;
static _Thread_local uint64_t unswept; /* this thread's first launch since its last clFinish, or 0 */

static void note_process(void) {
    process = getpid();
}

/* A program is free to end without waiting for its launches. */
__attribute__((destructor)) static void forget_flights(void) {
    for (size_t i = 0; ledger && i < LEDGER_FLIGHTS; i++) {
        struct ledger_flight *flight = &ledger->flights[i];
        if (flight->number && flight->about.process == process && !flight->has_failed)
            flight->number = 0;
    }
}

static void land(cl_event event, cl_int status, void *data) {
    uint64_t number = (uintptr_t)data;
    struct ledger_flight *flight = &ledger->flights[number % LEDGER_FLIGHTS];
    (void)event;
    if (status == CL_COMPLETE)
        atomic_compare_exchange_strong(&flight->number, &number, 0);
    else if (flight->number == number)
        flight->has_failed = true;
}

/* Callbacks may come long after clFinish has returned. */
static cl_int finish(cl_command_queue queue) {
    const cl_int status = driver.clFinish(queue);
    const uint64_t end = smaller(ledger->launches + 1, unswept + LEDGER_FLIGHTS);
    for (uint64_t place = unswept; status == CL_SUCCESS && unswept && place < end; place++) {
        struct ledger_flight *flight = &ledger->flights[place % LEDGER_FLIGHTS];
        uint64_t number = flight->number;
        if (number != FLIGHT_CLAIMED && flight->about.process == process && flight->thread == &unswept &&
            flight->queue == queue && !flight->has_failed)
            atomic_compare_exchange_strong(&flight->number, &number, 0);
    }
    unswept = 0;
    return status;
}

static bool claim(struct ledger_flight *flight) {
    return atomic_compare_exchange_strong(&flight->number, &(uint64_t){0}, FLIGHT_CLAIMED);
}

/* A program that is a whole table ahead of its device waits for it. */
cl_int enqueue_in_flight(const struct enqueuing *call, uint64_t number, const struct raw_flight *about) {
    struct ledger_flight *flight = &ledger->flights[number % LEDGER_FLIGHTS];
    if (!claim(flight) && !(may_wait() && finish(call->queue) == CL_SUCCESS && claim(flight)))
        return enqueue_plainly(call);
    memcpy(&flight->about, about, offsetof(struct raw_flight, values) + about->value_bytes);
    flight->about.process = process;
    flight->thread = &unswept;
    flight->queue = call->queue;
    flight->has_failed = false;
    flight->number = number;
    unswept = unswept ? unswept : number;

    cl_event own;
    struct enqueuing with_event = *call;
    with_event.event = call->event ? call->event : &own;
    const cl_int status = enqueue_plainly(&with_event);
    void *data = (void *)(uintptr_t)number; /* NOLINT(performance-no-int-to-ptr) */
    if (status != CL_SUCCESS ||
        driver.clSetEventCallback(*with_event.event, CL_COMPLETE, land, data) != CL_SUCCESS)
        flight->number = 0;
    if (status == CL_SUCCESS && !call->event)
        driver.clReleaseEvent(own);
    return status;
}

void hook_flights(cl_icd_dispatch *table) {
    note_process();
    pthread_atfork(NULL, NULL, note_process);
    table->clFinish = finish;
}
