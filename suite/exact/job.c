/* Builds the program of some exact tests, runs each cell, and reports it. */
#include "suite/exact/job.h"

#include <inttypes.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/launch/batch.h"

struct exact_job {
    const struct exact_file *file;
    char *cl_std; /* that is added to the flags; NULL if none is */
};

/* Finds the row and the variant that were planned. */
static struct exact_cell cell_of(struct task *task, const struct exact_file *file, size_t number) {
    const struct cell *planned = &task->cells[number];
    const char *name = strchr(planned->test, '/') + 1, *type = strrchr(planned->test, '/') + 1;
    struct exact_cell cell = {
        .task = task, .test = file->tests, .width = planned->width, .flags = flags_in_force(planned->flags)};
    type_named(type, &cell.type);
    while (!(cell.test->types & TYPE_BIT(cell.type)) || !exact_has_width(cell.test, cell.width) ||
           !starts_with(name, cell.test->name) || name + strlen(cell.test->name) + 1 != type)
        cell.test++;
    cell.variant = exact_variants_of(cell.test).items;
    while (strcmp(cell.variant->name, planned->variant) != 0)
        cell.variant++;
    cell.random = random_at(random_seed_for(task->settings.seed, cell.test->name), 0);
    return cell;
}

static const char *kernel_name(const struct exact_test *test) {
    return test->kernel ? test->kernel : test->name;
}

static void add_files(struct text *source, const struct exact_file *file) {
    if (file->common)
        add_kernel_file(source, file->common);
    add_kernel_file(source, file->path);
}

static void add_types(struct text *source, const struct exact_cell *cell) {
    const struct type_info *type = &type_info[cell->type];
    text_add(source, "#define T %s\n#define TN %s%.0d\n#define N %d\n", type->cl_name, type->cl_name,
             cell->width > 1 ? cell->width : 0, cell->width);
    text_add(source, "#define T_FLOATING %d\n#define T_BITS %d\n", type->is_float, 8 * type->size);
}

static char *batch_source(const struct cell_batch *batch) {
    const struct exact_file *file = ((const struct exact_job *)batch->context)->file;
    const struct exact_cell first = cell_of(batch->task, file, batch->first);
    struct text source = {0};
    struct strings rows = {0};
    add_kernel_file(&source, "prelude.cl");
    text_add(&source, "#define HAS(name) WITH_##name\n");
    for (size_t c = batch->first; c < batch->end; c++) {
        const char *name = kernel_name(cell_of(batch->task, file, c).test);
        if (strings_add_new(&rows, name))
            text_add(&source, "#define WITH_%s 1\n", name);
    }
    strings_free(&rows);
    if (file->typed)
        add_types(&source, &first);
    if (first.variant->defines)
        text_add(&source, "%s\n", first.variant->defines);
    if (file->add_source)
        file->add_source(&source, &first);
    add_files(&source, file);
    return text_take(&source);
}

static void report(const struct exact_job *job, struct exact_cell *cell, size_t number) {
    struct record *record = &cell->record;
    if (cell->skip && !record->failures) {
        task_verdict(cell->task, number, VERDICT_SKIP, cell->skip);
        record_free(record);
        return;
    }
    if (record->causes && !record->failures)
        record->failures = 1;
    if (record->failures || record->verdict != VERDICT_MEASURED)
        record->verdict = record->failures ? VERDICT_FAIL : VERDICT_PASS;
    record->digest = hex_hash(cell->digest);
    record->stimulus = hex_hash(cell->stimulus);
    if (job->cl_std)
        replace_text(&record->cl_std, duplicate(job->cl_std));
    if (record->failures && record->failures <= record->inputs)
        replace_text(&record->reason,
                     format("%" PRIu64 " of %" PRIu64 " outputs differ from the exact answer; %s",
                            record->failures, record->inputs, record->reason));
    task_record(cell->task, number, record);
}

static bool run_cells(const struct cell_batch *batch, struct ocl_program *program) {
    const struct exact_job *job = batch->context;
    struct task *task = batch->task;
    struct text plain = {0};
    add_files(&plain, job->file);
    for (size_t c = batch->first; c < batch->end && !task_failed(task); c++) {
        task_blame(task, c);
        struct exact_cell cell = cell_of(task, job->file, c);
        cell.program = program;
        cell.kernel = ocl_kernel_new(program, kernel_name(cell.test));
        cell.record = record_blank();
        cell.stimulus = random_seed_for(0, plain.data);
        if (!task_failed(task))
            cell.test->run(&cell);
        report(job, &cell, c);
        ocl_kernel_free(cell.kernel);
    }
    free(plain.data);
    return true;
}

static void run(struct task *task) {
    struct exact_job job = {.file = exact_file_at(get_string(task->spec, "file"))};
    const struct exact_cell first = cell_of(task, job.file, 0);
    const char *flags = task->cells[0].flags, *refusal = job.file->refusal ? job.file->refusal(&first) : NULL;
    for (size_t c = 0; refusal && c < task->cell_count; c++)
        task_verdict(task, c, VERDICT_SKIP, refusal);
    if (refusal)
        return;
    if (job.file->c_version > 120 && !strstr(flags, "-cl-std="))
        job.cl_std = format("CL%d.%d", task->device.c_version / 100, task->device.c_version / 10 % 10);
    char *flag_set = job.cl_std ? format("%s -cl-std=%s", flags, job.cl_std) : duplicate(flags);
    batch_run(&(struct batch_steps){batch_source, run_cells},
              &(struct cell_batch){task, &job, .end = task->cell_count, .flag_set = flag_set});
    free(flag_set);
    free(job.cl_std);
}

static const struct job_kind exact_kind = {.name = EXACT_JOB, .run = run, .small_kernels = true};
REGISTER_JOB_KIND(exact_kind)
