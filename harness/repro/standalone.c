/* Translates a case file's tests into steps of a C program. Only the last test's outputs are judged. */
#include "harness/repro/standalone.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/casefile/writer.h"
#include "harness/check/chain.h"
#include "harness/repro/bounds.h"
#include "harness/repro/c_text.h"

enum { DEFAULT_SECONDS = 60, LONGEST_PERIOD = 64, POISONS = 5, STEADY_PASSES = 100 };

struct translation {
    const struct standalone *standalone;
    const struct case_file *file;
    struct c_program c;
    size_t **buffers; /* the number of each argument's buffer, by test */
    size_t buffer_count, steady_count;
    bool guarded, steady;
    char *options;
    struct error *error;
};

static bool has_memory(const struct argument *argument) {
    return argument->kind == ARGUMENT_BUFFER && argument->in.fill != FILL_NULL;
}

static const struct parameter *parameter_at(const struct translation *translation, size_t place,
                                            size_t index) {
    return parameter_of(translation->standalone->program, translation->file->tests[place].launch.kernel,
                        index);
}

/* As the first argument of a call. */
static void add_name(struct translation *translation, const char *call, size_t place, size_t index) {
    const struct parameter *parameter = parameter_at(translation, place, index);
    char *name = parameter && *parameter->name ? duplicate(parameter->name) : format("argument%zu", index);
    text_add(&translation->c.steps, "    %s(", call);
    c_add_string(&translation->c.steps, name);
    text_add(&translation->c.steps, ", %zu", translation->buffers[place][index]);
    free(name);
}

/* Gives each vector of 3 its fourth lane. */
static void pad(struct array *array, struct shape shape) {
    if (shape.width != 3)
        return;
    void *padded = allocate(shape_bytes(shape), 1);
    for (size_t i = 0; i < array->count; i++)
        store_bits(array->type, padded, i / 3 * 4 + i % 3, load_bits(array->type, array->values, i));
    free(array->values);
    *array = (struct array){array->type, shape_slots(shape), padded};
}

static bool read_values(const struct translation *translation, const struct contents *contents, size_t index,
                        struct array *array) {
    *array =
        (struct array){contents->shape.type, shape_values(contents->shape),
                       contents_values(translation->file, contents, index,
                                       translation->standalone->failure->settings.seed, translation->error)};
    return array->values != NULL;
}

/* Defines the values of an arg_in, and gives the bytes after which they repeat. */
static bool define_input(struct translation *translation, const struct argument *argument, size_t index,
                         size_t *number, size_t *period) {
    struct array array;
    if (!read_values(translation, &argument->in, index, &array))
        return false;
    pad(&array, argument->in.shape);
    if (argument->kind == ARGUMENT_BUFFER)
        array.count = period_of(array.type, array.values, array.count, LONGEST_PERIOD);
    *period = array.count * (size_t)type_info[array.type].size;
    const bool ok = c_add_array(&translation->c, array, number, translation->error);
    free(array.values);
    return ok;
}

static size_t takers_of(const struct case_file *file, const struct contents *taken) {
    size_t takers = 0;
    for (size_t t = taken->from_test; t < file->test_count; t++) {
        for (size_t i = 0; i < 2 * file->tests[t].argument_count; i++) {
            const struct argument *argument = &file->tests[t].arguments[i / 2];
            const struct contents *contents = i % 2 ? &argument->out : &argument->in;
            takers += contents->fill == FILL_FROM && contents->from_test == taken->from_test &&
                      contents->from_argument == taken->from_argument;
        }
    }
    return takers;
}

/* Values in each step of a layout that both shapes share. */
static size_t lanes_of(struct shape shape, struct shape other) {
    return shape.width == 3 ? 4 : other.width == 3 ? 3 : 1;
}

static struct shape carried_shape(const struct case_file *file, const struct contents *contents) {
    return argument_result(&file->tests[contents->from_test].arguments[contents->from_argument])->shape;
}

static void add_copy(struct translation *translation, const struct contents *contents) {
    const struct shape old = carried_shape(translation->file, contents);
    text_add(&translation->c.steps, "copy_of(%zu, %d, %zu, %zu)",
             translation->buffers[contents->from_test][contents->from_argument], type_info[old.type].size,
             lanes_of(old, contents->shape), lanes_of(contents->shape, old));
    translation->c.parts |= PART_COPIES | PART_READS;
}

/* A buffer that only one test takes over is used again, as a program would. */
static bool add_buffer(struct translation *translation, size_t place, size_t index) {
    const struct argument *argument = &translation->file->tests[place].arguments[index];
    const struct contents *in = &argument->in;
    const size_t size = shape_bytes(argument_result(argument)->shape);
    size_t *buffer = &translation->buffers[place][index], number = 0, period = 0;
    if (in->fill == FILL_FROM && takers_of(translation->file, in) == 1 &&
        shape_bytes(carried_shape(translation->file, in)) == size) {
        *buffer = translation->buffers[in->from_test][in->from_argument];
        return true;
    }
    if (in->fill != FILL_FROM && in->fill != FILL_ABSENT &&
        !define_input(translation, argument, index, &number, &period))
        return false;
    *buffer = translation->buffer_count++;
    text_add(&translation->c.steps, "    new_buffer(%zu, %zu, ", *buffer, size);
    if (in->fill == FILL_FROM) {
        add_copy(translation, in);
        text_add(&translation->c.steps, ", %zu);\n", size);
    } else if (in->fill == FILL_ABSENT) {
        text_add(&translation->c.steps, "NULL, 0);\n");
    } else {
        text_add(&translation->c.steps, "data%zu, %zu);\n", number, period);
    }
    return true;
}

static bool add_argument(struct translation *translation, size_t place, size_t index,
                         struct text *arguments) {
    const struct argument *argument = &translation->file->tests[place].arguments[index];
    const struct case_test *test = &translation->file->tests[place];
    size_t number = 0, size = 0;
    bool ok = true;
    text_add(arguments, "%s", index ? ", " : "");
    if (has_memory(argument)) {
        ok = add_buffer(translation, place, index);
        text_add(arguments, "BUFFER(%zu)", translation->buffers[place][index]);
    } else if (argument->kind == ARGUMENT_VALUE) {
        ok = define_input(translation, argument, index, &number, &size);
        text_add(arguments, "{%zu, data%zu}", size, number);
    } else if (takes_local_memory(translation->standalone->program, test->launch.kernel, test, index)) {
        text_add(arguments, "{%zu, NULL}", larger(shape_bytes(argument->in.shape), sizeof(void *)));
    } else {
        text_add(arguments, "{sizeof(cl_mem), NULL}");
    }
    return ok;
}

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
        if (translation->guarded && has_memory(&test->arguments[i])) {
            add_name(translation, "check_zones", place, i);
            text_add(&translation->c.steps, ", %zu);\n", shape_bytes(shape) / shape.length);
            translation->c.parts |= PART_GUARDS;
        }
        /* Padding may hold the poison. */
        if (translation->steady && test->arguments[i].out.fill != FILL_ABSENT && shape.width != 3) {
            add_name(translation, "check_steady", place, i);
            text_add(&translation->c.steps, ", &first_pass[%zu]);\n", translation->steady_count++);
            translation->c.parts |= PART_STEADY | PART_READS;
        }
    }
}

static bool add_launch(struct translation *translation, size_t place) {
    const struct case_test *test = &translation->file->tests[place];
    const struct launch *launch = &test->launch;
    struct text *steps = &translation->c.steps, arguments = {0};
    bool ok = true;
    translation->buffers[place] = allocate(test->argument_count, sizeof(size_t));
    for (size_t i = 0; ok && i < test->argument_count; i++)
        ok = add_argument(translation, place, i, &arguments);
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
    add_watches(translation, place);
    return ok;
}

/* A zero that is expected as the bits of a float is shown as that float. */
static enum type shown_type(const struct translation *translation, size_t place, size_t index,
                            const struct expectation *expectation) {
    const struct parameter *parameter = parameter_at(translation, place, index);
    const struct array want = expectation->want;
    const bool alike = parameter && parameter->kind == PARAMETER_NUMBER &&
                       type_info[parameter->type].is_float && !type_info[want.type].is_float &&
                       type_info[parameter->type].size == type_info[want.type].size;
    if (alike && want.count == 1 && expectation->tolerance.amount == 0 &&
        value_of(parameter->type, load_bits(want.type, want.values, 0)) == 0)
        return parameter->type;
    return translation->file->tests[place].arguments[index].out.shape.type;
}

static void add_expect_call(struct translation *translation, size_t place, size_t index, enum type type) {
    add_name(translation, "expect", place, index);
    text_add(&translation->c.steps, ", ");
    for (const char *letter = type_info[type].cl_name; *letter; letter++)
        text_add(&translation->c.steps, "%c", toupper(*letter));
    text_add(&translation->c.steps, ", %zu, ",
             shape_slots(translation->file->tests[place].arguments[index].out.shape));
    translation->c.parts |= PART_EXPECTS | PART_READS;
}

static bool add_bounds(struct translation *translation, struct bounds *bounds, struct shape shape) {
    struct array *arrays[] = {&bounds->want, &bounds->low, &bounds->high};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        pad(arrays[i], shape);
    const size_t period = period_of(shape.type, bounds->want.values, bounds->want.count, 1) == 1 &&
                                  period_of(shape.type, bounds->low.values, bounds->want.count, 1) == 1 &&
                                  period_of(shape.type, bounds->high.values, bounds->want.count, 1) == 1
                              ? 1
                              : bounds->want.count;
    text_add(&translation->c.steps, "%zu, ", period);
    bool ok = true;
    for (size_t i = 0, number = 0; ok && i < COUNT_OF(arrays); i++) {
        ok = c_add_array(&translation->c, (struct array){shape.type, period, arrays[i]->values}, &number,
                         translation->error);
        text_add(&translation->c.steps, "data%zu, ", number);
    }
    return ok;
}

/* An earlier test's buffer is known only at run time, so the program applies the tolerance itself. */
static void add_carried_expectation(struct translation *translation, size_t place, size_t index) {
    const struct contents *out = &translation->file->tests[place].arguments[index].out;
    static const char *const fields[] = {
        [TOLERANCE_ABSOLUTE] = "absolute", [TOLERANCE_ULP] = "ulps", [TOLERANCE_RELATIVE] = "relative"};
    const struct tolerance tolerance = out->tolerance;
    if (tolerance.amount > 0) {
        text_add(&translation->c.steps, "    slack.%s = %.17Lg;\n", fields[tolerance.kind], tolerance.amount);
        translation->c.parts |= PART_SLACK;
    }
    text_add(&translation->c.steps, "    const void *earlier%zu = ", index);
    add_copy(translation, out);
    text_add(&translation->c.steps, ";\n");
    add_expect_call(translation, place, index, out->shape.type);
    text_add(&translation->c.steps, "%zu, earlier%zu, earlier%zu, earlier%zu, %s);\n",
             shape_slots(out->shape), index, index, index, out->shape.width == 3 ? "PADDED" : "0");
    if (tolerance.amount > 0)
        text_add(&translation->c.steps, "    slack.%s = 0;\n", fields[tolerance.kind]);
}

static bool add_expectation(struct translation *translation, size_t place, size_t index) {
    const struct contents *out = &translation->file->tests[place].arguments[index].out;
    const struct device *device = translation->standalone->failure->device;
    struct shape shape = out->shape;
    struct expectation expectation = {
        .from_oracle = out->fill == FILL_ORACLE,
        .tolerance = out->tolerance,
        .may_flush = type_info[shape.type].is_float && device_has_type(device, shape.type) &&
                     device_may_flush(device, shape.type, flags_in_force(translation->options))};
    if (expectation.from_oracle ? !translation->standalone->oracle
                                : !expectation_binds(&expectation, shape.type))
        return true;

    if (out->fill == FILL_FROM) {
        add_carried_expectation(translation, place, index);
        return true;
    }
    if (expectation.from_oracle
            ? !output_fetch(translation->standalone->oracle, place, index, oracle_type(shape.type),
                            shape_values(shape), &expectation.want, translation->error)
            : !read_values(translation, out, index, &expectation.want))
        return false;
    shape.type = shown_type(translation, place, index, &expectation);
    if (shape.type != out->shape.type)
        expectation.want.type = shape.type;
    struct bounds bounds = bounds_of(shape.type, &expectation);
    add_expect_call(translation, place, index, shape.type);
    const bool ok = add_bounds(translation, &bounds, shape);
    text_add(&translation->c.steps, "%s);\n",
             shape.type != out->shape.type ? "ZERO_SIGN_COUNTS"
             : shape.width == 3            ? "PADDED"
                                           : "0");
    bounds_free(&bounds);
    free(expectation.want.values);
    return ok;
}

/* Flags that license other answers leave only the faults that are no matter of values. */
static bool add_tests(struct translation *translation) {
    const struct case_file *file = translation->file;
    const size_t last = file->test_count - 1;
    const bool licensed = flags_in_force(translation->standalone->flags) & LICENCES;
    bool ok = true;
    text_add(&translation->c.steps, "static void run_kernels(void) {\n");
    for (size_t t = 0; ok && t < file->test_count; t++)
        ok = add_launch(translation, t);
    for (size_t i = 0; ok && !licensed && i < file->tests[last].argument_count; i++)
        ok = file->tests[last].arguments[i].out.fill == FILL_ABSENT || add_expectation(translation, last, i);
    text_add(&translation->c.steps, "}\n\n");
    translation->c.parts |= PART_LAUNCHES;
    return ok;
}

static void add_requirements(struct translation *translation) {
    const struct case_file *file = translation->file;
    struct strings extensions = strings_split(file->device_extensions ? file->device_extensions : "", " \t,");
    for (size_t t = 0; t < file->test_count; t++)
        for (size_t i = 0; i < file->tests[t].argument_count; i++)
            if (argument_result(&file->tests[t].arguments[i])->shape.type == F64 &&
                !strings_contain(&extensions, "cl_khr_fp64"))
                strings_add(&extensions, "cl_khr_fp64");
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

static void add_program(struct translation *translation) {
    const struct standalone *standalone = translation->standalone;
    const char *own = translation->file->build_options;
    const bool unfused =
        (flags_in_force(standalone->flags) | flags_in_force(own ? own : "")) & FLAG_CONTRACT_OFF;
    const char *text = strstr(standalone->program->file.source, "\n!*/\n") + strlen("\n!*/\n\n");
    char *source = format("%s%s", unfused ? "#pragma OPENCL FP_CONTRACT OFF\n" : "", text);
    struct text *data = &translation->c.data;
    text_add(data, "static const char source[] =\n    ");
    c_add_string(data, source);
    text_add(data, ";\nstatic const char options[] = ");
    c_add_string(data, translation->options);
    text_add(data, ";\nstatic const char failing_device[] = ");
    c_add_string(data, standalone->failure->device->name);
    text_add(data, ";\n\n");
    free(source);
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
    const bool reads_outside = has_cause(failure, CAUSE_OUT_OF_BOUNDS_READ);
    struct translation translation = {
        .standalone = standalone,
        .file = file,
        .c = {.directory = standalone->directory},
        .buffers = allocate(file->test_count, sizeof(size_t *)),
        .guarded = reads_outside || has_cause(failure, CAUSE_OUT_OF_BOUNDS_WRITE),
        .steady = !failure->record->order_dependent &&
                  (reads_outside || has_cause(failure, CAUSE_NONDETERMINISTIC) ||
                   (is_of_user(failure) && has_cause(failure, CAUSE_UNWRITTEN_OUTPUT))),
        .options = program_build_options(standalone->program, failure->device, standalone->flags),
        .error = error};
    add_comment(&translation.c.summary, " *", failure->summary);
    add_program(&translation);
    bool ok = file->test_count == 0 || add_tests(&translation);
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
