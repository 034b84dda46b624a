/* Puts one launch on disk. Its memory is read by the program's own queue, straight into mapped files, and the
 * kernel waits for that. So the inputs are what the kernel sees, and outlive the process, even where the
 * layer cannot wait for them. */
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/capture/layer/layer.h"

struct mapped_file {
    char *path;
    void *bytes;
    size_t size;
};

struct snapshot {
    const struct enqueuing *call;
    cl_context context;
    struct raw_launch *launch; /* in the first file */
    struct mapped_file *files;
    size_t file_count;
    cl_event last; /* of the commands so far, each of which waits for the one before; NULL before the first */
    enum fate fate; /* FATE_KEPT until something fails */
};

cl_int enqueue_plainly(const struct enqueuing *call) {
    return driver.clEnqueueNDRangeKernel(call->queue, call->kernel, call->dimensions, call->offset,
                                         call->global, call->local, call->wait_count, call->waits,
                                         call->event);
}

/* Takes over `path`. */
static void *add_file(struct snapshot *snapshot, char *path, size_t size) {
    const bool fits = budget_take(size);
    void *bytes = fits ? map_new_file(path, size) : NULL;
    if (bytes) {
        APPEND(snapshot->files, snapshot->file_count, (struct mapped_file){path, bytes, size});
        return bytes;
    }
    ledger->bytes -= fits ? size : 0;
    snapshot->fate = fits ? FATE_DISK : FATE_BUDGET;
    free(path);
    return NULL;
}

#define AFTER_LAST(snapshot)                                                                                 \
    (snapshot)->last ? 1 : (snapshot)->call->wait_count,                                                     \
        (snapshot)->last ? &(snapshot)->last : (snapshot)->call->waits

/* `*event` is read after the call that gives `status`. */
static void follow(struct snapshot *snapshot, cl_int status, const cl_event *event) {
    if (status != CL_SUCCESS) {
        snapshot->fate = FATE_UNREADABLE;
        return;
    }
    if (snapshot->last)
        driver.clReleaseEvent(snapshot->last);
    snapshot->last = *event;
}

static void read_buffer(struct snapshot *snapshot, cl_mem buffer, size_t size, void *to) {
    cl_event event;
    follow(snapshot,
           driver.clEnqueueReadBuffer(snapshot->call->queue, buffer, CL_FALSE, 0, size, to,
                                      AFTER_LAST(snapshot), &event),
           &event);
}

/* Memory that is closed to the host goes through a buffer that is not. */
static void read_memory(struct snapshot *snapshot, cl_mem memory, const struct raw_memory *about, void *to) {
    static const size_t origin[3];
    cl_command_queue queue = snapshot->call->queue;
    cl_event event;
    if (about->is_closed) {
        cl_mem open = driver.clCreateBuffer(snapshot->context, CL_MEM_READ_WRITE, about->size, NULL, NULL);
        follow(snapshot,
               about->is_image ? driver.clEnqueueCopyImageToBuffer(queue, memory, open, origin, about->region,
                                                                   0, AFTER_LAST(snapshot), &event)
                               : driver.clEnqueueCopyBuffer(queue, memory, open, 0, 0, about->size,
                                                            AFTER_LAST(snapshot), &event),
               &event);
        read_buffer(snapshot, open, about->size, to);
        driver.clReleaseMemObject(open);
    } else if (about->is_image) {
        follow(snapshot,
               driver.clEnqueueReadImage(queue, memory, CL_FALSE, origin, about->region, 0, 0, to,
                                         AFTER_LAST(snapshot), &event),
               &event);
    } else {
        read_buffer(snapshot, memory, about->size, to);
    }
}

static void read_arguments(struct snapshot *snapshot, bool after) {
    const struct raw_launch *launch = snapshot->launch;
    for (size_t i = 0; i < launch->argument_count && snapshot->fate == FATE_KEPT; i++) {
        const struct raw_argument *argument = &launch->arguments[i];
        if (!argument->is_memory || (!after && argument->set.count == 0))
            continue;
        char *path = format(RAW_MEMORY, raw_directory, launch->number, i, after ? "after" : "before");
        void *bytes = add_file(snapshot, path, argument->memory.size);
        cl_mem memory;
        memcpy(&memory, (const char *)launch + argument->value, sizeof(cl_mem));
        if (bytes)
            read_memory(snapshot, memory, &argument->memory, bytes);
    }
}

static void mark_start(struct snapshot *snapshot) {
    uint8_t one = 1;
    cl_mem flag = driver.clCreateBuffer(snapshot->context, CL_MEM_COPY_HOST_PTR, sizeof one, &one, NULL);
    read_buffer(snapshot, flag, sizeof one, &snapshot->launch->started);
    driver.clReleaseMemObject(flag);
}

static void describe_device(struct snapshot *snapshot, struct raw_launch *launch) {
    cl_command_queue queue = snapshot->call->queue;
    cl_device_id device = NULL;
    char name[256] = "", version[128] = "";
    driver.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &snapshot->context, NULL);
    driver.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, NULL);
    driver.clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name - 1, name, NULL);
    driver.clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version - 1, version, NULL);
    driver.clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof launch->extensions - 1, launch->extensions,
                           NULL);
    snprintf(launch->device, sizeof launch->device, "%s, driver %s", name, version);
}

/* The program may have meant to flush the queues of the events that it waits for later. */
static bool await_last(const struct snapshot *snapshot) {
    const struct enqueuing *call = snapshot->call;
    for (cl_uint i = 0; snapshot->last && i < call->wait_count; i++) {
        cl_command_queue queue = NULL;
        driver.clGetEventInfo(call->waits[i], CL_EVENT_COMMAND_QUEUE, sizeof(cl_command_queue), &queue, NULL);
        if (queue && queue != call->queue)
            driver.clFlush(queue);
    }
    return snapshot->last && driver.clWaitForEvents(1, &snapshot->last) == CL_SUCCESS;
}

/* If the same bytes are on disk already, the file becomes a link to them. */
static void share_file(const struct mapped_file *file) {
    const XXH128_hash_t hash = XXH3_128bits(file->bytes, file->size);
    char *first = format(RAW_DATA, raw_directory, (uint64_t)hash.high64, (uint64_t)hash.low64);
    char *second = format("%s.link", file->path);
    if (link(file->path, first) != 0 && errno == EEXIST && link(first, second) == 0 &&
        rename(second, file->path) == 0)
        ledger->bytes -= file->size;
    free(second);
    free(first);
}

/* The files of a deferred launch stay mapped, since its commands may run at any time. */
static void close_snapshot(struct snapshot *snapshot, bool deferred, bool keep) {
    for (size_t i = 0; i < snapshot->file_count; i++) {
        const struct mapped_file *file = &snapshot->files[i];
        if (!keep && unlink(file->path) == 0)
            ledger->bytes -= file->size;
        if (keep && !deferred && i > 0)
            share_file(file);
        if (!deferred)
            munmap(file->bytes, file->size);
        free(file->path);
    }
    free(snapshot->files);
    if (snapshot->last)
        driver.clReleaseEvent(snapshot->last);
}

/* False if the kernel did not finish: the driver reports an error. */
static bool run_kernel(struct snapshot *snapshot, bool kept, cl_int *status) {
    struct raw_launch *launch = snapshot->launch;
    struct enqueuing call = *snapshot->call;
    cl_event event;
    call.wait_count = 1;
    call.waits = &snapshot->last;
    call.event = &event;
    if (!launch->deferred) {
        ledger->running_process = getpid();
        ledger->running = launch->number;
    }
    *status = enqueue_plainly(&call);
    follow(snapshot, *status, &event);
    if (*status == CL_SUCCESS && snapshot->call->event)
        driver.clRetainEvent(*snapshot->call->event = event);
    const bool finished = *status == CL_SUCCESS && !launch->deferred && await_last(snapshot);
    atomic_compare_exchange_strong(&ledger->running, &(uint64_t){launch->number}, 0);
    launch->finished = finished;
    if (finished && kept) {
        read_arguments(snapshot, true);
        launch->has_outputs = await_last(snapshot) && snapshot->fate == FATE_KEPT;
    }
    return finished;
}

bool enqueue_on_disk(const struct enqueuing *call, struct raw_launch *launch, size_t size, bool kept,
                     cl_int *status, enum fate *fate) {
    struct snapshot snapshot = {.call = call};
    launch->is_kept = kept;
    describe_device(&snapshot, launch);
    snapshot.launch = add_file(&snapshot, format(RAW_LAUNCH, raw_directory, launch->number), size);
    if (snapshot.launch) {
        memcpy(snapshot.launch, launch, size);
        read_arguments(&snapshot, false);
    }
    if (snapshot.fate == FATE_KEPT)
        mark_start(&snapshot);
    if (!launch->deferred && !await_last(&snapshot) && snapshot.fate == FATE_KEPT)
        snapshot.fate = FATE_UNREADABLE;
    *fate = snapshot.fate;
    const bool ready = snapshot.fate == FATE_KEPT, finished = ready && run_kernel(&snapshot, kept, status);
    close_snapshot(&snapshot, launch->deferred, ready && *status == CL_SUCCESS && (kept || !finished));
    return ready;
}
