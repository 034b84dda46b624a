/* What is known of a cell's errors so far. Tallies add up to the same in any order. */
#pragma once

#include "harness/judge/judge.h"

enum {
    /* Errors of 0, up to 0.5, up to 1, 2, 4 ... 2^24 ulps, and the rest. */
    HISTOGRAM_BUCKETS = 28,
    /* One for each binade from 2^-160 to 2^159, one for 32 binades beyond, and a last for no binade. */
    BINADE_SLOTS = 320 + 2 * 29 + 1,
};

/* The input that is worst in some respect; the earliest of equals. */
struct worst_input {
    float badness; /* below 0 if there is none */
    uint64_t position;
    uint64_t got[MAX_RESULTS];
};

/* The failing inputs of one kind and class. */
struct failure_tally {
    uint64_t count;
    struct worst_input worst; /* set if there is one */
};

struct error_tally {
    uint64_t judged, failures, faults[FAILURE_KIND_COUNT], waived;
    uint64_t histogram[HISTOGRAM_BUCKETS];
    /* The worst error by the first operand's size, or below 0 if none. Negative operands have the second
     * half. */
    float binades[2 * BINADE_SLOTS];
    struct worst_input by_ulps, by_share, failing;
    struct failure_tally symptoms[FAILURE_UNWRITTEN + 1][CLASS_COUNT];
};

void tally_clear(struct error_tally *tally);
void tally_add(struct error_tally *sum, const struct error_tally *part);
bool is_worse_than(const struct worst_input *kept, float badness, uint64_t position);

/* The largest error in a bucket. */
float bucket_edge(int bucket);
/* Its place in `binades`. */
int binade_slot(real operand);
/* The lowest binade of a slot of the first half. */
int slot_binade(int slot);
