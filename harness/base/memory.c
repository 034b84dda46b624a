#include "harness/base/memory.h"

#include <stdio.h>
#include <string.h>

static void *or_die(void *memory) {
    if (!memory) {
        fputs("clgauge: out of memory\n", stderr);
        _Exit(2);
    }
    return memory;
}

void *allocate(size_t count, size_t size) {
    return or_die(calloc(larger(count, 1), larger(size, 1)));
}

void *allocate_aligned(size_t bytes) {
    enum { PAGE = 4096 };
    return or_die(aligned_alloc(PAGE, (bytes / PAGE + 1) * PAGE));
}

void *reallocate(void *items, size_t count, size_t size) {
    return or_die(reallocarray(items, larger(count, 1), larger(size, 1)));
}

char *duplicate(const char *string) {
    return or_die(strdup(string));
}

/* The capacity is implied: the power of two at or above the count. */
void *grow(void *items, size_t count, size_t size) {
    return (count & (count - 1)) == 0 ? reallocate(items, 2 * count, size) : items;
}
