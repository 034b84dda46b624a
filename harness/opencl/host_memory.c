#include "harness/opencl/host_memory.h"

#include "harness/opencl/internal.h"

/* The query is deprecated from OpenCL 2.0 on, so a refusal is no failure. */
bool ocl_uses_host_memory(struct ocl *ocl) {
    cl_bool unified = CL_FALSE;
    ocl_enter(ocl, PHASE_SETUP);
    clGetDeviceInfo(ocl->device, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    ocl_leave(ocl, CL_SUCCESS, "clGetDeviceInfo");
    return unified;
}
