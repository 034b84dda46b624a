/* clgauge check */
#include <ctype.h>
#include <stddef.h>
#include <string.h>

#include "harness/base/directory.h"
#include "harness/base/memory.h"
#include "harness/check/operands.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "reports/terminal/agreement.h"
#include "reports/terminal/coverage.h"

struct check_command {
    struct check check; /* first, since the measurement's functions share one context */
    struct measurement measurement;
};

static const struct option check_options[] = {
    {"--save-outputs", NULL, "DIR", "write every output, and the oracle's, as a .npy file", read_string,
     offsetof(struct check, save_outputs)},
    {"--oracle", NULL, "SEL", "the device that runs the oracle (a CPU with f64, PoCL first)", read_string,
     offsetof(struct check, oracle)},
    {"--no-sanitizer", NULL, NULL, "do not look for races and unset values with Oclgrind", read_switch,
     offsetof(struct check, no_sanitizer)},
    {0},
};

/* The records of a recording name their kernels, for the table at the end. */
static void amend(void *context, const struct job *job, struct record *record) {
    const struct check *check = context;
    const struct user_case *compiled = check->compiled[get_integer(job->spec, "compiled")];
    const struct program *program = &compiled->program;
    check_amend(context, job, record);
    if (!program->file.recorded_on || program->file.test_count == 0)
        return;
    const char *kernel = program->file.tests[case_place(compiled, record->test)].launch.kernel;
    const struct kernel_code code =
        program->tree.nodes ? kernel_code(&program->tree, kernel) : (struct kernel_code){0};
    replace_text(&record->kernel, duplicate(kernel));
    record->kernel_line = code.kernel ? code.kernel->line : 0;
    free(code.items);
}

static void conclude(void *context, const struct results *results) {
    const struct check_command *command = context;
    agreement_print(table_style_for(stdout, command->measurement.verbose), results);
    coverage_print(table_style_for(stdout, command->measurement.verbose), results);
}

/* The workers write these files, each named after its case file, and none knows all of the inputs. */
static bool prepare_saving(const struct check *check, struct error *error) {
    bool ok = directory_prepare(check->save_outputs, error);
    for (size_t i = 0; ok && i < check->count; i++) {
        const char *stem = strchr(check->cases[i]->prefix, '/') + 1;
        int plain = 0;
        while (plain < 32 && isalnum((unsigned char)stem[plain]))
            plain++;
        char *pattern = *check->cases[i]->variant
                            ? duplicate("*.arg*.npy")
                            : format("%.*s%s*.arg*.npy", plain, stem, stem[plain] == '/' ? "." : "");
        ok = directory_can_replace(check->save_outputs, pattern, error);
        free(pattern);
    }
    return ok;
}

static enum status check_files(struct check_command *command, const struct strings *operands) {
    struct check *check = &command->check;
    struct error error;
    check_add_operands(check, operands, &command->measurement.request);
    if (check->count == 0 && check->refused > 0)
        return STATUS_UNABLE;
    if (check->count == 0)
        fail(&error, "check needs a .cl file with a kernel, or a directory of them: clgauge check my.cl");
    if (check->count == 0 || (check->save_outputs && !prepare_saving(check, &error)))
        return unable(&error);
    command->measurement.paths = operands;
    command->measurement.unread_files = &check->refused;
    enum status status = measure(&command->measurement);
    if (check->refused == 0 || status == STATUS_UNABLE)
        return status;
    fflush(stdout);
    fail(&error, "%zu file%s not checked: see the messages above", check->refused,
         check->refused == 1 ? " was" : "s were");
    return unable(&error);
}

static enum status run(const struct command *command, char **arguments) {
    struct check_command state = {.measurement = {.command = "check",
                                                  .request = request_default(),
                                                  .plan = check_plan,
                                                  .amend = amend,
                                                  .conclude = conclude,
                                                  .context = &state}};
    struct request *request = &state.measurement.request;
    const struct option_group groups[] = {{check_options, &state.check},
                                          {test_options, request},
                                          {cell_options, request},
                                          {device_options, request},
                                          {measurement_options, &state.measurement}};
    struct strings operands = {0};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), &operands, &status))
        status = check_files(&state, &operands);
    check_free(&state.check);
    strings_free(&operands);
    request_free(request);
    return status;
}

static const struct command check_command = {
    .name = "check",
    .rank = 40,
    .operands = "FILE.cl|DIR...",
    .summary = "run your own kernels on every device, against expected values or a run in double",
    .examples = "  clgauge check my.cl             (without a header, it drafts one)\n"
                "  clgauge check kernels/ --device gpu -o results.json\n"
                "  clgauge check my.cl --flags=none --flags=contract-off --save-outputs out\n",
    .run = run,
};
REGISTER_COMMAND(check_command)
