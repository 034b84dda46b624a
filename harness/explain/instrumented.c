#include "harness/explain/instrumented.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/test_launch.h"

void add_kernels_of(const struct case_file *file, size_t place, struct strings *kernels) {
    bool *needed = stages_of(file, place);
    for (size_t t = 0; t <= place; t++)
        if (needed[t])
            strings_add_new(kernels, file->tests[t].launch.kernel);
    free(needed);
}

bool launch_with_table(struct chain *chain, size_t place, struct ocl_program *built, bool widen,
                       struct launch_argument table, struct launch_outcome *outcome, struct array *written,
                       struct error *error) {
    struct test_launch launch = {0};
    *outcome = (struct launch_outcome){0};
    chain->added_parameters = 1;
    const bool ok = chain_describe(chain, place, built, chain->program.file.tests[place].launch.kernel, widen,
                                   &launch, error);
    if (ok) {
        struct launch_description description = launch.description;
        const size_t count = description.call.argument_count++;
        struct launch_argument *arguments = allocate(count + 1, sizeof *arguments);
        memcpy(arguments, description.call.arguments, count * sizeof *arguments);
        arguments[count] = table;
        description.call.arguments = arguments;
        *outcome = launch_examine(chain->task, &description, ONE_POISON(POISON_NAN));
        outcome->first.count = count;
        if (written)
            *written = outcome->first.arrays[count];
        free(arguments);
    }
    test_launch_free(&launch);
    return ok && !task_failed(chain->task);
}

struct ocl_program *build_instrumented(struct task *task, const char *text, const char *options,
                                       struct error *error) {
    char *log;
    struct ocl_program *built = task_compile(task, text, options, &log);
    const char *first = strcasestr(log, "error") ? strcasestr(log, "error") : log;
    if (!built)
        fail(error, "the instrumented kernel does not build (%.*s)", (int)smaller(strcspn(first, "\n"), 300),
             first);
    free(log);
    return built;
}
