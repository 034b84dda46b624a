/* What each kind of argument takes on the device. For this directory only. */
#pragma once

#include "harness/launch/launch.h"

/* What an argument's guard zones and its unset values are filled with. */
struct poisoning {
    enum poison zones, contents;
};

struct bound_argument {
    struct task *task;
    const struct launch_argument *argument;
    size_t index;
    struct ocl_argument given; /* to the kernel */
    struct ocl_buffer *whole;  /* the buffer with its zones */
    size_t zone;               /* bytes; 0 under --no-guards, and if the device has no room */
    uint64_t zone_bits;
    void *copy; /* of a value */
};

/* Makes it ready for a run. */
void argument_prepare(struct bound_argument *bound, struct poisoning poisoning);
/* What it holds after a run, if that is wanted. Sets `fault` for a write outside, unless it is set. */
struct array argument_collect(struct bound_argument *bound, struct launch_fault *fault);
void argument_release(struct bound_argument *bound);

/* Whether the poison of zones, or that of contents, is anywhere in it. */
bool argument_is_guarded(const struct bound_argument *bound);
bool argument_has_unset_values(const struct launch_argument *argument);
/* Whether this value starts with the poison of contents. */
bool argument_starts_unset(const struct launch_argument *argument, size_t index);
/* In vectors. */
size_t argument_length(const struct launch_argument *argument);
