/* What each kind of argument takes on the device. For this directory only. */
#pragma once

#include "harness/launch/launch.h"

/* What an argument's guard zones and its unset values are filled with, and local memory. */
struct poisoning {
    enum poison zones, contents;
    bool zeros; /* in place of the poison of contents */
    uint32_t local;
};

struct bound_argument {
    struct task *task;
    const struct launch_argument *argument;
    size_t index;
    struct ocl_argument given; /* to the kernel */
    struct ocl_buffer *whole;  /* the buffer with its zones, or the one that holds an image */
    size_t zone;               /* bytes; 0 under --no-guards, and if the device has no room */
    uint64_t zone_bits;
    enum poison contents; /* in the latest run */
    void *copy;           /* of a value */
    struct layout pixel;
    struct ocl_sampler *sampler;
    const bool *untouched; /* borrowed from the outcome under way */
};

/* Makes it ready for a run. */
void argument_prepare(struct bound_argument *bound, struct poisoning poisoning);
/* What it holds after a run, if that is wanted. Sets `fault` for a write outside, unless it is set. */
struct array argument_collect(struct bound_argument *bound, struct launch_fault *fault);
/* Makes a shared argument stand for its owner, which is ready. */
void argument_share(struct bound_argument *bound, const struct bound_argument *owner);
void argument_release(struct bound_argument *bound);

/* Whether the poison of zones, or that of contents, is anywhere in it. */
bool argument_is_guarded(const struct bound_argument *bound);
bool argument_has_unset_values(const struct launch_argument *argument);
/* Whether this value starts with the poison of contents. */
bool argument_starts_unset(const struct launch_argument *argument, size_t index);
/* What it then starts as, and so reads back as if nothing writes it. */
uint64_t argument_poison(const struct bound_argument *bound, size_t index, enum poison poison);
/* In vectors, structs or pixels. */
size_t argument_length(const struct launch_argument *argument);
