/* A host program for the tests and the benchmark of `clgauge record`. Each word of its command line names a
 * scene, which uses OpenCL in one of the ways that real programs do, and prints what its kernels gave. */
#pragma once

#undef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

enum { COUNT = 256, BYTES = COUNT * sizeof(float), GROUP = 16 };

/* Ends the program unless the call succeeds. */
#define MUST(call) must(call, #call)
void must(cl_int status, const char *call);

struct host {
    cl_device_id device;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
};

/* On the first device, with the program that most scenes use. */
struct host host_open(void);
cl_program from_text(const struct host *host, const char *text);
cl_kernel kernel_of(cl_program program, const char *name);
/* The floats `start`, `start` + 1, ..., 4 * COUNT of them. They are never freed. */
float *ramp(float start);
/* Of BYTES, copied from ramp(start); never set if `start` is 0. */
cl_mem buffer_of(const struct host *host, float start);
/* The kernel twice(out, in) with these arguments. */
cl_kernel twice(cl_program program, cl_mem out, cl_mem in);
/* Over `items` work-items in groups of GROUP. */
void launch(const struct host *host, cl_kernel kernel, size_t items);
/* Prints the sum of the first `count` floats. */
void show(const struct host *host, cl_mem buffer, size_t count);

struct scene {
    const char *name;
    void (*play)(const struct host *host);
};

/* Up to one without a name. */
extern const struct scene scenes[];
