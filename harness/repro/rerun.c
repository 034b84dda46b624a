#include "harness/repro/rerun.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/plan/family.h"
#include "harness/process/system.h"
#include "harness/repro/recorder.h"
#include "reports/diff/pairing.h"

/* The suite's small kernels are hung after a moment, but a case's launch may include compiling. */
enum { SHORT_DEADLINE = 10 };

double failure_deadline(const struct failure *failure) {
    const enum verdict verdict = failure->record->verdict;
    const char *within = strstr(failure->record->reason, "within ");
    const bool is_short = verdict == VERDICT_TIMEOUT && within && strtod(within + 7, NULL) < SHORT_DEADLINE;
    return failure->settings.timeout > 0 ? failure->settings.timeout : is_short ? SHORT_DEADLINE : 0;
}

/* 0 for another model. */
static int likeness(const struct device *here, const struct device *there) {
    if (strcmp(here->platform, there->platform) != 0 || !same_model(here->json, there->json))
        return 0;
    return 1 + 4 * (strcmp(here->driver, there->driver) == 0) +
           2 * (strcmp(here->uuid, there->uuid) == 0 && strcmp(here->pci, there->pci) == 0) +
           (here->id == there->id);
}

bool site_open(struct site *site, const struct failure *failure, struct error *error) {
    *site = (struct site){.request = request_default()};
    site->request.settings = failure->settings;
    session_open(&site->session, &site->request, error);
    int best = 0;
    for (size_t d = 0; d < site->session.device_count; d++) {
        const int rank = likeness(&site->session.devices[d], &failure->device);
        site->device = rank > best ? &site->session.devices[d] : site->device;
        best = rank > best ? rank : best;
    }
    return site->session.scratch && !interrupted();
}

void site_close(struct site *site) {
    session_close(&site->session);
    request_free(&site->request);
}

static void keep_record(void *records, const struct job *job, json_t *record) {
    (void)job;
    json_array_append(records, record);
}

/* The records, in the order in which they came. */
static json_t *run_plan(struct site *site, const struct plan *plan) {
    json_t *records = json_array();
    session_run(&site->session, plan, (struct listener){.record = keep_record, .context = records});
    return records;
}

static enum verdict verdict_of(const json_t *record) {
    enum verdict verdict = VERDICT_CRASH;
    while (verdict > VERDICT_SKIP && strcmp(get_string(record, "verdict"), verdict_names[verdict]) != 0)
        verdict--;
    return verdict;
}

static bool is_the_cell(const struct job *job, const struct cell *cell, void *context) {
    const struct record *record = context;
    (void)job;
    return strcmp(cell->test, record->test) == 0 && strcmp(cell->variant, record->variant) == 0 &&
           strcmp(cell->flags, record->flags) == 0 && cell->width == record->width;
}

static bool run_cell(struct site *site, const struct record *record, struct error *error) {
    struct plan plan = {0};
    strings_add(&site->request.patterns, record->test);
    strings_add(&site->request.flag_sets, record->flags);
    site->request.widths = record->width > 0 && record->width <= 16 ? WIDTH(record->width) : 0;
    families_plan(&site->request, site->device, &plan);
    plan_filter(&plan, is_the_cell, (void *)record);
    for (size_t j = 0; j < plan.job_count; j++)
        plan.jobs[j]->once = true;
    json_t *records = run_plan(site, &plan);
    const json_t *again = json_array_get(records, 0);
    const bool fails = again && is_failure(verdict_of(again));
    if (!fails && again)
        fail(error,
             "run again on its own, the cell's verdict is %s: the fault comes and goes, needs other "
             "cells before it, or has been fixed",
             get_string(again, "verdict"));
    else if (!fails)
        fail(error, "%s",
             interrupted() ? "interrupted"
                           : "the suite has no such cell; repro takes the results of run and check");
    json_decref(records);
    plan_free(&plan);
    return fails;
}

/* Workers inherit the variable, so these get a session of their own. */
bool rerun_recorded(const struct failure *failure, const char *directory, struct error *error) {
    struct site site;
    setenv(RECORDER_VARIABLE, directory, 1);
    const bool ok = site_open(&site, failure, error) && (site.device || fail(error, "the device has gone")) &&
                    run_cell(&site, failure->record, error);
    unsetenv(RECORDER_VARIABLE);
    site_close(&site);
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

bool rerun_oracle(struct site *site, const struct user_case *reproducer, const char *flags,
                  struct plan *oracles, struct error *error) {
    const struct device *device = oracle_device(&site->session, NULL, error);
    if (!device)
        return false;
    char *defining = defining_flags(flags);
    case_keep_outputs(add_tests(oracles, ORACLE_JOB, reproducer, device, defining), &site->session);
    json_t *records = run_plan(site, oracles);
    bool ok = !interrupted() || fail(error, "interrupted");
    for (size_t i = 0; ok && i < json_array_size(records); i++)
        ok = verdict_of(json_array_get(records, i)) == VERDICT_PASS ||
             fail(error, "the oracle gave no result: %s", get_string(json_array_get(records, i), "reason"));
    json_decref(records);
    free(defining);
    return ok;
}

/* A miscompiled kernel may give a wrong result, hang or crash by turns. Any other error is another fault. */
static bool is_alike(enum verdict found, enum verdict sought) {
    const bool refused = found == VERDICT_BUILD_ERROR || found == VERDICT_ERROR ||
                         sought == VERDICT_BUILD_ERROR || sought == VERDICT_ERROR;
    return found == sought || (is_failure(found) && !refused);
}

json_t *rerun_case(struct site *site, const struct failure *failure, const struct user_case *reproducer,
                   const char *flags, const struct job *oracle) {
    struct plan plan = {0};
    struct job *job = add_tests(&plan, CASE_JOB, reproducer, site->device, flags);
    if (oracle)
        case_use_oracle(job, oracle);
    site->request.settings.timeout = failure_deadline(failure);
    json_t *records = run_plan(site, &plan), *found = NULL;
    site->request.settings = failure->settings;
    /* The earlier stages of a user's test may fail in ways of their own. */
    for (size_t i = 0; !found && i < json_array_size(records); i++) {
        json_t *record = json_array_get(records, i);
        if (is_alike(verdict_of(record), failure->record->verdict) &&
            (!is_of_user(failure) ||
             strcmp(get_string(record, "test"), job->cells[job->cell_count - 1].test) == 0))
            found = json_incref(record);
    }
    json_decref(records);
    plan_free(&plan);
    return found;
}
