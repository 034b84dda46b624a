/* Three tiers: a screen accepts what is plainly right, the judge decides the rest with the screening
 * oracle's answer, and MPFR settles what is too close to call. */
#include "harness/sweep/block.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/judge/scalar_screen.h"
#include "harness/launch/poison.h"
#include "harness/simd/simd.h"
#include "harness/sweep/neighbours.h"

/* As a check on the screening oracles, MPFR confirms the first failures of the first blocks, and later of one
 * block in so many. Should it overturn one, it settles all that follow in the block. */
enum { CONFIRMED_FAILURES = 2, CONFIRMED_BLOCKS = 128 };

struct input_block {
    _Alignas(64) double x[3][BLOCK], y[2 * PAIR_ARRAYS][BLOCK]; /* the vector oracle's */
    _Alignas(64) float errors[BLOCK], allowed[BLOCK], shares[BLOCK];
    float first_errors[BLOCK]; /* by the screen, of the first of two results */
    _Alignas(64) uint64_t scratch[BLOCK];
    _Alignas(64) uint32_t counted[BLOCK];
    uint16_t slots[BLOCK];
    bool defined[BLOCK], is_settled[BLOCK], is_worked_out[BLOCK];
    struct answer *wide, *settled;
    struct prepared_answer *prepared;

    const struct operation *operation;
    const struct simd_path *simd;
    /* What screens f32 and f64; with neither, `wide` does. Where `pairs` does not decide, `wide` is worked
     * out. */
    const struct vector_oracle *fast, *pairs;
    struct neighbours neighbours;
    bool only_probed; /* `neighbours` is all that the oracle has been asked so far */
    bool all_defined, one_slot, any_settled;
    const struct rules *allowed_for; /* the rules that `allowed` is filled for */
    const void *operands[MAX_OPERANDS];
    size_t count;
    uint64_t position;
};

struct input_block *block_new(const struct operation *operation) {
    struct input_block *block = allocate_aligned(sizeof *block);
    block->operation = operation;
    block->simd = simd_path();
    block->fast = operation->type == F32 ? vector_oracle_for(operation) : NULL;
    block->pairs = operation->type == F64 ? vector_oracle_for(operation) : NULL;
    block->wide = block->fast ? NULL : reallocate(NULL, BLOCK, sizeof *block->wide);
    block->prepared = block->fast || block->pairs ? NULL : reallocate(NULL, BLOCK, sizeof *block->prepared);
    block->settled = reallocate(NULL, BLOCK, sizeof *block->settled);
    block->allowed_for = NULL;
    block->any_settled = true;
    return block;
}

void block_free(struct input_block *block) {
    if (!block)
        return;
    free(block->wide);
    free(block->prepared);
    free(block->settled);
    free(block);
}

static void read_input(const struct input_block *block, size_t i, struct input *input) {
    for (int k = 0; k < block->operation->operand_count; k++)
        input->bits[k] = load_bits(block->operation->operands[k], block->operands[k], i);
    input_decode(block->operation, input);
}

static void find_slots(struct input_block *block) {
    const enum type type = block->operation->operands[0];
    const void *bits = block->operands[0];
    const uint64_t *doubles = block->operands[0];
    for (size_t i = 0; i < block->count; i++) {
        /* Neighbours in a search share their sign and their binade. */
        const bool same =
            type == F64 && i > 0 && (doubles[i] ^ doubles[i - 1]) >> 52 == 0 && doubles[i] << 1 >> 53 != 0;
        block->slots[i] =
            same ? block->slots[i - 1] : (uint16_t)binade_slot(value_of(type, load_bits(type, bits, i)));
    }
}

static const struct answer *wide_at(struct input_block *block, size_t i, const struct input *input) {
    if (!block->is_worked_out[i])
        block->wide[i] = wide_answer(block->operation, input);
    block->is_worked_out[i] = true;
    return &block->wide[i];
}

static void ask_oracle(struct input_block *block) {
    const struct operation *operation = block->operation;
    const size_t count = block->count;
    block->only_probed = false;
    if (block->operands[0] == block->counted)
        block->simd->count_up((uint32_t)block->position, block->counted, BLOCK);
    if (block->any_settled)
        memset(block->is_settled, 0, sizeof block->is_settled);
    block->any_settled = false;
    if (!block->one_slot)
        find_slots(block);
    const struct vector_oracle *vector = block->fast ? block->fast : block->pairs;
    if (vector) {
        for (int k = 0; k < operation->operand_count; k++)
            block->simd->widen(operation->operands[k], block->operands[k], block->x[k], BLOCK);
        vector->run(
            (double *[]){block->x[0], block->x[1], block->x[2]},
            (double *[]){block->y[0], block->y[1], block->y[2], block->y[3], block->y[4], block->y[5]},
            BLOCK);
    }
    if (!block->fast)
        memset(block->is_worked_out, 0, sizeof block->is_worked_out);
    block->all_defined = true;
    for (size_t i = 0; i < count && (!vector || operation->function->defined); i++) {
        struct input input;
        read_input(block, i, &input);
        block->defined[i] = is_defined(operation, &input);
        block->all_defined &= block->defined[i];
        if (block->defined[i] && !vector)
            prepare_answer(operation, &input, wide_at(block, i, &input), &block->prepared[i]);
    }
}

void block_load(struct input_block *block, const void *const *operands, uint64_t position, size_t count) {
    const struct operation *operation = block->operation;
    for (int k = 0; k < operation->operand_count; k++)
        block->operands[k] = operands ? operands[k] : block->counted;
    block->position = position;
    block->count = count;
    const uint64_t last = position + count - 1;
    block->slots[0] = operands ? 0 : (uint16_t)binade_slot(value_of(operation->operands[0], position));
    block->one_slot = !operands && position >> 23 == last >> 23 &&
                      block->slots[0] == binade_slot(value_of(operation->operands[0], last));
    block->only_probed = block->one_slot && block->fast && count == BLOCK && !operation->function->defined &&
                         position >> 23 != 0xff && position >> 23 != 0x1ff;
    block->all_defined = true;
    if (block->only_probed)
        neighbours_fit(&block->neighbours, operation, block->fast, (uint32_t)position);
    else
        ask_oracle(block);
}

/* One output being judged. */
struct pass {
    struct input_block *block;
    const struct rules *rules;
    const void *const *results;
    struct error_tally *tally;
    int confirmations; /* still owed */
    bool unwritten;    /* the whole block holds the poison */
    /* Where only the answer and the result matter, a fault that repeats is not worked out anew each time. */
    bool operands_are_alike, has_precedent;
    bool flushes_to_precedent; /* the precedent is right for a zero, which these subnormal operands may all be
                                */
    size_t precedent;
    struct finding precedent_finding;
    enum input_class input_class; /* of the last failing input that was worked out */
};

static void keep_if_worse(const struct pass *pass, struct worst_input *kept, float badness, size_t i) {
    const struct operation *operation = pass->block->operation;
    if (!is_worse_than(kept, badness, pass->block->position + i))
        return;
    *kept = (struct worst_input){.badness = badness, .position = pass->block->position + i};
    for (int r = 0; r < operation->result_count; r++)
        kept->got[r] = load_bits(operation->results[r], pass->results[r], i);
}

static struct finding settle(struct pass *pass, size_t i, const struct input *input, const real *got) {
    struct input_block *block = pass->block;
    if (!block->is_settled[i])
        block->settled[i] = settled_answer(block->operation, input);
    block->is_settled[i] = block->any_settled = true;
    return judge(block->operation, pass->rules, input, got, &block->settled[i]);
}

/* A narrow type may hit the poison by mistake, so there only a whole block of it counts. */
static bool is_unwritten(const struct pass *pass, size_t i, const struct finding *finding) {
    const enum type type = pass->block->operation->results[finding->result];
    const int size = type_info[type].size;
    bool wrong =
        finding->standing == IN_BREACH ||
        (pass->rules->kind == LIMIT_NONE && finding->standing == WITHIN_RULES && !(finding->ulps <= 0x1p20));
    if (pass->unwritten && finding->standing == WITHIN_RULES && pass->rules->kind == LIMIT_NONE)
        wrong = !(finding->ulps <= 1);
    return wrong && (pass->unwritten || (size >= 4 && load_bits(type, pass->results[finding->result], i) ==
                                                          poison_bits(type, POISON_HUGE)));
}

static bool follows_precedent(const struct pass *pass, size_t i) {
    if (pass->flushes_to_precedent)
        return ((const uint32_t *)pass->results[0])[i] ==
               ((const uint32_t *)pass->results[0])[pass->precedent];
    bool follows = pass->has_precedent;
    /* A fault in a second result does not rest on a first that is plainly right. */
    const bool second_alone = follows && pass->precedent_finding.result == 1 &&
                              pass->precedent_finding.standing == IN_BREACH &&
                              pass->block->first_errors[i] >= 0;
    for (int r = second_alone; follows && r < pass->block->operation->result_count; r++) {
        const uint64_t *want = (const uint64_t *)pass->block->y[r];
        const uint32_t *got = pass->results[r];
        follows = want[i] == want[pass->precedent] && got[i] == got[pass->precedent];
    }
    return follows;
}

static struct finding decide(struct pass *pass, size_t i) {
    if (follows_precedent(pass, i))
        return pass->precedent_finding;
    struct input_block *block = pass->block;
    const struct operation *operation = block->operation;
    struct input input;
    real got[MAX_RESULTS];
    read_input(block, i, &input);
    for (int r = 0; r < operation->result_count; r++)
        got[r] = value_of(operation->results[r], load_bits(operation->results[r], pass->results[r], i));
    struct answer fast = {0};
    if (block->fast)
        fast = fast_answer(operation, &input,
                           (double[]){block->y[0][i], operation->result_count > 1 ? block->y[1][i] : 0});
    struct finding finding =
        judge(operation, pass->rules, &input, got, block->fast ? &fast : wide_at(block, i, &input));
    bool confirm = finding.standing == IN_BREACH && pass->confirmations > 0;
    const bool settles = confirm || finding.standing == TOO_CLOSE;
    if (settles)
        finding = settle(pass, i, &input, got);
    if (confirm)
        pass->confirmations += finding.standing == IN_BREACH ? -1 : BLOCK;
    if (is_unwritten(pass, i, &finding))
        finding = (struct finding){
            .standing = IN_BREACH, .fault = FAILURE_UNWRITTEN, .ulps = NAN, .share = INFINITY};
    if (finding.standing == IN_BREACH)
        pass->input_class = input_class_of(operation->operands, input.x, (size_t)operation->operand_count,
                                           operation->results[finding.result], finding.want);
    pass->has_precedent = pass->operands_are_alike && !settles;
    pass->flushes_to_precedent = block->fast && block->one_slot && operation->result_count == 1 &&
                                 is_subnormal(operation->operands[0], input.x[0]) && !settles &&
                                 finding.standing == WITHIN_RULES && finding.ulps == 0 &&
                                 (finding.want == 0 || isinf(finding.want)) && finding.want != fast.y[0];
    pass->precedent = i;
    pass->precedent_finding = finding;
    return finding;
}

static float capped(double value) {
    return value < GREATEST_ERROR ? (float)value : GREATEST_ERROR;
}

static void judge_one(struct pass *pass, size_t i) {
    struct input_block *block = pass->block;
    struct error_tally *tally = pass->tally;
    struct finding finding = decide(pass, i);
    block->errors[i] = block->shares[i] = LEFT_OUT;
    if (finding.standing == NOT_JUDGED)
        return;
    if (isnan(finding.ulps)) {
        tally->judged++;
    } else {
        block->errors[i] = capped(finding.ulps);
        block->shares[i] = capped(finding.share);
    }
    tally->faults[finding.fault]++;
    tally->waived += finding.alternative && block->operation->function->waiver;
    if (finding.standing == IN_BREACH) {
        const float badness = finding.fault == FAILURE_UNWRITTEN ? FLT_MAX : capped(finding.share);
        struct failure_tally *symptom = &tally->symptoms[finding.fault][pass->input_class];
        tally->failures++;
        if (symptom->count++ == 0)
            symptom->worst.badness = -1;
        keep_if_worse(pass, &symptom->worst, badness, i);
        keep_if_worse(pass, &tally->failing, badness, i);
    }
}

static size_t screen_result(const struct pass *pass, int r, bool combine) {
    struct input_block *block = pass->block;
    const struct operation *operation = block->operation;
    return block->simd->screen(pass->rules, operation->operand_count > 1, operation->results[r],
                               pass->results[r], block->y[r], block->allowed, block->errors, combine, BLOCK);
}

static void allow_for(const struct pass *pass, int r) {
    struct input_block *block = pass->block;
    block->simd->allow(pass->rules, (double *[]){block->x[0], block->x[1], block->x[2]},
                       block->operation->operand_count, block->y[r], block->allowed, BLOCK);
}

static size_t screen_under_one_limit(const struct pass *pass) {
    struct input_block *block = pass->block;
    const struct rules *rules = pass->rules;
    const bool is_constant = !rules->finite_only && rules->bound.most == 0 && rules->kind != LIMIT_NONE;
    if (!is_constant || !block->allowed_for || !rules_equal(block->allowed_for, rules))
        allow_for(pass, 0);
    block->allowed_for = is_constant ? rules : NULL;
    const size_t undecided = screen_result(pass, 0, false);
    if (block->operation->result_count == 1)
        return undecided;
    memcpy(block->first_errors, block->errors, sizeof block->errors);
    return screen_result(pass, 1, true);
}

/* An absolute limit is another number of ulps for each result. The one that uses more of it counts. */
static size_t screen_under_varying_limit(const struct pass *pass) {
    struct input_block *block = pass->block;
    block->allowed_for = NULL;
    allow_for(pass, 0);
    size_t undecided = screen_result(pass, 0, false);
    for (size_t i = 0; i < BLOCK; i++)
        block->shares[i] = block->errors[i] > 0 ? block->errors[i] / block->allowed[i] : block->errors[i];
    if (block->operation->result_count == 1)
        return undecided;
    memcpy(block->first_errors, block->errors, sizeof block->errors);
    allow_for(pass, 1);
    undecided += screen_result(pass, 1, false);
    for (size_t i = 0; i < BLOCK; i++) {
        const float first = block->first_errors[i], second = block->errors[i];
        const float share = second > 0 ? second / block->allowed[i] : second;
        if (first == UNDECIDED || (second != UNDECIDED && block->shares[i] >= share))
            block->errors[i] = first;
        else
            block->shares[i] = share;
    }
    return undecided;
}

static size_t screen_pairs(const struct pass *pass) {
    struct input_block *block = pass->block;
    size_t undecided = 0;
    for (int r = 0; r < block->operation->result_count; r++) {
        double(*want)[BLOCK] = block->y + (size_t)r * PAIR_ARRAYS;
        undecided = block->simd->screen_pairs(
            pass->rules, (double *[]){block->x[0], block->x[1]}, block->operation->operand_count,
            pass->results[r], (double *[]){want[0], want[1], want[2]}, block->errors, r > 0, BLOCK);
    }
    return undecided;
}

static size_t screen_scalars(struct pass *pass) {
    struct input_block *block = pass->block;
    const struct operation *operation = block->operation;
    size_t undecided = 0;
    for (size_t i = 0; i < block->count; i++) {
        uint64_t got[MAX_RESULTS];
        for (int r = 0; r < operation->result_count; r++)
            got[r] = load_bits(operation->results[r], pass->results[r], i);
        const double error =
            block->defined[i] ? screened_error(operation, pass->rules, &block->prepared[i], got) : NAN;
        block->errors[i] = isnan(error) ? UNDECIDED : (float)error;
        undecided += isnan(error) != 0;
    }
    return undecided;
}

/* Returns how many results are undecided. */
static size_t screen(struct pass *pass) {
    return pass->block->pairs        ? screen_pairs(pass)
           : !pass->block->fast      ? screen_scalars(pass)
           : rules_vary(pass->rules) ? screen_under_varying_limit(pass)
                                     : screen_under_one_limit(pass);
}

/* Finds where the greatest of `values` is only if that would make a new worst input. */
static float find_worst(const struct pass *pass, struct worst_input *kept, const float *values) {
    float most = pass->block->simd->greatest(values, BLOCK);
    if (is_worse_than(kept, most, pass->block->position)) {
        size_t i = 0;
        while (values[i] != most)
            i++;
        keep_if_worse(pass, kept, most, i);
    }
    return most;
}

static void add_up(const struct pass *pass) {
    const struct input_block *block = pass->block;
    struct error_tally *tally = pass->tally;
    float most = find_worst(pass, &tally->by_ulps, block->errors);
    if (rules_vary(pass->rules) && most >= 0)
        find_worst(pass, &tally->by_share, block->shares);
    size_t remaining = block->simd->count_above(block->errors, LEFT_OUT, BLOCK);
    tally->judged += remaining;
    for (int bucket = 0; remaining > 0; bucket++) {
        size_t above = most > bucket_edge(bucket)
                           ? block->simd->count_above(block->errors, bucket_edge(bucket), BLOCK)
                           : 0;
        tally->histogram[bucket] += remaining - above;
        remaining = above;
    }
    for (size_t i = 0; i < (block->one_slot ? 1 : block->count); i++) {
        float error = block->one_slot ? most : block->errors[i], *worst = &tally->binades[block->slots[i]];
        *worst = error > *worst ? error : *worst;
    }
}

uint64_t poison_word(enum type type) {
    uint64_t word = 0;
    for (size_t i = 0; i < sizeof word / (size_t)type_info[type].size; i++)
        store_bits(type, &word, i, poison_bits(type, POISON_HUGE));
    return word;
}

static bool holds_only_poison(enum type type, const uint64_t *results) {
    const size_t words = BLOCK * (size_t)type_info[type].size / sizeof *results;
    return *results == poison_word(type) && memcmp(results, results + 1, (words - 1) * sizeof *results) == 0;
}

void block_judge(struct input_block *block, const struct rules *rules, const void *const *results,
                 struct error_tally *tally) {
    if (block->only_probed && neighbours_screen(&block->neighbours, rules, results, block->errors)) {
        add_up(&(struct pass){.block = block, .rules = rules, .results = results, .tally = tally});
        return;
    }
    if (block->only_probed)
        ask_oracle(block);
    const uint64_t number = block->position / BLOCK;
    struct pass pass = {
        .block = block,
        .rules = rules,
        .results = results,
        .tally = tally,
        .confirmations = number < CONFIRMED_BLOCKS || number % CONFIRMED_BLOCKS == 0 ? CONFIRMED_FAILURES : 0,
        .unwritten = holds_only_poison(block->operation->results[0], results[0]),
        .operands_are_alike = block->fast && block->one_slot && !rules_vary(rules) &&
                              rules->bound.most == 0 && rules->rounding == TO_NEAREST &&
                              isnormal((float)block->x[0][0]),
    };
    const bool rounds = type_info[block->operation->results[0]].is_float;
    const bool screened = (rules->rounding == TO_NEAREST || !rounds) && (block->fast || !rules_vary(rules));
    if (!screened || screen(&pass) > 0 || !block->all_defined) {
        for (size_t i = 0; i < block->count; i++) {
            if (!block->all_defined && !block->defined[i])
                block->errors[i] = block->shares[i] = LEFT_OUT;
            else if (!screened || block->errors[i] == UNDECIDED)
                judge_one(&pass, i);
        }
    }
    for (size_t i = block->count; i < BLOCK; i++)
        block->errors[i] = block->shares[i] = LEFT_OUT;
    add_up(&pass);
}

const float *block_badness(const struct input_block *block, const struct rules *rules) {
    return rules_vary(rules) ? block->shares : block->errors;
}

uint64_t block_digest(struct input_block *block, const void *const *results) {
    uint64_t digest = block->position;
    for (int r = 0; r < block->operation->result_count; r++) {
        const enum type type = block->operation->results[r];
        const void *values = results[r];
        if (!block->all_defined) {
            for (size_t i = 0; i < block->count; i++)
                store_bits(type, block->scratch, i, block->defined[i] ? load_bits(type, values, i) : 0);
            values = block->scratch;
        }
        digest = type == F32 ? block->simd->digest(values, block->count, digest)
                             : digest_values(type, values, block->count, digest);
    }
    return digest;
}
