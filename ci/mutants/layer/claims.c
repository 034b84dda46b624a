/* Changes what a device claims, and holds the caller to the limits that it claims. */
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

#include "ci/mutants/layer/layer.h"

enum { TEXT = 0, LONGEST_TEXT = 1 << 17 };

#define QUERY(name, size)                                                                                    \
    { #name, name, size }

static const struct query {
    const char *name;
    cl_uint code;
    size_t size; /* beyond 8 bytes, the number is repeated */
} queries[] = {
    QUERY(CL_PLATFORM_NAME, TEXT),
    QUERY(CL_PLATFORM_VERSION, TEXT),
    QUERY(CL_DEVICE_NAME, TEXT),
    QUERY(CL_DEVICE_VERSION, TEXT),
    QUERY(CL_DEVICE_OPENCL_C_VERSION, TEXT),
    QUERY(CL_DRIVER_VERSION, TEXT),
    QUERY(CL_DEVICE_PROFILE, TEXT),
    QUERY(CL_DEVICE_EXTENSIONS, TEXT),
    QUERY(CL_DEVICE_IL_VERSION, TEXT),
    QUERY(CL_DEVICE_TYPE, 8),
    QUERY(CL_DEVICE_COMPILER_AVAILABLE, 4),
    QUERY(CL_DEVICE_SINGLE_FP_CONFIG, 8),
    QUERY(CL_DEVICE_DOUBLE_FP_CONFIG, 8),
    QUERY(CL_DEVICE_MAX_COMPUTE_UNITS, 4),
    QUERY(CL_DEVICE_MAX_WORK_GROUP_SIZE, 8),
    QUERY(CL_DEVICE_MAX_WORK_ITEM_SIZES, 24),
    QUERY(CL_DEVICE_GLOBAL_MEM_SIZE, 8),
    QUERY(CL_DEVICE_LOCAL_MEM_SIZE, 8),
    QUERY(CL_DEVICE_MAX_MEM_ALLOC_SIZE, 8),
    QUERY(CL_DEVICE_MEM_BASE_ADDR_ALIGN, 4),
    QUERY(CL_DEVICE_IMAGE_SUPPORT, 4),
    QUERY(CL_DEVICE_IMAGE2D_MAX_WIDTH, 8),
    QUERY(CL_KERNEL_WORK_GROUP_SIZE, 8),
};
static const struct query *const queries_end = queries + sizeof queries / sizeof *queries;

static atomic_uint_least64_t allocated;

cl_uint query_named(const char *name) {
    for (const struct query *query = queries; query < queries_end; query++)
        if (strcmp(query->name, name) == 0)
            return query->code;
    return 0;
}

/* \xNN is a byte, and \* repeats the last one up to LONGEST_TEXT. Returns the size with the NUL. */
static size_t unescape(const char *text, char *bytes) {
    size_t size = 0;
    for (; *text && size + 1 < LONGEST_TEXT; text++) {
        if (text[0] == '\\' && text[1] == 'x' && text[2] && text[3]) {
            bytes[size++] = (char)strtol((char[]){text[2], text[3], 0}, NULL, 16);
            text += 3;
        } else if (text[0] == '\\' && text[1] == '*' && size > 0) {
            memset(bytes + size, bytes[size - 1], LONGEST_TEXT - 1 - size);
            size = LONGEST_TEXT - 1;
        } else {
            bytes[size++] = *text;
        }
    }
    bytes[size] = '\0';
    return size + 1;
}

/* Replaces `status` and the answer if the mutant has one of its own. */
static bool answers(cl_uint code, size_t room, void *value, size_t *needed, cl_int *status) {
    static _Thread_local char bytes[LONGEST_TEXT];
    const struct query *query = queries;
    while (query < queries_end && query->code != code)
        query++;
    const char *claim = query < queries_end ? plant_after("claim", query->name) : NULL;
    if (!claim)
        return false;
    const uint64_t number = strtoull(claim, NULL, 0);
    const size_t size = query->size == TEXT ? unescape(claim, bytes) : query->size;
    if (query->size == 4)
        memcpy(bytes, &(cl_uint){(cl_uint)number}, 4);
    for (size_t at = 0; at + 8 <= query->size; at += 8)
        memcpy(bytes + at, &number, 8);
    *status = value && room < size ? CL_INVALID_VALUE : CL_SUCCESS;
    if (value && room >= size)
        memcpy(value, bytes, size);
    if (needed)
        *needed = size;
    plant_fired();
    return true;
}

static uint64_t limit(const char *name) {
    const char *claim = plant_after("claim", name);
    return claim ? strtoull(claim, NULL, 0) : UINT64_MAX;
}

static cl_int get_platform_info(cl_platform_id of, cl_uint query, size_t size, void *value, size_t *needed) {
    cl_int status;
    return answers(query, size, value, needed, &status)
               ? status
               : driver.clGetPlatformInfo(of, query, size, value, needed);
}

static cl_int get_device_info(cl_device_id of, cl_uint query, size_t size, void *value, size_t *needed) {
    cl_int status;
    return answers(query, size, value, needed, &status)
               ? status
               : driver.clGetDeviceInfo(of, query, size, value, needed);
}

static cl_int get_group_info(cl_kernel of, cl_device_id device, cl_uint query, size_t size, void *value,
                             size_t *needed) {
    cl_int status;
    return answers(query, size, value, needed, &status)
               ? status
               : driver.clGetKernelWorkGroupInfo(of, device, query, size, value, needed);
}

static size_t size_of(cl_mem buffer) {
    size_t size = 0;
    driver.clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static cl_mem refuse(cl_int error, cl_int *status) {
    if (status)
        *status = error;
    return NULL;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    if (size > limit("CL_DEVICE_MAX_MEM_ALLOC_SIZE"))
        return refuse(CL_INVALID_BUFFER_SIZE, status);
    if (allocated + size > limit("CL_DEVICE_GLOBAL_MEM_SIZE"))
        return refuse(CL_MEM_OBJECT_ALLOCATION_FAILURE, status);
    cl_mem buffer = driver.clCreateBuffer(context, flags, size, host, status);
    allocated += buffer ? size : 0;
    return buffer;
}

static cl_int release_buffer(cl_mem buffer) {
    cl_mem parent = NULL;
    driver.clGetMemObjectInfo(buffer, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &parent, NULL);
    allocated -= parent ? 0 : size_of(buffer);
    return driver.clReleaseMemObject(buffer);
}

static cl_mem create_view(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
                          cl_int *status) {
    const uint64_t bits = limit("CL_DEVICE_MEM_BASE_ADDR_ALIGN");
    if (bits >= 8 && bits != UINT64_MAX && ((const cl_buffer_region *)region)->origin % (bits / 8))
        return refuse(CL_MISALIGNED_SUB_BUFFER_OFFSET, status);
    return driver.clCreateSubBuffer(parent, flags, type, region, status);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, cl_uint waits, const cl_event *list,
                     cl_event *event) {
    size_t items = 1;
    for (cl_uint d = 0; local && d < dimensions; d++) {
        items *= local[d];
        if (local[d] > limit("CL_DEVICE_MAX_WORK_ITEM_SIZES"))
            return CL_INVALID_WORK_ITEM_SIZE;
    }
    if (items > limit("CL_DEVICE_MAX_WORK_GROUP_SIZE") || items > limit("CL_KERNEL_WORK_GROUP_SIZE"))
        return CL_INVALID_WORK_GROUP_SIZE;
    cl_ulong local_memory = 0;
    driver.clGetKernelWorkGroupInfo(kernel, NULL, CL_KERNEL_LOCAL_MEM_SIZE, sizeof local_memory,
                                    &local_memory, NULL);
    if (local_memory > limit("CL_DEVICE_LOCAL_MEM_SIZE"))
        return CL_OUT_OF_RESOURCES;
    return driver.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, waits, list,
                                         event);
}

void hook_claims(cl_icd_dispatch *table) {
    table->clGetPlatformInfo = get_platform_info;
    table->clGetDeviceInfo = get_device_info;
    table->clGetKernelWorkGroupInfo = get_group_info;
    table->clCreateBuffer = create_buffer;
    table->clReleaseMemObject = release_buffer;
    table->clCreateSubBuffer = create_view;
    table->clEnqueueNDRangeKernel = launch;
}
