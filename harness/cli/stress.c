/* clgauge stress */
#include <math.h>
#include <stddef.h>
#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/cli/measure.h"
#include "harness/cli/request_options.h"
#include "harness/process/kernels.h"
#include "harness/process/progress.h"
#include "harness/process/system.h"
#include "harness/record/journal.h"
#include "harness/stress/records.h"
#include "reports/faults/faults.h"
#include "reports/terminal/stress_table.h"
#include "reports/terminal/table.h"

struct stress {
    struct stress_options options;
    struct request request;
    const char *output;
    bool verbose;
    struct results results;
    struct journal journal;
    struct progress progress;
};

static bool read_memory(void *wish, const char *value, struct error *error) {
    return memory_wish_parse(value, wish, error);
}

static bool read_exact_flags(void *field, const char *value, struct error *error) {
    struct strings *sets = field;
    if (flags_in_force(value) & FLAG_UNSAFE_MATH)
        return fail(error, "unsafe math allows other results than the host's, and stress compares bits");
    flag_sets_add(sets, value);
    return sets->count == 1 || fail(error, "stress takes one flag set");
}

#define AT(field) offsetof(struct stress, field)

static const struct option stress_options[] = {
    {"--processes", NULL, "N", "processes in the last stage, after 1, 4, 8 and 24 if fewer (8)", read_count,
     AT(options.processes)},
    {"--seconds", NULL, "S", "work on each device, split evenly over the stages (30)", read_seconds,
     AT(options.seconds)},
    {"--memory", NULL, "SIZE", "for all processes together: 80% or 4G (50%; at most 512M on a CPU)",
     read_memory, AT(options.memory)},
    {"--no-ramp", NULL, NULL, "spend all the time with N processes", read_switch, AT(options.no_ramp)},
    {"--flags", NULL, "'SET'", "build options for the kernels (none)", read_exact_flags,
     AT(request.flag_sets)},
    {"--seed", NULL, "N", "seed of the inputs and patterns (1)", read_seed, AT(request.settings.seed)},
    {"--output", "-o", "FILE", "write the results as JSON", read_string, AT(output)},
    {"--verbose", "-v", NULL, "the first mismatch of every stage, and every lost process", read_switch,
     AT(verbose)},
    {0},
};

static void on_progress(void *context, const struct ramp *ramp, double share) {
    struct progress *progress = &((struct stress *)context)->progress;
    if (now() - progress->shown_at < (progress->terminal ? 0.5 : 15))
        return;
    progress->shown_at = now();
    progress->visible = progress->terminal;
    fprintf(stderr, "%s%3.0f%%  device %d, processes: %d, %s%s", progress->terminal ? "\r" : "", 100 * share,
            ramp->device->id, ramp->stages[ramp->count - 1].processes,
            stage_elapsed(ramp->current) < 0 ? "getting ready" : "at work",
            progress->terminal ? "\033[K" : "\n");
}

static void on_over(void *context, const struct ramp *ramp) {
    struct stress *stress = context;
    const size_t earlier = stress->results.head.run.diagnosis_count;
    stress_add_results(&stress->results, ramp, stress->options.flags);
    progress_clear(&stress->progress);
    if (earlier)
        putchar('\n');
    stress_print(table_style_for(stdout, stress->verbose), &stress->results,
                 &stress->results.head.run.diagnoses[earlier]);
    fflush(stdout);
}

static enum status conclude(struct stress *stress) {
    struct results *results = &stress->results;
    results->head.run.complete = !interrupted();
    results->head.run.seconds = round(10 * (now() - stress->progress.started)) / 10;
    results_sort(results);
    faults_derive(results);
    struct error error;
    if (!journal_finish(&stress->journal, results, &error))
        return unable(&error);
    if (interrupted()) {
        journal_tell_interrupt(&stress->journal, results, &error);
        return unable(&error);
    }
    for (size_t i = 0; i < results->count; i++)
        if (is_failure(results->records[i].verdict))
            return STATUS_FAILED;
    return STATUS_CLEAN;
}

static enum status stress_devices(struct stress *stress, struct session *session) {
    const struct stress_options *options = &stress->options;
    stress->results = results_for_session(session, "stress");
    stress->results.head.run.processes = options->processes;
    stress->results.head.run.stress_seconds = options->seconds;
    stress->progress = progress_start();
    table_print_driver_errors(table_style_for(stdout, stress->verbose), &stress->results);
    struct error error;
    bool ran = ramps_run(session, options, (struct ramp_listener){on_progress, on_over, stress}, &error);
    enum status status = ran ? conclude(stress) : unable(&error);
    results_free(&stress->results);
    return status;
}

static enum status open_and_stress(struct stress *stress) {
    struct error error;
    char *kernels = kernels_directory(&error);
    bool ready = kernels && journal_claim(&stress->journal, stress->output, &error);
    free(kernels);
    if (!ready)
        return unable(&error);
    if (stress->request.flag_sets.count == 0)
        strings_add(&stress->request.flag_sets, "");
    stress->options.flags = stress->request.flag_sets.items[0];
    struct session session;
    enum status status =
        session_open(&session, &stress->request, &error) ? stress_devices(stress, &session) : unable(&error);
    session_close(&session);
    return status;
}

static enum status run(const struct command *command, char **arguments) {
    struct stress stress = {.options = {.processes = 8, .seconds = 30}, .request = request_default()};
    const struct option_group groups[] = {{stress_options, &stress}, {device_options, &stress.request}};
    enum status status;
    if (parse_arguments(command, arguments, groups, COUNT_OF(groups), NULL, &status))
        status = open_and_stress(&stress);
    journal_close(&stress.journal);
    request_free(&stress.request);
    return status;
}

static const struct command stress_command = {
    .name = "stress",
    .rank = 60,
    .operands = "",
    .summary = "load a device with many processes, and tell a bad board from a bad compiler",
    .examples = "  clgauge stress --device gpu --processes 24 --seconds 60\n"
                "  clgauge stress --device 0 --processes 1 --memory 95% --seconds 600 -o memory.json\n",
    .run = run,
};
REGISTER_COMMAND(stress_command)
