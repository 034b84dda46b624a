/* Device memory and transfers. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/opencl/internal.h"

static struct ocl_buffer *wrap(struct ocl *ocl, cl_mem handle, size_t size, cl_int status, const char *call) {
    char *sized = format("%s of %zu bytes", call, size);
    bool ok = ocl_leave(ocl, status, sized);
    free(sized);
    if (!ok)
        return NULL;
    struct ocl_buffer *buffer = allocate(1, sizeof *buffer);
    *buffer = (struct ocl_buffer){.ocl = ocl, .handle = handle, .size = size};
    return buffer;
}

static struct ocl_buffer *create(struct ocl *ocl, cl_mem_flags flags, size_t size) {
    if (ocl_failure(ocl))
        return NULL;
    cl_int status;
    ocl_enter(ocl, PHASE_TRANSFER);
    cl_mem handle = clCreateBuffer(ocl->context, CL_MEM_READ_WRITE | flags, size, NULL, &status);
    return wrap(ocl, handle, size, status, "clCreateBuffer");
}

struct ocl_buffer *ocl_buffer_new(struct ocl *ocl, size_t size) {
    return create(ocl, 0, size);
}

struct ocl_buffer *ocl_buffer_new_on_host(struct ocl *ocl, size_t size) {
    return create(ocl, CL_MEM_ALLOC_HOST_PTR, size);
}

/* Enters the driver, unless there is nothing to do. */
static bool begin(struct ocl_buffer *buffer, size_t size) {
    if (!buffer || size == 0 || ocl_failure(buffer->ocl))
        return false;
    ocl_enter(buffer->ocl, PHASE_TRANSFER);
    return true;
}

struct ocl_buffer *ocl_buffer_view(struct ocl_buffer *parent, size_t offset, size_t size) {
    if (!begin(parent, 1))
        return NULL;
    cl_int status;
    const cl_buffer_region region = {offset, size};
    cl_mem handle =
        clCreateSubBuffer(parent->handle, CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    return wrap(parent->ocl, handle, size, status, "clCreateSubBuffer");
}

void ocl_buffer_free(struct ocl_buffer *buffer) {
    if (!buffer)
        return;
    ocl_unmap(buffer);
    ocl_enter(buffer->ocl, PHASE_TRANSFER);
    cl_int status = clFinish(buffer->ocl->queue);
    cl_int released = clReleaseMemObject(buffer->handle);
    ocl_leave(buffer->ocl, status ? status : released, status ? "clFinish" : "clReleaseMemObject");
    free(buffer);
}

void ocl_write(struct ocl_buffer *buffer, size_t offset, size_t size, const void *bytes) {
    if (!begin(buffer, size))
        return;
    cl_int status =
        clEnqueueWriteBuffer(buffer->ocl->queue, buffer->handle, CL_TRUE, offset, size, bytes, 0, NULL, NULL);
    ocl_leave(buffer->ocl, status, "clEnqueueWriteBuffer");
}

void ocl_read(struct ocl_buffer *buffer, size_t offset, size_t size, void *bytes) {
    if (!begin(buffer, size))
        return;
    cl_int status =
        clEnqueueReadBuffer(buffer->ocl->queue, buffer->handle, CL_TRUE, offset, size, bytes, 0, NULL, NULL);
    ocl_leave(buffer->ocl, status, "clEnqueueReadBuffer");
}

static void fill_by_writing(struct ocl_buffer *buffer, size_t offset, size_t size, const void *pattern,
                            size_t pattern_size) {
    const size_t piece = smaller(size, 1 << 20);
    char *bytes = allocate(piece + pattern_size, 1);
    for (size_t at = 0; at < piece; at += pattern_size)
        memcpy(bytes + at, pattern, pattern_size);
    for (size_t at = 0; at < size; at += piece)
        ocl_write(buffer, offset + at, smaller(piece, size - at), bytes);
    free(bytes);
}

void ocl_fill(struct ocl_buffer *buffer, size_t offset, size_t size, const void *pattern,
              size_t pattern_size) {
    if (buffer && buffer->ocl->before_1_2) {
        fill_by_writing(buffer, offset, size, pattern, pattern_size);
        return;
    }
    if (!begin(buffer, size))
        return;
    cl_int status = clEnqueueFillBuffer(buffer->ocl->queue, buffer->handle, pattern, pattern_size, offset,
                                        size, 0, NULL, NULL);
    ocl_leave(buffer->ocl, status, "clEnqueueFillBuffer");
}

void *ocl_map(struct ocl_buffer *buffer) {
    if (buffer && !buffer->mapped && begin(buffer, 1)) {
        cl_int status;
        void *mapped =
            clEnqueueMapBuffer(buffer->ocl->queue, buffer->handle, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0,
                               buffer->size, 0, NULL, NULL, &status);
        buffer->mapped = ocl_leave(buffer->ocl, status, "clEnqueueMapBuffer") ? mapped : NULL;
    }
    return buffer ? buffer->mapped : NULL;
}

void ocl_unmap(struct ocl_buffer *buffer) {
    if (!buffer || !buffer->mapped || !begin(buffer, 1))
        return;
    cl_int status =
        clEnqueueUnmapMemObject(buffer->ocl->queue, buffer->handle, buffer->mapped, 0, NULL, NULL);
    ocl_leave(buffer->ocl, status, "clEnqueueUnmapMemObject");
    buffer->mapped = NULL;
}
