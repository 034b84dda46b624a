/* The job that runs a case file's tests on one device under one flag set.
 *
 * Its spec may have "save", the directory of --save-outputs; "repeats", further launches that look for
 * variation; "strict", which drops the file's own relaxing options; "unsafe", an object with the tests that
 * must not be launched; "clean", one with those that the sanitizer has cleared; "group", a local size for the
 * first dimension; "blame_flags", to try a test that fails again without the file's own relaxing options; and
 * "only_carry", to keep the buffers that tests hand on in place of the outputs. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/idle.h"
#include "harness/check/outcome.h"
#include "harness/check/piglit.h"
#include "harness/check/plan.h"
#include "harness/check/relaxed.h"
#include "harness/check/test_launch.h"

enum { MOST_LISTED_STAGES = 100 }; /* or the records of a chain would grow with the square of its length */

struct stage_result {
    bool has_run;
    struct test_result result;
    uint64_t stimulus;
};

struct case_run {
    struct chain chain;
    struct ocl_program *built, *built_strictly; /* the second only once a failure calls for it */
    char *options;
    uint64_t program_hash;
    struct stage_result *stages; /* by test */
};

/* Without #line, so that a file keeps its hash when it moves. */
static uint64_t hash_text(const char *text, uint64_t hash) {
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        if (length > 0 && !starts_with(text, "#line "))
            hash = digest_values(U8, text, length, hash);
    }
    return hash;
}

/* What a kernel sees of an argument beside its values. */
static uint64_t hash_form(const struct argument *argument, uint64_t hash) {
    const struct image_sampler sampler = argument->sampler;
    const struct shape shape = argument_result(argument)->shape;
    char *form =
        argument->kind == ARGUMENT_SAMPLER ? format("sampler %d %s %d", sampler.normalized,
                                                    addressing_names[sampler.addressing], sampler.linear)
        : argument->kind == ARGUMENT_ALIAS ? format("alias %zu %zu", argument->alias, argument->alias_offset)
        : argument->kind == ARGUMENT_IMAGE ? shape_text(shape)
                                           : duplicate("");
    hash = hash_text(form, hash);
    free(form);
    return hash;
}

static uint64_t stimulus_of(const struct case_run *run, const struct case_test *test,
                            const struct array *inputs) {
    const struct launch *launch = &test->launch;
    uint64_t hash = hash_text(launch->kernel, run->program_hash);
    const size_t *sizes[] = {launch->global, launch->local, launch->offset};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        hash = digest_values(U8, sizes[i], sizeof launch->global, hash);
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct contents *in = &test->arguments[i].in;
        hash = hash_form(&test->arguments[i], hash);
        if (in->fill == FILL_FROM)
            hash = digest_values(U64, &run->stages[in->from_test].stimulus, 1, hash);
        else if (inputs[i].values)
            hash = digest_values(inputs[i].type, inputs[i].values, inputs[i].count, hash);
    }
    return hash;
}

static bool save_output(const struct case_run *run, const struct cell *cell, struct output_figures *output,
                        struct array array, int width, struct error *error) {
    const struct task *task = run->chain.task;
    char *label = flags_label(cell->flags, false);
    char *whose = format("device%d-%s", task->device.id, label ? label : cell->flags);
    char *path = output_save(get_string(task->spec, "save"), cell, output->arg, whose, array, width, error);
    free(whose);
    free(label);
    if (path)
        output->saved = path;
    return path != NULL;
}

/* `cell` is NULL for a stage that runs only for a later one's sake. */
static bool store_outputs(const struct case_run *run, size_t place, const struct cell *cell,
                          const struct launch_results *results, struct error *error) {
    const json_t *spec = run->chain.task->spec;
    const struct record *record = &run->stages[place].result.record;
    const struct argument *arguments = run->chain.program.file.tests[place].arguments;
    const bool only_carry = get_bool(spec, "only_carry");
    bool ok = true;
    for (size_t i = 0; ok && only_carry && i < results->count; i++)
        ok = !arguments[i].carried ||
             output_keep(get_string(spec, "keep"), place, i, results->arrays[i], error);
    for (size_t i = 0; ok && cell && !only_carry && i < record->output_count; i++) {
        struct output_figures *output = &record->outputs[i];
        const size_t index = output->arg;
        const int width = arguments[index].out.shape.width;
        if (*get_string(spec, "keep"))
            ok = output_keep(get_string(spec, "keep"), place, index, results->arrays[index], error);
        if (ok && *get_string(spec, "save"))
            ok = save_output(run, cell, output, results->arrays[index], width, error);
    }
    return ok;
}

static struct test_result try_test(const struct case_run *run, size_t place, const struct test_launch *launch,
                                   struct launch_outcome *found) {
    struct task *task = run->chain.task;
    const struct case_test *test = &run->chain.program.file.tests[place];
    struct launch_effort effort = EVERY_POISON;
    effort.repeats = (int)get_integer(task->spec, "repeats");
    effort.poison_local = !task->settings.no_guards && !get_bool(task->spec, "only_carry") &&
                          !json_object_get(json_object_get(task->spec, "clean"), test->name) &&
                          kernel_cooperates(&run->chain.program, test->launch.kernel);
    chain_set_deadline(&run->chain, place);
    *found = launch_examine(task, &launch->description, effort);
    if (!found->fault.words)
        found->fault = idle_kernel_fault(&run->chain, place, launch, found);
    return judge_test(&run->chain, place, found, &launch->names, flags_in_force(run->options));
}

/* Replaces the result and what was found, if nothing goes wrong. */
static void try_groups_of_one(const struct case_run *run, size_t place, struct test_launch *launch,
                              struct test_result *result, struct launch_outcome *found) {
    size_t *local = launch->description.call.range.local;
    local[0] = local[1] = local[2] = 1;
    struct launch_outcome alone;
    struct test_result second = try_test(run, place, launch, &alone);
    record_free(second.went_wrong ? &second.record : &result->record);
    launch_outcome_free(second.went_wrong ? &alone : found);
    if (second.went_wrong)
        return;
    *result = second;
    *found = alone;
    replace_text(
        &result->record.note,
        duplicate("It is right in work-groups of one work-item, as piglit runs a test without local_size, "
                  "and wrong in those that the driver chooses. To have that fail, write local_size: NULL."));
}

static struct ocl_program *compile(const struct case_run *run, const char *options, char **log) {
    const struct program *program = &run->chain.program;
    const char *flags = run->chain.task->cells[0].flags, *own = program->file.build_options;
    const bool unfused = (flags_in_force(flags) | flags_in_force(own ? own : "")) & FLAG_CONTRACT_OFF;
    char *text = format("%s%s", unfused ? "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" : "", program->text);
    struct ocl_program *built = task_compile(run->chain.task, text, options, log);
    free(text);
    return built;
}

static bool is_right_without_licences(struct case_run *run, size_t place) {
    const char *kernel = run->chain.program.file.tests[place].launch.kernel;
    char *options = without_licences(run->options), *log = NULL;
    struct test_launch launch = {0};
    struct error ignored;
    bool is_right = false;
    if (!run->built_strictly)
        run->built_strictly = compile(run, options, &log);
    if (run->built_strictly &&
        chain_describe(&run->chain, place, run->built_strictly, kernel, false, &launch, &ignored)) {
        struct launch_outcome found;
        struct test_result result = try_test(run, place, &launch, &found);
        is_right = !result.went_wrong && !task_failed(run->chain.task);
        record_free(&result.record);
        launch_outcome_free(&found);
    }
    test_launch_free(&launch);
    free(options);
    free(log);
    return is_right;
}

static void try_without_licences(struct case_run *run, size_t place, struct record *record) {
    const struct program *program = &run->chain.program;
    char *own = own_licences(&program->file);
    if (*own && record->verdict == VERDICT_FAIL && record->failures && !record->causes &&
        is_right_without_licences(run, place))
        blame_own_licences(record, program, program->file.tests[place].launch.kernel);
    free(own);
}

static void resize_groups(struct ocl_range *range, size_t size) {
    for (size_t d = 0; d < COUNT_OF(range->local); d++)
        range->local[d] = d == 0 ? size : larger(range->local[d], 1);
}

static void run_stage(struct case_run *run, size_t place, const struct cell *cell) {
    struct chain *chain = &run->chain;
    const struct case_test *test = &chain->program.file.tests[place];
    struct stage_result *stage = &run->stages[place];
    struct launch_outcome found = {0};
    struct error error = {""};
    struct test_launch launch;
    bool ok = chain_describe(chain, place, run->built, test->launch.kernel, false, &launch, &error);
    *stage = (struct stage_result){.has_run = true, .result = {.record = record_blank()}};
    if (ok && cell && get_integer(chain->task->spec, "group"))
        resize_groups(&launch.description.call.range, (size_t)get_integer(chain->task->spec, "group"));
    if (ok) {
        stage->stimulus = stimulus_of(run, test, launch.inputs);
        stage->result = try_test(run, place, &launch, &found);
        if (stage->result.went_wrong && launch.description.call.range.local[0] == 0 &&
            may_mean_groups_of_one(&chain->program, test))
            try_groups_of_one(run, place, &launch, &stage->result, &found);
        if (get_bool(chain->task->spec, "blame_flags"))
            try_without_licences(run, place, &stage->result.record);
        stage->result.record.stimulus = hex_hash(stage->stimulus);
        ok = task_failed(chain->task) || store_outputs(run, place, cell, &found.first, &error);
        chain_hand_on(chain, place, &found.first);
    }
    if (!ok) {
        record_free(&stage->result.record);
        stage->result = (struct test_result){.record = record_of_verdict(VERDICT_ERROR, error.text)};
    }
    launch_outcome_free(&found);
    test_launch_free(&launch);
}

/* A stage inherits the variation of those before it, and names the first of them that went astray. */
static void describe_chain(const struct case_run *run, size_t place, const bool *needed,
                           struct record *record) {
    const struct case_test *tests = run->chain.program.file.tests;
    size_t failing = SIZE_MAX, diverging = SIZE_MAX, earlier = 0, first_listed = place;
    for (size_t t = place + 1; t-- > 0;) {
        const struct test_result *result = &run->stages[t].result;
        if (!needed[t])
            continue;
        if (t < place && ++earlier <= MOST_LISTED_STAGES)
            first_listed = t;
        failing = is_failure(result->record.verdict) ? t : failing;
        diverging = failing == t || result->diverges ? t : diverging;
        record->order_dependent |= result->record.order_dependent;
    }
    for (size_t t = first_listed; t < place; t++)
        if (needed[t])
            strings_add(&record->earlier_stages, tests[t].name);
    if (earlier && diverging <= place)
        record->first_divergence = duplicate(tests[diverging].name);
    if (earlier && failing <= place)
        record->first_failure = duplicate(tests[failing].name);
    if (failing < place && *record->reason)
        replace_text(&record->reason,
                     format("%s; the first stage that fails is \"%s\"", record->reason, tests[failing].name));
}

static void run_cell(struct case_run *run, size_t cell) {
    struct task *task = run->chain.task;
    const size_t place = chain_place(&run->chain, cell);
    bool *needed = stages_of(&run->chain.program.file, place);
    task_blame(task, cell);
    for (size_t t = 0; t <= place && !task_failed(task); t++)
        if (needed[t] && !run->stages[t].has_run)
            run_stage(run, t, t == place ? &task->cells[cell] : NULL);
    if (!task_failed(task)) {
        struct record record = record_copy(&run->stages[place].result.record);
        describe_chain(run, place, needed, &record);
        task_record(task, cell, &record);
    }
    free(needed);
}

static char *build(struct case_run *run) {
    struct task *task = run->chain.task;
    struct program *program = &run->chain.program;
    char *given = program->file.build_options;
    if (given && get_bool(task->spec, "strict")) {
        program->file.build_options = without_licences(given);
        free(given);
    }
    const char *own = program->file.build_options;
    char *log;
    run->options = program_build_options(program, &task->device, task->cells[0].flags);
    run->program_hash = hash_text(program->text, hash_text(own ? own : "", 0));
    task_blame(task, 0);
    run->built = compile(run, run->options, &log);
    return log;
}

/* A file without tests has one cell, for its build. */
static void report_build(struct case_run *run) {
    const bool as_expected = !run->built == run->chain.program.file.expect_build_failure;
    struct record record =
        as_expected ? record_of_verdict(VERDICT_PASS, NULL)
                    : record_of_verdict(VERDICT_FAIL, "expect_build_fail is set, but the program builds");
    record.stimulus = hex_hash(run->program_hash);
    task_record(run->chain.task, 0, &record);
}

/* The parent adds the fault. */
static void report_not_launched(struct task *task, size_t cell) {
    struct record record = record_of_verdict(VERDICT_FAIL, "the sanitizer found a fault");
    record.note = duplicate("It was not launched, since such a fault can hang a device or damage memory.");
    task_record(task, cell, &record);
}

/* Some drivers build a version that they do not claim, so this is asked only after a build has failed. */
static bool lacks_own_version(const struct case_file *file, const struct device *device) {
    const char *option = file->build_options ? strstr(file->build_options, "-cl-std=CL") : NULL;
    const int version = option ? (int)(100 * strtod(option + strlen("-cl-std=CL"), NULL)) : 0;
    return (version == 200 || version == 300) &&
           newest_c_version(&(struct case_file){.most_c_version = version}, device) != version;
}

static void run_case(struct task *task) {
    struct case_run run = {0};
    const struct case_file *file = &run.chain.program.file;
    char *log = chain_open(&run.chain, task) ? build(&run) : NULL;
    run.stages = allocate(file->test_count, sizeof *run.stages);
    for (size_t cell = 0; log && cell < task->cell_count && !task_failed(task); cell++) {
        char *refusal = test_refusal(&run.chain, chain_place(&run.chain, cell));
        if (!refusal && run.built && file->recorded_on && file->test_count &&
            !local_memory_fits(&run.chain, &file->tests[chain_place(&run.chain, cell)], run.built, false))
            refusal = duplicate("the device has less local memory than the launch needs");
        if (refusal)
            task_verdict(task, cell, VERDICT_SKIP, refusal);
        else if (!run.built && !file->expect_build_failure && lacks_own_version(file, &task->device))
            task_verdict(task, cell, VERDICT_SKIP,
                         "the device lacks the OpenCL C that build_options asks for");
        else if (!run.built && (!file->expect_build_failure || offline_failure(log)))
            task_report_build_error(task, cell, log);
        else if (file->test_count == 0)
            report_build(&run);
        else if (get_bool(json_object_get(task->spec, "unsafe"), task->cells[cell].test))
            report_not_launched(task, cell);
        else
            run_cell(&run, cell);
        free(refusal);
    }
    for (size_t i = 0; i < file->test_count; i++)
        if (run.stages[i].has_run)
            record_free(&run.stages[i].result.record);
    free(run.stages);
    free(run.options);
    free(log);
    ocl_program_free(run.built);
    ocl_program_free(run.built_strictly);
    chain_close(&run.chain);
}

static const struct job_kind case_job = {.name = CASE_JOB, .run = run_case};
REGISTER_JOB_KIND(case_job)
