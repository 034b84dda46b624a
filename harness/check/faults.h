/* Finds out whether a kernel reads or writes outside its buffers, leaves output unwritten, or varies. */
#pragma once

#include "harness/check/rig.h"
#include "harness/explain/explanation.h"

struct fault {
    char *words; /* NULL if there is no fault */
    enum cause cause;
    size_t argument; /* NO_ARGUMENT if no single one is to blame */
};

struct examination {
    struct trial first, second; /* under either poison; the second is kept only if it differs */
    struct fault fault;
    bool varies; /* from run to run under the same poison */
    uint64_t kernel_ns;
};

/* `names` are the arguments in words. `repeats` further launches look for variation. Of no meaning once
 * task_failed. */
struct examination examine(struct rig *rig, const struct strings *names, int repeats);
void examination_free(struct examination *examination);
