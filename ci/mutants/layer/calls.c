/* Faults of single calls: every call that clgauge makes passes through here. */
#include <string.h>

#include "ci/mutants/layer/layer.h"

static cl_icd_dispatch next;

#define WAIT_LIST cl_uint waits, const cl_event *list, cl_event *event
#define REGION const size_t *origin, const size_t *region, size_t row, size_t slice
#define ANSWER size_t size, void *value, size_t *needed

/* `before` may note the call's program or kernel. */
#define STATUS(call, before, query, parameters, arguments)                                                   \
    static cl_int planted_##call parameters {                                                                \
        before;                                                                                              \
        const cl_int error = trigger(#call, query);                                                          \
        return error ? error : triggers_action(#call, "nothing") ? CL_SUCCESS : next.call arguments;         \
    }
#define HANDLE(type, call, before, parameters, arguments)                                                    \
    static type planted_##call parameters {                                                                  \
        before;                                                                                              \
        const cl_int error = trigger(#call, 0);                                                              \
        if (error && status)                                                                                 \
            *status = error;                                                                                 \
        return error ? NULL : next.call arguments;                                                           \
    }

typedef void (*context_callback)(const char *, const void *, size_t, void *);
typedef void (*build_callback)(cl_program, void *);
typedef void (*event_callback)(cl_event, cl_int, void *);

/* clang-format off */
#define PLAIN_CALLS \
    STATUS(clGetPlatformIDs, , 0, (cl_uint room, cl_platform_id *ids, cl_uint *count), (room, ids, count)) \
    STATUS(clGetPlatformInfo, , query, (cl_platform_id of, cl_uint query, ANSWER), (of, query, size, value, needed)) \
    STATUS(clGetDeviceIDs, , 0, (cl_platform_id of, cl_device_type type, cl_uint room, cl_device_id *ids, cl_uint *count), (of, type, room, ids, count)) \
    STATUS(clGetDeviceInfo, , query, (cl_device_id of, cl_uint query, ANSWER), (of, query, size, value, needed)) \
    HANDLE(cl_context, clCreateContext, , (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices, context_callback callback, void *data, cl_int *status), (properties, count, devices, callback, data, status)) \
    HANDLE(cl_command_queue, clCreateCommandQueue, , (cl_context context, cl_device_id device, cl_command_queue_properties properties, cl_int *status), (context, device, properties, status)) \
    HANDLE(cl_mem, clCreateBuffer, , (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status), (context, flags, size, host, status)) \
    HANDLE(cl_mem, clCreateSubBuffer, , (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region, cl_int *status), (parent, flags, type, region, status)) \
    STATUS(clGetSupportedImageFormats, , 0, (cl_context context, cl_mem_flags flags, cl_mem_object_type type, cl_uint room, cl_image_format *formats, cl_uint *count), (context, flags, type, room, formats, count)) \
    HANDLE(cl_mem, clCreateImage, , (cl_context context, cl_mem_flags flags, const cl_image_format *format, const cl_image_desc *description, void *host, cl_int *status), (context, flags, format, description, host, status)) \
    HANDLE(cl_mem, clCreateImage2D, , (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t x, size_t y, size_t row, void *host, cl_int *status), (context, flags, format, x, y, row, host, status)) \
    HANDLE(cl_mem, clCreateImage3D, , (cl_context context, cl_mem_flags flags, const cl_image_format *format, size_t x, size_t y, size_t z, size_t row, size_t slice, void *host, cl_int *status), (context, flags, format, x, y, z, row, slice, host, status)) \
    STATUS(clEnqueueWriteImage, , 0, (cl_command_queue queue, cl_mem image, cl_bool blocking, REGION, const void *bytes, WAIT_LIST), (queue, image, blocking, origin, region, row, slice, bytes, waits, list, event)) \
    STATUS(clEnqueueReadImage, , 0, (cl_command_queue queue, cl_mem image, cl_bool blocking, REGION, void *bytes, WAIT_LIST), (queue, image, blocking, origin, region, row, slice, bytes, waits, list, event)) \
    HANDLE(cl_sampler, clCreateSampler, , (cl_context context, cl_bool normalized, cl_addressing_mode addressing, cl_filter_mode filter, cl_int *status), (context, normalized, addressing, filter, status)) \
    STATUS(clReleaseSampler, , 0, (cl_sampler sampler), (sampler)) \
    HANDLE(cl_program, clCreateProgramWithSource, , (cl_context context, cl_uint count, const char **strings, const size_t *lengths, cl_int *status), (context, count, strings, lengths, status)) \
    HANDLE(cl_program, clCreateProgramWithIL, , (cl_context context, const void *il, size_t size, cl_int *status), (context, il, size, status)) \
    STATUS(clBuildProgram, trigger_note(program, NULL), 0, (cl_program program, cl_uint count, const cl_device_id *devices, const char *options, build_callback callback, void *data), (program, count, devices, options, callback, data)) \
    STATUS(clGetProgramBuildInfo, , query, (cl_program of, cl_device_id device, cl_uint query, ANSWER), (of, device, query, size, value, needed)) \
    HANDLE(cl_kernel, clCreateKernel, trigger_note(program, NULL), (cl_program program, const char *name, cl_int *status), (program, name, status)) \
    STATUS(clGetKernelInfo, trigger_note(NULL, of), query, (cl_kernel of, cl_uint query, ANSWER), (of, query, size, value, needed)) \
    STATUS(clGetKernelWorkGroupInfo, trigger_note(NULL, of), query, (cl_kernel of, cl_device_id device, cl_uint query, ANSWER), (of, device, query, size, value, needed)) \
    STATUS(clSetKernelArg, trigger_note(NULL, kernel), 0, (cl_kernel kernel, cl_uint index, size_t size, const void *value), (kernel, index, size, value)) \
    STATUS(clEnqueueFillBuffer, , 0, (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t offset, size_t size, WAIT_LIST), (queue, buffer, pattern, pattern_size, offset, size, waits, list, event)) \
    STATUS(clEnqueueWriteBuffer, , 0, (cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size, const void *bytes, WAIT_LIST), (queue, buffer, blocking, offset, size, bytes, waits, list, event)) \
    HANDLE(void *, clEnqueueMapBuffer, , (cl_command_queue queue, cl_mem buffer, cl_bool blocking, cl_map_flags flags, size_t offset, size_t size, WAIT_LIST, cl_int *status), (queue, buffer, blocking, flags, offset, size, waits, list, event, status)) \
    STATUS(clEnqueueUnmapMemObject, , 0, (cl_command_queue queue, cl_mem buffer, void *mapped, WAIT_LIST), (queue, buffer, mapped, waits, list, event)) \
    STATUS(clSetEventCallback, , 0, (cl_event event, cl_int when, event_callback callback, void *data), (event, when, callback, data)) \
    STATUS(clWaitForEvents, , 0, (cl_uint count, const cl_event *events), (count, events)) \
    STATUS(clGetEventProfilingInfo, , query, (cl_event of, cl_uint query, ANSWER), (of, query, size, value, needed)) \
    STATUS(clFinish, , 0, (cl_command_queue queue), (queue)) \
    STATUS(clReleaseEvent, , 0, (cl_event event), (event)) \
    STATUS(clReleaseMemObject, , 0, (cl_mem buffer), (buffer)) \
    STATUS(clReleaseKernel, trigger_note(NULL, kernel), 0, (cl_kernel kernel), (kernel)) \
    STATUS(clReleaseProgram, trigger_note(program, NULL), 0, (cl_program program), (program))
/* clang-format on */

PLAIN_CALLS

static cl_int get_event_info(cl_event of, cl_uint query, ANSWER) {
    cl_int error = trigger("clGetEventInfo", query);
    error = error ? error : next.clGetEventInfo(of, query, size, value, needed);
    if (!error && query == CL_EVENT_COMMAND_EXECUTION_STATUS && triggers_action("clGetEventInfo", "aborted"))
        *(cl_int *)value = CL_OUT_OF_RESOURCES;
    return error;
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                          void *bytes, WAIT_LIST) {
    const char *call = "clEnqueueReadBuffer";
    cl_int error = trigger(call, 0);
    if (error || triggers_action(call, "nothing"))
        return error;
    if (size > 4 && triggers_action(call, "short"))
        size -= 4;
    error = next.clEnqueueReadBuffer(queue, buffer, blocking, offset, size, bytes, waits, list, event);
    if (!error && triggers_action(call, "flip"))
        ((unsigned char *)bytes)[size / 3] ^= 1;
    return error;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t *offset,
                     const size_t *global, const size_t *local, WAIT_LIST) {
    const char *call = "clEnqueueNDRangeKernel";
    trigger_note(NULL, kernel);
    const cl_int error = trigger(call, 0);
    if (error)
        return error;
    const bool is_short = local && triggers_action(call, "short");
    if (triggers_action(call, "nothing") || (is_short && global[0] == local[0]))
        return next.clEnqueueMarkerWithWaitList(queue, waits, list, event);
    size_t items[3] = {0};
    memcpy(items, global, dimensions * sizeof *global);
    if (is_short)
        items[0] -= local[0];
    return next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, local, waits, list, event);
}

void hook_calls(cl_icd_dispatch *table) {
    next = *table;
#undef STATUS
#undef HANDLE
#define STATUS(call, ...) table->call = planted_##call;
#define HANDLE(type, call, ...) table->call = planted_##call;
    PLAIN_CALLS
    table->clGetEventInfo = get_event_info;
    table->clEnqueueReadBuffer = read_buffer;
    table->clEnqueueNDRangeKernel = launch;
}
