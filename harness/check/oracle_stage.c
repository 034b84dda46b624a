#include "harness/check/oracle_stage.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/test_launch.h"
#include "harness/check/validate.h"
#include "harness/inputs/random.h"

static struct edits edits_for(const struct oracle_builds *builds, const struct kernel_code *code,
                              bool in_double) {
    const struct case_file *file = &builds->chain->program.file;
    if (!builds->noisy)
        return (struct edits){0};
    const unsigned in_force = flags_in_force(file->build_options ? file->build_options : "");
    return noise_edits(code, (struct noise_settings){in_double, in_force & FLAG_UNSAFE_MATH});
}

/* NULL, with the reason, if there is none. */
static char *kernel_text(const struct oracle_builds *builds, const char *kernel, bool in_double,
                         struct error *error) {
    const struct program *program = &builds->chain->program;
    if (!*kernel || (!in_double && !builds->noisy))
        return format("#pragma OPENCL FP_CONTRACT OFF\n#line 1\n%s", program->text);
    if (!program->tree.nodes) {
        *error = program->unreadable;
        return NULL;
    }
    const struct kernel_code code = kernel_code(&program->tree, kernel);
    struct edits edits = edits_for(builds, &code, in_double);
    struct text text = {0};
    if (builds->noisy) {
        add_noise_macros(&text);
        add_kernel_file(&text, "check/rounding.cl");
    }
    char *promoted = in_double ? promote(&program->tree, kernel, &edits, error).text : NULL;
    text_add(&text, "%s", promoted ? promoted : program->tree.extensions);
    if (!in_double) {
        add_edited(&text, &code, &edits);
        edits_free(&edits);
    }
    const bool ok = promoted || !in_double;
    free(promoted);
    free(code.items);
    if (!ok)
        free(text.data);
    return ok ? text_take(&text) : NULL;
}

static char *oracle_options(const struct oracle_builds *builds, const char *kernel, bool is_preprocessed) {
    const struct program *program = &builds->chain->program;
    const struct task *task = builds->chain->task;
    char *language = language_option(program, &task->device, task->cells[0].flags),
         *all = program_build_options(program, &task->device, task->cells[0].flags),
         *kept = is_preprocessed ? duplicate(language) : without_licences(all);
    char *version = strstr(kept, "-cl-std=CL2.0");
    if (version && strcmp(language, "-cl-std=CL3.0") == 0)
        version[strlen("-cl-std=CL")] = '3';
    /* Without its optimizer, a driver may make other sub-groups, or none. */
    const bool optimizes = builds->noisy || (*kernel && kernel_has_sub_groups(program, kernel));
    char *options = format("%s %s", optimizes ? "" : "-cl-opt-disable", kept);
    free(kept);
    free(all);
    free(language);
    return options;
}

static struct ocl_program *try_build(const struct oracle_builds *builds, const char *kernel, bool in_double,
                                     struct error *error) {
    char *text = kernel_text(builds, kernel, in_double, error), *log = NULL;
    char *options = oracle_options(builds, kernel, *kernel && (in_double || builds->noisy));
    struct ocl_program *built = text ? ocl_build(builds->chain->task->ocl, text, options, &log) : NULL;
    const char *first = log ? strcasestr(log, "error") : NULL;
    while (first && first > log && first[-1] != '\n')
        first--;
    first = first ? first : log;
    if (log)
        fail(error, "it does not build%s (%.*s)", in_double ? " in double" : "",
             (int)smaller(strcspn(first, "\n"), 600), first);
    free(log);
    free(options);
    free(text);
    return built;
}

/* Programs size their local memory to the device, and in double it is twice as large. */
static bool fits_in_double(const struct chain *chain, const char *kernel, struct ocl_program *built,
                           struct error *error) {
    const struct case_file *file = &chain->program.file;
    for (const struct case_test *test = file->tests; test < file->tests + file->test_count; test++)
        if (strcmp(test->launch.kernel, kernel) == 0 && !local_memory_fits(chain, test, built, true))
            return fail(error, "in double it needs more local memory than the oracle's device has");
    return true;
}

static struct oracle_build build_anew(const struct oracle_builds *builds, const char *kernel) {
    struct error error = {"no device has f64"};
    struct oracle_build build = {.kernel = kernel};
    if (!*kernel || device_has_type(&builds->chain->task->device, F64))
        build.built = try_build(builds, kernel, true, &error);
    if (build.built && !fits_in_double(builds->chain, kernel, build.built, &error)) {
        ocl_program_free(build.built);
        build.built = NULL;
    }
    if (!build.built && *kernel) {
        build.obstacle = duplicate(error.text);
        build.built = try_build(builds, kernel, false, &error);
    }
    build.failure = build.built ? NULL : duplicate(error.text);
    return build;
}

/* Trials are of the kernel itself: a reference kernel may well round less. */
static const char *twin_of(const struct oracle_builds *builds, const struct case_test *test) {
    return builds->noisy ? NULL : test->launch.reference_kernel;
}

struct oracle_build oracle_build_for(struct oracle_builds *builds, const struct case_test *test) {
    const char *kernel = twin_of(builds, test) ? "" : test->launch.kernel;
    for (size_t i = 0; i < builds->count; i++)
        if (strcmp(builds->items[i].kernel, kernel) == 0)
            return builds->items[i];
    const struct oracle_build build = build_anew(builds, kernel);
    APPEND(builds->items, builds->count, build);
    return build;
}

void oracle_builds_free(struct oracle_builds *builds) {
    for (size_t i = 0; i < builds->count; i++) {
        ocl_program_free(builds->items[i].built);
        free(builds->items[i].failure);
        free(builds->items[i].obstacle);
    }
    free(builds->items);
}

/* By a half to one unit roundoff of the header's type, up or down; for double, by whole ulps. Whole numbers
 * that are passed by value are mostly counts, and stay. */
static void nudge_inputs(const struct case_test *test, struct array *inputs, uint64_t seed) {
    for (size_t a = 0; a < test->argument_count; a++) {
        const struct argument *argument = &test->arguments[a];
        const enum type type = argument->in.shape.type;
        double *values = inputs[a].type == F64 ? inputs[a].values : NULL;
        const double unit = ldexp(type == F64 ? 2 : 1, -type_info[type].precision);
        const uint64_t key = random_at(seed, a).key;
        for (size_t i = 0; values && i < inputs[a].count; i++) {
            struct random random = random_at(key, i);
            double size = unit * random_uniform(&random, 0.5, 1);
            if (isfinite(values[i]) && (argument->kind != ARGUMENT_VALUE || values[i] != floor(values[i])))
                values[i] += values[i] * (random_below(&random, 2) ? size : -size);
        }
    }
}

/* A compiler may choose another size for the kernel in double, or without its optimizer. */
static bool has_same_sub_groups(const struct chain *chain, const char *name, const struct kernel_call *call,
                                struct error *error) {
    if (!kernel_has_sub_groups(&chain->program, name))
        return true;
    char *log,
        *options = program_build_options(&chain->program, &chain->task->device, chain->task->cells[0].flags);
    struct ocl_program *built = task_compile(chain->task, chain->program.text, options, &log);
    struct ocl_kernel *kernel = built ? ocl_kernel_new(built, name) : NULL;
    const size_t written = ocl_sub_group_size(kernel, call->range.local),
                 own = ocl_sub_group_size(call->kernel, call->range.local);
    ocl_kernel_free(kernel);
    ocl_program_free(built);
    free(options);
    free(log);
    return written == own ||
           fail(error,
                "the device gives the kernel sub-groups of %zu, and its oracle sub-groups of %zu; fix the "
                "size "
                "with an attribute such as intel_reqd_sub_group_size, or give the expected values",
                written, own);
}

bool oracle_launch(struct oracle_builds *builds, struct chain *chain, size_t place, enum trial trial,
                   struct launch_outcome *outcome, struct error *error) {
    struct case_test *test = &chain->program.file.tests[place];
    const struct oracle_build build = oracle_build_for(builds, test);
    char *twin = test->launch.reference_kernel;
    struct test_launch launch = {0};
    *outcome = (struct launch_outcome){0};
    if (builds->noisy) /* so that the arguments are those of the kernel */
        test->launch.reference_kernel = NULL;
    bool ok = (build.built || fail(error, "%s", build.failure)) &&
              (build.obstacle || validate_oracle(&chain->program, test, error)) &&
              chain_describe(chain, place, build.built, twin && !builds->noisy ? twin : test->launch.kernel,
                             !build.obstacle, &launch, error);
    test->launch.reference_kernel = twin;
    ok = ok && (!builds->noisy || choose_trial(&launch.description.call.range, trial) ||
                fail(error, "its offset in z is too large"));
    ok = ok && has_same_sub_groups(chain, test->launch.kernel, &launch.description.call, error);
    if (ok && builds->nudge)
        nudge_inputs(test, launch.inputs, random_at(builds->nudge, place).key);
    if (ok)
        *outcome = launch_examine(chain->task, &launch.description, ONE_POISON(POISON_NAN));
    test_launch_free(&launch);
    return ok && !task_failed(chain->task);
}

struct chain chain_anew(const struct chain *chain) {
    struct chain copy = *chain;
    copy.carried = allocate(chain->program.file.test_count, sizeof(struct array *));
    return copy;
}
