/* Translates a case file's tests into steps of a C program. Only the last test's outputs are judged. */
#include "harness/repro/standalone.h"
#include "harness/process/spirv.h"

#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/casefile/writer.h"
#include "harness/check/printed_text.h"
#include "harness/check/test_launch.h"
#include "harness/launch/local_memory.h"
#include "harness/repro/translation.h"

enum { DEFAULT_SECONDS = 60, POISONS = 5, STEADY_PASSES = 100 };

static void add_sizes(struct text *text, const size_t *sizes, unsigned dimensions) {
    if (!sizes[0] && !sizes[1] && !sizes[2]) {
        text_add(text, "NULL, ");
        return;
    }
    for (unsigned d = 0; d < dimensions; d++)
        text_add(text, "%s%zu", d ? ", " : "(size_t[]){", sizes[d]);
    text_add(text, "}, ");
}

static void add_watches(struct translation *translation, size_t place) {
    const struct case_test *test = &translation->file->tests[place];
    for (size_t i = 0; i < test->argument_count; i++) {
        const struct shape shape = argument_result(&test->arguments[i])->shape;
        if (translation->guarded && argument_has_memory(&test->arguments[i]) && !shape_is_image(shape)) {
            translate_name(translation, "check_zones", place, i);
            text_add(&translation->c.steps, ", %zu);\n", shape_bytes(shape) / shape.length);
            translation->c.parts |= PART_GUARDS;
        }
        /* Padding may hold the poison. */
        if (translation->steady && test->arguments[i].out.fill != FILL_ABSENT && !shape_is_padded(shape)) {
            translate_name(translation, "check_steady", place, i);
            text_add(&translation->c.steps, ", &first_pass[%zu], %d);\n", translation->steady_count++,
                     may_stay_unwritten(&test->arguments[i]) || !shape_is_plain(shape));
            translation->c.parts |= PART_STEADY | PART_READS;
        }
    }
}

static void add_expected_text(struct translation *translation, const struct case_test *test) {
    static const char *const pieces[] = {
        [PRINTS_IN_ORDER] = "WHOLE", [PRINTS_LINES] = "LINE", [PRINTS_PIECES] = "CHARACTER"};
    text_add(&translation->c.steps, "    expect_text(");
    c_add_string(&translation->c.steps, test->printed);
    text_add(&translation->c.steps, ", %s);\n", pieces[printing_of(translation->standalone->program, test)]);
    translation->c.parts |= PART_PRINTS;
}

static bool add_launch(struct translation *translation, size_t place) {
    const struct case_test *test = &translation->file->tests[place];
    const struct launch *launch = &test->launch;
    struct text *steps = &translation->c.steps, arguments = {0};
    const bool ok = translate_arguments(translation, place, &arguments),
               judges_text = test->printed && place + 1 == translation->file->test_count;
    if (translation->c.parts & PART_LOCAL)
        text_add(steps, "    poison_local_memory(\"" LOCAL_FILL_KERNEL "\");\n");
    text_add(steps, "%s", judges_text ? "    catch_text();\n" : "");
    text_add(steps, "    launch(");
    c_add_string(steps, launch->kernel);
    text_add(steps, ", %u, ", launch->dimensions);
    add_sizes(steps, launch->offset, launch->dimensions);
    add_sizes(steps, launch->global, launch->dimensions);
    add_sizes(steps, launch->local, launch->dimensions);
    if (arguments.data)
        text_add(steps, "%zu,\n           (struct argument[]){%s});\n", test->argument_count, arguments.data);
    else
        text_add(steps, "0, NULL);\n");
    free(arguments.data);
    if (judges_text)
        add_expected_text(translation, test);
    add_watches(translation, place);
    return ok;
}

static bool add_tests(struct translation *translation) {
    const struct case_file *file = translation->file;
    const size_t last = file->test_count - 1;
    const bool licensed = flags_in_force(translation->standalone->flags) & LICENCES;
    bool ok = true;
    text_add(&translation->c.steps, "static void run_kernels(void) {\n");
    for (size_t t = 0; ok && t < file->test_count; t++)
        ok = add_launch(translation, t);
    for (size_t i = 0; ok && !licensed && i < file->tests[last].argument_count; i++)
        ok = file->tests[last].arguments[i].out.fill == FILL_ABSENT ||
             translate_expectation(translation, last, i);
    text_add(&translation->c.steps, "}\n\n");
    translation->c.parts |= PART_LAUNCHES;
    return ok;
}

static bool has_doubles(struct shape shape) {
    bool has = false;
    for (size_t lane = 0; lane < (size_t)shape.width; lane++)
        has |= shape_type_at(shape, lane) == F64;
    return has;
}

static void add_requirements(struct translation *translation) {
    const struct case_file *file = translation->file;
    struct strings extensions = strings_split(file->device_extensions ? file->device_extensions : "", " \t,");
    for (size_t t = 0; t < file->test_count; t++)
        for (size_t i = 0; i < file->tests[t].argument_count; i++)
            if (has_doubles(argument_result(&file->tests[t].arguments[i])->shape))
                strings_add_new(&extensions, "cl_khr_fp64");
    for (size_t i = 0; i < extensions.count; i++) {
        text_add(&translation->c.steps, "    require(");
        c_add_string(&translation->c.steps, extensions.items[i]);
        text_add(&translation->c.steps, ");\n");
        translation->c.parts |= PART_REQUIRES;
    }
    strings_free(&extensions);
}

static void add_build(struct translation *translation) {
    const struct failing_cell *failure = translation->standalone->failure;
    const bool rounds = flags_in_force(translation->options) & FLAG_ROUNDED_DIVIDE_SQRT;
    const bool is_about_claim = rounds && !is_of_user(failure) && translation->file->test_count == 0 &&
                                failure->record->verdict == VERDICT_FAIL;
    const bool needs_claim = rounds && !is_about_claim && failure->device->floats[F32].rounded_divide_sqrt;
    if (needs_claim)
        text_add(&translation->c.steps, "    if (!claims_rounding())\n        return UNABLE;\n");
    text_add(&translation->c.steps, "    build(%s);\n",
             is_about_claim                            ? "claims_rounding()"
             : translation->file->expect_build_failure ? "0"
                                                       : "1");
    translation->c.parts |= needs_claim || is_about_claim ? PART_CLAIM : 0;
}

static void add_entry(struct translation *translation) {
    const struct case_file *file = translation->file;
    const struct failing_cell *failure = translation->standalone->failure;
    struct text *steps = &translation->c.steps;
    text_add(steps, "static int reproduce(void) {\n");
    add_requirements(translation);
    text_add(steps, "%s", translation->c.loads.data ? translation->c.loads.data : "");
    add_build(translation);
    if (file->test_count == 0) {
        text_add(steps, "    return HEALTHY;\n}\n\n");
        return;
    }
    const bool varies = failure->record->order_dependent || has_cause(failure, CAUSE_NONDETERMINISTIC);
    text_add(steps, "    for (pass = 0; pass < %d && !wrong; pass++)\n        run_kernels();\n",
             varies ? STEADY_PASSES : POISONS);
    if (file->tests[file->test_count - 1].launch.expect_failure)
        text_add(steps, "    printf(\"got %%s, want a wrong output\\n\", wrong ? \"one\" : \"none\");\n"
                        "    return wrong ? HEALTHY : FAULTY;\n}\n\n");
    else
        text_add(steps, "    return wrong ? FAULTY : HEALTHY;\n}\n\n");
}

static bool add_module(struct translation *translation, const char *source) {
    const struct spirv_module module = spirv_compile(translation->standalone->failure->device, source,
                                                     translation->options, translation->error);
    const struct array bytes = {.type = U8, .count = module.size, .values = module.bytes};
    size_t number = 0;
    const bool ok = module.bytes && c_add_array(&translation->c, bytes, &number, translation->error);
    text_add(&translation->c.loads, "    module = data%zu;\n    module_size = %zu;\n", number, module.size);
    translation->c.parts |= PART_SPIRV;
    free(module.bytes);
    return ok;
}

static bool add_program(struct translation *translation) {
    const struct standalone *standalone = translation->standalone;
    const char *own = translation->file->build_options;
    const bool unfused =
        (flags_in_force(standalone->flags) | flags_in_force(own ? own : "")) & FLAG_CONTRACT_OFF;
    const char *text = strstr(standalone->program->file.source, "\n!*/\n") + strlen("\n!*/\n\n");
    char *source = format("%s%s%s", unfused ? "#pragma OPENCL FP_CONTRACT OFF\n" : "", text,
                          translation->c.parts & PART_LOCAL ? local_fill_source : "");
    struct text *data = &translation->c.data;
    const bool from_module = flags_in_force(translation->options) & FLAG_SPIRV;
    const bool ok = !from_module || add_module(translation, source);
    if (!from_module) {
        text_add(data, "static const char source[] =\n    ");
        c_add_string(data, source);
        text_add(data, ";\n");
    }
    char *options = flags_without(translation->options, FLAG_SPIRV);
    text_add(data, "static const char options[] = ");
    c_add_string(data, options);
    text_add(data, ";\nstatic const char failing_device[] = ");
    c_add_string(data, standalone->failure->device->name);
    text_add(data, ";\n\n");
    free(options);
    free(source);
    return ok;
}

static void add_constants(struct translation *translation) {
    const double deadline = translation->standalone->deadline;
    struct text *data = &translation->c.data;
    if (translation->steady_count)
        text_add(data, "static unsigned char *first_pass[%zu];\n", translation->steady_count);
    const double timeout = translation->standalone->failure->settings.timeout;
    text_add(data, "\nenum { BUILD_SECONDS = %.0f, LAUNCH_SECONDS = %.0f, BUFFERS = %zu };\n",
             timeout > 0 ? ceil(timeout) : DEFAULT_SECONDS, deadline > 0 ? ceil(deadline) : DEFAULT_SECONDS,
             larger(translation->buffer_count, 1));
}

bool standalone_save(const struct standalone *standalone, struct error *error) {
    const struct failing_cell *failure = standalone->failure;
    const struct case_file *file = &standalone->program->file;
    const bool reads_outside = has_cause(failure, CAUSE_OUT_OF_BOUNDS_READ),
               reads_unset = has_cause(failure, CAUSE_UNINITIALIZED);
    struct translation translation = {
        .standalone = standalone,
        .file = file,
        .c = {.directory = standalone->directory, .parts = reads_unset ? PART_LOCAL : 0},
        .buffers = allocate(file->test_count, sizeof(size_t *)),
        .guarded = reads_outside || has_cause(failure, CAUSE_OUT_OF_BOUNDS_WRITE),
        .steady = !failure->record->order_dependent &&
                  (reads_outside || reads_unset || has_cause(failure, CAUSE_NONDETERMINISTIC) ||
                   (is_of_user(failure) && has_cause(failure, CAUSE_UNWRITTEN_OUTPUT))),
        .options = program_build_options(standalone->program, failure->device, standalone->flags),
        .error = error};
    add_comment(&translation.c.summary, " *", failure->summary);
    if (has_cause(failure, CAUSE_DATA_RACE) || has_cause(failure, CAUSE_DIVERGENT_BARRIER) || reads_unset)
        add_comment(
            &translation.c.summary, " *",
            "A device may give the right values all the same. To see the fault itself, run this program "
            "under: oclgrind --data-races --uninitialized");
    bool ok = add_program(&translation) && (file->test_count == 0 || add_tests(&translation));
    add_entry(&translation);
    add_constants(&translation);
    char *text = c_program_text(&translation.c), *path = format("%s/repro.c", standalone->directory);
    ok = ok && write_file(path, text, strlen(text), error);
    for (size_t t = 0; t < file->test_count; t++)
        free(translation.buffers[t]);
    free(translation.buffers);
    free(translation.options);
    c_program_free(&translation.c);
    free(path);
    free(text);
    return ok;
}
