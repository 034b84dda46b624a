#include "harness/plan/plan.h"

#include "harness/base/memory.h"

struct job *plan_add_job(struct plan *plan, const char *kind, int device, json_t *spec) {
    struct job *job = allocate(1, sizeof *job);
    *job = (struct job){.kind = kind, .device = device, .spec = spec, .cost = 1};
    APPEND(plan->jobs, plan->job_count, job);
    return job;
}

void job_add_cell(struct job *job, const char *test, const char *variant, const char *flags, int width,
                  const char *skip) {
    struct cell cell = {duplicate(test), duplicate(variant), duplicate(flags), width,
                        skip ? duplicate(skip) : NULL};
    APPEND(job->cells, job->cell_count, cell);
}

static void cell_free(struct cell *cell) {
    free(cell->test);
    free(cell->variant);
    free(cell->flags);
    free(cell->skip);
}

void plan_filter(struct plan *plan, bool (*keep)(const struct job *, const struct cell *, void *),
                 void *context) {
    for (size_t j = 0; j < plan->job_count; j++) {
        struct job *job = plan->jobs[j];
        size_t kept = 0;
        for (size_t i = 0; i < job->cell_count; i++) {
            if (keep(job, &job->cells[i], context))
                job->cells[kept++] = job->cells[i];
            else
                cell_free(&job->cells[i]);
        }
        job->cost *= (double)kept / (double)larger(job->cell_count, 1);
        job->cell_count = kept;
    }
}

size_t plan_cell_count(const struct plan *plan) {
    size_t count = 0;
    for (size_t j = 0; j < plan->job_count; j++)
        count += plan->jobs[j]->cell_count;
    return count;
}

void plan_free(struct plan *plan) {
    for (size_t j = 0; j < plan->job_count; j++) {
        struct job *job = plan->jobs[j];
        for (size_t i = 0; i < job->cell_count; i++)
            cell_free(&job->cells[i]);
        free(job->cells);
        json_decref(job->spec);
        free(job);
    }
    free(plan->jobs);
    *plan = (struct plan){0};
}
