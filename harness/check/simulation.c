#include "harness/check/simulation.h"

#include <string.h>
#include <unistd.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/test_launch.h"
#include "harness/process/protocol.h"

enum { OFFSET_BITS = 48 }; /* of an address; the rest number the buffer */

static struct worker_status *status;

/* A launch has a limit of its own, so only builds are left to the parent's deadline. */
static void watch_builds(enum ocl_phase phase) {
    if (!status)
        return;
    status->serial++;
    status->phase = phase == PHASE_BUILD ? PHASE_BUILD : PHASE_HOST;
}

void simulator_close(struct simulator *simulator) {
    ocl_program_free(simulator->built);
    if (simulator->ocl)
        ocl_close(simulator->ocl);
    free(simulator->text);
    free(simulator->build_log);
    *simulator = (struct simulator){.chain = simulator->chain};
}

/* Oclgrind reads its settings when a context is made. The user's own must not count. */
static struct ocl *open_context(unsigned watch) {
    static const char *const others[] = {"OCLGRIND_LOG",           "OCLGRIND_UNIFORM_WRITES",
                                         "OCLGRIND_INTERACTIVE",   "OCLGRIND_PLUGINS",
                                         "OCLGRIND_BUILD_OPTIONS", "OCLGRIND_INST_COUNTS"};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        unsetenv(others[i]);
    setenv("OCLGRIND_MAX_ERRORS", "1000000", 1);
    setenv("OCLGRIND_DATA_RACES", watch & WATCH_RACES ? "1" : "0", 1);
    setenv("OCLGRIND_UNINITIALIZED", watch & WATCH_UNSET ? "1" : "0", 1);
    return ocl_open(0, watch_builds);
}

/* An optimizer would hide reads of unset values, and merge lines. With "." clang leaves paths as they are. */
static char *simulator_options(const struct chain *chain) {
    char *all = program_build_options(&chain->program, &chain->task->device, chain->task->cells[0].flags);
    char *defining = defining_flags(all);
    char *language = language_option(&chain->program, &chain->task->device, chain->task->cells[0].flags);
    char *options = format("-cl-opt-disable -w -fdebug-compilation-dir=. %s %s", defining, language);
    free(language);
    free(defining);
    free(all);
    return options;
}

/* Takes over the text. Each build has a new context, in which buffers are numbered in the order of making. */
static void build(struct simulator *simulator, char *text, unsigned watch) {
    if (simulator->text && strcmp(simulator->text, text) == 0 && simulator->watch == watch &&
        !ocl_failure(simulator->ocl)) {
        free(text);
        return;
    }
    status = simulator->chain->task->status;
    simulator_close(simulator);
    simulator->ocl = open_context(watch);
    simulator->text = text;
    simulator->watch = watch;
    char *options = simulator_options(simulator->chain);
    simulator->built = ocl_build(simulator->ocl, text, options, &simulator->build_log);
    free(options);
}

void simulator_required_group(struct simulator *simulator, const char *kernel, size_t size[3]) {
    build(simulator, duplicate(simulator->chain->program.text), 0);
    struct ocl_kernel *made = ocl_kernel_new(simulator->built, kernel);
    ocl_kernel_required_group(made, size);
    ocl_kernel_free(made);
}

struct launch_report {
    struct error trouble;
    bool has_begun;
    double seconds;
    uint64_t digest, address;
};

struct launch_order {
    struct simulator *simulator;
    const struct simulation_order *order;
};

/* The buffer stays, so that no later one gets its number. */
static uint64_t latest_address(const struct simulator *simulator) {
    uint64_t address = 0;
    struct ocl_buffer *buffer = ocl_buffer_new(simulator->ocl, sizeof address);
    ocl_write(buffer, 0, sizeof address, &address);
    ocl_launch(ocl_kernel_new(simulator->built, "clgauge_address"), (struct ocl_range){.global = {1}},
               &ARG_BUFFER(buffer), 1);
    ocl_read(buffer, 0, sizeof address, &address);
    return address;
}

/* Outputs start as zeros: a sample leaves most of them unwritten, which must not cost a second run. */
static void adapt(struct launch_argument *argument, size_t most_bytes) {
    const size_t size = (size_t)type_info[argument->type].size, width = larger((size_t)argument->width, 1);
    if (argument->kind != LAUNCH_BUFFER && argument->kind != LAUNCH_IMAGE)
        return;
    if (most_bytes && argument->kind == LAUNCH_BUFFER)
        argument->count = smaller(argument->count, larger(most_bytes / size / width, 1) * width);
    argument->values = argument->values ? argument->values : allocate(argument->count, size);
    argument->unset = NULL;
    argument->partial = false;
}

/* It runs in a copy of the process, which frees nothing. Guard zones would hide the buffers' bounds. */
static void launch_apart(const void *context, void *result) {
    const struct launch_order *given = context;
    const struct simulation_order *order = given->order;
    struct launch_report *report = result;
    struct chain *chain = given->simulator->chain;
    status = NULL;
    setenv("OCLGRIND_NUM_THREADS", "1", 1);
    unsetenv("OCLGRIND_QUICK");
    chain->task->ocl = given->simulator->ocl;
    chain->task->settings.no_guards = true;
    struct test_launch launch;
    if (!chain_describe(chain, order->place, given->simulator->built,
                        chain->program.file.tests[order->place].launch.kernel, false, &launch,
                        &report->trouble)) {
        if (task_failed(chain->task))
            fail(&report->trouble, "Oclgrind refuses the kernel (%s)", ocl_failure(chain->task->ocl));
        return;
    }
    for (size_t i = 0; i < launch.description.call.argument_count; i++)
        adapt(&launch.arguments[i], order->most_bytes);
    if (order->traced)
        launch.arguments[order->traced - 1] = LOCAL_ARGUMENT(U8, sizeof(void *));
    launch.description.call.range = group_sample_range(order->sample);
    report->address = latest_address(given->simulator);
    report->has_begun = !task_failed(chain->task);
    const double start = cpu_seconds_used();
    report->digest = launch_examine(chain->task, &launch.description, ONE_POISON(POISON_NAN)).first.digest;
    report->seconds = cpu_seconds_used() - start;
    if (task_failed(chain->task))
        fail(&report->trouble, "Oclgrind refuses the launch (%s)", ocl_failure(chain->task->ocl));
}

static void describe_ending(struct simulation *simulation, const struct simulation_order *order) {
    const struct alarm *fatal = alarm_of_kind(&simulation->alarms, ALARM_FATAL);
    if (fatal)
        fail(&simulation->trouble, "Oclgrind cannot run the kernel (%.200s)", fatal->headline);
    else if (simulation->ending == ENDING_CRASH)
        fail(&simulation->trouble, "Oclgrind crashed");
    else if (simulation->ending == ENDING_OUT_OF_TIME)
        fail(&simulation->trouble, "%zu work-group%s did not finish within %.2g s on Oclgrind",
             order->sample->count, order->sample->count == 1 ? "" : "s", order->cpu_seconds);
    if (simulation->ending == ENDING_DONE && *simulation->trouble.text)
        simulation->ending = ENDING_CRASH;
}

struct simulation simulate(struct simulator *simulator, struct simulation_order order) {
    struct text text = {0};
    add_group_sample_code(&text, order.sample);
    if (order.text)
        text_add(&text, "#define clgauge_byte %d\n", order.byte);
    if (order.traced)
        text_add(&text, "#define clgauge_fence_mark %lluul\n", (unsigned long long)FENCE_MARK);
    if (order.all_fences)
        text_add(&text, "#define clgauge_all_fences\n");
    const struct program *program = &simulator->chain->program;
    const struct case_test *test = &program->file.tests[order.place];
    if (reads_plain_images(program, test))
        text_add(&text, "#define clgauge_image_mark %lluul\n#define clgauge_unclamped %d\n",
                 (unsigned long long)IMAGE_MARK, samples_unclamped(program, test));
    add_kernel_file(&text, "check/sanitizer.cl");
    /* Oclgrind tells barriers apart by their instruction, so each call of a helper needs a copy of its own.
     */
    const bool inlines = helper_has_barrier(program, test->launch.kernel);
    text_add(&text, "%s#line 1\n%s%s",
             inlines ? "#pragma clang attribute push(__attribute__((always_inline)), apply_to = function)\n"
                     : "",
             order.text ? order.text : program->text, inlines ? "\n\n#pragma clang attribute pop\n" : "");
    build(simulator, text_take(&text), order.watch);
    struct simulation simulation = {.ending = ENDING_CRASH};
    if (!simulator->built) {
        const char *line = strstr(simulator->build_log, "error: ");
        line = line ? line + strlen("error: ") : simulator->build_log;
        fail(&simulation.trouble, "Oclgrind cannot build the program (%.*s)",
             (int)smaller(strcspn(line, "\n"), 200), line);
        return simulation;
    }
    struct launch_report report = {0};
    struct error ignored;
    char *path = format("%s/sanitizer.log", get_string(simulator->chain->task->spec, "program"));
    simulation.ending = run_apart((struct work_apart){launch_apart, &(struct launch_order){simulator, &order},
                                                      &report, sizeof report, order.cpu_seconds, path});
    char *log = read_file(path, NULL, &ignored);
    unlink(path);
    free(path);
    simulation = (struct simulation){simulation.ending,
                                     report.trouble,
                                     report.has_begun,
                                     report.seconds,
                                     report.digest,
                                     alarms_read(log ? log : duplicate(""), order.traced),
                                     .first_buffer = (report.address >> OFFSET_BITS) + 1};
    describe_ending(&simulation, &order);
    return simulation;
}

size_t simulation_argument(const struct simulation *simulation, const struct case_test *test,
                           uint64_t address, int64_t *offset) {
    const uint64_t buffer = (address + (UINT64_C(1) << (OFFSET_BITS - 1))) >> OFFSET_BITS;
    size_t number = simulation->first_buffer;
    *offset = (int64_t)(address - (buffer << OFFSET_BITS));
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct argument *argument = &test->arguments[i];
        if ((argument->kind == ARGUMENT_BUFFER || argument->kind == ARGUMENT_IMAGE) &&
            argument->in.fill != FILL_NULL && number++ == buffer)
            return i;
    }
    return NO_ARGUMENT;
}
