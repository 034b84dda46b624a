#include "harness/inputs/search.h"

#include <math.h>
#include <stdlib.h>

#include "harness/base/memory.h"
#include "harness/inputs/region.h"

enum {
    ROUNDS = 48,
    FIRST_LEADS = 512, /* their number falls from round to round */
    LAST_LEADS = 32,
    HEATS = 4096, /* the strips of a round compete in so many groups, whose winners may become leads */
    HEATS_A_LEAD = 8,
    EXPLORING = 8, /* in round n, one strip in 1 + n * n / EXPLORING follows no lead */
    SCATTERED = 24,
    COUNTERS = 1 << 14,
};

/* The worst inputs of a round, in order. */
struct leads {
    uint64_t *bits; /* of each one's operands */
    size_t count;
};

/* Half of the strips follow each list. The first may crowd about the worst error so far. The second keeps one
 * lead in each of many places, since a place that looks milder at first may hide a narrower and higher peak.
 */
struct round {
    struct leads crowded, spread;
};

/* Cells of inputs that share their binade and so many bits have room for 1 + leads / divisor of the leads. */
struct crowding {
    int fraction_bits;
    size_t divisor;
};

static const struct crowding crowded_rules[] = {{0, 2}, {6, 4}, {26, SIZE_MAX}},
                             spread_rules[] = {{0, 4}, {5, SIZE_MAX}};

struct search {
    struct sampler sampler;
    uint64_t count, round_size;
    struct region only; /* with spans of 0 unless there is just one input */
    struct round *rounds;
    size_t round_count;
    /* The badness of each heat's winner above its inverted place in the round, so that the greatest wins. */
    uint64_t winners[HEATS];
};

struct search *search_new(const struct sampler *sampler, uint64_t count, uint64_t unit,
                          const struct input *only) {
    struct search *search = allocate(1, sizeof *search);
    const uint64_t units = smaller((count / ROUNDS + unit) / unit, UINT32_MAX / unit);
    *search = (struct search){.sampler = *sampler, .count = count, .round_size = units * unit};
    for (int k = 0; only && k < sampler->operation->operand_count; k++) {
        search->only.low[k] = only->bits[k];
        search->only.span[k] = 1;
    }
    return search;
}

void search_free(struct search *search) {
    for (size_t i = 0; search && i < search->round_count; i++) {
        free(search->rounds[i].crowded.bits);
        free(search->rounds[i].spread.bits);
    }
    if (search)
        free(search->rounds);
    free(search);
}

/* A fault with no slope that leads to it is found only by trying many places. So some strips are scattered
 * over several regions. */
struct strip {
    struct region regions[SCATTERED];
    size_t length; /* inputs in each */
    uint64_t key;
};

/* Among the crowded leads, each doubling of the rank gets as many heats. */
static const uint64_t *lead_of(const struct round *round, size_t heat, const struct operation *operation) {
    const struct leads *leads = heat % 2 ? &round->spread : &round->crowded;
    struct random random = random_at(leads->count, heat);
    const size_t ranks = (size_t)1 << random_between(&random, 0, binade_of((real)leads->count) + 1);
    const size_t rank = heat % 2 ? heat / 2 : ranks / 2 + random_below(&random, ranks - ranks / 2);
    return leads->bits + rank % leads->count * (size_t)operation->operand_count;
}

static void draw_strip(const struct search *search, uint64_t position, struct strip *strip) {
    const struct operation *operation = search->sampler.operation;
    const size_t number = position / search->round_size;
    const struct round *round = &search->rounds[number];
    struct random random = random_at(~search->sampler.seed, position / STRIP);
    strip->key = random_bits(&random);
    strip->length = STRIP;
    if (search->only.span[0]) {
        *strip->regions = search->only;
    } else if (round->spread.count && random_below(&random, number * number / EXPLORING + 1) > 0) {
        const size_t heat = position % search->round_size / STRIP % HEATS;
        *strip->regions = region_near(operation, lead_of(round, heat, operation), &random);
    } else if (random_below(&random, 2)) {
        *strip->regions = region_aimed(&search->sampler, &random);
    } else {
        strip->length = STRIP / SCATTERED;
        for (size_t i = 0; i < SCATTERED; i++)
            strip->regions[i] = region_sampled(&search->sampler, &random);
    }
}

static void input_of(const struct operation *operation, const struct strip *strip, uint64_t index,
                     struct input *input) {
    for (int k = 0; k < operation->operand_count; k++)
        input->bits[k] = region_bits(&strip->regions[index / strip->length], k, strip->key, index) &
                         UINT64_MAX >> (64 - 8 * type_info[operation->operands[k]].size);
    input_decode(operation, input);
    confine(operation, input);
}

void search_input(const struct search *search, uint64_t position, struct input *input) {
    struct strip strip;
    draw_strip(search, position, &strip);
    input_of(search->sampler.operation, &strip, position % STRIP, input);
}

static void fill_operand(const struct strip *strip, int k, enum type type, void *values) {
    const uint64_t key = strip->key;
    for (size_t first = 0; first < STRIP; first += strip->length) {
        const struct region *region = &strip->regions[first / strip->length];
        const size_t end = first + strip->length;
        for (size_t i = first; i < end && type == F64; i++)
            ((uint64_t *)values)[i] = region_bits(region, k, key, i);
        for (size_t i = first; i < end && type != F64; i++)
            store_bits(type, values, i, region_bits(region, k, key, i));
    }
}

void search_fill(const struct search *search, uint64_t position, void *const *operands) {
    const struct operation *operation = search->sampler.operation;
    const bool has_domain = operation->function->tame || operation->function->most > 0;
    struct strip strip;
    draw_strip(search, position, &strip);
    for (int k = 0; k < operation->operand_count && !has_domain; k++)
        fill_operand(&strip, k, operation->operands[k], operands[k]);
    for (size_t i = 0; i < STRIP && has_domain; i++) {
        struct input input;
        input_of(operation, &strip, i, &input);
        for (int k = 0; k < operation->operand_count; k++)
            store_bits(operation->operands[k], operands[k], i, input.bits[k]);
    }
}

void search_note(struct search *search, uint64_t position, const float *badness) {
    const int32_t *ordered = (const int32_t *)badness; /* as the floats are, from 0 up */
    int32_t most = 0;
#pragma omp simd reduction(max : most)
    for (size_t i = 0; i < STRIP; i++)
        most = ordered[i] > most ? ordered[i] : most;
    const uint64_t place = position % search->round_size;
    uint64_t *winner = &search->winners[place / STRIP % HEATS],
             known = __atomic_load_n(winner, __ATOMIC_RELAXED);
    if (most == 0 || (uint64_t)most < known >> 32)
        return;
    uint32_t i = 0;
    while (ordered[i] != most)
        i++;
    const uint64_t entry = (uint64_t)most << 32 | ~(uint32_t)(place + i);
    while (entry > known &&
           !__atomic_compare_exchange_n(winner, &known, entry, true, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
}

static int by_badness(const void *a, const void *b) {
    const uint64_t first = *(const uint64_t *)a, second = *(const uint64_t *)b;
    return (first < second) - (first > second);
}

/* A list of leads that is being chosen. */
struct lead_choice {
    struct leads leads;
    size_t wanted;
    const struct crowding *rules;
    size_t rule_count;
    uint16_t crowds[COUNTERS]; /* by a hash of the cell */
};

static void offer(struct lead_choice *choice, const struct operation *operation, const struct input *input) {
    const size_t operands = (size_t)operation->operand_count;
    uint16_t *cells[COUNT_OF(crowded_rules)];
    for (size_t r = 0; r < choice->rule_count; r++) {
        uint64_t hash = r;
        for (size_t k = 0; k < operands; k++) {
            const struct type_info *info = &type_info[operation->operands[k]];
            const int dropped = info->is_float ? info->precision - 1 - choice->rules[r].fraction_bits : 0;
            hash = random_at(hash, input->bits[k] >> (dropped > 0 ? dropped : 0)).key;
        }
        cells[r] = &choice->crowds[hash % COUNTERS];
        if (*cells[r] > choice->wanted / choice->rules[r].divisor || choice->leads.count == choice->wanted)
            return;
    }
    for (size_t r = 0; r < choice->rule_count; r++)
        ++*cells[r];
    memcpy(choice->leads.bits + choice->leads.count++ * operands, input->bits,
           operands * sizeof *input->bits);
}

uint64_t search_next_round(struct search *search) {
    const struct operation *operation = search->sampler.operation;
    const uint64_t start = search->round_count * search->round_size;
    const size_t heats = smaller(HEATS, search->round_size / STRIP),
                 size = (size_t)operation->operand_count * sizeof(uint64_t);
    const double narrowing = pow((double)LAST_LEADS / FIRST_LEADS, (double)start / (double)search->count);
    const size_t wanted = smaller((size_t)(FIRST_LEADS * narrowing), heats / HEATS_A_LEAD + 1);
    struct lead_choice crowded = {.leads.bits = allocate(wanted, size),
                                  .wanted = wanted,
                                  .rules = crowded_rules,
                                  .rule_count = COUNT_OF(crowded_rules)},
                       spread = {.leads.bits = allocate(wanted, size),
                                 .wanted = wanted,
                                 .rules = spread_rules,
                                 .rule_count = COUNT_OF(spread_rules)};
    qsort(search->winners, heats, sizeof *search->winners, by_badness);
    for (size_t i = 0;
         i < heats && search->winners[i] && smaller(crowded.leads.count, spread.leads.count) < wanted; i++) {
        struct input input;
        search_input(search, start - search->round_size + ~(uint32_t)search->winners[i], &input);
        offer(&crowded, operation, &input);
        offer(&spread, operation, &input);
    }
    memset(search->winners, 0, sizeof search->winners);
    APPEND(search->rounds, search->round_count, (struct round){crowded.leads, spread.leads});
    return smaller(start + search->round_size, search->count);
}
