#include "harness/launch/batch.h"

/* A bad flag fails every program, and halving would only repeat that. */
static bool anything_builds(struct task *task) {
    char *log = NULL;
    struct ocl_program *program =
        task_build(task, "kernel void k(global int *out) { *out = 0; }\n", task->cells[0].flags, &log);
    const bool built = program;
    ocl_program_free(program);
    free(log);
    return built;
}

void batch_run(const struct batch_steps *steps, const struct cell_batch *batch) {
    struct task *task = batch->task;
    const size_t first = batch->first, end = batch->end, middle = (first + end) / 2;
    for (size_t c = first; c < end; c++)
        (c == first ? task_blame : task_blame_also)(task, c);
    char *source = steps->source(batch), *log = NULL;
    struct ocl_program *program =
        task_build(task, source, batch->flag_set ? batch->flag_set : task->cells[0].flags, &log);
    const bool split = program ? !steps->run(batch, program) : end - first > 1 && anything_builds(task);
    for (size_t c = first; c < end && !program && !split; c++)
        task_report_build_error(task, c, log);
    ocl_program_free(program);
    free(source);
    free(log);
    if (split && !task_failed(task))
        batch_run(steps, &(struct cell_batch){task, batch->context, first, middle, batch->flag_set});
    if (split && !task_failed(task))
        batch_run(steps, &(struct cell_batch){task, batch->context, middle, end, batch->flag_set});
}

bool batch_must_split(const struct cell_batch *batch, const struct launch_fault *fault) {
    return fault->cause == CAUSE_OUT_OF_BOUNDS_WRITE && batch->end - batch->first > 1;
}

void batch_report(struct task *task, size_t cell, struct record *record, const struct launch_fault *fault) {
    if (record->failure_kind == FAILURE_UNWRITTEN)
        record->causes |= CAUSE_BIT(CAUSE_UNWRITTEN_OUTPUT);
    if (fault->cause == CAUSE_OUT_OF_BOUNDS_WRITE) {
        record->verdict = VERDICT_FAIL;
        record->causes |= CAUSE_BIT(fault->cause);
        replace_text(&record->reason, duplicate(fault->words));
    }
    task_record(task, cell, record);
}
