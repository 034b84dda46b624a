#include "harness/repro/reproducer.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/explain/explanation.h"
#include "harness/process/system.h"
#include "harness/repro/call.h"
#include "harness/repro/recorder.h"
#include "harness/repro/rerun.h"
#include "harness/repro/standalone.h"
#include "reports/diff/pairing.h"

/* Each attempt is made in a directory of the scratch space, and only the chosen one reaches the user's. */
struct attempt {
    char *directory;
    struct reproducer reproducer;
};

struct workshop {
    const struct failure *failure;
    struct site site;
    struct error *error;
};

static char *new_directory(const struct workshop *workshop, const char *name) {
    char *directory = format("%s/%s", workshop->site.session.scratch, name);
    mkdir(directory, 0700); /* a failure shows when a file is written there */
    return directory;
}

static void try_on_device(struct workshop *workshop, const struct user_case *user_case,
                          const struct job *oracle, struct reproducer *reproducer) {
    json_t *record = rerun_case(&workshop->site, workshop->failure, user_case, reproducer->flags, oracle);
    reproducer->trial = record ? TRIAL_FAILED : TRIAL_PASSED;
    reproducer->tried_on = device_title(workshop->site.device->json);
    reproducer->remark = duplicate("");
    /* The C program has guard zones only where a cause calls for them, and not every record names one. */
    if (json_object_get(record, "causes") && !json_object_get(workshop->failure->json, "causes"))
        json_object_set(workshop->failure->json, "causes", json_object_get(record, "causes"));
    json_decref(record);
}

/* A kernel that strays, or does not build, does so in double too: the oracle's values would be worthless. */
static bool shows_without_oracle(const struct failure *failure) {
    return failure->record->verdict == VERDICT_BUILD_ERROR ||
           (causes_from_json(json_object_get(failure->json, "causes")) & MEMORY_FAULTS);
}

/* From the attempt's case file, as clgauge check reads it: the trial, and the C program. */
static bool complete(struct workshop *workshop, struct attempt *attempt) {
    const struct failure *failure = workshop->failure;
    const char *flags = attempt->reproducer.flags = is_of_user(failure) ? failure->record->flags : "";
    char *path = format("%s/repro.cl", attempt->directory);
    struct request request = request_default();
    strings_add(&request.flag_sets, flags);
    struct user_case user_case;
    struct plan oracles = {0};
    bool ok = user_case_open(&user_case, path, &request, workshop->error);
    if (ok && user_case_uses_oracle(&user_case) && !shows_without_oracle(failure))
        ok = rerun_oracle(&workshop->site, &user_case, flags, &oracles, workshop->error);
    const struct job *oracle = oracles.job_count ? oracles.jobs[0] : NULL;
    if (ok && workshop->site.device)
        try_on_device(workshop, &user_case, oracle, &attempt->reproducer);
    const struct standalone standalone = {failure,
                                          &user_case.program,
                                          flags,
                                          oracle ? get_string(oracle->spec, "keep") : NULL,
                                          attempt->directory,
                                          failure_deadline(failure)};
    ok = ok && standalone_save(&standalone, workshop->error);
    plan_free(&oracles);
    user_case_close(&user_case);
    request_free(&request);
    free(path);
    return ok;
}

static bool attempt_excerpt(struct workshop *workshop, struct attempt *attempt) {
    *attempt =
        (struct attempt){new_directory(workshop, "excerpt"), {.form = "the failing test of your file"}};
    return excerpt_save(workshop->failure, attempt->directory, workshop->error) &&
           complete(workshop, attempt);
}

/* Frees the file. */
static bool finish_attempt(struct workshop *workshop, struct attempt *attempt, struct case_file *file) {
    const bool saved = failure_save_case(workshop->failure, file, NULL, attempt->directory, workshop->error);
    case_free(file);
    return saved && complete(workshop, attempt);
}

static bool attempt_minimal(struct workshop *workshop, struct attempt *attempt) {
    struct case_file file;
    *attempt = (struct attempt){new_directory(workshop, "minimal"), {.form = "one call of the built-in"}};
    return minimal_case(workshop->failure, &file) && finish_attempt(workshop, attempt, &file);
}

static bool record(struct workshop *workshop, const char *directory) {
    struct accepted_range range;
    json_t *sought = sought_result(workshop->failure, &range);
    char *path = format("%s/" RECORDER_SOUGHT, directory), *text = sought ? json_line(sought) : NULL;
    const bool ok = (!text || write_file(path, text, strlen(text), workshop->error)) &&
                    rerun_recorded(workshop->failure, directory, workshop->error);
    json_decref(sought);
    free(text);
    free(path);
    return ok;
}

static bool attempt_replay(struct workshop *workshop, struct attempt *attempt) {
    *attempt = (struct attempt){new_directory(workshop, "replay"), {.form = "the cell's own OpenCL calls"}};
    if (!workshop->site.device) {
        char *title = device_title(workshop->failure->device.json);
        fail(workshop->error, "this cell has to run again to be recorded, and its device is not here: %s",
             title);
        free(title);
        return false;
    }
    char *recording = new_directory(workshop, "recording");
    struct case_file file = {0};
    const bool ok = record(workshop, recording) &&
                    replay_case(workshop->failure, recording, &file, workshop->error) &&
                    finish_attempt(workshop, attempt, &file);
    case_free(&file);
    free(recording);
    return ok;
}

static void attempt_free(struct attempt *attempt) {
    free(attempt->directory);
    reproducer_free(&attempt->reproducer);
}

/* The one call if it shows the fault, and else the recording. Only a wrong result tells the call's operands.
 */
static bool attempt_suite(struct workshop *workshop, struct attempt *attempt) {
    const enum verdict verdict = workshop->failure->record->verdict;
    const bool made = attempt_minimal(workshop, attempt);
    const bool plausible = made && (verdict == VERDICT_FAIL || verdict == VERDICT_BUILD_ERROR);
    if (attempt->reproducer.trial == TRIAL_FAILED || (plausible && !workshop->site.device))
        return made;
    struct attempt replay;
    const bool recorded = attempt_replay(workshop, &replay);
    if (plausible && (!recorded || replay.reproducer.trial != TRIAL_FAILED)) {
        free(attempt->reproducer.remark);
        attempt->reproducer.remark = duplicate(recorded ? "" : workshop->error->text);
        attempt_free(&replay);
        return true;
    }
    attempt_free(attempt);
    *attempt = replay;
    return recorded;
}

/* Only an earlier reproducer may be replaced. */
static bool is_free(const char *directory, const char *name, struct error *error) {
    char *path = format("%s/%s", directory, name);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    char *old = exists && S_ISREG(status.st_mode) ? read_file(path, NULL, error) : NULL;
    const bool ok =
        exists && !(old && strstr(old, REPRODUCER_MARK))
            ? fail(error, "%s is no reproducer, and would be lost; choose another directory", path)
            : can_replace(path, error);
    free(old);
    free(path);
    return ok;
}

static bool deliver(struct attempt *attempt, const char *directory, struct error *error) {
    struct strings *names = &attempt->reproducer.files;
    DIR *listing = opendir(attempt->directory);
    if (!listing)
        return fail(error, "%s: %s", attempt->directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (starts_with(entry->d_name, "repro"))
            strings_add(names, entry->d_name);
    closedir(listing);
    strings_sort(names);
    bool ok = true;
    for (size_t i = 0, size = 0; ok && i < names->count; i++) {
        char *from = format("%s/%s", attempt->directory, names->items[i]);
        char *to = format("%s/%s", directory, names->items[i]), *bytes = read_file(from, &size, error);
        ok = bytes && write_file(to, bytes, size, error);
        free(bytes);
        free(to);
        free(from);
    }
    return ok;
}

bool reproducer_write(const struct failure *failure, const char *directory, struct reproducer *reproducer,
                      struct error *error) {
    *reproducer = (struct reproducer){0};
    if (!is_free(directory, "repro.cl", error) || !is_free(directory, "repro.c", error))
        return false;
    struct workshop workshop = {.failure = failure, .error = error};
    struct attempt attempt = {0};
    bool ok = site_open(&workshop.site, failure, error) &&
              (is_of_user(failure) ? attempt_excerpt : attempt_suite)(&workshop, &attempt);
    ok = interrupted() ? fail(error, "interrupted") : ok && deliver(&attempt, directory, error);
    *reproducer = attempt.reproducer;
    free(attempt.directory);
    site_close(&workshop.site);
    return ok;
}

void reproducer_free(struct reproducer *reproducer) {
    free(reproducer->tried_on);
    free(reproducer->remark);
    strings_free(&reproducer->files);
}
