#include "harness/opencl/features.h"

#include "harness/base/memory.h"
#include "harness/opencl/internal.h"

uint32_t ocl_float_atomics(struct ocl *ocl, enum type type) {
    static const cl_device_info queries[] = {[F32] = 0x4231, [F64] = 0x4232, [F16] = 0x4233};
    cl_bitfield claims = 0;
    ocl_ask(ocl, queries[type], sizeof claims, &claims);
    return (uint32_t)claims;
}

/* A CPU driver may list every size up to that of its largest work-group. */
bool ocl_has_sub_group_size(struct ocl *ocl, size_t size) {
    enum { QUERY_SUB_GROUP_SIZES = 0x4108, MOST_SIZES = 1 << 16 };
    size_t *sizes = allocate(MOST_SIZES, sizeof *sizes);
    ocl_ask(ocl, QUERY_SUB_GROUP_SIZES, MOST_SIZES * sizeof *sizes, sizes);
    bool found = false;
    for (size_t i = 0; i < MOST_SIZES; i++)
        found |= sizes[i] == size;
    free(sizes);
    return found;
}
