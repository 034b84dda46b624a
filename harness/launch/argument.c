#include "harness/launch/argument.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"

enum { LEAST_ZONE = 16 << 10, MOST_ZONE = 1 << 20 }; /* bytes; between them a zone is as big as its buffer */

struct launch_argument image_argument(const char *name, struct image image, const void *values) {
    return (struct launch_argument){.kind = LAUNCH_IMAGE,
                                    .use = values ? USE_INPUT : USE_OUTPUT,
                                    .name = name,
                                    .type = image.format.type->type,
                                    .count = image_pixels(&image) * (size_t)image.format.order->values,
                                    .width = image.format.order->values,
                                    .values = values,
                                    .image = image};
}

size_t argument_length(const struct launch_argument *argument) {
    return argument->count / larger((size_t)argument->width, 1);
}

/* NULL for plain scalars and vectors. */
static const struct layout *layout_of(const struct bound_argument *bound) {
    return bound->pixel.slots ? &bound->pixel : bound->argument->layout;
}

static size_t element_bytes(const struct bound_argument *bound) {
    const struct launch_argument *argument = bound->argument;
    return layout_of(bound) ? layout_of(bound)->size
                            : vector_room(argument->width) * (size_t)type_info[argument->type].size;
}

static size_t device_bytes(const struct bound_argument *bound) {
    return argument_length(bound->argument) * element_bytes(bound);
}

/* Around structs that of a floating field, whose poison spreads best. */
static enum type zone_type(const struct launch_argument *argument) {
    const struct layout *layout = argument->layout;
    if (!layout)
        return argument->type;
    enum type type = layout->slots[0].type;
    for (size_t s = 1; s < layout->slot_count && !type_info[type].is_float; s++)
        type = layout->slots[s].type;
    return layout->size % (size_t)type_info[type].size ? U8 : type;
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
    return (argument->kind == LAUNCH_BUFFER || argument->kind == LAUNCH_IMAGE) &&
           (!argument->values || argument->unset);
}

bool argument_starts_unset(const struct launch_argument *argument, size_t index) {
    return (!argument->values || (argument->unset && argument->unset[index])) && !is_padding(argument, index);
}

uint64_t argument_poison(const struct bound_argument *bound, size_t index, enum poison poison) {
    const struct layout *layout = layout_of(bound);
    if (!layout)
        return poison_bits(bound->argument->type, poison);
    const struct layout_slot *slot = layout_slot_at(layout, index);
    return layout_value(layout, slot, poison_bits(slot->type, poison));
}

/* The bytes as the device has them, for the caller to free. What lies between values is zero. */
static void *laid_out(const struct bound_argument *bound, struct poisoning poisoning) {
    const struct launch_argument *argument = bound->argument;
    const struct layout *layout = layout_of(bound);
    void *values = layout ? allocate(argument->count, (size_t)type_info[argument->type].size)
                          : allocate(device_bytes(bound), 1);
    for (size_t i = 0; i < argument->count; i++)
        store_bits(argument->type, values, argument->width == 3 && !layout ? i + i / 3 : i,
                   is_padding(argument, i)               ? bound->zone_bits
                   : !argument_starts_unset(argument, i) ? load_bits(argument->type, argument->values, i)
                   : poisoning.zeros                     ? 0
                                                         : argument_poison(bound, i, poisoning.contents));
    if (!layout)
        return values;
    void *bytes = layout_pack(layout, values, argument_length(argument));
    free(values);
    return bytes;
}

/* Takes over the device's bytes. */
static struct array unpacked(const struct layout *layout, void *bytes, size_t size) {
    const size_t length = size / layout->size;
    const struct array array = {layout->type, length * layout->slot_count,
                                layout_unpack(layout, bytes, length)};
    free(bytes);
    return array;
}

static bool is_read_back(const struct launch_argument *argument) {
    return argument->use == USE_SCRATCH || argument->use == USE_OUTPUT;
}

static void prepare_value(struct bound_argument *bound, struct poisoning poisoning) {
    free(bound->copy);
    bound->copy = laid_out(bound, poisoning);
    bound->given = (struct ocl_argument){.value = bound->copy, .size = device_bytes(bound)};
}

static void prepare_local(struct bound_argument *bound, struct poisoning poisoning) {
    (void)poisoning;
    bound->given = ARG_LOCAL(device_bytes(bound));
}

static void prepare_sampler(struct bound_argument *bound, struct poisoning poisoning) {
    (void)poisoning;
    if (!bound->sampler)
        bound->sampler = ocl_sampler_new(bound->task->ocl, bound->argument->sampler);
    bound->given = ocl_sampler_argument(bound->sampler);
}

static void prepare_image(struct bound_argument *bound, struct poisoning poisoning) {
    const struct image *image = &bound->argument->image;
    if (!bound->pixel.slots) {
        bound->pixel = pixel_layout(image->format);
        if (image->kind == IMAGE_1D_BUFFER)
            bound->whole = ocl_buffer_new(bound->task->ocl, device_bytes(bound));
        bound->given = ARG_BUFFER(ocl_image_new(bound->task->ocl, image, bound->whole));
    } else if (bound->argument->use == USE_READ_ONLY) {
        return;
    }
    void *bytes = laid_out(bound, poisoning);
    ocl_image_write(bound->given.buffer, image->size, bytes);
    free(bytes);
}

static struct array collect_image(const struct bound_argument *bound, struct launch_fault *fault) {
    (void)fault;
    if (!is_read_back(bound->argument))
        return (struct array){0};
    void *bytes = allocate(device_bytes(bound), 1);
    ocl_image_read(bound->given.buffer, bound->argument->image.size, bytes);
    return unpacked(&bound->pixel, bytes, device_bytes(bound));
}

/* On a small device the zones give way to the buffer. */
static size_t zone_for(const struct device *device, size_t size) {
    const size_t alignment = larger(device->buffer_alignment, 128),
                 wanted = larger(LEAST_ZONE, smaller(size, smaller(MOST_ZONE, device->global_memory / 256))),
                 room = device->max_allocation > size ? (device->max_allocation - size) / 2 : 0;
    return smaller((wanted + alignment - 1) / alignment, room / alignment) * alignment;
}

static void create_buffer(struct bound_argument *bound) {
    const size_t size = device_bytes(bound);
    bound->zone = bound->task->settings.no_guards ? 0 : zone_for(&bound->task->device, size);
    bound->whole = ocl_buffer_new(bound->task->ocl, size + 2 * bound->zone);
    bound->given = ARG_BUFFER(bound->zone ? ocl_buffer_view(bound->whole, bound->zone, size) : bound->whole);
}

static void fill(const struct bound_argument *bound, size_t offset, size_t size, uint64_t bits) {
    uint64_t pattern = 0;
    const enum type type = zone_type(bound->argument);
    store_bits(type, &pattern, 0, bits);
    ocl_fill(bound->whole, offset, size, &pattern, (size_t)type_info[type].size);
}

/* All transfers go through the whole buffer: no driver then has two copies to keep in step. */
static void prepare_buffer(struct bound_argument *bound, struct poisoning poisoning) {
    const struct launch_argument *argument = bound->argument;
    const size_t size = device_bytes(bound);
    const bool is_new = !bound->whole;
    if (is_new)
        create_buffer(bound);
    bound->zone_bits = zone_poison_bits(zone_type(argument), bound->index, poisoning.zones);
    fill(bound, 0, bound->zone, bound->zone_bits);
    fill(bound, bound->zone + size, bound->zone, bound->zone_bits);
    if (argument->layout || has_padding(argument) ||
        (argument->values && (argument->width == 3 || argument->unset))) {
        void *bytes = laid_out(bound, poisoning);
        ocl_write(bound->whole, bound->zone, size, bytes);
        free(bytes);
    } else if (!argument->values) {
        fill(bound, bound->zone, size, poisoning.zeros ? 0 : poison_bits(argument->type, poisoning.contents));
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
    const int64_t lanes = (int64_t)element_bytes(bound) / type_info[zone_type(argument)].size;
    char *where = has_padding(argument) && index >= 0 && (size_t)index < argument->count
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
    const enum type type = zone_type(bound->argument);
    const size_t size = (size_t)type_info[type].size, count = bound->zone / size, bytes = device_bytes(bound);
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
    if (!is_read_back(argument))
        return (struct array){0};
    const enum type type = argument->result_width ? argument->result_type : argument->type;
    const int width = argument->result_width ? argument->result_width : argument->width;
    const size_t bytes = device_bytes(bound), size = (size_t)type_info[type].size,
                 count = width == 3 ? bytes / size / 4 * 3 : bytes / size;
    char *values = allocate(bytes, 1);
    ocl_read(bound->whole, bound->zone, bytes, values);
    if (argument->result_layout)
        return unpacked(argument->result_layout, values, bytes);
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
    /* Either may be NULL. */
    void (*prepare)(struct bound_argument *bound, struct poisoning poisoning);
    struct array (*collect)(const struct bound_argument *bound, struct launch_fault *fault);
} kinds[] = {
    [LAUNCH_BUFFER] = {prepare_buffer, collect_buffer},
    [LAUNCH_VALUE] = {prepare_value, NULL},
    [LAUNCH_LOCAL] = {prepare_local, NULL},
    [LAUNCH_IMAGE] = {prepare_image, collect_image},
    [LAUNCH_SAMPLER] = {prepare_sampler, NULL},
    [LAUNCH_SHARED] = {NULL, NULL},
};

void argument_prepare(struct bound_argument *bound, struct poisoning poisoning) {
    bound->contents = poisoning.contents;
    if (kinds[bound->argument->kind].prepare)
        kinds[bound->argument->kind].prepare(bound, poisoning);
}

struct array argument_collect(struct bound_argument *bound, struct launch_fault *fault) {
    const enum launch_kind kind = bound->argument->kind;
    const struct array array = kinds[kind].collect ? kinds[kind].collect(bound, fault) : (struct array){0};
    for (size_t i = 0; bound->untouched && i < array.count; i++)
        if (bound->untouched[i] &&
            load_bits(array.type, array.values, i) == argument_poison(bound, i, bound->contents))
            store_bits(array.type, array.values, i, 0);
    return array;
}

void argument_share(struct bound_argument *bound, const struct bound_argument *owner) {
    const size_t offset = bound->argument->offset;
    if (offset)
        bound->whole = ocl_buffer_view(owner->whole, owner->zone + offset, device_bytes(owner) - offset);
    bound->given = offset ? ARG_BUFFER(bound->whole) : owner->given;
}

void argument_release(struct bound_argument *bound) {
    if (bound->zone || bound->pixel.slots)
        ocl_buffer_free(bound->given.buffer);
    ocl_buffer_free(bound->whole);
    ocl_sampler_free(bound->sampler);
    layout_free(&bound->pixel);
    free(bound->copy);
}
