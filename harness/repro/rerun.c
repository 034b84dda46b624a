#include "harness/repro/rerun.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/check/oracles.h"
#include "harness/check/sanitizer.h"
#include "harness/plan/family.h"
#include "harness/process/system.h"
#include "harness/repro/recorder.h"
#include "harness/sweep/one_input.h"

/* The suite's small kernels are hung after a moment, but a case's launch may include compiling. */
enum { SHORT_DEADLINE = 10 };

double failure_deadline(const struct failing_cell *failure) {
    const bool is_short = failure->record->deadline < SHORT_DEADLINE;
    return failure->settings.timeout > 0 ? failure->settings.timeout : is_short ? SHORT_DEADLINE : 0;
}

/* 0 for another model. */
static int likeness(const struct device *here, const struct device *there) {
    const unsigned like = device_likeness(here, there, true);
    if (!(like & LIKE_PLATFORM) || !(like & LIKE_MODEL))
        return 0;
    return 1 + (like & LIKE_DRIVER ? 4 : 0) + (like & (LIKE_UUID | LIKE_SLOT) ? 2 : 0) +
           (here->id == there->id);
}

bool local_session_open(struct local_session *here, const struct failing_cell *failure, struct error *error) {
    *here = (struct local_session){.request = request_default()};
    here->request.settings = failure->settings;
    session_open(&here->session, &here->request, error);
    int best = 0;
    for (size_t d = 0; d < here->session.device_count; d++) {
        const int rank = likeness(&here->session.devices[d], failure->device);
        here->device = rank > best ? &here->session.devices[d] : here->device;
        best = rank > best ? rank : best;
    }
    return here->session.scratch && !interrupted();
}

void local_session_close(struct local_session *here) {
    session_close(&here->session);
    request_free(&here->request);
}

static void keep_record(void *results, const struct job *job, struct record *record) {
    (void)job;
    results_append(results, record_take(record));
}

/* The records are in the order in which they came. */
static struct results run_plan(struct local_session *here, const struct plan *plan) {
    struct results results = results_blank();
    session_run(&here->session, plan, (struct listener){.result = keep_record, .context = &results});
    return results;
}

static bool is_the_cell(const struct job *job, const struct cell *cell, void *context) {
    const struct record *record = context;
    (void)job;
    return strcmp(cell->test, record->test) == 0 && strcmp(cell->variant, record->variant) == 0 &&
           strcmp(cell->flags, record->flags) == 0 && cell->width == record->width;
}

/* Far quicker than a search, which may not even have found this input itself. A fault that needs other
 * inputs in the other lanes does not show. */
static bool fails_at_found_input(struct local_session *here, const struct record *record) {
    if (record->verdict != VERDICT_FAIL || !input_found_by(record))
        return false;
    struct plan plan = {0};
    plan_one_input(&plan, here->device->id, record, input_found_by(record))->once = true;
    struct results results = run_plan(here, &plan);
    const bool fails = results.count && results.records->verdict == VERDICT_FAIL;
    results_free(&results);
    plan_free(&plan);
    return fails;
}

static bool run_cell(struct local_session *here, const struct record *record, struct error *error) {
    struct plan plan = {0};
    strings_add(&here->request.patterns, record->test);
    strings_add(&here->request.flag_sets, record->flags);
    here->request.widths = record->width > 0 && record->width <= 16 ? WIDTH(record->width) : 0;
    families_plan(&here->request, here->device, &plan);
    plan_filter(&plan, is_the_cell, (void *)record);
    for (size_t j = 0; j < plan.job_count; j++)
        plan.jobs[j]->once = true;
    struct results results = run_plan(here, &plan);
    const struct record *again = results.count ? results.records : NULL;
    const bool fails = again && is_failure(again->verdict);
    if (!fails && again)
        fail(error,
             "run again on its own, the cell's verdict is %s: the fault comes and goes, needs other "
             "cells before it, or has been fixed",
             verdict_names[again->verdict]);
    else if (!fails)
        fail(error, "%s",
             interrupted() ? "interrupted"
                           : "the suite has no such cell; repro takes the results of run and check");
    results_free(&results);
    plan_free(&plan);
    return fails;
}

/* Workers inherit the variables, so these get a session of their own. */
bool rerun_recorded(const struct failing_cell *failure, const char *directory, struct error *error) {
    struct local_session here;
    setenv(RECORDER_DIRECTORY, directory, 1);
    if (has_cause(failure, CAUSE_OUT_OF_BOUNDS_READ) || has_cause(failure, CAUSE_NONDETERMINISTIC))
        setenv(RECORDER_WATCHES, "1", 1);
    bool ok = local_session_open(&here, failure, error);
    if (ok && here.device)
        ok = fails_at_found_input(&here, failure->record) || run_cell(&here, failure->record, error);
    else if (ok)
        ok = fail(error, "the device has gone");
    unsetenv(RECORDER_DIRECTORY);
    unsetenv(RECORDER_WATCHES);
    local_session_close(&here);
    return ok;
}

static struct job *add_tests(struct plan *plan, const char *kind, const struct user_case *reproducer,
                             const struct device *device, const char *flags) {
    struct job *job = case_add_job(plan, kind, reproducer, device->id);
    for (size_t t = 0; t < larger(reproducer->program.file.test_count, 1); t++)
        case_add_cell(job, reproducer, t, device, flags);
    job->once = true;
    return job;
}

bool rerun_oracle(struct local_session *here, const struct user_case *reproducer, const char *flags,
                  struct plan *oracles, struct error *error) {
    const struct device *device = oracle_device(&here->session, NULL, error);
    if (!device)
        return false;
    char *defining = defining_flags(flags);
    struct job *job = add_tests(oracles, ORACLE_JOB, reproducer, device, defining);
    case_keep_outputs(job, &here->session);
    bool ok = (run_oracles(&here->session, oracles) && !interrupted()) || fail(error, "interrupted");
    void *failed = json_object_iter(json_object_get(job->spec, "oracle_errors"));
    ok = ok && (!failed || fail(error, "the oracle gave no result: %s",
                                json_string_value(json_object_iter_value(failed))));
    free(defining);
    return ok;
}

bool verdicts_are_alike(enum verdict found, enum verdict sought) {
    const bool refused = found == VERDICT_BUILD_ERROR || found == VERDICT_ERROR ||
                         sought == VERDICT_BUILD_ERROR || sought == VERDICT_ERROR;
    return found == sought || (is_failure(found) && !refused);
}

/* What the sanitizer found need not show on the device, and could hang it. */
static bool sanitizer_finds_again(struct local_session *here, const struct failing_cell *failure,
                                  const struct user_case *reproducer) {
    const size_t count = reproducer->program.file.test_count;
    if (!count || !failure->record->sanitizer || !(failure->causes & KERNEL_FAULTS))
        return false;
    sanitize_cases(&here->session, &reproducer, 1);
    const struct record *report = sanitizer_report(reproducer, count - 1);
    return report && (report->causes & failure->causes);
}

bool rerun_case(struct local_session *here, struct failing_cell *failure, const struct user_case *reproducer,
                const char *flags, const struct job *oracle) {
    if (sanitizer_finds_again(here, failure, reproducer))
        return true;
    struct plan plan = {0};
    struct job *job = add_tests(&plan, CASE_JOB, reproducer, here->device, flags);
    if (oracle)
        case_use_oracle(job, oracle);
    here->request.settings.timeout = failure_deadline(failure);
    struct results results = run_plan(here, &plan);
    bool found = false;
    here->request.settings = failure->settings;
    /* The earlier stages of a user's test may fail in ways of their own. */
    for (size_t i = 0; !found && i < results.count; i++) {
        const struct record *record = &results.records[i];
        found = verdicts_are_alike(record->verdict, failure->record->verdict) &&
                (!is_of_user(failure) || strcmp(record->test, job->cells[job->cell_count - 1].test) == 0);
        /* The C program has guard zones only where a cause calls for them, and not every record names one. */
        if (found && !failure->causes)
            failure->causes = record->causes;
    }
    results_free(&results);
    plan_free(&plan);
    return found;
}
