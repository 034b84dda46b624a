/* Plans and runs a set of probes: a job and a program for each flag set, and a kernel for each type. */
#include "suite/probe/probe.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/launch/batch.h"
#include "harness/repro/recorder.h"

enum { QUICK_TRIALS = 256, DEEP_TRIALS = 2048, LEAST_TRIALS = 64, MOST_TRIALS = 8192 }; /* of each form */

static char *test_name(const struct probe_set *set, size_t probe, enum type type) {
    return format("%s/%s/%s", set->family, set->probes[probe].name, type_info[type].name);
}

void probe_set_list(const struct probe_set *set, struct strings *names) {
    for (size_t p = 0; p < set->count; p++)
        for (enum type type = F16; type <= F64; type++)
            strings_adopt(names, test_name(set, p, type));
}

void probe_set_plan(const struct probe_set *set, const struct request *request, const struct device *device,
                    struct plan *plan) {
    struct strings flag_sets = request_flag_sets(request, set->bearing);
    for (size_t f = 0; f < flag_sets.count && (request_widths(request) & WIDTH(1)); f++) {
        struct job *job = NULL;
        for (size_t p = 0; p < set->count; p++) {
            for (enum type type = F16; type <= F64; type++) {
                char *test = test_name(set, p, type);
                if (request_selects(request, test)) {
                    job = job ? job : plan_add_job(plan, set->file, device->id, NULL);
                    job->cost = 0.6;
                    job_add_cell(job, test, "", flag_sets.items[f], 1,
                                 device_refusal(device, type, flag_sets.items[f]));
                }
                free(test);
            }
        }
    }
    strings_free(&flag_sets);
}

static struct probe_trials trials_for(const struct probe_set *set, const struct task *task,
                                      const char *test) {
    struct probe_trials tried = {.probe = set->probes, .file = set->file};
    type_named(strrchr(test, '/') + 1, &tried.type);
    for (size_t p = 0; p < set->count; p++) {
        char *name = test_name(set, p, tried.type);
        if (strcmp(name, test) == 0)
            tried.probe = &set->probes[p];
        free(name);
    }
    while (tried.form_count < MOST_FORMS && tried.probe->forms[tried.form_count].function)
        tried.form_count++;
    const struct settings *settings = &task->settings;
    tried.trials_per_form = settings->inputs ? larger(LEAST_TRIALS, smaller(settings->inputs, MOST_TRIALS))
                            : settings->depth == QUICK ? QUICK_TRIALS
                                                       : DEEP_TRIALS;
    tried.trials = allocate(tried.form_count * tried.trials_per_form, sizeof(struct trial));
    return tried;
}

/* Operands and results are laid out in rows of one value a trial, form after form. */
struct probe_rows {
    size_t operands, results;
};

/* `forms`, if not NULL, gets the list that the kernel expands. */
static struct probe_rows lay_out(const struct cell_batch *batch, enum type type, struct text *forms) {
    struct probe_rows rows = {0};
    for (size_t c = batch->first; c < batch->end; c++) {
        const struct probe_trials *tried = (struct probe_trials *)batch->context + c;
        for (size_t f = 0; tried->type == type && f < tried->form_count; f++) {
            const struct form *form = &tried->probe->forms[f];
            if (forms)
                text_add(forms, " FORM(%s, %zu, %d, %zu)", form->function, rows.operands, form->operands,
                         rows.results);
            rows.operands += (size_t)form->operands;
            rows.results++;
        }
    }
    return rows;
}

static void add_section(struct text *source, const char *file, enum type type, const char *forms) {
    text_add(source,
             "#undef T\n#undef DIGITS\n#undef FORMS\n#define T %s\n#define DIGITS %d\n#define FORMS%s\n",
             type_info[type].cl_name, type_info[type].precision, forms);
    add_kernel_file(source, "probe/forms.cl");
    add_kernel_file(source, file);
}

static char *source_of(const struct cell_batch *batch) {
    struct text source = {0};
    add_kernel_file(&source, "prelude.cl");
    for (enum type type = F16; type <= F64; type++) {
        struct text forms = {0};
        if (lay_out(batch, type, &forms).results)
            add_section(&source, ((struct probe_trials *)batch->context)->file, type, forms.data);
        free(forms.data);
    }
    return text_take(&source);
}

/* Stores the operands from `*used` on. Sets the stimulus, which no other cell bears on. */
static void draw_trials(const struct cell_batch *batch, struct probe_trials *tried, void *operands,
                        size_t *used) {
    const enum type type = tried->type;
    const struct rounded_type in = {type, batch->task->device.floats[type].round_to_nearest ? TO_NEAREST
                                                                                            : TOWARD_ZERO};
    const size_t start = *used;
    for (size_t f = 0; f < tried->form_count; f++) {
        const struct form *form = &tried->probe->forms[f];
        const uint64_t seed = random_seed_for(batch->task->settings.seed, form->function);
        for (size_t i = 0; i < tried->trials_per_form; i++) {
            struct trial *trial = &tried->trials[f * tried->trials_per_form + i];
            struct random random = random_at(seed, i);
            form->draw(in, &random, trial);
            for (int k = 0; k < form->operands; k++)
                store_bits(type, operands, (*used)++, bits_of(type, trial->x[k]));
        }
    }
    struct text source = {0};
    add_section(&source, tried->file, type, "");
    tried->stimulus = digest_values(type, (char *)operands + start * (size_t)type_info[type].size,
                                    *used - start, random_seed_for(0, source.data));
    free(source.data);
}

/* The probes of a type share a launch, and each is given its forms' share of the time. */
static struct launch_outcome launch_type(const struct cell_batch *batch, struct ocl_program *program,
                                         enum type type) {
    struct probe_trials *of_cell = batch->context;
    const struct probe_rows rows = lay_out(batch, type, NULL);
    if (rows.results == 0)
        return (struct launch_outcome){0};
    const size_t trials = of_cell->trials_per_form, size = (size_t)type_info[type].size;
    char *operands = allocate(rows.operands * trials, size),
         *name = format("probe_%s", type_info[type].cl_name);
    for (size_t c = batch->first, used = 0; c < batch->end; c++) {
        if (of_cell[c].type == type) {
            (used ? task_blame_also : task_blame)(batch->task, c);
            draw_trials(batch, &of_cell[c], operands, &used);
        }
    }
    const struct launch_argument arguments[] = {
        {.name = "out", .use = USE_OUTPUT, .type = type, .count = rows.results * trials},
        {.name = "in", .type = type, .count = rows.operands * trials, .values = operands}};
    const struct ocl_range range = {.global = {trials}, .local = {1}}; /* the cheapest to compile */
    const struct launch_description description = {
        .call = {ocl_kernel_new(program, name), range, arguments, COUNT_OF(arguments)}};
    const struct launch_outcome outcome = launch_examine(batch->task, &description, ONE_POISON(POISON_HUGE));
    for (size_t c = batch->first, row = 0; c < batch->end; c++) {
        if (of_cell[c].type == type) {
            of_cell[c].results = (char *)outcome.first.arrays[0].values + row * trials * size;
            of_cell[c].kernel_ns = outcome.kernel_ns * of_cell[c].form_count / rows.results;
            row += of_cell[c].form_count;
        }
    }
    ocl_kernel_free(description.call.kernel);
    free(operands);
    free(name);
    return outcome;
}

static void report(struct task *task, size_t cell, const struct probe_trials *tried,
                   const struct launch_fault *fault) {
    struct record record = probe_judge(tried, &task->device, flags_in_force(task->cells[cell].flags));
    if (record.worst)
        recorder_wrong_element(0, (size_t)record.worst->index,
                               accepted_within(tried->type, strtold(record.worst->got, NULL),
                                               strtold(record.worst->want, NULL), 0));
    record.stimulus = hex_hash(tried->stimulus);
    record.kernel_ns = tried->kernel_ns;
    batch_report(task, cell, &record, fault);
}

static bool run_probes(const struct cell_batch *batch, struct ocl_program *program) {
    const struct probe_trials *of_cell = batch->context;
    struct launch_outcome outcomes[F64 + 1];
    bool whole = true;
    for (enum type type = F16; type <= F64; type++) {
        outcomes[type] = launch_type(batch, program, type);
        whole = whole && !batch_must_split(batch, &outcomes[type].fault);
    }
    for (size_t c = batch->first; whole && c < batch->end && !task_failed(batch->task); c++)
        report(batch->task, c, &of_cell[c], &outcomes[of_cell[c].type].fault);
    for (enum type type = F16; type <= F64; type++)
        launch_outcome_free(&outcomes[type]);
    return whole;
}

void probe_set_run(const struct probe_set *set, struct task *task) {
    struct probe_trials *of_cell = allocate(task->cell_count, sizeof *of_cell);
    for (size_t c = 0; c < task->cell_count; c++)
        of_cell[c] = trials_for(set, task, task->cells[c].test);
    batch_run(&(struct batch_steps){source_of, run_probes},
              &(struct cell_batch){task, of_cell, .end = task->cell_count});
    for (size_t c = 0; c < task->cell_count; c++)
        free(of_cell[c].trials);
    free(of_cell);
}
