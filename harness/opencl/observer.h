/* Lets a recorder see what a worker asks of the driver. */
#pragma once

#include "harness/opencl/opencl.h"

struct ocl_launching {
    const char *source, *options, *kernel;
    struct ocl_range range;
    const struct ocl_argument *arguments;
    size_t argument_count;
};

/* The functions may read buffers. */
struct ocl_observer {
    void (*before_build)(const char *source, const char *options);
    void (*build_rejected)(void);
    void (*before_kernel)(const char *name);
    void (*before_write)(void); /* to any buffer, from the host */
    void (*before_launch)(const struct ocl_launching *launch);
    void (*after_launch)(const struct ocl_launching *launch);
};

/* NULL unless a recorder has set it. */
extern const struct ocl_observer *ocl_observer;

size_t ocl_buffer_size(const struct ocl_buffer *buffer);
