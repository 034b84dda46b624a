/* What a driver tells about a kernel's parameters, for kernels that clgauge did not write. */
#pragma once

#include "harness/opencl/opencl.h"

size_t ocl_parameter_count(struct ocl_kernel *kernel);
/* Whether the parameter points to local memory. It must be set again afterwards. */
bool ocl_parameter_is_local(struct ocl_kernel *kernel, size_t index);
