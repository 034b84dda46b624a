#include "harness/check/sanitizer.h"

#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/check/plan.h"

#define NOT_INSTALLED                                                                                        \
    "Oclgrind is not installed (Debian and Ubuntu: sudo apt-get install oclgrind), so nothing looked for "   \
    "races, uninitialized values, divergent barriers, or overruns of local and private arrays"

/* Its packages do not register it with the loader, but the library lies near the program. */
static char *find_library(void) {
    static const char *const places[] = {"lib/oclgrind", "lib", "lib64"};
    if (getenv("CLGAUGE_OCLGRIND"))
        return duplicate(getenv("CLGAUGE_OCLGRIND"));
    struct strings directories = strings_split(getenv("PATH") ? getenv("PATH") : "", ":");
    strings_add(&directories, "/usr/bin");
    char *found = NULL;
    for (size_t i = 0; !found && i < directories.count * COUNT_OF(places); i++) {
        char *path = format("%s/../%s/liboclgrind-rt-icd.so", directories.items[i / COUNT_OF(places)],
                            places[i % COUNT_OF(places)]);
        found = *path == '/' ? realpath(path, NULL) : NULL;
        free(path);
    }
    strings_free(&directories);
    return found;
}

const struct device *sanitizer_device(struct session *session) {
    for (size_t i = 0; i < session->device_count; i++)
        if (strcmp(session->devices[i].platform, "Oclgrind") == 0)
            return &session->devices[i];
    char *library = find_library();
    const struct device *device =
        library && access(library, R_OK) == 0 ? session_add_driver(session, library) : NULL;
    free(library);
    return device;
}

static struct record report_of_gap(const char *reason) {
    struct record report = record_blank();
    replace_text(&record_sanitizer(&report)->reason, duplicate(reason));
    return report;
}

static bool hands_on(const struct case_test *test) {
    for (size_t i = 0; i < test->argument_count; i++)
        if (test->arguments[i].carried)
            return true;
    return false;
}

/* The sanitizer runs only a part of each stage, so the inputs of later ones come from a real device. */
static const char *plan_feeding(struct plan *plan, const struct session *session,
                                const struct user_case *compiled) {
    const struct case_file *file = &compiled->program.file;
    struct error ignored;
    const struct device *device = oracle_device(session, NULL, &ignored);
    for (size_t i = 0; (!device || device->simulated) && i < session->device_count; i++)
        device = session->selected[i] ? &session->devices[i] : device;
    struct job *job = NULL;
    for (size_t t = 0; device && t < file->test_count; t++) {
        if (!hands_on(&file->tests[t]))
            continue;
        job = job ? job : case_add_job(plan, CASE_JOB, compiled, device->id);
        case_add_cell(job, compiled, t, device, compiled->defining);
    }
    if (!job)
        return "";
    job->once = true;
    set_bool(job->spec, "fixed", true);
    set_bool(job->spec, "strict", true);
    set_bool(job->spec, "only_carry", true);
    return case_keep_outputs(job, session);
}

/* Each kernel's first test comes first, in case the budget runs out. */
static void plan_sanitizer(struct job *job, const struct user_case *compiled, const struct request *request) {
    const struct case_file *file = &compiled->program.file;
    json_t *firsts = json_object();
    for (size_t t = file->test_count; t-- > 0;)
        json_object_set_new_nocheck(firsts, file->tests[t].launch.kernel, json_integer((json_int_t)t));
    for (size_t i = 0; i < 2 * file->test_count; i++) {
        const struct case_test *test = &file->tests[i % file->test_count];
        const bool is_first = (size_t)get_integer(firsts, test->launch.kernel) == i % file->test_count;
        char *name = format("%s%s", compiled->prefix, test->name);
        bool excluded = false;
        for (size_t e = 0; e < request->excludes.count; e++)
            excluded |= pattern_matches(request->excludes.items[e], name);
        if (is_first == (i < file->test_count) && !excluded && !test->launch.expect_failure)
            job_add_cell(job, name, "", compiled->defining, 1, NULL);
        free(name);
    }
    set_integer(job->spec, "kernels", (int64_t)json_object_size(firsts));
    json_decref(firsts);
    job->once = true;
    set_bool(job->spec, "fixed", true);
    set_bool(job->spec, "never_fixed", false);
}

static struct user_case *case_of(void *cases, const struct job *job) {
    return ((struct user_case **)cases)[get_integer(job->spec, "case")];
}

static void take_report(void *cases, const struct job *job, struct record *record) {
    struct user_case *compiled = case_of(cases, job);
    struct record *report = &compiled->reports[case_place(compiled, record->test)].record;
    record_free(report);
    if (record->sanitizer) {
        *report = record_take(record);
    } else {
        char *reason = format("Oclgrind failed (%s)", record->reason);
        *report = report_of_gap(reason);
        free(reason);
    }
    case_quote_locations(compiled, report);
    replace_text(&report->sanitizer->name, duplicate("Oclgrind"));
}

static void take_warning(void *cases, const struct job *job, json_t *message) {
    case_of(cases, job)->reports[get_integer(message, "unsafe")].is_unsafe = true;
}

/* What a stage makes of the results of a faulty one says nothing: it fails with that stage's fault. */
static void inherit_findings(struct user_case *compiled) {
    const struct case_file *file = &compiled->program.file;
    for (size_t t = 0; t < file->test_count; t++) {
        size_t first = t;
        for (size_t line = 0; line < 2 * file->tests[t].argument_count; line++) {
            const size_t stage = stage_before(file, t, line);
            const struct test_report *earlier = &compiled->reports[stage];
            if (earlier->is_unsafe || (earlier->record.verdict == VERDICT_FAIL &&
                                       (earlier->record.causes & ~(unsigned)MEMORY_FAULTS)))
                first = smaller(first, stage);
        }
        if (first == t)
            continue;
        struct record *report = &compiled->reports[t].record;
        record_free(report);
        *report = record_copy(&compiled->reports[first].record);
        report->argument = NO_INDEX;
        compiled->reports[t].is_unsafe = compiled->reports[first].is_unsafe;
        if (*report->first_failure)
            continue;
        replace_text(&report->first_failure, duplicate(file->tests[first].name));
        replace_text(&report->reason, format("%s; the first stage that fails is \"%s\"", report->reason,
                                             report->first_failure));
    }
}

static bool can_be_sanitized(const struct user_case *compiled) {
    const struct case_file *file = &compiled->program.file;
    return !compiled->reports && compiled->directory && file->test_count && !file->expect_build_failure;
}

void sanitize_cases(struct session *session, const struct user_case *const *compiled, size_t count) {
    struct user_case **cases = NULL;
    size_t case_count = 0;
    struct plan feeding = {0}, plan = {0};
    for (size_t i = 0; i < count; i++) {
        struct user_case *user_case = (struct user_case *)compiled[i]; /* the reports are a cache */
        if (!can_be_sanitized(user_case))
            continue;
        const struct device *device = sanitizer_device(session);
        user_case->reports = allocate(user_case->program.file.test_count, sizeof *user_case->reports);
        for (size_t t = 0; t < user_case->program.file.test_count; t++)
            user_case->reports[t].record = device ? record_blank() : report_of_gap(NOT_INSTALLED);
        if (!device)
            continue;
        struct job *job = case_add_job(&plan, SANITIZER_JOB, user_case, device->id);
        plan_sanitizer(job, user_case, session->request);
        set_string(job->spec, "carried", plan_feeding(&feeding, session, user_case));
        set_integer(job->spec, "case", (int64_t)case_count);
        APPEND(cases, case_count, user_case);
    }
    run_aside(session, &feeding, (struct listener){0});
    run_aside(session, &plan, (struct listener){take_report, take_warning, .context = cases});
    for (size_t i = 0; i < case_count; i++)
        inherit_findings(cases[i]);
    plan_free(&feeding);
    plan_free(&plan);
    free(cases);
}

const struct record *sanitizer_report(const struct user_case *compiled, size_t place) {
    if (!compiled->reports || place >= compiled->program.file.test_count)
        return NULL;
    struct record *report = &compiled->reports[place].record;
    if (!report->sanitizer)
        replace_text(&record_sanitizer(report)->reason,
                     duplicate("the test is excluded, or expected to fail"));
    return report;
}

bool is_unsafe_to_launch(const struct user_case *compiled, size_t place) {
    return sanitizer_report(compiled, place) && compiled->reports[place].is_unsafe;
}

/* Whether a cell shows the harm that a doubtful finding can do. */
static bool bears_out(const struct record *record, const struct record *report) {
    if (record->verdict == VERDICT_ERROR && record->output_count) /* drivers differ on the oracle */
        return report->causes != CAUSE_BIT(CAUSE_DATA_RACE);
    if (record->verdict == VERDICT_ERROR || record->verdict == VERDICT_CRASH)
        return report->causes == CAUSE_BIT(CAUSE_UNDEFINED);
    return (record->verdict == VERDICT_FAIL && record->failures && !(record->causes & KERNEL_FAULTS)) ||
           (record->causes & CAUSE_BIT(CAUSE_NONDETERMINISTIC));
}

void sanitizer_amend(struct record *record, const struct record *report) {
    if (!report || record->verdict == VERDICT_SKIP || record->verdict == VERDICT_BUILD_ERROR)
        return;
    struct sanitizer_coverage *coverage = record_sanitizer(record);
    coverage->groups = report->sanitizer->groups;
    coverage->total_groups = report->sanitizer->total_groups;
    replace_text(&coverage->name, duplicate(report->sanitizer->name));
    replace_text(&coverage->reason, duplicate(report->sanitizer->reason));
    if (*report->note && !*record->note)
        replace_text(&record->note, duplicate(report->note));
    const bool is_doubt = report->verdict == VERDICT_MEASURED;
    const bool went_wrong = bears_out(record, report);
    if (is_doubt && !went_wrong && report->location_count)
        replace_text(&record->note,
                     format("%s%sWarning: %s:%d: %s. %s", record->note, *record->note ? " " : "",
                            report->locations->file, report->locations->line, report->reason, report->fix));
    if (is_doubt ? !went_wrong : report->verdict != VERDICT_FAIL)
        return;
    if (record->verdict == VERDICT_CRASH || record->verdict == VERDICT_TIMEOUT)
        replace_text(&record->note, format("On the device, %s.", record->reason));
    /* The guards' words stay where they saw the same, since they saw the whole launch. */
    if (record->verdict != VERDICT_FAIL || record->causes != report->causes ||
        !(record->causes & MEMORY_FAULTS)) {
        replace_text(&record->reason, duplicate(report->reason));
        replace_text(&record->brief, duplicate(report->brief));
        record->argument = report->argument;
    }
    if (*report->first_failure && !*record->first_failure)
        replace_text(&record->first_failure, duplicate(report->first_failure));
    replace_text(&record->licensed, NULL);
    if (!record->failures)
        record_drop_worst(record);
    record->verdict = VERDICT_FAIL;
    record->failure_kind = FAILURE_OTHER;
    record->causes = report->causes;
    record->order_dependent |= !(report->causes & MEMORY_FAULTS);
    for (size_t i = 0, count; i < report->location_count; i++) {
        const struct source_location *at = &report->locations[i];
        count = record->location_count;
        record_add_location(record, at->file, at->line, at->what);
        if (record->location_count > count)
            replace_text(&record->locations[count].code, duplicate(at->code));
    }
    replace_text(&record->fix, duplicate(report->fix));
}
