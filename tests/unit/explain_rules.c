/* The table that leads from evidence to causes and a conclusion. */
#include "harness/explain/evidence.h"
#include "harness/inputs/random.h"
#include "tests/support/support.h"

#define USERS FACT_USERS_KERNEL
#define BEYOND FACT_BEYOND_ROUNDING

static const struct {
    enum fact facts[6];
    enum conclusion conclusion;
} situations[] = {
    {{NO_FACT}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_MISSES, BEYOND}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_MISSES, BEYOND, FACT_RIGHT_ELSEWHERE}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_CLEAN, BEYOND, FACT_RIGHT_ELSEWHERE}, CONCLUSION_DEVICE},
    {{USERS, FACT_SANITIZER_FINDING, FACT_TIMEOUT, FACT_RIGHT_ELSEWHERE}, CONCLUSION_KERNEL},
    /* Two drivers can share a fault. */
    {{USERS, FACT_CLEAN, BEYOND, FACT_RIGHT_ELSEWHERE, FACT_WRONG_ELSEWHERE}, CONCLUSION_DEVICE},
    {{USERS, FACT_CLEAN, BEYOND, FACT_RIGHT_ELSEWHERE, FACT_GROUPS_OPEN}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_CLEAN, BEYOND, FACT_RIGHT_ELSEWHERE, FACT_OUT_OF_RANGE}, CONCLUSION_KERNEL},
    {{USERS, FACT_CLEAN, FACT_MISSES, FACT_RELAXED, FACT_NOT_FINITE}, CONCLUSION_KERNEL},
    {{FACT_MISSES, BEYOND, FACT_RIGHT_ELSEWHERE, FACT_COOPERATES}, CONCLUSION_UNKNOWN},
    {{FACT_CLEAN, BEYOND, FACT_RIGHT_ELSEWHERE, FACT_VARIANT_WRONG_EVERYWHERE}, CONCLUSION_UNKNOWN},
    {{FACT_MISSES, BEYOND, FACT_WRONG_ELSEWHERE}, CONCLUSION_UNKNOWN},
    /* Only the oracle's own driver agrees with the oracle. */
    {{USERS, FACT_MISSES, BEYOND, FACT_PLAIN_IS_RIGHT, FACT_WRONG_ELSEWHERE}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_MISSES, FACT_NO_ESTIMATE, FACT_WRONG_ELSEWHERE}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_GUARD_FAULT, BEYOND, FACT_RIGHT_ELSEWHERE}, CONCLUSION_UNKNOWN},
    {{USERS, FACT_TIMEOUT, BEYOND, FACT_WRONG_ELSEWHERE}, CONCLUSION_UNKNOWN},
    {{FACT_ONE_OPERATION, FACT_MISSES, BEYOND, FACT_WRONG_ELSEWHERE}, CONCLUSION_DEVICE},
};

TEST_EACH(a_situation_gets_its_conclusion, COUNT_OF(situations)) {
    struct evidence evidence = {0};
    for (const enum fact *fact = situations[_i].facts; *fact != NO_FACT; fact++)
        evidence.has[*fact] = true;
    ck_assert_int_eq(explanation_of(&evidence).conclusion, situations[_i].conclusion);
}

TEST(every_conclusion_has_evidence_for_it) {
    static const struct evidence_test grounds[CONCLUSION_COUNT] = {
        [CONCLUSION_ROUNDING] = {.when = {FACT_WITHIN_ROUNDING},
                                 .unless = {FACT_NOT_FINITE, BEYOND, FACT_DOUBLE_MISSES, FACT_AS_EXPECTED,
                                            FACT_SANITIZER_FINDING}},
        [CONCLUSION_DEVICE] = {.any = {FACT_ONE_OPERATION, FACT_RIGHT_ELSEWHERE, FACT_CURED,
                                       FACT_PLAIN_IS_RIGHT},
                               .unless = {FACT_SANITIZER_FINDING}},
        [CONCLUSION_KERNEL] = {.any = {FACT_SANITIZER_FINDING, FACT_GUARD_FAULT, FACT_KNOWN_FLAW,
                                       FACT_BUILD_ERROR, FACT_RELAXED, FACT_COARSE_CALL, FACT_OUT_OF_RANGE}},
    };
    for (uint64_t round = 0; round < 100000; round++) {
        struct random random = random_at(1, round);
        struct evidence evidence = {0};
        for (enum fact fact = NO_FACT + 1; fact < FACT_COUNT; fact++)
            evidence.has[fact] = random_below(&random, 8) == 0;
        const struct explanation explanation = explanation_of(&evidence);
        const enum conclusion conclusion = explanation.conclusion;
        const bool is_cleared = evidence.has[FACT_CLEAN] || evidence.has[FACT_ONE_OPERATION];
        if (!evidence_passes(&evidence, &grounds[conclusion]) || !*explanation.fix ||
            (conclusion == CONCLUSION_DEVICE && !is_cleared))
            ck_abort_msg("round %d: %s", (int)round, conclusion_names[conclusion]);
    }
}

TEST(a_problem_is_ill_conditioned_from_the_loss_of_two_digits) {
    struct evidence evidence = {.has[FACT_WITHIN_ROUNDING] = true, .causes = CAUSE_BIT(CAUSE_CONTRACTION)};
    note_amplification(&evidence, 99);
    ck_assert_uint_eq(explanation_of(&evidence).causes, CAUSE_BIT(CAUSE_CONTRACTION));
    note_amplification(&evidence, 100);
    ck_assert(explanation_of(&evidence).causes & CAUSE_BIT(CAUSE_ILL_CONDITIONED));
}
