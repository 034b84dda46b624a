/* The job that finds how far rounding can move each value of a test's outputs: the most that any trial of
 * noise.h differs from the exact one. It leaves that in the scratch space as doubles, in place of the
 * outputs.
 *
 * Its spec has "kernel_ns", the time of the slowest oracle among its tests. */
#include <math.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/distance.h"
#include "harness/check/oracle_stage.h"
#include "harness/check/plan.h"
#include "harness/process/protocol.h"

enum {
    QUICK_NS = 10000000, /* a trial of such a kernel that takes seconds has been sent into an endless loop */
    SLOW_NS = 500000000, /* such a kernel gets few trials */
    MANY_VALUES = 1 << 22, /* and so does one with a larger buffer */
};

struct reach_run {
    struct chain chain;
    struct oracle_builds builds;
    enum trial trials[TRIAL_COUNT]; /* the first is the exact one */
    struct chain chains[TRIAL_COUNT];
    size_t count;
};

static void widen_reach(double *reach, struct array exact, struct array moved) {
    for (size_t i = 0; i < exact.count; i++) {
        const real a = array_value(exact, i), b = array_value(moved, i);
        if (a != b && !(isnan(a) && isnan(b)))
            reach[i] = fmax(reach[i], isfinite(a) && isfinite(b) ? (double)fabsl(a - b) : INFINITY);
    }
}

/* Few trials may leave a value in place by luck: so each is allowed what is typical of its buffer. */
static bool keep_reach(const struct reach_run *run, size_t place, size_t index, struct array reach,
                       struct error *error) {
    const double least = run->count < TRIAL_COUNT ? (double)root_mean_square(reach) : 0;
    double *values = reach.values;
    for (size_t i = 0; i < reach.count; i++)
        values[i] = fmax(values[i], least);
    return output_keep(get_string(run->chain.task->spec, "keep"), place, index, reach, error);
}

/* A trial may send an index into a guard zone. Its other results still count. */
static bool run_stage(struct reach_run *run, size_t place, struct error *error) {
    const struct case_test *test = &run->chain.program.file.tests[place];
    if (samples_inexactly(&run->chain.program, test))
        return fail(error, "OpenCL sets no precision for a linear filter or normalized coordinates");
    struct array *reaches = allocate(test->argument_count, sizeof *reaches);
    struct launch_outcome exact, moved;
    bool ok = oracle_launch(&run->builds, &run->chains[0], place, TRIAL_EXACT, &exact, error);
    for (size_t a = 0; ok && a < test->argument_count; a++)
        if (test->arguments[a].out.fill != FILL_ABSENT)
            reaches[a] = (struct array){F64, exact.first.arrays[a].count,
                                        allocate(exact.first.arrays[a].count, sizeof(double))};
    for (size_t t = 1; ok && t < run->count; t++) {
        ok = oracle_launch(&run->builds, &run->chains[t], place, run->trials[t], &moved, error);
        for (size_t a = 0; ok && a < test->argument_count; a++)
            if (reaches[a].values)
                widen_reach(reaches[a].values, exact.first.arrays[a], moved.first.arrays[a]);
        if (ok)
            chain_hand_on(&run->chains[t], place, &moved.first);
        launch_outcome_free(&moved);
    }
    for (size_t a = 0; a < test->argument_count; a++) {
        ok = ok && (!reaches[a].values || keep_reach(run, place, a, reaches[a], error));
        free(reaches[a].values);
    }
    if (ok)
        chain_hand_on(&run->chains[0], place, &exact.first);
    launch_outcome_free(&exact);
    free(reaches);
    return ok;
}

static void choose_trials(struct reach_run *run) {
    const struct case_file *file = &run->chain.program.file;
    bool few = get_integer(run->chain.task->spec, "kernel_ns") > SLOW_NS;
    for (const struct case_test *test = file->tests; test < file->tests + file->test_count; test++)
        for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
            few |= argument_has_memory(a) && shape_values(argument_result(a)->shape) > MANY_VALUES;
    for (enum trial trial = 0; trial < TRIAL_COUNT; trial++) {
        if (few && (trial == TRIAL_NEAREST || trial > TRIAL_PAIRS + 1))
            continue;
        run->trials[run->count] = trial;
        run->chains[run->count++] = chain_anew(&run->chain);
    }
}

static void run_reach(struct task *task) {
    struct reach_run run = {.builds = {&run.chain, .noisy = true}};
    const bool opened = chain_open(&run.chain, task);
    const struct case_file *file = &run.chain.program.file;
    bool *taken = allocate(file->test_count, sizeof *taken);
    char **failures = allocate(file->test_count, sizeof *failures);
    task->status->small = get_integer(task->spec, "kernel_ns") < QUICK_NS && !task->device.simulated;
    choose_trials(&run);
    for (size_t cell = 0; opened && cell < task->cell_count && !task_failed(task); cell++) {
        const size_t place = chain_place(&run.chain, cell);
        size_t count, *stages = stages_missing(file, place, taken, &count);
        struct error error = {""};
        task_blame(task, cell);
        for (size_t s = 0; s < count; s++)
            failures[stages[s]] = run_stage(&run, stages[s], &error) ? NULL : duplicate(error.text);
        task_verdict(task, cell, failures[place] ? VERDICT_ERROR : VERDICT_PASS, failures[place]);
        free(stages);
    }
    for (size_t t = 0; t < file->test_count; t++)
        free(failures[t]);
    for (size_t t = 0; t < run.count; t++)
        chain_drop_carried(&run.chains[t]);
    oracle_builds_free(&run.builds);
    free(failures);
    free(taken);
    chain_close(&run.chain);
}

static const struct job_kind reach_job = {.name = REACH_JOB, .run = run_reach};
REGISTER_JOB_KIND(reach_job)
