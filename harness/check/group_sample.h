/* Some work-groups of a launch, run as a smaller launch in which a kernel sees the whole one. No OpenCL. */
#pragma once

#include "harness/opencl/opencl.h"

enum { MOST_SAMPLED_GROUPS = 4096 }; /* unless all are taken */

struct group_sample {
    struct ocl_range whole; /* with sizes of 1, not 0, in the dimensions that it lacks */
    size_t groups[3], total, group_size;
    size_t count;
    size_t *chosen; /* rising, counted along x first; NULL if all are */
};

/* Takes up to `count` of the groups: the first and the last, their neighbours, the corners, and then pairs of
 * neighbours spread evenly. The range needs a local size that divides it. The caller frees `chosen`. */
struct group_sample group_sample_of(struct ocl_range range, size_t count);
/* The launch to make. Its groups stand in a row along z. */
struct ocl_range group_sample_range(const struct group_sample *sample);
/* The macros with which kernels/check/sanitizer.cl makes get_global_id and its like answer for the whole. */
void add_group_sample_code(struct text *text, const struct group_sample *sample);
/* "7" or "(7, 2)": the global id in the whole launch, from that in the smaller. The caller frees it. */
char *group_sample_item_text(const struct group_sample *sample, const size_t id[3]);
