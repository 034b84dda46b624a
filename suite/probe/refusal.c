/* probe/flag_refusal: a build with the divide-sqrt flag must succeed if and only if the device advertises it.
 * A driver that takes the flag without the claim lets a program believe in results that it may not get. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/plan/family.h"
#include "harness/process/task.h"

static const char test[] = "probe/flag_refusal/f32", flag[] = "-cl-fp32-correctly-rounded-divide-sqrt";

static bool builds(struct task *task, const char *source, const char *flag_set, char **log) {
    struct ocl_program *program = task_build(task, source, flag_set, log);
    bool built = program != NULL;
    ocl_program_free(program);
    return built;
}

/* A refusal says something about the flag only if the rest of the set builds. Reports if it does not. */
static bool builds_without_flag(struct task *task, size_t cell, const char *source) {
    struct strings options = flags_split(task->cells[cell].flags);
    struct text rest = {0};
    for (size_t i = 0; i < options.count; i++)
        text_add(&rest, " %s", strcmp(options.items[i], flag) == 0 ? "" : options.items[i]);
    char *set = text_take(&rest), *log;
    bool built = builds(task, source, set, &log);
    if (!built)
        task_report_build_error(task, cell, log);
    free(log);
    free(set);
    strings_free(&options);
    return built;
}

static void report(struct task *task, size_t cell, const char *source, bool accepted) {
    const bool advertised = task->device.floats[F32].rounded_divide_sqrt;
    const bool bound = advertised || task->device.version >= 120; /* the flag came with OpenCL 1.2 */
    const bool broken = bound && accepted != advertised;
    const char *claimed = !bound ? "either" : advertised ? "accepted" : "refused";
    const char *observed = accepted ? "accepted" : "refused";
    struct record record = record_of_verdict(bound ? VERDICT_PASS : VERDICT_MEASURED, NULL);
    record.claimed = duplicate(claimed);
    record.observed = duplicate(observed);
    record.brief = duplicate(observed);
    record.inputs = 1;
    record.digest = hex_hash(random_seed_for(0, observed));
    record.stimulus = hex_hash(random_seed_for(0, source));
    if (broken) {
        record.verdict = VERDICT_FAIL;
        record.failures = 1;
        record.reason = duplicate(
            accepted ? "the build succeeds, but must fail on a device that does not advertise "
                       "CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT"
                     : "the build fails, but the device advertises CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT");
        strings_add(&record_set_worst_words(&record, observed, claimed, duplicate("clBuildProgram"))->args,
                    flag);
    }
    task_record(task, cell, &record);
}

static void run(struct task *task) {
    char *source = kernel_source("", "probe/refusal.cl");
    for (size_t cell = 0; cell < task->cell_count && !task_failed(task); cell++) {
        task_blame(task, cell);
        char *log;
        bool accepted = builds(task, source, task->cells[cell].flags, &log);
        if (accepted || builds_without_flag(task, cell, source))
            report(task, cell, source, accepted);
        free(log);
    }
    free(source);
}

static const struct job_kind refusal_kind = {.name = "flag-refusal", .run = run};
REGISTER_JOB_KIND(refusal_kind)

static void list(struct strings *names) {
    strings_add(names, test);
}

static void plan_refusal(const struct request *request, const struct device *device, struct plan *plan) {
    if (!request_selects(request, test) || !(request_widths(request) & WIDTH(1)))
        return;
    struct strings sets = request_flag_sets(request, FLAG_ROUNDED_DIVIDE_SQRT);
    struct job *job = plan_add_job(plan, refusal_kind.name, device->id, NULL);
    for (size_t i = 0; i < sets.count; i++)
        if (flags_in_force(sets.items[i]) & FLAG_ROUNDED_DIVIDE_SQRT)
            job_add_cell(job, test, "", sets.items[i], 1, NULL);
    if (job->cell_count == 0)
        job_add_cell(job, test, "", sets.items[0], 1,
                     "probe/flag_refusal needs -cl-fp32-correctly-rounded-divide-sqrt in a flag set");
    job->cost = 0.2 * (double)job->cell_count;
    strings_free(&sets);
}

static const struct family refusal_family = {.rank = 12, .list = list, .plan = plan_refusal};
REGISTER_FAMILY(refusal_family)
