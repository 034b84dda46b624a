#include "harness/stress/jobs.h"

#include <limits.h>
#include <math.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/process/protocol.h"
#include "harness/process/system.h"
#include "harness/stress/blocks.h"
#include "harness/stress/chains.h"

enum {
    LEAST_STEPS = 16,
    MOST_STEPS = 1 << 15, /* bounds the host's work; and llvmpipe cuts a loop off at 2^16 turns */
    VISITS_A_ROUND = 4,
};

static struct ocl_program *build(struct task *task) {
    char *defines = format("#define MOST_GROUP %d\n#define LOCAL_ROWS %d\n#define COLUMNS %d\n"
                           "#define TILE_ROWS %d\n#define SLOTS %d\n%s",
                           MOST_GROUP, LOCAL_ROWS, COLUMNS, TILE_ROWS, SLOTS,
                           stress_refusal(&task->device, STRESS_F64) ? "" : "#define WITH_F64\n");
    char *first = kernel_source(defines, "stress/compute.cl"), *log;
    struct text source = {0};
    text_add(&source, "%s", first);
    add_kernel_file(&source, "stress/memory.cl");
    struct ocl_program *program = task_build(task, source.data, get_string(task->spec, "flags"), &log);
    if (!program && !task_failed(task)) {
        json_t *message = json_object();
        set_owned_string(message, "rejected", format("%.8000s", *log ? log : "no log"));
        task_send(task, message);
    }
    free(log);
    free(source.data);
    free(first);
    free(defines);
    return program;
}

/* The shorter of two launches: the first may include compiling. By the host's clock, since rusticl's own
 * times are made up. */
static double time_chain(struct task *task, const struct compute_chain *chain) {
    struct ocl_buffer *out = ocl_buffer_new(task->ocl, chain->items * sizeof(uint32_t));
    double shortest = INFINITY;
    for (int i = 0; i < 2; i++) {
        double started = now();
        chain_launch(chain, out);
        shortest = fmin(shortest, now() - started);
    }
    ocl_buffer_free(out);
    return shortest;
}

/* Doubles the steps, then the work-items, until another doubling would make the launch too long. */
static json_t *size_chain(struct task *task, struct ocl_program *program, enum stress_test test) {
    const struct device *device = &task->device;
    size_t most = (size_t)get_integer(task->spec, "most_items") / MOST_GROUP * MOST_GROUP,
           groups = device->simulated ? 1 : larger(device->compute_units, 1) * (device->is_cpu ? 4 : 16);
    struct compute_chain chain =
        chain_new(task, program, test, smaller(groups * MOST_GROUP, most), LEAST_STEPS);
    while (chain.kernel && !task_failed(task) &&
           2 * time_chain(task, &chain) < get_number(task->spec, "launch_seconds")) {
        if (chain.steps < MOST_STEPS)
            chain.steps *= 2;
        else if (2 * chain.items <= most)
            chain.items *= 2;
        else
            break;
    }
    json_t *size = json_pack("{sIsI}", "items", (json_int_t)chain.items, "steps", (json_int_t)chain.steps);
    chain_free(&chain);
    return size;
}

static size_t size_block(struct task *task, struct ocl_program *program) {
    size_t most = (size_t)get_integer(task->spec, "most_block"), bytes = TILE_BYTES;
    if (!task->device.simulated) /* smaller ones would time the driver, and make too many buffers */
        bytes = smaller(32 * TILE_BYTES, most / TILE_BYTES * TILE_BYTES);
    for (; 2 * bytes <= most && !task_failed(task); bytes *= 2) {
        struct memory_blocks blocks = blocks_new(task, program, 2, bytes, 0);
        blocks_prime(&blocks);
        blocks.examined = INT_MAX; /* errors are the stages' business */
        blocks_visit(&blocks);
        double started = now();
        blocks_visit(&blocks);
        double seconds = now() - started;
        blocks_free(&blocks);
        if (2 * seconds >= get_number(task->spec, "launch_seconds"))
            break;
    }
    return bytes;
}

/* Sends what it has after each step, so that a fault in one loses only the rest. */
static void run_sizing(struct task *task) {
    struct ocl_program *program = build(task);
    if (program) {
        json_t *chains = json_array();
        for (enum stress_test test = 0; test < STRESS_MEMORY; test++)
            json_array_append_new(chains, size_chain(task, program, test));
        task_send(task, json_pack("{so}", "chains", chains));
        task_send(task, json_pack("{sI}", "block", (json_int_t)size_block(task, program)));
    }
    ocl_program_free(program);
    task_verdict(task, 0, VERDICT_MEASURED, NULL);
}

/* Everything that one process of a stage holds. */
struct stress_work {
    struct compute_chain chains[CHAINS];
    struct ocl_buffer *outputs[STRESS_OUTPUTS];
    uint32_t *copy;
    struct memory_blocks blocks;
};

static void work_allocate(struct stress_work *work, struct task *task, struct ocl_program *program) {
    size_t most_items = MOST_GROUP;
    for (enum stress_test test = 0; test < STRESS_MEMORY; test++) {
        const json_t *size = json_array_get(json_object_get(task->spec, "chains"), test);
        work->chains[test] = chain_new(task, program, test, larger(get_integer(size, "items"), MOST_GROUP),
                                       (uint32_t)larger(get_integer(size, "steps"), LEAST_STEPS));
        most_items = larger(most_items, work->chains[test].items);
    }
    work->copy = allocate(most_items, sizeof *work->copy);
    for (size_t i = 0; i < STRESS_OUTPUTS; i++) {
        work->outputs[i] = ocl_buffer_new(task->ocl, most_items * sizeof *work->copy);
        ocl_write(work->outputs[i], 0, most_items * sizeof *work->copy, work->copy);
    }
    /* Patterns differ between processes, so that one's data cannot pass for another's. */
    uint64_t seed = random_at(task->settings.seed, (uint64_t)get_integer(task->spec, "process")).key;
    work->blocks = blocks_new(task, program, (size_t)get_integer(task->spec, "blocks"),
                              (size_t)get_integer(task->spec, "block"), seed);
}

static void work_free(struct stress_work *work) {
    blocks_free(&work->blocks);
    for (size_t i = 0; i < STRESS_OUTPUTS; i++)
        ocl_buffer_free(work->outputs[i]);
    for (size_t i = 0; i < CHAINS; i++)
        chain_free(&work->chains[i]);
    free(work->copy);
}

/* After a failed call, the data that was compared means nothing. */
static void send_verification(struct task *task, struct verification verification) {
    if (!task_failed(task))
        task_send(task, json_pack("{so}", "verification", verification_to_json(&verification)));
}

static void run_round(struct stress_work *work, struct task *task, int64_t round) {
    for (size_t i = 0; i < CHAINS; i++)
        if (work->chains[i].kernel && !task_failed(task))
            send_verification(
                task, chain_verify(&work->chains[i], work->outputs[round % STRESS_OUTPUTS], work->copy));
    for (int i = 0; i < VISITS_A_ROUND && !task_failed(task); i++)
        send_verification(task, blocks_visit(&work->blocks));
}

static bool parent_wants_more(struct task *task, int64_t rounds) {
    task_send(task, json_pack("{sI}", "rounds", (json_int_t)rounds));
    struct worker_order answer;
    while (!channel_get(task->channel, &order_form, &answer))
        if (!channel_fill(task->channel))
            return false;
    const bool more = answer.more;
    form_free(&order_form, &answer);
    return more;
}

static void run_stress(struct task *task) {
    struct ocl_program *program = build(task);
    if (!program)
        return;
    struct stress_work work = {0};
    work_allocate(&work, task, program);
    if (!task_failed(task))
        task_send(task, json_pack("{sb}", "allocated", true));
    blocks_prime(&work.blocks);
    for (int64_t round = 0; !task_failed(task) && parent_wants_more(task, round); round++)
        run_round(&work, task, round);
    work_free(&work);
    ocl_program_free(program);
}

static const struct job_kind sizing_kind = {.name = SIZING_JOB, .run = run_sizing};
static const struct job_kind stress_kind = {.name = STRESS_JOB, .run = run_stress};
REGISTER_JOB_KIND(sizing_kind)
REGISTER_JOB_KIND(stress_kind)
