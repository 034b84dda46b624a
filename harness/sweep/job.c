/* The job kind "sweep": builds the cells' kernels, then sweeps one operation after another. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/process/system.h"
#include "harness/sweep/sweep.h"

static bool is_same(const struct operation *a, const struct operation *b) {
    return a->test == b->test && a->scalars == b->scalars && a->width == b->width;
}

/* For the benchmark: a line a job in the file that $CLGAUGE_PROFILE names. */
static void log_profile(const struct task *task, const struct profile *profile, double seconds) {
    const char *path = getenv("CLGAUGE_PROFILE");
    FILE *file = path ? fopen(path, "ae") : NULL;
    if (!file)
        return;
    fprintf(file, "%s job %.3f build %.3f inputs %.3f device %.3f transfer %.3f oracle %.3f judge %.3f\n",
            task->cells[0].test, seconds, profile->build, profile->inputs, profile->device, profile->transfer,
            profile->oracle, profile->judge);
    fclose(file);
}

/* A job's spec may hold the operands of one input, as a record spells them, to try in place of a search. */
static void make_search(struct sweep *sweep) {
    const struct task *task = sweep->task;
    struct strings texts = {0};
    for (size_t k = 0; k < json_array_size(task->spec); k++)
        strings_add(&texts, json_string_value(json_array_get(task->spec, k)));
    const struct input only = input_from_texts(sweep->operation, &texts);
    sweep->extent = (struct extent){
        .sampled = texts.count ? STRIP : search_extent(sweep->operation, &task->settings, &task->device)};
    sweep->search = search_new(&sweep->sampler, sweep->extent.sampled, BLOCK, texts.count ? &only : NULL);
    strings_free(&texts);
}

/* Sweeps those of the cells that have a kernel. */
static struct sweep swept(struct task *task, struct sweep_cell *cells, size_t count,
                          struct profile *profile) {
    struct sweep sweep = {
        .task = task,
        .operation = &cells->operation,
        .extent = sweep_extent(&cells->operation, &task->settings, &task->device),
        .scores = allocate(count, sizeof *sweep.scores),
        .profile = *profile,
        .progress_from = (double)cells->index / (double)task->cell_count,
        .progress_to = (double)(cells->index + count) / (double)task->cell_count,
    };
    for (size_t i = 0; i < count; i++)
        if (cells[i].kernel)
            sweep.scores[sweep.count++] = (struct cell_score){
                .cell = &cells[i], .rules = rules_for(sweep.operation, &task->device, cells[i].flag_set)};
    sweep.sampler = sampler_new(sweep.operation, task->settings.seed);
    if (strcmp(task->cells[cells->index].variant, SEARCH_VARIANT) == 0)
        make_search(&sweep);
    if (sweep.count > 0)
        sweep_run(&sweep);
    *profile = sweep.profile;
    return sweep;
}

static void discard(struct sweep *sweep) {
    search_free(sweep->search);
    sampler_free(&sweep->sampler);
    free(sweep->scores);
}

static bool repeats(const struct sweep *sweep, const struct cell_score *score, struct sweep_cell *cell,
                    struct profile *profile) {
    struct sweep again = swept(sweep->task, cell, 1, profile);
    const bool same = again.scores->digest == score->digest;
    discard(&again);
    return same;
}

/* Whether a cell of the same program has already failed for the packing. */
static bool packing_has_failed(const struct sweep_programs *programs, const struct sweep_cell *cell) {
    for (const struct sweep_cell *other = programs->cells; other < cell; other++)
        if (other->right_alone && strcmp(other->flag_set, cell->flag_set) == 0)
            return true;
    return false;
}

/* A compiler may get a packed kernel wrong as a whole: it drops a case, or takes another. So where most
 * results are wrong, and wrong alike a second time, the function gets a kernel of its own. If it is right
 * there, the compiler's fault is one failure for the program, in the first cell that met it, and the other
 * functions are judged alone. */
static void report(const struct sweep *sweep, const struct cell_score *score, struct sweep_programs *programs,
                   struct profile *profile) {
    struct sweep_cell *cell = &programs->cells[score->cell->index];
    if (!cell->shares_kernel || score->tally.failures <= score->tally.judged / 2 ||
        !repeats(sweep, score, cell, profile)) {
        if (!task_failed(sweep->task))
            sweep_report(sweep, score);
        return;
    }
    const double started = now();
    sweep_cell_unpack(sweep->task, programs, cell);
    profile->build += now() - started;
    struct sweep alone = swept(sweep->task, cell, 1, profile);
    if (alone.count > 0 && !task_failed(sweep->task)) {
        cell->right_alone = alone.scores->tally.failures == 0;
        if (cell->right_alone && !packing_has_failed(programs, cell))
            sweep_report(sweep, score);
        else
            sweep_report(&alone, alone.scores);
    }
    discard(&alone);
}

static void sweep_cells(struct task *task, struct sweep_programs *programs, size_t first, size_t count,
                        struct profile *profile) {
    struct sweep sweep = swept(task, programs->cells + first, count, profile);
    for (size_t i = 0; i < sweep.count && !task_failed(task); i++)
        report(&sweep, &sweep.scores[i], programs, profile);
    discard(&sweep);
}

static void run(struct task *task) {
    const double started = now();
    struct sweep_programs programs = sweep_programs_build(task);
    struct profile profile = {.build = now() - started};
    for (size_t first = 0, end = 0; first < task->cell_count && !task_failed(task); first = end) {
        while (end < task->cell_count &&
               is_same(&programs.cells[first].operation, &programs.cells[end].operation))
            end++;
        sweep_cells(task, &programs, first, end - first, &profile);
    }
    log_profile(task, &profile, now() - started);
    sweep_programs_free(&programs);
}

static const struct job_kind sweep_kind = {.name = "sweep", .run = run, .small_kernels = true};
REGISTER_JOB_KIND(sweep_kind)
