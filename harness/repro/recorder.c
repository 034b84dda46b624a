#include "harness/repro/recorder.h"

#include <math.h>
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/opencl/observer.h"

static struct {
    const char *directory; /* NULL if it is off or stopped */
    json_t *episode, *expectation, *sought;
    const struct ocl_buffer **buffers; /* by their number in the episode */
    size_t buffer_count;
    bool ended; /* the next launch begins a new episode */
} recorder;

bool recorder_is_running(void) {
    return recorder.directory != NULL;
}

void recorder_stop(void) {
    recorder.directory = NULL;
}

/* A file that cannot be written is missed by the parent, which says so. */
static void save(const char *name, const void *bytes, size_t size) {
    struct error error;
    char *path = format("%s/%s", recorder.directory, name);
    if (!write_file(path, bytes, size, &error))
        remove(path);
    free(path);
}

static void save_episode(void) {
    if (recorder.expectation)
        json_object_set(recorder.episode, "expected", recorder.expectation);
    char *text = json_line(recorder.episode);
    save(RECORDER_EPISODE, text, strlen(text));
    free(text);
}

static void begin_episode(const char *source, const char *options) {
    json_decref(recorder.episode);
    recorder.episode = json_pack("{s[] s[]}", "buffers", "launches");
    set_string(recorder.episode, "source", source);
    set_string(recorder.episode, "options", options);
    free(recorder.buffers);
    recorder.buffers = NULL;
    recorder.buffer_count = 0;
}

static void before_build(const char *source, const char *options) {
    if (!recorder.directory)
        return;
    begin_episode(source, options);
    save_episode();
    recorder.ended = true;
}

static void build_rejected(void) {
    if (!recorder.directory)
        return;
    set_bool(recorder.episode, "rejected", true);
    save_episode();
    recorder_stop();
}

static void before_kernel(const char *name) {
    if (!recorder.directory)
        return;
    set_string(recorder.episode, "kernel", name);
    save_episode();
}

static void before_write(void) {
    recorder.ended = true;
}

static void *contents_of(struct ocl_buffer *buffer) {
    void *bytes = allocate(ocl_buffer_size(buffer), 1);
    ocl_read(buffer, 0, ocl_buffer_size(buffer), bytes);
    return bytes;
}

/* Past the end if the episode has not used it. */
static size_t number_of(const struct ocl_buffer *buffer) {
    size_t number = 0;
    while (number < recorder.buffer_count && recorder.buffers[number] != buffer)
        number++;
    return number;
}

static void add_buffer(struct ocl_buffer *buffer) {
    char *name = format("buffer%zu.bin", recorder.buffer_count);
    void *bytes = contents_of(buffer);
    save(name, bytes, ocl_buffer_size(buffer));
    json_array_append_new(json_object_get(recorder.episode, "buffers"),
                          json_pack("{ss sI}", "file", name, "size", (json_int_t)ocl_buffer_size(buffer)));
    APPEND(recorder.buffers, recorder.buffer_count, buffer);
    free(bytes);
    free(name);
}

static json_t *argument_json(const struct ocl_argument *argument) {
    json_t *json = json_pack("{sI}", "size", (json_int_t)argument->size);
    if (argument->buffer) {
        if (number_of(argument->buffer) == recorder.buffer_count)
            add_buffer(argument->buffer);
        set_integer(json, "buffer", (int64_t)number_of(argument->buffer));
    } else if (argument->value) {
        json_t *bytes = json_array();
        for (size_t i = 0; i < argument->size; i++)
            json_array_append_new(bytes, json_integer(((const uint8_t *)argument->value)[i]));
        json_object_set_new(json, "bytes", bytes);
    }
    return json;
}

static json_t *sizes_json(const size_t *sizes) {
    return json_pack("[III]", (json_int_t)sizes[0], (json_int_t)sizes[1], (json_int_t)sizes[2]);
}

static void before_launch(const struct ocl_launching *launch) {
    if (!recorder.directory)
        return;
    if (recorder.ended || strcmp(get_string(recorder.episode, "source"), launch->source) != 0)
        begin_episode(launch->source, launch->options);
    recorder.ended = false;
    json_t *arguments = json_array();
    for (size_t i = 0; i < launch->argument_count; i++)
        json_array_append_new(arguments, argument_json(&launch->arguments[i]));
    const struct ocl_range *range = &launch->range;
    json_array_append_new(json_object_get(recorder.episode, "launches"),
                          json_pack("{ss si so so so so}", "kernel", launch->kernel, "dimensions",
                                    (int)larger(range->dimensions, 1), "global", sizes_json(range->global),
                                    "local", sizes_json(range->local), "offset", sizes_json(range->offset),
                                    "arguments", arguments));
    save_episode();
}

static void expect(struct recorded_buffer where, enum type type) {
    json_decref(recorder.expectation);
    recorder.expectation =
        json_pack("{ss sI}", "type", type_info[type].name, where.buffer ? "buffer" : "argument",
                  (json_int_t)(where.buffer ? number_of(where.buffer) : where.argument));
}

void recorder_wrong_value(struct recorded_buffer where, size_t index, struct accepted_range range) {
    if (!recorder.directory)
        return;
    const char *const keys[] = {"got", "want", "low", "high"};
    const real values[] = {range.got, range.want, range.low, range.high};
    expect(where, range.type);
    set_integer(recorder.expectation, "index", (int64_t)index);
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        set_owned_string(recorder.expectation, keys[i], value_text(range.type, values[i]));
    save_episode();
    recorder_stop();
}

void recorder_expect(size_t argument, enum type type, const void *values, size_t count) {
    if (!recorder.directory)
        return;
    expect((struct recorded_buffer){.argument = argument}, type);
    set_string(recorder.expectation, "file", "expected.bin");
    save("expected.bin", values, count * (size_t)type_info[type].size);
}

/* A value that is sought, and the plane in which to look for it. */
struct clue {
    enum type type;
    uint64_t bits;
    const char *plane;
};

static struct clue clue_of(const json_t *json, const char *plane) {
    struct clue clue = {.bits = strtoull(get_string(json, "bits"), NULL, 16), .plane = plane};
    type_named(get_string(json, "type"), &clue.type);
    return clue;
}

static bool fits(const struct clue *clue, size_t index, size_t plane_size) {
    if (index >= plane_size / (size_t)type_info[clue->type].size)
        return false;
    const uint64_t bits = load_bits(clue->type, clue->plane, index);
    return bits == clue->bits ||
           (isnan(value_of(clue->type, clue->bits)) && isnan(value_of(clue->type, bits)));
}

/* A sweep's kernel takes its operands' planes, its results' planes, and two values. */
static void after_launch(const struct ocl_launching *launch) {
    if (!recorder.directory || !recorder.sought || launch->argument_count != 4 ||
        launch->arguments[0].buffer == launch->arguments[1].buffer)
        return;
    const json_t *operands = json_object_get(recorder.sought, "operands");
    const size_t count = json_array_size(operands),
                 plane = ocl_buffer_size(launch->arguments[0].buffer) / count;
    const size_t offset = plane * (size_t)get_integer(recorder.sought, "result");
    char *in = contents_of(launch->arguments[0].buffer), *out = contents_of(launch->arguments[1].buffer);
    struct clue *clues = allocate(count + 1, sizeof *clues);
    clues[0] = clue_of(json_object_get(recorder.sought, "got"), out + offset);
    for (size_t k = 0; k < count; k++)
        clues[k + 1] = clue_of(json_array_get(operands, k), in + k * plane);
    for (size_t i = 0; i < plane && recorder.directory; i++) {
        size_t fitting = 0;
        while (fitting <= count && fits(&clues[fitting], i, plane))
            fitting++;
        if (fitting <= count)
            continue;
        set_integer(recorder.episode, "index", (int64_t)(offset / (size_t)type_info[clues[0].type].size + i));
        save_episode();
        recorder_stop();
    }
    free(clues);
    free(in);
    free(out);
}

__attribute__((constructor)) static void start_recorder(void) {
    static const struct ocl_observer observer = {before_build, build_rejected, before_kernel,
                                                 before_write, before_launch,  after_launch};
    recorder.directory = getenv(RECORDER_VARIABLE);
    if (!recorder.directory)
        return;
    char *path = format("%s/" RECORDER_SOUGHT, recorder.directory);
    recorder.sought = json_load_file(path, 0, NULL);
    free(path);
    ocl_observer = &observer;
}
