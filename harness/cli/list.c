/* clgauge list */
#include <stdio.h>

#include "harness/cli/request_options.h"
#include "harness/plan/family.h"

static enum status list(const struct command *command, char **arguments) {
    struct request request = request_default();
    const struct option_group group = {test_options, &request};
    struct strings names = {0};
    struct error error;
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &request.patterns, &status) &&
        !families_list(&request, &names, &error))
        status = unable(&error);
    for (size_t i = 0; i < names.count; i++)
        puts(names.items[i]);
    strings_free(&names);
    request_free(&request);
    return status;
}

static const struct command list_command = {
    .name = "list",
    .rank = 20,
    .operands = "[PATTERN...]",
    .summary = "the names of the suite's tests",
    .examples = "  clgauge list math/sin\n"
                "  clgauge list '*/f64' --exclude convert\n",
    .run = list,
};
REGISTER_COMMAND(list_command)
