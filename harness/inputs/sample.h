/* An operation's inputs. Input i depends on the test, the seed and i alone.
 *
 * Inputs come in groups of GROUP, which every vector width divides. Special values fill every other group
 * until they are used up, and the second group opens with the test's hard inputs. In a quarter of the random
 * groups all lanes are of one class and binade; in the others each lane is drawn on its own, so that tiny
 * stands beside huge beside NaN. */
#pragma once

#include "harness/inputs/special.h"

enum { GROUP = 48 };

struct sampler {
    const struct operation *operation;
    uint64_t seed;
    struct specials specials[MAX_OPERANDS];
    uint64_t crossed[MAX_OPERANDS]; /* how many of each operand's are crossed with the others' */
    uint64_t special_count;
};

struct sampler sampler_new(const struct operation *operation, uint64_t seed);
void sampler_free(struct sampler *sampler);
void sample(const struct sampler *sampler, uint64_t index, struct input *input);
/* Moves operands to where the function is defined. */
void confine(const struct operation *operation, struct input *input);

/* The bits of all operands together. Up to 32, every input can be tried: */
int operand_bits(const struct operation *operation);
void enumerate(const struct operation *operation, uint64_t index, struct input *input);
