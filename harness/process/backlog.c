#include "harness/process/backlog.h"

#include <math.h>

#include "harness/base/memory.h"

/* Takes over nothing. Returns `next` if there are no cells. */
static struct batch *prepend(struct batch *next, const struct job *job, const size_t *cells, size_t count) {
    if (count == 0)
        return next;
    struct batch *batch = allocate(1, sizeof *batch);
    *batch = (struct batch){.job = job,
                            .cells = allocate(count, sizeof *cells),
                            .done = allocate(count, sizeof(bool)),
                            .count = count,
                            .next = next};
    for (size_t i = 0; i < count; i++)
        batch->cells[i] = cells[i];
    return batch;
}

struct batch *batch_of_job(const struct job *job) {
    size_t *cells = allocate(job->cell_count, sizeof *cells), count = 0;
    for (size_t i = 0; i < job->cell_count; i++)
        if (!job->cells[i].skip)
            cells[count++] = i;
    struct batch *batch = prepend(NULL, job, cells, count);
    free(cells);
    return batch;
}

void batch_free(struct batch *batch) {
    if (!batch)
        return;
    free(batch->cells);
    free(batch->done);
    free(batch);
}

size_t batch_unfinished(const struct batch *batch) {
    size_t count = 0;
    for (size_t i = 0; i < batch->count; i++)
        count += !batch->done[i];
    return count;
}

struct turn {
    struct batch *batch;
    double start; /* the cost of the work that may come before it */
    size_t place;
};

static int by_start(const void *first, const void *second) {
    const struct turn *a = first, *b = second;
    return a->start != b->start ? (a->start > b->start ? 1 : -1) : a->place > b->place ? 1 : -1;
}

static double batch_cost(const struct batch *batch) {
    return batch->job->cost * (double)batch->count / (double)batch->job->cell_count;
}

struct batch *backlog_advance_long(struct batch *backlog, size_t workers) {
    enum { MARGIN = 8 }; /* costs are rough: on a GPU, sweeps take a fifth of theirs */
    if (!backlog)
        return NULL;
    struct turn *turns = NULL;
    size_t count = 0;
    double total = 0;
    for (struct batch *batch = backlog; batch; batch = batch->next) {
        const struct turn turn = {batch, total, count};
        APPEND(turns, count, turn);
        total += batch_cost(batch);
    }
    for (struct turn *turn = turns; turn < turns + count; turn++) {
        const double others_meanwhile = MARGIN * batch_cost(turn->batch) * (double)(workers - 1);
        if (!turn->batch->job->exclusive)
            turn->start = fmin(turn->start, total - batch_cost(turn->batch) - others_meanwhile);
    }
    qsort(turns, count, sizeof *turns, by_start);
    for (size_t i = 0; i < count; i++)
        turns[i].batch->next = i + 1 < count ? turns[i + 1].batch : NULL;
    backlog = turns->batch;
    free(turns);
    return backlog;
}

struct batch *backlog_retry(struct batch *backlog, const struct batch *batch, const unsigned char *blamed,
                            size_t incident) {
    bool any_blamed = false;
    for (size_t i = 0; i < batch->count; i++)
        any_blamed |= blamed[i] && !batch->done[i];
    size_t *suspects = allocate(batch->count, sizeof *suspects), suspect_count = 0;
    size_t *others = allocate(batch->count, sizeof *others), other_count = 0;
    for (size_t i = 0; i < batch->count; i++) {
        if (batch->done[i])
            continue;
        if (blamed[i] || !any_blamed)
            suspects[suspect_count++] = batch->cells[i];
        else
            others[other_count++] = batch->cells[i];
    }
    size_t half = suspect_count / 2;
    const struct batch *rest = backlog = prepend(backlog, batch->job, others, other_count);
    backlog = prepend(backlog, batch->job, suspects + half, suspect_count - half);
    backlog = prepend(backlog, batch->job, suspects, half);
    for (struct batch *suspect = backlog; suspect != rest; suspect = suspect->next) {
        suspect->fresh = suspect_count == 1;
        suspect->incident = incident;
    }
    free(suspects);
    free(others);
    return backlog;
}
