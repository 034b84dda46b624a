/* What the files of this directory share. */
#pragma once

#include <CL/cl.h>
#include <CL/cl_ext.h>
#include <stdatomic.h>

#include "harness/opencl/opencl.h"

struct ocl {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    bool is_cpu;
    bool before_1_2; /* its driver may lack the entry points that OpenCL 1.2 added */
    ocl_watcher watcher;
    atomic_int calls;  /* under way */
    atomic_int status; /* of the first failed call */
    struct error failure;
};

struct ocl_program {
    struct ocl *ocl;
    cl_program handle;
    char *source, *options;
};

struct ocl_kernel {
    struct ocl *ocl;
    cl_kernel handle;
    char *name, *source, *options;
};

struct ocl_buffer {
    struct ocl *ocl;
    cl_mem handle;
    size_t size;
    void *mapped;
};

const char *ocl_status_name(cl_int status);
/* The device at this place in the list of ocl_list_devices. */
cl_int ocl_find_device(size_t index, cl_platform_id *platform, cl_device_id *device);

/* Every call into the driver stands between these two. ocl_leave returns whether `status` is success. */
void ocl_enter(struct ocl *ocl, enum ocl_phase phase);
bool ocl_leave(struct ocl *ocl, cl_int status, const char *call);
/* A query that the device must answer. */
void ocl_ask(struct ocl *ocl, cl_device_info query, size_t size, void *value);
