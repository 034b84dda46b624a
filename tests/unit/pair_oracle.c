/* The double-double oracle for f64 against MPFR. PAIR_INPUTS=N tries more inputs, and prints the worst
 * errors. */
#include <math.h>

#include "harness/base/memory.h"
#include "harness/inputs/region.h"
#include "harness/simd/simd.h"
#include "harness/sweep/block.h"
#include "tests/support/judging.h"
#include "tests/support/support.h"

enum { INPUTS = 1024, ARRAYS = 2 * PAIR_ARRAYS };

static struct input inputs[INPUTS];
static double x[2][INPUTS], y[ARRAYS][INPUTS];

/* Samples, and the inputs that a search aims at. */
static void draw_inputs(const struct sampler *sampler, uint64_t first) {
    const struct operation *operation = sampler->operation;
    for (size_t i = 0; i < INPUTS; i++) {
        struct random random = random_at(11, first + i);
        sample(sampler, (first + i) * 7, &inputs[i]);
        if (i % 2) {
            const struct region region = region_aimed(sampler, &random);
            for (int k = 0; k < operation->operand_count; k++)
                inputs[i].bits[k] = region_bits(&region, k, first, i);
            input_decode(operation, &inputs[i]);
        }
        for (int k = 0; k < operation->operand_count; k++)
            x[k][i] = (double)inputs[i].x[k];
    }
}

static void run_on(const struct simd_path *path, const struct operation *operation, double (*to)[INPUTS]) {
    setenv("CLGAUGE_SIMD", path->name, 1);
    vector_oracle_for(operation)->run((double *[]){x[0], x[1]},
                                      (double *[]){to[0], to[1], to[2], to[3], to[4], to[5]}, INPUTS);
}

static bool is_ordinary(const struct operation *operation, size_t i) {
    return isfinite(x[0][i]) && x[0][i] != 0 &&
           (operation->operand_count == 1 || (isfinite(x[1][i]) && x[1][i] != 0));
}

/* Relative; below 0 where the oracle gives no answer. Beyond the range of f64, only the side and the sign
 * count. */
static double error_of(const double (*pair)[INPUTS], size_t i, real exact, real rest) {
    const double high = pair[0][i], exponent = pair[2][i];
    if (isnan(exponent))
        return isnan(exact) ? 0 : INFINITY;
    if (!(fabs(high) > 0x1p-400 && fabs(high) < 0x1p400))
        return -1;
    const real scale = power_of_two((int)exponent), value = high * scale;
    if (isnan(exact) || isinf(exact) || exact == 0 || signbit(exact) != signbit(value))
        return INFINITY;
    if ((fabsl(exact) > 0x1p1030L && fabsl(value) > 0x1p1030L) ||
        (fabsl(exact) < 0x1p-1200L && fabsl(value) < 0x1p-1200L))
        return 0;
    return (double)fabsl((value - exact + pair[1][i] * scale - rest) / exact);
}

static void expect_same_bits_on_every_path(const struct operation *operation) {
    static double other[ARRAYS][INPUTS];
    for (const struct simd_path *const *path = simd_paths() + 1; *path; path++) {
        run_on(*path, operation, other);
        for (int array = 0; array < operation->result_count * PAIR_ARRAYS; array++)
            for (size_t i = 0; i < INPUTS; i++)
                if (is_ordinary(operation, i) && other[array][i] != y[array][i] && !isnan(y[array][i]))
                    ck_abort_msg("%s(%a, %a) differs on %s", operation->test->name, x[0][i], x[1][i],
                                 (*path)->name);
    }
}

static void hold_against_mpfr(const struct operation *operation, uint64_t count) {
    struct sampler sampler = sampler_new(operation, 7);
    double worst = 0;
    uint64_t answered = 0;
    for (uint64_t first = 0; first < count; first += INPUTS) {
        draw_inputs(&sampler, first);
        run_on(simd_paths()[0], operation, y);
        expect_same_bits_on_every_path(operation);
        for (size_t i = 0; i < INPUTS; i++) {
            const struct answer exact = settled_answer(operation, &inputs[i]);
            for (int r = 0; r < operation->result_count && is_ordinary(operation, i); r++) {
                const double error = error_of(y + (size_t)r * PAIR_ARRAYS, i, exact.y[r], exact.rest[r]);
                if (error > PAIR_SLACK)
                    ck_abort_msg("%s(%a, %a) is off by %a of %La", operation->test->name, x[0][i], x[1][i],
                                 error, exact.y[r]);
                answered += error >= 0;
                worst = fmax(worst, error);
            }
        }
    }
    ck_assert_msg(answered > count / 2, "%s is seldom answered", operation->test->name);
    if (getenv("PAIR_INPUTS"))
        printf("%s: 2^%.1f at worst\n", operation->test->name, log2(worst));
    sampler_free(&sampler);
}

TEST(the_double_double_oracle_stays_within_its_slack) {
    const char *asked = getenv("PAIR_INPUTS");
    const struct strings *tests = swept_tests("math/*/f64");
    size_t covered = 0;
    for (size_t t = 0; t < tests->count; t++) {
        const struct operation operation = test_operation(tests->items[t], 4);
        if (vector_oracle_for(&operation)) {
            hold_against_mpfr(&operation, asked ? strtoull(asked, NULL, 10) : 3 * INPUTS);
            covered++;
        }
    }
    ck_assert_uint_ge(covered, 40);
}
END_TEST

/* Oclgrind maps its buffers at multiples of 16 bytes. */
TEST_EACH(results_may_lie_at_any_address, 2) {
    _Alignas(64) static uint64_t operands[BLOCK + 1], results[BLOCK + 1];
    const struct operation operation = test_operation(_i ? "math/sqrt/f64" : "math/sqrt/f32", 1);
    const struct device device = test_device(FULL);
    const struct rules rules = rules_for(&operation, &device, "");
    for (size_t i = 0; i < BLOCK; i++) {
        store_bits(operation.type, operands + 1, i, bits_of(operation.type, (real)(i * i)));
        store_bits(operation.type, results + 1, i, bits_of(operation.type, (real)(i + (i == 77))));
    }
    struct error_tally tally;
    tally_clear(&tally);
    struct input_block *block = block_new(&operation);
    block_load(block, (const void *[]){operands + 1}, 0, BLOCK);
    block_judge(block, &rules, (const void *[]){results + 1}, &tally);
    block_free(block);
    ck_assert_uint_eq(tally.judged, BLOCK);
    ck_assert_uint_eq(tally.failures, 1);
}
END_TEST
