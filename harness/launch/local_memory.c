#include "harness/launch/local_memory.h"

#include "harness/base/memory.h"

/* A driver may need some bytes of its own. Many groups are run so that each compute unit gets one. */
enum { SPARED_BYTES = 64, MOST_BYTES = 256 << 10, GROUP_SIZE = 64, GROUPS_A_UNIT = 32 };

/* A CPU driver has local memory for each thread, and one thread could do all groups before the next wakes.
 * So the first groups wait for each other. Each waits for longer than a time slice, as threads may share a
 * core, but not for ever: nothing promises that they run at once. An atomic counts the turns, so that no
 * compiler drops the loop. */
const char local_fill_source[] =
    "kernel void " LOCAL_FILL_KERNEL "(volatile local uint *words, uint count, uint word,\n"
    "                               volatile global uint *arrived, uint threads) {\n"
    "    if (threads > 1 && get_local_id(0) == 0 && atomic_inc(arrived) < threads)\n"
    "        for (words[0] = 0; *arrived < threads && atomic_inc(words) < 1 << 24;)\n"
    "            ;\n"
    "    for (uint i = get_local_id(0); i < count; i += get_local_size(0))\n"
    "        words[i] = word;\n"
    "}\n";

void local_memory_fill(struct task *task, uint32_t word) {
    static struct ocl_kernel *kernel; /* a worker keeps its one device open */
    if (!kernel) {
        char *log;
        struct ocl_program *program = ocl_build(task->ocl, local_fill_source, "", &log);
        kernel = ocl_kernel_new(program, LOCAL_FILL_KERNEL);
        ocl_program_free(program);
        free(log);
    }
    const size_t bytes = smaller(task->device.local_memory, MOST_BYTES),
                 group = smaller(GROUP_SIZE, ocl_kernel_group_limit(kernel));
    if (bytes <= SPARED_BYTES)
        return;
    const uint32_t count = (uint32_t)((bytes - SPARED_BYTES) / sizeof word);
    const uint32_t threads = task->device.is_cpu ? (uint32_t)task->device.compute_units : 0, zero = 0;
    struct ocl_buffer *arrived = ocl_buffer_new(task->ocl, sizeof zero);
    ocl_write(arrived, 0, sizeof zero, &zero);
    const struct ocl_argument arguments[] = {ARG_LOCAL(count * sizeof word), ARG_VALUE(count),
                                             ARG_VALUE(word), ARG_BUFFER(arrived), ARG_VALUE(threads)};
    const struct ocl_range range = {.global = {group * GROUPS_A_UNIT * task->device.compute_units},
                                    .local = {group}};
    ocl_launch(kernel, range, arguments, COUNT_OF(arguments));
    ocl_buffer_free(arrived);
}
