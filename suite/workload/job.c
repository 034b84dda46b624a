/* The worker's side of a workload: builds its kernels, and runs each variant under each flag set.
 * With {"explain": true} for a spec, it also repeats the runs and compares them with the host models. */
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "suite/workload/workload.h"

enum { EXPLAIN_REPEATS = 4 };

struct build {
    const char *flags;
    struct ocl_program *program; /* NULL if it was rejected */
    char *log;
};

struct workload_job {
    struct task *task;
    const struct workload *workload;
    enum type type;
    bool explain;
    char *source;
    struct build *builds;
    size_t build_count;
};

/* One cell under way. */
struct workload_cell {
    size_t index; /* in the task */
    struct ocl_kernel *kernel;
    size_t group_limit;
    const char *refusal; /* why it is skipped after all; NULL if it is not */
    struct judgement judgement;
};

static char *source_for(const struct workload *workload, enum type type) {
    const struct type_info *info = &type_info[type];
    char *defines =
        format("#define real %s\n#define REAL_BITS %d\n#define REAL_IS_FLOAT %d\n#define TILE %du\n"
               "#define GROUP %du\n#define SHARE %du\n#define STRETCH %du\n",
               info->cl_name, 8 * info->size, info->is_float, TILE, GROUP, SHARE, STRETCH);
    char *common = kernel_source(defines, "workload/common.cl"),
         *file = format("workload/%s.cl", workload->name);
    struct text source = {0};
    text_add(&source, "%s", common);
    add_kernel_file(&source, file);
    free(file);
    free(common);
    free(defines);
    return text_take(&source);
}

/* A kernel that is slow to compile may stand in `#ifdef WITH_name`. */
static char *wanted_source(const struct workload_job *job) {
    struct text source = {0};
    struct strings kernels = {0};
    for (size_t i = 0; i < job->task->cell_count; i++) {
        const char *kernel = workload_variant(job->workload, job->type, job->task->cells[i].variant)->kernel;
        if (strings_add_new(&kernels, kernel))
            text_add(&source, "#define WITH_%s\n", kernel);
    }
    strings_free(&kernels);
    text_add(&source, "%s", job->source);
    return text_take(&source);
}

static struct build build_for(struct workload_job *job, const char *flags) {
    for (size_t i = 0; i < job->build_count; i++)
        if (strcmp(job->builds[i].flags, flags) == 0)
            return job->builds[i];
    struct build build = {.flags = flags};
    char *source = wanted_source(job);
    build.program = task_build(job->task, source, flags, &build.log);
    free(source);
    APPEND(job->builds, job->build_count, build);
    return build;
}

/* NULL if the cell cannot run; it has then been reported. */
static struct ocl_kernel *kernel_for(struct workload_job *job, const struct variant *variant, size_t cell) {
    task_blame(job->task, cell);
    const struct build build = build_for(job, job->task->cells[cell].flags);
    if (!build.program) {
        task_report_build_error(job->task, cell, build.log);
        return NULL;
    }
    return ocl_kernel_new(build.program, variant->kernel);
}

/* Some drivers understate a kernel's largest work-group, so the launch is tried: a driver has to refuse what
 * it cannot run. If that refusal is the failure, this forgets it. */
static bool group_was_refused(struct task *task, const struct workload_cell *cell) {
    const bool refused = cell->group_limit < GROUP && task_failed(task) &&
                         strstr(ocl_failure(task->ocl), "CL_INVALID_WORK_GROUP_SIZE");
    if (refused)
        ocl_forget_failure(task->ocl);
    return refused;
}

static void call_kernels(void *context) {
    struct problem_run *run = context;
    run->workload->launch(run);
}

/* The problems of a cell mostly differ in their values alone. So only the first pays for every poison, and
 * the others take turns at the huge and the low one. */
static struct launch_effort effort_for(const struct problem *problem, bool explain) {
    struct launch_effort effort = EVERY_POISON;
    if (problem->one_poison)
        effort.poison_count = explain ? 2 : 1;
    else if (explain)
        effort.repeats = EXPLAIN_REPEATS;
    else if (problem->number > 0)
        effort = (struct launch_effort){{POISON_NAN, problem->number % 2 ? POISON_HUGE : POISON_LOW},
                                        .poison_count = 2};
    effort.may_vary = problem->order_dependent;
    return effort;
}

/* A later run that may differ from the first must be right too. Only a failure is kept. */
static void judge_later_run(const struct problem_run *run, const struct launch_results *results,
                            struct judgement *judgement) {
    struct judgement alone = judgement_new(judgement->rules);
    run->workload->judge(run->problem, results, &alone);
    if (alone.record.failures && !judgement->record.failures)
        run->workload->judge(run->problem, results, judgement);
    record_free(&alone.record);
}

static void judge_outcome(const struct problem_run *run, const struct launch_outcome *outcome,
                          struct judgement *judgement) {
    const struct problem *problem = run->problem;
    if (outcome->fault.words) {
        judgement_fault(judgement, problem, outcome->fault.cause, outcome->fault.words);
    } else if (outcome->varies && !problem->order_dependent) {
        judgement_fault(judgement, problem, CAUSE_NONDETERMINISTIC, "the result changes from run to run");
    } else {
        for (size_t i = 0; i < outcome->other_count; i++)
            judge_later_run(run, &outcome->others[i], judgement);
        run->workload->judge(problem, &outcome->first, judgement);
    }
    if (judgement->record.failures)
        record_wrong_element(run, outcome, judgement);
    judgement->digest = answer_digest(problem, &outcome->first, judgement->digest);
    judgement->record.kernel_ns += outcome->kernel_ns;
    if (problem->order_dependent)
        judgement->record.order_dependent = true;
    if (problem->condition > 0)
        judgement->figures->condition = problem->condition;
}

/* The cells share the problem's buffers, and the models' results. */
static void solve(struct workload_job *job, const struct problem *problem, struct workload_cell *cells,
                  size_t count) {
    struct task *task = job->task;
    const char *refusal = problem_refusal(problem, &task->device);
    for (size_t i = 0; refusal && i < count; i++)
        cells[i].refusal = refusal;
    if (refusal)
        return;
    struct problem_run run = {problem, job->workload, .compute_units = task->device.compute_units};
    const struct launch_description description = {
        {.arguments = problem->arrays, .argument_count = problem->array_count},
        call_kernels,
        .context = &run};
    struct model_results models = {0};
    run.launcher = launcher_new(task, &description);
    for (struct workload_cell *cell = cells; cell < cells + count && !task_failed(task); cell++) {
        task_blame(task, cell->index);
        run.kernel = cell->kernel;
        struct launch_outcome outcome = launcher_examine(run.launcher, effort_for(problem, job->explain));
        judge_outcome(&run, &outcome, &cell->judgement);
        if (group_was_refused(task, cell))
            cell->refusal = "the device allows this kernel no work-group of 64";
        if (job->explain)
            add_model_evidence(&run, &outcome, &models, cell->judgement.figures);
        launch_outcome_free(&outcome);
    }
    launch_results_free(&models.plain);
    for (size_t i = 0; i < count; i++)
        (i ? task_blame_also : task_blame)(task, cells[i].index);
    launcher_free(run.launcher);
}

static uint64_t hash_problem(const struct problem *problem, uint64_t hash) {
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].values)
            hash = XXH3_64bits_withSeed(problem->arrays[i].values, array_bytes(&problem->arrays[i]), hash);
    return random_seed_for(hash, problem->label);
}

static void report(struct workload_job *job, const struct variant *variant, struct workload_cell *cell,
                   uint64_t stimulus) {
    struct judgement *judgement = &cell->judgement;
    if (cell->refusal) {
        task_verdict(job->task, cell->index, VERDICT_SKIP, cell->refusal);
        return;
    }
    if (job->workload->annotate && !judgement->record.failures)
        job->workload->annotate(variant, &job->task->device, judgement);
    judgement_finish(judgement);
    judgement->record.stimulus = hex_hash(stimulus);
    task_record(job->task, cell->index, &judgement->record);
}

/* The cells from `first` to before `end` have one variant, and so share its problems. */
static void run_variant(struct workload_job *job, size_t first, size_t end) {
    struct task *task = job->task;
    const struct variant *variant = workload_variant(job->workload, job->type, task->cells[first].variant);
    struct workload_cell *cells = allocate(end - first, sizeof *cells);
    size_t count = 0;
    for (size_t cell = first; cell < end; cell++) {
        struct ocl_kernel *kernel = kernel_for(job, variant, cell);
        if (kernel)
            cells[count++] = (struct workload_cell){cell, kernel, ocl_kernel_group_limit(kernel),
                                                    .judgement = judgement_new(rounding_rules_for(
                                                        &task->device, job->type, task->cells[cell].flags))};
    }
    uint64_t stimulus = random_seed_for(random_seed_for(0, job->source), variant->kernel);
    for (size_t number = 0; count > 0 && !task_failed(task); number++) {
        struct problem problem = {variant, job->type, number,
                                  .seed = random_seed_for(task->settings.seed, job->workload->name)};
        if (!job->workload->make_problem(&problem))
            break;
        stimulus = hash_problem(&problem, stimulus);
        solve(job, &problem, cells, count);
        problem_free(&problem);
    }
    for (size_t i = 0; i < count; i++) {
        report(job, variant, &cells[i], stimulus);
        record_free(&cells[i].judgement.record);
        ocl_kernel_free(cells[i].kernel);
    }
    free(cells);
}

static void run_workload(struct task *task) {
    struct workload_job job = {.task = task, .explain = get_bool(task->spec, "explain")};
    job.workload = workload_of_test(task->cells[0].test, &job.type);
    job.source = source_for(job.workload, job.type);
    for (size_t first = 0, end = 0; first < task->cell_count && !task_failed(task); first = end) {
        while (end < task->cell_count && strcmp(task->cells[end].variant, task->cells[first].variant) == 0)
            end++;
        run_variant(&job, first, end);
    }
    for (size_t i = 0; i < job.build_count; i++) {
        ocl_program_free(job.builds[i].program);
        free(job.builds[i].log);
    }
    free(job.builds);
    free(job.source);
}

static const struct job_kind workload_kind = {.name = "workload", .run = run_workload};
REGISTER_JOB_KIND(workload_kind)
