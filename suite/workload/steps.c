/* Cuts a kernel's work into launches that no watchdog minds. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/process/system.h"
#include "suite/workload/workload.h"

enum {
    MOST_ARGUMENTS = 16,
    FIRST_OPERATIONS = 1 << 17, /* a tenth of a second at a microsecond each */
    MOST_GROWTH = 4,
};

/* A quarter of what a launch may take, since later steps can cost more than earlier ones. */
static const double aim_seconds = 0.05;

void launch_steps(struct problem_run *run, struct steps steps, const struct launch_argument *arguments,
                  size_t argument_count) {
    uint32_t first = 0, end = 0;
    struct launch_argument all[MOST_ARGUMENTS] = {VALUE_ARGUMENT(U32, &first), VALUE_ARGUMENT(U32, &end)};
    memcpy(all + 2, arguments, argument_count * sizeof *arguments);
    /* A work-group for each compute unit takes no longer than a single one. */
    const size_t least = steps.items ? 1 : larger(run->compute_units, 1);
    for (size_t slice = FIRST_OPERATIONS / steps.operations; first < steps.count; first = end) {
        slice = steps.singly ? 1 : smaller(larger(slice, least), steps.count - first);
        end = first + (uint32_t)slice;
        const struct kernel_call call = {run->kernel,
                                         {.global = {steps.items ? steps.items : slice * GROUP},
                                          .local = {steps.items ? steps.items : GROUP}},
                                         all,
                                         argument_count + 2};
        const double started = now();
        const uint64_t nanoseconds = launcher_call(run->launcher, &call);
        const double seconds = nanoseconds ? (double)nanoseconds * 1e-9 : now() - started;
        /* Rounding up lets a slice grow where the time is all latency, which more groups do not add to. */
        slice = (size_t)ceil((double)slice * fmin(MOST_GROWTH, aim_seconds / seconds));
    }
}
