/* The job that runs a case file's kernels in double, and leaves their outputs in the scratch space.
 *
 * With "nudge" in its spec, a seed, every floating input is first moved by about one rounding; with
 * "nudge_builtins", so is the result of each inexact built-in function. Without either, every stage
 * runs again to see that the oracle has one answer; with "repeats" that many times more, and for all
 * outputs. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/distance.h"
#include "harness/check/plan.h"
#include "harness/check/test_launch.h"
#include "harness/check/validate.h"
#include "harness/inputs/random.h"

#define ORACLE_VARIES "its results change from run to run beyond rounding, as in a race between work-items"

/* A kernel in double, or why it does not build. */
struct oracle_build {
    const char *kernel; /* the promoted one; "" for the program as it is, with its reference kernels */
    struct ocl_program *built;
    char *failure;
};

struct oracle_stage {
    char *failure; /* its own or an earlier stage's; NULL if it has outputs */
    bool varies;
};

struct oracle_run {
    struct chain chain;
    struct chain *echoes; /* the same again, each with its own carried buffers */
    size_t echo_count;
    uint64_t nudge;
    struct oracle_build *builds;
    size_t build_count;
    struct oracle_stage *stages; /* by test */
};

static char *oracle_text(const struct oracle_run *run, const char *kernel, struct error *error) {
    const struct program *program = &run->chain.program;
    if (!*kernel)
        return format("#pragma OPENCL FP_CONTRACT OFF\n#line 1\n%s", program->text);
    const int precision = (int)get_integer(run->chain.task->spec, "nudge_builtins");
    struct edits edits =
        precision ? nudged_builtins(&program->tree, precision, run->nudge) : (struct edits){0};
    return program_promote(program, kernel, &edits, error).text;
}

/* A promoted kernel is preprocessed, so of the options it needs only the language's version. */
static char *oracle_options(const struct oracle_run *run, const char *kernel) {
    const struct task *task = run->chain.task;
    char *all = program_build_options(&run->chain.program, &task->device, task->cells[0].flags);
    char *strict = without_licences(all);
    const char *kept = !*kernel ? strict : strstr(strict, "-cl-std=") ? strstr(strict, "-cl-std=") : "";
    char *options = format("-cl-opt-disable %.*s", (int)strcspn(kept, *kernel ? " " : ""), kept);
    free(strict);
    free(all);
    return options;
}

static struct oracle_build build_anew(const struct oracle_run *run, const char *kernel) {
    struct error error;
    char *text = oracle_text(run, kernel, &error), *options = oracle_options(run, kernel), *log = NULL;
    struct oracle_build build = {kernel, text ? ocl_build(run->chain.task->ocl, text, options, &log) : NULL,
                                 NULL};
    const char *first = log ? strcasestr(log, "error") : NULL;
    while (first && first > log && first[-1] != '\n')
        first--;
    first = first ? first : log;
    if (log)
        fail(&error,
             "it does not build in double (%.*s); give a reference_kernel, or expected values in a file",
             (int)smaller(strcspn(first, "\n"), 600), first);
    build.failure = build.built ? NULL : duplicate(error.text);
    free(log);
    free(options);
    free(text);
    return build;
}

static struct oracle_build build_once(struct oracle_run *run, const struct case_test *test) {
    const char *kernel = test->launch.reference_kernel ? "" : test->launch.kernel;
    for (size_t i = 0; i < run->build_count; i++)
        if (strcmp(run->builds[i].kernel, kernel) == 0)
            return run->builds[i];
    const struct oracle_build build = build_anew(run, kernel);
    APPEND(run->builds, run->build_count, build);
    return build;
}

/* By a half to one unit roundoff of the header's type, up or down; for double, by whole ulps. Whole numbers
 * that are passed by value are mostly counts, and stay. */
static void nudge_inputs(const struct case_test *test, struct array *inputs, uint64_t seed) {
    for (size_t a = 0; a < test->argument_count; a++) {
        const struct argument *argument = &test->arguments[a];
        const enum type type = argument->in.shape.type;
        double *values = inputs[a].type == F64 ? inputs[a].values : NULL;
        const double unit = ldexp(type == F64 ? 2 : 1, -type_info[type].precision);
        const uint64_t key = random_at(seed, a).key;
        for (size_t i = 0; values && i < inputs[a].count; i++) {
            struct random random = random_at(key, i);
            double size = unit * random_uniform(&random, 0.5, 1);
            if (isfinite(values[i]) && (argument->kind != ARGUMENT_VALUE || values[i] != floor(values[i])))
                values[i] += values[i] * (random_below(&random, 2) ? size : -size);
        }
    }
}

/* The order of a sum moves a result in double by far less than one rounding in float. */
static bool is_alike(struct array a, struct array b, struct tolerance tolerance) {
    if (memcmp(a.values, b.values, a.count * (size_t)type_info[a.type].size) == 0)
        return true;
    const struct distance distance =
        distance_between(a, &(struct expectation){.want = b, .tolerance = tolerance});
    const double unit = ldexp(1, -type_info[F32].precision);
    return distance.failures == 0 || (type_info[a.type].is_float && distance.unlike == 0 &&
                                      (a.type != F64 || distance.normwise <= unit));
}

/* Only the outputs that will be compared count: a buffer on the way may well be filled in any order. */
static bool outputs_are_alike(const struct chain *chain, size_t place, const struct launch_results *first,
                              const struct launch_results *again) {
    const bool all = get_integer(chain->task->spec, "repeats") > 0;
    for (size_t a = 0; a < again->count; a++) {
        const struct contents *out = &chain->program.file.tests[place].arguments[a].out;
        if ((out->fill == FILL_ORACLE || (all && out->fill != FILL_ABSENT)) &&
            !is_alike(again->arrays[a], first->arrays[a], out->tolerance))
            return false;
    }
    return true;
}

/* From the earlier stages of the run's chain, or of an echo. Free the outcome either way. */
static bool launch_stage(struct oracle_run *run, struct chain *chain, size_t place,
                         struct launch_outcome *outcome, struct error *error) {
    const struct case_test *test = &chain->program.file.tests[place];
    const char *kernel = test->launch.reference_kernel ? test->launch.reference_kernel : test->launch.kernel;
    const struct oracle_build build = build_once(run, test);
    struct test_launch launch = {0};
    *outcome = (struct launch_outcome){0};
    const bool ok = (build.built || fail(error, "%s", build.failure)) &&
                    chain_describe(chain, place, build.built, kernel, true, &launch, error);
    if (ok && run->nudge)
        nudge_inputs(test, launch.inputs, random_at(run->nudge, place).key);
    if (ok)
        *outcome = launch_examine(chain->task, &launch.description, ONE_POISON(POISON_NAN));
    test_launch_free(&launch);
    return ok && !task_failed(chain->task) &&
           (!outcome->fault.words || fail(error, "%s", outcome->fault.words));
}

static bool keep_outputs(const struct chain *chain, size_t place, const struct launch_results *results,
                         struct error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < results->count; i++) {
        const struct array result = results->arrays[i];
        if (chain->program.file.tests[place].arguments[i].out.fill == FILL_ABSENT)
            continue;
        struct array wide = result.type == oracle_type(result.type) ? result : array_converted(result, F64);
        ok = output_keep(get_string(chain->task->spec, "keep"), place, i, wide, error);
        if (wide.values != result.values)
            free(wide.values);
    }
    return ok;
}

static bool run_stage(struct oracle_run *run, size_t place, struct error *error) {
    const struct case_file *file = &run->chain.program.file;
    for (size_t line = 0; line < 2 * file->tests[place].argument_count; line++)
        if (run->stages[stage_before(file, place, line)].failure)
            return fail(error, "%s", run->stages[stage_before(file, place, line)].failure);
    if (!validate_oracle(&run->chain.program, &file->tests[place], error))
        return false;
    struct launch_outcome first, again;
    bool ok = launch_stage(run, &run->chain, place, &first, error), *varies = &run->stages[place].varies;
    for (size_t e = 0; ok && e < run->echo_count; e++) {
        ok = launch_stage(run, &run->echoes[e], place, &again, error);
        *varies |= ok && !outputs_are_alike(&run->chain, place, &first.first, &again.first);
        chain_hand_on(&run->echoes[e], place, &again.first);
        launch_outcome_free(&again);
    }
    ok = ok && (*varies || keep_outputs(&run->chain, place, &first.first, error));
    chain_hand_on(&run->chain, place, &first.first);
    launch_outcome_free(&first);
    return ok;
}

static bool save_outputs(const struct chain *chain, size_t cell, struct error *error) {
    const struct task *task = chain->task;
    const size_t place = chain_place(chain, cell);
    const struct case_test *test = &chain->program.file.tests[place];
    const char *directory = get_string(task->spec, "save"), *whose = get_string(task->spec, "whose");
    bool ok = true;
    for (size_t i = 0; ok && *directory && i < test->argument_count; i++) {
        const struct shape shape = test->arguments[i].out.shape;
        struct array array;
        if (test->arguments[i].out.fill != FILL_ORACLE)
            continue;
        ok = output_fetch(get_string(task->spec, "keep"), place, i, oracle_type(shape.type),
                          shape_values(shape), &array, error);
        char *path =
            ok ? output_save(directory, &task->cells[cell], i, whose, array, shape.width, error) : NULL;
        ok = path != NULL;
        free(path);
        free(array.values);
    }
    return ok;
}

static void run_cell(struct oracle_run *run, size_t cell, bool *taken) {
    struct task *task = run->chain.task;
    const size_t place = chain_place(&run->chain, cell);
    struct error error = {""};
    size_t count, *stages = stages_missing(&run->chain.program.file, place, taken, &count);
    task_blame(task, cell);
    for (size_t s = 0; s < count && !task_failed(task); s++)
        run->stages[stages[s]].failure = run_stage(run, stages[s], &error) ? NULL : duplicate(error.text);
    const char *failure = run->stages[place].varies ? ORACLE_VARIES : run->stages[place].failure;
    failure = failure || save_outputs(&run->chain, cell, &error) ? failure : error.text;
    struct record record = record_of_verdict(failure ? VERDICT_ERROR : VERDICT_PASS, failure);
    record.failure_kind = run->stages[place].varies ? FAILURE_ORACLE_VARIES : FAILURE_OTHER;
    task_record(task, cell, &record);
    free(stages);
}

static void run_oracle(struct task *task) {
    struct oracle_run run = {.nudge = (uint64_t)get_integer(task->spec, "nudge")};
    const bool opened = chain_open(&run.chain, task);
    const size_t count = run.chain.program.file.test_count;
    bool *taken = allocate(count, sizeof *taken);
    run.stages = allocate(count, sizeof *run.stages);
    for (int64_t i = 0; !run.nudge && i <= get_integer(task->spec, "repeats"); i++) {
        struct chain echo = run.chain;
        echo.carried = allocate(count, sizeof(struct array *));
        APPEND(run.echoes, run.echo_count, echo);
    }
    for (size_t cell = 0; opened && cell < task->cell_count && !task_failed(task); cell++)
        if (*get_string(task->spec, "obstacle"))
            task_verdict(task, cell, VERDICT_ERROR, get_string(task->spec, "obstacle"));
        else
            run_cell(&run, cell, taken);
    for (size_t i = 0; i < run.build_count; i++) {
        ocl_program_free(run.builds[i].built);
        free(run.builds[i].failure);
    }
    for (size_t t = 0; t < count; t++)
        free(run.stages[t].failure);
    for (size_t e = 0; e < run.echo_count; e++)
        chain_drop_carried(&run.echoes[e]);
    free(run.echoes);
    free(run.stages);
    free(run.builds);
    free(taken);
    chain_close(&run.chain);
}

static const struct job_kind oracle_job = {.name = ORACLE_JOB, .run = run_oracle};
REGISTER_JOB_KIND(oracle_job)
