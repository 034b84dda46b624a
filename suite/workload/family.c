/* The family workload/: its tests, and their jobs. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/plan/family.h"
#include "suite/workload/workload.h"

/* The flag sets of one job share its inputs and its oracle; several jobs compile side by side. */
enum { SETS_IN_A_JOB = 5 };

static const struct workload **workloads;
static size_t workload_count;

void workload_register(const struct workload *workload) {
    APPEND(workloads, workload_count, workload);
}

static char *test_name(const struct workload *workload, enum type type) {
    return format("workload/%s/%s", workload->name, type_info[type].name);
}

const struct workload *workload_of_test(const char *test, enum type *type) {
    const char *slash = strrchr(test, '/');
    const struct workload *found = NULL;
    for (size_t i = 0; slash && type_named(slash + 1, type) && i < workload_count; i++) {
        char *name = test_name(workloads[i], *type);
        found = strcmp(name, test) == 0 ? workloads[i] : found;
        free(name);
    }
    return found;
}

static bool is_for_type(const struct variant *variant, enum type type) {
    return !variant->types || (variant->types & TYPE_BIT(type));
}

const struct variant *workload_variant(const struct workload *workload, enum type type, const char *name) {
    for (size_t i = 0; i < workload->variant_count; i++)
        if (is_for_type(&workload->variants[i], type) && strcmp(workload->variants[i].name, name) == 0)
            return &workload->variants[i];
    return NULL;
}

static bool is_too_slow(const struct variant *variant, const struct request *request,
                        const struct device *device, const char *flag_set) {
    if (request->flag_sets.count || !*flag_set)
        return false;
    if (variant->slow_for_quick && request->settings.depth == QUICK)
        return true;
    if (variant->slow_unoptimised && !device->is_cpu && (flags_in_force(flag_set) & FLAG_OPT_DISABLE))
        return true;
    return device->is_cpu ? variant->slow_on_cpu : variant->slow_on_gpu;
}

static bool is_due(const struct variant *variant, enum type type, const struct device *device,
                   enum depth depth) {
    return variant->depth == depth && is_for_type(variant, type) && !(variant->large && device->simulated) &&
           !(variant->gpu_only && device->is_cpu);
}

static void add_cell(struct job *job, const struct device *device, const char *test,
                     const struct variant *variant, const char *flag_set) {
    enum type type = F32;
    const struct workload *workload = workload_of_test(test, &type);
    const char *skip = device_refusal(device, type, flag_set);
    if (!skip && smaller(device->max_group_size, device->max_item_sizes[0]) < GROUP)
        skip = "the device has no work-groups of 64";
    if (!skip && workload->refusal)
        skip = workload->refusal(variant, type, device);
    job_add_cell(job, test, variant->name, flag_set, 1, skip);
    job->cost += skip ? 0 : variant->seconds;
}

static void list_workloads(struct strings *names) {
    for (size_t i = 0; i < workload_count; i++)
        for (enum type type = 0; type < TYPE_COUNT; type++)
            if (workloads[i]->types & TYPE_BIT(type))
                strings_adopt(names, test_name(workloads[i], type));
}

/* One job, of the variants that begin at `depth`. */
static void plan_job(const struct request *request, const struct device *device, const char *test,
                     enum depth depth, struct strings sets, struct plan *plan) {
    enum type type = F32;
    const struct workload *workload = workload_of_test(test, &type);
    struct job *job = NULL;
    for (size_t v = 0; v < workload->variant_count; v++) {
        const struct variant *variant = &workload->variants[v];
        if (!is_due(variant, type, device, depth))
            continue;
        for (size_t i = 0; i < sets.count; i++) {
            if (is_too_slow(variant, request, device, sets.items[i]))
                continue;
            if (!job) {
                job = plan_add_job(plan, "workload", device->id, NULL);
                job->cost = workload->build_seconds * (double)sets.count;
            }
            add_cell(job, device, test, variant, sets.items[i]);
        }
    }
}

/* Compiling is what a quick run costs, so it builds no set whose flags are all idle. Deeper runs build all.
 */
static struct strings flag_sets_for(const struct request *request, const char *test) {
    enum type type = F32;
    const struct workload *workload = workload_of_test(test, &type);
    const unsigned idle = !type_info[type].is_float ? FLAG_ANY & ~FLAG_OPT_DISABLE
                          : type == F32             ? workload->idle_flags
                                                    : workload->idle_flags | FLAG_ROUNDED_DIVIDE_SQRT;
    const bool all = request->flag_sets.count || request->settings.depth > QUICK;
    struct strings offered = request_flag_sets(request, FLAG_ANY), sets = {0};
    for (size_t i = 0; i < offered.count; i++)
        if (all || !*offered.items[i] || (flags_in_force(offered.items[i]) & ~idle))
            strings_add(&sets, offered.items[i]);
    strings_free(&offered);
    return sets;
}

static void plan_workloads(const struct request *request, const struct device *device, struct plan *plan) {
    if (!(request_widths(request) & WIDTH(1)))
        return;
    struct strings tests = {0};
    list_workloads(&tests);
    for (size_t t = 0; t < tests.count; t++) {
        if (!request_selects(request, tests.items[t]))
            continue;
        struct strings sets = flag_sets_for(request, tests.items[t]);
        for (size_t i = 0; i < sets.count; i += SETS_IN_A_JOB)
            plan_job(request, device, tests.items[t], QUICK,
                     (struct strings){sets.items + i, smaller(SETS_IN_A_JOB, sets.count - i)}, plan);
        /* The largest problems are in one job, so that memory holds one of them at a time. */
        if (request->settings.depth > QUICK)
            plan_job(request, device, tests.items[t], STANDARD, sets, plan);
        strings_free(&sets);
    }
    strings_free(&tests);
}

static const struct family workload_family = {.rank = 60, .list = list_workloads, .plan = plan_workloads};
REGISTER_FAMILY(workload_family)
