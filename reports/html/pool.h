/* Numbers strings in the order that they first come, so that each can be stored once. */
#pragma once

#include <stdint.h>

#include "harness/base/text.h"

/* Starts as {0}. */
struct pool {
    struct text bytes; /* the strings, each with its NUL */
    size_t *starts, count;
    struct pool_slot {
        uint32_t hash, number; /* the string's number plus 1; 0 if the slot is free */
    } * slots;
    size_t slot_count; /* a power of two */
};

/* The number of these bytes, which hold no NUL. */
size_t pool_add_bytes(struct pool *pool, const char *bytes, size_t length);
size_t pool_add(struct pool *pool, const char *string);
void pool_free(struct pool *pool);

static inline const char *pool_string(const struct pool *pool, size_t number) {
    return pool->bytes.data + pool->starts[number];
}
