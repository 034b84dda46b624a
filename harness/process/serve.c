/* The worker's side: takes requests from the parent until it is killed. */
#include <dlfcn.h>
#include <fcntl.h>
#include <fenv.h>
#include <link.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/process/protocol.h"
#include "harness/process/task.h"

static const struct job_kind **kinds;
static size_t kind_count;
static struct worker_status *status;

void job_kind_register(const struct job_kind *kind) {
    APPEND(kinds, kind_count, kind);
}

/* PoCL compiles at a launch, and dumps graphs into the working directory when that fails. So launches happen
 * in the run's scratch directory. All else stays where the user's relative paths hold. */
static int home = -1, scratch = -1;

static void find_directories(void) {
    static const char *const read_at_launch[] = {"POCL_CACHE_DIR", "XDG_CACHE_HOME", "TMPDIR"};
    for (size_t i = 0; i < COUNT_OF(read_at_launch); i++) {
        const char *path = getenv(read_at_launch[i]);
        if (path && *path && *path != '/')
            return;
    }
    const char *vendors = getenv("OCL_ICD_VENDORS");
    home = open(".", O_PATH | O_CLOEXEC);
    scratch = home >= 0 && vendors ? open(vendors, O_PATH | O_CLOEXEC) : -1;
}

static void watch(enum ocl_phase phase) {
    static atomic_bool away;
    if (scratch >= 0 && phase != PHASE_RUNNING && away != (phase == PHASE_LAUNCH) &&
        fchdir(away ? home : scratch) == 0)
        away = !away;
    status->serial++;
    status->phase = (int)phase;
}

/* The loader keeps quiet about a library that it cannot open, so this opens it too. */
static json_t *describe(const char *library) {
    json_t *reply = json_object();
    struct error error;
    watch(PHASE_SETUP);
    json_t *devices = ocl_describe_devices(&error);
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle)
        fail(&error, "it cannot be loaded: %s", dlerror());
    const struct link_map *map = NULL;
    char *path = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? realpath(map->l_name, NULL) : NULL;
    fesetenv(FE_DFL_ENV);
    watch(PHASE_HOST);
    set_string(reply, "library", path ? path : library);
    if (devices)
        json_object_set_new(reply, "devices", devices);
    else
        set_string(reply, "error", error.text);
    free(path);
    return reply;
}

static void run_job(const json_t *order, struct ocl *ocl, struct channel *channel) {
    struct plan plan = {0};
    struct job *job = plan_add_job(&plan, get_string(order, "kind"), 0, NULL);
    const json_t *cells = json_object_get(order, "cells");
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *cell = json_array_get(cells, i);
        job_add_cell(job, get_string(cell, "test"), get_string(cell, "variant"), get_string(cell, "flags"),
                     (int)get_integer(cell, "width"), NULL);
    }
    struct task task = {
        .ocl = ocl,
        .device = device_from_json(json_object_get(order, "device")),
        .settings = settings_from_json(json_object_get(order, "settings")),
        .spec = json_object_get(order, "spec"),
        .cells = job->cells,
        .cell_count = job->cell_count,
        .threads = (int)get_integer(order, "threads"),
        .channel = channel,
        .status = status,
    };
    for (size_t i = 0; i < kind_count; i++) {
        if (strcmp(kinds[i]->name, job->kind) == 0) {
            status->small = kinds[i]->small_kernels && !task.device.simulated;
            kinds[i]->run(&task);
        }
    }
    plan_free(&plan);
}

/* A device on which every call fails would otherwise cost two workers for each cell. */
static void try_trivial_kernel(struct ocl *ocl) {
    status->on_trial = true;
    char *source = kernel_source("", "trivial.cl"), *log = NULL;
    struct ocl_program *program = ocl_build(ocl, source, "", &log);
    struct ocl_kernel *kernel = ocl_kernel_new(program, "trivial");
    uint32_t word = 0;
    struct ocl_buffer *buffer = ocl_buffer_new(ocl, sizeof word);
    ocl_write(buffer, 0, sizeof word, &word);
    ocl_launch(kernel, (struct ocl_range){.global = {1}}, &ARG_BUFFER(buffer), 1);
    ocl_read(buffer, 0, sizeof word, &word);
    ocl_buffer_free(buffer);
    ocl_kernel_free(kernel);
    ocl_program_free(program);
    free(source);
    free(log);
}

/* A worker serves one device, which stays open from job to job. */
static json_t *serve_job(const json_t *order, struct channel *channel) {
    static struct ocl *ocl;
    if (!ocl)
        ocl = ocl_open((size_t)get_integer(order, "index"), watch);
    if (!ocl_failure(ocl) && !status->opened && get_bool(order, "doubted"))
        try_trivial_kernel(ocl);
    if (!ocl_failure(ocl)) {
        status->opened = true;
        run_job(order, ocl, channel);
    }
    json_t *reply = json_object();
    if (ocl_failure(ocl))
        set_string(reply, "fault", ocl_failure(ocl));
    else
        set_bool(reply, "done", true);
    return reply;
}

int worker_serve(void) {
    status = mmap(NULL, sizeof *status, PROT_READ | PROT_WRITE, MAP_SHARED, WORKER_PAGE, 0);
    if (status == MAP_FAILED) {
        fputs("clgauge: " WORKER_ARGUMENT " is for clgauge's own child processes\n", stderr);
        return 2;
    }
    fcntl(WORKER_SOCKET, F_SETFD, FD_CLOEXEC);
    fcntl(WORKER_PAGE, F_SETFD, FD_CLOEXEC);
    find_directories();
    struct channel channel = {.socket = WORKER_SOCKET};
    while (channel_fill(&channel)) {
        for (json_t *order; (order = channel_next(&channel)); json_decref(order)) {
            const char *library = get_string(order, "describe");
            json_t *reply = *library ? describe(library) : serve_job(order, &channel);
            channel_send(&channel, reply);
            json_decref(reply);
        }
    }
    _Exit(0); /* a driver's exit handlers can crash or hang, and have nothing to save */
}
