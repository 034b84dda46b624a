/* Images and samplers, and which of them the device has. */
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#include "harness/base/memory.h"
#include "harness/opencl/internal.h"

enum { KERNEL_READ_AND_WRITE = 1 << 12, MOST_FORMATS = 1024 }; /* the flag is of OpenCL 2.0 */

static const cl_mem_flags access_flags[] = {[ACCESS_READ] = CL_MEM_READ_ONLY,
                                            [ACCESS_WRITE] = CL_MEM_WRITE_ONLY,
                                            [ACCESS_READ_WRITE] = KERNEL_READ_AND_WRITE};

bool ocl_has_images(struct ocl *ocl) {
    cl_bool has = CL_FALSE;
    ocl_ask(ocl, CL_DEVICE_IMAGE_SUPPORT, sizeof has, &has);
    return has;
}

static bool has_kind(struct ocl *ocl, enum image_kind kind) {
    return ocl_has_images(ocl) && (!ocl->before_1_2 || kind == IMAGE_2D || kind == IMAGE_3D);
}

void ocl_image_limits(struct ocl *ocl, enum image_kind kind, size_t most[3]) {
    static const cl_device_info queries[][3] = {
        [IMAGE_2D] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT},
        [IMAGE_3D] = {CL_DEVICE_IMAGE3D_MAX_WIDTH, CL_DEVICE_IMAGE3D_MAX_HEIGHT, CL_DEVICE_IMAGE3D_MAX_DEPTH},
        [IMAGE_2D_ARRAY] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE2D_MAX_HEIGHT,
                            CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
        [IMAGE_1D] = {CL_DEVICE_IMAGE2D_MAX_WIDTH},
        [IMAGE_1D_ARRAY] = {CL_DEVICE_IMAGE2D_MAX_WIDTH, CL_DEVICE_IMAGE_MAX_ARRAY_SIZE},
        [IMAGE_1D_BUFFER] = {CL_DEVICE_IMAGE_MAX_BUFFER_SIZE}};
    const bool has = has_kind(ocl, kind);
    for (int d = 0; d < 3; d++) {
        most[d] = has;
        if (has && queries[kind][d])
            ocl_ask(ocl, queries[kind][d], sizeof most[d], &most[d]);
    }
}

static struct image_format format_of(cl_image_format codes) {
    struct image_format format = {0};
    for (size_t i = 0; i < CHANNEL_ORDER_COUNT; i++)
        if (channel_orders[i].code == codes.image_channel_order)
            format.order = &channel_orders[i];
    for (size_t i = 0; i < CHANNEL_TYPE_COUNT; i++)
        if (channel_types[i].code == codes.image_channel_data_type)
            format.type = &channel_types[i];
    return format;
}

static struct image_format *formats_under(struct ocl *ocl, enum image_kind kind, cl_mem_flags flags,
                                          size_t *count) {
    cl_image_format listed[MOST_FORMATS];
    cl_uint listed_count = 0;
    struct image_format *formats = NULL;
    *count = 0;
    if (!has_kind(ocl, kind))
        return NULL;
    ocl_enter(ocl, PHASE_SETUP);
    const cl_int status = clGetSupportedImageFormats(ocl->context, flags, image_kinds[kind].code,
                                                     MOST_FORMATS, listed, &listed_count);
    const bool unknown_flag = flags == KERNEL_READ_AND_WRITE && status == CL_INVALID_VALUE;
    ocl_leave(ocl, unknown_flag ? CL_SUCCESS : status, "clGetSupportedImageFormats");
    for (size_t i = 0; status == CL_SUCCESS && i < smaller(listed_count, MOST_FORMATS); i++) {
        const struct image_format format = format_of(listed[i]);
        if (format.order && format.type && image_format_exists(format))
            APPEND(formats, *count, format);
    }
    return formats;
}

struct image_format *ocl_image_formats(struct ocl *ocl, enum image_kind kind, enum image_access access,
                                       size_t *count) {
    return formats_under(ocl, kind, access_flags[access], count);
}

static bool is_listed(struct ocl *ocl, const struct image *image, cl_mem_flags flags) {
    size_t count;
    struct image_format *formats = formats_under(ocl, image->kind, flags, &count);
    bool found = false;
    for (size_t i = 0; i < count; i++)
        found |= formats[i].order == image->format.order && formats[i].type == image->format.type;
    free(formats);
    return found;
}

/* A driver may list formats for an access that its compiler lacks. */
static bool has_access(const struct device *device, const struct image *image) {
    if (image->access == ACCESS_READ_WRITE &&
        (device->version < 200 ||
         (device->version >= 300 && !device_has_extension(device, "__opencl_c_read_write_images"))))
        return false;
    return image->access == ACCESS_READ || image->kind != IMAGE_3D ||
           device_has_extension(device, "cl_khr_3d_image_writes");
}

char *ocl_image_refusal(struct ocl *ocl, const struct device *device, const struct image *image) {
    static const char *const verbs[] = {"read", "write", "both read and write"};
    const char *kind = image_kinds[image->kind].name;
    size_t most[3];
    ocl_image_limits(ocl, image->kind, most);
    if (most[0] == 0)
        return ocl_has_images(ocl) ? format("the device has no %s images", kind)
                                   : duplicate("the device has no images");
    if (!has_access(device, image))
        return format("the device cannot %s %s images", verbs[image->access], kind);
    if (!is_listed(ocl, image, access_flags[image->access]))
        return format("the device cannot %s %s images of %s %s", verbs[image->access], kind,
                      image->format.order->name, image->format.type->name);
    if (image->size[0] > most[0] || image->size[1] > most[1] || image->size[2] > most[2])
        return format("the device's %s images end at %zu x %zu x %zu", kind, most[0], most[1], most[2]);
    return NULL;
}

static cl_mem create(struct ocl *ocl, const struct image *image, cl_mem_flags flags, cl_mem buffer,
                     cl_int *status) {
    const struct image_kind_info *kind = &image_kinds[image->kind];
    const cl_image_format codes = {image->format.order->code, image->format.type->code};
    const size_t *size = image->size;
    if (ocl->before_1_2 && image->kind == IMAGE_2D)
        return clCreateImage2D(ocl->context, flags, &codes, size[0], size[1], 0, NULL, status);
    if (ocl->before_1_2)
        return clCreateImage3D(ocl->context, flags, &codes, size[0], size[1], size[2], 0, 0, NULL, status);
    const cl_image_desc description = {.image_type = kind->code,
                                       .image_width = size[0],
                                       .image_height = kind->sides - kind->is_array > 1 ? size[1] : 0,
                                       .image_depth = image->kind == IMAGE_3D ? size[2] : 0,
                                       .image_array_size = kind->is_array ? size[kind->sides - 1] : 0,
                                       .buffer = buffer};
    return clCreateImage(ocl->context, flags, &codes, &description, NULL, status);
}

/* Where it can be, an image is open both ways: `access` may only be a guess. */
struct ocl_buffer *ocl_image_new(struct ocl *ocl, const struct image *image, struct ocl_buffer *memory) {
    const bool both = image->access == ACCESS_READ_WRITE || is_listed(ocl, image, CL_MEM_READ_WRITE);
    if (ocl_failure(ocl))
        return NULL;
    cl_int status;
    ocl_enter(ocl, PHASE_TRANSFER);
    cl_mem handle = create(ocl, image, both ? CL_MEM_READ_WRITE : access_flags[image->access],
                           memory ? memory->handle : NULL, &status);
    const char *call = !ocl->before_1_2          ? "clCreateImage"
                       : image->kind == IMAGE_2D ? "clCreateImage2D"
                                                 : "clCreateImage3D";
    if (!ocl_leave(ocl, status, call))
        return NULL;
    struct ocl_buffer *made = allocate(1, sizeof *made);
    *made = (struct ocl_buffer){.ocl = ocl, .handle = handle};
    return made;
}

static const size_t corner[3];

void ocl_image_write(struct ocl_buffer *image, const size_t size[3], const void *bytes) {
    if (!image || ocl_failure(image->ocl))
        return;
    ocl_enter(image->ocl, PHASE_TRANSFER);
    const cl_int status = clEnqueueWriteImage(image->ocl->queue, image->handle, CL_TRUE, corner, size, 0, 0,
                                              bytes, 0, NULL, NULL);
    ocl_leave(image->ocl, status, "clEnqueueWriteImage");
}

void ocl_image_read(struct ocl_buffer *image, const size_t size[3], void *bytes) {
    if (!image || ocl_failure(image->ocl))
        return;
    ocl_enter(image->ocl, PHASE_TRANSFER);
    const cl_int status = clEnqueueReadImage(image->ocl->queue, image->handle, CL_TRUE, corner, size, 0, 0,
                                             bytes, 0, NULL, NULL);
    ocl_leave(image->ocl, status, "clEnqueueReadImage");
}

struct ocl_sampler {
    struct ocl *ocl;
    cl_sampler handle;
};

struct ocl_sampler *ocl_sampler_new(struct ocl *ocl, struct image_sampler sampler) {
    if (ocl_failure(ocl))
        return NULL;
    cl_int status;
    ocl_enter(ocl, PHASE_TRANSFER);
    cl_sampler handle =
        clCreateSampler(ocl->context, sampler.normalized, CL_ADDRESS_NONE + sampler.addressing,
                        sampler.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST, &status);
    if (!ocl_leave(ocl, status, "clCreateSampler"))
        return NULL;
    struct ocl_sampler *made = allocate(1, sizeof *made);
    *made = (struct ocl_sampler){ocl, handle};
    return made;
}

struct ocl_argument ocl_sampler_argument(const struct ocl_sampler *sampler) {
    return (struct ocl_argument){.value = sampler ? &sampler->handle : NULL, .size = sizeof(cl_sampler)};
}

void ocl_sampler_free(struct ocl_sampler *sampler) {
    if (!sampler)
        return;
    ocl_enter(sampler->ocl, PHASE_TRANSFER);
    ocl_leave(sampler->ocl, clReleaseSampler(sampler->handle), "clReleaseSampler");
    free(sampler);
}
