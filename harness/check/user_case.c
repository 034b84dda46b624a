#include "harness/check/user_case.h"

#include <string.h>
#include <sys/stat.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/check/validate.h"
#include "harness/process/task.h"
#include "harness/source/branches.h"

#define PROBE_JOB "case-branches"

static void warn_of_casts(const struct case_file *file) {
    if (file->cast_count == 1)
        fprintf(stderr, "clgauge: warning: %s\n", file->first_cast);
    else if (file->cast_count > 1)
        fprintf(stderr, "clgauge: warning: %s (%zu such values in this file)\n", file->first_cast,
                file->cast_count);
}

/* The case's program under a flag set, not yet parsed. It borrows the file. Without a text on an error. */
static struct program program_under(const struct user_case *user_case, const struct device *device,
                                    const char *flags, struct error *error) {
    struct program program = {.file = user_case->program.file};
    program_include(&program, flags, device, error);
    return program;
}

static void close_borrower(struct program *program) {
    program->file = (struct case_file){0};
    program_close(program);
}

/* Another flag set's -I or -D may bring in other files. */
static void add_files_under(struct user_case *user_case, const char *flags) {
    struct error ignored;
    struct program program = program_under(user_case, NULL, flags, &ignored);
    for (size_t i = 0; i < program.files.count; i++)
        if (!strings_contain(&user_case->program.files, program.files.items[i]))
            strings_add(&user_case->program.files, program.files.items[i]);
    close_borrower(&program);
}

bool user_case_open(struct user_case *user_case, const char *path, const struct request *request,
                    struct error *error) {
    const char *name = strrchr(path, '/') ? strrchr(path, '/') + 1 : path, *dot = strrchr(name, '.');
    char *stem = format("case/%.*s/", (int)(dot && dot > name ? (size_t)(dot - name) : strlen(name)), name);
    *user_case = (struct user_case){.prefix = printable(stem), .variant = "", .probes = json_object()};
    free(stem);
    char *valid = valid_utf8(path);
    bool ok = strcmp(valid, path) == 0 || fail(error, "%s: the name is not UTF-8; rename the file", valid);
    free(valid);
    const char *flags = request->flag_sets.count ? request->flag_sets.items[0] : "";
    struct program *program = &user_case->program;
    ok = ok && program_open(program, path, flags, NULL, error) &&
         (program->is_guess || validate_kernels(program, error)) && validate_header(&program->file, error);
    for (size_t i = 1; ok && program->text && i < request->flag_sets.count; i++)
        add_files_under(user_case, request->flag_sets.items[i]);
    if (ok)
        warn_of_casts(&user_case->program.file);
    return ok;
}

void user_case_close(struct user_case *user_case) {
    for (size_t i = 0; i < user_case->compiled_count; i++) {
        struct user_case *compiled = user_case->compiled[i];
        for (size_t t = 0; compiled->reports && t < compiled->program.file.test_count; t++)
            record_free(&compiled->reports[t].record);
        free(compiled->reports);
        free(compiled->defining);
        close_borrower(&compiled->program);
        free(compiled->directory);
        free(compiled->obstacle);
        free(compiled);
    }
    free(user_case->compiled);
    json_decref(user_case->probes);
    program_close(&user_case->program);
    free(user_case->prefix);
}

size_t case_place(const struct user_case *user_case, const char *test) {
    const struct case_file *file = &user_case->program.file;
    size_t place = 0;
    while (place < file->test_count && strcmp(file->tests[place].name, test + strlen(user_case->prefix)) != 0)
        place++;
    return place;
}

void case_quote_locations(const struct user_case *user_case, struct record *record) {
    enum { LONGEST_CODE = 200 };
    const struct program *program = &user_case->program;
    for (struct source_location *at = record->locations; at < record->locations + record->location_count;
         at++) {
        struct error ignored;
        char *text =
            strings_contain(&program->files, at->file) || strcmp(program->file.source_path, at->file) == 0
                ? read_file(at->file, NULL, &ignored)
                : NULL;
        const char *start = text ? text : "";
        for (int line = 1; line < at->line && *start; line++)
            start = strchr(start, '\n') ? strchr(start, '\n') + 1 : "";
        start += strspn(start, " \t");
        const size_t length = strcspn(start, "\r\n");
        char *cut =
            format("%.*s%s", (int)smaller(length, LONGEST_CODE), start, length > LONGEST_CODE ? " ..." : "");
        replace_text(&at->code, valid_utf8(cut));
        free(cut);
        free(text);
    }
}

bool user_case_uses_oracle(const struct user_case *user_case) {
    const struct case_file *file = &user_case->program.file;
    for (size_t t = 0; t < file->test_count && !file->is_binary; t++)
        if (test_uses_oracle(&file->tests[t]))
            return true;
    return false;
}

static void run_probe(struct task *task) {
    char *log;
    task_blame(task, 0);
    struct ocl_program *built =
        task_compile(task, get_string(task->spec, "text"), get_string(task->spec, "options"), &log);
    if (built) {
        const size_t size = (size_t)get_integer(task->spec, "size");
        char *answer = allocate(size + 1, 1);
        struct ocl_kernel *kernel = ocl_kernel_new(built, BRANCH_PROBE_KERNEL);
        struct ocl_buffer *buffer = ocl_buffer_new(task->ocl, size);
        ocl_write(buffer, 0, size, answer);
        ocl_launch(kernel, (struct ocl_range){.global = {1}}, &ARG_BUFFER(buffer), 1);
        ocl_read(buffer, 0, size, answer);
        const bool whole = strlen(answer) < size && strchr(answer, '\n');
        if (whole && !task_failed(task)) {
            json_t *message = json_object();
            set_string(message, "answer", answer);
            task_send(task, message);
        }
        task_verdict(task, 0, whole ? VERDICT_PASS : VERDICT_ERROR, whole ? NULL : "its answer is garbled");
        ocl_buffer_free(buffer);
        ocl_kernel_free(kernel);
        free(answer);
    } else {
        task_report_build_error(task, 0, log);
    }
    ocl_program_free(built);
    free(log);
}

static const struct job_kind probe_job = {.name = PROBE_JOB, .run = run_probe};
REGISTER_JOB_KIND(probe_job)

bool is_asked_as_if_f64(const struct user_case *user_case) {
    const struct case_file *file = &user_case->program.file;
    bool only_twins = user_case_uses_oracle(user_case);
    for (size_t t = 0; t < file->test_count; t++)
        only_twins &= file->tests[t].launch.reference_kernel || !test_uses_oracle(&file->tests[t]);
    return only_twins && user_case->program.text && strstr(user_case->program.text, "cl_khr_fp64");
}

void case_add_probe(struct plan *probes, struct user_case *user_case, const struct device *device,
                    const char *flags) {
    char *key = format("%d %s", device->id, flags);
    struct error ignored;
    struct program program = {0};
    if (user_case->program.text && !json_object_get(user_case->probes, key))
        program = program_under(user_case, device, flags, &ignored);
    if (program.is_guess) {
        const struct source source = program_source(&program);
        size_t size;
        char *probe = branch_probe(&source, &size);
        const bool pretends = is_asked_as_if_f64(user_case);
        json_t *spec = json_object();
        set_owned_string(
            spec, "text",
            format("%s%s", pretends ? "#ifndef cl_khr_fp64\n#define cl_khr_fp64 1\n#endif\n" : "", probe));
        set_owned_string(spec, "options", program_build_options(&program, device, flags));
        set_integer(spec, "size", (int64_t)size);
        json_object_set_nocheck(user_case->probes, key, spec);
        job_add_cell(plan_add_job(probes, PROBE_JOB, device->id, spec), user_case->prefix, "", flags, 1,
                     NULL);
        free(probe);
    }
    close_borrower(&program);
    free(key);
}

static void note_answer(void *unused, const struct job *job, json_t *message) {
    (void)unused;
    json_object_update(job->spec, message);
}

static void note_failure(void *unused, const struct job *job, struct record *record) {
    (void)unused;
    set_string(job->spec, "failure", record->reason);
}

void run_probes(struct session *session, struct plan *probes) {
    if (probes->job_count)
        session_run(session, probes, (struct listener){.result = note_failure, .message = note_answer});
    plan_free(probes);
}

static void fix_branches(struct user_case *user_case, struct session *session, const struct device *device,
                         const char *flags, struct user_case *compiled) {
    struct plan probes = {0};
    case_add_probe(&probes, user_case, device, flags);
    run_probes(session, &probes);
    char *key = format("%d %s", device->id, flags);
    const json_t *probe = json_object_get(user_case->probes, key);
    if (*get_string(probe, "answer")) {
        compiled->program.fixed = with_branches_fixed(compiled->program.text, get_string(probe, "answer"));
        compiled->program.is_guess = false;
    } else {
        compiled->obstacle =
            format("the source depends on the compiler's macros, and device %d does not say which "
                   "branches it takes (%s); give the expected values with 'file PATH'",
                   device->id, get_string(probe, "failure"));
    }
    free(key);
}

static bool same_or_none(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool reads_alike(const struct user_case *a, const struct user_case *b) {
    return same_or_none(a->program.options, b->program.options) &&
           same_or_none(a->program.text, b->program.text) &&
           same_or_none(a->program.fixed, b->program.fixed) && same_or_none(a->obstacle, b->obstacle);
}

static void parse_and_store(struct user_case *compiled, const struct user_case *opened,
                            const struct session *session) {
    static unsigned serial;
    struct error error;
    program_parse(&compiled->program, reads_alike(compiled, opened) ? &opened->program : NULL);
    char *directory = format("%s/program%u", session->scratch, serial++);
    mkdir(directory, 0700);
    if (program_store(&compiled->program, directory, &error)) {
        compiled->directory = directory;
        return;
    }
    compiled->obstacle = compiled->obstacle ? compiled->obstacle : duplicate(error.text);
    free(directory);
}

const struct user_case *case_as_compiled(struct user_case *user_case, struct session *session,
                                         const struct device *device, const char *flags) {
    if (!user_case->program.text)
        return user_case;
    struct error error;
    struct user_case *compiled = allocate(1, sizeof *compiled);
    *compiled = (struct user_case){program_under(user_case, device, flags, &error),
                                   .prefix = user_case->prefix, .variant = user_case->variant};
    compiled->obstacle = compiled->program.text ? NULL : duplicate(error.text);
    if (compiled->program.is_guess && device)
        fix_branches(user_case, session, device, flags, compiled);
    for (size_t i = 0; i < user_case->compiled_count; i++) {
        if (!reads_alike(user_case->compiled[i], compiled))
            continue;
        close_borrower(&compiled->program);
        free(compiled->obstacle);
        free(compiled);
        return user_case->compiled[i];
    }
    compiled->defining = defining_flags(flags);
    if (compiled->program.text)
        parse_and_store(compiled, user_case, session);
    APPEND(user_case->compiled, user_case->compiled_count, compiled);
    return compiled;
}
