/* The worker's side of a workload: builds its kernels, and runs each variant under each flag set.
 * With {"explain": true} for a spec, it also repeats the runs and compares them with the host models. */
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "suite/workload/likeness.h"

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
struct entrant {
    size_t cell;
    struct ocl_kernel *kernel;
    size_t group_limit;
    const char *refusal; /* why it is skipped after all; NULL if it is not */
    struct tally tally;
    struct likeness likeness;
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

static struct build build_for(struct workload_job *job, const char *flags) {
    for (size_t i = 0; i < job->build_count; i++)
        if (strcmp(job->builds[i].flags, flags) == 0)
            return job->builds[i];
    struct build build = {.flags = flags};
    build.program = task_build(job->task, job->source, flags, &build.log);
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
static bool group_was_refused(struct task *task, const struct entrant *entrant) {
    const bool refused = entrant->group_limit < GROUP && task_failed(task) &&
                         strstr(ocl_failure(task->ocl), "CL_INVALID_WORK_GROUP_SIZE");
    if (refused)
        ocl_forget_failure(task->ocl);
    return refused;
}

static void blame_all(struct task *task, const struct entrant *entrants, size_t count) {
    for (size_t i = 0; i < count; i++)
        (i ? task_blame_also : task_blame)(task, entrants[i].cell);
}

static void solve(struct workload_job *job, const struct problem *problem, struct entrant *entrants,
                  size_t count) {
    const char *refusal = problem_refusal(problem, &job->task->device);
    for (size_t i = 0; refusal && i < count; i++)
        entrants[i].refusal = refusal;
    if (refusal)
        return;
    blame_all(job->task, entrants, count);
    struct bench bench = bench_new(job->task, job->workload, problem);
    struct model_results models = {0};
    for (size_t i = 0; i < count && !task_failed(job->task); i++) {
        struct entrant *entrant = &entrants[i];
        task_blame(job->task, entrant->cell);
        struct observation seen =
            bench_observe(&bench, entrant->kernel, job->explain ? EXPLAIN_REPEATS : 0, &entrant->tally);
        if (group_was_refused(job->task, entrant))
            entrant->refusal = "the device allows this kernel no work-group of 64";
        if (job->explain)
            likeness_add(&entrant->likeness, &bench, &seen, &models);
        if (problem->order_dependent)
            set_bool(entrant->tally.fields, "order_dependent", true);
        if (problem->condition > 0)
            set_number(entrant->tally.fields, "condition", problem->condition);
        answer_free(&seen.answer);
    }
    answer_free(&models.plain);
    blame_all(job->task, entrants, count);
    bench_free(&bench);
}

static uint64_t hash_problem(const struct problem *problem, uint64_t hash) {
    for (size_t i = 0; i < problem->array_count; i++)
        if (problem->arrays[i].initial)
            hash = XXH3_64bits_withSeed(problem->arrays[i].initial, array_bytes(&problem->arrays[i]), hash);
    return random_seed_for(hash, problem->label);
}

static void report(struct workload_job *job, const struct variant *variant, struct entrant *entrant,
                   uint64_t stimulus) {
    struct tally *tally = &entrant->tally;
    if (entrant->refusal) {
        task_report(job->task, entrant->cell, VERDICT_SKIP, entrant->refusal, NULL);
        return;
    }
    if (job->workload->annotate && !tally->failures)
        job->workload->annotate(variant, &job->task->device, tally);
    const enum verdict verdict = tally_finish(tally);
    set_hash(tally->fields, "stimulus", stimulus);
    if (job->explain)
        likeness_to_record(&entrant->likeness, job->workload, tally->fields);
    task_report(job->task, entrant->cell, verdict, tally->reason, json_incref(tally->fields));
}

/* The cells from `first` to before `end` have one variant, and so share its problems. */
static void run_variant(struct workload_job *job, size_t first, size_t end) {
    struct task *task = job->task;
    const struct variant *variant = workload_variant(job->workload, job->type, task->cells[first].variant);
    struct entrant *entrants = allocate(end - first, sizeof *entrants);
    size_t count = 0;
    for (size_t cell = first; cell < end; cell++) {
        struct ocl_kernel *kernel = kernel_for(job, variant, cell);
        if (kernel)
            entrants[count++] = (struct entrant){
                cell, kernel, ocl_kernel_group_limit(kernel),
                .tally = tally_new(rounding_rules_for(&task->device, job->type, task->cells[cell].flags))};
    }
    uint64_t stimulus = random_seed_for(random_seed_for(0, job->source), variant->kernel);
    for (size_t number = 0; count > 0 && !task_failed(task); number++) {
        struct problem problem = {variant, job->type,
                                  .seed = random_seed_for(task->settings.seed, job->workload->name)};
        if (!job->workload->pose(&problem, number))
            break;
        stimulus = hash_problem(&problem, stimulus);
        solve(job, &problem, entrants, count);
        problem_free(&problem);
    }
    for (size_t i = 0; i < count; i++) {
        report(job, variant, &entrants[i], stimulus);
        tally_free(&entrants[i].tally);
        ocl_kernel_free(entrants[i].kernel);
    }
    free(entrants);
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
