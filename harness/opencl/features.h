/* Claims that only single tests ask about, and that the device's record therefore lacks. */
#pragma once

#include "harness/opencl/opencl.h"

/* The bits of cl_ext_float_atomics. Those for local memory are 16 places higher. */
enum { FLOAT_ATOMIC_LOAD_STORE = 1 << 0, FLOAT_ATOMIC_ADD = 1 << 1, FLOAT_ATOMIC_MIN_MAX = 1 << 2 };
enum { FLOAT_ATOMIC_LOCAL_SHIFT = 16 };

/* For a device with cl_ext_float_atomics, and a floating type. */
uint32_t ocl_float_atomics(struct ocl *ocl, enum type type);
/* For a device with cl_intel_required_subgroup_size: whether a kernel may ask for this one. */
bool ocl_has_sub_group_size(struct ocl *ocl, size_t size);
