/* The jobs of a case file, what its own record shows, and the comparison with the plain CPU result. */
#include <string.h>
#include <sys/stat.h>

#include "harness/check/sanitizer.h"
#include "harness/check/validate.h"
#include "harness/explain/experiments.h"
#include "harness/explain/instrumented.h"

enum { SLOWER_IN_DOUBLE = 100 }; /* than a GPU, at a guess */
enum { REPEATS = 4 };            /* launches beyond the usual: for variation, and for a steadier time */

struct output_figures worst_of_outputs(const struct record *record) {
    struct output_figures worst = {0};
    for (const struct output_figures *output = record->outputs;
         output < record->outputs + record->output_count; output++) {
        worst.differing = larger(worst.differing, output->differing);
        worst.not_finite = larger(worst.not_finite, output->not_finite);
        worst.max_ulp = fmax(worst.max_ulp, output->max_ulp);
        worst.normwise = fmax(worst.normwise, output->normwise);
    }
    return worst;
}

static void say_output(struct evidence *evidence, const struct output_figures *output) {
    if (!(output->max_ulp < 0x1p53) /* as against a zero */ || output->differing == output->not_finite)
        return;
    char *normwise = isfinite(output->normwise) ? format(", %.2g normwise", output->normwise) : duplicate("");
    evidence_say(evidence, "Argument %zu%s%s%s is up to %.4g ulps from %s (at index %zu; median %.3g)%s.",
                 (size_t)output->arg, *output->name ? " (" : "", output->name, *output->name ? ")" : "",
                 output->max_ulp,
                 strcmp(output->against, "oracle") == 0 ? "the oracle" : "its expected values",
                 (size_t)output->worst_index, output->median_ulp, normwise);
    free(normwise);
}

/* A finding takes the place of whatever the device made of the faulty kernel, which is a matter of chance. */
void read_sanitizer(struct subject *subject) {
    const struct record *report = sanitizer_report(subject->target->file->user_case, subject->place);
    const struct sanitizer_coverage *coverage = report ? report->sanitizer : NULL;
    bool *has = subject->evidence.has;
    if (!coverage)
        return;
    sanitizer_amend(subject->record, report);
    /* A barrier that lacks only its flag is too common to settle the matter. */
    const bool is_borne_out = report->causes && report->causes != CAUSE_BIT(CAUSE_DATA_RACE) &&
                              subject->record->causes == report->causes;
    has[FACT_SANITIZER_FINDING] =
        (report->verdict == VERDICT_FAIL || is_borne_out) && subject->record->verdict == VERDICT_FAIL;
    has[FACT_CLEAN] =
        report->verdict == VERDICT_PASS && coverage->groups == coverage->total_groups && !*coverage->reason;
    has[FACT_NO_SANITIZER] = !sanitizer_device(subject->target->explainer->session);
}

static void say_coverage(struct subject *subject) {
    const struct sanitizer_coverage *coverage = subject->record->sanitizer;
    if (subject->evidence.has[FACT_CLEAN])
        evidence_say(&subject->evidence, "The sanitizer watched the whole launch, and found nothing.");
    else if (coverage && coverage->groups)
        evidence_say(&subject->evidence, "The sanitizer found nothing in %zu of %zu work-groups%s%s.",
                     (size_t)coverage->groups, (size_t)coverage->total_groups, *coverage->reason ? ": " : "",
                     coverage->reason);
    else if (coverage && *coverage->reason)
        evidence_say(&subject->evidence, "The sanitizer did not run: %s.", coverage->reason);
}

static bool has_output_in_free_order(const struct record *record) {
    for (size_t i = 0; record->order_dependent && i < record->output_count; i++)
        if (!*record->outputs[i].got)
            return true;
    return false;
}

void read_outputs(struct subject *subject) {
    const struct record *own = subject->record;
    struct evidence *evidence = &subject->evidence;
    bool *has = evidence->has;
    for (size_t i = 0; i < own->output_count && !has[FACT_GUARD_FAULT]; i++)
        say_output(evidence, &own->outputs[i]);
    if (own->oracle)
        evidence_say(evidence, "The oracle ran on device %d (%s).%s", own->oracle->device,
                     own->oracle->platform,
                     strcmp(own->oracle->method, "strict") == 0
                         ? " The kernel is in double or integers already, so that is a strict IEEE run, not "
                           "an exact answer."
                         : "");
    say_coverage(subject);
    if (*own->first_divergence)
        evidence_say(evidence, "The first stage that diverges is \"%s\".", own->first_divergence);
    const struct output_figures worst = worst_of_outputs(own);
    has[FACT_NO_CLANG] = program_of(subject)->status == CLANG_MISSING;
    has[FACT_NOT_FINITE] = worst.not_finite > 0;
    has[FACT_CLANG_REJECTS] = has[FACT_BUILD_ERROR] && (program_of(subject)->tree.error ||
                                                        program_of(subject)->status == CLANG_REJECTS);
    if (has[FACT_ORACLE_VARIES])
        return;
    has[FACT_FREE_ORDER] = meets_limits(own) && has_output_in_free_order(own);
    if (own->verdict == VERDICT_ERROR || has[FACT_FREE_ORDER] ||
        (own->verdict == VERDICT_FAIL && !own->failures && !has[FACT_GUARD_FAULT]))
        has[FACT_UNJUDGED] = true;
    else if (*own->expected_failure ||
             (meets_limits(own) && !worst.differing && !has[FACT_VARIES] && !has[FACT_GUARD_FAULT]))
        has[FACT_AS_EXPECTED] = true;
    else if (!has_result(own) || has[FACT_GUARD_FAULT])
        has[FACT_BEYOND_ROUNDING] = true;
    else
        has[FACT_DIFFERS] = true;
    if ((has[FACT_DIFFERS] || has[FACT_BEYOND_ROUNDING]) && !has[FACT_BUILD_ERROR])
        survey_stages(subject);
}

const struct rerun *plain_run(struct subject *subject, const char *extra) {
    const struct case_target *file = subject->target->file;
    if (!file->oracle)
        return NULL;
    char *flags =
        format("%s contract-off -cl-opt-disable %s %s", file->defining, extra,
               file->oracle->floats[F32].rounded_divide_sqrt ? "-cl-fp32-correctly-rounded-divide-sqrt" : "");
    const struct rerun *run =
        rerun(subject, (struct launch_change){.device = file->oracle, .flags = flags, .strict = true});
    free(flags);
    /* A race or an overrun in it must not pass for rounding. */
    return has_result(run->record) && !run->record->causes ? run : NULL;
}

static bool is_plain(struct subject *subject, const struct record *changed) {
    const struct rerun *plain = plain_run(subject, "");
    return plain && have_same_bits(changed, plain->record);
}

static bool flushing_explains(struct subject *subject) {
    const struct rerun *flushed =
        subject->device->floats[F32].denormals ? NULL : plain_run(subject, "-cl-denorms-are-zero");
    if (!flushed ||
        !have_same_bits(flushed->record,
                        record_under(subject, (struct launch_change){.switches = subject->strict_switches})))
        return false;
    evidence_say(&subject->evidence,
                 "The device has no subnormals, and the CPU gives the same bits when it flushes them too.");
    subject->evidence.causes |= CAUSE_BIT(CAUSE_DENORMALS);
    return true;
}

/* Asked for together, they keep all cores busy. */
void start_rounding_runs(struct subject *subject) {
    if (!subject->evidence.has[FACT_VARIES])
        plain_run(subject, "");
    dialled_run(subject, GOAL_ROUNDING);
    start_estimate(subject);
}

void seek_plain_result(struct subject *subject) {
    struct evidence *evidence = &subject->evidence;
    if (is_plain(subject, subject->record)) {
        evidence_say(
            evidence,
            "The result is bit for bit the plain CPU one, in which every operation is rounded as written%s.",
            subject->device == subject->target->file->oracle ? " (this device's own, unoptimized)" : "");
        evidence->has[FACT_MATCHES_PLAIN] = true;
    }
    if (evidence->has[FACT_MATCHES_PLAIN] || subject->is_waiting)
        return;
    /* Mostly it is contraction alone, and then two builds can be spared. */
    const bool unfused_is_plain =
        is_plain(subject, record_under(subject, (struct launch_change){.switches = SWITCH_CONTRACTION}));
    const unsigned spared =
        unfused_is_plain || subject->is_waiting ? SWITCH_DIVIDE_SQRT | SWITCH_DENORMALS : 0;
    const struct settings_found found = search_settings(
        subject, (struct settings_goal){"the plain CPU result bit for bit", is_plain, spared});
    if (subject->is_waiting)
        return;
    subject->strict_switches = found.effective & switches_towards_source(subject->target->switchable);
    subject->record->plain_flags = found.cured ? duplicate(found.cured->flags) : NULL;
    subject->plain_switches = found.cure;
    evidence->causes |= switched_causes(found.cure);
    evidence->has[FACT_MATCHES_PLAIN] =
        found.cure ? !(found.cure & SWITCH_OPTIMIZER) : flushing_explains(subject);
}

/* The job's program becomes an edited one. If that cannot be stored, its cells say so. */
static void use_source(struct job *job, const struct target *target, const char *source) {
    static unsigned serial;
    struct program edited = target->file->user_case->program;
    struct error error;
    edited.text = (char *)source;
    edited.fixed = NULL;
    char *directory = format("%s/edited%u", target->explainer->session->scratch, serial++);
    mkdir(directory, 0700);
    program_store(&edited, directory, &error);
    set_owned_string(job->spec, "program", directory);
}

static struct job *add_job(struct target *target, const struct rerun *run, struct plan *plan) {
    static const char *const kinds[] = {[FORM_AS_WRITTEN] = CASE_JOB,
                                        [FORM_IN_DOUBLE] = ORACLE_JOB,
                                        [FORM_NOISY] = REACH_JOB,
                                        [FORM_WITH_DIALS] = DIAL_JOB,
                                        [FORM_TRACED] = TRACE_JOB};
    const struct case_target *file = target->file;
    const struct launch_change *change = &run->change;
    struct job *job = case_add_job(plan, kinds[change->form], file->user_case, change->device->id);
    case_keep_outputs(job, target->explainer->session);
    /* Another driver or other flags must not choose other branches of #if. */
    if (change->device != run->subject->device || strcmp(change->flags, target->flags) != 0)
        set_bool(job->spec, "fixed", true);
    if (*change->source)
        use_source(job, target, change->source);
    set_bool(job->spec, "strict", change->strict);
    set_integer(job->spec, "repeats", REPEATS);
    set_integer(job->spec, "group", (int64_t)change->group);
    set_integer(job->spec, "nudge", change->nudge);
    set_integer(job->spec, "kernel_ns",
                run->subject->record ? (int64_t)run->subject->record->kernel_ns * SLOWER_IN_DOUBLE : 0);
    set_integer(job->spec, "goal", change->goal);
    set_number(job->spec, "centre", change->centre);
    job->once = change->form > FORM_IN_DOUBLE;
    if (change->form == FORM_AS_WRITTEN && file->oracle_plan.job_count)
        case_use_oracle(job, file->oracle_plan.jobs[0]);
    return job;
}

/* The tests that wait for the same change share a job, since the build is what costs. */
static void plan_runs(struct target *target, struct rerun **runs, size_t count, struct plan *plan) {
    const struct user_case *user_case = target->file->user_case;
    for (size_t first = 0; first < count; first++) {
        const struct launch_change *change = &runs[first]->change;
        struct job *job = runs[first]->job ? NULL : add_job(target, runs[first], plan);
        for (size_t i = first; job && i < count; i++) {
            if (!changes_equal(change, &runs[i]->change))
                continue;
            case_add_cell(job, user_case, runs[i]->subject->place, change->device, change->flags);
            if (is_unsafe_to_launch(user_case, runs[i]->subject->place))
                set_bool(spec_member(job->spec, "unsafe"), runs[i]->subject->cell.test, true);
            runs[i]->job = job;
            runs[i]->outputs = duplicate(get_string(job->spec, "keep"));
        }
    }
}

static void run_oracle(struct target *target) {
    struct case_target *file = target->file;
    const struct case_file *header = &file->user_case->program.file;
    struct job *job = case_add_job(&file->oracle_plan, ORACLE_JOB, file->user_case, file->oracle->id);
    case_keep_outputs(job, target->explainer->session);
    for (size_t t = 0; t < header->test_count; t++)
        if (test_uses_oracle(&header->tests[t]) && !is_unsafe_to_launch(file->user_case, t))
            case_add_cell(job, file->user_case, t, file->oracle, file->defining);
    target->explainer->interrupted |= !run_oracles(target->explainer->session, &file->oracle_plan);
}

static char *with_own_licences(const char *flags, const struct case_file *file) {
    struct strings options = flags_split(file->build_options ? file->build_options : "");
    struct text set = {0};
    text_add(&set, "%s", flags);
    for (size_t i = 0; i < options.count; i++)
        if (flags_in_force(options.items[i]) & (LICENCES | FLAG_MAD_ENABLE))
            text_add(&set, " %s", options.items[i]);
    char *tidy = flags_tidy(set.data);
    free(set.data);
    strings_free(&options);
    return tidy;
}

/* `compiled` is by device, and NULL for one that is not selected. */
static void explain_as_compiled(struct explainer *explainer, struct case_target file, const char *flags,
                                const struct user_case **compiled) {
    const struct session *session = explainer->session;
    const struct case_file *header = &file.user_case->program.file;
    char *switchable = with_own_licences(flags, header);
    struct target target = {explainer, flags, switchable, F32, plan_runs, .file = &file};
    for (size_t t = 0; t < larger(header->test_count, 1); t++) {
        char *name =
            format("%s%s", file.user_case->prefix, t < header->test_count ? header->tests[t].name : "build");
        const struct cell cell = {name, (char *)file.user_case->variant, .width = 1};
        for (size_t d = 0; d < session->device_count; d++)
            if (compiled[d] == file.user_case)
                target_add_subject(&target, &session->devices[d], cell, t);
        free(name);
    }
    sanitize_cases(explainer->session, &file.user_case, 1);
    if (user_case_uses_oracle(file.user_case))
        run_oracle(&target);
    target_explain(&target);
    plan_free(&file.oracle_plan);
    free(switchable);
}

/* Devices that take the same branches of #if share an oracle, and their experiments. */
bool explain_case(struct explainer *explainer, struct user_case *user_case, const char *flags,
                  struct error *error) {
    struct session *session = explainer->session;
    const struct device *oracle = oracle_device(session, explainer->oracle, error);
    sanitizer_device(session); /* it may add to the devices */
    if (!oracle && (explainer->oracle || user_case_uses_oracle(user_case)))
        return fail(error, "%s: %s", user_case->program.file.path, error->text);
    const struct user_case **compiled = allocate(session->device_count, sizeof(const struct user_case *));
    for (size_t d = 0; d < session->device_count; d++)
        compiled[d] =
            session->selected[d] ? case_as_compiled(user_case, session, &session->devices[d], flags) : NULL;
    char *defining = defining_flags(flags);
    bool ok = true;
    for (size_t d = 0; d < session->device_count; d++) {
        size_t first = 0;
        while (compiled[first] != compiled[d])
            first++;
        if (!compiled[d] || first < d)
            continue;
        if (user_case->program.is_guess && !compiled[d]->obstacle &&
            !validate_kernels(&compiled[d]->program, error))
            ok = false;
        else
            explain_as_compiled(
                explainer,
                (struct case_target){compiled[d], &user_case->program.files, defining, .oracle = oracle},
                flags, compiled);
    }
    free(defining);
    free(compiled);
    return ok;
}
