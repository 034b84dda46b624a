/* Lets a recorder see the launches of a worker, with the types and the names of their arguments. */
#pragma once

#include "harness/launch/launch.h"

struct launch_observer {
    /* Only the first run of an examination is shown. This is the description's call. */
    void (*before_run)(const struct kernel_call *call, enum poison poison);
    /* That call again; or each of a sequence, whose arguments refer to that one's. */
    void (*before_call)(const struct kernel_call *call);
};

/* NULL unless a recorder has set it. */
extern const struct launch_observer *launch_observer;
