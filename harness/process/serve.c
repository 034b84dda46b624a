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
static struct worker_reply describe(const char *library) {
    struct worker_reply reply = {0};
    struct error error;
    watch(PHASE_SETUP);
    reply.devices = ocl_list_devices(&reply.device_count, &error);
    void *handle = dlopen(library, RTLD_LAZY);
    if (!handle)
        fail(&error, "it cannot be loaded: %s", dlerror());
    const struct link_map *map = NULL;
    char *path = handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? realpath(map->l_name, NULL) : NULL;
    fesetenv(FE_DFL_ENV);
    watch(PHASE_HOST);
    reply.library = path ? path : duplicate(library);
    reply.error = reply.device_count ? NULL : duplicate(error.text);
    return reply;
}

static void run_job(const struct worker_order *order, struct ocl *ocl, struct channel *channel) {
    json_t *spec = json_loads(order->spec, JSON_DECODE_ANY, NULL);
    struct task task = {
        .ocl = ocl,
        .device = order->device,
        .settings = order->settings,
        .spec = spec,
        .cells = order->cells,
        .cell_count = order->cell_count,
        .threads = order->threads,
        .channel = channel,
        .status = status,
    };
    for (size_t i = 0; i < kind_count; i++) {
        if (strcmp(kinds[i]->name, order->kind) == 0) {
            status->small = kinds[i]->small_kernels && !task.device.simulated;
            kinds[i]->run(&task);
        }
    }
    json_decref(spec);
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
static struct worker_reply serve_job(const struct worker_order *order, struct channel *channel) {
    static struct ocl *ocl;
    if (!ocl)
        ocl = ocl_open(order->index, watch);
    if (!ocl_failure(ocl) && !status->opened && order->doubted)
        try_trivial_kernel(ocl);
    if (!ocl_failure(ocl)) {
        status->opened = true;
        run_job(order, ocl, channel);
    }
    const char *fault = ocl_failure(ocl);
    return (struct worker_reply){.fault = fault ? duplicate(fault) : NULL, .done = !fault};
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
        for (struct worker_order order; channel_get(&channel, &order_form, &order);
             form_free(&order_form, &order)) {
            struct worker_reply reply =
                *order.describe ? describe(order.describe) : serve_job(&order, &channel);
            channel_put(&channel, &reply_form, &reply);
            form_free(&reply_form, &reply);
        }
    }
    _Exit(0); /* a driver's exit handlers can crash or hang, and have nothing to save */
}
