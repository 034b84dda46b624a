/* clgauge explain */
#include <stddef.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/check/operands.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "harness/explain/engine.h"
#include "harness/plan/family.h"
#include "harness/process/kernels.h"
#include "harness/record/journal.h"
#include "reports/faults/faults.h"
#include "reports/terminal/explanations.h"
#include "reports/terminal/table.h"

struct explain_options {
    const char *output, *oracle;
    bool verbose;
};

static const struct option explain_options[] = {
    {"--output", "-o", "FILE", "write the results as JSON, with causes and conclusions", read_string,
     offsetof(struct explain_options, output)},
    {"--oracle", NULL, "SEL", "for a .cl file, the device that runs the double-precision oracle", read_string,
     offsetof(struct explain_options, oracle)},
    {"--verbose", "-v", NULL, "report on every variant in full", read_switch,
     offsetof(struct explain_options, verbose)},
    {0},
};

/* What the operands name. */
struct explain_targets {
    struct strings tests;
    struct check files;
};

/* A folder that is named like a family of tests, such as math, needs a slash or a ./ to count as one. */
static bool is_case_path(const char *operand) {
    struct stat status;
    if (ends_with(operand, ".cl") || ends_with(operand, ".program_test"))
        return true;
    if (stat(operand, &status) != 0)
        return false;
    if (!S_ISDIR(status.st_mode))
        return S_ISREG(status.st_mode) && strchr(operand, '.');
    struct request request = request_default();
    struct strings tests = {0};
    struct error ignored;
    strings_add(&request.patterns, operand);
    const bool names_tests = !ends_with(operand, "/") && families_list(&request, &tests, &ignored);
    strings_free(&tests);
    request_free(&request);
    return !names_tests;
}

/* A file that cannot be read gets a message, and does not stop the others. */
static bool find_targets(struct explain_targets *targets, const struct strings *operands,
                         const struct request *request, struct error *error) {
    if (!operands->count)
        return fail(error, "explain needs a test or a .cl file, as in 'clgauge explain workload/lu/f32'");
    struct request tests = request_default();
    struct strings paths = {0};
    for (size_t i = 0; i < operands->count; i++)
        strings_add(is_case_path(operands->items[i]) ? &paths : &tests.patterns, operands->items[i]);
    char *kernels = NULL;
    const bool ok = !tests.patterns.count ||
                    (families_list(&tests, &targets->tests, error) && (kernels = kernels_directory(error)));
    if (ok)
        check_add_operands(&targets->files, &paths, request);
    for (size_t c = 0; c < targets->files.count;
         c++) /* some only a worker reads, and -o must spare them too */
        for (size_t i = 0; i < targets->files.cases[c]->program.files.count; i++)
            note_input(targets->files.cases[c]->program.files.items[i]);
    free(kernels);
    strings_free(&paths);
    request_free(&tests);
    return ok;
}

/* The cases are reported together, so that the first that goes wrong comes first. */
static enum status explain_each(struct explainer *explainer, const struct explain_targets *targets,
                                struct table_style style) {
    const struct strings *sets = &explainer->session->request->flag_sets;
    enum status status = targets->files.refused ? STATUS_UNABLE : STATUS_CLEAN;
    for (size_t i = 0; i < targets->tests.count * sets->count && !explainer->interrupted; i++) {
        const size_t first = explainer->results.count;
        explain_test(explainer, targets->tests.items[i / sets->count], sets->items[i % sets->count]);
        explanations_print(style, &explainer->results, first);
    }
    const size_t first = explainer->results.count;
    struct error error;
    for (size_t c = 0; c < targets->files.count; c++) {
        bool ok = true;
        for (size_t s = 0; ok && s < sets->count && !explainer->interrupted; s++)
            ok = explain_case(explainer, targets->files.cases[c], sets->items[s], &error);
        status = ok ? status : unable(&error);
    }
    explanations_print(style, &explainer->results, first);
    return status;
}

static bool any_cell_ran(const struct results *results, struct error *error) {
    for (size_t i = 0; i < results->count; i++)
        if (results->records[i].verdict != VERDICT_SKIP)
            return true;
    return fail(error, "no cell ran: %s",
                results->count ? results->records[0].reason : "these tests have none of these widths");
}

static enum status explain_and_save(struct session *session, const struct explain_targets *targets,
                                    struct explain_options options, struct journal *journal) {
    struct explainer explainer = {session, options.oracle,
                                  .results = results_for_session(session, "explain")};
    struct results *results = &explainer.results;
    const struct table_style style = table_style_for(stdout, options.verbose);
    table_print_driver_errors(style, results);
    enum status status = explain_each(&explainer, targets, style);
    results->head.run.complete = !explainer.interrupted;
    results_sort(results);
    faults_derive(results);
    struct error error;
    if (!journal_finish(journal, results, &error))
        status = unable(&error);
    if (explainer.interrupted)
        journal_tell_interrupt(journal, results, &error);
    if (explainer.interrupted || (status == STATUS_CLEAN && !any_cell_ran(results, &error)))
        status = unable(&error);
    results_free(results);
    return status;
}

static enum status explain(const struct request *request, const struct strings *operands,
                           struct explain_options options) {
    struct explain_targets targets = {0};
    struct journal journal = {0};
    struct error error;
    enum status status = STATUS_UNABLE;
    if (!find_targets(&targets, operands, request, &error) ||
        !journal_claim(&journal, options.output, &error)) {
        complain(&error);
    } else if (targets.tests.count || targets.files.count) {
        struct session session;
        status = session_open(&session, request, &error)
                     ? explain_and_save(&session, &targets, options, &journal)
                     : unable(&error);
        session_close(&session);
    }
    journal_close(&journal);
    strings_free(&targets.tests);
    check_free(&targets.files);
    return status;
}

static enum status run(const struct command *command, char **arguments) {
    struct request request = request_default();
    struct explain_options options = {0};
    const struct option_group groups[] = {
        {cell_options, &request}, {device_options, &request}, {explain_options, &options}};
    struct strings operands = {0};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), &operands, &status)) {
        if (!request.flag_sets.count)
            strings_add(&request.flag_sets, "");
        status = explain(&request, &operands, options);
    }
    strings_free(&operands);
    request_free(&request);
    return status;
}

static const struct command explain_command = {
    .name = "explain",
    .rank = 50,
    .operands = "TEST|FILE.cl|DIR...",
    .summary = "find out by experiment why a device's results differ from the CPU's",
    .examples =
        "  clgauge explain workload/lu/f32\n"
        "  clgauge explain math/divide/f32 --device gpu --flags=-cl-fast-relaxed-math\n"
        "  clgauge explain my.cl -o why.json\n"
        "  clgauge explain recording/      (the first kernel that goes wrong, its line and the cause)\n",
    .run = run,
};
REGISTER_COMMAND(explain_command)
