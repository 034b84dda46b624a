#include "harness/stress/ramp.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/process/process.h"
#include "harness/process/system.h"
#include "harness/process/telemetry.h"
#include "harness/stress/diagnosis.h"
#include "harness/stress/jobs.h"

enum {
    MOST_ITEMS = 1 << 22,
    MOST_BLOCK = 1 << 30,
    HOST_BYTES_A_PROCESS = 100 << 20, /* with its driver loaded, at the least */
};

struct ramps {
    struct session *session;
    const struct stress_options *options;
    struct ramp_listener listener;
    struct ramp *items;
    size_t count;
};

static struct ramp ramp_new(const struct device *device, const struct stress_options *options) {
    struct telemetry telemetry = device_telemetry(device);
    const bool on_host = device->is_cpu || device->host_memory;
    const uint64_t on_card = telemetry.knows_free ? telemetry.free_memory : UINT64_MAX;
    struct ramp ramp = {.device = device,
                        .available = smaller(smaller(on_card, device->global_memory),
                                             on_host ? host_free_memory() : UINT64_MAX),
                        .knows_free = telemetry.knows_free || on_host,
                        .sizes = json_object(),
                        .counts = {options->processes},
                        .planned = 1};
    if (!options->no_ramp)
        ramp.planned = ramp_stages(options->processes, ramp.counts);
    return ramp;
}

static void take_sizes(void *context, const struct job *job, json_t *message) {
    struct ramps *ramps = context;
    for (size_t i = 0; i < ramps->count; i++)
        if (ramps->items[i].device->id == job->device)
            json_object_update(ramps->items[i].sizes, message);
}

/* Launches are sized once, on the idle device, so that every stage runs the same ones. They are short enough
 * that a turn of all processes stays far below a watchdog's limit. A fault here is left for the stages to
 * meet again, with the least sizes. */
static void size_launches(struct ramps *ramps) {
    const struct stress_options *options = ramps->options;
    struct plan plan = {.workers = 1};
    for (const struct ramp *ramp = ramps->items; ramp < ramps->items + ramps->count; ramp++) {
        json_t *spec = json_object();
        set_string(spec, "flags", options->flags);
        set_number(spec, "launch_seconds", fmin(0.025, fmax(0.004, 0.15 / options->processes)));
        set_integer(spec, "most_items", (int64_t)smaller(MOST_ITEMS, ramp->budget / options->processes / 32));
        size_t most_block = smaller(smaller(MOST_BLOCK, ramp->device->max_allocation), ramp->budget / 2);
        set_integer(spec, "most_block", (int64_t)larger(most_block, TILE_BYTES));
        struct job *job = plan_add_job(&plan, SIZING_JOB, ramp->device->id, spec);
        job->once = true;
        job_add_cell(job, SIZING_JOB, "", options->flags, 1, NULL);
    }
    session_run(ramps->session, &plan, (struct listener){.message = take_sizes, .context = ramps});
    plan_free(&plan);
}

static void begin_stage(struct ramps *ramps, struct ramp *ramp) {
    struct stage_evidence *evidence = &ramp->stages[ramp->count];
    evidence->again = ramp->count == ramp->planned;
    evidence->processes = evidence->again ? 1 : ramp->counts[ramp->count];
    ramp->count++;
    const json_t *chains = json_object_get(ramp->sizes, "chains");
    size_t items = MOST_GROUP;
    for (size_t i = 0; i < json_array_size(chains); i++)
        items = larger(items, (size_t)get_integer(json_array_get(chains, i), "items"));
    uint64_t share = ramp->budget / (uint64_t)evidence->processes,
             outputs = smaller(STRESS_OUTPUTS * items * sizeof(uint32_t), share / 2);
    size_t block = (size_t)get_integer(ramp->sizes, "block");
    struct block_layout layout =
        block_layout(share - outputs, block ? block : smaller(16 << 20, ramp->device->max_allocation));
    json_t *spec = json_copy(ramp->sizes);
    set_string(spec, "flags", ramps->options->flags);
    set_integer(spec, "blocks", (int64_t)layout.count);
    set_integer(spec, "block", (int64_t)layout.bytes);
    ramp->current = stage_begin(ramps->session, ramp->device->id, spec, layout.count * layout.bytes + outputs,
                                ramps->options->seconds / (double)ramp->planned, evidence);
}

/* A lone process after the ramp tells load from a device that has gone bad meanwhile. */
static bool has_next_stage(const struct ramp *ramp) {
    enum diagnosis so_far = diagnose(ramp->stages, ramp->count);
    if (so_far == DIAGNOSIS_BUILD || interrupted())
        return false;
    bool open = so_far == DIAGNOSIS_UNDER_LOAD || so_far == DIAGNOSIS_UNDECIDED;
    return ramp->count < ramp->planned + open;
}

static void advance(struct ramps *ramps, struct ramp *ramp) {
    if (stage_follow(ramp->current) && !interrupted()) {
        double share = (double)(ramp->count - 1) / (double)ramp->planned +
                       fmax(0, stage_elapsed(ramp->current)) / ramps->options->seconds;
        ramps->listener.progress(ramps->listener.context, ramp, fmin(share, 1));
        return;
    }
    stage_end(ramp->current);
    ramp->current = NULL;
    ramp->over = !has_next_stage(ramp);
    if (ramp->over)
        ramps->listener.over(ramps->listener.context, ramp);
    else
        begin_stage(ramps, ramp);
}

/* Whether the host can hold another device's processes beside those of the running ones. */
static bool has_room(const struct ramps *ramps, const struct ramp *next) {
    uint64_t running = 0;
    for (const struct ramp *ramp = ramps->items; ramp < ramps->items + ramps->count; ramp++) {
        if (ramp->current && ramp->device->is_cpu && next->device->is_cpu)
            return false;
        running += ramp->current != NULL;
    }
    uint64_t jobs = (uint64_t)ramps->session->request->jobs,
             needed = (running + 1) * (uint64_t)ramps->options->processes * HOST_BYTES_A_PROCESS;
    return running == 0 || ((!jobs || running < jobs) && 4 * needed < host_memory());
}

static void run_all(struct ramps *ramps) {
    for (bool running = true; running;) {
        struct process **processes = NULL;
        size_t count = 0;
        running = false;
        for (struct ramp *ramp = ramps->items; ramp < ramps->items + ramps->count; ramp++) {
            if (ramp->count == 0 && !interrupted() && has_room(ramps, ramp))
                begin_stage(ramps, ramp);
            if (ramp->current)
                stage_list_processes(ramp->current, &processes, &count);
            running |= ramp->current != NULL;
        }
        if (count)
            processes_wait(processes, count);
        free(processes);
        for (size_t i = 0; i < ramps->count; i++)
            if (ramps->items[i].current)
                advance(ramps, &ramps->items[i]);
    }
}

static bool set_budgets(struct ramps *ramps, struct error *error) {
    uint64_t fitting = host_free_memory() / HOST_BYTES_A_PROCESS;
    if ((uint64_t)ramps->options->processes > larger(fitting, 1))
        return fail(error, "--processes %d: the host's free memory holds about %d, at %d MiB each",
                    ramps->options->processes, (int)fitting, HOST_BYTES_A_PROCESS >> 20);
    for (struct ramp *ramp = ramps->items; ramp < ramps->items + ramps->count; ramp++)
        if (!memory_budget(ramps->options->memory, ramp->device, ramp->available, ramps->options->processes,
                           &ramp->budget, error))
            return false;
    return true;
}

bool ramps_run(struct session *session, const struct stress_options *options, struct ramp_listener listener,
               struct error *error) {
    struct ramps ramps = {.session = session, .options = options, .listener = listener};
    for (size_t i = 0; i < session->device_count; i++)
        if (session->selected[i])
            APPEND(ramps.items, ramps.count, ramp_new(&session->devices[i], options));
    bool ok = set_budgets(&ramps, error);
    if (ok) {
        size_launches(&ramps);
        run_all(&ramps);
    }
    for (size_t i = 0; i < ramps.count; i++) {
        for (size_t j = 0; j < ramps.items[i].count; j++)
            evidence_free(&ramps.items[i].stages[j]);
        json_decref(ramps.items[i].sizes);
    }
    free(ramps.items);
    return ok;
}
