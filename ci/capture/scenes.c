#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "ci/capture/host.h"

#define NO_EVENTS 0, NULL, NULL
#define TWICE(factor)                                                                                        \
    "kernel void twice(global float *out, global const float *in) {\n"                                       \
    "    out[get_global_id(0)] = " factor " * in[get_global_id(0)];\n"                                       \
    "}\n"

static void use_with(const struct host *host, cl_program program, cl_mem in) {
    cl_mem out = buffer_of(host, 0);
    launch(host, twice(program, out, in), COUNT);
    show(host, out, COUNT);
}

static void use(const struct host *host, cl_mem in) {
    use_with(host, host->program, in);
}

static void plain(const struct host *host) {
    use(host, buffer_of(host, 1));
}

static void mapped(const struct host *host) {
    cl_mem in = clCreateBuffer(host->context, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, NULL);
    void *view = clEnqueueMapBuffer(host->queue, in, CL_TRUE, CL_MAP_WRITE, 0, BYTES, NO_EVENTS, NULL);
    MUST(clEnqueueUnmapMemObject(host->queue, in, memcpy(view, ramp(2), BYTES), NO_EVENTS));
    use(host, in);
}

static void copied(const struct host *host) {
    const size_t origin[3] = {0}, region[3] = {BYTES / 4, 2, 1};
    cl_mem in = buffer_of(host, 0), from = buffer_of(host, 3);
    MUST(clEnqueueCopyBuffer(host->queue, from, in, BYTES / 2, BYTES / 2, BYTES / 2, NO_EVENTS));
    MUST(clEnqueueCopyBufferRect(host->queue, from, in, origin, origin, region, 0, 0, 0, 0, NO_EVENTS));
    use(host, in);
}

static void filled(const struct host *host) {
    cl_mem in = buffer_of(host, 0);
    MUST(clEnqueueFillBuffer(host->queue, in, &(float){4}, sizeof(float), 0, BYTES, NO_EVENTS));
    use(host, in);
}

static void host_backed(const struct host *host) {
    use(host, clCreateBuffer(host->context, CL_MEM_USE_HOST_PTR, BYTES, ramp(5), NULL));
}

static void closed(const struct host *host) {
    use(host,
        clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_NO_ACCESS, BYTES, ramp(6), NULL));
}

/* Half of the input is set, and half of the output is written. */
static void partly(const struct host *host) {
    cl_mem in = buffer_of(host, 0), out = buffer_of(host, 0);
    MUST(clEnqueueWriteBuffer(host->queue, in, CL_FALSE, 0, BYTES / 2, ramp(7), NO_EVENTS));
    launch(host, twice(host->program, out, in), COUNT / 2);
    show(host, out, COUNT / 2);
}

static void aliased(const struct host *host) {
    cl_mem both = buffer_of(host, 8);
    launch(host, twice(host->program, both, both), COUNT);
    show(host, both, COUNT);
}

/* Two that lie apart, then one within its parent. */
static void sub_buffers(const struct host *host) {
    cl_mem whole = clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, 3 * BYTES, ramp(9), NULL), parts[3];
    for (size_t i = 1; i < 3; i++)
        parts[i] = clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION,
                                     &(cl_buffer_region){i * BYTES, BYTES}, NULL);
    launch(host, twice(host->program, parts[2], parts[1]), COUNT);
    launch(host, twice(host->program, parts[1], whole), COUNT);
    show(host, whole, 3 * COUNT);
}

static void offset(const struct host *host) {
    cl_mem out = buffer_of(host, 1);
    MUST(clEnqueueNDRangeKernel(host->queue, twice(host->program, out, buffer_of(host, 10)), 1,
                                &(size_t){GROUP}, &(size_t){2 * GROUP}, &(size_t){GROUP}, NO_EVENTS));
    show(host, out, COUNT);
}

static void structs(const struct host *host) {
    struct {
        cl_char tag;
        cl_float weight;
    } items[COUNT];
    for (int i = 0; i < COUNT; i++) {
        items[i].tag = (cl_char)(i % 3 + 1);
        items[i].weight = (float)i + 0.5F;
    }
    cl_mem out = buffer_of(host, 0),
           in = clCreateBuffer(host->context, CL_MEM_COPY_HOST_PTR, sizeof items, items, NULL);
    cl_kernel kernel = kernel_of(host->program, "reverse");
    MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &in));
    MUST(clSetKernelArg(kernel, 2, sizeof *items, &items[1]));
    MUST(clSetKernelArg(kernel, 3, GROUP * sizeof(float), NULL));
    MUST(clSetKernelArg(kernel, 4, sizeof(cl_mem), &(cl_mem){NULL}));
    launch(host, kernel, COUNT);
    show(host, out, GROUP);
}

static void images(const struct host *host) {
    const cl_image_format format = {CL_RGBA, CL_FLOAT};
    const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = GROUP,
                                 .image_height = COUNT / 4 / GROUP};
    const size_t origin[3] = {0}, region[3] = {shape.image_width, shape.image_height, 1};
    cl_mem out = clCreateImage(host->context, CL_MEM_WRITE_ONLY, &format, &shape, NULL, NULL),
           flat = buffer_of(host, 0);
    cl_mem in = clCreateImage(host->context, CL_MEM_HOST_WRITE_ONLY, &format, &shape, NULL, NULL);
    cl_sampler sampler =
        clCreateSampler(host->context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
    cl_kernel kernel = kernel_of(host->program, "shift");
    MUST(clEnqueueWriteImage(host->queue, in, CL_FALSE, origin, region, 0, 0, ramp(11), NO_EVENTS));
    MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &out));
    MUST(clSetKernelArg(kernel, 1, sizeof(cl_mem), &in));
    MUST(clSetKernelArg(kernel, 2, sizeof(cl_sampler), &sampler));
    MUST(clEnqueueNDRangeKernel(host->queue, kernel, 2, NULL, region, NULL, NO_EVENTS));
    MUST(clEnqueueCopyImageToBuffer(host->queue, out, flat, origin, region, 0, NO_EVENTS));
    show(host, flat, COUNT);
}

/* The input comes through a second queue, behind `gate` if there is one, which opens after the launch. */
static void wait_for_input(const struct host *host, cl_event gate, float start) {
    cl_command_queue other = clCreateCommandQueue(host->context, host->device, 0, NULL);
    cl_mem in = buffer_of(host, -1), out = buffer_of(host, -1);
    cl_event written, done;
    MUST(clEnqueueWriteBuffer(other, in, CL_FALSE, 0, BYTES, ramp(start), gate != NULL, gate ? &gate : NULL,
                              &written));
    MUST(clEnqueueNDRangeKernel(host->queue, twice(host->program, out, in), 1, NULL, &(size_t){COUNT},
                                &(size_t){GROUP}, 1, &written, &done));
    MUST(gate ? clSetUserEventStatus(gate, CL_COMPLETE) : CL_SUCCESS);
    MUST(clFlush(other));
    MUST(clWaitForEvents(1, &done));
    show(host, out, COUNT);
}

static void queues(const struct host *host) {
    wait_for_input(host, NULL, 12);
}

static void user_event(const struct host *host) {
    wait_for_input(host, clCreateUserEvent(host->context, NULL), 13);
}

static void *in_own_context(void *unused) {
    const struct host host = host_open();
    use(&host, buffer_of(&host, 14));
    return unused;
}

static void threads(const struct host *host) {
    pthread_t all[3];
    (void)host;
    for (int i = 0; i < 3; i++)
        pthread_create(&all[i], NULL, in_own_context, NULL);
    for (int i = 0; i < 3; i++)
        pthread_join(all[i], NULL);
}

/* The header is gone before the launch. */
static void included(const struct host *host) {
    FILE *header = fopen("factor.h", "w");
    MUST(!header || fputs("#define FACTOR (ONE + ONE)\n", header) < 0 || fclose(header));
    cl_program program = from_text(host, "#include <factor.h>\n" TWICE("FACTOR"));
    char directory[1000], options[1100];
    snprintf(options, sizeof options, "-I %s -D ONE=1 -cl-mad-enable", getcwd(directory, sizeof directory));
    MUST(clBuildProgram(program, 0, NULL, options, NULL, NULL));
    unlink("factor.h");
    use_with(host, program, buffer_of(host, 15));
}

/* The units share a header without a guard, and differ in a macro, a type and a static function: 5 - 3 is 2.
 */
static void linked(const struct host *host) {
    const char *name = "shared/pair.h";
    cl_program header = from_text(host, "typedef struct { float a, b; } pair;\nfloat gap(pair p);\n");
    cl_program units[] = {
        from_text(host, "#include \"shared/pair.h\"\nstruct box { char k; };\nstatic float own(void) { "
                        "return (struct box){K}.k; }\n"
                        "float gap(pair p) { return p.a - own(); }\n"),
        from_text(host, "#include \"shared/pair.h\"\nstruct box { int j, k; };\nstatic float own(void) { "
                        "return (struct box){0, K}.k; }\n" TWICE("gap((pair){own(), 0})"))};
    MUST(clCompileProgram(units[0], 0, NULL, "-DK=3", 1, &header, &name, NULL, NULL));
    MUST(clCompileProgram(units[1], 0, NULL, "-DK=5", 1, &header, &name, NULL, NULL));
    use_with(host, clLinkProgram(host->context, 0, NULL, NULL, 2, units, NULL, NULL, NULL),
             buffer_of(host, 16));
}

/* The first run leaves cache.bin, and later ones never see the source. */
static void cached(const struct host *host) {
    static unsigned char binary[1 << 22];
    FILE *cache = fopen("cache.bin", "a+b");
    size_t size = cache ? fread(binary, 1, sizeof binary, cache) : 0;
    cl_program program = size ? clCreateProgramWithBinary(host->context, 1, &host->device, &size,
                                                          &(const unsigned char *){binary}, NULL, NULL)
                              : from_text(host, TWICE("(1 + 1)"));
    MUST(clBuildProgram(program, 0, NULL, NULL, NULL, NULL));
    if (!size) {
        MUST(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
        MUST(
            clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof(void *), &(unsigned char *){binary}, NULL));
        MUST(!cache || fwrite(binary, size, 1, cache) != 1);
    }
    MUST(!cache || fclose(cache));
    use_with(host, program, buffer_of(host, 17));
}

static void svm(const struct host *host) {
    cl_kernel kernel = twice(host->program, buffer_of(host, 0), NULL);
    MUST(clSetKernelArgSVMPointer(kernel, 1, clSVMAlloc(host->context, CL_MEM_READ_WRITE, BYTES, 0)));
    launch(host, kernel, COUNT);
}

/* Ten launches of each of two shapes, and one that the driver refuses. */
static void repeated(const struct host *host) {
    cl_kernel kernel = twice(host->program, buffer_of(host, 2), buffer_of(host, 1));
    printf("%d\n", clEnqueueNDRangeKernel(host->queue, kernel, 1, NULL, &(size_t){1 << 24},
                                          &(size_t){1 << 24}, NO_EVENTS));
    for (int i = 0; i < 20; i++)
        launch(host, kernel, i % 2 ? COUNT : COUNT / 2);
}

/* Three launches, each with 8 MiB of new data. */
static void large(const struct host *host) {
    cl_mem both = clCreateBuffer(host->context, 0, 8 << 20, NULL, NULL);
    for (int i = 0; i < 3; i++) {
        MUST(
            clEnqueueFillBuffer(host->queue, both, ramp((float)i + 1), sizeof(float), 0, 8 << 20, NO_EVENTS));
        launch(host, twice(host->program, both, buffer_of(host, 1)), COUNT);
    }
}

/* The launch after `good` harmless ones goes wrong, and ten more wait behind it. */
static void stumble(const struct host *host, int good, cl_long at, cl_int forever) {
    cl_mem memory = buffer_of(host, 1);
    cl_kernel kernel = kernel_of(host->program, "stumble");
    MUST(clSetKernelArg(kernel, 0, sizeof(cl_mem), &memory));
    for (int i = 0; i <= good + 10; i++) {
        MUST(clSetKernelArg(kernel, 1, sizeof at, &(cl_long){i == good ? at : 0}));
        MUST(clSetKernelArg(kernel, 2, sizeof forever, &(cl_int){i == good ? forever : 0}));
        MUST(clEnqueueTask(host->queue, kernel, NO_EVENTS));
    }
    MUST(clFinish(host->queue));
}

static void crash(const struct host *host) {
    stumble(host, 49, 1L << 50, 0);
}

static void late_crash(const struct host *host) {
    stumble(host, 999, 1L << 50, 0);
}

static void hang(const struct host *host) {
    stumble(host, 0, 0, 1);
}

static void open_event(const struct host *host) {
    clCreateUserEvent(host->context, NULL);
}

/* As a worker process ends. */
static void sudden_end(const struct host *host) {
    stumble(host, 999, 0, 0);
    _exit(1);
}

static void late_hang(const struct host *host) {
    signal(SIGTERM, SIG_IGN);
    stumble(host, 4999, 0, 1);
}

/* Prints the CPU time of this thread for one launch and the setting of its arguments, in microseconds. */
static void timed(const struct host *host) {
    enum { LAUNCHES = 200000 };
    cl_mem memory[] = {buffer_of(host, 0), buffer_of(host, 1)};
    cl_kernel kernel = twice(host->program, memory[0], memory[1]);
    struct timespec start, end;
    launch(host, kernel, GROUP);
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &start);
    for (int i = 1; i <= LAUNCHES; i++) {
        for (cl_uint a = 0; a < 2; a++)
            MUST(clSetKernelArg(kernel, a, sizeof(cl_mem), &memory[a]));
        launch(host, kernel, GROUP);
        MUST(i % 500 ? CL_SUCCESS : clFinish(host->queue));
    }
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &end);
    printf("%.2f\n",
           ((double)(end.tv_sec - start.tv_sec) * 1e6 + (double)(end.tv_nsec - start.tv_nsec) / 1e3) /
               LAUNCHES);
}

#define SCENE(name)                                                                                          \
    { #name, name }
const struct scene scenes[] = {
    SCENE(plain),
    SCENE(mapped),
    SCENE(copied),
    SCENE(filled),
    SCENE(host_backed),
    SCENE(closed),
    SCENE(partly),
    SCENE(aliased),
    SCENE(sub_buffers),
    SCENE(offset),
    SCENE(structs),
    SCENE(images),
    SCENE(queues),
    SCENE(user_event),
    SCENE(threads),
    SCENE(included),
    SCENE(linked),
    SCENE(cached),
    SCENE(svm),
    SCENE(repeated),
    SCENE(large),
    SCENE(crash),
    SCENE(late_crash),
    SCENE(hang),
    SCENE(late_hang),
    SCENE(open_event),
    SCENE(sudden_end),
    SCENE(timed),
    {0},
};
