/* clgauge run */
#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "harness/plan/family.h"
#include "harness/process/kernels.h"

/* Quick depth runs a sample of some families, even of one that the user names. */
static void tell_of_sample(const struct strings *names, const struct plan *plan) {
    struct strings planned = {0};
    for (size_t j = 0; j < plan->job_count; j++)
        for (size_t i = 0; i < plan->jobs[j]->cell_count; i++)
            strings_add_new(&planned, plan->jobs[j]->cells[i].test);
    if (planned.count < names->count)
        fprintf(stderr, "clgauge: quick depth takes %zu of the %zu tests that match; see --depth standard\n",
                planned.count, names->count);
    strings_free(&planned);
}

/* `context` holds the names of the chosen tests. */
static bool plan_suite(void *context, struct session *session, struct plan *plan, struct error *error) {
    char *kernels = kernels_directory(error);
    if (!kernels)
        return false;
    free(kernels);
    for (size_t i = 0; i < session->device_count; i++)
        if (session->selected[i])
            families_plan(session->request, &session->devices[i], plan);
    const struct request *request = session->request;
    if (request->settings.depth == QUICK && request->patterns.count && !request->widths &&
        !request->flag_sets.count)
        tell_of_sample(context, plan);
    return true;
}

static enum status run(const struct command *command, char **arguments) {
    struct strings names = {0};
    struct measurement measurement = {
        .command = "run", .request = request_default(), .plan = plan_suite, .context = &names};
    struct request *request = &measurement.request;
    const struct option_group groups[] = {{test_options, request},
                                          {cell_options, request},
                                          {device_options, request},
                                          {measurement_options, &measurement}};
    struct error error;
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), &request->patterns, &status))
        status = families_list(request, &names, &error) ? measure(&measurement) : unable(&error);
    strings_free(&names);
    request_free(request);
    return status;
}

static const struct command run_command = {
    .name = "run",
    .rank = 30,
    .operands = "[PATTERN...]",
    .summary = "run the suite, and tabulate every device's errors under the flag matrix",
    .examples = "  clgauge run -o results.json\n"
                "  clgauge run math/sin '*/divide/*' --device gpu --matrix='-cl-mad-enable contract-off'\n"
                "  clgauge run math/exp/f32 --depth exhaustive --flags=none --widths 1\n",
    .run = run,
};
REGISTER_COMMAND(run_command)
