/* The worker's side of a trace. */
#include "harness/base/memory.h"
#include "harness/explain/instrumented.h"
#include "harness/source/trace.h"

static struct ocl_program *build_traced(struct chain *chain, struct error *error) {
    struct task *task = chain->task;
    struct strings kernels = {0};
    for (size_t cell = 0; cell < task->cell_count; cell++)
        add_kernels_of(&chain->program.file, chain_place(chain, cell), &kernels);
    char *traced = traced_source(&chain->program.tree, &kernels), *own = chain->program.file.build_options;
    const char *flags = task->cells[0].flags;
    const bool unfused = (flags_in_force(flags) | flags_in_force(own ? own : "")) & FLAG_CONTRACT_OFF;
    chain->program.file.build_options = without_licences(own ? own : "");
    free(own);
    char *options = program_build_options(&chain->program, &task->device, flags),
         *text = format("%s%s", unfused ? "#pragma OPENCL FP_CONTRACT OFF\n" : "", traced);
    struct ocl_program *built = build_instrumented(task, text, options, error);
    free(text);
    free(options);
    free(traced);
    strings_free(&kernels);
    return built;
}

static bool trace_stage(struct chain *chain, size_t place, struct ocl_program *built, struct error *error) {
    const struct case_test *test = &chain->program.file.tests[place];
    const json_t *spec = chain->task->spec;
    size_t items = 1;
    for (unsigned d = 0; d < test->launch.dimensions; d++)
        items *= larger(test->launch.global[d], 1);
    struct array empty = trace_table(items, (size_t)(get_number(spec, "centre") * (double)items)),
                 written = {0};
    const struct launch_argument table = {.use = USE_SCRATCH,
                                          .name = "the trace",
                                          .type = empty.type,
                                          .count = empty.count,
                                          .values = empty.values};
    struct launch_outcome outcome;
    const bool ok = launch_with_table(chain, place, built, false, table, &outcome, &written, error) &&
                    output_keep(get_string(spec, "keep"), place, test->argument_count, written, error);
    if (ok)
        chain_hand_on(chain, place, &outcome.first);
    launch_outcome_free(&outcome);
    free(written.values);
    free(empty.values);
    return ok;
}

static void run_trace(struct task *task) {
    struct chain chain;
    struct error error = {""};
    const bool opened = chain_open(&chain, task);
    task_blame(task, 0);
    struct ocl_program *built = opened ? build_traced(&chain, &error) : NULL;
    bool *taken = allocate(chain.program.file.test_count, sizeof *taken);
    for (size_t cell = 0; opened && cell < task->cell_count && !task_failed(task); cell++) {
        size_t count, *stages = stages_missing(&chain.program.file, chain_place(&chain, cell), taken, &count);
        bool ok = built != NULL;
        task_blame(task, cell);
        for (size_t s = 0; ok && s < count; s++)
            ok = trace_stage(&chain, stages[s], built, &error);
        task_verdict(task, cell, ok ? VERDICT_PASS : VERDICT_ERROR, ok ? NULL : error.text);
        free(stages);
    }
    free(taken);
    ocl_program_free(built);
    chain_close(&chain);
}

static const struct job_kind trace_job = {.name = TRACE_JOB, .run = run_trace};
REGISTER_JOB_KIND(trace_job)
