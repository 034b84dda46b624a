/* The job that runs a case file's kernels in double, and leaves their outputs in the scratch space. A kernel
 * that cannot be had in double runs as it is written, and its record's note says why.
 *
 * With "nudge" in its spec, a seed, every floating input is first moved by about one rounding. Without it,
 * every stage runs again to see that the oracle has one answer; with "repeats" that many times more, and for
 * all outputs. With "rivals", which lists for each test the directories of other oracles' outputs, it runs
 * once, and a record's `argument` is the place of the first of those that agrees. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/distance.h"
#include "harness/check/oracle_stage.h"
#include "harness/check/plan.h"

#define ORACLE_VARIES "its results change from run to run beyond rounding, as in a race between work-items"

struct oracle_stage {
    char *failure;        /* its own or an earlier stage's; NULL if it has outputs */
    const char *obstacle; /* why it or an earlier stage is not in double; else NULL */
    bool varies;
    uint64_t kernel_ns; /* of the slowest of them */
};

struct oracle_run {
    struct chain chain;
    struct oracle_builds builds;
    struct chain *echoes; /* the same again, each with its own carried buffers */
    size_t echo_count;
    struct oracle_stage *stages; /* by test */
};

/* Whether two runs differ only as the order of a sum or another library makes them. In double that is far
 * less than one rounding in float. */
static bool is_alike(struct array a, struct array b, const struct contents *out, bool in_double) {
    if (memcmp(a.values, b.values, a.count * (size_t)type_info[a.type].size) == 0)
        return true;
    const struct expectation expectation = {
        .want = b, .tolerance = out->tolerance, .layout = out->shape.layout};
    if (distance_between(a, &expectation).failures == 0)
        return true;
    const real unit = in_double ? 0x1p-24L : out->shape.type == F16 ? 0x1p-7L : 0x1p-12L;
    const real least = root_mean_square(b) * (in_double ? 0x1p-40L : unit);
    for (size_t i = 0; i < a.count; i++) {
        const real x = array_value(a, i), y = array_value(b, i);
        const real room = type_info[shape_type_at(out->shape, i)].is_float
                              ? unit * fabsl(y) + least
                              : !shape_is_plain(out->shape) && !in_double;
        if (x != y && !(isnan(x) && isnan(y)) && !(isfinite(y) && fabsl(x - y) <= room))
            return false;
    }
    return true;
}

/* Whether the values have more digits than a float, as they do unless their memory keeps its layout. */
static bool is_in_double(const struct oracle_run *run, size_t place, struct array array) {
    bool finer = false;
    for (size_t i = 0; !finer && array.type == F64 && !run->stages[place].obstacle && i < array.count; i++)
        finer = isfinite(array_value(array, i)) && array_value(array, i) != (float)array_value(array, i);
    return finer;
}

/* Only the outputs that will be compared count: a buffer on the way may well be filled in any order. */
static bool outputs_are_alike(const struct oracle_run *run, size_t place, const struct launch_results *first,
                              const struct launch_results *again) {
    const bool all = get_integer(run->chain.task->spec, "repeats") > 0;
    for (size_t a = 0; a < again->count; a++) {
        const struct contents *out = &run->chain.program.file.tests[place].arguments[a].out;
        if ((out->fill == FILL_ORACLE || (all && out->fill != FILL_ABSENT)) &&
            !is_alike(again->arrays[a], first->arrays[a], out, is_in_double(run, place, first->arrays[a])))
            return false;
    }
    return true;
}

static bool agrees_with(const struct oracle_run *run, size_t place, const char *directory) {
    const struct case_test *test = &run->chain.program.file.tests[place];
    bool agrees = true;
    for (size_t a = 0; agrees && a < test->argument_count; a++) {
        const struct contents *out = &test->arguments[a].out;
        const enum type type = oracle_type(out->shape.type);
        struct array own = {0}, other = {0};
        struct error ignored;
        agrees = out->fill != FILL_ORACLE ||
                 (output_fetch(get_string(run->chain.task->spec, "keep"), place, a, type,
                               shape_values(out->shape), &own, &ignored) &&
                  output_fetch(directory, place, a, type, own.count, &other, &ignored) &&
                  is_alike(own, other, out, is_in_double(run, place, other)));
        free(own.values);
        free(other.values);
    }
    return agrees;
}

/* Free the outcome either way. */
static bool launch_stage(struct oracle_run *run, struct chain *chain, size_t place,
                         struct launch_outcome *outcome, struct error *error) {
    chain_set_deadline(chain, place);
    return oracle_launch(&run->builds, chain, place, TRIAL_EXACT, outcome, error) &&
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
    struct oracle_stage *stage = &run->stages[place];
    stage->obstacle = oracle_build_for(&run->builds, &file->tests[place]).obstacle;
    for (size_t line = 0; line < 2 * file->tests[place].argument_count; line++) {
        const struct oracle_stage *earlier = &run->stages[stage_before(file, place, line)];
        if (earlier->failure)
            return fail(error, "%s", earlier->failure);
        stage->obstacle = stage->obstacle ? stage->obstacle : earlier->obstacle;
        stage->kernel_ns = larger(stage->kernel_ns, earlier->kernel_ns);
    }
    struct launch_outcome first, again;
    bool ok = launch_stage(run, &run->chain, place, &first, error), *varies = &stage->varies;
    stage->kernel_ns = larger(stage->kernel_ns, first.kernel_ns);
    for (size_t e = 0; ok && e < run->echo_count; e++) {
        ok = launch_stage(run, &run->echoes[e], place, &again, error);
        *varies |= ok && !outputs_are_alike(run, place, &first.first, &again.first);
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
    record.kernel_ns = run->stages[place].kernel_ns;
    if (run->stages[place].obstacle)
        record.note = duplicate(run->stages[place].obstacle);
    const json_t *rivals = json_object_get(json_object_get(task->spec, "rivals"), task->cells[cell].test);
    for (size_t i = 0; !failure && record.argument == NO_INDEX && i < json_array_size(rivals); i++)
        if (agrees_with(run, place, json_string_value(json_array_get(rivals, i))))
            record.argument = (int64_t)i;
    task_record(task, cell, &record);
    free(stages);
}

static void run_oracle(struct task *task) {
    struct oracle_run run = {.builds = {&run.chain, .nudge = (uint64_t)get_integer(task->spec, "nudge")}};
    const bool opened = chain_open(&run.chain, task);
    const size_t count = run.chain.program.file.test_count;
    bool *taken = allocate(count, sizeof *taken);
    run.stages = allocate(count, sizeof *run.stages);
    const bool is_echoed = !run.builds.nudge && !json_object_get(task->spec, "rivals");
    for (int64_t i = 0; is_echoed && i <= get_integer(task->spec, "repeats"); i++)
        APPEND(run.echoes, run.echo_count, chain_anew(&run.chain));
    for (size_t cell = 0; opened && cell < task->cell_count && !task_failed(task); cell++)
        if (*get_string(task->spec, "obstacle"))
            task_verdict(task, cell, VERDICT_ERROR, get_string(task->spec, "obstacle"));
        else
            run_cell(&run, cell, taken);
    oracle_builds_free(&run.builds);
    for (size_t t = 0; t < count; t++)
        free(run.stages[t].failure);
    for (size_t e = 0; e < run.echo_count; e++)
        chain_drop_carried(&run.echoes[e]);
    free(run.echoes);
    free(run.stages);
    free(taken);
    chain_close(&run.chain);
}

static const struct job_kind oracle_job = {.name = ORACLE_JOB, .run = run_oracle};
REGISTER_JOB_KIND(oracle_job)
