/* Runs the cells of a task in one program, since compiling is what they cost. If that does not build, or
 * writes outside its buffers, it is halved until the fault is one cell's. */
#pragma once

#include "harness/launch/launch.h"

/* Cells `first` to `end` of a task. */
struct cell_batch {
    struct task *task;
    void *context;
    size_t first, end;
    const char *flag_set; /* if not NULL, it is built under this in place of the cells' own */
};

struct batch_steps {
    char *(*source)(const struct cell_batch *batch);
    /* Reports every cell; or none, and returns false, if batch_must_split. */
    bool (*run)(const struct cell_batch *batch, struct ocl_program *program);
};

void batch_run(const struct batch_steps *steps, const struct cell_batch *batch);
bool batch_must_split(const struct cell_batch *batch, const struct launch_fault *fault);
/* As task_record. A write outside the buffers fails the cell, whatever its results. */
void batch_report(struct task *task, size_t cell, struct record *record, const struct launch_fault *fault);
