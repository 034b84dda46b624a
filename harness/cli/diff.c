/* clgauge diff */
#include "harness/cli/diff.h"

#include <stddef.h>

#include "harness/base/memory.h"
#include "harness/cli/rival_inputs.h"
#include "harness/process/system.h"
#include "reports/faults/faults.h"
#include "reports/terminal/diff_print.h"

struct diff_request {
    struct diff_options options;
    bool verbose, json;
};

#define AT(field) offsetof(struct diff_request, field)

static const struct option options[] = {
    {"--strict", NULL, NULL, "any changed bit is worse too", read_switch, AT(options.strict)},
    {"--times", NULL, NULL, "also list kernels that are slower beyond noise; time never counts as worse",
     read_switch, AT(options.times)},
    {"--pair", NULL, "OLD=NEW", "pair two devices by hand, each named as for --device; repeatable",
     read_repeated, AT(options.pairs)},
    {"--verbose", "-v", NULL, "list every changed cell", read_switch, AT(verbose)},
    {"--json", NULL, NULL, "every change as JSON", read_switch, AT(json)},
    {0},
};

enum status diff_undecided(const struct diff *diff) {
    struct error error;
    char *why = strings_join(&diff->undecided, " "), *safe = printable(why);
    fail(&error, "not everything could be compared. %s", safe);
    free(safe);
    free(why);
    fflush(stdout);
    return unable(&error);
}

enum status diff_status(const struct diff *diff) {
    return diff->worse ? STATUS_FAILED : diff->undecided.count ? diff_undecided(diff) : STATUS_CLEAN;
}

static enum status print(const struct diff *diff, const struct diff_request *request) {
    struct table_style style = table_style_for(stdout, request->verbose);
    if (request->json) {
        diff_print_json(stdout, diff);
    } else {
        diff_print(style, diff);
        diff_print_conclusion(style, diff);
    }
    return diff_status(diff);
}

static bool load(struct results *results, const char *path, struct error *error) {
    const bool ok = results_load(results, path, LOAD_LEAN, error);
    if (ok)
        faults_derive(results);
    return ok;
}

/* A machine without drivers compares the files as they are. */
static bool compare_with_rival_inputs(struct diff *diff, struct results *old, struct results *new,
                                      const struct diff_options *diff_options, struct error *error) {
    struct request request = request_default();
    struct session session = {0};
    if (session_open(&session, &request, &(struct error){""}))
        try_rival_inputs(&session, diff, old, new);
    session_close(&session);
    request_free(&request);
    diff_free(diff);
    return (!interrupted() || fail(error, "interrupted")) &&
           diff_compute(diff, old, new, diff_options, error);
}

static enum status compare_files(const struct strings *paths, const struct diff_request *request) {
    struct error error;
    struct results old = {0}, new = {0};
    struct diff diff = {0};
    bool ok =
        (paths->count == 2 || fail(&error, "diff takes two results files: OLD.json NEW.json")) &&
        load(&old, paths->items[0], &error) && load(&new, paths->items[1], &error) &&
        diff_compute(&diff, &old, &new, &request->options, &error) &&
        (!has_rival_inputs(&diff) || compare_with_rival_inputs(&diff, &old, &new, &request->options, &error));
    enum status status = ok ? print(&diff, request) : unable(&error);
    diff_free(&diff);
    results_free(&old);
    results_free(&new);
    return status;
}

static enum status run(const struct command *command, char **arguments) {
    struct diff_request request = {0};
    const struct option_group group = {options, &request};
    struct strings paths = {0};
    enum status status;
    if (parse_arguments(command, arguments, &group, 1, &paths, &status))
        status = compare_files(&paths, &request);
    strings_free(&paths);
    strings_free(&request.options.pairs);
    return status;
}

static const struct command diff_command = {
    .name = "diff",
    .rank = 70,
    .operands = "OLD.json NEW.json",
    .summary = "list what changed between two results files; exit 1 if anything got worse",
    .examples = "  clgauge diff before.json after.json\n"
                "  clgauge diff before.json after.json --strict --times\n"
                "  clgauge diff node1.json node2.json --pair nvidia=radeon\n",
    .run = run,
};
REGISTER_COMMAND(diff_command)
