#include "harness/repro/shrink_case.h"

#include <math.h>
#include <string.h>

#include "harness/base/directory.h"
#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/temporary.h"
#include "harness/check/sanitizer.h"
#include "harness/process/system.h"
#include "harness/repro/shrink.h"
#include "harness/repro/shrink_text.h"

/* Taking code out changes the answers, so the first reference gives new ones. Floats from two drivers differ
 * by rounding, so that serves only for an error far beyond it. A smaller one is held to the answers that it
 * had. */
static const double GROSS_ERROR = 0.05, ROUNDING_ALLOWANCE = 0.005; /* normwise */

enum { MOST_REFERENCES = 2 };

struct case_reference {
    const struct device *device;
    char *flags;
};

/* What shrinking changes of a case. */
struct case_variant {
    char *text;
    struct launch launch;
};

struct case_shrinker {
    struct local_session *here;
    const struct failing_cell *failure;
    struct user_case original;
    struct case_reference references[MOST_REFERENCES];
    size_t reference_count;
    bool renews_answers;
    double slowest; /* seconds that a reference took */
    struct case_variant smallest, candidate;
    const char *directory; /* of the smallest, once one has been kept */
    bool has_kept;
};

static void keep_record(void *kept, const struct job *job, struct record *record) {
    (void)job;
    record_free(kept);
    *(struct record *)kept = record_take(record);
}

/* `oracle` and `save`, a directory for the outputs, may be NULL. */
static struct record run_on(const struct case_shrinker *shrinker, const struct user_case *compiled,
                            struct case_reference where, const struct job *oracle, const char *save) {
    struct plan plan = {0};
    struct record record = record_of_verdict(VERDICT_SKIP, NULL);
    struct job *job = case_add_job(&plan, CASE_JOB, compiled, where.device->id);
    case_add_cell(job, compiled, 0, where.device, where.flags);
    job->once = true;
    set_string(job->spec, "save", save ? save : "");
    if (oracle)
        case_use_oracle(job, oracle);
    session_run(&shrinker->here->session, &plan,
                (struct listener){.result = keep_record, .context = &record});
    plan_free(&plan);
    return record;
}

static bool is_right_on(struct case_shrinker *shrinker, const struct user_case *compiled,
                        struct case_reference where, const struct job *oracle) {
    const double began = now();
    struct record record = run_on(shrinker, compiled, where, oracle, NULL);
    const bool right = !is_failure(record.verdict) && record.verdict != VERDICT_SKIP &&
                       !record.order_dependent && !*record.licensed;
    shrinker->slowest = right ? fmax(shrinker->slowest, now() - began) : shrinker->slowest;
    record_free(&record);
    return right;
}

/* A hang is not waited for much longer than the references take. */
static bool still_fails(struct case_shrinker *shrinker, const struct user_case *compiled,
                        const struct job *oracle) {
    const struct record *sought = shrinker->failure->record;
    struct settings *settings = &shrinker->here->request.settings;
    settings->timeout = 3 + 3 * shrinker->slowest;
    struct record found = run_on(
        shrinker, compiled, (struct case_reference){shrinker->here->device, sought->flags}, oracle, NULL);
    *settings = shrinker->failure->settings;
    const bool fails = verdicts_are_alike(found.verdict, sought->verdict) &&
                       (found.verdict != VERDICT_TIMEOUT || sought->verdict == VERDICT_TIMEOUT);
    record_free(&found);
    return fails;
}

static const struct user_case *open_case(const struct case_shrinker *shrinker, const char *directory,
                                         struct user_case *opened) {
    char *path = format("%s/repro.cl", directory), *flags = shrinker->failure->record->flags;
    struct request request = request_default();
    struct error error;
    strings_add(&request.flag_sets, flags);
    const bool ok = user_case_open(opened, path, &request, &error) && opened->program.status == CLANG_DONE &&
                    !opened->program.tree.error;
    request_free(&request);
    free(path);
    return ok ? case_as_compiled(opened, &shrinker->here->session, shrinker->here->device, flags) : NULL;
}

static const struct record *sanitize(const struct case_shrinker *shrinker, const struct user_case *compiled) {
    sanitize_cases(&shrinker->here->session, &compiled, 1);
    return sanitizer_report(compiled, 0);
}

static bool is_clean(const struct record *report) {
    return report && report->verdict == VERDICT_PASS &&
           report->sanitizer->groups == report->sanitizer->total_groups && !*report->sanitizer->reason;
}

/* The candidate as a file. `answers` is the record of a run that saved its outputs; without it they are
 * zeros, unless the answers are not renewed. An output starts as zeros, since less of it may be written now.
 */
static bool save_candidate(const struct case_shrinker *shrinker, const struct record *answers,
                           const char *directory) {
    struct case_file file = shrinker->original.program.file;
    struct case_test test = file.tests[0];
    uint64_t zero = 0;
    file.source = shrinker->candidate.text;
    file.tests = &test;
    test.launch = shrinker->candidate.launch;
    test.arguments = memcpy(allocate(test.argument_count, sizeof *test.arguments), test.arguments,
                            test.argument_count * sizeof *test.arguments);
    for (size_t i = 0, output = 0; i < test.argument_count; i++) {
        struct argument *argument = &test.arguments[i];
        const struct shape shape = argument->out.shape;
        argument->recorded = (struct contents){0};
        if (argument->out.fill == FILL_ABSENT || !shrinker->renews_answers)
            continue;
        argument->out = (struct contents){FILL_LIST, .shape = shape, .values = &zero, .value_count = 1};
        argument->in = argument->in.fill == FILL_ABSENT ? argument->out : argument->in;
        if (answers && output < answers->output_count)
            argument->out =
                (struct contents){FILL_FILE, .shape = shape, .path = answers->outputs[output++].saved};
        if (type_info[shape.type].is_float)
            argument->out.tolerance = (struct tolerance){TOLERANCE_NORM, ROUNDING_ALLOWANCE};
    }
    struct error error;
    const bool saved = failure_save_case(shrinker->failure, &file, NULL, directory, &error);
    free(test.arguments);
    return saved;
}

static bool has_answers(const struct record *record) {
    bool has = (record->verdict == VERDICT_PASS || record->verdict == VERDICT_FAIL) && !record->causes &&
               !record->order_dependent;
    for (size_t i = 0; i < record->output_count; i++)
        has &= *record->outputs[i].saved != '\0';
    return has;
}

/* Nothing reaches a device before the sanitizer has passed it. Leaves the candidate's file in `directory`. */
static bool prepare(struct case_shrinker *shrinker, const char *directory, struct record *answers) {
    struct user_case opened = {0};
    const struct user_case *compiled =
        save_candidate(shrinker, NULL, directory) ? open_case(shrinker, directory, &opened) : NULL;
    bool ok = compiled && is_clean(sanitize(shrinker, compiled));
    if (ok && shrinker->renews_answers) {
        *answers = run_on(shrinker, compiled, shrinker->references[0], NULL, shrinker->here->session.scratch);
        ok = has_answers(answers) && save_candidate(shrinker, answers, directory);
    }
    user_case_close(&opened);
    return ok;
}

static const struct job *oracle_for(const struct case_shrinker *shrinker, const struct user_case *compiled,
                                    struct plan *oracles) {
    struct error error;
    return user_case_uses_oracle(compiled) &&
                   rerun_oracle(shrinker->here, compiled, shrinker->failure->record->flags, oracles, &error)
               ? oracles->jobs[0]
               : NULL;
}

static bool only_the_device_fails(struct case_shrinker *shrinker, const char *directory) {
    struct user_case opened = {0};
    struct plan oracles = {0};
    const struct user_case *compiled = open_case(shrinker, directory, &opened);
    const struct job *oracle = compiled ? oracle_for(shrinker, compiled, &oracles) : NULL;
    bool only =
        compiled && (oracle || !user_case_uses_oracle(compiled)) && still_fails(shrinker, compiled, oracle);
    for (size_t r = shrinker->renews_answers; only && r < shrinker->reference_count; r++)
        only = is_right_on(shrinker, compiled, shrinker->references[r], oracle);
    plan_free(&oracles);
    user_case_close(&opened);
    return only;
}

static bool keep_if_failing(void *context) {
    struct case_shrinker *shrinker = context;
    struct record answers = record_blank();
    struct error error;
    char *directory = format("%s/candidate", shrinker->here->session.scratch);
    bool kept = directory_prepare(directory, &error) && prepare(shrinker, directory, &answers) &&
                only_the_device_fails(shrinker, directory);
    if (kept) {
        temporary_remove(shrinker->directory);
        kept = rename(directory, shrinker->directory) == 0;
    }
    if (kept) {
        free(shrinker->smallest.text);
        shrinker->smallest =
            (struct case_variant){duplicate(shrinker->candidate.text), shrinker->candidate.launch};
        shrinker->has_kept = true;
    }
    for (size_t i = 0; i < answers.output_count; i++)
        forget_input(answers.outputs[i].saved);
    temporary_remove(directory);
    free(directory);
    record_free(&answers);
    return kept;
}

/* Takes over `text`. */
static uint64_t propose(struct case_shrinker *shrinker, char *text, struct launch launch) {
    free(shrinker->candidate.text);
    shrinker->candidate = (struct case_variant){text, launch};
    return digest_values(U8, text, strlen(text), digest_values(U8, launch.global, sizeof launch.global, 0));
}

static size_t one_place(void *context, const struct shrink_pass *pass) {
    (void)context;
    (void)pass;
    return 1;
}

static size_t cuts(void *context, const struct shrink_pass *pass) {
    const struct case_variant *smallest = &((struct case_shrinker *)context)->smallest;
    return count_cuts(smallest->text, smallest->launch.kernel, *(const enum text_cut *)pass->detail);
}

static uint64_t make_cuts(void *context, const struct shrink_pass *pass, size_t first, size_t count) {
    struct case_shrinker *shrinker = context;
    const struct case_variant *smallest = &shrinker->smallest;
    char *text =
        cut_text(smallest->text, smallest->launch.kernel, *(const enum text_cut *)pass->detail, first, count);
    const uint64_t hash = propose(shrinker, text, smallest->launch);
    return strlen(text) < strlen(smallest->text) ? hash : 0;
}

/* To one work-group, and from there to half of one. */
static uint64_t narrow_launch(void *context, const struct shrink_pass *pass, size_t first, size_t count) {
    enum { FEW_ITEMS = 8 }; /* in each dimension, where the driver chooses the groups */
    struct case_shrinker *shrinker = context;
    struct launch launch = shrinker->smallest.launch;
    bool narrowed = false;
    (void)pass;
    (void)first;
    (void)count;
    for (unsigned d = 0; d < launch.dimensions; d++) {
        const size_t group = launch.local[0] ? launch.local[d] : smaller(launch.global[d], FEW_ITEMS);
        narrowed |= group < launch.global[d];
        launch.global[d] = group;
    }
    for (unsigned d = launch.dimensions; !narrowed && d-- > 0;) {
        narrowed = launch.global[d] > 1;
        launch.global[d] = (launch.global[d] + 1) / 2;
        launch.local[d] = launch.local[0] ? launch.global[d] : 0;
    }
    return narrowed ? propose(shrinker, duplicate(shrinker->smallest.text), launch) : 0;
}

/* Macros and comments hide statements from the cuts. The pragmas of OpenCL stay. */
static uint64_t expand(void *context, const struct shrink_pass *pass, size_t first, size_t count) {
    struct case_shrinker *shrinker = context;
    struct source source = program_source(&shrinker->original.program);
    struct text text = {0};
    struct error error;
    (void)pass;
    (void)first;
    (void)count;
    source.text = shrinker->smallest.text;
    bool is_plain = !strstr(source.text, "/*") && !strstr(source.text, "//");
    EACH_DIRECTIVE(line, source.text) {
        if (token_is(line.name, "pragma") && token_is(line.operand, "OPENCL"))
            text_add(&text, "%.*s\n", (int)(line.end - line.start), line.start);
        else
            is_plain = false;
    }
    char *expanded = is_plain ? NULL : source_expanded(&source, &error);
    text_add(&text, "%s", expanded ? expanded : "");
    const uint64_t hash = propose(shrinker, text_take(&text), shrinker->smallest.launch);
    free(expanded);
    return is_plain ? 0 : hash;
}

static void try_reference(struct case_shrinker *shrinker, const struct user_case *compiled,
                          const struct job *oracle, const struct device *device, char *flags) {
    const struct case_reference reference = {device, flags};
    if (device && shrinker->reference_count < MOST_REFERENCES &&
        is_right_on(shrinker, compiled, reference, oracle))
        shrinker->references[shrinker->reference_count++] = reference;
    else
        free(flags);
}

/* Those that get the whole case right. Other drivers come first, and of them the CPUs. */
static void find_references(struct case_shrinker *shrinker, const struct user_case *compiled) {
    struct session *session = &shrinker->here->session;
    const struct device *device = shrinker->here->device;
    const char *flags = shrinker->failure->record->flags;
    struct plan oracles = {0};
    const struct job *oracle = oracle_for(shrinker, compiled, &oracles);
    for (int cpus = 1; cpus >= 0; cpus--)
        for (const struct device *other = session->devices; other < session->devices + session->device_count;
             other++)
            if (other->is_cpu == cpus && !other->simulated && strcmp(other->platform, device->platform) != 0)
                try_reference(shrinker, compiled, oracle, other, defining_flags(flags));
    if (!(flags_in_force(flags) & FLAG_OPT_DISABLE))
        try_reference(shrinker, compiled, oracle, device, format("%s -cl-opt-disable", flags));
    if (sanitizer_device(session) != device)
        try_reference(shrinker, compiled, oracle, sanitizer_device(session), defining_flags(flags));
    if (*flags)
        try_reference(shrinker, compiled, oracle, device, defining_flags(flags));
    plan_free(&oracles);
}

static bool is_gross(const struct record *record) {
    bool gross = record->verdict != VERDICT_FAIL;
    for (const struct output_figures *output = record->outputs;
         output < record->outputs + record->output_count; output++) {
        const bool is_float =
            strstr(output->type, "float") || strstr(output->type, "double") || strstr(output->type, "half");
        gross |= output->failures && (!is_float || output->not_finite || output->normwise > GROSS_ERROR);
    }
    return gross;
}

static const char *obstacle_to(struct case_shrinker *shrinker, const struct user_case *compiled) {
    if (!compiled)
        return "clang is missing, or cannot read it";
    const struct case_file *file = &compiled->program.file;
    if (file->test_count != 1 || file->tests->launch.reference_kernel || file->tests->printed)
        return "only a single launch, without a reference kernel or expected text, can be";
    const struct record *report = sanitize(shrinker, compiled);
    if (!report || report->verdict == VERDICT_SKIP)
        return report ? report->sanitizer->reason : "the sanitizer cannot run it";
    if (report->verdict == VERDICT_FAIL ||
        (shrinker->failure->causes & KERNEL_FAULTS & ~CAUSE_BIT(CAUSE_UNWRITTEN_OUTPUT)))
        return "the kernel has a fault of its own, which 'clgauge explain' shows";
    find_references(shrinker, compiled);
    return shrinker->reference_count
               ? NULL
               : "no other driver here gets it right, nor this one without its optimizer";
}

/* Its tokens, or the lines that have any. */
static size_t size_of(const char *text, bool in_lines) {
    size_t size = 0;
    for (struct token token = first_token(text); token.kind != TOKEN_END; token = next_token(token))
        size += !in_lines || token.starts_line;
    return size;
}

/* Expanding the macros is no gain by itself. */
static bool has_shrunk(const struct case_variant *variant, const struct case_file *file) {
    return size_of(variant->text, false) < size_of(file->source, false) ||
           memcmp(variant->launch.global, file->tests->launch.global, sizeof variant->launch.global) != 0;
}

#define CUT(which)                                                                                           \
    cuts, make_cuts, .detail = &(const enum text_cut) {                                                      \
        which                                                                                                \
    }

bool shrink_case(struct local_session *here, const struct failing_cell *failure, const char *from,
                 const char *to, double seconds, struct shrunk_case *report) {
    const struct shrink_pass passes[] = {
        {one_place, .make = narrow_launch},
        {one_place, .make = expand},
        {CUT(CUT_UNUSED), .in_chunks = true},
        {CUT(CUT_STATEMENT), .in_chunks = true},
        {CUT(CUT_UNUSED), .in_chunks = true},
        {CUT(CUT_CONSTRUCT)},
        {CUT(CUT_CONDITION)},
        {CUT(CUT_INITIALIZER), .in_chunks = true},
        {CUT(CUT_BRACES)},
    };
    struct case_shrinker shrinker = {here, failure, .renews_answers = is_gross(failure->record),
                                     .directory = to};
    const struct user_case *compiled = open_case(&shrinker, from, &shrinker.original);
    const char *obstacle = obstacle_to(&shrinker, compiled);
    *report = (struct shrunk_case){.obstacle = obstacle ? duplicate(obstacle) : NULL};
    if (!obstacle) {
        fprintf(stderr, "clgauge: shrinking %s, for up to %g s\n", failure->record->test, seconds);
        const struct program *program = &compiled->program;
        shrinker.smallest = (struct case_variant){
            duplicate(program->fixed ? program->fixed : program->file.source), program->file.tests->launch};
        report->lines_before = size_of(program->file.source, true);
        report->out_of_time =
            !shrink(&(struct shrinking){passes, COUNT_OF(passes), keep_if_failing, &shrinker, seconds});
        report->lines_after = size_of(shrinker.smallest.text, true);
    }
    const bool is_smaller =
        !obstacle && shrinker.has_kept && has_shrunk(&shrinker.smallest, &compiled->program.file);
    for (size_t r = 0; r < shrinker.reference_count; r++)
        free(shrinker.references[r].flags);
    free(shrinker.smallest.text);
    free(shrinker.candidate.text);
    user_case_close(&shrinker.original);
    return is_smaller;
}
