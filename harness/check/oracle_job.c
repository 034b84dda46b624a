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
#include "harness/check/chain.h"
#include "harness/check/distance.h"
#include "harness/check/plan.h"
#include "harness/inputs/random.h"
#include "harness/source/promote.h"

struct oracle_run {
    struct chain chain;
    struct chain *echoes; /* the same again, each with its own carried buffers */
    size_t echo_count;
    uint64_t nudge;
    struct ocl_program *built;
    char *built_for; /* the promoted kernel's name; "" for the program as it is */
};

static struct ocl_program *build_twin(struct oracle_run *run, char **log) {
    const struct program *program = &run->chain.program;
    struct task *task = run->chain.task;
    char *text = format("#pragma OPENCL FP_CONTRACT OFF\n#line 1\n%s", program->text);
    char *flags = format("%s -cl-opt-disable", task->cells[0].flags);
    char *options = program_build_options(program, &task->device, flags);
    char *strict = without_licences(options);
    struct ocl_program *built = ocl_build(task->ocl, text, strict, log);
    free(strict);
    free(options);
    free(flags);
    free(text);
    return built;
}

static struct ocl_program *build_promoted(struct oracle_run *run, const char *kernel, char **log) {
    struct task *task = run->chain.task;
    struct source source = run->chain.program.source;
    char *options = program_build_options(&run->chain.program, &task->device, task->cells[0].flags);
    source.options = options;
    struct promotion promotion;
    struct error error;
    struct ocl_program *built = NULL;
    if (promote(&source, kernel, &promotion, &error)) {
        int precision = (int)get_integer(task->spec, "nudge_builtins");
        char *text = precision ? with_nudged_builtins(promotion.text, precision, run->nudge) : NULL;
        built = ocl_build(task->ocl, text ? text : promotion.text, promotion.options, log);
        free(text);
        promotion_free(&promotion);
    } else {
        *log = duplicate(error.text);
    }
    free(options);
    return built;
}

static bool build(struct oracle_run *run, const struct launch *launch, struct error *error) {
    const char *key = launch->reference_kernel ? "" : launch->kernel;
    if (run->built && strcmp(run->built_for, key) == 0)
        return true;
    ocl_program_free(run->built);
    free(run->built_for);
    run->built_for = duplicate(key);
    char *log = NULL;
    run->built = *key ? build_promoted(run, key, &log) : build_twin(run, &log);
    const char *first = strcasestr(log, "error");
    while (first && first > log && first[-1] != '\n')
        first--;
    first = first ? first : log;
    if (!run->built)
        fail(error,
             "it does not build in double (%.*s); give a reference_kernel, or expected values in a file",
             (int)smaller(strcspn(first, "\n"), 600), first);
    free(log);
    return run->built != NULL;
}

/* By a half to one unit roundoff of the header's type, up or down; for double, by whole ulps. Whole numbers
 * that are passed by value are mostly counts, and stay. */
static void nudge_inputs(struct rig *rig, uint64_t seed) {
    for (size_t a = 0; a < rig->test->argument_count; a++) {
        const struct slot *slot = &rig->slots[a];
        const enum type type = slot->argument->in.shape.type;
        double *values = slot->input.type == F64 ? slot->input.values : NULL;
        const double unit = ldexp(type == F64 ? 2 : 1, -type_info[type].precision);
        const uint64_t key = random_at(seed, a).key;
        for (size_t i = 0; values && i < slot->input.count; i++) {
            struct random random = random_at(key, i);
            double size = unit * random_uniform(&random, 0.5, 1);
            if (isfinite(values[i]) &&
                (slot->argument->kind != ARGUMENT_VALUE || values[i] != floor(values[i])))
                values[i] += values[i] * (random_below(&random, 2) ? size : -size);
        }
    }
}

static bool is_sound(const struct rig *rig, const struct trial *trial, struct error *error) {
    if (trial->overrun != NO_ARGUMENT)
        return fail(error, "it writes outside argument %zu", trial->overrun);
    for (size_t a = 0; a < trial->count; a++) {
        const struct array result = trial->results[a];
        if (result.type != F64 || !slot_starts_poisoned(&rig->slots[a]))
            continue;
        for (size_t i = 0; i < result.count; i++)
            if (load_bits(F64, result.values, i) == poison_bits(F64, POISON_NAN))
                return fail(error, "it leaves value %zu of argument %zu unset", i, a);
    }
    return true;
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
static bool outputs_are_alike(const struct rig *rig, const struct trial *first, const struct trial *again) {
    const bool all = get_integer(rig->task->spec, "repeats") > 0;
    for (size_t a = 0; a < again->count; a++) {
        const struct contents *out = &rig->test->arguments[a].out;
        if ((out->fill == FILL_ORACLE || (all && out->fill != FILL_ABSENT)) &&
            !is_alike(again->results[a], first->results[a], out->tolerance))
            return false;
    }
    return true;
}

/* Runs a stage in each echo, from that echo's earlier stages. `first` is NULL where nothing is compared. */
static bool run_echoes(struct oracle_run *run, size_t place, const char *kernel, const struct trial *first,
                       struct error *error) {
    bool ok = true;
    for (size_t e = 0; ok && e < run->echo_count; e++) {
        struct chain *echo = &run->echoes[e];
        struct rig rig = {0};
        if (echo->carried[place]) /* before another echo differed */
            continue;
        ok = chain_rig(echo, place, run->built, kernel, true, &rig, error);
        if (ok) {
            struct trial again = rig_launch(&rig, ALL_POISONED(POISON_NAN));
            ok = !task_failed(rig.task) &&
                 (!first || outputs_are_alike(&rig, first, &again) || fail(error, ORACLE_VARIES));
            if (ok)
                chain_carry(echo, place, &again);
            trial_free(&again);
        }
        rig_free(&rig);
    }
    return ok;
}

static bool keep_outputs(const struct chain *chain, size_t place, const struct trial *trial,
                         struct error *error) {
    bool ok = true;
    for (size_t i = 0; ok && i < trial->count; i++) {
        const struct array result = trial->results[i];
        if (chain->program.file.tests[place].arguments[i].out.fill == FILL_ABSENT)
            continue;
        struct array wide = result.type == oracle_type(result.type) ? result : array_converted(result, F64);
        ok = output_keep(get_string(chain->task->spec, "keep"), place, i, wide, error);
        if (wide.values != result.values)
            free(wide.values);
    }
    return ok;
}

static bool run_stage(struct oracle_run *run, size_t place, bool is_last, struct error *error) {
    const struct launch *launch = &run->chain.program.file.tests[place].launch;
    const char *kernel = launch->reference_kernel ? launch->reference_kernel : launch->kernel;
    struct rig rig = {0};
    bool ok =
        build(run, launch, error) && chain_rig(&run->chain, place, run->built, kernel, true, &rig, error);
    if (ok) {
        if (run->nudge)
            nudge_inputs(&rig, random_at(run->nudge, place).key);
        struct trial trial = rig_launch(&rig, ALL_POISONED(POISON_NAN));
        ok = !task_failed(rig.task) && is_sound(&rig, &trial, error);
        rig_free(&rig); /* to make room for an echo's */
        ok = ok && run_echoes(run, place, kernel, is_last ? &trial : NULL, error) &&
             keep_outputs(&run->chain, place, &trial, error);
        if (ok)
            chain_carry(&run->chain, place, &trial);
        trial_free(&trial);
    }
    rig_free(&rig);
    return ok;
}

static bool save_outputs(const struct chain *chain, size_t cell, struct error *error) {
    const struct task *task = chain->task;
    const size_t place = chain_place(chain, cell);
    const struct case_test *test = &chain->program.file.tests[place];
    const char *directory = get_string(task->spec, "save"), *flags = task->cells[cell].flags;
    char *whose = format("oracle%s%s", *flags ? " " : "", flags);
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
    free(whose);
    return ok;
}

static void run_oracle(struct task *task) {
    struct oracle_run run = {.nudge = (uint64_t)get_integer(task->spec, "nudge")};
    bool opened = chain_open(&run.chain, task);
    for (int64_t i = 0; !run.nudge && i <= get_integer(task->spec, "repeats"); i++) {
        struct chain echo = run.chain;
        echo.carried = allocate(echo.program.file.test_count, sizeof(struct array *));
        APPEND(run.echoes, run.echo_count, echo);
    }
    for (size_t cell = 0; opened && cell < task->cell_count && !task_failed(task); cell++) {
        const size_t place = chain_place(&run.chain, cell);
        bool *stages = stages_of(&run.chain.program.file, place), ok = true;
        struct error error = {""};
        task_blame(task, cell);
        for (size_t t = 0; ok && t <= place; t++)
            if (stages[t] && !run.chain.carried[t])
                ok = run_stage(&run, t, t == place, &error);
        ok = ok && save_outputs(&run.chain, cell, &error);
        task_report(task, cell, ok ? VERDICT_PASS : VERDICT_ERROR, ok ? NULL : error.text, NULL);
        free(stages);
    }
    ocl_program_free(run.built);
    free(run.built_for);
    for (size_t e = 0; e < run.echo_count; e++)
        chain_drop_carried(&run.echoes[e]);
    free(run.echoes);
    chain_close(&run.chain);
}

static const struct job_kind oracle_job = {.name = ORACLE_JOB, .run = run_oracle};
REGISTER_JOB_KIND(oracle_job)
