/* Plans the work-group kernels over group sizes, and builds them: a job for each file and flag set. */
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/inputs/random.h"
#include "harness/launch/batch.h"
#include "harness/plan/family.h"
#include "harness/plan/quirks.h"
#include "suite/compiler/group.h"

/* Where a quick run cannot afford all sizes, every kernel gets the first, the least at which a barrier
 * matters, and the kernels take turns at the next QUICK_TURNS. */
enum { QUICK_TURNS = 6 };

static bool sizes_are_dear(const struct device *device) {
    return device->simulated || device_has_quirk(device, QUIRK_COMPILES_EACH_GROUP_SIZE);
}

static const struct group_size lines[] = {
    {"local=2", {2}},   {"local=3", {3}},   {"local=max", {0}},   {"local=1", {1}},     {"local=64", {64}},
    {"local=7", {7}},   {"local=4", {4}},   {"local=5", {5}},     {"local=8", {8}},     {"local=16", {16}},
    {"local=32", {32}}, {"local=33", {33}}, {"local=128", {128}}, {"local=255", {255}}, {"local=256", {256}},
};

static const struct group_size shapes[] = {
    {"local=1x2", {1, 2}}, {"local=3x5", {3, 5}},     {"local=2x3x4", {2, 3, 4}}, {"local=max", {0}},
    {"local=8x8", {8, 8}}, {"local=2x2", {2, 2}},     {"local=3x1x2", {3, 1, 2}}, {"local=1x1", {1, 1}},
    {"local=2x1", {2, 1}}, {"local=16x16", {16, 16}}, {"local=33x3", {33, 3}},    {"local=4x4x4", {4, 4, 4}},
};

static const struct group_size *sizes_of(const struct group_test *test, size_t *count) {
    *count = test->shaped ? COUNT_OF(shapes) : COUNT_OF(lines);
    return test->shaped ? shapes : lines;
}

static char *test_name(const struct group_test *test) {
    return format("compiler/%s/%s", test->name, test->float_bits ? "f32" : "u32");
}

static const struct group_test *test_of(const struct group_file *file, const struct cell *cell) {
    for (size_t t = 1; t < file->count; t++) {
        char *name = test_name(&file->tests[t]);
        bool found = strcmp(name, cell->test) == 0;
        free(name);
        if (found)
            return &file->tests[t];
    }
    return file->tests;
}

static const struct group_size *size_of(const struct group_test *test, const struct cell *cell) {
    size_t count;
    const struct group_size *sizes = sizes_of(test, &count);
    while (--count > 0 && strcmp(sizes[count].variant, cell->variant) != 0)
        continue;
    return &sizes[count];
}

/* A kernel needs up to two words of local memory for each work-item, and a few beside. Drivers keep some for
 * themselves. Sums of floats stay exact up to MOST_ITEMS. */
static size_t most_items(const struct device *device) {
    enum { RESERVE = 512, MOST_ITEMS = 1 << 14 };
    size_t room =
        device->local_memory > RESERVE ? (device->local_memory - RESERVE) / (2 * sizeof(uint32_t)) : 0;
    return larger(1, smaller(smaller(device->max_group_size, room), MOST_ITEMS));
}

static const struct group_file *file_of(const struct task *task) {
    return &group_files[get_integer(task->spec, "file")];
}

static char *source_of(const struct group_file *file, const char *defines) {
    struct text source = {0};
    text_add(&source, "%s", defines);
    add_kernel_file(&source, "compiler/group.cl");
    add_kernel_file(&source, file->path);
    return text_take(&source);
}

/* A lone cell is usually a suspect, and gets a program that no other kernel can spoil. */
static char *batch_source(const struct cell_batch *batch) {
    const struct task *task = batch->task;
    struct text defines = {0};
    text_add(&defines, "#define MOST_ITEMS %zu\n", most_items(&task->device));
    if (task->cell_count > 1 && batch->end - batch->first == task->cell_count)
        text_add(&defines, "#define EVERY_KERNEL 1\n");
    else
        for (size_t c = batch->first; c < batch->end; c++)
            text_add(&defines, "#define WITH_%s 1\n", test_of(file_of(task), &task->cells[c])->name);
    char *source = source_of(file_of(task), defines.data);
    free(defines.data);
    return source;
}

static bool run_cells(const struct cell_batch *batch, struct ocl_program *program) {
    struct task *task = batch->task;
    char *plain = source_of(file_of(task), "");
    for (size_t c = batch->first; c < batch->end && !task_failed(task); c++) {
        const struct group_test *test = test_of(file_of(task), &task->cells[c]);
        task_blame(task, c);
        group_run_cell(task, c, program, test, size_of(test, &task->cells[c]), most_items(&task->device),
                       random_seed_for(0, plain));
    }
    free(plain);
    return true;
}

static void run(struct task *task) {
    batch_run(&(struct batch_steps){batch_source, run_cells},
              &(struct cell_batch){task, .end = task->cell_count});
}

static const struct job_kind groups_kind = {.name = "work-groups", .run = run, .small_kernels = true};
REGISTER_JOB_KIND(groups_kind)

static void list(struct strings *names) {
    for (size_t f = 0; f < GROUP_FILES; f++)
        for (size_t t = 0; t < group_files[f].count; t++)
            strings_adopt(names, test_name(&group_files[f].tests[t]));
}

static void add_cells(struct job *job, const struct request *request, const struct device *device,
                      const struct group_test *test, size_t turn, const char *flag_set) {
    size_t count;
    const struct group_size *sizes = sizes_of(test, &count);
    char *name = test_name(test);
    for (size_t s = 0; s < count && request_selects(request, name); s++)
        if (request->settings.depth != QUICK || !sizes_are_dear(device) || s == 0 ||
            s == 1 + turn % QUICK_TURNS)
            job_add_cell(job, name, sizes[s].variant, flag_set, 1, device_refusal(device, U32, flag_set));
    free(name);
}

static void plan_groups(const struct request *request, const struct device *device, struct plan *plan) {
    struct strings sets = request_flag_sets(request, request->settings.depth == QUICK ? 0 : FLAG_OPT_DISABLE);
    for (size_t f = 0; f < GROUP_FILES && (request_widths(request) & WIDTH(1)); f++) {
        for (size_t s = 0; s < sets.count; s++) {
            struct job *job =
                plan_add_job(plan, groups_kind.name, device->id, json_pack("{si}", "file", (int)f));
            for (size_t t = 0; t < group_files[f].count; t++)
                add_cells(job, request, device, &group_files[f].tests[t], t, sets.items[s]);
            job->cost = job->cell_count ? 0.2 + 0.12 * (double)job->cell_count : 0;
        }
    }
    strings_free(&sets);
}

static const struct family groups_family = {.rank = 51, .list = list, .plan = plan_groups};
REGISTER_FAMILY(groups_family)
