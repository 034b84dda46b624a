#include "harness/plan/shard.h"

#include <string.h>
#include <xxhash.h>

#include "harness/base/memory.h"

/* A job's cells share builds, so a shard may be this much over its share before a job is cut. */
static const double TOLERANCE = 1.05;

struct piece {
    const struct job *job;
    size_t first;    /* the place of its first cell among all of the plan's */
    size_t runnable; /* cells */
    double cost;     /* of those */
};

struct split {
    size_t count;
    double *device_load, *total_load; /* by shard */
    size_t *cells;                    /* by shard */
    size_t *owners;                   /* by cell of the plan */
    size_t next, wanted;
};

static struct piece piece_of(const struct job *job, size_t first) {
    struct piece piece = {.job = job, .first = first};
    for (size_t i = 0; i < job->cell_count; i++)
        piece.runnable += !job->cells[i].skip;
    if (piece.runnable)
        piece.cost = job->cost * (double)piece.runnable / (double)job->cell_count;
    return piece;
}

static int by_device_then_cost(const void *first, const void *second) {
    const struct piece *a = first, *b = second;
    if (a->job->device != b->job->device)
        return a->job->device < b->job->device ? -1 : 1;
    if (a->cost != b->cost)
        return a->cost > b->cost ? -1 : 1;
    return (a->first > b->first) - (a->first < b->first);
}

static bool is_lighter(const struct split *split, size_t a, size_t b, bool by_cost) {
    if (by_cost && split->device_load[a] != split->device_load[b])
        return split->device_load[a] < split->device_load[b];
    if (by_cost && split->total_load[a] != split->total_load[b])
        return split->total_load[a] < split->total_load[b];
    return split->cells[a] < split->cells[b];
}

static size_t lightest(const struct split *split, bool by_cost) {
    size_t best = 0;
    for (size_t shard = 1; shard < split->count; shard++)
        best = is_lighter(split, shard, best, by_cost) ? shard : best;
    return best;
}

/* Gives the job to the lightest shard; if it is too large, as much as fits, and the rest to the next. Skipped
 * cells go with their neighbours. */
static void place(struct split *split, struct piece piece, double share) {
    double each = piece.cost / (double)larger(piece.runnable, 1);
    for (size_t cell = 0, left = piece.runnable; cell < piece.job->cell_count;) {
        size_t shard = lightest(split, each > 0), taken = left;
        double load = split->device_load[shard];
        if (each > 0 && !piece.job->once && !piece.job->whole &&
            load + each * (double)left > TOLERANCE * share)
            taken = smaller(left, load < share ? larger(1, (size_t)((share - load) / each + 0.5)) : 1);
        split->device_load[shard] += each * (double)taken;
        split->total_load[shard] += each * (double)taken;
        left -= taken;
        for (; cell < piece.job->cell_count && (taken > 0 || piece.job->cells[cell].skip); cell++) {
            taken -= !piece.job->cells[cell].skip;
            split->owners[piece.first + cell] = shard;
            split->cells[shard]++;
        }
    }
}

static bool is_wanted(const struct job *job, const struct cell *cell, void *context) {
    (void)job;
    (void)cell;
    struct split *split = context;
    return split->owners[split->next++] == split->wanted;
}

void plan_keep_shard(struct plan *plan, struct shard shard) {
    size_t count = (size_t)shard.count;
    struct split split = {.count = count,
                          .device_load = allocate(count, sizeof(double)),
                          .total_load = allocate(count, sizeof(double)),
                          .cells = allocate(count, sizeof(size_t)),
                          .owners = allocate(plan_cell_count(plan), sizeof(size_t)),
                          .wanted = (size_t)shard.index - 1};
    struct piece *pieces = allocate(plan->job_count, sizeof *pieces);
    for (size_t j = 0, first = 0; j < plan->job_count; first += plan->jobs[j++]->cell_count)
        pieces[j] = piece_of(plan->jobs[j], first);
    qsort(pieces, plan->job_count, sizeof *pieces, by_device_then_cost);
    for (size_t first = 0, end = 0; first < plan->job_count; first = end) {
        double cost = 0;
        for (; end < plan->job_count && pieces[end].job->device == pieces[first].job->device; end++)
            cost += pieces[end].cost;
        memset(split.device_load, 0, count * sizeof(double));
        for (size_t j = first; j < end; j++)
            place(&split, pieces[j], cost / (double)count);
    }
    plan_filter(plan, is_wanted, &split);
    free(pieces);
    free(split.device_load);
    free(split.total_load);
    free(split.cells);
    free(split.owners);
}

uint64_t plan_fingerprint(const struct plan *plan) {
    uint64_t hash = 0;
    for (size_t j = 0; j < plan->job_count; j++) {
        for (size_t i = 0; i < plan->jobs[j]->cell_count; i++) {
            const struct cell *cell = &plan->jobs[j]->cells[i];
            const char *parts[] = {cell->test, cell->variant, cell->flags};
            for (size_t p = 0; p < COUNT_OF(parts); p++)
                hash = XXH3_64bits_withSeed(parts[p], strlen(parts[p]) + 1, hash + (uint64_t)cell->width);
        }
    }
    return hash;
}
