/* Lets a recorder see the launches of a worker, with the types and the names of their arguments. */
#pragma once

#include "harness/launch/launch.h"

struct launch_observer {
    /* The buffers are set for a run, and launcher_buffer gives them. */
    void (*before_run)(const struct launcher *launcher, const struct launch_description *description);
    /* Its arguments are the description's own, or in a sequence refer to them. */
    void (*before_call)(const struct kernel_call *call);
};

/* NULL unless a recorder has set it. */
extern const struct launch_observer *launch_observer;
