#include "reports/html/pool.h"

#include <string.h>
#include <xxhash.h>

#include "harness/base/memory.h"

static void double_slots(struct pool *pool) {
    size_t count = larger(2 * pool->slot_count, 256);
    struct pool_slot *slots = allocate(count, sizeof *slots);
    for (size_t i = 0; i < pool->slot_count; i++) {
        if (!pool->slots[i].number)
            continue;
        size_t place = pool->slots[i].hash & (count - 1);
        while (slots[place].number)
            place = (place + 1) & (count - 1);
        slots[place] = pool->slots[i];
    }
    free(pool->slots);
    pool->slots = slots;
    pool->slot_count = count;
}

size_t pool_add_bytes(struct pool *pool, const char *bytes, size_t length) {
    if (2 * pool->count >= pool->slot_count)
        double_slots(pool);
    uint32_t hash = (uint32_t)XXH3_64bits(bytes, length);
    size_t mask = pool->slot_count - 1, place = hash & mask;
    for (; pool->slots[place].number; place = (place + 1) & mask) {
        size_t number = pool->slots[place].number - 1;
        const char *known = pool->slots[place].hash == hash ? pool_string(pool, number) : NULL;
        if (known && strncmp(known, bytes, length) == 0 && !known[length])
            return number;
    }
    APPEND(pool->starts, pool->count, pool->bytes.length);
    text_add_bytes(&pool->bytes, bytes, length);
    text_add_bytes(&pool->bytes, "", 1);
    pool->slots[place] = (struct pool_slot){hash, (uint32_t)pool->count};
    return pool->count - 1;
}

size_t pool_add(struct pool *pool, const char *string) {
    return pool_add_bytes(pool, string, strlen(string));
}

void pool_free(struct pool *pool) {
    free(pool->bytes.data);
    free(pool->starts);
    free(pool->slots);
    *pool = (struct pool){0};
}
