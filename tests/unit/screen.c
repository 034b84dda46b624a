/* The fast tiers of a sweep may only spare MPFR its work: on results at and around every limit, they must
 * count the same failures as MPFR alone. */
#include <math.h>

#include "harness/inputs/random.h"
#include "harness/inputs/sample.h"
#include "harness/judge/ulp.h"
#include "harness/simd/simd.h"
#include "harness/sweep/block.h"
#include "harness/sweep/neighbours.h"
#include "tests/support/judging.h"
#include "tests/support/support.h"

enum { INPUTS = 768 };

static struct {
    struct operation operation;
    struct input inputs[INPUTS];
    struct answer answers[INPUTS];
    _Alignas(64) uint64_t operands[MAX_OPERANDS][BLOCK], results[MAX_RESULTS][BLOCK];
} trial;

/* The right result, moved by about the limit, or flushed, negated or spoilt. */
static uint64_t doubtful_result(enum type type, real right, double limit, struct random *random) {
    if (!type_info[type].is_float)
        return bits_of(type, isnan(right) ? 0 : right) + (random_below(random, 8) == 0);
    const real rounded = round_to(type, right, TO_NEAREST), odd[] = {0, -rounded, NAN, INFINITY};
    if (random_below(random, 8) == 0)
        return bits_of(type, odd[random_below(random, COUNT_OF(odd))]);
    if (random_below(random, 8) == 0 && isfinite(rounded)) /* around the absolute limits of relaxed math */
        return bits_of(
            type, round_to(type, rounded * (1 + ldexpl(1.25, -random_between(random, 1, 22))), TO_NEAREST));
    const int step = random_between(random, -1, 1) * (int)limit + random_between(random, -1, 1);
    const uint64_t moved = bits_of(type, rounded) + (uint64_t)step;
    return isnan(value_of(type, moved & UINT64_MAX >> (64 - 8 * type_info[type].size)))
               ? bits_of(type, rounded)
               : moved;
}

static void load_inputs(const char *test) {
    trial.operation = test_operation(test, 4);
    const struct operation *operation = &trial.operation;
    struct sampler sampler = sampler_new(operation, 3);
    for (size_t i = 0; i < INPUTS; i++) {
        sample(&sampler, i < INPUTS / 4 ? i : 29 * i, &trial.inputs[i]);
        for (int k = 0; k < operation->operand_count; k++)
            store_bits(operation->operands[k], trial.operands[k], i, trial.inputs[i].bits[k]);
        trial.answers[i] = is_defined(operation, &trial.inputs[i])
                               ? settled_answer(operation, &trial.inputs[i])
                               : (struct answer){0};
    }
    sampler_free(&sampler);
}

struct count {
    uint64_t failures, far_off; /* the latter by more than 2^20 ulps */
    uint64_t judged;
};

/* Makes up results, and counts them by MPFR. */
static struct count make_results(const struct rules *rules) {
    const struct operation *operation = &trial.operation;
    struct count count = {0};
    for (size_t i = 0; i < INPUTS; i++) {
        struct random random = random_at(5, i);
        real got[MAX_RESULTS];
        for (int r = 0; r < operation->result_count; r++) {
            const enum type type = operation->results[r];
            store_bits(type, trial.results[r], i,
                       doubtful_result(type, trial.answers[i].y[r], rules->bound.ulps, &random));
            got[r] = value_of(type, load_bits(type, trial.results[r], i));
        }
        if (!is_defined(operation, &trial.inputs[i]))
            continue;
        const struct finding finding = judge(operation, rules, &trial.inputs[i], got, &trial.answers[i]);
        count.failures += finding.standing == IN_BREACH;
        count.judged += finding.standing != NOT_JUDGED;
        count.far_off += finding.standing != NOT_JUDGED && finding.ulps > 0x1p20;
    }
    return count;
}

static struct count count_in_block(const struct rules *rules, const void **operands, uint64_t position,
                                   size_t count) {
    const void *results[MAX_RESULTS];
    for (int r = 0; r < MAX_RESULTS; r++)
        results[r] = trial.results[r];
    struct error_tally tally;
    tally_clear(&tally);
    struct input_block *block = block_new(&trial.operation);
    block_load(block, operands, position, count);
    block_judge(block, rules, results, &tally);
    block_free(block);
    struct count found = {tally.failures, .judged = tally.judged};
    for (int bucket = 1; bucket < HISTOGRAM_BUCKETS; bucket++)
        found.far_off += bucket_edge(bucket - 1) >= 0x1p20F ? tally.histogram[bucket] : 0;
    return found;
}

/* Neighbouring operands take short cuts of their own. All results are right but for one, or all are spoilt
 * alike. */
static void check_neighbours(uint32_t first, const struct rules *rules, uint64_t round) {
    const struct operation *operation = &trial.operation;
    struct random random = random_at(round, first);
    const size_t spoilt = round % 2 ? random_below(&random, BLOCK) : BLOCK;
    uint64_t expected = 0;
    for (size_t i = 0; i < BLOCK; i++) {
        struct input input;
        enumerate(operation, first + i, &input);
        const struct answer answer = wide_answer(operation, &input);
        struct random same = random;
        const uint64_t bits = spoilt == BLOCK || i == spoilt
                                  ? doubtful_result(F32, answer.y[0], rules->bound.ulps, &same)
                                  : bits_of(F32, round_to(F32, answer.y[0], TO_NEAREST));
        store_bits(F32, trial.results[0], i, bits);
        const real got = value_of(F32, (uint32_t)bits);
        struct finding finding = judge(operation, rules, &input, &got, &answer);
        if (finding.standing == TOO_CLOSE)
            finding = judge_settled(operation, rules, &input, &got);
        expected += finding.standing == IN_BREACH;
    }
    for (const struct simd_path *const *path = simd_paths(); *path; path++) {
        setenv("CLGAUGE_SIMD", (*path)->name, 1);
        const uint64_t counted = count_in_block(rules, NULL, first, BLOCK).failures;
        ck_assert_msg(counted == expected, "%s from %#x in round %d on %s: %d failures, not %d",
                      operation->test->name, first, (int)round, (*path)->name, (int)counted, (int)expected);
    }
}

TEST(neighbouring_operands_are_judged_one_by_one) {
    static const char *const tests[] = {"math/exp/f32",   "math/log/f32", "math/sinpi/f32",
                                        "math/floor/f32", "math/tan/f32", "math/half_recip/f32"};
    /* Subnormal, tiny, across 1, ordinary, across exp's overflow, huge, and negative. */
    static const uint32_t firsts[] = {0x100,      0x20000000, 0x3f7ffa00, 0x40490000, 0x42b17000,
                                      0x60001000, 0xc2cff000, 0xe0001000, 0x7f000400};
    const struct device device = test_device(FULL);
    for (size_t t = 0; t < COUNT_OF(tests); t++) {
        trial.operation = test_operation(tests[t], 1);
        for (uint64_t round = 0; round < 12; round++) {
            const struct rules rules =
                rules_for(&trial.operation, &device, round % 3 ? "" : "-cl-fast-relaxed-math");
            for (size_t i = 0; i < COUNT_OF(firsts); i++)
                check_neighbours(firsts[i], &rules, round);
        }
    }
}
END_TEST

/* What the short cut for neighbours says of correctly rounded results, against long double for each of them.
 */
static uint64_t check_short_cut(uint32_t first, const struct rules *rules) {
    const struct operation *operation = &trial.operation;
    static float errors[BLOCK];
    struct neighbours neighbours;
    neighbours_fit(&neighbours, operation, vector_oracle_for(operation), first);
    double expected[BLOCK] = {0};
    for (size_t i = 0; i < BLOCK && neighbours.fits; i++) {
        struct input input;
        enumerate(operation, first + i, &input);
        const struct answer answer = wide_answer(operation, &input);
        for (int r = 0; r < operation->result_count; r++) {
            const enum type type = operation->results[r];
            const real got = type == F32          ? round_to(F32, answer.y[r], TO_NEAREST)
                             : isnan(answer.y[r]) ? 0
                                                  : answer.y[r];
            store_bits(type, trial.results[r], i, bits_of(type, got));
            if (type == F32 && isfinite(got))
                expected[i] = fmax(expected[i], (double)fabsl(ulp_error(F32, got, answer.y[r])));
        }
    }
    if (!neighbours.fits ||
        !neighbours_screen(&neighbours, rules, (const void *[]){trial.results[0], trial.results[1]}, errors))
        return 0;
    for (size_t i = 0; i < BLOCK; i++)
        if (!(fabs(errors[i] - expected[i]) < 0x1p-18))
            ck_abort_msg("%s at %#x: %g ulps, not %g", operation->test->name, first + (uint32_t)i, errors[i],
                         expected[i]);
    return 1;
}

TEST(the_short_cut_for_neighbours_measures_as_long_double_would) {
    const struct device device = test_device(FULL);
    const struct strings *tests = swept_tests("math/*/f32");
    const char *asked = getenv("NEIGHBOUR_BLOCKS");
    const uint64_t blocks = asked ? strtoull(asked, NULL, 10) : 12;
    uint64_t tried = 0, taken = 0;
    for (size_t t = 0; t < tests->count; t++) {
        trial.operation = test_operation(tests->items[t], 4);
        if (trial.operation.operand_count > 1 || !vector_oracle_for(&trial.operation) ||
            trial.operation.function->always_flushes)
            continue;
        const struct rules rules = rules_for(&trial.operation, &device, "");
        for (uint64_t b = 0; b < blocks; b++, tried++) {
            struct random random = random_at(t, b);
            const uint32_t binade =
                (uint32_t)(b % 3 ? random_between(&random, 100, 155) : random_between(&random, 0, 254));
            taken += check_short_cut(random_below(&random, 2) << 31 | binade << 23 |
                                         random_below(&random, (1 << 23) - BLOCK),
                                     &rules);
        }
    }
    ck_assert_uint_gt(taken, tried / 2);
}
END_TEST

TEST_EACH(blocks_are_judged_as_mpfr_would, 8) {
    static const char *const flag_sets[] = {"", "-cl-fp32-correctly-rounded-divide-sqrt -cl-denorms-are-zero",
                                            "-cl-no-signed-zeros -cl-finite-math-only",
                                            "-cl-fast-relaxed-math"};
    const struct device device = test_device(_i < 6 ? FULL : EMBEDDED);
    const struct strings *tests = swept_tests(
        (const char *[]){"math/*/f32", "math/*/f64", "math/*/f16", "convert/[dfhlv]*/[fi]64", "integer/*/i64",
                         "relational/*/f32", "convert/v*/f*", "math/[m]*/f32"}[_i]);
    const void *operands[MAX_OPERANDS];
    for (int k = 0; k < MAX_OPERANDS; k++)
        operands[k] = trial.operands[k];
    uint64_t total = 0;
    for (size_t t = 0; t < tests->count; t++) {
        load_inputs(tests->items[t]);
        for (size_t f = 0; f < COUNT_OF(flag_sets); f++) {
            const struct rules rules = rules_for(&trial.operation, &device, flag_sets[f]);
            const struct count expected = make_results(&rules);
            total += expected.failures;
            for (const struct simd_path *const *path = simd_paths();
                 *path && (_i <= 1 || path == simd_paths()); path++) {
                setenv("CLGAUGE_SIMD", (*path)->name, 1);
                const struct count counted = count_in_block(&rules, operands, 0, INPUTS);
                ck_assert_msg(counted.failures == expected.failures,
                              "%s under '%s' on %s: %d failures, but MPFR finds %d", tests->items[t],
                              flag_sets[f], (*path)->name, (int)counted.failures, (int)expected.failures);
                if (rules.bound.most > 0)
                    ck_assert_msg(counted.judged <= expected.judged + INPUTS / 50,
                                  "%s under '%s' on %s: %d judged, but only %d are in its domain",
                                  tests->items[t], flag_sets[f], (*path)->name, (int)counted.judged,
                                  (int)expected.judged);
                /* Where terms cancel, the screening oracle is good only to an absolute bound. */
                if (rules.kind == LIMIT_NONE && !trial.operation.function->bound)
                    ck_assert_msg(counted.far_off == expected.far_off,
                                  "%s under '%s' on %s: %d far off, but MPFR finds %d", tests->items[t],
                                  flag_sets[f], (*path)->name, (int)counted.far_off, (int)expected.far_off);
            }
        }
    }
    ck_assert_uint_gt(total, 20 * tests->count);
}
END_TEST
