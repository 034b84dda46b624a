/* A context on one device, and the failure that sticks to it. */
#include <fenv.h>

#include "harness/base/memory.h"
#include "harness/opencl/internal.h"

/* The watcher hears of every return too, so that builds that wait for one another inside the driver each get
 * a whole deadline. Only builds overlap. */
static void count_call(struct ocl *ocl, int change, enum ocl_phase phase) {
#pragma omp critical(watcher)
    ocl->watcher(atomic_fetch_add(&ocl->calls, change) + change ? phase : PHASE_HOST);
}

void ocl_enter(struct ocl *ocl, enum ocl_phase phase) {
    count_call(ocl, 1, phase);
}

bool ocl_leave(struct ocl *ocl, cl_int status, const char *call) {
    fesetenv(FE_DFL_ENV);
    count_call(ocl, -1, PHASE_BUILD);
    int none = CL_SUCCESS;
    if (status != CL_SUCCESS && atomic_compare_exchange_strong(&ocl->status, &none, status))
        fail(&ocl->failure, "%s: %s (%d)", call, ocl_status_name(status), status);
    return status == CL_SUCCESS;
}

void ocl_ask(struct ocl *ocl, cl_device_info query, size_t size, void *value) {
    if (ocl_failure(ocl))
        return;
    ocl_enter(ocl, PHASE_SETUP);
    ocl_leave(ocl, clGetDeviceInfo(ocl->device, query, size, value, NULL), "clGetDeviceInfo");
}

static bool is_before_1_2(const char *version) {
    return starts_with(version, "OpenCL 1.0") || starts_with(version, "OpenCL 1.1");
}

/* Without an answer, the device is taken for a recent GPU. */
static void learn_kind(struct ocl *ocl, cl_platform_id platform) {
    cl_device_type type = 0;
    char version[1024] = "", platform_version[1024] = "";
    clGetDeviceInfo(ocl->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    clGetDeviceInfo(ocl->device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    clGetPlatformInfo(platform, CL_PLATFORM_VERSION, sizeof platform_version - 1, platform_version, NULL);
    ocl->is_cpu = type & CL_DEVICE_TYPE_CPU;
    ocl->before_1_2 = is_before_1_2(version) || is_before_1_2(platform_version);
}

struct ocl *ocl_open(size_t index, ocl_watcher watcher) {
    struct ocl *ocl = allocate(1, sizeof *ocl);
    ocl->watcher = watcher;
    cl_platform_id platform = NULL;
    ocl_enter(ocl, PHASE_SETUP);
    cl_int status = ocl_find_device(index, &platform, &ocl->device);
    if (!ocl_leave(ocl, status, "clGetDeviceIDs"))
        return ocl;
    const cl_context_properties properties[] = {CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0};
    ocl_enter(ocl, PHASE_SETUP);
    learn_kind(ocl, platform);
    ocl->context = clCreateContext(properties, 1, &ocl->device, NULL, NULL, &status);
    if (!ocl_leave(ocl, status, "clCreateContext"))
        return ocl;
    ocl_enter(ocl, PHASE_SETUP);
    ocl->queue = clCreateCommandQueue(ocl->context, ocl->device, CL_QUEUE_PROFILING_ENABLE, &status);
    ocl_leave(ocl, status, "clCreateCommandQueue");
    return ocl;
}

void ocl_close(struct ocl *ocl) {
    if (!ocl)
        return;
    ocl_enter(ocl, PHASE_SETUP);
    if (ocl->queue)
        clReleaseCommandQueue(ocl->queue);
    if (ocl->context)
        clReleaseContext(ocl->context);
    ocl_leave(ocl, CL_SUCCESS, "clReleaseContext");
    free(ocl);
}

const char *ocl_failure(const struct ocl *ocl) {
    return ocl->status == CL_SUCCESS ? NULL : ocl->failure.text;
}

void ocl_forget_failure(struct ocl *ocl) {
    ocl->status = CL_SUCCESS;
}
