#include "harness/opencl/parameters.h"

#include "harness/opencl/internal.h"

size_t ocl_parameter_count(struct ocl_kernel *kernel) {
    if (!kernel || ocl_failure(kernel->ocl))
        return 0;
    cl_uint count = 0;
    ocl_enter(kernel->ocl, PHASE_BUILD);
    cl_int status = clGetKernelInfo(kernel->handle, CL_KERNEL_NUM_ARGS, sizeof count, &count, NULL);
    return ocl_leave(kernel->ocl, status, "clGetKernelInfo") ? count : 0;
}

/* clGetKernelArgInfo would need a build option that the user did not ask for. But only local memory takes
 * a size that is not a pointer's, with no value. */
bool ocl_parameter_is_local(struct ocl_kernel *kernel, size_t index) {
    if (!kernel || ocl_failure(kernel->ocl))
        return false;
    ocl_enter(kernel->ocl, PHASE_TRANSFER);
    cl_int status = clSetKernelArg(kernel->handle, (cl_uint)index, 128, NULL);
    ocl_leave(kernel->ocl, CL_SUCCESS, "clSetKernelArg");
    return status == CL_SUCCESS;
}
