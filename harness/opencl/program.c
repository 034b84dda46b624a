/* Building programs and taking kernels from them. */
#include <dlfcn.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/opencl/internal.h"

void (*ocl_before_compile)(struct ocl_origin origin);

static char *build_log(struct ocl *ocl, cl_program program, cl_int build_status) {
    size_t size = 0;
    clGetProgramBuildInfo(program, ocl->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *raw = allocate(size + 1, 1);
    if (size > 0)
        clGetProgramBuildInfo(program, ocl->device, CL_PROGRAM_BUILD_LOG, size, raw, NULL);
    if (build_status == CL_SUCCESS || (build_status == CL_BUILD_PROGRAM_FAILURE && *raw))
        return raw;
    char *log = format("%s%s%s", ocl_status_name(build_status), *raw ? ": " : "", raw);
    free(raw);
    return log;
}

/* NULL on failure. */
static cl_program create_program(struct ocl *ocl, const char *source, const void *module, size_t size) {
    cl_program (*with_il)(cl_context, const void *, size_t, cl_int *);
    *(void **)&with_il = dlsym(RTLD_DEFAULT, "clCreateProgramWithIL"); /* of OpenCL 2.1 */
    cl_int status = CL_INVALID_OPERATION;
    ocl_enter(ocl, PHASE_BUILD);
    cl_program handle = !module   ? clCreateProgramWithSource(ocl->context, 1, &source, NULL, &status)
                        : with_il ? with_il(ocl->context, module, size, &status)
                                  : NULL;
    return ocl_leave(ocl, status, module ? "clCreateProgramWithIL" : "clCreateProgramWithSource") ? handle
                                                                                                  : NULL;
}

struct ocl_program *ocl_build(struct ocl *ocl, const char *source, const char *options, char **log) {
    return ocl_build_module(ocl, source, options, NULL, 0, log);
}

struct ocl_program *ocl_build_module(struct ocl *ocl, const char *source, const char *options,
                                     const void *module, size_t size, char **log) {
    if (!ocl_failure(ocl) && ocl_before_compile)
        ocl_before_compile((struct ocl_origin){source, options, NULL});
    cl_program handle = ocl_failure(ocl) ? NULL : create_program(ocl, source, module, size);
    if (!handle) {
        *log = duplicate("");
        return NULL;
    }
    char *passed =
        flags_in_force(options) & FLAG_SPIRV ? flags_without(options, FLAG_SPIRV) : duplicate(options);
    ocl_enter(ocl, PHASE_BUILD);
    const cl_int status = clBuildProgram(handle, 1, &ocl->device, passed, NULL, NULL);
    free(passed);
    *log = build_log(ocl, handle, status);
    if (status != CL_SUCCESS)
        clReleaseProgram(handle);
    bool rejected = status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS;
    if (!ocl_leave(ocl, rejected ? CL_SUCCESS : status, "clBuildProgram") || rejected)
        return NULL;
    struct ocl_program *program = allocate(1, sizeof *program);
    *program = (struct ocl_program){ocl, handle, duplicate(source), duplicate(options)};
    return program;
}

void ocl_program_free(struct ocl_program *program) {
    if (!program)
        return;
    ocl_enter(program->ocl, PHASE_TRANSFER);
    ocl_leave(program->ocl, clReleaseProgram(program->handle), "clReleaseProgram");
    free(program->source);
    free(program->options);
    free(program);
}

struct ocl_kernel *ocl_kernel_new(struct ocl_program *program, const char *name) {
    if (!program || ocl_failure(program->ocl))
        return NULL;
    if (ocl_before_compile)
        ocl_before_compile((struct ocl_origin){program->source, program->options, name});
    cl_int status;
    ocl_enter(program->ocl, PHASE_BUILD);
    cl_kernel handle = clCreateKernel(program->handle, name, &status);
    char *call = format("clCreateKernel of %s", name);
    bool ok = ocl_leave(program->ocl, status, call);
    free(call);
    if (!ok)
        return NULL;
    struct ocl_kernel *kernel = allocate(1, sizeof *kernel);
    *kernel = (struct ocl_kernel){program->ocl, handle, duplicate(name), duplicate(program->source),
                                  duplicate(program->options)};
    return kernel;
}

struct ocl_origin ocl_kernel_origin(const struct ocl_kernel *kernel) {
    return (struct ocl_origin){kernel->source, kernel->options, kernel->name};
}

size_t ocl_kernel_group_limit(struct ocl_kernel *kernel) {
    if (!kernel || ocl_failure(kernel->ocl))
        return 0;
    size_t limit = 0;
    ocl_enter(kernel->ocl, PHASE_BUILD);
    cl_int status = clGetKernelWorkGroupInfo(kernel->handle, kernel->ocl->device, CL_KERNEL_WORK_GROUP_SIZE,
                                             sizeof limit, &limit, NULL);
    return ocl_leave(kernel->ocl, status, "clGetKernelWorkGroupInfo") ? limit : 0;
}

uint64_t ocl_kernel_local_bytes(struct ocl_kernel *kernel) {
    if (!kernel || ocl_failure(kernel->ocl))
        return 0;
    cl_ulong bytes = 0;
    ocl_enter(kernel->ocl, PHASE_BUILD);
    cl_int status = clGetKernelWorkGroupInfo(kernel->handle, kernel->ocl->device, CL_KERNEL_LOCAL_MEM_SIZE,
                                             sizeof bytes, &bytes, NULL);
    return ocl_leave(kernel->ocl, status, "clGetKernelWorkGroupInfo") ? bytes : 0;
}

void ocl_kernel_required_group(struct ocl_kernel *kernel, size_t size[3]) {
    if (!kernel || ocl_failure(kernel->ocl))
        return;
    ocl_enter(kernel->ocl, PHASE_BUILD);
    cl_int status = clGetKernelWorkGroupInfo(kernel->handle, kernel->ocl->device,
                                             CL_KERNEL_COMPILE_WORK_GROUP_SIZE, 3 * sizeof *size, size, NULL);
    ocl_leave(kernel->ocl, status, "clGetKernelWorkGroupInfo");
}

size_t ocl_sub_group_size(struct ocl_kernel *kernel, const size_t local[3]) {
    enum { MAX_SUB_GROUP_SIZE_FOR_NDRANGE = 0x2033 };
    cl_int (*ask)(cl_kernel, cl_device_id, cl_uint, size_t, const void *, size_t, void *, size_t *);
    *(void **)&ask = dlsym(RTLD_DEFAULT, "clGetKernelSubGroupInfo"); /* of OpenCL 2.1 */
    const size_t sides[] = {larger(local[0], 1), larger(local[1], 1), larger(local[2], 1)};
    size_t size = 0;
    if (!ask || !kernel || ocl_failure(kernel->ocl) || kernel->ocl->before_1_2)
        return 0;
    ocl_enter(kernel->ocl, PHASE_BUILD);
    ask(kernel->handle, kernel->ocl->device, MAX_SUB_GROUP_SIZE_FOR_NDRANGE, sizeof sides, sides, sizeof size,
        &size, NULL);
    ocl_leave(kernel->ocl, CL_SUCCESS, "clGetKernelSubGroupInfo");
    return size;
}

void ocl_kernel_free(struct ocl_kernel *kernel) {
    if (!kernel)
        return;
    ocl_enter(kernel->ocl, PHASE_TRANSFER);
    ocl_leave(kernel->ocl, clReleaseKernel(kernel->handle), "clReleaseKernel");
    free(kernel->name);
    free(kernel->source);
    free(kernel->options);
    free(kernel);
}

size_t ocl_parameter_count(struct ocl_kernel *kernel) {
    if (!kernel || ocl_failure(kernel->ocl))
        return 0;
    cl_uint count = 0;
    ocl_enter(kernel->ocl, PHASE_BUILD);
    cl_int status = clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return ocl_leave(kernel->ocl, status, "clGetKernelInfo") ? count : 0;
}
