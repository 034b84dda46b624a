/* The program's buffers, images and samplers, and which of their bytes it has set. Where that is in doubt,
 * they count as set: leftovers as an input do no harm, but poison in place of an input would. */
#include <string.h>

#include "harness/capture/layer/layer.h"

struct traced_sampler {
    cl_sampler handle;
    struct raw_sampler about;
};

static void *memories, *samplers;

struct traced_memory *memory_find(const void *handle) {
    return table_find(&memories, handle);
}

const struct raw_sampler *sampler_find(const void *handle) {
    const struct traced_sampler *sampler = table_find(&samplers, handle);
    return sampler ? &sampler->about : NULL;
}

static void add_range(struct raw_ranges *set, struct raw_range range) {
    size_t first = 0, end;
    while (first < set->count && set->items[first].end < range.start)
        first++;
    for (end = first; end < set->count && set->items[end].start <= range.end;)
        end++;
    if (first == end && set->count == MOST_RANGES) { /* it joins a neighbour */
        first -= first > 0;
        end = first + 1;
    }
    if (first < end)
        range = (struct raw_range){smaller(range.start, set->items[first].start),
                                   larger(range.end, set->items[end - 1].end)};
    memmove(set->items + first + 1, set->items + end, (set->count - end) * sizeof range);
    set->items[first] = range;
    set->count = set->count + 1 - (end - first);
}

void memory_mark(struct traced_memory *memory, size_t start, size_t size) {
    const struct raw_memory *about = &memory->about;
    if (start < about->size && size > 0)
        add_range(&memory->root->set,
                  (struct raw_range){about->offset + start,
                                     about->offset + start + smaller(size, about->size - start)});
}

static void mark(cl_mem handle, size_t start, size_t size) {
    pthread_mutex_lock(&objects_lock);
    struct traced_memory *memory = memory_find(handle);
    if (memory)
        memory_mark(memory, start, size);
    pthread_mutex_unlock(&objects_lock);
}

static void mark_all(cl_mem handle) {
    mark(handle, 0, SIZE_MAX);
}

static void mark_rectangle(cl_mem handle, const size_t *origin, const size_t *region, size_t row,
                           size_t slice) {
    if (!origin || !region)
        return;
    row = row ? row : region[0];
    slice = slice ? slice : row * region[1];
    mark(handle, origin[2] * slice + origin[1] * row + origin[0],
         (region[2] - 1) * slice + (region[1] - 1) * row + region[0]);
}

static void forget_memory(cl_mem handle, void *memory) {
    pthread_mutex_lock(&objects_lock);
    if (memory_find(handle) == memory)
        table_remove(&memories, memory);
    pthread_mutex_unlock(&objects_lock);
    free(memory);
}

static size_t image_size(cl_mem image, cl_image_info what) {
    size_t size = 0;
    driver.clGetImageInfo(image, what, sizeof size, &size, NULL);
    return larger(size, 1);
}

static void describe_image(cl_mem image, struct raw_memory *about) {
    cl_image_format format = {0};
    driver.clGetImageInfo(image, CL_IMAGE_FORMAT, sizeof format, &format, NULL);
    about->order = format.image_channel_order;
    about->channel_type = format.image_channel_data_type;
    about->region[0] = image_size(image, CL_IMAGE_WIDTH);
    about->region[1] =
        image_size(image, about->kind == CL_MEM_OBJECT_IMAGE1D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_HEIGHT);
    about->region[2] =
        image_size(image, about->kind == CL_MEM_OBJECT_IMAGE2D_ARRAY ? CL_IMAGE_ARRAY_SIZE : CL_IMAGE_DEPTH);
    about->size =
        image_size(image, CL_IMAGE_ELEMENT_SIZE) * about->region[0] * about->region[1] * about->region[2];
}

/* `parent` is what a sub-buffer or an image is made of, or NULL. */
static cl_mem note_memory(cl_mem handle, cl_mem_flags flags, cl_mem parent, bool is_set) {
    if (!handle)
        return NULL;
    struct traced_memory *memory = allocate(1, sizeof *memory);
    struct raw_memory *about = &memory->about;
    *memory = (struct traced_memory){.handle = handle, .root = memory};
    about->root = (uintptr_t)handle;
    about->is_read_only = flags & CL_MEM_READ_ONLY;
    about->is_closed = flags & (CL_MEM_HOST_NO_ACCESS | CL_MEM_HOST_WRITE_ONLY);
    driver.clGetMemObjectInfo(handle, CL_MEM_TYPE, sizeof about->kind, &about->kind, NULL);
    about->is_image = about->kind != CL_MEM_OBJECT_BUFFER;
    if (about->is_image)
        describe_image(handle, about);
    else
        driver.clGetMemObjectInfo(handle, CL_MEM_SIZE, sizeof about->size, &about->size, NULL);
    if (parent && !about->is_image)
        driver.clGetMemObjectInfo(handle, CL_MEM_OFFSET, sizeof about->offset, &about->offset, NULL);
    driver.clSetMemObjectDestructorCallback(handle, forget_memory, memory);

    pthread_mutex_lock(&objects_lock);
    struct traced_memory *whole = memory_find(parent);
    about->is_closed |= whole && whole->about.is_closed;
    if (whole && about->is_image) {
        memory_mark(whole, 0, SIZE_MAX);
    } else if (whole) {
        memory->root = whole;
        about->root = whole->about.root;
    }
    if (is_set || (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) ||
        (parent && memory->root == memory))
        memory_mark(memory, 0, SIZE_MAX);
    table_put(&memories, memory);
    pthread_mutex_unlock(&objects_lock);
    return handle;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status) {
    return note_memory(driver.clCreateBuffer(context, flags, size, host, status), flags, NULL, false);
}

/* Properties may import memory that something else has set. */
static cl_mem create_buffer_with(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                 size_t size, void *host, cl_int *status) {
    return note_memory(driver.clCreateBufferWithProperties(context, properties, flags, size, host, status),
                       flags, NULL, properties && *properties);
}

static cl_mem create_sub_buffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type,
                                const void *region, cl_int *status) {
    return note_memory(driver.clCreateSubBuffer(parent, flags, type, region, status), flags, parent, false);
}

static cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                           const cl_image_desc *shape, void *host, cl_int *status) {
    return note_memory(driver.clCreateImage(context, flags, format, shape, host, status), flags,
                       shape ? shape->buffer : NULL, false);
}

static cl_mem create_image_with(cl_context context, const cl_mem_properties *properties, cl_mem_flags flags,
                                const cl_image_format *format, const cl_image_desc *shape, void *host,
                                cl_int *status) {
    return note_memory(
        driver.clCreateImageWithProperties(context, properties, flags, format, shape, host, status), flags,
        shape ? shape->buffer : NULL, properties && *properties);
}

static cl_mem create_image_2d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t row, void *host, cl_int *status) {
    return note_memory(driver.clCreateImage2D(context, flags, format, width, height, row, host, status),
                       flags, NULL, false);
}

static cl_mem create_image_3d(cl_context context, cl_mem_flags flags, const cl_image_format *format,
                              size_t width, size_t height, size_t depth, size_t row, size_t slice, void *host,
                              cl_int *status) {
    return note_memory(
        driver.clCreateImage3D(context, flags, format, width, height, depth, row, slice, host, status), flags,
        NULL, false);
}

#define WAITS cl_uint wait_count, const cl_event *waits, cl_event *event
#define PASS_WAITS wait_count, waits, event

static cl_int write_buffer(cl_command_queue queue, cl_mem to, cl_bool blocks, size_t start, size_t size,
                           const void *from, WAITS) {
    mark(to, start, size);
    return driver.clEnqueueWriteBuffer(queue, to, blocks, start, size, from, PASS_WAITS);
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem to, const void *pattern, size_t pattern_size,
                          size_t start, size_t size, WAITS) {
    mark(to, start, size);
    return driver.clEnqueueFillBuffer(queue, to, pattern, pattern_size, start, size, PASS_WAITS);
}

static cl_int copy_buffer(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_start, size_t start,
                          size_t size, WAITS) {
    mark(to, start, size);
    return driver.clEnqueueCopyBuffer(queue, from, to, from_start, start, size, PASS_WAITS);
}

static cl_int write_rectangle(cl_command_queue queue, cl_mem to, cl_bool blocks, const size_t *origin,
                              const size_t *from_origin, const size_t *region, size_t row, size_t slice,
                              size_t from_row, size_t from_slice, const void *from, WAITS) {
    mark_rectangle(to, origin, region, row, slice);
    return driver.clEnqueueWriteBufferRect(queue, to, blocks, origin, from_origin, region, row, slice,
                                           from_row, from_slice, from, PASS_WAITS);
}

static cl_int copy_rectangle(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                             const size_t *origin, const size_t *region, size_t from_row, size_t from_slice,
                             size_t row, size_t slice, WAITS) {
    mark_rectangle(to, origin, region, row, slice);
    return driver.clEnqueueCopyBufferRect(queue, from, to, from_origin, origin, region, from_row, from_slice,
                                          row, slice, PASS_WAITS);
}

static cl_int copy_image_to_buffer(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *origin,
                                   const size_t *region, size_t start, WAITS) {
    mark(to, start, SIZE_MAX);
    return driver.clEnqueueCopyImageToBuffer(queue, from, to, origin, region, start, PASS_WAITS);
}

static void *map_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                        size_t start, size_t size, WAITS, cl_int *status) {
    if (flags != CL_MAP_READ)
        mark(buffer, start, size);
    return driver.clEnqueueMapBuffer(queue, buffer, blocks, flags, start, size, PASS_WAITS, status);
}

static cl_int write_image(cl_command_queue queue, cl_mem to, cl_bool blocks, const size_t *origin,
                          const size_t *region, size_t row, size_t slice, const void *from, WAITS) {
    mark_all(to);
    return driver.clEnqueueWriteImage(queue, to, blocks, origin, region, row, slice, from, PASS_WAITS);
}

static cl_int fill_image(cl_command_queue queue, cl_mem to, const void *colour, const size_t origin[3],
                         const size_t region[3], WAITS) {
    mark_all(to);
    return driver.clEnqueueFillImage(queue, to, colour, origin, region, PASS_WAITS);
}

static cl_int copy_image(cl_command_queue queue, cl_mem from, cl_mem to, const size_t *from_origin,
                         const size_t *origin, const size_t *region, WAITS) {
    mark_all(to);
    return driver.clEnqueueCopyImage(queue, from, to, from_origin, origin, region, PASS_WAITS);
}

static cl_int copy_buffer_to_image(cl_command_queue queue, cl_mem from, cl_mem to, size_t from_start,
                                   const size_t *origin, const size_t *region, WAITS) {
    mark_all(to);
    return driver.clEnqueueCopyBufferToImage(queue, from, to, from_start, origin, region, PASS_WAITS);
}

static void *map_image(cl_command_queue queue, cl_mem image, cl_bool blocks, cl_map_flags flags,
                       const size_t *origin, const size_t *region, size_t *row, size_t *slice, WAITS,
                       cl_int *status) {
    if (flags != CL_MAP_READ)
        mark_all(image);
    return driver.clEnqueueMapImage(queue, image, blocks, flags, origin, region, row, slice, PASS_WAITS,
                                    status);
}

static cl_int enqueue_host_function(cl_command_queue queue, void (*function)(void *), void *arguments,
                                    size_t size, cl_uint buffer_count, const cl_mem *buffers,
                                    const void **places, WAITS) {
    for (cl_uint i = 0; buffers && i < buffer_count; i++)
        mark_all(buffers[i]);
    ledger->host_functions++;
    return driver.clEnqueueNativeKernel(queue, function, arguments, size, buffer_count, buffers, places,
                                        PASS_WAITS);
}

/* The commands of a command buffer go straight to the driver. */
static void *extension_function(cl_platform_id platform, const char *name) {
    void *function = driver.clGetExtensionFunctionAddressForPlatform(platform, name);
    if (function && starts_with(name, "clEnqueueCommandBuffer"))
        ledger->has_command_buffers = true;
    return function;
}

static cl_sampler note_sampler(cl_sampler handle) {
    if (!handle)
        return NULL;
    struct traced_sampler *sampler = allocate(1, sizeof *sampler);
    struct raw_sampler *about = &sampler->about;
    sampler->handle = handle;
    driver.clGetSamplerInfo(handle, CL_SAMPLER_NORMALIZED_COORDS, sizeof(cl_bool), &about->normalized, NULL);
    driver.clGetSamplerInfo(handle, CL_SAMPLER_ADDRESSING_MODE, sizeof(cl_uint), &about->addressing, NULL);
    driver.clGetSamplerInfo(handle, CL_SAMPLER_FILTER_MODE, sizeof(cl_uint), &about->filter, NULL);
    pthread_mutex_lock(&objects_lock);
    free(table_put(&samplers, sampler));
    pthread_mutex_unlock(&objects_lock);
    return handle;
}

static cl_sampler create_sampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                                 cl_filter_mode filter, cl_int *status) {
    return note_sampler(driver.clCreateSampler(context, normalized, addressing, filter, status));
}

static cl_sampler create_sampler_with(cl_context context, const cl_sampler_properties *properties,
                                      cl_int *status) {
    return note_sampler(driver.clCreateSamplerWithProperties(context, properties, status));
}

void hook_objects(cl_icd_dispatch *table) {
    table->clCreateBuffer = create_buffer;
    table->clCreateBufferWithProperties = create_buffer_with;
    table->clCreateSubBuffer = create_sub_buffer;
    table->clCreateImage = create_image;
    table->clCreateImageWithProperties = create_image_with;
    table->clCreateImage2D = create_image_2d;
    table->clCreateImage3D = create_image_3d;
    table->clEnqueueWriteBuffer = write_buffer;
    table->clEnqueueFillBuffer = fill_buffer;
    table->clEnqueueCopyBuffer = copy_buffer;
    table->clEnqueueWriteBufferRect = write_rectangle;
    table->clEnqueueCopyBufferRect = copy_rectangle;
    table->clEnqueueCopyImageToBuffer = copy_image_to_buffer;
    table->clEnqueueMapBuffer = map_buffer;
    table->clEnqueueWriteImage = write_image;
    table->clEnqueueFillImage = fill_image;
    table->clEnqueueCopyImage = copy_image;
    table->clEnqueueCopyBufferToImage = copy_buffer_to_image;
    table->clEnqueueMapImage = map_image;
    table->clEnqueueNativeKernel = enqueue_host_function;
    table->clGetExtensionFunctionAddressForPlatform = extension_function;
    table->clCreateSampler = create_sampler;
    table->clCreateSamplerWithProperties = create_sampler_with;
}
