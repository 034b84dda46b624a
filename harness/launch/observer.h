/* Lets a recorder see the launches of a worker, with the types of their arguments. */
#pragma once

#include "harness/base/accepted.h"
#include "harness/launch/launch.h"

struct launch_observer {
    /* Only the first run of an examination is shown. This is the description's call. */
    void (*before_run)(const struct kernel_call *call, enum poison poison);
    /* That call again; or each of a sequence, whose arguments refer to that one's. */
    void (*before_call)(const struct kernel_call *call);
    /* The latest run left a wrong value in this argument. `index` counts in the range's type. */
    void (*wrong_element)(size_t argument, size_t index, struct accepted_range range);
};

/* NULL unless a recorder has set it. */
extern const struct launch_observer *launch_observer;
