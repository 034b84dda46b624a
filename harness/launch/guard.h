/* Buffers between poisoned guard zones, which show a kernel's reads and writes outside them.
 *
 * Run the kernel once with each poison. A changed zone is a write outside the buffer. Outputs that differ
 * between the poisons, and not between repeats, rest on a read outside: change the poison of one buffer at
 * a time to name it. An output element that holds its poison both times was never written. */
#pragma once

#include "harness/launch/poison.h"
#include "harness/process/task.h"

struct guarded {
    struct ocl_buffer *buffer; /* the kernel's argument */
    struct ocl_buffer *parent; /* NULL under --no-guards, and if the device has no room for zones */
    enum type type;
    size_t size, zone; /* bytes; of each zone */
    enum poison poison;
    /* If not 0, the zones get a poison of their own, so that it shows when copied into another buffer's. Its
     * NaN is a signalling one, which changes even under += 1. */
    uint8_t salt;
};

/* `count` is at least 1. The contents and the zones are not yet set. */
struct guarded guarded_new(struct task *task, enum type type, size_t count);
void guarded_free(struct guarded *guarded);
void guarded_poison_zones(struct guarded *guarded, enum poison poison);
void guarded_poison_contents(struct guarded *guarded, enum poison poison);
/* Whether a zone has changed; if so, `element` is the nearest such index: negative, or past the end. */
bool guarded_overrun(struct guarded *guarded, int64_t *element);
