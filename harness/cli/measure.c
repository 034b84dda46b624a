#include "harness/cli/measure.h"

#include <math.h>
#include <stddef.h>
#include <string.h>
#include <time.h>

#include "harness/base/files.h"
#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/cli/gate.h"
#include "harness/cli/live_table.h"
#include "harness/cli/resume.h"
#include "harness/process/system.h"
#include "reports/faults/faults.h"
#include "reports/terminal/kernel_table.h"

static bool read_shard(void *field, const char *value, struct error *error) {
    struct shard *shard = field;
    struct strings parts = strings_split(value, "/");
    bool ok = parts.count == 2 && strchr(value, '/') == strrchr(value, '/') &&
              read_count(&shard->index, parts.items[0], error) &&
              read_count(&shard->count, parts.items[1], error) && shard->index <= shard->count;
    strings_free(&parts);
    return ok || fail(error, "'%s' is not I/N, with I from 1 to N and N up to 4096, such as 2/8", value);
}

#define AT(field) offsetof(struct measurement, field)

const struct option measurement_options[] = {
    {"--output", "-o", "FILE", "write the results as JSON", read_string, AT(output)},
    {"--verbose", "-v", NULL, "a row for every test, variant and width, and every failure", read_switch,
     AT(verbose)},
    {"--baseline", NULL, "FILE", "judge by what changed against these results", read_string, AT(baseline)},
    {"--strict", NULL, NULL, "with --baseline: any changed bit is worse too", read_switch, AT(strict)},
    {"--update-baseline", NULL, NULL, "write this run's cells into the baseline, or create it", read_switch,
     AT(update_baseline)},
    {"--flaky", NULL, "PATTERN", "with --update-baseline: these tests may pass or fail; repeatable",
     read_repeated, AT(flaky)},
    {"--shard", NULL, "I/N", "run only the Ith of N parts of equal cost", read_shard, AT(shard)},
    {"--resume", NULL, NULL, "finish the interrupted run that wrote the -o file", read_switch, AT(resume)},
    {0},
};

/* One measurement under way. */
struct collector {
    const struct measurement *measurement;
    struct results results;
    struct gate *gate; /* NULL without --baseline */
    struct journal journal;
    struct live_table *table;
    struct progress progress;
    uint64_t sources;
    bool warned;   /* of a journal that cannot be written */
    bool runnable; /* some cell of the whole plan is, if not of this shard */
};

/* A full disk does not end the run: the results are still in memory, and there may be room by the end. */
static void write_journal(struct collector *collector) {
    struct error error;
    if (journal_catch_up(&collector->journal, &collector->results, now(), &error) || collector->warned)
        return;
    collector->warned = true;
    progress_clear(&collector->progress);
    fprintf(stderr, "clgauge: %s; the run goes on and keeps trying\n", error.text);
}

static void on_record(void *context, const struct job *job, struct record *record) {
    struct collector *collector = context;
    if (collector->measurement->amend)
        collector->measurement->amend(collector->measurement->context, job, record);
    results_append(&collector->results, record_take(record));
    write_journal(collector);
    if (collector->table)
        live_table_update(collector->table);
}

static void on_progress(void *context, double share, size_t cells_done, size_t cell_count) {
    struct collector *collector = context;
    write_journal(collector);
    progress_show(&collector->progress, share, cells_done, cell_count);
}

struct results results_for_session(const struct session *session, const char *command) {
    struct results results = session_results(session);
    struct run *run = &results.head.run;
    char started[32] = "";
    struct tm calendar;
    strftime(started, sizeof started, "%FT%TZ", gmtime_r(&(time_t){time(NULL)}, &calendar));
    replace_text(&run->version, duplicate(CLGAUGE_VERSION));
    replace_text(&run->command, duplicate(command));
    replace_text(&run->host, host_name());
    replace_text(&run->started, duplicate(started));
    run->flag_sets = request_flag_sets(session->request, FLAG_ANY);
    run->device_selectors = allocate(1, sizeof *run->device_selectors);
    for (size_t i = 0; i < session->request->devices.count; i++)
        strings_add(run->device_selectors, session->request->devices.items[i]);
    return results;
}

static enum status status_of(const struct collector *collector) {
    const struct results *results = &collector->results;
    const struct measurement *measurement = collector->measurement;
    struct error error;
    bool ran = measurement->shard.count && collector->runnable, failed = false;
    for (size_t i = 0; i < results->count; i++) {
        ran |= results->records[i].verdict != VERDICT_SKIP;
        failed |= is_failure(results->records[i].verdict);
    }
    if (!results->head.run.complete) {
        journal_tell_interrupt(&collector->journal, results, &error);
        fail(&error, "%s%s%s", error.text, measurement->update_baseline ? "; the baseline is as it was" : "",
             collector->journal.path ? "\nThe same command with --resume finishes the run." : "");
    } else if (!ran && !(collector->gate && gate_has_failed(collector->gate))) {
        fail(&error, "no cell ran: %s",
             results->count ? results->records[0].reason : "these tests have none of these widths");
    } else {
        return collector->gate ? gate_finish(collector->gate, results)
               : failed        ? STATUS_FAILED
                               : STATUS_CLEAN;
    }
    fflush(stdout);
    return unable(&error);
}

static void run_plan(struct collector *collector, struct table_style style, struct session *session,
                     const struct plan *plan) {
    struct results *results = &collector->results;
    collector->progress = progress_start();
    table_print_driver_errors(style, results);
    const struct measurement *measurement = collector->measurement;
    const struct listener listener = {.result = on_record, .progress = on_progress, .context = collector};
    collector->table = measurement->run ? NULL : live_table_new(results, plan, style, &collector->progress);
    const bool complete = measurement->run ? measurement->run(measurement->context, session, plan, listener,
                                                              results, &collector->progress)
                                           : session_run(session, plan, listener);
    progress_clear(&collector->progress);
    if (collector->table)
        live_table_finish(collector->table);

    struct run *run = &results->head.run;
    run->complete = complete;
    run->seconds = round(10 * (fmax(0, run->seconds) + now() - collector->progress.started)) / 10;
    session_take_incidents(session, run);
    results_sort(results);
}

static enum status conclude(struct collector *collector, struct table_style style) {
    const struct measurement *measurement = collector->measurement;
    struct results *results = &collector->results;
    if (collector->gate)
        gate_compare(collector->gate, results);
    faults_derive(results);
    struct error error;
    bool saved = journal_finish(&collector->journal, results, &error);
    if (measurement->conclude)
        measurement->conclude(measurement->context, results);
    table_print_ending(style, results, saved && collector->journal.path ? collector->journal.saved_in : NULL);
    kernel_table_print(style, results);
    if (measurement->shard.count && !measurement->by_time)
        print_owned(style, INK_PLAIN, 0, 0,
                    format("This is shard %d of %d, with %zu of the run's %zu cells.",
                           measurement->shard.index, measurement->shard.count, results->count,
                           (size_t)results->head.run.shard.cells));
    if (collector->gate)
        gate_report(collector->gate, style, results);
    if (saved)
        return status_of(collector);
    if (collector->journal.path)
        fail(&error,
             "%s\n%s holds %zu of the %zu results; the same command with --resume goes on from there.",
             error.text, collector->journal.path, collector->journal.written, results->count);
    fflush(stdout);
    return unable(&error);
}

/* Cuts the plan down to the cells that this process has to run. */
static bool prepare(struct collector *collector, struct session *session, struct plan *plan,
                    struct error *error) {
    const struct measurement *measurement = collector->measurement;
    struct results *results = &collector->results;
    *results = results_for_session(session, measurement->command);
    identify_run(&results->head.run, measurement, plan, collector->sources);
    for (size_t j = 0; j < plan->job_count; j++)
        for (size_t i = 0; i < plan->jobs[j]->cell_count; i++)
            collector->runnable |= !plan->jobs[j]->cells[i].skip;
    if (collector->gate && !gate_plan(collector->gate, session, results, plan, error))
        return false;
    if (measurement->shard.count)
        plan_keep_shard(plan, measurement->shard);
    if (measurement->resume && !resume(results, plan, session, &collector->journal, error))
        return false;
    if (!measurement->resume && collector->journal.had_records)
        fprintf(stderr, "clgauge: starting over; --resume would have continued %s\n",
                collector->journal.path);
    for (size_t i = 0; i < results->count; i++)
        results->records[i].mark = MARK_NONE; /* the resumed run may have had another baseline */
    return journal_begin(&collector->journal, results, error);
}

/* Neither file need exist yet, but the journal does. */
static bool is_written_by(const struct journal *journal, const char *path) {
    char *partial = format("%s.partial", path);
    bool written =
        journal->path && (is_same_file(path, journal->output) || is_same_file(path, journal->path) ||
                          is_same_file(partial, journal->path));
    free(partial);
    return written;
}

/* Whatever would make the run useless is refused before it starts. */
static bool open_files(struct collector *collector, struct error *error) {
    const struct measurement *measurement = collector->measurement;
    if (measurement->resume && !measurement->output)
        return fail(error, "--resume needs the -o FILE of the run to finish");
    if (!journal_claim(&collector->journal, measurement->output, error))
        return false;
    if (measurement->baseline && is_written_by(&collector->journal, measurement->baseline))
        return fail(error, "-o would overwrite the baseline %s; --update-baseline is the way to renew it",
                    measurement->baseline);
    return gate_open(&collector->gate, measurement, error);
}

enum status measure(struct measurement *measurement) {
    struct error error;
    struct collector collector = {.measurement = measurement, .sources = hash_of_sources()};
    struct table_style style = table_style_for(stdout, measurement->verbose);
    struct session session = {0};
    struct plan plan = {0};
    bool ready = open_files(&collector, &error) && session_open(&session, &measurement->request, &error) &&
                 measurement->plan(measurement->context, &session, &plan, &error) &&
                 prepare(&collector, &session, &plan, &error);
    if (ready)
        run_plan(&collector, style, &session, &plan);
    enum status status = ready ? conclude(&collector, style) : unable(&error);
    journal_close(&collector.journal);
    gate_close(collector.gate);
    results_free(&collector.results);
    plan_free(&plan);
    session_close(&session);
    strings_free(&measurement->flaky);
    return status;
}
