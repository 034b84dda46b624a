/* clgauge run */
#include "harness/base/memory.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "harness/plan/family.h"
#include "harness/process/kernels.h"

static bool plan_suite(void *context, struct session *session, struct plan *plan, struct error *error) {
    (void)context;
    char *kernels = kernels_directory(error);
    if (!kernels)
        return false;
    free(kernels);
    for (size_t i = 0; i < session->device_count; i++)
        if (session->selected[i])
            families_plan(session->request, &session->devices[i], plan);
    return true;
}

static enum status run(const struct command *command, char **arguments) {
    struct measurement measurement = {.command = "run", .request = request_default(), .plan = plan_suite};
    struct request *request = &measurement.request;
    const struct option_group groups[] = {{test_options, request},
                                          {cell_options, request},
                                          {device_options, request},
                                          {measurement_options, &measurement}};
    struct strings names = {0};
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
