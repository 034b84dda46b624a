#include "harness/check/plan.h"

#include <string.h>
#include <sys/stat.h>

#include "harness/base/memory.h"
#include "harness/check/vetting.h"
#include "harness/plan/quirks.h"
#include "harness/process/progress.h"
#include "harness/record/record.h"
#include "harness/source/promote.h"

static void warn_of_casts(const struct case_file *file) {
    if (file->cast_count == 1)
        fprintf(stderr, "clgauge: warning: %s\n", file->first_cast);
    else if (file->cast_count > 1)
        fprintf(stderr, "clgauge: warning: %s (%zu such values in this file)\n", file->first_cast,
                file->cast_count);
}

/* Another flag set's -I or -D may bring in other files. */
static void add_files_under(struct user_case *user_case, const char *flags) {
    struct program *program = &user_case->program;
    char *defining = defining_flags(flags);
    char *options = format("%s %s", program->file.build_options ? program->file.build_options : "", defining);
    struct source source = program->source;
    struct error ignored;
    source.options = options;
    if (program->text && strcmp(options, program->options) != 0)
        free(source_with_includes(&source, &program->files, &ignored));
    free(options);
    free(defining);
}

bool user_case_open(struct user_case *user_case, const char *path, const struct request *request,
                    struct error *error) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *dot = strrchr(name, '.');
    char *stem = format("case/%.*s/", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
    *user_case = (struct user_case){.prefix = printable(stem), .variant = ""};
    free(stem);
    char *valid = valid_utf8(path);
    bool ok = strcmp(valid, path) == 0 || fail(error, "%s: the name is not UTF-8; rename the file", valid);
    free(valid);
    const char *flags = request->flag_sets.count ? request->flag_sets.items[0] : "";
    ok = ok && program_open(&user_case->program, path, flags, NULL, error) &&
         program_vet(&user_case->program, error);
    for (size_t i = 1; ok && i < request->flag_sets.count; i++)
        add_files_under(user_case, request->flag_sets.items[i]);
    if (ok)
        warn_of_casts(&user_case->program.file);
    return ok;
}

void user_case_close(struct user_case *user_case) {
    program_close(&user_case->program);
    free(user_case->prefix);
}

bool user_case_uses_oracle(const struct user_case *user_case) {
    const struct case_file *file = &user_case->program.file;
    for (size_t t = 0; t < file->test_count && !file->needs_images && !file->is_binary; t++)
        if (test_uses_oracle(&file->tests[t]))
            return true;
    return false;
}

struct job *case_add_job(struct plan *plan, const char *kind, const struct user_case *user_case, int device) {
    json_t *spec = json_object();
    set_string(spec, "path", user_case->program.file.path);
    set_string(spec, "prefix", user_case->prefix);
    struct job *job = plan_add_job(plan, kind, device, spec);
    job->cost = 0.4 + 0.1 * (double)user_case->program.file.test_count;
    return job;
}

static char *test_name(const struct user_case *user_case, size_t place) {
    const struct case_file *file = &user_case->program.file;
    return format("%s%s", user_case->prefix, place < file->test_count ? file->tests[place].name : "build");
}

/* How the oracle is had, for the record. */
static const char *oracle_method(const struct program *program, const struct case_test *test) {
    if (test->launch.reference_kernel)
        return "reference";
    struct promotion promotion = {0};
    struct error ignored;
    bool wider = !promote(&program->source, test->launch.kernel, &promotion, &ignored) || promotion.changed;
    promotion_free(&promotion);
    for (size_t i = 0; i < test->argument_count; i++)
        wider &= test->arguments[i].out.fill != FILL_ORACLE || test->arguments[i].out.shape.type != F64;
    return wider ? "promoted" : "strict";
}

static json_t *member(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

void case_add_cell(struct job *job, const struct user_case *user_case, size_t place,
                   const struct device *device, const char *flags) {
    const struct case_file *file = &user_case->program.file;
    char *name = test_name(user_case, place);
    /* The header's requirements are for the devices under test: the oracle tries in any case. */
    bool is_oracle = strcmp(job->kind, ORACLE_JOB) == 0;
    char *skip = is_oracle ? NULL : skip_reason(file, place, device, flags);
    job_add_cell(job, name, user_case->variant, flags, 1, skip);
    if (is_oracle && test_uses_oracle(&file->tests[place])) {
        json_t *oracle = member(member(job->spec, "oracles"), name);
        set_integer(oracle, "device", device->id);
        set_string(oracle, "name", device->name);
        set_string(oracle, "platform", device->platform);
        set_string(oracle, "driver", device->driver);
        set_string(oracle, "method", oracle_method(&user_case->program, &file->tests[place]));
    }
    free(skip);
    free(name);
}

const char *case_keep_outputs(struct job *job, const struct session *session) {
    static unsigned serial;
    char *directory = format("%s/outputs%u", session->scratch, serial++);
    mkdir(directory, 0700); /* a failure shows when the worker writes there */
    set_owned_string(job->spec, "keep", directory);
    return get_string(job->spec, "keep");
}

void case_use_oracle(struct job *job, const struct job *oracle) {
    set_string(job->spec, "oracle", get_string(oracle->spec, "keep"));
    json_object_set(job->spec, "oracles", member(oracle->spec, "oracles"));
    json_object_set(job->spec, "oracle_errors", member(oracle->spec, "oracle_errors"));
}

void case_note_oracle(void *unused, const struct job *job, json_t *record) {
    (void)unused;
    const char *name = get_string(record, "test") + strlen(get_string(job->spec, "prefix"));
    if (strcmp(get_string(record, "verdict"), verdict_names[VERDICT_PASS]) != 0)
        set_string(member(job->spec, "oracle_errors"), name, get_string(record, "reason"));
}

void case_amend(void *unused, const struct job *job, json_t *record) {
    (void)unused;
    json_t *oracle = json_object_get(json_object_get(job->spec, "oracles"), get_string(record, "test"));
    set_string(record, "source", get_string(job->spec, "path"));
    if (oracle && json_object_get(record, "outputs"))
        json_object_set(record, "oracle", oracle);
}

/* The last of equals, since a driver's newer release tends to be listed later. */
const struct device *oracle_device(const struct session *session, const char *selector, struct error *error) {
    const struct device *best = NULL;
    int best_rank = -1;
    for (size_t i = 0; i < session->device_count; i++) {
        const struct device *device = &session->devices[i];
        int rank = device->simulated ? 0 : device_has_quirk(device, QUIRK_PREFERRED_ORACLE) ? 2 : 1;
        bool fit = selector ? device_matches(device, selector) : device->is_cpu;
        if (fit && device_has_type(device, F64) && rank >= best_rank) {
            best = device;
            best_rank = rank;
        }
    }
    if (!best && selector)
        fail(error, "--oracle: no device with f64 matches '%s'; 'clgauge devices' lists them", selector);
    else if (!best)
        fail(error,
             "the oracle needs a CPU device with f64: install PoCL (Debian and Ubuntu: sudo apt-get "
             "install pocl-opencl-icd), give the expected values, or name another device with --oracle");
    return best;
}

void check_add(struct check *check, struct user_case *user_case) {
    for (size_t i = 0; i < check->count; i++) {
        if (strcmp(check->cases[i]->prefix, user_case->prefix) == 0) {
            check->cases[i]->variant = check->cases[i]->program.file.path;
            user_case->variant = user_case->program.file.path;
        }
    }
    APPEND(check->cases, check->count, user_case);
}

void check_free(struct check *check) {
    for (size_t i = 0; i < check->count; i++) {
        user_case_close(check->cases[i]);
        free(check->cases[i]);
    }
    free(check->cases);
    *check = (struct check){0};
}

struct planning {
    const struct check *check;
    struct session *session;
    struct plan *plan, oracles;
    const struct device *oracle;
    struct progress progress;
};

static bool is_selected(const struct planning *planning, const struct user_case *user_case, size_t place) {
    char *name = test_name(user_case, place);
    bool selected = request_selects(planning->session->request, name);
    free(name);
    return selected;
}

/* Flag sets that define the same macros share an oracle. It gets a test once some device runs that. */
static struct job *oracle_for(struct planning *planning, const struct user_case *user_case, size_t first,
                              const char *defining) {
    for (size_t j = first; j < planning->oracles.job_count; j++)
        if (strcmp(get_string(planning->oracles.jobs[j]->spec, "defining"), defining) == 0)
            return planning->oracles.jobs[j];
    struct job *job = case_add_job(&planning->oracles, ORACLE_JOB, user_case, planning->oracle->id);
    set_string(job->spec, "defining", defining);
    case_keep_outputs(job, planning->session);
    if (planning->check->save_outputs)
        set_string(job->spec, "save", planning->check->save_outputs);
    return job;
}

static void plan_job(struct planning *planning, const struct user_case *user_case, size_t first_oracle,
                     const struct device *device, const char *flags) {
    const struct case_file *file = &user_case->program.file;
    struct job *job = case_add_job(planning->plan, CASE_JOB, user_case, device->id);
    char *defining = defining_flags(flags);
    struct job *oracle = planning->oracle && user_case_uses_oracle(user_case)
                             ? oracle_for(planning, user_case, first_oracle, defining)
                             : NULL;
    if (planning->check->save_outputs)
        set_string(job->spec, "save", planning->check->save_outputs);
    if (oracle)
        case_use_oracle(job, oracle);
    for (size_t t = 0; t < larger(file->test_count, 1); t++) {
        if (!is_selected(planning, user_case, t))
            continue;
        case_add_cell(job, user_case, t, device, flags);
        const struct cell *cell = &job->cells[job->cell_count - 1];
        if (oracle && !cell->skip && test_uses_oracle(&file->tests[t]) &&
            !json_object_get(json_object_get(oracle->spec, "oracles"), cell->test))
            case_add_cell(oracle, user_case, t, planning->oracle, defining);
    }
    free(defining);
}

static void on_progress(void *context, double share, size_t cells_done, size_t cell_count) {
    progress_show(&((struct planning *)context)->progress, share, cells_done, cell_count);
}

bool check_plan(void *context, struct session *session, struct plan *plan, struct error *error) {
    struct check *check = context;
    struct error no_oracle;
    struct planning planning = {.check = check,
                                .session = session,
                                .plan = plan,
                                .oracle = oracle_device(session, check->oracle, &no_oracle),
                                .progress = progress_start()};
    if (check->oracle && !planning.oracle)
        return fail(error, "%s", no_oracle.text);
    struct strings sets = request_flag_sets(session->request, FLAG_ANY);
    for (size_t c = 0; c < check->count; c++) {
        const struct user_case *user_case = check->cases[c];
        const size_t first_oracle = planning.oracles.job_count;
        if (!planning.oracle && user_case_uses_oracle(user_case)) {
            fail(error, "%s: %s", user_case->program.file.path, no_oracle.text);
            complain(error);
            check->refused++;
            continue;
        }
        for (size_t d = 0; d < session->device_count; d++)
            for (size_t s = 0; s < sets.count && session->selected[d]; s++)
                plan_job(&planning, user_case, first_oracle, &session->devices[d], sets.items[s]);
    }
    strings_free(&sets);
    struct listener listener = {.record = case_note_oracle, .progress = on_progress, .context = &planning};
    bool complete = planning.oracles.job_count == 0 || session_run(session, &planning.oracles, listener);
    progress_clear(&planning.progress);
    plan_free(&planning.oracles);
    if (!complete)
        return fail(error, "interrupted");
    return plan_cell_count(plan) > 0 || fail(error, "no test is left to check");
}
