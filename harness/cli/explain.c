/* clgauge explain */
#include <stddef.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "harness/explain/trials.h"
#include "harness/plan/family.h"
#include "harness/process/kernels.h"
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

struct targets {
    struct strings names, tests; /* all of them, and those that are tests of the suite */
};

static bool add_targets(struct targets *targets, const char *operand, struct error *error) {
    struct request request = request_default();
    struct strings found = {0};
    strings_add(&request.patterns, operand);
    bool is_test = !explainer_for(operand, false);
    bool ok = !is_test || families_list(&request, &found, error);
    if (!is_test)
        strings_add(&found, operand);
    for (size_t i = 0; i < found.count; i++) {
        if (!strings_contain(&targets->names, found.items[i]))
            strings_add(&targets->names, found.items[i]);
        if (is_test)
            strings_add(&targets->tests, found.items[i]);
    }
    strings_free(&found);
    request_free(&request);
    return ok;
}

static bool find_targets(struct targets *targets, const struct strings *operands, struct error *error) {
    if (!operands->count)
        return fail(error, "explain needs a test or a .cl file, as in 'clgauge explain workload/lu/f32'");
    for (size_t i = 0; i < operands->count; i++)
        if (!add_targets(targets, operands->items[i], error))
            return false;
    char *kernels = targets->tests.count ? kernels_directory(error) : duplicate("");
    bool found = kernels != NULL;
    free(kernels);
    return found;
}

/* One target that cannot be explained does not stop the others. */
static enum status explain_each(struct inquiry *inquiry, const struct targets *targets) {
    enum status status = STATUS_CLEAN;
    struct error error;
    for (size_t i = 0; i < targets->names.count && !inquiry->interrupted; i++) {
        const char *target = targets->names.items[i];
        const struct explainer *explainer = explainer_for(target, strings_contain(&targets->tests, target));
        if (explainer->examine)
            trials_for_each(inquiry, target, explainer->examine);
        const bool done = explainer->examine || explainer->explain(inquiry, target, &error);
        fflush(stdout);
        if (!done && !inquiry->interrupted)
            status = unable(&error);
    }
    bool ran = false;
    for (size_t i = 0; i < inquiry->results.count; i++)
        ran |= inquiry->results.records[i].verdict != VERDICT_SKIP;
    if (inquiry->interrupted)
        fail(&error, "interrupted");
    else if (!ran && status == STATUS_CLEAN)
        fail(&error, "no cell ran: %s",
             inquiry->results.count ? inquiry->results.records[0].reason
                                    : "these tests have none of these widths");
    else
        return status;
    return unable(&error);
}

static enum status inquire(struct session *session, const struct targets *targets,
                           struct explain_options options) {
    struct inquiry inquiry = {.session = session,
                              .request = session->request,
                              .oracle = options.oracle,
                              .style = table_style_for(stdout, options.verbose),
                              .results = results_for_session(session, "explain")};
    json_t *sets = json_array();
    for (size_t i = 0; i < larger(inquiry.request->flag_sets.count, 1); i++) {
        strings_add(&inquiry.flag_sets,
                    inquiry.request->flag_sets.count ? inquiry.request->flag_sets.items[i] : "");
        json_array_append_new(sets, json_string(inquiry.flag_sets.items[i]));
    }
    json_object_set_new(inquiry.results.run, "flag_sets", sets);
    table_print_driver_errors(inquiry.style, &inquiry.results);
    enum status status = explain_each(&inquiry, targets);
    set_bool(inquiry.results.run, "complete", !inquiry.interrupted);
    results_sort(&inquiry.results);
    struct error error;
    bool worth_saving = inquiry.results.count > 0; /* an earlier file is not replaced by an empty one */
    if (options.output && worth_saving && !results_save(&inquiry.results, options.output, &error))
        status = unable(&error);
    results_free(&inquiry.results);
    strings_free(&inquiry.flag_sets);
    return status;
}

static enum status explain(const struct request *request, const struct strings *operands,
                           struct explain_options options) {
    struct targets targets = {0};
    struct error error;
    enum status status;
    if (find_targets(&targets, operands, &error) &&
        (!options.output || can_replace(options.output, &error))) {
        struct session session;
        status =
            session_open(&session, request, &error) ? inquire(&session, &targets, options) : unable(&error);
        session_close(&session);
    } else {
        status = unable(&error);
    }
    strings_free(&targets.names);
    strings_free(&targets.tests);
    return status;
}

static enum status run(const struct command *command, char **arguments) {
    struct request request = request_default();
    struct explain_options options = {0};
    const struct option_group groups[] = {
        {cell_options, &request}, {device_options, &request}, {explain_options, &options}};
    struct strings operands = {0};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), &operands, &status))
        status = explain(&request, &operands, options);
    strings_free(&operands);
    request_free(&request);
    return status;
}

static const struct command explain_command = {
    .name = "explain",
    .rank = 50,
    .operands = "TEST|FILE.cl...",
    .summary = "find out by experiment why a device's results differ from the CPU's",
    .examples = "  clgauge explain workload/lu/f32\n"
                "  clgauge explain math/divide/f32 --device gpu --flags=-cl-fast-relaxed-math\n"
                "  clgauge explain my.cl -o why.json\n",
    .run = run,
};
REGISTER_COMMAND(explain_command)
