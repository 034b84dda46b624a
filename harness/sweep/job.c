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

/* A bit for each kind and class of failure but the sign of a zero, which is not worth a build. */
static uint64_t symptoms_in(const struct error_tally *tally) {
    uint64_t bits = 0;
    for (int kind = FAILURE_ZERO_SIGN + 1; kind <= FAILURE_UNWRITTEN; kind++)
        for (int input = 0; input < CLASS_COUNT; input++)
            bits |= (uint64_t)(tally->symptoms[kind][input].count > 0) << (kind * CLASS_COUNT + input);
    return bits;
}

/* A job under way. */
struct sweep_job {
    struct sweep_programs programs;
    struct profile profile;
    uint64_t seen_alone; /* the symptoms that have shown in kernels of one function */
};

/* A failure may need the packed kernel, and then a rerun must rebuild that. So one that repeats is tried in a
 * kernel of its own, unless its symptoms have shown in one already.
 *
 * A compiler may also get a packed kernel wrong as a whole: it drops a case, or takes another. Then most
 * results are wrong. That is one failure for the program, in the first cell that met it, and the other
 * functions are judged alone. */
static void report(const struct sweep *sweep, const struct cell_score *score, struct sweep_job *job) {
    struct sweep_cell *cell = &job->programs.cells[score->cell->index];
    const bool mostly_wrong = score->tally.failures > score->tally.judged / 2;
    const bool suspect = mostly_wrong || (symptoms_in(&score->tally) & ~job->seen_alone);
    if (!cell->shares_kernel || !suspect || !repeats(sweep, score, cell, &job->profile)) {
        if (!task_failed(sweep->task))
            sweep_report(sweep, score);
        return;
    }
    const double started = now();
    sweep_cell_unpack(sweep->task, &job->programs, cell);
    job->profile.build += now() - started;
    struct sweep alone = swept(sweep->task, cell, 1, &job->profile);
    if (alone.count > 0 && !task_failed(sweep->task)) {
        job->seen_alone |= symptoms_in(&alone.scores->tally);
        cell->right_alone = alone.scores->tally.failures == 0;
        if (!mostly_wrong || (cell->right_alone && !packing_has_failed(&job->programs, cell)))
            sweep_report(sweep, score);
        else
            sweep_report(&alone, alone.scores);
    }
    discard(&alone);
}

static void sweep_cells(struct task *task, struct sweep_job *job, size_t first, size_t count) {
    struct sweep sweep = swept(task, job->programs.cells + first, count, &job->profile);
    for (size_t i = 0; i < sweep.count && !task_failed(task); i++)
        report(&sweep, &sweep.scores[i], job);
    discard(&sweep);
}

static void run(struct task *task) {
    const double started = now();
    struct sweep_job job = {.programs = sweep_programs_build(task)};
    job.profile.build = now() - started;
    for (size_t first = 0, end = 0; first < task->cell_count && !task_failed(task); first = end) {
        while (end < task->cell_count &&
               is_same(&job.programs.cells[first].operation, &job.programs.cells[end].operation))
            end++;
        sweep_cells(task, &job, first, end - first);
    }
    log_profile(task, &job.profile, now() - started);
    sweep_programs_free(&job.programs);
}

static const struct job_kind sweep_kind = {.name = "sweep", .run = run, .small_kernels = true};
REGISTER_JOB_KIND(sweep_kind)
