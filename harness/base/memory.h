/* Allocation that cannot fail: out of memory ends the process with a message and status 2. */
#pragma once

#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* Zeroed room for `count` items. */
void *allocate(size_t count, size_t size) __attribute__((returns_nonnull));
/* Room that is not zeroed, aligned to a page. */
void *allocate_aligned(size_t bytes) __attribute__((returns_nonnull));
void *reallocate(void *items, size_t count, size_t size) __attribute__((returns_nonnull));
char *duplicate(const char *string) __attribute__((returns_nonnull));

/* Room for one more item in an array of `count` that only this function has sized. */
void *grow(void *items, size_t count, size_t size) __attribute__((returns_nonnull));

/* Appends a value to a (pointer, count) pair that started as (NULL, 0). */
#define APPEND(items, count, ...)                                                                            \
    ((items) = grow((items), (count), sizeof(__typeof__(*(items)))), (items)[(count)] = (__VA_ARGS__),       \
     (void)(count)++)

static inline size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static inline size_t larger(size_t a, size_t b) {
    return a > b ? a : b;
}
