/* The job that runs a case file's tests on one device under one flag set.
 *
 * Its spec may have "save", the directory of --save-outputs; "repeats", further launches that look for
 * variation; and "strict", which drops the file's own relaxing options. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/outcome.h"
#include "harness/check/plan.h"

struct stage {
    struct outcome_of_test outcome; /* without fields until the test has run */
    uint64_t stimulus;
};

struct case_run {
    struct chain chain;
    struct ocl_program *built;
    char *options;
    uint64_t program_hash;
    struct stage *stages; /* by test */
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

static uint64_t stimulus_of(const struct case_run *run, const struct case_test *test,
                            const struct array *inputs) {
    const struct launch *launch = &test->launch;
    uint64_t hash = hash_text(launch->kernel, run->program_hash);
    const size_t *sizes[] = {launch->global, launch->local, launch->offset};
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        hash = digest_values(U8, sizes[i], sizeof launch->global, hash);
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct contents *in = &test->arguments[i].in;
        if (in->fill == FILL_FROM)
            hash = digest_values(U64, &run->stages[in->from_test].stimulus, 1, hash);
        else if (inputs[i].values)
            hash = digest_values(inputs[i].type, inputs[i].values, inputs[i].count, hash);
    }
    return hash;
}

static bool save_output(const struct case_run *run, const struct cell *cell, json_t *output,
                        struct array array, int width, struct error *error) {
    const struct task *task = run->chain.task;
    char *label = flags_label(cell->flags, false);
    char *whose = format("device%d-%s", task->device.id, label ? label : cell->flags);
    char *path = output_save(get_string(task->spec, "save"), cell, (size_t)get_integer(output, "arg"), whose,
                             array, width, error);
    free(whose);
    free(label);
    if (path)
        set_owned_string(output, "saved", path);
    return path != NULL;
}

/* `cell` is NULL for a stage that runs only for a later one's sake. */
static bool store_outputs(const struct case_run *run, size_t place, const struct cell *cell,
                          const struct launch_results *results, struct error *error) {
    const json_t *spec = run->chain.task->spec;
    const json_t *outputs = json_object_get(run->stages[place].outcome.fields, "outputs");
    bool ok = true;
    for (size_t i = 0; ok && cell && i < json_array_size(outputs); i++) {
        json_t *output = json_array_get(outputs, i);
        const size_t index = (size_t)get_integer(output, "arg");
        const int width = run->chain.program.file.tests[place].arguments[index].out.shape.width;
        if (*get_string(spec, "keep"))
            ok = output_keep(get_string(spec, "keep"), place, index, results->arrays[index], error);
        if (ok && *get_string(spec, "save"))
            ok = save_output(run, cell, output, results->arrays[index], width, error);
    }
    return ok;
}

static void run_stage(struct case_run *run, size_t place, const struct cell *cell) {
    struct chain *chain = &run->chain;
    const struct case_test *test = &chain->program.file.tests[place];
    struct stage *stage = &run->stages[place];
    struct launch_outcome found = {0};
    struct error error = {""};
    struct test_launch launch;
    bool ok = chain_describe(chain, place, run->built, test->launch.kernel, false, &launch, &error);
    if (ok) {
        struct launch_effort effort = EVERY_POISON;
        effort.repeats = (int)get_integer(chain->task->spec, "repeats");
        stage->stimulus = stimulus_of(run, test, launch.inputs);
        found = launch_examine(chain->task, &launch.description, effort);
    }
    if (ok && !task_failed(chain->task)) {
        stage->outcome = judge_test(chain, place, &found, &launch.names, flags_in_force(run->options));
        set_hash(stage->outcome.fields, "stimulus", stage->stimulus);
        ok = store_outputs(run, place, cell, &found.first, &error);
        chain_hand_on(chain, place, &found.first);
    }
    if (!ok) {
        outcome_of_test_free(&stage->outcome);
        stage->outcome = (struct outcome_of_test){VERDICT_ERROR, duplicate(error.text), json_object(), false};
    }
    launch_outcome_free(&found);
    test_launch_free(&launch);
}

/* A stage inherits the variation of those before it, and names the first of them that went astray. */
static void describe_chain(struct case_run *run, size_t place, const bool *needed) {
    const struct case_file *file = &run->chain.program.file;
    struct outcome_of_test *outcome = &run->stages[place].outcome;
    json_t *earlier = json_array();
    size_t failing = SIZE_MAX, diverging = SIZE_MAX;
    for (size_t t = 0; t <= place; t++) {
        const struct outcome_of_test *stage = &run->stages[t].outcome;
        if (!needed[t])
            continue;
        if (t < place)
            json_array_append_new(earlier, json_string(file->tests[t].name));
        failing = smaller(failing, is_failure(stage->verdict) ? t : SIZE_MAX);
        diverging = smaller(diverging, stage->diverges ? t : SIZE_MAX);
        if (get_bool(stage->fields, "order_dependent"))
            set_bool(outcome->fields, "order_dependent", true);
    }
    if (json_array_size(earlier) > 0) {
        json_object_set(outcome->fields, "earlier_stages", earlier);
        if (smaller(failing, diverging) <= place)
            set_string(outcome->fields, "first_divergence", file->tests[smaller(failing, diverging)].name);
        if (failing <= place)
            set_string(outcome->fields, "first_failure", file->tests[failing].name);
    }
    if (failing < place && outcome->reason) {
        char *reason =
            format("%s; the first stage that fails is \"%s\"", outcome->reason, file->tests[failing].name);
        free(outcome->reason);
        outcome->reason = reason;
    }
    json_decref(earlier);
}

static void run_cell(struct case_run *run, size_t cell) {
    struct task *task = run->chain.task;
    const size_t place = chain_place(&run->chain, cell);
    bool *needed = stages_of(&run->chain.program.file, place);
    task_blame(task, cell);
    for (size_t t = 0; t <= place && !task_failed(task); t++)
        if (needed[t] && !run->stages[t].outcome.fields)
            run_stage(run, t, t == place ? &task->cells[cell] : NULL);
    if (!task_failed(task)) {
        const struct outcome_of_test *outcome = &run->stages[place].outcome;
        describe_chain(run, place, needed);
        task_report(task, cell, outcome->verdict, outcome->reason, json_incref(outcome->fields));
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
    const char *flags = task->cells[0].flags, *own = program->file.build_options;
    run->options = program_build_options(program, &task->device, flags);
    bool unfused = (flags_in_force(flags) | flags_in_force(own ? own : "")) & FLAG_CONTRACT_OFF;
    char *text = format("%s%s", unfused ? "#pragma OPENCL FP_CONTRACT OFF\n#line 1\n" : "", program->text),
         *log;
    run->program_hash = hash_text(program->text, hash_text(own ? own : "", 0));
    task_blame(task, 0);
    run->built = ocl_build(task->ocl, text, run->options, &log);
    free(text);
    return log;
}

/* A file without tests has one cell, for its build. */
static void report_build(struct case_run *run) {
    json_t *fields = json_object();
    bool as_expected = !run->built == run->chain.program.file.expect_build_failure;
    set_hash(fields, "stimulus", run->program_hash);
    task_report(run->chain.task, 0, as_expected ? VERDICT_PASS : VERDICT_FAIL,
                as_expected ? NULL : "expect_build_fail is set, but the program builds", fields);
}

static void run_case(struct task *task) {
    struct case_run run = {0};
    const struct case_file *file = &run.chain.program.file;
    char *log = chain_open(&run.chain, task) ? build(&run) : NULL;
    run.stages = allocate(file->test_count, sizeof *run.stages);
    for (size_t cell = 0; log && cell < task->cell_count && !task_failed(task); cell++) {
        if (!run.built && !file->expect_build_failure)
            task_report_build_error(task, cell, log);
        else if (file->test_count == 0)
            report_build(&run);
        else
            run_cell(&run, cell);
    }
    for (size_t i = 0; i < file->test_count; i++)
        outcome_of_test_free(&run.stages[i].outcome);
    free(run.stages);
    free(run.options);
    free(log);
    ocl_program_free(run.built);
    chain_close(&run.chain);
}

static const struct job_kind case_job = {.name = CASE_JOB, .run = run_case};
REGISTER_JOB_KIND(case_job)
