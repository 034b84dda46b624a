/* Which logs of atomic calls have an order. */
#include "suite/atomic/atomic.h"
#include "tests/support/support.h"

static const struct {
    struct atomic_step step;
    uint64_t start, end;
    struct atomic_call calls[3]; /* item, operand, found, second, refused */
    bool legal;
} histories[] = {
    {{.how = COMBINE_ADD}, 10, 17, {{0, 1, 16}, {1, 2, 10}, {2, 4, 12}}, true},
    {{.how = COMBINE_ADD}, 10, 15, {{0, 1, 14}, {1, 2, 10}, {2, 4, 10}}, false}, /* a lost update */
    {{.how = COMBINE_ADD}, 10, 17, {{0, 1, 11}, {1, 2, 13}, {2, 4, 17}}, false}, /* the new values */
    {{.how = COMBINE_ADD}, 10, 18, {{0, 1, 10}, {1, 2, 11}, {2, 4, 13}}, false},
    {{.how = COMBINE_MAX}, 5, 9, {{0, 9, 7}, {1, 7, 5}, {2, 1, 7}}, true},
    {{.how = COMBINE_MAX}, 5, 9, {{0, 9, 7}, {1, 7, 5}, {2, 1, 8}}, false},        /* it never held 8 */
    {{.effect = EFFECT_EXCHANGE}, 0, 1, {{0, 1, 0}, {1, 2, 3}, {2, 3, 2}}, false}, /* a ring apart */
    {{.effect = EFFECT_COMPARE_WEAK}, 0, 2, {{0, 1, 0, 0, true}, {1, 2, 0, 0}, {2, 3, 2, 0, true}}, true},
    {{.effect = EFFECT_COMPARE_STRONG}, 0, 2, {{0, 1, 0, 0, true}, {1, 2, 0, 0}, {2, 3, 2, 0, true}}, false},
    {{.effect = EFFECT_COMPARE_WEAK}, 0, 3, {{0, 1, 0, 0}, {1, 2, 1, 1}, {2, 3, 2, 7}}, false},
    {{.effect = EFFECT_STORE_LOAD}, 0, 2, {{0, 1, 3}, {1, 2, 2}, {2, 3, 3}}, true},
    {{.effect = EFFECT_STORE_LOAD}, 0, 2, {{0, 1, 0}, {1, 2, 2}, {2, 3, 3}}, false},
    {{.effect = EFFECT_TEST_AND_SET}, 0, 1, {{0, 0, 1}, {1, 0, 0}, {2, 0, 1}}, true},
    {{.effect = EFFECT_TEST_AND_SET}, 0, 1, {{0, 0, 0}, {1, 0, 0}, {2, 0, 1}}, false},
    {{.effect = EFFECT_CLEAR_AND_SET}, 1, 1, {{0, 0, 1}, {1, 0, 1}, {2, 0, 1}}, false},
    {{.effect = EFFECT_PUBLISH}, 0, 2, {{0, 70, 3, 90}, {1, 80, 1, 70}, {2, 90, 0}}, true},
    {{.effect = EFFECT_PUBLISH}, 0, 2, {{0, 70, 3, 0}, {1, 80, 1, 70}, {2, 90, 0}}, false}, /* a stale note */
};

static bool is_legal(struct atomic_history history) {
    const struct history_fault fault = judge_history(&history);
    const bool legal = !fault.got;
    free(fault.got);
    free(fault.want);
    return legal;
}

TEST_EACH(worked_histories, COUNT_OF(histories)) {
    ck_assert_int_eq(is_legal((struct atomic_history){&histories[_i].step, U32, histories[_i].start,
                                                      histories[_i].end, histories[_i].calls, 3}),
                     histories[_i].legal);
}

/* Tries every order of the calls that `left` has a bit for. */
static bool has_order(const struct atomic_history *history, unsigned left, uint64_t value) {
    for (size_t i = 0; i < history->count; i++)
        if ((left >> i & 1) && history->calls[i].found == value &&
            has_order(history, left & ~(1U << i), value_after(history, &history->calls[i], value)))
            return true;
    return !left && value == history->end;
}

TEST(the_judge_agrees_with_a_search_of_all_orders) {
    size_t legal = 0;
    for (size_t round = 0; round < 20000; round++) {
        struct random random = random_at(1, round);
        const struct atomic_step step = {"", round % 3 ? EFFECT_COMBINE : EFFECT_EXCHANGE,
                                         round % 2 ? COMBINE_XOR : COMBINE_MIN};
        struct atomic_call calls[4];
        for (size_t i = 0; i < COUNT_OF(calls); i++)
            calls[i] = (struct atomic_call){i, random_below(&random, 3), random_below(&random, 3)};
        const struct atomic_history history = {&step, U32, random_below(&random, 3), random_below(&random, 3),
                                               calls, 4};
        ck_assert_int_eq(is_legal(history), has_order(&history, 15, history.start));
        legal += is_legal(history);
    }
    ck_assert_uint_gt(legal, 500);
}
