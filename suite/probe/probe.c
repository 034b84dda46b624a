/* Plans and runs a set of probes: a job and a program for each flag set, and a kernel for each type. */
#include "suite/probe/probe.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/launch/guard.h"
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

/* Some cells of a task that share a program. */
struct bench {
    const struct probe_set *set;
    struct task *task;
    const struct experiment *experiments; /* by cell of the task */
    size_t first, end;
};

static struct experiment experiment_for(const struct probe_set *set, const struct task *task,
                                        const char *test) {
    struct experiment experiment = {.probe = set->probes};
    type_named(strrchr(test, '/') + 1, &experiment.type);
    for (size_t p = 0; p < set->count; p++) {
        char *name = test_name(set, p, experiment.type);
        if (strcmp(name, test) == 0)
            experiment.probe = &set->probes[p];
        free(name);
    }
    while (experiment.form_count < MOST_FORMS && experiment.probe->forms[experiment.form_count].function)
        experiment.form_count++;
    const struct settings *settings = &task->settings;
    experiment.trials_per_form = settings->inputs
                                     ? larger(LEAST_TRIALS, smaller(settings->inputs, MOST_TRIALS))
                                 : settings->depth == QUICK ? QUICK_TRIALS
                                                            : DEEP_TRIALS;
    return experiment;
}

/* Operands and results are laid out in rows of one value a trial, form after form. */
struct rows {
    size_t operands, results;
};

/* `forms`, if not NULL, gets the list that the kernel expands. */
static struct rows lay_out(const struct bench *bench, enum type type, struct text *forms) {
    struct rows rows = {0};
    for (size_t c = bench->first; c < bench->end; c++) {
        const struct experiment *experiment = &bench->experiments[c];
        for (size_t f = 0; experiment->type == type && f < experiment->form_count; f++) {
            const struct form *form = &experiment->probe->forms[f];
            if (forms)
                text_add(forms, " FORM(%s, %zu, %d, %zu)", form->function, rows.operands, form->operands,
                         rows.results);
            rows.operands += (size_t)form->operands;
            rows.results++;
        }
    }
    return rows;
}

static void add_section(struct text *source, const struct probe_set *set, enum type type, const char *forms) {
    text_add(source,
             "#undef T\n#undef DIGITS\n#undef FORMS\n#define T %s\n#define DIGITS %d\n#define FORMS%s\n",
             type_info[type].cl_name, type_info[type].precision, forms);
    add_kernel_file(source, "probe/forms.cl");
    add_kernel_file(source, set->file);
}

static char *source_of(const struct bench *bench) {
    struct text source = {0};
    add_kernel_file(&source, "prelude.cl");
    for (enum type type = F16; type <= F64; type++) {
        struct text forms = {0};
        if (lay_out(bench, type, &forms).results)
            add_section(&source, bench->set, type, forms.data);
        free(forms.data);
    }
    return text_take(&source);
}

/* Stores the operands from `*used` on. Returns the stimulus, which no other cell bears on. */
static uint64_t draw_trials(const struct bench *bench, struct experiment *experiment, void *operands,
                            size_t *used) {
    const enum type type = experiment->type;
    const struct arithmetic in = {type, bench->task->device.floats[type].round_to_nearest ? TO_NEAREST
                                                                                          : TOWARD_ZERO};
    const size_t start = *used;
    experiment->trials = allocate(experiment->form_count * experiment->trials_per_form, sizeof(struct trial));
    for (size_t f = 0; f < experiment->form_count; f++) {
        const struct form *form = &experiment->probe->forms[f];
        const uint64_t seed = random_seed_for(bench->task->settings.seed, form->function);
        for (size_t i = 0; i < experiment->trials_per_form; i++) {
            struct trial *trial = &experiment->trials[f * experiment->trials_per_form + i];
            struct random random = random_at(seed, i);
            form->draw(in, &random, trial);
            for (int k = 0; k < form->operands; k++)
                store_bits(type, operands, (*used)++, bits_of(type, trial->x[k]));
        }
    }
    struct text source = {0};
    add_section(&source, bench->set, type, "");
    uint64_t stimulus = digest_values(type, (char *)operands + start * (size_t)type_info[type].size,
                                      *used - start, random_seed_for(0, source.data));
    free(source.data);
    return stimulus;
}

/* Returns the kernel's time. */
static uint64_t launch(struct task *task, struct ocl_program *program, enum type type, struct rows rows,
                       size_t trials, const void *operands, void *results) {
    const size_t size = (size_t)type_info[type].size * trials;
    const uint64_t poison = poison_bits(type, POISON_HUGE);
    for (size_t i = 0; i < rows.results * trials; i++)
        store_bits(type, results, i, poison);
    char *name = format("probe_%s", type_info[type].cl_name);
    struct ocl_kernel *kernel = ocl_kernel_new(program, name);
    struct ocl_buffer *in = ocl_buffer_new(task->ocl, rows.operands * size),
                      *out = ocl_buffer_new(task->ocl, rows.results * size);
    ocl_write(in, 0, rows.operands * size, operands);
    ocl_write(out, 0, rows.results * size, results);
    const struct ocl_argument arguments[] = {ARG_BUFFER(out), ARG_BUFFER(in)};
    const struct ocl_range range = {.global = {trials}, .local = {1}}; /* the cheapest to compile */
    uint64_t nanoseconds = ocl_launch(kernel, range, arguments, COUNT_OF(arguments));
    ocl_read(out, 0, rows.results * size, results);
    ocl_buffer_free(in);
    ocl_buffer_free(out);
    ocl_kernel_free(kernel);
    free(name);
    return nanoseconds;
}

static void tell_recorder(enum type type, const json_t *worst) {
    recorder_wrong_value((struct recorded_buffer){.argument = 0}, (size_t)get_integer(worst, "index"),
                         legal_within(type, strtold(get_string(worst, "got"), NULL),
                                      strtold(get_string(worst, "want"), NULL), 0));
}

static void report(struct task *task, size_t cell, const struct experiment *experiment, uint64_t stimulus,
                   uint64_t nanoseconds) {
    json_t *fields = json_object();
    char *reason;
    enum verdict verdict =
        experiment_judge(experiment, &task->device, flags_in_force(task->cells[cell].flags), fields, &reason);
    if (verdict == VERDICT_FAIL)
        tell_recorder(experiment->type, json_object_get(fields, "worst"));
    set_hash(fields, "stimulus", stimulus);
    set_integer(fields, "kernel_ns", (int64_t)nanoseconds);
    task_report(task, cell, verdict, reason, fields);
    free(reason);
}

/* The probes of a type share a launch, and each is given its forms' share of the time. */
static void run_type(const struct bench *bench, struct ocl_program *program, enum type type) {
    const struct rows rows = lay_out(bench, type, NULL);
    if (rows.results == 0)
        return;
    const size_t trials = bench->experiments[0].trials_per_form, size = (size_t)type_info[type].size;
    char *operands = allocate(rows.operands * trials, size), *results = allocate(rows.results * trials, size);
    struct drawn {
        size_t cell;
        struct experiment experiment;
        uint64_t stimulus;
    } *drawn = allocate(bench->end, sizeof *drawn);
    size_t count = 0;
    for (size_t c = bench->first, used = 0, row = 0; c < bench->end; c++) {
        struct experiment experiment = bench->experiments[c];
        if (experiment.type != type)
            continue;
        (count ? task_blame_also : task_blame)(bench->task, c);
        experiment.results = results + row * trials * size;
        row += experiment.form_count;
        uint64_t stimulus = draw_trials(bench, &experiment, operands, &used);
        drawn[count++] = (struct drawn){c, experiment, stimulus};
    }
    uint64_t nanoseconds = launch(bench->task, program, type, rows, trials, operands, results);
    for (size_t i = 0; i < count; i++) {
        report(bench->task, drawn[i].cell, &drawn[i].experiment, drawn[i].stimulus,
               nanoseconds * drawn[i].experiment.form_count / rows.results);
        free(drawn[i].experiment.trials);
    }
    free(drawn);
    free(operands);
    free(results);
}

/* False if the program does not build and has several cells, which are then still unreported. */
static bool run_bench(const struct bench *bench) {
    struct task *task = bench->task;
    for (size_t c = bench->first; c < bench->end; c++)
        (c > bench->first ? task_blame_also : task_blame)(task, c);
    char *source = source_of(bench), *log;
    struct ocl_program *program = task_build(task, source, task->cells[0].flags, &log);
    const bool alone = bench->end - bench->first == 1, settled = program || alone;
    for (enum type type = F16; program && type <= F64; type++)
        run_type(bench, program, type);
    if (!program && alone)
        task_report_build_error(task, bench->first, log);
    ocl_program_free(program);
    free(source);
    free(log);
    return settled;
}

void probe_set_run(const struct probe_set *set, struct task *task) {
    struct experiment *experiments = allocate(task->cell_count, sizeof *experiments);
    for (size_t c = 0; c < task->cell_count; c++)
        experiments[c] = experiment_for(set, task, task->cells[c].test);
    if (!run_bench(&(struct bench){set, task, experiments, 0, task->cell_count}))
        for (size_t c = 0; c < task->cell_count && !task_failed(task); c++)
            run_bench(&(struct bench){set, task, experiments, c, c + 1});
    free(experiments);
}
