/* The shrinker. It takes a failing case and a test for "still fails the same way", and knows nothing else of
 * either: the case is its caller's, who holds the smallest so far and one candidate. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* One way to make a case smaller. */
struct shrink_pass {
    /* At how many places of the smallest case it may apply. */
    size_t (*places)(void *context, const struct shrink_pass *pass);
    /* Makes the candidate by changing `count` places from `first` on. Returns a hash of it, or 0 if it is no
     * smaller or not valid. */
    uint64_t (*make)(void *context, const struct shrink_pass *pass, size_t first, size_t count);
    const void *detail; /* for those two */
    bool in_chunks;     /* many places at once are worth a try: all, then halves, and so on */
};

struct shrinking {
    const struct shrink_pass *passes;
    size_t pass_count;
    /* Tries the candidate. If it still fails the same way, it becomes the smallest, and this returns true. */
    bool (*keep_if_failing)(void *context);
    void *context;
    double seconds; /* time that an overloaded host gives to others does not count */
};

/* Goes through the passes until none helps. False if the time ran out first, or on an interrupt. */
bool shrink(const struct shrinking *shrinking);
