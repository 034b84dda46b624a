/* Whether a device's global memory is the host's. */
#pragma once

#include "harness/opencl/opencl.h"

/* True for CPUs and integrated GPUs. */
bool ocl_uses_host_memory(struct ocl *ocl);
