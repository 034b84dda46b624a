/* The OpenCL calls that clgauge makes, behind plain C types. For workers only.
 *
 * Failures stick: the first failed call is kept in the context, every later call does nothing and
 * returns NULL, 0 or false, and NULL handles are accepted everywhere. So a job reads straight through
 * and asks once. Every call returns with the default floating-point environment, whatever the driver did. */
#pragma once

#include "harness/base/image.h"
#include "harness/record/device.h"

struct ocl; /* a context and an in-order queue on one device */
struct ocl_program;
struct ocl_kernel;
struct ocl_buffer; /* or an image */
struct ocl_sampler;

/* What the driver is busy with, so that another process can hold it to a deadline. Some drivers compile a
 * kernel at its launch: that lasts as PHASE_LAUNCH until the driver says that the kernel is running. */
enum ocl_phase { PHASE_HOST, PHASE_SETUP, PHASE_BUILD, PHASE_TRANSFER, PHASE_LAUNCH, PHASE_RUNNING };
/* May be called from any thread. */
typedef void (*ocl_watcher)(enum ocl_phase phase);

/* Every device that the loader shows, for the caller to free; NULL if there is none. */
struct device *ocl_list_devices(size_t *count, struct error *error);
/* The device at this place in that list. Never NULL: see ocl_failure. */
struct ocl *ocl_open(size_t index, ocl_watcher watcher);
void ocl_close(struct ocl *ocl);
/* The first failed call in words; NULL if there was none. */
const char *ocl_failure(const struct ocl *ocl);
void ocl_forget_failure(struct ocl *ocl);

/* NULL if the compiler rejects the source or the options; that is no failure of the context. `*log` is
 * always set, for the caller to free. Several threads may build at once. */
struct ocl_program *ocl_build(struct ocl *ocl, const char *source, const char *options, char **log);
/* The same from a SPIR-V module that was made of that source. The driver gets the options without spirv. */
struct ocl_program *ocl_build_module(struct ocl *ocl, const char *source, const char *options,
                                     const void *module, size_t size, char **log);
void ocl_program_free(struct ocl_program *program);
struct ocl_kernel *ocl_kernel_new(struct ocl_program *program, const char *name);
/* The largest work-group that this kernel can have. */
size_t ocl_kernel_group_limit(struct ocl_kernel *kernel);
/* Its reqd_work_group_size, or zeros. */
void ocl_kernel_required_group(struct ocl_kernel *kernel, size_t size[3]);
/* The local memory of its own variables. */
uint64_t ocl_kernel_local_bytes(struct ocl_kernel *kernel);
size_t ocl_parameter_count(struct ocl_kernel *kernel);
/* The size of its sub-groups in work-groups of `local`; 0 if the driver does not say. */
size_t ocl_sub_group_size(struct ocl_kernel *kernel, const size_t local[3]);
void ocl_kernel_free(struct ocl_kernel *kernel);

struct ocl_origin {
    const char *source, *options, *kernel;
};

struct ocl_origin ocl_kernel_origin(const struct ocl_kernel *kernel);
/* If set, it is called before a program is built, with no `kernel`, and before a kernel is made. */
extern void (*ocl_before_compile)(struct ocl_origin origin);

struct ocl_buffer *ocl_buffer_new(struct ocl *ocl, size_t size);
/* A buffer in host memory that the device can reach: pinned for a GPU, shared for a CPU. */
struct ocl_buffer *ocl_buffer_new_on_host(struct ocl *ocl, size_t size);
/* A sub-buffer. `offset` is a multiple of the device's buffer_alignment. Free it before its parent. */
struct ocl_buffer *ocl_buffer_view(struct ocl_buffer *parent, size_t offset, size_t size);
void ocl_buffer_free(struct ocl_buffer *buffer);
void ocl_write(struct ocl_buffer *buffer, size_t offset, size_t size, const void *bytes);
void ocl_read(struct ocl_buffer *buffer, size_t offset, size_t size, void *bytes);
/* Repeats a pattern of 1, 2, 4 or 8 bytes. Queued: done before any later call on the buffer. */
void ocl_fill(struct ocl_buffer *buffer, size_t offset, size_t size, const void *pattern,
              size_t pattern_size);
/* The whole buffer, to read and write until ocl_unmap. No kernel may use it meanwhile. */
void *ocl_map(struct ocl_buffer *buffer);
void ocl_unmap(struct ocl_buffer *buffer);

bool ocl_has_images(struct ocl *ocl);
/* The greatest size of an image of this kind; zeros if the device has none. */
void ocl_image_limits(struct ocl *ocl, enum image_kind kind, size_t most[3]);
/* Those that the device lists, without a vendor's own. The caller frees them. */
struct image_format *ocl_image_formats(struct ocl *ocl, enum image_kind kind, enum image_access access,
                                       size_t *count);
/* Why the device cannot have this image, for the caller to free; NULL if it can. */
char *ocl_image_refusal(struct ocl *ocl, const struct device *device, const struct image *image);
/* `memory` holds the pixels of an IMAGE_1D_BUFFER, and is else NULL. ocl_buffer_free releases the image. */
struct ocl_buffer *ocl_image_new(struct ocl *ocl, const struct image *image, struct ocl_buffer *memory);
/* All of an image of this size, with no gaps between its rows. */
void ocl_image_write(struct ocl_buffer *image, const size_t size[3], const void *bytes);
void ocl_image_read(struct ocl_buffer *image, const size_t size[3], void *bytes);
struct ocl_sampler *ocl_sampler_new(struct ocl *ocl, struct image_sampler sampler);
void ocl_sampler_free(struct ocl_sampler *sampler);

/* A buffer (NULL is a null pointer), a value, or so many bytes of local memory. */
struct ocl_argument {
    struct ocl_buffer *buffer;
    const void *value;
    size_t size;
};

#define ARG_BUFFER(b) ((struct ocl_argument){.buffer = (b)})
#define ARG_VALUE(variable) ((struct ocl_argument){.value = &(variable), .size = sizeof(variable)})
#define ARG_LOCAL(bytes) ((struct ocl_argument){.size = (bytes)})
struct ocl_argument ocl_sampler_argument(const struct ocl_sampler *sampler);

/* 0 dimensions mean 1. A local size of 0 leaves the choice to the driver. */
struct ocl_range {
    unsigned dimensions;
    size_t global[3], local[3], offset[3];
};

/* Runs the kernel to its end. Returns its own time in nanoseconds. */
uint64_t ocl_launch(struct ocl_kernel *kernel, struct ocl_range range, const struct ocl_argument *arguments,
                    size_t argument_count);
/* Waits for all that is queued, and so for the text of printf. */
void ocl_finish(struct ocl *ocl);
