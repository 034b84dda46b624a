/* Judges a block of inputs: the oracle runs once, then any number of outputs are held against it.
 * A block fits the processor's cache, and its bounds never depend on threads or chunk sizes. */
#pragma once

#include "harness/sweep/tally.h"

enum { BLOCK = 3072 }; /* inputs: a multiple of every width times the work-group size */

/* Eight bytes of what fills an output before each launch: POISON_HUGE, since NaN may be the answer. */
uint64_t poison_word(enum type type);

/* One thread's room for one operation. */
struct input_block;

struct input_block *block_new(const struct operation *operation);
void block_free(struct input_block *block);

/* Takes `count` inputs, the first of which has `position` in the sweep. Each operand has an array of BLOCK
 * values, which must last. Without `operands`, the bits of the only one are the position. */
void block_load(struct input_block *block, const void *const *operands, uint64_t position, size_t count);
/* Each result has an array of BLOCK values. `rules` must last as long as the block. */
void block_judge(struct input_block *block, const struct rules *rules, const void *const *results,
                 struct error_tally *tally);
/* For each of BLOCK inputs, after block_judge: the error, or its share where the limit varies; below 0 if
 * none. */
const float *block_badness(const struct input_block *block, const struct rules *rules);
/* Of the defined results. A cell's digest is the sum of its blocks'. */
uint64_t block_digest(struct input_block *block, const void *const *results);
