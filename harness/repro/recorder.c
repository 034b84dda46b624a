#include "harness/repro/recorder.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/casefile/builder.h"
#include "harness/casefile/writer.h"
#include "harness/launch/observer.h"

/* The argument of a test that last had one of the description's buffers. */
struct buffer_place {
    bool exists;
    size_t test, argument;
};

static struct {
    struct case_writer writer; /* without a directory if the recorder is off or stopped */
    struct case_file file;
    const struct kernel_call *described;
    enum poison poison;
    struct buffer_place *places; /* by argument of `described`; NULL before the first call of a run */
    size_t expected_argument, expected_count;
    enum type expected_type;
    const void *expected;
} recorder;

bool recorder_is_running(void) {
    return recorder.writer.directory != NULL;
}

void recorder_stop(void) {
    recorder.writer.directory = NULL;
}

/* A file that cannot be written is missed by the parent, which says so. */
static void save(struct case_writer *writer) {
    struct error error;
    char *path = format("%s/%s.cl", writer->directory, writer->stem);
    if (!case_write(writer, &recorder.file, &error))
        remove(path);
    free(path);
}

/* A long sweep would fill the disk with the data of its earlier launches. */
static void start_file(struct ocl_origin origin) {
    for (size_t i = 0; i < recorder.writer.data_files.count; i++) {
        char *path = format("%s/%s", recorder.writer.directory, recorder.writer.data_files.items[i]);
        remove(path);
        free(path);
    }
    case_writer_clear(&recorder.writer);
    case_free(&recorder.file);
    recorder.file =
        (struct case_file){.source = duplicate(origin.source), .build_options = duplicate(origin.options)};
}

/* A kernel that is only asked for gets a test without arguments. */
static void before_compile(struct ocl_origin origin) {
    if (!recorder_is_running())
        return;
    start_file(origin);
    if (origin.kernel)
        case_append_test(&recorder.file, "on zeros", origin.kernel);
    save(&recorder.writer);
}

static void before_run(const struct kernel_call *call, enum poison poison) {
    recorder.described = call;
    recorder.poison = poison;
    free(recorder.places);
    recorder.places = NULL;
}

static struct shape shape_of(const struct launch_argument *argument) {
    const int width = argument->width ? argument->width : 1;
    return argument->kind == LAUNCH_IMAGE
               ? image_shape(argument->image)
               : (struct shape){argument->type, width, argument->count / (size_t)width,
                                .layout = argument->layout};
}

/* As the launch sets it. `number` is the argument's place in the description. Structs become bytes, since
 * their layout is the suite's claim and no fact of the source. */
static struct contents first_contents(const struct launch_argument *argument, size_t number) {
    const struct shape shape = shape_of(argument),
                       written = shape.layout ? (struct shape){U8, 1, .length = shape_bytes(shape)} : shape;
    if (argument->kind == LAUNCH_LOCAL)
        return (struct contents){.fill = FILL_NULL, .shape = written};
    void *values = allocate(argument->count, (size_t)type_info[shape.type].size);
    for (size_t i = 0; i < argument->count; i++) {
        const bool is_padding =
                       argument->columns < argument->stride && i % argument->stride >= argument->columns,
                   is_unset = !argument->values || (argument->unset && argument->unset[i]);
        const uint64_t poison = poison_bits(shape_type_at(shape, i), recorder.poison);
        store_bits(shape.type, values, i,
                   is_padding     ? zone_poison_bits(shape.type, number, recorder.poison)
                   : !is_unset    ? load_bits(shape.type, argument->values, i)
                   : shape.layout ? layout_value(shape.layout, layout_slot_at(shape.layout, i), poison)
                                  : poison);
    }
    void *bytes = shape_pack(shape, values);
    const struct contents contents = contents_of_bytes(written, bytes);
    free(bytes);
    free(values);
    return contents;
}

/* clgauge check sees a read outside a buffer only in an output, so this makes one that may hold anything. */
static void watch(struct argument *argument) {
    argument->out = contents_repeated(argument->in.shape, 0);
    argument->out.tolerance =
        (struct tolerance){TOLERANCE_ULP, power_of_two(type_info[argument->in.shape.type].precision)};
}

static void add_argument(struct case_test *test, const struct launch_argument *given, size_t number) {
    static const enum argument_kind kinds[] = {
        [LAUNCH_BUFFER] = ARGUMENT_BUFFER,   [LAUNCH_VALUE] = ARGUMENT_VALUE,
        [LAUNCH_LOCAL] = ARGUMENT_LOCAL,     [LAUNCH_IMAGE] = ARGUMENT_IMAGE,
        [LAUNCH_SAMPLER] = ARGUMENT_SAMPLER, [LAUNCH_SHARED] = ARGUMENT_ALIAS};
    struct argument *argument = case_append_argument(test, kinds[given->kind]);
    argument->sampler = given->sampler;
    argument->alias = given->shared;
    argument->alias_offset = given->offset;
    if (given->kind == LAUNCH_SAMPLER || given->kind == LAUNCH_SHARED)
        return;
    if (given->kind == LAUNCH_VALUE || given->kind == LAUNCH_LOCAL) {
        argument->in = first_contents(given, number);
        return;
    }
    struct buffer_place *place = &recorder.places[number];
    const size_t this_test = recorder.file.test_count - 1;
    argument->in = place->exists && place->test < this_test
                       ? contents_carried(&recorder.file, place->test, place->argument)
                       : first_contents(given, number);
    *place = (struct buffer_place){true, this_test, test->argument_count - 1};
    if (recorder.expected && number == recorder.expected_argument)
        argument->out =
            contents_listed(given->kind == LAUNCH_IMAGE ? argument->in.shape
                                                        : (struct shape){recorder.expected_type, 1,
                                                                         .length = recorder.expected_count},
                            recorder.expected, recorder.expected_count);
    else if (given->use == USE_OUTPUT && type_info[argument->in.shape.type].is_float &&
             getenv(RECORDER_WATCHES))
        watch(argument);
}

static void before_call(const struct kernel_call *call) {
    if (!recorder_is_running() || !call->kernel)
        return;
    const struct ocl_origin origin = ocl_kernel_origin(call->kernel);
    if (!recorder.places) {
        start_file(origin);
        recorder.places = allocate(recorder.described->argument_count, sizeof *recorder.places);
    }
    char *name = format("launch %zu", recorder.file.test_count + 1);
    struct case_test *test = case_append_test(&recorder.file, name, origin.kernel);
    free(name);
    test->launch.dimensions = call->range.dimensions ? call->range.dimensions : 1;
    test->launch.has_local_size = true;
    memcpy(test->launch.global, call->range.global, sizeof test->launch.global);
    memcpy(test->launch.local, call->range.local, sizeof test->launch.local);
    memcpy(test->launch.offset, call->range.offset, sizeof test->launch.offset);
    for (size_t i = 0; i < call->argument_count; i++) {
        const struct launch_argument *given = &call->arguments[i];
        if (given->kind == LAUNCH_SHARED && call != recorder.described)
            add_argument(test, &recorder.described->arguments[given->shared], given->shared);
        else
            add_argument(test, given, i);
    }
    recorder.expected = NULL;
    save(&recorder.writer);
}

static void save_as_wrong(void) {
    struct case_writer writer = {recorder.writer.directory, .stem = RECORDED_WRONG};
    save(&writer);
    case_writer_clear(&writer);
}

static void save_wrong_element(size_t argument, size_t index, struct accepted_range range) {
    if (!recorder_is_running() || !recorder.places || !recorder.places[argument].exists)
        return;
    case_expect_element(&recorder.file, recorder.places[argument].test, recorder.places[argument].argument,
                        index, range);
    save_as_wrong();
}

void recorder_wrong_element(size_t argument, size_t index, struct accepted_range range) {
    save_wrong_element(argument, index, range);
    recorder_stop();
}

void recorder_wrong_text(const char *want) {
    if (recorder_is_running() && recorder.file.test_count) {
        recorder.file.tests[recorder.file.test_count - 1].printed = duplicate(want);
        save_as_wrong();
    }
    recorder_stop();
}

void recorder_expect(size_t argument, enum type type, const void *values, size_t count) {
    recorder.expected_argument = argument;
    recorder.expected_type = type;
    recorder.expected_count = count;
    recorder.expected = values;
}

__attribute__((constructor)) static void start_recorder(void) {
    static const struct launch_observer observer = {before_run, before_call, save_wrong_element};
    recorder.writer = (struct case_writer){getenv(RECORDER_DIRECTORY), .stem = RECORDED_LATEST};
    if (!recorder_is_running())
        return;
    launch_observer = &observer;
    ocl_before_compile = before_compile;
}
