#include "harness/launch/guard.h"

#include "harness/base/memory.h"

enum { LEAST_ZONE = 16 << 10, MOST_ZONE = 1 << 20 }; /* bytes; between them a zone is as big as its buffer */

/* On a small device the zones give way to the buffer. */
static size_t zone_for(const struct device *device, size_t size) {
    const size_t alignment = larger(device->buffer_alignment, 128),
                 wanted = larger(LEAST_ZONE, smaller(size, smaller(MOST_ZONE, device->global_memory / 256))),
                 room = device->max_allocation > size ? (device->max_allocation - size) / 2 : 0;
    return smaller((wanted + alignment - 1) / alignment, room / alignment) * alignment;
}

struct guarded guarded_new(struct task *task, enum type type, size_t count) {
    struct guarded guarded = {.type = type, .size = count * (size_t)type_info[type].size};
    guarded.zone = task->settings.no_guards ? 0 : zone_for(&task->device, guarded.size);
    if (guarded.zone == 0) {
        guarded.buffer = ocl_buffer_new(task->ocl, guarded.size);
        return guarded;
    }
    guarded.parent = ocl_buffer_new(task->ocl, guarded.size + 2 * guarded.zone);
    guarded.buffer = ocl_buffer_view(guarded.parent, guarded.zone, guarded.size);
    return guarded;
}

void guarded_free(struct guarded *guarded) {
    ocl_buffer_free(guarded->buffer);
    ocl_buffer_free(guarded->parent);
    *guarded = (struct guarded){0};
}

static uint64_t zone_bits(const struct guarded *guarded) {
    const struct type_info *info = &type_info[guarded->type];
    const bool signals = guarded->salt && info->is_float && guarded->poison == POISON_NAN;
    return poison_bits(guarded->type, guarded->poison) ^ guarded->salt ^
           (signals ? (uint64_t)3 << (info->precision - 3) : 0);
}

static void fill(const struct guarded *guarded, struct ocl_buffer *buffer, size_t offset, size_t size,
                 uint64_t bits) {
    uint64_t pattern = 0;
    store_bits(guarded->type, &pattern, 0, bits);
    ocl_fill(buffer, offset, size, &pattern, (size_t)type_info[guarded->type].size);
}

void guarded_poison_zones(struct guarded *guarded, enum poison poison) {
    guarded->poison = poison;
    fill(guarded, guarded->parent, 0, guarded->zone, zone_bits(guarded));
    fill(guarded, guarded->parent, guarded->zone + guarded->size, guarded->zone, zone_bits(guarded));
}

void guarded_poison_contents(struct guarded *guarded, enum poison poison) {
    fill(guarded, guarded->parent ? guarded->parent : guarded->buffer, guarded->zone, guarded->size,
         poison_bits(guarded->type, poison));
}

bool guarded_overrun(struct guarded *guarded, int64_t *element) {
    const enum type type = guarded->type;
    const size_t size = (size_t)type_info[type].size, count = guarded->zone / size;
    const uint64_t poison = zone_bits(guarded);
    char *before = allocate(2, guarded->zone), *after = before + guarded->zone;
    ocl_read(guarded->parent, 0, guarded->zone, before);
    ocl_read(guarded->parent, guarded->zone + guarded->size, guarded->zone, after);
    bool changed = false;
    for (size_t i = 0; i < count && !changed; i++) {
        bool past_end = load_bits(type, after, i) != poison;
        changed = past_end || load_bits(type, before, count - 1 - i) != poison;
        *element = past_end ? (int64_t)(guarded->size / size + i) : -1 - (int64_t)i;
    }
    free(before);
    return changed;
}
