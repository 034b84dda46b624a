/* The inputs of a search for the worst case. They come in rounds, and in strips that each lie in one region.
 * The worst inputs of a round are the leads, about which most strips of the next one lie. So an input depends
 * on the test, the seed, the count, its position and the results of earlier rounds, and never on time or
 * threads. */
#pragma once

#include "harness/inputs/sample.h"

enum { STRIP = 4 * GROUP };

struct search;

/* Rounds are multiples of `unit` inputs, itself a multiple of STRIP. With `only`, every input is that one.
 * The sampler's operation and special values must last. */
struct search *search_new(const struct sampler *sampler, uint64_t count, uint64_t unit,
                          const struct input *only);
void search_free(struct search *search);

/* Chooses the leads from what was noted, and returns the position at which the next round ends. */
uint64_t search_next_round(struct search *search);
/* The strip that starts at `position`, into an array for each operand. */
void search_fill(const struct search *search, uint64_t position, void *const *operands);
/* For any position of this round or an earlier one. */
void search_input(const struct search *search, uint64_t position, struct input *input);
/* How bad the results of the strip at `position` are. Threads may call it at once, in any order. */
void search_note(struct search *search, uint64_t position, const float *badness);
