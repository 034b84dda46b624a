#include "harness/fuzz/job.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/fuzz/generate.h"
#include "harness/fuzz/interpret.h"
#include "harness/fuzz/print.h"
#include "harness/launch/batch.h"
#include "harness/process/crash_site.h"

struct fuzz_kernel *kernel_of_test(uint64_t seed, const char *test, const char *flags) {
    return kernel_generate(seed, strtoull(test + strcspn(test, "0123456789"), NULL, 10),
                           flags_in_force(flags));
}

uint64_t kernel_hash(const struct fuzz_kernel *kernel) {
    struct census *census = census_of(kernel);
    char *text = kernel_text(kernel, "");
    uint64_t hash = digest_values(U8, text, strlen(text), 0);
    hash = digest_values(I32, kernel->local, 3, digest_values(I32, kernel->groups, 3, hash));
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        if (census->used[v] && variable->rows)
            hash = digest_values(U64, &kernel->data[variable->data],
                                 (size_t)variable->rows * (size_t)variable->type.width, hash);
    }
    free(text);
    free(census);
    return hash;
}

/* A kernel's arguments, which own their names and values. */
struct fuzz_arguments {
    struct launch_argument items[MOST_VARIABLES];
    int variables[MOST_VARIABLES];
    size_t count;
};

static struct fuzz_arguments *arguments_of(const struct fuzz_kernel *kernel) {
    struct fuzz_arguments *arguments = allocate(1, sizeof *arguments);
    struct census *census = census_of(kernel);
    for (int v = 0; v < kernel->variable_count; v++) {
        const struct variable *variable = &kernel->variables[v];
        if (!census->used[v] || !is_kernel_parameter(variable))
            continue;
        const struct array values = starting_values(kernel, variable);
        arguments->variables[arguments->count] = v;
        arguments->items[arguments->count++] =
            (struct launch_argument){variable->storage == IN_ARGUMENT ? LAUNCH_VALUE : LAUNCH_BUFFER,
                                     variable->storage == IN_OUTPUT ? USE_OUTPUT : USE_INPUT,
                                     variable_name(kernel, census, v),
                                     values.type,
                                     values.count,
                                     variable->type.width,
                                     .values = values.values};
    }
    free(census);
    return arguments;
}

static void arguments_free(struct fuzz_arguments *arguments) {
    for (size_t i = 0; i < arguments->count; i++) {
        free((void *)arguments->items[i].name);
        free((void *)arguments->items[i].values);
    }
    free(arguments);
}

static bool is_right(real got, real want, unsigned flags) {
    return isnan(want) ? isnan(got)
                       : got == want && (!signbit(got) == !signbit(want) || (flags & FLAG_NO_SIGNED_ZEROS));
}

/* A right value is made the interpreter's own, so that equal digests mean as much as the flags let them. */
static void compare(struct record *record, const struct launch_argument *argument, int variable,
                    struct array got, struct array want, unsigned flags) {
    record->inputs += want.count;
    for (size_t i = 0; i < want.count; i++) {
        const real is = value_of(want.type, load_bits(want.type, got.values, i)),
                   should = value_of(want.type, load_bits(want.type, want.values, i));
        if (is_right(is, should, flags)) {
            store_bits(want.type, got.values, i, load_bits(want.type, want.values, i));
        } else if (record->failures++ == 0) {
            const size_t width = (size_t)argument->width;
            struct worst *worst =
                record_set_worst(record, want.type, is, should,
                                 width > 1 ? format("%s[%zu].s%zx", argument->name, i / width, i % width)
                                           : format("%s[%zu]", argument->name, i));
            worst->result = variable;
            worst->index = (int64_t)(i / width);
        }
    }
}

static struct record judge(const struct fuzz_kernel *kernel, const struct fuzz_arguments *arguments,
                           const struct launch_outcome *outcome) {
    struct record record = record_of_verdict(VERDICT_PASS, NULL);
    struct interpretation *right = interpret(kernel, 0);
    uint64_t digest = 0;
    for (size_t a = 0; a < arguments->count; a++) {
        const struct array got = outcome->first.arrays[a], want = right->outputs[arguments->variables[a]];
        if (!want.values)
            continue;
        compare(&record, &arguments->items[a], arguments->variables[a], got, want, kernel->flags);
        digest = digest_values(got.type, got.values, got.count, digest);
    }
    interpretation_free(right);
    record.digest = hex_hash(digest);
    record.stimulus = hex_hash(kernel_hash(kernel));
    if (record.failures) {
        record.verdict = VERDICT_FAIL;
        record.failure_kind = FAILURE_VALUE;
        replace_text(&record.reason, format("%" PRIu64 " of %" PRIu64 " outputs differ from the exact answer",
                                            record.failures, record.inputs));
    }
    return record;
}

static void note_size(struct record *record, const struct fuzz_kernel *kernel) {
    char *text = kernel_text(kernel, "");
    for (const char *at = text; *at; at++)
        record->kernel_lines += *at == '\n';
    record->kernel_bytes = (int)strlen(text);
    free(text);
}

/* No two kernels of a worker share a name. Where PoCL cannot load one, it runs any earlier one of that name.
 */
static char *suffix_of(const struct fuzz_kernel *kernel) {
    return format("_%012" PRIx64, kernel_hash(kernel) >> 16);
}

static void launch_cell(struct task *task, size_t cell, const struct fuzz_kernel *kernel,
                        struct ocl_kernel *built) {
    struct fuzz_arguments *arguments = arguments_of(kernel);
    struct launch_description description = {
        .call = {built, {.dimensions = kernel->dimensions}, arguments->items, arguments->count}};
    bool fits = (size_t)group_items(kernel) <= ocl_kernel_group_limit(built);
    for (unsigned d = 0; d < kernel->dimensions; d++) {
        description.call.range.local[d] = (size_t)kernel->local[d];
        description.call.range.global[d] = (size_t)kernel->local[d] * (size_t)kernel->groups[d];
        fits &= (size_t)kernel->local[d] <= task->device.max_item_sizes[d];
    }
    if (fits) {
        struct launch_outcome outcome = launch_examine(task, &description, ONE_POISON(POISON_HUGE));
        struct record record = judge(kernel, arguments, &outcome);
        note_size(&record, kernel);
        batch_report(task, cell, &record, &outcome.fault);
        launch_outcome_free(&outcome);
    } else {
        task_verdict(task, cell, VERDICT_SKIP, "the kernel cannot have so large a work-group on this device");
    }
    arguments_free(arguments);
}

static bool run_cells(const struct cell_batch *batch, struct ocl_program *program) {
    struct fuzz_kernel *const *kernels = batch->context;
    for (size_t c = batch->first; c < batch->end && !task_failed(batch->task); c++) {
        char *suffix = suffix_of(kernels[c]), *name = format(FUZZ_KERNEL "%s", suffix);
        task_blame(batch->task, c);
        struct ocl_kernel *built = ocl_kernel_new(program, name);
        launch_cell(batch->task, c, kernels[c], built);
        ocl_kernel_free(built);
        free(name);
        free(suffix);
    }
    return true;
}

static char *source_of(const struct cell_batch *batch) {
    struct fuzz_kernel *const *kernels = batch->context;
    struct text source = {0};
    /* Random code draws so many warnings that they would push an error out of the log. */
    text_add(&source, "#pragma clang diagnostic ignored \"-Weverything\"\n");
    for (size_t c = batch->first; c < batch->end; c++) {
        char *suffix = suffix_of(kernels[c]), *text = kernel_text(kernels[c], suffix);
        text_add(&source, "%s", text);
        free(text);
        free(suffix);
    }
    return text_take(&source);
}

/* The spec of a trial names the file that holds its kernel. */
static void run(struct task *task) {
    const char *path = get_string(task->spec, "kernel");
    struct fuzz_kernel **kernels = allocate(task->cell_count, sizeof(struct fuzz_kernel *));
    struct error error;
    tell_crash_sites(task);
    for (size_t c = 0; c < task->cell_count; c++)
        kernels[c] = *path ? (void *)read_file(path, NULL, &error)
                           : kernel_of_test(task->settings.seed, task->cells[c].test, task->cells[c].flags);
    if (kernels[0])
        batch_run(&(struct batch_steps){source_of, run_cells},
                  &(struct cell_batch){task, kernels, .end = task->cell_count});
    else
        task_verdict(task, 0, VERDICT_SKIP, error.text);
    for (size_t c = 0; c < task->cell_count; c++)
        free(kernels[c]);
    free(kernels);
}

static const struct job_kind fuzz_job = {.name = FUZZ_JOB, .run = run, .small_kernels = true};
REGISTER_JOB_KIND(fuzz_job)

static void keep_outcome(void *context, const struct job *job, struct record *record) {
    struct fuzz_trial *trial = (struct fuzz_trial *)context + get_integer(job->spec, "trial");
    record_free(&trial->outcome);
    trial->outcome = record_take(record);
}

void run_trials(struct session *session, struct fuzz_trial *trials, size_t count) {
    /* A new worker's first build costs as much as a dozen trials. */
    struct plan plan = {.workers = count < 16 ? 1 : 0};
    for (size_t t = 0; t < count; t++) {
        struct error error;
        char *path = format("%s/trial-%zu", session->scratch, t);
        trials[t].outcome = record_of_verdict(VERDICT_SKIP, NULL);
        if (write_file(path, trials[t].kernel, sizeof *trials[t].kernel, &error)) {
            struct job *job = plan_add_job(&plan, FUZZ_JOB, trials[t].cell->device,
                                           json_pack("{sssI}", "kernel", path, "trial", (json_int_t)t));
            job_add_cell(job, trials[t].cell->test, "", trials[t].cell->flags, 1, NULL);
            job->once = true;
        }
        free(path);
    }
    session_run(session, &plan, (struct listener){.result = keep_outcome, .context = trials});
    plan_free(&plan);
}
