#include "harness/repro/reproducer.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/process/system.h"
#include "harness/repro/call.h"
#include "harness/repro/rerun.h"
#include "harness/repro/shrink_case.h"
#include "harness/repro/standalone.h"

struct reproduction {
    struct failing_cell *failure;
    struct local_session here;
    double shrink_seconds;
    struct error *error;
};

/* Each attempt is made in a directory of the scratch space, and only the chosen one reaches the user's. */
static char *new_directory(const struct reproduction *work, const char *name) {
    char *directory = format("%s/%s", work->here.session.scratch, name);
    mkdir(directory, 0700); /* a failure shows when a file is written there */
    return directory;
}

/* A kernel that strays, or does not build, does so in double too: the oracle's values would be worthless. */
static bool shows_without_oracle(const struct failing_cell *failure) {
    return failure->record->verdict == VERDICT_BUILD_ERROR || (failure->causes & KERNEL_FAULTS);
}

static bool try_and_translate(struct reproduction *work, struct reproducer *attempt,
                              const struct user_case *compiled) {
    struct plan oracles = {0};
    bool ok = !user_case_uses_oracle(compiled) || shows_without_oracle(work->failure) ||
              rerun_oracle(&work->here, compiled, attempt->flags, &oracles, work->error);
    const struct job *oracle = oracles.job_count ? oracles.jobs[0] : NULL;
    if (ok && work->here.device) {
        const bool shows = rerun_case(&work->here, work->failure, compiled, attempt->flags, oracle);
        attempt->trial = shows ? TRIAL_FAILED : TRIAL_PASSED;
        attempt->tried_on = device_describe(work->here.device);
    }
    const struct standalone standalone = {work->failure,      &compiled->program,
                                          attempt->flags,     oracle ? oracle->spec : NULL,
                                          attempt->directory, failure_deadline(work->failure)};
    ok = ok && standalone_save(&standalone, work->error);
    plan_free(&oracles);
    return ok;
}

/* From the attempt's case file, as clgauge check reads it: the trial, and the C program. */
static bool complete(struct reproduction *work, struct reproducer *attempt) {
    attempt->flags = is_of_user(work->failure) ? work->failure->record->flags : "";
    char *path = format("%s/repro.cl", attempt->directory);
    struct request request = request_default();
    strings_add(&request.flag_sets, attempt->flags);
    /* Only a user's file can need the device's word on its #if. */
    const struct device *asked = is_of_user(work->failure) ? work->here.device : NULL;
    struct user_case opened;
    const bool ok = user_case_open(&opened, path, &request, work->error) &&
                    try_and_translate(work, attempt,
                                      case_as_compiled(&opened, &work->here.session, asked, attempt->flags));
    user_case_close(&opened);
    request_free(&request);
    free(path);
    return ok;
}

static bool attempt_excerpt(struct reproduction *work, struct reproducer *attempt) {
    *attempt = (struct reproducer){new_directory(work, "excerpt"), .form = "the failing test of your file"};
    return excerpt_save(work->failure, attempt->directory, work->error) && complete(work, attempt);
}

static char *shrinking_in_words(const struct shrunk_case *report, bool has_shrunk) {
    if (report->obstacle)
        return format("Not shrunk: %s.", report->obstacle);
    const char *more = report->out_of_time ? " The time ran out: --seconds gives it more." : "";
    return has_shrunk
               ? format("Shrunk from %zu to %zu lines of code.%s", report->lines_before, report->lines_after,
                        more)
               : format("Nothing could be taken out of its %zu lines of code.%s", report->lines_before, more);
}

/* The excerpt, or what is left of it if that still shows the fault. */
static bool attempt_users(struct reproduction *work, struct reproducer *attempt) {
    if (!attempt_excerpt(work, attempt))
        return false;
    if (attempt->trial != TRIAL_FAILED || work->shrink_seconds <= 0)
        return true;
    struct reproducer shrunk = {new_directory(work, "shrunk"),
                                .form = "the failing test of your file, shrunk"};
    struct shrunk_case report;
    const bool has_shrunk = shrink_case(&work->here, work->failure, attempt->directory, shrunk.directory,
                                        work->shrink_seconds, &report) &&
                            complete(work, &shrunk) && shrunk.trial == TRIAL_FAILED;
    reproducer_free(has_shrunk ? attempt : &shrunk);
    *attempt = has_shrunk ? shrunk : *attempt;
    attempt->shrinking = shrinking_in_words(&report, has_shrunk);
    free(report.obstacle);
    return true;
}

/* Frees the file. */
static bool finish_attempt(struct reproduction *work, struct reproducer *attempt, struct case_file *file) {
    const bool saved = failure_save_case(work->failure, file, NULL, attempt->directory, work->error);
    case_free(file);
    return saved && complete(work, attempt);
}

static bool attempt_generated(struct reproduction *work, struct reproducer *attempt) {
    const char *text = work->failure->record->shrunk;
    struct case_file file = {0};
    *attempt =
        (struct reproducer){new_directory(work, "generated"), .form = "the shrunk kernel of this fault"};
    const bool ok = *text ? case_parse("repro.cl", text, strlen(text), &file, work->error) &&
                                finish_attempt(work, attempt, &file)
                          : fail(work->error,
                                 "these results hold no shrunk kernel for %s; 'clgauge fuzz %s' with the "
                                 "same seed and flags makes one",
                                 work->failure->record->test, work->failure->record->test);
    case_free(&file);
    return ok;
}

static bool attempt_minimal(struct reproduction *work, struct reproducer *attempt) {
    struct case_file file;
    *attempt = (struct reproducer){new_directory(work, "minimal"), .form = "one call of the built-in"};
    return minimal_case(work->failure, &file, work->error) && finish_attempt(work, attempt, &file);
}

static bool attempt_replay(struct reproduction *work, struct reproducer *attempt) {
    *attempt = (struct reproducer){new_directory(work, "replay"), .form = "the cell's own OpenCL calls"};
    if (!work->here.device) {
        char *title = device_describe(work->failure->device);
        fail(work->error, "this cell has to run again to be recorded, and its device is not here: %s", title);
        free(title);
        return false;
    }
    char *recording = new_directory(work, "recording");
    struct case_file file = {0};
    const bool ok = rerun_recorded(work->failure, recording, work->error) &&
                    replay_case(work->failure, recording, &file, work->error) &&
                    finish_attempt(work, attempt, &file);
    case_free(&file);
    free(recording);
    return ok;
}

/* The one call if it shows the fault, and else the recording. Only a wrong result tells the call's operands.
 */
static bool attempt_suite(struct reproduction *work, struct reproducer *attempt) {
    const enum verdict verdict = work->failure->record->verdict;
    const bool is_builtin = is_of_builtin(work->failure), made = is_builtin && attempt_minimal(work, attempt);
    const bool plausible = made && (verdict == VERDICT_FAIL || verdict == VERDICT_BUILD_ERROR);
    if (attempt->trial == TRIAL_FAILED || (is_builtin && !work->here.device && (plausible || !made)))
        return made;
    struct reproducer replay;
    const bool recorded = attempt_replay(work, &replay);
    if (plausible && (!recorded || replay.trial != TRIAL_FAILED)) {
        attempt->remark = recorded ? NULL : duplicate(work->error->text);
        reproducer_free(&replay);
        return true;
    }
    reproducer_free(attempt);
    *attempt = replay;
    if (recorded && replay.trial != TRIAL_FAILED && !replay.remark && work->failure->record->order_dependent)
        attempt->remark =
            duplicate("the right values depend on the order of the work-items, and a case can only expect "
                      "fixed ones. It has the launch, but only 'clgauge run' can judge it");
    return recorded;
}

/* Only an earlier reproducer may be replaced. */
static bool is_free(const char *directory, const char *name, struct error *error) {
    char *path = format("%s/%s", directory, name);
    struct stat status;
    const bool exists = stat(path, &status) == 0;
    char *old = exists && S_ISREG(status.st_mode) ? read_file(path, NULL, error) : NULL;
    bool ok = !exists || (old && strstr(old, REPRODUCER_MARK)) ||
              fail(error, "%s is no reproducer, and would be lost; choose another directory", path);
    forget_input(path);
    ok = ok && can_replace(path, error);
    free(old);
    free(path);
    return ok;
}

static bool deliver(struct reproducer *attempt, const char *directory, struct error *error) {
    struct strings *names = &attempt->files;
    DIR *listing = opendir(attempt->directory);
    if (!listing)
        return fail(error, "%s: %s", attempt->directory, strerror(errno));
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (starts_with(entry->d_name, "repro"))
            strings_add(names, entry->d_name);
    closedir(listing);
    strings_sort(names);
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++) {
        char *to = format("%s/%s", directory, names->items[i]);
        ok = can_replace(to, error);
        free(to);
    }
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

bool reproducer_write(struct failing_cell *failure, const char *directory, double shrink_seconds,
                      struct reproducer *reproducer, struct error *error) {
    *reproducer = (struct reproducer){0};
    if (!is_free(directory, "repro.cl", error) || !is_free(directory, "repro.c", error))
        return false;
    struct reproduction work = {.failure = failure, .shrink_seconds = shrink_seconds, .error = error};
    bool ok = local_session_open(&work.here, failure, error) &&
              (is_of_user(failure)                           ? attempt_users
               : starts_with(failure->record->test, "fuzz/") ? attempt_generated
                                                             : attempt_suite)(&work, reproducer);
    ok = interrupted() ? fail(error, "interrupted") : ok && deliver(reproducer, directory, error);
    local_session_close(&work.here);
    return ok;
}

void reproducer_free(struct reproducer *reproducer) {
    free(reproducer->directory);
    free(reproducer->tried_on);
    free(reproducer->remark);
    free(reproducer->shrinking);
    strings_free(&reproducer->files);
}
