/* The worker's side of a search of the dials: its builds, its launches, and the measure of their errors. */
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/distance.h"
#include "harness/check/oracle_stage.h"
#include "harness/check/validate.h"
#include "harness/explain/dial_search.h"
#include "harness/explain/instrumented.h"
#include "harness/process/system.h"

enum { SEARCH_SECONDS = 30 }; /* for each test */

struct dial_run {
    struct chain chain;
    struct dial_search search;
    struct strings kernels;
    struct ocl_program **builds; /* by kernel; NULL until it is needed */
    /* Of the test at hand. */
    size_t place;
    double deadline;
    struct launch_outcome baseline;
    struct error error; /* "" while all goes well */
};

static struct ocl_program *build_of(struct dial_run *run, const char *kernel) {
    size_t k = 0;
    while (strcmp(run->kernels.items[k], kernel) != 0)
        k++;
    if (run->builds[k])
        return run->builds[k];
    struct edits edits = dial_edits(run->search.tree, &run->search.dials);
    char *promoted = program_promote(&run->chain.program, kernel, &edits, &run->error).text;
    char *functions = dial_functions(&run->search.dials),
         *options = language_option(&run->chain.program, &run->chain.task->device, "");
    char *text = promoted ? format("%s%s", functions, promoted) : NULL;
    run->builds[k] = text ? build_instrumented(run->chain.task, text, options, &run->error) : NULL;
    free(text);
    free(options);
    free(functions);
    free(promoted);
    return run->builds[k];
}

/* The test with its earlier stages. Free the outcome either way. */
static bool launch_under(struct dial_run *run, const double *settings, struct launch_outcome *outcome) {
    const struct case_file *file = &run->chain.program.file;
    const struct launch_argument table = {.use = USE_READ_ONLY,
                                          .name = "the dials",
                                          .type = F64,
                                          .count = run->search.dials.count + 1,
                                          .values = settings};
    bool *needed = stages_of(file, run->place), ok = !*run->error.text;
    *outcome = (struct launch_outcome){0};
    chain_drop_carried(&run->chain);
    run->chain = chain_anew(&run->chain);
    for (size_t t = 0; ok && t <= run->place; t++) {
        if (!needed[t])
            continue;
        launch_outcome_free(outcome);
        struct ocl_program *built = build_of(run, file->tests[t].launch.kernel);
        ok = built && launch_with_table(&run->chain, t, built, true, table, outcome, NULL, &run->error);
        if (ok && t < run->place)
            chain_hand_on(&run->chain, t, &outcome->first);
    }
    free(needed);
    return ok && outcome->first.arrays;
}

static bool has_limit(const struct contents *out) {
    return out->fill != FILL_ABSENT &&
           (out->tolerance.kind != TOLERANCE_NONE || !type_info[out->shape.type].is_float);
}

/* The error that the tolerance allows a value, or without one a rounding of a typical value. */
static double allowed_error(const struct contents *out, double size, double typical) {
    const double amount = (double)out->tolerance.amount,
                 unit = ldexp(2, -type_info[out->shape.type].precision);
    const enum tolerance_kind kind = out->tolerance.kind;
    if (!type_info[out->shape.type].is_float)
        return 1;
    size = size > 0 ? size : typical;
    return amount == 0                  ? unit * typical
           : kind == TOLERANCE_ABSOLUTE ? amount
           : kind == TOLERANCE_ULP      ? amount * unit * size
           : kind == TOLERANCE_RELATIVE ? amount * size
                                        : amount * typical;
}

struct error_sums {
    double error, last_rounding; /* of squares */
};

static void add_errors(struct error_sums *sums, const struct contents *out, struct array got,
                       struct array want, int most_bits) {
    const struct type_info *info = &type_info[out->shape.type];
    const double typical = fmax((double)root_mean_square(want), FLT_MIN);
    const double unit =
        info->is_float ? ldexp(1, -(info->precision < most_bits ? info->precision : most_bits)) : 0;
    for (size_t i = 0; i < got.count; i++) {
        const double value = (double)array_value(got, i), wanted = (double)array_value(want, i);
        const double size = isfinite(wanted) ? fabs(wanted) : 0, allowed = allowed_error(out, size, typical);
        const double error = value == wanted || (isnan(value) && isnan(wanted)) ? 0
                             : !isfinite(value) || !isfinite(wanted)            ? NOT_FINITE_ERROR
                             : info->is_float ? fmin(fabs(value - wanted) / allowed, NOT_FINITE_ERROR / 1e6)
                                              : 1;
        sums->error += error * error;
        sums->last_rounding += (unit * size / allowed) * (unit * size / allowed);
    }
}

static bool meets_tolerance(const struct contents *out, struct array got, struct array want) {
    struct array rounded = array_converted(got, type_info[got.type].is_float ? out->shape.type : got.type);
    const struct expectation expectation = {.want = want, .from_oracle = true, .tolerance = out->tolerance};
    const bool meets = distance_between(rounded, &expectation).failures == 0;
    free(rounded.values);
    return meets;
}

/* Where some outputs have a tolerance, the others do not count. */
static struct dial_trial compare_with_baseline(struct dial_run *run, const struct launch_results *results) {
    const struct case_test *test = &run->chain.program.file.tests[run->place];
    struct error_sums sums = {0};
    bool is_within = true;
    for (size_t a = 0; a < test->argument_count; a++) {
        const struct contents *out = &test->arguments[a].out;
        const struct array got = results->arrays[a], want = run->baseline.first.arrays[a];
        if (out->fill == FILL_ABSENT || (run->search.has_tolerance && !has_limit(out)))
            continue;
        add_errors(&sums, out, got, want,
                   run->search.dials.items->type == F64 ? run->search.dials.items->precision : 24);
        is_within = is_within && meets_tolerance(out, got, want);
    }
    run->search.last_rounding = sqrt(sums.last_rounding);
    return (struct dial_trial){sqrt(sums.error), is_within};
}

static struct dial_trial make_trial(void *context, const double *settings, bool as_baseline) {
    struct dial_run *run = context;
    struct launch_outcome outcome;
    struct dial_trial trial = {0};
    const bool ok = launch_under(run, settings, &outcome);
    if (ok && !as_baseline)
        trial = compare_with_baseline(run, &outcome.first);
    launch_outcome_free(as_baseline ? &run->baseline : &outcome);
    if (as_baseline)
        run->baseline = outcome;
    if (!ok && !*run->error.text)
        fail(&run->error, "a launch failed");
    run->search.is_out_of_time |= !ok || now() > run->deadline;
    return trial;
}

static void run_cell(struct dial_run *run, size_t cell) {
    struct task *task = run->chain.task;
    struct dial_search *search = &run->search;
    run->place = chain_place(&run->chain, cell);
    const struct case_test *test = &run->chain.program.file.tests[run->place];
    struct record record = record_of_verdict(VERDICT_PASS, NULL);
    *run->error.text = '\0';
    search->is_out_of_time = search->has_tolerance = false;
    for (size_t a = 0; a < test->argument_count; a++)
        search->has_tolerance |= has_limit(&test->arguments[a].out);
    task_blame(task, cell);
    if (search->dials.count) {
        run->deadline = now() + SEARCH_SECONDS;
        dial_search_run(search, (enum dial_goal)get_integer(task->spec, "goal"), &record);
    }
    if (*run->error.text) {
        record_free(&record);
        record = record_of_verdict(VERDICT_ERROR, run->error.text);
    } else if (search->is_out_of_time) {
        record.note =
            format("The search for lines was cut off after %d s. A smaller launch would let it finish.",
                   SEARCH_SECONDS);
    }
    launch_outcome_free(&run->baseline);
    task_record(task, cell, &record);
}

static void run_dials(struct task *task) {
    struct dial_run run = {0};
    const bool opened = chain_open(&run.chain, task);
    struct case_file *file = &run.chain.program.file;
    for (size_t t = 0; opened && t < file->test_count; t++) { /* it is the kernel itself that is widened */
        free(file->tests[t].launch.reference_kernel);
        file->tests[t].launch.reference_kernel = NULL;
    }
    for (size_t cell = 0; opened && cell < task->cell_count; cell++)
        add_kernels_of(file, chain_place(&run.chain, cell), &run.kernels);
    const struct tree *tree = &run.chain.program.tree;
    run.search = (struct dial_search){tree, dials_of(tree, &run.kernels), make_trial, .context = &run};
    run.builds = allocate(run.kernels.count, sizeof(struct ocl_program *));
    for (size_t cell = 0; opened && cell < task->cell_count && !task_failed(task); cell++)
        run_cell(&run, cell);
    for (size_t k = 0; k < run.kernels.count; k++)
        ocl_program_free(run.builds[k]);
    free(run.builds);
    free(run.search.dials.items);
    strings_free(&run.kernels);
    chain_close(&run.chain);
}

static const struct job_kind dial_job = {.name = DIAL_JOB, .run = run_dials};
REGISTER_JOB_KIND(dial_job)
