#include "reports/faults/trades.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"

/* A test's cells under one flag set. */
struct side {
    struct entry entry;
    double inputs; /* of the cells that were timed */
};

static struct side side_of(const struct record *const *records, size_t count, const char *flags_key) {
    struct side side = {.entry = entry_of(records, count, flags_key, "")};
    for (size_t i = 0; i < count; i++)
        if (records[i]->kernel_ns && strcmp(records[i]->flags_key, flags_key) == 0)
            side.inputs += (double)records[i]->inputs;
    return side;
}

static bool has_result(struct side side) {
    const struct record *worst = side.entry.worst;
    return worst && worst->verdict != VERDICT_SKIP && worst->verdict <= VERDICT_FAIL;
}

static struct trade trade_of(const char *kind, struct side side, struct side plain) {
    double work = side.inputs > 0 && plain.inputs > 0 ? side.inputs / plain.inputs : 1;
    return (struct trade){kind, side.entry.worst, plain.entry.worst,
                          work * entry_speed(side.entry, plain.entry)};
}

static void add_flag_trades(const struct record *const *records, size_t record_count, struct side plain,
                            struct trade **trades, size_t *count) {
    struct strings seen = {0};
    for (size_t i = 0; i < record_count; i++) {
        if (!*records[i]->flags_key || strings_contain(&seen, records[i]->flags_key))
            continue;
        strings_add(&seen, records[i]->flags_key);
        struct side side = side_of(records, record_count, records[i]->flags_key);
        struct trade trade = trade_of("flags", side, plain);
        bool other_speed = trade.speed >= CLEAR_RATIO || (trade.speed > 0 && trade.speed <= 1 / CLEAR_RATIO);
        if (has_result(side) && (other_speed || (side.entry.comparable && !side.entry.same_bits)))
            APPEND(*trades, *count, trade);
    }
    strings_free(&seen);
}

static void add_function_trade(const struct member *member, const char *kind, struct side side,
                               struct trade **trades, size_t *count) {
    char *prefix = format("math/%s_", kind);
    if (starts_with(side.entry.worst->test, prefix)) {
        char *test = format("math/%s", side.entry.worst->test + strlen(prefix));
        size_t record_count;
        const struct record **records = member_test(member, test, &record_count);
        struct side plain = side_of(records, record_count, "");
        if (has_result(plain))
            APPEND(*trades, *count, trade_of(kind, side, plain));
        free(records);
        free(test);
    }
    free(prefix);
}

struct trade *trades_of(const struct member *member, size_t *count) {
    struct trade *trades = NULL;
    *count = 0;
    for (size_t first = 0, record_count = 0; first < member->count; first += record_count) {
        const struct record **records = member_test(member, member->records[first].test, &record_count);
        struct side plain = side_of(records, record_count, "");
        if (has_result(plain) && !starts_with(records[0]->test, "probe/")) {
            add_flag_trades(records, record_count, plain, &trades, count);
            add_function_trade(member, "native", plain, &trades, count);
            add_function_trade(member, "half", plain, &trades, count);
        }
        free(records);
    }
    return trades;
}
