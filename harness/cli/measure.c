#include "harness/cli/measure.h"

#include <math.h>
#include <stddef.h>
#include <time.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/cli/live_table.h"
#include "harness/worker/system.h"

const struct option measurement_options[] = {
    {"--output", "-o", "FILE", "write the results as JSON", read_string,
     offsetof(struct measurement, output)},
    {"--verbose", "-v", NULL, "a row for every test, variant and width, and every failure", read_switch,
     offsetof(struct measurement, verbose)},
    {0},
};

struct collector {
    const struct measurement *measurement;
    struct results *results;
    struct live_table *table;
    struct progress progress;
};

static void on_record(void *context, const struct job *job, json_t *record) {
    struct collector *collector = context;
    if (collector->measurement->amend)
        collector->measurement->amend(collector->measurement->context, job, record);
    struct error error;
    if (results_add(collector->results, record, &error))
        live_table_update(collector->table);
    else
        unable(&error);
}

static void on_progress(void *context, double share, size_t cells_done, size_t cell_count) {
    struct collector *collector = context;
    progress_show(&collector->progress, share, cells_done, cell_count);
}

struct results results_for_session(const struct session *session, const char *command) {
    json_t *run = json_object(), *settings = settings_to_json(&session->request->settings),
           *flag_sets = json_array();
    set_string(run, "version", CLGAUGE_VERSION);
    set_string(run, "command", command);
    json_object_update(run, settings);
    json_decref(settings);
    set_owned_string(run, "host", host_name());
    char started[32] = "";
    struct tm calendar;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &calendar));
    set_string(run, "started", started);
    struct strings sets = request_flag_sets(session->request, FLAG_ANY);
    for (size_t i = 0; i < sets.count; i++)
        json_array_append_new(flag_sets, json_string(sets.items[i]));
    strings_free(&sets);
    json_object_set_new(run, "flag_sets", flag_sets);
    set_bool(run, "complete", false);
    return (struct results){.run = run,
                            .devices = session_devices_json(session),
                            .driver_errors = json_incref(session->driver_errors)};
}

static enum status status_of(const struct results *results) {
    struct error error;
    bool ran = false, failed = false;
    for (size_t i = 0; i < results->count; i++) {
        ran |= results->records[i].verdict != VERDICT_SKIP;
        failed |= is_failure(results->records[i].verdict);
    }
    if (!get_bool(results->run, "complete"))
        fail(&error, "interrupted after %zu cells", results->count);
    else if (!ran)
        fail(&error, "no cell ran: %s",
             results->count ? results->records[0].reason : "these tests have none of these widths");
    else
        return failed ? STATUS_FAILED : STATUS_CLEAN;
    fflush(stdout);
    return unable(&error);
}

static enum status run_plan(const struct measurement *measurement, struct session *session,
                            const struct plan *plan) {
    struct results results = results_for_session(session, measurement->command);
    struct table_style style = table_style_for(stdout, measurement->verbose);
    struct collector collector = {
        .measurement = measurement, .results = &results, .progress = progress_start()};
    table_print_driver_errors(style, &results);
    collector.table = live_table_new(&results, plan, style, &collector.progress);
    bool complete =
        session_run(session, plan,
                    (struct listener){.record = on_record, .progress = on_progress, .context = &collector});
    progress_clear(&collector.progress);
    live_table_finish(collector.table);

    set_bool(results.run, "complete", complete);
    set_number(results.run, "seconds", round(10 * (now() - collector.progress.started)) / 10);
    if (json_array_size(session->incidents))
        json_object_set(results.run, "incidents", session->incidents);
    results_sort(&results);
    struct error error;
    bool saved = !measurement->output || results_save(&results, measurement->output, &error);
    if (measurement->conclude)
        measurement->conclude(measurement->context, &results);
    table_print_failures(style, &results);
    table_print_summary(style, &results);
    enum status status = saved ? status_of(&results) : unable(&error);
    results_free(&results);
    return status;
}

enum status measure(struct measurement *measurement) {
    struct error error;
    if (measurement->output && !can_replace(measurement->output, &error))
        return unable(&error);
    struct session session;
    struct plan plan = {0};
    bool ready = session_open(&session, &measurement->request, &error) &&
                 measurement->plan(measurement->context, &session, &plan, &error);
    enum status status = ready ? run_plan(measurement, &session, &plan) : unable(&error);
    plan_free(&plan);
    session_close(&session);
    return status;
}
