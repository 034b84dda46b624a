#include "harness/check/plan.h"

#include <string.h>
#include <sys/stat.h>

#include "harness/base/memory.h"
#include "harness/check/builtins.h"
#include "harness/check/sanitizer.h"
#include "harness/check/validate.h"
#include "harness/plan/quirks.h"
#include "harness/process/progress.h"
#include "harness/process/system.h"
#include "harness/record/record.h"

struct job *case_add_job(struct plan *plan, const char *kind, const struct user_case *user_case, int device) {
    const bool is_oracle = strcmp(kind, ORACLE_JOB) == 0;
    json_t *spec = json_object();
    set_string(spec, "path", user_case->program.file.path);
    set_string(spec, "prefix", user_case->prefix);
    set_string(spec, "program", user_case->directory ? user_case->directory : "");
    set_string(spec, "unreadable", user_case->program.unreadable.text);
    set_string(spec, "obstacle", user_case->obstacle ? user_case->obstacle : "");
    set_bool(spec, "fixed", is_oracle);
    set_bool(spec, "never_fixed", !is_oracle && is_asked_as_if_f64(user_case));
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
    struct error ignored;
    const struct promotion promotion = program_promote(program, test->launch.kernel, NULL, &ignored);
    bool wider = !promotion.text || promotion.changed;
    free(promotion.text);
    for (size_t i = 0; i < test->argument_count; i++)
        wider &= test->arguments[i].out.fill != FILL_ORACLE || test->arguments[i].out.shape.type != F64;
    return *promotion.kept.text ? "mixed" : wider ? "promoted" : "strict";
}

static bool lacks_a_limit(const struct program *program, const struct case_test *test) {
    for (const struct argument *a = test->arguments; a < test->arguments + test->argument_count; a++)
        if (a->out.fill == FILL_ORACLE && a->out.tolerance.kind == TOLERANCE_NONE &&
            (type_info[a->out.shape.type].is_float || is_rounded_image(program, a) ||
             kernel_rounds_to_integers(program, test->launch.kernel)))
            return true;
    return false;
}

static bool is_watched_whole(const struct user_case *user_case, size_t place) {
    const struct record *report = sanitizer_report(user_case, place);
    return report && report->verdict == VERDICT_PASS &&
           report->sanitizer->groups == report->sanitizer->total_groups;
}

json_t *spec_member(json_t *object, const char *key) {
    if (!json_object_get(object, key))
        json_object_set_new(object, key, json_object());
    return json_object_get(object, key);
}

/* `skip` is one of skip_reasons. */
static void add_cell(struct job *job, const struct user_case *user_case, size_t place,
                     const struct device *device, const char *flags, const char *skip) {
    const struct case_file *file = &user_case->program.file;
    char *name = test_name(user_case, place);
    /* The header's requirements are for the devices under test: the oracle tries in any case. */
    const bool is_oracle = strcmp(job->kind, ORACLE_JOB) == 0;
    job_add_cell(job, name, user_case->variant, flags, 1, is_oracle || !*skip ? NULL : skip);
    if (is_watched_whole(user_case, place))
        set_bool(spec_member(job->spec, "small"), file->tests[place].name, true);
    if (is_oracle && test_uses_oracle(&file->tests[place])) {
        json_t *oracle = spec_member(spec_member(job->spec, "oracles"), name);
        oracle_set_device(oracle, device);
        set_bool(oracle, "sub_groups",
                 kernel_has_sub_groups(&user_case->program, file->tests[place].launch.kernel));
        set_bool(oracle, "tickets",
                 kernel_draws_tickets(&user_case->program, file->tests[place].launch.kernel));
        set_bool(oracle, "ends", is_watched_whole(user_case, place));
        set_bool(oracle, "unlimited", lacks_a_limit(&user_case->program, &file->tests[place]));
        set_string(oracle, "method", oracle_method(&user_case->program, &file->tests[place]));
        const struct promotion promotion = promotion_for(&user_case->program, &file->tests[place]);
        if (*promotion.kept.text)
            set_string(oracle, "kept", promotion.kept.text);
    }
    free(name);
}

void case_add_cell(struct job *job, const struct user_case *user_case, size_t place,
                   const struct device *device, const char *flags) {
    struct strings skips = skip_reasons(&user_case->program.file, device, flags);
    add_cell(job, user_case, place, device, flags, skips.items[place]);
    strings_free(&skips);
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
    json_object_set(job->spec, "oracles", spec_member(oracle->spec, "oracles"));
    json_object_set(job->spec, "oracle_errors", spec_member(oracle->spec, "oracle_errors"));
}

void case_amend_result(void *unused, const struct job *job, struct record *record) {
    (void)unused;
    const json_t *oracle = json_object_get(json_object_get(job->spec, "oracles"), record->test);
    replace_text(&record->source, duplicate(get_string(job->spec, "path")));
    if (record->verdict == VERDICT_ERROR && get_bool(oracle, "varies"))
        record->failure_kind = FAILURE_ORACLE_VARIES;
    if (!oracle || record->output_count == 0)
        return;
    struct oracle_origin *origin = record_oracle(record);
    origin->device = (int)get_integer(oracle, "device");
    origin->name = duplicate(get_string(oracle, "name"));
    origin->platform = duplicate(get_string(oracle, "platform"));
    origin->driver = duplicate(get_string(oracle, "driver"));
    origin->method = duplicate(*get_string(oracle, "obstacle") ? "plain" : get_string(oracle, "method"));
    origin->confirmed_by = duplicate(get_string(oracle, "confirmed_by"));
    char *remarks = record->verdict == VERDICT_ERROR ? duplicate("") : oracle_remarks(oracle);
    if (*remarks)
        replace_text(&record->note, format("%s%s%s", record->note, *record->note ? " " : "", remarks));
    free(remarks);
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
    free(check->compiled);
    *check = (struct check){0};
}

struct check_target {
    const struct device *device;
    const char *flags;
};

struct planning {
    struct check *check;
    struct session *session;
    struct plan *plan, oracles;
    size_t first_oracle; /* of the case at hand */
    const struct device *oracle;
    struct check_target *targets; /* each selected device under each flag set */
    size_t target_count;
};

static bool is_selected(const struct planning *planning, const struct user_case *user_case, size_t place) {
    char *name = test_name(user_case, place);
    bool selected = request_selects(planning->session->request, name);
    free(name);
    return selected;
}

/* Only a device itself makes the sub-groups that it makes. */
static const struct device *oracle_host(const struct planning *planning, const struct user_case *compiled,
                                        const struct device *device) {
    const struct program *program = &compiled->program;
    for (size_t t = 0; t < program->file.test_count; t++)
        if (kernel_has_sub_groups(program, program->file.tests[t].launch.kernel))
            return device;
    return planning->oracle;
}

/* Devices and flag sets that compile the same share an oracle. It gets a test once some device runs that.
 * Its saved outputs are named by its macros, and if those do not tell it apart, by the first to use it. */
static struct job *oracle_for(struct planning *planning, const struct user_case *compiled,
                              const struct device *device, const char *flags) {
    char *defining = defining_flags(flags), *label = flags_label(flags, false);
    char *name = format("oracle%s%s", *defining ? " " : "", defining);
    const int host = oracle_host(planning, compiled, device)->id;
    struct job *job = NULL;
    bool name_is_taken = false;
    for (size_t j = planning->first_oracle; j < planning->oracles.job_count; j++) {
        struct job *other = planning->oracles.jobs[j];
        job = other->device == host && compiled->directory &&
                      strcmp(get_string(other->spec, "program"), compiled->directory) == 0
                  ? other
                  : job;
        name_is_taken |= strcmp(get_string(other->spec, "whose"), name) == 0;
    }
    if (!job) {
        job = case_add_job(&planning->oracles, ORACLE_JOB, compiled, host);
        case_keep_outputs(job, planning->session);
        set_string(job->spec, "save", planning->check->save_outputs ? planning->check->save_outputs : "");
        set_owned_string(job->spec, "whose",
                         name_is_taken ? format("oracle-device%d-%s", device->id, label ? label : flags)
                                       : duplicate(name));
    }
    free(name);
    free(label);
    free(defining);
    return job;
}

static bool can_run_some(const struct user_case *user_case, const struct check_target *target) {
    struct strings skips = skip_reasons(&user_case->program.file, target->device, target->flags);
    const bool can = strings_contain(&skips, "");
    strings_free(&skips);
    return can;
}

/* Without the sanitizer, given values need no more than a guess at the device's macros, unless the header
 * then seems not to fit. */
static bool must_ask(const struct planning *planning, const struct user_case *user_case,
                     const struct check_target *target) {
    struct error ignored;
    return (user_case_uses_oracle(user_case) ||
            (user_case->program.is_guess &&
             (!planning->check->no_sanitizer || !validate_kernels(&user_case->program, &ignored)))) &&
           can_run_some(user_case, target);
}

static void plan_job(struct planning *planning, size_t number) {
    const struct user_case *compiled = planning->check->compiled[number];
    const struct device *device = planning->targets[number % planning->target_count].device;
    const char *flags = planning->targets[number % planning->target_count].flags;
    const struct case_file *file = &compiled->program.file;
    struct job *job = case_add_job(planning->plan, CASE_JOB, compiled, device->id);
    struct job *oracle =
        user_case_uses_oracle(compiled) ? oracle_for(planning, compiled, device, flags) : NULL;
    struct strings skips = skip_reasons(file, device, flags);
    char *defining = defining_flags(flags);
    if (planning->check->save_outputs)
        set_string(job->spec, "save", planning->check->save_outputs);
    set_integer(job->spec, "compiled", (int64_t)number);
    set_bool(job->spec, "blame_flags", true);
    if (oracle)
        case_use_oracle(job, oracle);
    for (size_t t = 0; t < skips.count; t++) {
        if (!is_selected(planning, compiled, t))
            continue;
        add_cell(job, compiled, t, device, flags, skips.items[t]);
        const struct cell *cell = &job->cells[job->cell_count - 1];
        if (is_watched_whole(compiled, t) && !*sanitizer_report(compiled, t)->sanitizer->reason)
            set_bool(spec_member(job->spec, "clean"), file->tests[t].name, true);
        if (is_unsafe_to_launch(compiled, t))
            set_bool(spec_member(job->spec, "unsafe"), cell->test, true);
        else if (oracle && !cell->skip && test_uses_oracle(&file->tests[t]) &&
                 !json_object_get(json_object_get(oracle->spec, "oracles"), cell->test))
            add_cell(oracle, compiled, t, &planning->session->devices[oracle->device], defining, "");
    }
    strings_free(&skips);
    free(defining);
}

/* A file that could not be validated when it was opened is refused if it fails as every device compiles it.
 */
static bool is_valid_somewhere(const struct user_case *user_case, struct error *error) {
    bool judged = false;
    for (size_t i = user_case->compiled_count; user_case->program.is_guess && i-- > 0;) {
        if (!user_case->compiled[i]->program.fixed)
            continue;
        if (validate_kernels(&user_case->compiled[i]->program, error))
            return true;
        judged = true;
    }
    return !judged;
}

/* Adds the case to `compiled` once for each target. */
static bool compile_case(struct planning *planning, struct user_case *user_case, struct error *error) {
    struct check *check = planning->check;
    for (size_t i = 0; i < planning->target_count; i++) {
        const struct check_target *target = &planning->targets[i];
        const struct device *asked = must_ask(planning, user_case, target) ? target->device : NULL;
        APPEND(check->compiled, check->compiled_count,
               case_as_compiled(user_case, planning->session, asked, target->flags));
    }
    const bool ok = is_valid_somewhere(user_case, error);
    check->compiled_count -= ok ? 0 : planning->target_count;
    return ok;
}

static void sanitize(const struct planning *planning) {
    const struct check *check = planning->check;
    const struct user_case **running = NULL;
    size_t count = 0;
    for (size_t i = 0; i < check->compiled_count && !check->no_sanitizer; i++)
        if (can_run_some(check->compiled[i], &planning->targets[i % planning->target_count]))
            APPEND(running, count, check->compiled[i]);
    sanitize_cases(planning->session, running, count);
    free(running);
}

static void plan_cases(struct planning *planning, struct check *check) {
    if (!planning->target_count)
        return;
    struct plan probes = {0};
    for (size_t c = 0; c < check->count; c++)
        for (size_t i = 0; i < planning->target_count; i++)
            if (must_ask(planning, check->cases[c], &planning->targets[i]))
                case_add_probe(&probes, check->cases[c], planning->targets[i].device,
                               planning->targets[i].flags);
    run_probes(planning->session, &probes);
    for (size_t c = 0; c < check->count && !interrupted(); c++) {
        struct error error;
        if (!compile_case(planning, check->cases[c], &error)) {
            complain(&error);
            check->refused++;
        }
    }
    sanitize(planning);
    for (size_t i = 0; i < check->compiled_count; i++) {
        if (i % planning->target_count == 0)
            planning->first_oracle = planning->oracles.job_count;
        plan_job(planning, i);
    }
}

static struct progress aside;

static void on_progress(void *unused, double share, size_t cells_done, size_t cell_count) {
    (void)unused;
    progress_show(&aside, share, cells_done, cell_count);
}

bool run_aside(struct session *session, const struct plan *plan, struct listener listener) {
    aside = progress_start();
    listener.progress = on_progress;
    const bool complete = plan->job_count == 0 || session_run(session, plan, listener);
    progress_clear(&aside);
    return complete;
}

/* Without a CPU that has f64: a device under test, with f64 if one has it. */
static const struct device *stand_in_device(const struct session *session) {
    const struct device *best = NULL;
    for (const struct device *device = session->devices; device < session->devices + session->device_count;
         device++)
        if (session->selected[device->id] &&
            (!best || device_has_type(device, F64) > device_has_type(best, F64)))
            best = device;
    return best;
}

bool check_plan(void *context, struct session *session, struct plan *plan, struct error *error) {
    struct check *check = context;
    struct planning planning = {.check = check, .session = session, .plan = plan};
    planning.oracle = oracle_device(session, check->oracle, error);
    if (check->oracle && !planning.oracle)
        return false;
    if (!planning.oracle)
        planning.oracle = stand_in_device(session);
    struct strings sets = request_flag_sets(session->request, FLAG_ANY);
    for (size_t d = 0; d < session->device_count; d++)
        for (size_t s = 0; s < sets.count && session->selected[d]; s++)
            APPEND(planning.targets, planning.target_count,
                   (struct check_target){&session->devices[d], sets.items[s]});
    plan_cases(&planning, check);
    free(planning.targets);
    strings_free(&sets);
    bool complete = run_oracles(session, &planning.oracles);
    plan_free(&planning.oracles);
    if (!complete || interrupted())
        return fail(error, "interrupted");
    return plan_cell_count(plan) > 0 || fail(error, "no test is left to check");
}

void check_amend(void *context, const struct job *job, struct record *record) {
    const struct check *check = context;
    const struct user_case *compiled = check->compiled[get_integer(job->spec, "compiled")];
    case_amend_result(NULL, job, record);
    case_quote_locations(compiled, record);
    sanitizer_amend(record, sanitizer_report(compiled, case_place(compiled, record->test)));
}
