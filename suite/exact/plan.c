/* Lists the exact tests, and plans them: a job for each program. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/plan/family.h"
#include "harness/plan/quirks.h"
#include "suite/exact/job.h"

static const struct exact_file **files;
static size_t file_count;

void exact_file_register(const struct exact_file *file) {
    APPEND(files, file_count, file);
    for (size_t i = file_count - 1; i > 0 && files[i - 1]->rank > file->rank; i--) {
        files[i] = files[i - 1];
        files[i - 1] = file;
    }
}

const struct exact_file *exact_file_at(const char *path) {
    for (size_t f = 0; f < file_count; f++)
        if (strcmp(files[f]->path, path) == 0)
            return files[f];
    return NULL;
}

char *exact_test_name(const struct exact_file *file, const struct exact_test *test, enum type type) {
    return format("%s/%s/%s", file->family, test->name, type_info[type].name);
}

struct exact_variants exact_variants_of(const struct exact_test *test) {
    static const struct exact_variant only = {.name = ""};
    return test->variants ? *test->variants : (struct exact_variants){&only, .count = 1, .quick = 1};
}

static void list(struct strings *names) {
    for (size_t f = 0; f < file_count; f++) {
        struct strings own = {0};
        for (size_t t = 0; t < files[f]->count; t++) {
            for (enum type type = 0; type < TYPE_COUNT; type++) {
                char *name = exact_test_name(files[f], &files[f]->tests[t], type);
                if ((files[f]->tests[t].types & TYPE_BIT(type)) && strings_add_new(&own, name))
                    strings_add(names, name);
                free(name);
            }
        }
        strings_free(&own);
    }
}

/* OpenCL C 2.0 demands what 3.0 made optional, and has no names for it. */
static bool has_feature(const struct device *device, const char *name) {
    static const char *const of_2_0[] = {"__opencl_c_atomic_", "__opencl_c_generic_address_space",
                                         "__opencl_c_program_scope_global_variables",
                                         "__opencl_c_work_group_collective_functions"};
    for (size_t i = 0; i < COUNT_OF(of_2_0) && device->c_version / 100 == 2; i++)
        if (starts_with(name, of_2_0[i]))
            return true;
    return device_has_extension(device, name);
}

/* The first of `needs` that the device lacks, as the reason for a skip; NULL if there is none. */
static char *lack_of(const struct device *device, const char *needs) {
    struct strings all = strings_split(needs ? needs : "", " ");
    char *lack = NULL;
    for (size_t i = 0; i < all.count && !lack; i++) {
        struct strings either = strings_split(all.items[i], "|");
        bool found = false;
        for (size_t k = 0; k < either.count; k++)
            found |= has_feature(device, either.items[k]);
        lack = found ? NULL : format("the device has no %s", either.items[0]);
        strings_free(&either);
    }
    strings_free(&all);
    return lack;
}

/* The cells of one file under one flag set. */
struct file_plan {
    const struct request *request;
    const struct device *device;
    const struct exact_file *file;
    const char *flag_set;
    struct plan *plan;
    struct strings programs; /* a key for each of the plan's last jobs */
};

/* The caller frees it. */
static char *refusal(const struct file_plan *p, const struct exact_test *test,
                     const struct exact_variant *variant, enum type type) {
    const char *plain = device_refusal(p->device, type, p->flag_set);
    char *lack = plain ? duplicate(plain) : lack_of(p->device, test->needs);
    lack = lack ? lack : lack_of(p->device, variant->needs);
    if (!lack && p->device->c_version < p->file->c_version)
        return duplicate("the device has no OpenCL C 2.0 or later");
    if (!lack && p->file->c_version >= 200 && strstr(p->flag_set, "-cl-std=CL1."))
        return duplicate("it needs OpenCL C 2.0 or later");
    return lack;
}

static const char *defines_of(const struct exact_variant *variant) {
    return variant->defines ? variant->defines : "";
}

static struct job *job_for(struct file_plan *p, const struct exact_variant *variant, enum type type,
                           int width) {
    char *key = p->file->typed ? format("%d %d %s", type, width, defines_of(variant))
                               : duplicate(defines_of(variant));
    if (strings_add_new(&p->programs, key))
        plan_add_job(p->plan, EXACT_JOB, p->device->id, json_pack("{ss}", "file", p->file->path));
    size_t place = 0;
    while (strcmp(p->programs.items[place], key) != 0)
        place++;
    free(key);
    return p->plan->jobs[p->plan->job_count - p->programs.count + place];
}

static bool is_quick(struct exact_variants variants, size_t place, size_t turn, const struct device *device) {
    if (place < variants.quick || (variants.turns && place == variants.quick + turn % variants.turns))
        return true;
    if (device->simulated || device_has_quirk(device, QUIRK_COMPILES_EACH_GROUP_SIZE))
        return false;
    for (size_t i = 0; i < variants.quick; i++)
        if (strcmp(defines_of(&variants.items[i]), defines_of(&variants.items[place])) == 0)
            return true;
    return false;
}

/* By a pattern that says more than the family. */
static bool is_named(const struct file_plan *p, const char *name) {
    char *family = format("%s/", p->file->family);
    bool named = false;
    for (size_t i = 0; i < p->request->patterns.count; i++)
        named |= pattern_matches(p->request->patterns.items[i], name) &&
                 !pattern_matches(p->request->patterns.items[i], family);
    free(family);
    return named;
}

static void add_cell(struct file_plan *p, const struct exact_test *test, const char *name,
                     const struct exact_variant *variant, enum type type, int width) {
    struct job *job = job_for(p, variant, type, width);
    char *skip = refusal(p, test, variant, type);
    job_add_cell(job, name, variant->name, p->flag_set, width, skip);
    job->cost += skip ? 0 : job->cost > 0 ? 0.12 : 0.32;
    free(skip);
}

static void add_cells(struct file_plan *p, size_t row, enum type type) {
    const struct exact_test *test = &p->file->tests[row];
    const struct exact_variants variants = exact_variants_of(test);
    const bool quick = p->request->settings.depth == QUICK;
    if (quick && *p->flag_set && !p->request->flag_sets.count && !test->unoptimised)
        return;
    char *name = exact_test_name(p->file, test, type);
    if (request_selects(p->request, name) && (!quick || (test->quick & TYPE_BIT(type)) || is_named(p, name)))
        for (int width = 1; width <= 16; width++)
            for (size_t v = 0; v < variants.count; v++)
                if ((request_widths(p->request) & WIDTH(width)) && exact_has_width(test, width) &&
                    (!quick || is_quick(variants, v, row, p->device)))
                    add_cell(p, test, name, &variants.items[v], type, width);
    free(name);
}

static void plan_exact(const struct request *request, const struct device *device, struct plan *plan) {
    for (size_t f = 0; f < file_count; f++) {
        const struct exact_file *file = files[f];
        struct strings sets = request_flag_sets(
            request, FLAG_OPT_DISABLE | (request->settings.depth == QUICK ? 0 : file->bearing));
        for (size_t s = 0; s < sets.count; s++) {
            struct file_plan planning = {request, device, file, sets.items[s], .plan = plan};
            for (size_t row = 0; row < file->count; row++)
                for (enum type type = 0; type < TYPE_COUNT; type++)
                    if (file->tests[row].types & TYPE_BIT(type))
                        add_cells(&planning, row, type);
            strings_free(&planning.programs);
        }
        strings_free(&sets);
    }
}

static const struct family exact_family = {.rank = 55, .list = list, .plan = plan_exact};
REGISTER_FAMILY(exact_family)
