#include "reports/faults/trades.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"

static bool has_result(struct entry entry) {
    return entry.worst && entry.worst->verdict != VERDICT_SKIP && entry.worst->verdict <= VERDICT_FAIL;
}

/* A search finds larger errors, so it counts only if both sides had one. */
static const struct record *worst_beside(struct entry entry, struct entry other) {
    return other.searched || !entry.sampled ? entry.worst : entry.sampled;
}

static struct trade trade_of(const char *kind, struct entry entry, struct entry plain) {
    double work = entry.inputs && plain.inputs ? (double)entry.inputs / (double)plain.inputs : 1;
    return (struct trade){kind, worst_beside(entry, plain), worst_beside(plain, entry),
                          work * entry_speed(entry, plain)};
}

static void add_flag_trades(struct records test, struct entry plain, struct trade **trades, size_t *count) {
    struct strings seen = {0};
    for (size_t i = 0; i < test.count; i++) {
        const char *flags_key = test.items[i].flags_key;
        if (!*flags_key || !strings_add_new(&seen, flags_key))
            continue;
        struct entry entry = entry_of(test, flags_key, "");
        struct trade trade = trade_of("flags", entry, plain);
        bool other_speed = trade.speed >= CLEAR_RATIO || (trade.speed > 0 && trade.speed <= 1 / CLEAR_RATIO);
        if (has_result(entry) && (other_speed || (entry.comparable && !entry.same_bits)))
            APPEND(*trades, *count, trade);
    }
    strings_free(&seen);
}

static void add_function_trade(const struct member *member, const char *kind, struct entry entry,
                               struct trade **trades, size_t *count) {
    char *prefix = format("math/%s_", kind);
    if (starts_with(entry.worst->test, prefix)) {
        char *test = format("math/%s", entry.worst->test + strlen(prefix));
        struct entry plain = entry_of(member_test(member, test), "", "");
        if (has_result(plain))
            APPEND(*trades, *count, trade_of(kind, entry, plain));
        free(test);
    }
    free(prefix);
}

struct trade *trades_of(const struct member *member, size_t *count) {
    struct trade *trades = NULL;
    *count = 0;
    for (struct records test = {0}; member_next_test(member, &test);) {
        struct entry plain = entry_of(test, "", "");
        if (has_result(plain) && !is_probe(test.items)) {
            add_flag_trades(test, plain, &trades, count);
            add_function_trade(member, "native", plain, &trades, count);
            add_function_trade(member, "half", plain, &trades, count);
        }
    }
    return trades;
}
