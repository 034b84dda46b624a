/* clgauge devices */
#include <stdio.h>

#include "harness/base/memory.h"
#include "harness/cli/request_options.h"
#include "harness/worker/session.h"
#include "reports/device_list.h"

static const struct option options[] = {
    {"--json", NULL, NULL, "print JSON", read_switch, 0},
    {0},
};

static void print(const struct session *session, bool as_json) {
    struct results results = {.devices = session_devices_json(session),
                              .driver_errors = json_incref(session->driver_errors)};
    if (as_json) {
        json_t *json =
            json_pack("{sOsO}", "devices", results.devices, "driver_errors", results.driver_errors);
        json_dumpf(json, stdout, JSON_INDENT(2));
        putchar('\n');
        json_decref(json);
    } else {
        device_list_print(&results, stdout);
    }
    results_free(&results);
}

static enum status devices(const struct command *command, char **arguments) {
    struct request request = request_default();
    bool as_json = false;
    const struct option_group groups[] = {{options, &as_json}, {device_options, &request}};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), NULL, &status)) {
        struct session session;
        struct error error;
        if (session_open(&session, &request, &error))
            print(&session, as_json);
        else
            status = unable(&error);
        session_close(&session);
    }
    request_free(&request);
    return status;
}

static const struct command devices_command = {
    .name = "devices",
    .rank = 10,
    .operands = "",
    .summary = "the OpenCL devices here, and what each claims",
    .examples = "  clgauge devices\n"
                "  clgauge devices --device gpu --json\n",
    .run = devices,
};
REGISTER_COMMAND(devices_command)
