#include "harness/launch/argument.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"

enum { LEAST_ZONE = 16 << 10, MOST_ZONE = 1 << 20 }; /* bytes; between them a zone is as big as its buffer */

/* A vector of 3 takes the room of 4. */
static size_t lanes_of(int width) {
    return width == 3 ? 4 : larger((size_t)width, 1);
}

size_t argument_length(const struct launch_argument *argument) {
    return argument->count / larger((size_t)argument->width, 1);
}

static size_t device_bytes(const struct launch_argument *argument) {
    return argument_length(argument) * lanes_of(argument->width) * (size_t)type_info[argument->type].size;
}

static bool has_padding(const struct launch_argument *argument) {
    return argument->columns < argument->stride;
}

static bool is_padding(const struct launch_argument *argument, size_t index) {
    return has_padding(argument) && index % argument->stride >= argument->columns;
}

bool argument_is_guarded(const struct bound_argument *bound) {
    return bound->zone || has_padding(bound->argument);
}

bool argument_has_unset_values(const struct launch_argument *argument) {
    return argument->kind == LAUNCH_BUFFER && (!argument->values || argument->unset);
}

bool argument_starts_unset(const struct launch_argument *argument, size_t index) {
    return (!argument->values || (argument->unset && argument->unset[index])) && !is_padding(argument, index);
}

/* The bytes as the device has them, for the caller to free. A fourth lane of padding is zero. */
static void *laid_out(const struct bound_argument *bound, enum poison contents) {
    const struct launch_argument *argument = bound->argument;
    const uint64_t unset = poison_bits(argument->type, contents);
    void *bytes = allocate(device_bytes(argument), 1);
    for (size_t i = 0; i < argument->count; i++)
        store_bits(argument->type, bytes, argument->width == 3 ? i + i / 3 : i,
                   is_padding(argument, i)              ? bound->zone_bits
                   : argument_starts_unset(argument, i) ? unset
                                                        : load_bits(argument->type, argument->values, i));
    return bytes;
}

static void prepare_value(struct bound_argument *bound, struct poisoning poisoning) {
    free(bound->copy);
    bound->copy = laid_out(bound, poisoning.contents);
    bound->given = (struct ocl_argument){.value = bound->copy, .size = device_bytes(bound->argument)};
}

static void prepare_local(struct bound_argument *bound, struct poisoning poisoning) {
    (void)poisoning;
    bound->given = ARG_LOCAL(device_bytes(bound->argument));
}

/* On a small device the zones give way to the buffer. */
static size_t zone_for(const struct device *device, size_t size) {
    const size_t alignment = larger(device->buffer_alignment, 128),
                 wanted = larger(LEAST_ZONE, smaller(size, smaller(MOST_ZONE, device->global_memory / 256))),
                 room = device->max_allocation > size ? (device->max_allocation - size) / 2 : 0;
    return smaller((wanted + alignment - 1) / alignment, room / alignment) * alignment;
}

static void create_buffer(struct bound_argument *bound) {
    const size_t size = device_bytes(bound->argument);
    bound->zone = bound->task->settings.no_guards ? 0 : zone_for(&bound->task->device, size);
    bound->whole = ocl_buffer_new(bound->task->ocl, size + 2 * bound->zone);
    bound->given = ARG_BUFFER(bound->zone ? ocl_buffer_view(bound->whole, bound->zone, size) : bound->whole);
}

static void fill(const struct bound_argument *bound, size_t offset, size_t size, uint64_t bits) {
    uint64_t pattern = 0;
    store_bits(bound->argument->type, &pattern, 0, bits);
    ocl_fill(bound->whole, offset, size, &pattern, (size_t)type_info[bound->argument->type].size);
}

/* All transfers go through the whole buffer: no driver then has two copies to keep in step. */
static void prepare_buffer(struct bound_argument *bound, struct poisoning poisoning) {
    const struct launch_argument *argument = bound->argument;
    const size_t size = device_bytes(argument);
    const bool is_new = !bound->whole;
    if (is_new)
        create_buffer(bound);
    bound->zone_bits = zone_poison_bits(argument->type, bound->index, poisoning.zones);
    fill(bound, 0, bound->zone, bound->zone_bits);
    fill(bound, bound->zone + size, bound->zone, bound->zone_bits);
    if (has_padding(argument) || (argument->values && (argument->width == 3 || argument->unset))) {
        void *bytes = laid_out(bound, poisoning.contents);
        ocl_write(bound->whole, bound->zone, size, bytes);
        free(bytes);
    } else if (!argument->values) {
        fill(bound, bound->zone, size, poison_bits(argument->type, poisoning.contents));
    } else if (is_new || argument->use != USE_READ_ONLY) {
        ocl_write(bound->whole, bound->zone, size, argument->values);
    }
}

/* `bits` are what a run left at a guarded place. */
static void check_place(const struct bound_argument *bound, int64_t index, uint64_t bits,
                        struct launch_fault *fault) {
    const struct launch_argument *argument = bound->argument;
    if (bits == bound->zone_bits || fault->words || task_failed(bound->task))
        return;
    const int64_t lanes = (int64_t)lanes_of(argument->width);
    char *where = index >= 0 && (size_t)index < argument->count
                      ? duplicate("is padding between rows")
                      : format("has %zu", argument_length(argument));
    *fault = (struct launch_fault){
        format("out-of-bounds write: the kernel writes element %" PRId64 " of %s, which %s",
               (index < 0 ? index - lanes + 1 : index) / lanes, argument->name, where),
        CAUSE_OUT_OF_BOUNDS_WRITE, bound->index, index, bits};
    free(where);
}

/* Names the changed element that is nearest to the buffer. */
static void check_zones(const struct bound_argument *bound, struct launch_fault *fault) {
    const enum type type = bound->argument->type;
    const size_t size = (size_t)type_info[type].size, count = bound->zone / size,
                 bytes = device_bytes(bound->argument);
    char *before = allocate(2, bound->zone), *after = before + bound->zone;
    ocl_read(bound->whole, 0, bound->zone, before);
    ocl_read(bound->whole, bound->zone + bytes, bound->zone, after);
    const bool intact = load_bits(type, before, 0) == bound->zone_bits &&
                        memcmp(before, before + size, 2 * bound->zone - size) == 0;
    for (size_t i = 0; !intact && i < count && !fault->words; i++) {
        check_place(bound, (int64_t)(bytes / size + i), load_bits(type, after, i), fault);
        check_place(bound, -1 - (int64_t)i, load_bits(type, before, count - 1 - i), fault);
    }
    free(before);
}

static struct array collect_buffer(const struct bound_argument *bound, struct launch_fault *fault) {
    const struct launch_argument *argument = bound->argument;
    if (bound->zone)
        check_zones(bound, fault);
    if (argument->use != USE_SCRATCH && argument->use != USE_OUTPUT)
        return (struct array){0};
    const enum type type = argument->result_width ? argument->result_type : argument->type;
    const int width = argument->result_width ? argument->result_width : argument->width;
    const size_t bytes = device_bytes(argument), size = (size_t)type_info[type].size,
                 count = width == 3 ? bytes / size / 4 * 3 : bytes / size;
    char *values = allocate(bytes, 1);
    ocl_read(bound->whole, bound->zone, bytes, values);
    for (size_t i = 1; width == 3 && i < count / 3; i++)
        memmove(values + 3 * i * size, values + 4 * i * size, 3 * size);
    for (size_t i = 0; has_padding(argument) && i < count; i++) {
        if (!is_padding(argument, i))
            continue;
        check_place(bound, (int64_t)i, load_bits(type, values, i), fault);
        store_bits(type, values, i, 0);
    }
    return (struct array){type, count, values};
}

static const struct {
    void (*prepare)(struct bound_argument *bound, struct poisoning poisoning);
    struct array (*collect)(const struct bound_argument *bound, struct launch_fault *fault); /* or NULL */
} kinds[] = {
    [LAUNCH_BUFFER] = {prepare_buffer, collect_buffer},
    [LAUNCH_VALUE] = {prepare_value, NULL},
    [LAUNCH_LOCAL] = {prepare_local, NULL},
};

void argument_prepare(struct bound_argument *bound, struct poisoning poisoning) {
    kinds[bound->argument->kind].prepare(bound, poisoning);
}

struct array argument_collect(struct bound_argument *bound, struct launch_fault *fault) {
    const enum launch_kind kind = bound->argument->kind;
    return kinds[kind].collect ? kinds[kind].collect(bound, fault) : (struct array){0};
}

void argument_release(struct bound_argument *bound) {
    if (bound->zone)
        ocl_buffer_free(bound->given.buffer);
    ocl_buffer_free(bound->whole);
    free(bound->copy);
}
