/* clgauge devices */
#include <stddef.h>
#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/cli/request_options.h"
#include "harness/plan/family.h"
#include "harness/process/session.h"
#include "reports/terminal/device_list.h"

enum {
    PROBE_TIMEOUT = 20
}; /* seconds: a listing should not wait the usual minute for a compiler that hangs */

struct devices_options {
    bool as_json, no_probes;
};

static const struct option options[] = {
    {"--json", NULL, NULL, "print JSON", read_switch, offsetof(struct devices_options, as_json)},
    {"--no-probes", NULL, NULL, "only what the devices claim: build and run nothing", read_switch,
     offsetof(struct devices_options, no_probes)},
    {0},
};

static void plan_probes(const struct session *session, const char *patterns, const char *flag_set,
                        struct plan *plan) {
    struct request request = request_default();
    request.patterns = strings_split(patterns, " ");
    strings_add(&request.flag_sets, flag_set);
    for (size_t i = 0; i < session->device_count; i++)
        if (session->selected[i])
            families_plan(&request, &session->devices[i], plan);
    request_free(&request);
}

static void keep_record(void *results, const struct job *job, struct record *record) {
    (void)job;
    results_append(results, record_take(record));
}

/* False if interrupted. A fault is not narrowed down to one probe here: that is for `run`. */
static bool run_probes(struct session *session, struct results *results) {
    struct plan plan = {0};
    plan_probes(session, "probe", "", &plan);
    plan_probes(session, "probe/divide/f32 probe/sqrt/f32 probe/flag_refusal",
                "-cl-fp32-correctly-rounded-divide-sqrt", &plan);
    for (size_t i = 0; i < plan.job_count; i++)
        plan.jobs[i]->once = true;
    bool complete = session_run(session, &plan, (struct listener){.result = keep_record, .context = results});
    results_sort(results);
    plan_free(&plan);
    return complete;
}

static enum status list_devices(struct session *session, struct devices_options choices) {
    struct results results = session_results(session);
    bool complete = choices.no_probes || run_probes(session, &results);
    (choices.as_json ? device_list_print_json : device_list_print)(&results, stdout);
    results_free(&results);
    fflush(stdout);
    return complete ? STATUS_CLEAN : unable(&(struct error){"interrupted before all probes had run"});
}

static enum status devices(const struct command *command, char **arguments) {
    struct request request = request_default();
    struct devices_options choices = {0};
    const struct option_group groups[] = {{options, &choices}, {device_options, &request}};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), NULL, &status)) {
        struct session session;
        struct error error;
        bool opened = session_open(&session, &request, &error);
        if (request.settings.timeout == 0)
            request.settings.timeout = PROBE_TIMEOUT;
        status = opened ? list_devices(&session, choices) : unable(&error);
        session_close(&session);
    }
    request_free(&request);
    return status;
}

static const struct command devices_command = {
    .name = "devices",
    .rank = 10,
    .operands = "",
    .summary = "the OpenCL devices here, what each claims, and what it is seen to do",
    .examples = "  clgauge devices\n"
                "  clgauge devices --device gpu --json\n",
    .run = devices,
};
REGISTER_COMMAND(devices_command)
