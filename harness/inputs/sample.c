#include "harness/inputs/sample.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"

enum kind { SPECIAL, ANY_BINADE, USUAL, MODERATE, FEW_BITS, NEAR_SPECIAL };

/* `coarse` picks the class, sign and binade, and is shared by the lanes of a like group; `fine` the rest. */
struct dice {
    struct random coarse, fine;
};

struct sampler sampler_new(const struct operation *operation, uint64_t seed) {
    struct sampler sampler = {
        .operation = operation, .seed = random_seed_for(seed, operation->test->name), .special_count = 1};
    const int count = operation->operand_count;
    for (int k = 0; k < count; k++) {
        struct specials *specials = &sampler.specials[k];
        *specials = specials_for(operation, k);
        sampler.crossed[k] = count == 1 ? specials->count
                                        : smaller(specials->core, count == 2   ? SIZE_MAX
                                                                  : count == 3 ? 16
                                                                  : count == 4 ? 8
                                                                  : count <= 8 ? 2
                                                                               : 1);
        sampler.special_count *= sampler.crossed[k];
    }
    return sampler;
}

void sampler_free(struct sampler *sampler) {
    for (int k = 0; k < sampler->operation->operand_count; k++)
        free(sampler->specials[k].bits);
}

static struct range usual_range(const struct operation *operation, int operand) {
    struct range range = operation->function->usual[operand >= operation->lanes];
    if (range.low == range.high)
        range = operation->function->usual[0];
    if (range.low != range.high)
        return range;
    if (!operation->test->is_math && operation->test->target != operation->type) { /* a conversion */
        const struct type_info *target = &type_info[operation->test->target];
        return (struct range){(double)fmaxl(target->lowest, -1e300L), (double)fminl(target->highest, 1e300L)};
    }
    return type_info[operation->operands[operand]].is_float ? (struct range){-10, 10}
                                                            : (struct range){-70, 70};
}

/* Keeps the leading bits of `bits`, of which `length` count, sets the last one kept, and steps to a
 * neighbour or not: so it makes ties and near ties for every narrower format. */
static uint64_t few_bits(const struct operation *operation, struct random *random, uint64_t bits,
                         int length) {
    const struct type_info *target = &type_info[operation->results[0]];
    int kept = target->is_float && target->precision < length && random_below(random, 2)
                   ? target->precision + 1
                   : random_between(random, 1, length);
    return ((bits >> (length - kept) | 1) << (length - kept)) + (uint64_t)random_between(random, -1, 1);
}

static uint64_t draw_in_binade(const struct sampler *sampler, int operand, enum kind kind,
                               struct dice *dice) {
    const struct operation *operation = sampler->operation;
    const struct type_info *info = &type_info[operation->operands[operand]];
    const int fraction_bits = info->precision - 1;
    int low = info->min_exponent - 1, high = info->max_exponent;
    bool negative = random_below(&dice->coarse, 2);
    if (kind != ANY_BINADE) {
        struct range usual = usual_range(operation, operand);
        high = (int)fmin(high, ilogb(fmax(-usual.low, usual.high)) + (kind == FEW_BITS ? 8 : 1));
        low = (int)fmax(low, operation->results[0] == F32 && operation->type == F64 ? -152 : -26);
        negative &= usual.low < 0;
    }
    const int binade = random_between(&dice->coarse, low, high);
    uint64_t significand = random_bits(&dice->fine) >> (64 - fraction_bits) | UINT64_C(1) << fraction_bits;
    if (kind == FEW_BITS)
        significand = few_bits(operation, &dice->fine, significand, info->precision);
    uint64_t bits = binade < info->min_exponent
                        ? significand >> random_between(&dice->coarse, 1, fraction_bits)
                        : ((uint64_t)(binade - info->min_exponent) << fraction_bits) + significand;
    return bits | (uint64_t)negative << (8 * info->size - 1);
}

static uint64_t draw_integer(const struct sampler *sampler, int operand, enum kind kind, struct dice *dice) {
    const int size = 8 * type_info[sampler->operation->operands[operand]].size;
    uint64_t bits = random_bits(&dice->fine);
    if (kind != ANY_BINADE) {
        int length = random_between(&dice->coarse, 1, size);
        bits = (bits | UINT64_C(1) << 63) >> (64 - length);
        bits = kind == FEW_BITS ? few_bits(sampler->operation, &dice->fine, bits, length) : bits;
        bits = random_below(&dice->coarse, 3) == 0 ? -bits : bits;
    }
    return bits & UINT64_MAX >> (64 - size);
}

static uint64_t draw_special(const struct sampler *sampler, int operand, enum kind kind, struct dice *dice) {
    const struct specials *specials = &sampler->specials[operand];
    const enum type type = sampler->operation->operands[operand];
    const size_t among[] = {specials->core, specials->thresholds_end,
                            smaller(specials->count, specials->thresholds_end + 512)};
    uint64_t bits = specials->bits[random_below(kind == SPECIAL ? &dice->fine : &dice->coarse,
                                                among[random_below(&dice->coarse, 3)])];
    if (kind == SPECIAL)
        return bits;
    int reach = random_between(&dice->fine, 1, type_info[type].is_float ? type_info[type].precision - 4 : 6);
    uint64_t moved = (bits + (random_bits(&dice->fine) >> (63 - reach)) - (UINT64_C(1) << reach)) &
                     UINT64_MAX >> (64 - 8 * type_info[type].size);
    /* Signalling NaNs need not be supported, so none is made. */
    return isfinite(value_of(type, moved)) ? moved : bits;
}

static void draw_operand(const struct sampler *sampler, int operand, enum kind kind, struct dice *dice,
                         struct input *input) {
    const enum type type = sampler->operation->operands[operand];
    if (kind == USUAL) {
        struct range usual = usual_range(sampler->operation, operand);
        double low = fmax(usual.low, (double)type_info[type].lowest),
               high = fmin(usual.high, (double)type_info[type].highest);
        input_set(sampler->operation, input, operand, random_uniform(&dice->fine, low, high));
        return;
    }
    input->bits[operand] = kind == SPECIAL || kind == NEAR_SPECIAL
                               ? draw_special(sampler, operand, kind, dice)
                           : type_info[type].is_float ? draw_in_binade(sampler, operand, kind, dice)
                                                      : draw_integer(sampler, operand, kind, dice);
    input->x[operand] = value_of(type, input->bits[operand]);
}

static void apply(const struct operation *operation, const real *changed, struct input *input) {
    for (int k = 0; k < operation->operand_count; k++)
        if (changed[k] != input->x[k] && !(isnan(changed[k]) && isnan(input->x[k])))
            input_set(operation, input, k, changed[k]);
}

static void draw(const struct sampler *sampler, uint64_t index, struct input *input) {
    static const enum kind kinds[] = {SPECIAL, ANY_BINADE, ANY_BINADE, ANY_BINADE, USUAL,       USUAL,
                                      USUAL,   MODERATE,   MODERATE,   FEW_BITS,   NEAR_SPECIAL};
    const struct operation *operation = sampler->operation;
    const bool like = index / GROUP % 8 >= 6;
    struct dice dice = {random_at(sampler->seed + 1, like ? index / GROUP * GROUP : index),
                        random_at(sampler->seed, index)};
    const bool aimed = operation->function->aim && random_below(&dice.coarse, 3) == 0;
    const bool one_kind = random_below(&dice.coarse, 2);
    enum kind kind = SPECIAL;
    for (int k = 0; k < operation->operand_count; k++) {
        if (k == 0 || !one_kind)
            kind = kinds[random_between(&dice.coarse, aimed, COUNT_OF(kinds) - 1 - aimed)];
        draw_operand(sampler, k, kind, &dice, input);
    }
    if (aimed) {
        struct input changed = *input;
        operation->function->aim(operation, &dice.fine, changed.x);
        apply(operation, changed.x, input);
    }
}

static void tame(const struct operation *operation, struct input *input) {
    if (operation->function->tame) {
        struct input changed = *input;
        operation->function->tame(operation, changed.x);
        apply(operation, changed.x, input);
    }
}

/* One lane outside the domain makes the whole call undefined, so such operands move to its top binades. */
static void move_into_domain(const struct operation *operation, struct input *input) {
    const double most = operation->function->most;
    for (int k = 0; most > 0 && k < operation->operand_count; k++) {
        const real x = input->x[k];
        if (isinf(x))
            input_set(operation, input, k, copysignl(most, x));
        else if (fabsl(x) > most)
            input_set(operation, input, k,
                      x * power_of_two(binade_of(most) - 1 - binade_of(x) % 8 - binade_of(x)));
    }
}

void confine(const struct operation *operation, struct input *input) {
    move_into_domain(operation, input);
    tame(operation, input);
}

static void sample_alone(const struct sampler *sampler, uint64_t index, struct input *input) {
    const struct operation *operation = sampler->operation;
    uint64_t group = index / GROUP, place = group / 2 * GROUP + index % GROUP;
    if (group % 2 == 0 && place < sampler->special_count) {
        for (int k = operation->operand_count; k-- > 0; place /= sampler->crossed[k])
            input->bits[k] = sampler->specials[k].bits[place % sampler->crossed[k]];
        input_decode(operation, input);
    } else if (group == 1 && index % GROUP < operation->test->hard_count) {
        for (int k = 0; k < operation->operand_count; k++)
            input_set(operation, input, k, operation->test->hard[index % GROUP].operands[k]);
    } else {
        draw(sampler, index, input);
    }
    confine(operation, input);
}

void sample(const struct sampler *sampler, uint64_t index, struct input *input) {
    const struct operation *operation = sampler->operation;
    sample_alone(sampler, index, input);
    if (!operation->scalars)
        return;
    /* A scalar operand is one for its whole group. */
    struct input shared;
    uint64_t group = index / GROUP;
    sample_alone(sampler,
                 group % 2 ? index - index % GROUP : group / 2 % GROUP + group / 2 / GROUP * 2 * GROUP,
                 &shared);
    for (int k = 0; k < operation->operand_count; k++) {
        if (operation->scalars >> k & 1) {
            input->bits[k] = shared.bits[k];
            input->x[k] = shared.x[k];
        }
    }
    tame(operation, input); /* the lane may not go with that scalar */
}

int operand_bits(const struct operation *operation) {
    int bits = 0;
    for (int k = 0; k < operation->operand_count; k++)
        bits += 8 * type_info[operation->operands[k]].size;
    return bits;
}

void enumerate(const struct operation *operation, uint64_t index, struct input *input) {
    for (int k = operation->operand_count; k-- > 0;) {
        int size = 8 * type_info[operation->operands[k]].size;
        input->bits[k] = index & UINT64_MAX >> (64 - size);
        index >>= size;
        /* Alone, a signalling NaN gives what a quiet one gives. Beside another operand it need not. */
        if (operation->operand_count > 1 && isnan(value_of(operation->operands[k], input->bits[k])))
            input->bits[k] |= bits_of(operation->operands[k], NAN);
    }
    input_decode(operation, input);
    tame(operation, input);
}
