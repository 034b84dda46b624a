/* From a recorded episode to a case file: a test for each launch, which hands its buffers to the next. */
#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/builder.h"
#include "harness/repro/call.h"
#include "harness/repro/failure.h"
#include "harness/repro/recorder.h"
#include "harness/source/signature.h"

/* The argument that last held a recorded buffer. */
struct holder {
    bool exists, written;
    size_t test, argument;
};

struct replay {
    const struct failing_cell *failure;
    const char *directory;
    const json_t *episode;
    struct case_file *file;
    struct signatures signatures;
    struct holder *holders; /* by buffer */
};

/* The parameter's type if that fills `size` bytes evenly, and else bytes. */
static struct shape shape_for(const struct parameter *parameter, size_t size) {
    struct shape shape = {U8, 1, 1};
    if (parameter && parameter->kind == PARAMETER_NUMBER)
        shape = (struct shape){parameter->type, parameter->width == 3 ? 4 : parameter->width, 1};
    if (size % shape_bytes(shape))
        return (struct shape){U8, 1, size};
    shape.length = size / shape_bytes(shape);
    return shape;
}

static struct contents contents_of_file(const struct replay *replay, const json_t *entry,
                                        struct shape shape) {
    return (struct contents){.fill = FILL_FILE,
                             .shape = shape,
                             .path = format("%s/%s", replay->directory, get_string(entry, "file"))};
}

static struct contents contents_of_value(const json_t *bytes, const struct parameter *parameter) {
    const size_t size = json_array_size(bytes);
    const struct shape shape = shape_for(parameter, size);
    uint8_t *raw = allocate(size, 1);
    for (size_t i = 0; i < size; i++)
        raw[i] = (uint8_t)json_integer_value(json_array_get(bytes, i));
    const struct contents contents = contents_listed(shape, raw, shape_values(shape));
    free(raw);
    return contents;
}

/* clgauge check sees a read outside a buffer only in an output, so every written buffer is made one that may
 * hold anything. */
static void watch(const struct replay *replay, struct argument *argument) {
    const struct shape shape = argument->in.shape;
    if (!type_info[shape.type].is_float || !(has_cause(replay->failure, CAUSE_OUT_OF_BOUNDS_READ) ||
                                             has_cause(replay->failure, CAUSE_NONDETERMINISTIC)))
        return;
    argument->out = contents_repeated((struct shape){shape.type, 1, 1}, 0);
    argument->out.shape = shape;
    argument->out.tolerance =
        (struct tolerance){TOLERANCE_ULP, power_of_two(type_info[shape.type].precision)};
}

static void add_buffer(struct replay *replay, struct case_test *test, size_t number,
                       const struct parameter *parameter) {
    const json_t *entry = json_array_get(json_object_get(replay->episode, "buffers"), number);
    struct holder *holder = &replay->holders[number];
    const size_t place = replay->file->test_count - 1;
    const bool writes = !parameter || !parameter->is_const;
    struct argument *argument = case_append_argument(test, ARGUMENT_BUFFER);
    argument->in =
        holder->written && holder->test < place
            ? contents_carried(replay->file, holder->test, holder->argument)
            : contents_of_file(replay, entry, shape_for(parameter, (size_t)get_integer(entry, "size")));
    if (writes)
        watch(replay, argument);
    if (writes || !holder->exists)
        *holder = (struct holder){true, writes, place, test->argument_count - 1};
}

static void add_argument(struct replay *replay, struct case_test *test, const json_t *json,
                         const struct parameter *parameter) {
    const size_t size = (size_t)get_integer(json, "size");
    if (json_object_get(json, "buffer"))
        add_buffer(replay, test, (size_t)get_integer(json, "buffer"), parameter);
    else if (json_object_get(json, "bytes"))
        case_append_argument(test, ARGUMENT_VALUE)->in =
            contents_of_value(json_object_get(json, "bytes"), parameter);
    else
        case_append_argument(test, size ? ARGUMENT_LOCAL : ARGUMENT_BUFFER)->in =
            (struct contents){.fill = FILL_NULL, .shape = shape_for(parameter, larger(size, 1))};
}

static void add_launch(struct replay *replay, const json_t *launch) {
    const struct signature *signature = signature_named(&replay->signatures, get_string(launch, "kernel"));
    char *name = format("launch %zu", replay->file->test_count + 1);
    struct case_test *test = case_append_test(replay->file, name, get_string(launch, "kernel"));
    free(name);
    test->launch.dimensions = (unsigned)get_integer(launch, "dimensions");
    for (size_t d = 0; d < test->launch.dimensions; d++) {
        test->launch.global[d] =
            (size_t)json_integer_value(json_array_get(json_object_get(launch, "global"), d));
        test->launch.local[d] =
            (size_t)json_integer_value(json_array_get(json_object_get(launch, "local"), d));
        test->launch.offset[d] =
            (size_t)json_integer_value(json_array_get(json_object_get(launch, "offset"), d));
    }
    const json_t *arguments = json_object_get(launch, "arguments");
    for (size_t i = 0; i < json_array_size(arguments); i++)
        add_argument(replay, test, json_array_get(arguments, i),
                     signature && i < signature->parameter_count ? &signature->parameters[i] : NULL);
}

/* The cell ended between asking for a kernel and launching it. So any arguments will do: zeros. */
static void add_idle_launch(struct replay *replay, const char *kernel) {
    enum { ROOM = 256 };
    const struct signature *signature = signature_named(&replay->signatures, kernel);
    struct case_test *test = case_append_test(replay->file, "on zeros", kernel);
    for (size_t i = 0; signature && i < signature->parameter_count; i++) {
        const struct parameter *parameter = &signature->parameters[i];
        const bool is_local = parameter->space == SPACE_LOCAL;
        struct contents zeros = contents_repeated((struct shape){parameter->type, 1, 1}, 0);
        zeros.fill = is_local ? FILL_NULL : FILL_LIST;
        zeros.shape = (struct shape){parameter->type, parameter->width, parameter->is_pointer ? ROOM : 1};
        case_append_argument(test, is_local                ? ARGUMENT_LOCAL
                                   : parameter->is_pointer ? ARGUMENT_BUFFER
                                                           : ARGUMENT_VALUE)
            ->in = zeros;
    }
}

static real number_at(const json_t *object, const char *key) {
    return strtold(get_string(object, key), NULL);
}

static void add_expectation(struct replay *replay, const json_t *expected) {
    struct case_file *file = replay->file;
    struct holder holder = {true, true, file->test_count - 1, (size_t)get_integer(expected, "argument")};
    if (json_object_get(expected, "buffer"))
        holder = replay->holders[get_integer(expected, "buffer")];
    enum type type = U8;
    if (!holder.exists || !type_named(get_string(expected, "type"), &type))
        return;
    struct argument *argument = &file->tests[holder.test].arguments[holder.argument];
    if (json_object_get(expected, "file")) {
        const size_t count = shape_bytes(argument->in.shape) / (size_t)type_info[type].size;
        argument->out = contents_of_file(replay, expected, (struct shape){type, 1, count});
    } else {
        case_expect_element(file, holder.test, holder.argument, (size_t)get_integer(expected, "index"),
                            (struct accepted_range){type, number_at(expected, "got"),
                                                    number_at(expected, "want"), number_at(expected, "low"),
                                                    number_at(expected, "high"), 0});
    }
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

static void add_launches(struct replay *replay) {
    const json_t *launches = json_object_get(replay->episode, "launches");
    struct case_file *file = replay->file;
    for (size_t i = 0; i < json_array_size(launches); i++)
        add_launch(replay, json_array_get(launches, i));
    struct accepted_range range;
    json_t *sought = sought_result(replay->failure, &range);
    if (sought && json_object_get(replay->episode, "index"))
        case_expect_element(file, file->test_count - 1, 1, (size_t)get_integer(replay->episode, "index"),
                            range);
    else if (file->test_count)
        add_expectation(replay, json_object_get(replay->episode, "expected"));
    else if (json_object_get(replay->episode, "kernel"))
        add_idle_launch(replay, get_string(replay->episode, "kernel"));
    json_decref(sought);
    /* A build fails its cell by a claim of the device's, which other devices need not share. */
    if (file->test_count == 0 && replay->failure->record->verdict == VERDICT_FAIL) {
        file->expect_build_failure = !get_bool(replay->episode, "rejected");
        file->device_regex = exact_pattern(replay->failure->device->name);
    }
}

/* Drops each #if block without other directives whose absence the compiler would not notice. */
static void drop_dead_code(char *text, struct source source) {
    struct error error;
    source.text = text;
    char *whole = source_expanded(&source, &error);
    for (char *start = text; whole && (start = strstr(start, "\n#if"));) {
        char *end = strstr(start + 1, "\n#");
        bool dead = end && starts_with(end, "\n#endif\n");
        if (dead) {
            char *shorter = format("%.*s%s", (int)(start - text), text, end + strlen("\n#endif"));
            source.text = shorter;
            char *left = source_expanded(&source, &error);
            dead = left && strcmp(left, whole) == 0;
            if (dead)
                memcpy(text, shorter, strlen(shorter) + 1);
            free(left);
            free(shorter);
        }
        start += !dead;
    }
    free(whole);
}

bool replay_case(const struct failing_cell *failure, const char *directory, struct case_file *file,
                 struct error *error) {
    char *path = format("%s/" RECORDER_EPISODE, directory);
    json_t *episode = json_load_file(path, 0, NULL);
    free(path);
    *file = (struct case_file){.path = duplicate("the recording"),
                               .source = duplicate(get_string(episode, "source")),
                               .build_options = duplicate(get_string(episode, "options")),
                               .device_extensions = needed_extensions(failure)};
    if (!episode)
        return fail(error, "no build was recorded: the cell fails before its first, or %s cannot be written",
                    directory);
    const size_t buffers = json_array_size(json_object_get(episode, "buffers"));
    struct replay replay = {failure, directory, episode, file,
                            .holders = allocate(buffers + 1, sizeof(struct holder))};
    const struct source source = {"repro.cl", get_string(episode, "source"), file->build_options,
                                  failure->device->extensions};
    signatures_read(&source, &replay.signatures, error); /* without them, buffers are bytes */
    drop_dead_code(file->source, source);
    add_launches(&replay);
    signatures_free(&replay.signatures);
    free(replay.holders);
    json_decref(episode);
    return true;
}
