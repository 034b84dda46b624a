#include "ci/capture/host.h"

#include <string.h>

static const char source[] =
    "kernel void twice(global float *out, global const float *in) {\n"
    "    out[get_global_id(0)] = 2 * in[get_global_id(0)];\n"
    "}\n"
    "typedef struct { char tag; float weight; } item;\n"
    "kernel void reverse(global float *out, global const item *in, item more, local float *tile,\n"
    "                    global const float *absent) {\n"
    "    tile[get_local_id(0)] = in[get_global_id(0)].weight * in[get_global_id(0)].tag + more.weight;\n"
    "    barrier(CLK_LOCAL_MEM_FENCE);\n"
    "    out[get_global_id(0)] = absent ? 0 : tile[get_local_size(0) - 1 - get_local_id(0)] + more.tag;\n"
    "}\n"
    "kernel void shift(write_only image2d_t out, read_only image2d_t in, sampler_t sampler) {\n"
    "    int2 at = (int2)(get_global_id(0), get_global_id(1));\n"
    "    write_imagef(out, at, read_imagef(in, sampler, at + (int2)(1, 0)));\n"
    "}\n"
    "kernel void stumble(global volatile int *memory, long at, int forever) {\n"
    "    do memory[at] = 1; while (forever);\n"
    "}\n";

void must(cl_int status, const char *call) {
    if (status == CL_SUCCESS)
        return;
    fprintf(stderr, "%s: error %d\n", call, status);
    exit(99);
}

cl_program from_text(const struct host *host, const char *text) {
    return clCreateProgramWithSource(host->context, 1, &text, NULL, NULL);
}

struct host host_open(void) {
    struct host host;
    cl_platform_id platform;
    MUST(clGetPlatformIDs(1, &platform, NULL));
    MUST(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &host.device, NULL));
    host.context = clCreateContext(NULL, 1, &host.device, NULL, NULL, NULL);
    host.queue = clCreateCommandQueue(host.context, host.device, 0, NULL);
    host.program = from_text(&host, source);
    MUST(clBuildProgram(host.program, 0, NULL, NULL, NULL, NULL));
    return host;
}

cl_kernel kernel_of(cl_program program, const char *name) {
    cl_int status;
    cl_kernel kernel = clCreateKernel(program, name, &status);
    must(status, name);
    return kernel;
}

float *ramp(float start) {
    static float ramps[64][4 * COUNT];
    static _Atomic size_t used;
    float *values = ramps[used++ % 64];
    for (int i = 0; i < 4 * COUNT; i++)
        values[i] = start + (float)i;
    return values;
}

cl_mem buffer_of(const struct host *host, float start) {
    return start == 0 ? clCreateBuffer(host->context, 0, BYTES, NULL, NULL)
                      : clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, BYTES, ramp(start), NULL);
}

cl_kernel twice(cl_program program, cl_mem out, cl_mem in) {
    cl_kernel kernel = kernel_of(program, "twice");
    MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &in));
    return kernel;
}

void launch(const struct host *host, cl_kernel kernel, size_t items) {
    MUST(clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &items, &(size_t){GROUP}, 0, NULL, NULL));
}

void show(const struct host *host, cl_mem buffer, size_t count) {
    float values[4 * COUNT];
    double sum = 0;
    MUST(clEnqueueReadBuffer(host->queue, buffer, CL_TRUE, 0, count * sizeof(float), values, 0, NULL, NULL));
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    printf("%.1f\n", sum);
}

int main(int count, char **words) {
    const struct host host = host_open();
    setvbuf(stdout, NULL, _IOLBF, 0);
    for (int i = 1; i < count; i++) {
        const struct scene *scene = scenes;
        while (scene->name && strcmp(scene->name, words[i]) != 0)
            scene++;
        if (!scene->name)
            return 98;
        scene->play(&host);
    }
    return clFinish(host.queue) != CL_SUCCESS;
}
