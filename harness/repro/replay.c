/* Completes the case file that the recorder left, with what only the failing record tells. */
#include <string.h>
#include <unistd.h>

#include "harness/base/memory.h"
#include "harness/casefile/builder.h"
#include "harness/process/task.h"
#include "harness/repro/call.h"
#include "harness/repro/recorder.h"
#include "harness/source/signature.h"

/* The cell ended between asking for a kernel and launching it. So any arguments will do: zeros. */
static bool add_zero_arguments(struct case_test *test, const struct source *source, struct error *error) {
    enum { ROOM = 256 };
    struct signatures signatures;
    if (!signatures_read(source, &signatures, error))
        return false;
    const struct signature *signature = signature_named(&signatures, test->launch.kernel);
    for (size_t i = 0; signature && i < signature->parameter_count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const struct shape shape = {parameter->type, parameter->width,
                                    .length = parameter->is_pointer ? ROOM : 1};
        if (parameter->space == SPACE_LOCAL)
            case_append_argument(test, ARGUMENT_LOCAL)->in =
                (struct contents){.fill = FILL_NULL, .shape = shape};
        else
            case_append_argument(test, parameter->is_pointer ? ARGUMENT_BUFFER : ARGUMENT_VALUE)->in =
                contents_repeated(shape, 0);
    }
    signatures_free(&signatures);
    return true;
}

/* A pattern for this text alone. */
static char *exact_pattern(const char *text) {
    struct text pattern = {0};
    text_add(&pattern, "^");
    for (const char *at = text; *at; at++)
        text_add(&pattern, *at == '#' ? "." : strchr("\\^$.|?*+()[{", *at) ? "\\%c" : "%c", *at);
    text_add(&pattern, "$");
    return text_take(&pattern);
}

/* A cell fails without a launch only if a build goes against the device's claim to round divide and sqrt
 * correctly. Other devices need not share that claim. */
static void expect_claimed_build(const struct failing_cell *failure, struct case_file *file) {
    free(file->build_options);
    file->build_options = build_options(failure->device, failure->record->flags);
    file->expect_build_failure = !failure->device->floats[F32].rounded_divide_sqrt;
    file->device_regex = exact_pattern(failure->device->name);
}

/* Copies the text. Each #if block without other directives gets a marker; or, given the markers that are left
 * after preprocessing, it is dropped if its own has gone. */
static char *rewrite_blocks(const char *text, const char *preprocessed) {
    struct text copy = {0};
    const char *done = text;
    for (const char *start = text; (start = strstr(start, "\n#if")); start++) {
        const char *end = strstr(start + 1, "\n#");
        if (!end || !starts_with(end, "\n#endif\n"))
            continue;
        char *marker = format("live_block_%td_", start - text);
        if (!preprocessed) {
            text_add(&copy, "%.*s\n%s", (int)(end - done), done, marker);
            done = end;
        } else if (!strstr(preprocessed, marker)) {
            text_add_bytes(&copy, done, (size_t)(start - done));
            done = end + strlen("\n#endif");
        }
        free(marker);
    }
    text_add(&copy, "%s", done);
    return text_take(&copy);
}

/* The suite's files hold many kernels, of which a cell builds few. */
static void drop_dead_code(struct case_file *file, struct source source) {
    struct error error;
    char *marked = rewrite_blocks(file->source, NULL);
    source.text = marked;
    char *preprocessed = source_expanded(&source, &error);
    if (preprocessed) {
        char *shorter = rewrite_blocks(file->source, preprocessed);
        free(file->source);
        file->source = shorter;
    }
    free(preprocessed);
    free(marked);
}

bool replay_case(const struct failing_cell *failure, const char *directory, struct case_file *file,
                 struct error *error) {
    const bool failed = failure->record->verdict == VERDICT_FAIL;
    char *wrong = format("%s/" RECORDED_WRONG ".cl", directory),
         *latest = format("%s/" RECORDED_LATEST ".cl", directory);
    bool ok =
        case_read(failed && access(wrong, F_OK) == 0 ? wrong : latest, file, error) ||
        fail(error, "the cell fails before its first build, or its recording is unusable: %s", error->text);
    free(wrong);
    free(latest);
    if (!ok)
        return false;
    file->device_extensions = needed_extensions(failure);
    if (file->test_count == 0 && failed)
        expect_claimed_build(failure, file);
    const struct source source = {.path = "repro.cl",
                                  .text = file->source,
                                  .options = file->build_options,
                                  .extensions = failure->device->extensions};
    if (file->test_count == 1 && file->tests->argument_count == 0)
        ok = add_zero_arguments(file->tests, &source, error);
    drop_dead_code(file, source);
    return ok;
}
