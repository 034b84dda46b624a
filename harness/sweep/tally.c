#include "harness/sweep/tally.h"

#include <math.h>

enum { NEAR = 160, STRIDE = 32, FAR_SLOTS = 29 };

void tally_clear(struct error_tally *tally) {
    *tally = (struct error_tally){.by_ulps.badness = -1, .by_share.badness = -1, .failing.badness = -1};
    for (int slot = 0; slot < 2 * BINADE_SLOTS; slot++)
        tally->binades[slot] = -1;
}

bool is_worse_than(const struct worst_input *kept, float badness, uint64_t position) {
    return badness >= 0 &&
           (badness > kept->badness || (badness == kept->badness && position < kept->position));
}

static void keep_worse(struct worst_input *kept, const struct worst_input *other) {
    if (is_worse_than(kept, other->badness, other->position))
        *kept = *other;
}

static void add_symptom(struct failure_tally *sum, const struct failure_tally *part) {
    if (part->count && sum->count)
        keep_worse(&sum->worst, &part->worst);
    else if (part->count)
        sum->worst = part->worst;
    sum->count += part->count;
}

void tally_add(struct error_tally *sum, const struct error_tally *part) {
    sum->judged += part->judged;
    sum->failures += part->failures;
    sum->waived += part->waived;
    for (int fault = 0; fault < FAILURE_KIND_COUNT; fault++)
        sum->faults[fault] += part->faults[fault];
    for (int bucket = 0; bucket < HISTOGRAM_BUCKETS; bucket++)
        sum->histogram[bucket] += part->histogram[bucket];
    for (int slot = 0; slot < 2 * BINADE_SLOTS; slot++)
        sum->binades[slot] =
            part->binades[slot] > sum->binades[slot] ? part->binades[slot] : sum->binades[slot];
    keep_worse(&sum->by_ulps, &part->by_ulps);
    keep_worse(&sum->by_share, &part->by_share);
    keep_worse(&sum->failing, &part->failing);
    for (int kind = 0; part->failures && kind <= FAILURE_UNWRITTEN; kind++)
        for (int input = 0; input < CLASS_COUNT; input++)
            add_symptom(&sum->symptoms[kind][input], &part->symptoms[kind][input]);
}

float bucket_edge(int bucket) {
    return bucket == 0 ? 0 : bucket == HISTOGRAM_BUCKETS - 1 ? INFINITY : (float)(1 << bucket) / 4;
}

int binade_slot(real operand) {
    if (operand == 0 || !isfinite(operand))
        return BINADE_SLOTS - 1;
    const int binade = binade_of(operand), first = operand < 0 ? BINADE_SLOTS : 0;
    if (binade < -NEAR)
        return first + FAR_SLOTS - 1 - (-NEAR - 1 - binade) / STRIDE;
    return first + FAR_SLOTS + NEAR + (binade < NEAR ? binade : NEAR + (binade - NEAR) / STRIDE);
}

int slot_binade(int slot) {
    if (slot < FAR_SLOTS)
        return -NEAR - (FAR_SLOTS - slot) * STRIDE;
    int binade = slot - FAR_SLOTS - NEAR;
    return binade < NEAR ? binade : NEAR + (binade - NEAR) * STRIDE;
}
