/* Which kernels are slower beyond noise, when each was timed once on either side. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/diff/compare.h"
#include "reports/faults/sighting.h"

enum {
    LAUNCH_NS = 250000,  /* what any launch may vary by */
    STALL_NS = 25000000, /* what one launch may lose to other processes: a few time slices */
    CELLS_FOR_SCATTER = 3,
};

static double log_slowdown(const struct change *change) {
    return log((double)change->new->kernel_ns / (double)change->old->kernel_ns);
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return values[count / 2];
}

/* The median absolute deviation of the logarithms of the ratios. A slowdown common to all cells adds nothing.
 */
static double scatter_of(const struct change *timed, size_t count) {
    if (count < CELLS_FOR_SCATTER)
        return 0;
    double *values = allocate(count, sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = log_slowdown(&timed[i]);
    double middle = median(values, count);
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - middle);
    double scatter = median(values, count);
    free(values);
    return scatter;
}

/* Six deviations are four sigma. A ratio under 1.5 is always noise, and one over 8 never is. */
static bool stands_out(const struct change *change, double scatter) {
    return log_slowdown(change) > fmin(fmax(6 * scatter, log(1.5)), log(8)) &&
           change->new->kernel_ns > change->old->kernel_ns + LAUNCH_NS;
}

/* A CHANGE_SLOWER for every cell that was timed on the same work on both sides. */
static struct change *timed_cells(const struct diff *diff, size_t pair, size_t *count) {
    struct change *timed = NULL;
    for (size_t i = 0; i < diff->pairs[pair].new_cells.count; i++) {
        const struct record *old = diff->pairs[pair].earlier[i], *new = &diff->pairs[pair].new_cells.items[i];
        /* Searches that gave other bits had other inputs. */
        if (old && old->kernel_ns && new->kernel_ns &&
            (!is_search(new) || strcmp(old->digest, new->digest) == 0) &&
            old->inputs == new->inputs &&strcmp(old->stimulus, new->stimulus) == 0)
            APPEND(timed, *count,
                   (struct change){.kind = CHANGE_SLOWER, .pair = pair, .old = old, .new = new});
    }
    return timed;
}

/* Where the times scatter, the device is shared, and a short delay counts only if most of the test has it. */
void add_slower(struct diff *diff, size_t pair) {
    size_t count = 0;
    struct change *timed = timed_cells(diff, pair, &count);
    double scatter = scatter_of(timed, count);
    for (size_t first = 0, end = 0; first < count; first = end) {
        size_t outliers = 0;
        for (; end < count && strcmp(timed[end].new->test, timed[first].new->test) == 0; end++)
            outliers += stands_out(&timed[end], scatter);
        bool trusted = scatter < log(1.03) || (outliers > 1 && 2 * outliers > end - first);
        for (size_t i = first; i < end; i++)
            if (stands_out(&timed[i], scatter) &&
                (trusted || timed[i].new->kernel_ns > timed[i].old->kernel_ns + STALL_NS))
                APPEND(diff->changes, diff->count, timed[i]);
    }
    free(timed);
}
