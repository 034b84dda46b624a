#include "harness/check/rig.h"

#include <string.h>

#include "harness/base/memory.h"

static bool has_memory(const struct slot *slot) {
    return slot->argument->kind == ARGUMENT_BUFFER && slot->argument->in.fill != FILL_NULL;
}

bool slot_starts_poisoned(const struct slot *slot) {
    return has_memory(slot) && slot->argument->in.fill == FILL_ABSENT;
}

/* Vectors of 3 as the device has them, with a zero in each fourth lane. */
static void *padded(struct shape shape, const void *values) {
    const size_t size = (size_t)type_info[shape.type].size, stride = shape_stride(shape) * size;
    char *bytes = allocate(shape.length, stride);
    for (size_t i = 0; i < shape.length; i++)
        memcpy(bytes + i * stride, (const char *)values + i * shape.width * size, shape.width * size);
    return bytes;
}

/* Transfers go through the parent, as the poison does: no driver then has two copies to keep in step. */
static struct ocl_buffer *whole_buffer(const struct guarded *guarded) {
    return guarded->parent ? guarded->parent : guarded->buffer;
}

static void upload(struct slot *slot) {
    void *copy = slot->in.width == 3 ? padded(slot->in, slot->input.values) : NULL;
    ocl_write(whole_buffer(&slot->guarded), slot->guarded.zone, slot->guarded.size,
              copy ? copy : slot->input.values);
    free(copy);
}

static struct array download(struct slot *slot) {
    const size_t size = (size_t)type_info[slot->out.type].size;
    char *bytes = allocate(slot->guarded.size, 1);
    ocl_read(whole_buffer(&slot->guarded), slot->guarded.zone, slot->guarded.size, bytes);
    for (size_t i = 1; slot->out.width == 3 && i < slot->out.length; i++)
        memmove(bytes + 3 * i * size, bytes + 4 * i * size, 3 * size);
    return (struct array){slot->out.type, shape_values(slot->out), bytes};
}

/* `*value` is what the argument points to, for the caller to free after the launch. */
static struct ocl_argument prepare(struct rig *rig, size_t index, struct poisoning poisoning, void **value) {
    struct slot *slot = &rig->slots[index];
    if (slot->argument->kind == ARGUMENT_VALUE) {
        *value = padded(slot->in, slot->input.values);
        return (struct ocl_argument){.value = *value, .size = shape_bytes(slot->in)};
    }
    /* piglit gives local memory as a NULL buffer, and allots a pointer's size whatever its length. That size
     * with no value is also a null pointer, so it serves a parameter whose address space is not known. */
    if (!has_memory(slot))
        return ARG_LOCAL(larger(slot->is_local ? shape_bytes(slot->in) : 0, sizeof(void *)));
    if (!slot->guarded.buffer)
        slot->guarded = guarded_new(rig->task, slot->in.type, shape_slots(slot->in));
    slot->guarded.salt = (uint8_t)(1 + index % UINT8_MAX);
    guarded_poison_zones(&slot->guarded, poisoning.other_zones == index ? poisoning.other : poisoning.zones);
    if (slot_starts_poisoned(slot))
        guarded_poison_contents(&slot->guarded,
                                poisoning.other_contents == index ? poisoning.other : poisoning.contents);
    else
        upload(slot);
    return ARG_BUFFER(slot->guarded.buffer);
}

static void collect(struct rig *rig, size_t index, struct trial *trial) {
    struct slot *slot = &rig->slots[index];
    if (!has_memory(slot) || task_failed(rig->task))
        return;
    if (trial->overrun == NO_ARGUMENT && guarded_overrun(&slot->guarded, &trial->overrun_at))
        trial->overrun = index;
    if (slot->argument->out.fill == FILL_ABSENT && !slot->argument->carried)
        return;
    struct array result = trial->results[index] = download(slot);
    trial->digest = digest_values(result.type, result.values, result.count, trial->digest);
}

struct trial rig_launch(struct rig *rig, struct poisoning poisoning) {
    const struct launch *launch = &rig->test->launch;
    const size_t count = rig->test->argument_count;
    struct trial trial = {
        .results = allocate(count, sizeof *trial.results), .count = count, .overrun = NO_ARGUMENT};
    struct ocl_argument *arguments = allocate(count, sizeof *arguments);
    void **values = allocate(count, sizeof(void *));
    for (size_t i = 0; i < count; i++)
        arguments[i] = prepare(rig, i, poisoning, &values[i]);
    struct ocl_range range = {.dimensions = launch->dimensions};
    memcpy(range.global, launch->global, sizeof range.global);
    memcpy(range.local, launch->local, sizeof range.local);
    memcpy(range.offset, launch->offset, sizeof range.offset);
    trial.kernel_ns = ocl_launch(rig->kernel, range, arguments, count);
    for (size_t i = 0; i < count; i++) {
        collect(rig, i, &trial);
        free(values[i]);
    }
    free(values);
    free(arguments);
    return trial;
}

void trial_free(struct trial *trial) {
    for (size_t i = 0; i < trial->count; i++)
        free(trial->results[i].values);
    free(trial->results);
    *trial = (struct trial){.overrun = NO_ARGUMENT};
}

void rig_free(struct rig *rig) {
    for (size_t i = 0; rig->slots && i < rig->test->argument_count; i++) {
        guarded_free(&rig->slots[i].guarded);
        free(rig->slots[i].input.values);
    }
    ocl_kernel_free(rig->kernel);
    free(rig->slots);
    *rig = (struct rig){0};
}
