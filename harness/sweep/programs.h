/* Builds the kernels of a sweep job: one program a flag set, split if it fails to find the guilty cell. */
#pragma once

#include "harness/base/operation.h"
#include "harness/process/task.h"

struct sweep_cell {
    size_t index; /* among the task's cells */
    int width;
    struct operation operation;
    char *flag_set;            /* as it is built: the cell's, and a -cl-std if the function needs one */
    struct ocl_kernel *kernel; /* NULL if it did not build, which has then been reported */
    uint32_t which;            /* its case in a packed kernel */
    bool shares_kernel;        /* with other cases */
    bool right_alone;          /* though wrong in the shared kernel */
    size_t group_limit;
};

struct sweep_programs {
    struct sweep_cell *cells; /* one for each of the task's */
    size_t cell_count;
    struct ocl_program **programs;
    size_t program_count;
    struct ocl_kernel **kernels;
    size_t kernel_count;
};

struct sweep_programs sweep_programs_build(struct task *task);
/* Gives a cell that shares its kernel one of its own. */
void sweep_cell_unpack(struct task *task, struct sweep_programs *programs, struct sweep_cell *cell);
void sweep_programs_free(struct sweep_programs *programs);

/* The source of a program that holds this cell alone, as the kernel `sweep0`. */
char *sweep_source(const struct operation *operation, int width);
/* Over `blocks` blocks of inputs. Two dimensions keep each one short: PoCL compiles again for a long one. */
struct ocl_range sweep_range(const struct task *task, size_t items_a_block, size_t group_limit,
                             size_t blocks);
/* Launches the cell's kernel over `blocks` blocks; planes are `plane` bytes apart. */
uint64_t sweep_launch(const struct task *task, const struct sweep_cell *cell, struct ocl_buffer *in,
                      struct ocl_buffer *out, uint32_t plane, size_t blocks);
/* Describes that launch to the launch_observer. A sweep keeps its own buffers, for speed. */
void sweep_show_launch(const struct task *task, const struct sweep_cell *cell, const void *operands,
                       uint32_t plane, size_t blocks);
