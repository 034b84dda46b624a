/* Running a kernel and timing it. */
#include <pthread.h>
#include <stdio.h>

#include "harness/opencl/internal.h"

/* The launch that is being waited for. A driver may call back late, when another has begun. */
static struct {
    pthread_mutex_t lock;
    cl_event event;
    ocl_watcher watcher;
} awaited = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void await(cl_event event, ocl_watcher watcher) {
    pthread_mutex_lock(&awaited.lock);
    awaited.event = event;
    awaited.watcher = watcher;
    pthread_mutex_unlock(&awaited.lock);
}

static void CL_CALLBACK on_running(cl_event event, cl_int status, void *unused) {
    (void)status;
    (void)unused;
    pthread_mutex_lock(&awaited.lock);
    if (event == awaited.event)
        awaited.watcher(PHASE_RUNNING);
    pthread_mutex_unlock(&awaited.lock);
}

static bool set_argument(struct ocl_kernel *kernel, cl_uint index, const struct ocl_argument *argument) {
    cl_mem handle = argument->buffer ? argument->buffer->handle : NULL;
    ocl_enter(kernel->ocl, PHASE_TRANSFER);
    cl_int status = argument->size ? clSetKernelArg(kernel->handle, index, argument->size, argument->value)
                                   : clSetKernelArg(kernel->handle, index, sizeof(cl_mem), &handle);
    char call[64] = "";
    if (status != CL_SUCCESS)
        snprintf(call, sizeof call, "clSetKernelArg of argument %u", index);
    return ocl_leave(kernel->ocl, status, call);
}

static cl_event enqueue(struct ocl_kernel *kernel, struct ocl_range range) {
    struct ocl *ocl = kernel->ocl;
    cl_uint dimensions = range.dimensions ? range.dimensions : 1;
    bool has_offset = range.offset[0] || range.offset[1] || range.offset[2];
    cl_event event = NULL;
    ocl_enter(ocl, PHASE_LAUNCH);
    cl_int status =
        clEnqueueNDRangeKernel(ocl->queue, kernel->handle, dimensions, has_offset ? range.offset : NULL,
                               range.global, range.local[0] ? range.local : NULL, 0, NULL, &event);
    char call[160] = "clEnqueueNDRangeKernel";
    if (status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE) {
        size_t local = 1, global = 1;
        for (cl_uint i = 0; i < dimensions; i++) {
            local *= range.local[i];
            global *= range.global[i];
        }
        snprintf(call, sizeof call,
                 "clEnqueueNDRangeKernel (global size %zu, local size %zu, the kernel allows %zu)", global,
                 local, ocl_kernel_group_limit(kernel));
    }
    return ocl_leave(ocl, status, call) ? event : NULL;
}

/* A driver that cannot time a kernel has still run it: the time is then 0. rusticl 22.3 makes up 1 ns. */
static uint64_t duration(cl_event event) {
    cl_ulong start = 0, end = 0;
    bool timed =
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start, NULL) ==
            CL_SUCCESS &&
        clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) == CL_SUCCESS;
    return timed && end > start + 1 ? end - start : 0;
}

uint64_t ocl_launch(struct ocl_kernel *kernel, struct ocl_range range, const struct ocl_argument *arguments,
                    size_t argument_count) {
    if (!kernel || ocl_failure(kernel->ocl))
        return 0;
    for (size_t i = 0; i < argument_count; i++)
        if (!set_argument(kernel, (cl_uint)i, &arguments[i]))
            return 0;
    cl_event event = enqueue(kernel, range);
    if (!event)
        return 0;
    struct ocl *ocl = kernel->ocl;
    ocl_enter(ocl, PHASE_LAUNCH);
    await(event, ocl->watcher);
    /* A GPU's callbacks come from a polling thread, which slows every launch. Without one, and where the
     * driver refuses it, the longer deadline holds. */
    if (ocl->is_cpu)
        clSetEventCallback(event, CL_RUNNING, on_running, NULL);
    cl_int status = clWaitForEvents(1, &event), outcome = CL_COMPLETE;
    await(NULL, NULL);
    const cl_int asked =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof outcome, &outcome, NULL);
    const uint64_t nanoseconds = duration(event);
    const cl_int released = clReleaseEvent(event);
    const bool ok = outcome < 0 ? ocl_leave(ocl, outcome, "running the kernel")
                    : status    ? ocl_leave(ocl, status, "running the kernel: clWaitForEvents")
                    : asked     ? ocl_leave(ocl, asked, "clGetEventInfo")
                                : ocl_leave(ocl, released, "clReleaseEvent");
    return ok ? nanoseconds : 0;
}

void ocl_finish(struct ocl *ocl) {
    if (ocl_failure(ocl))
        return;
    ocl_enter(ocl, PHASE_TRANSFER);
    ocl_leave(ocl, clFinish(ocl->queue), "clFinish");
}
