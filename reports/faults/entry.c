#include "reports/faults/entry.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

/* Below this, a cell's time is mostly the cost of launching. */
enum { MEANINGFUL_NS = 500000 };

static bool is_worse(const struct record *a, const struct record *b) {
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    if (!isnan(a->limit_used) && !isnan(b->limit_used) && a->limit_used != b->limit_used)
        return a->limit_used > b->limit_used;
    return a->max_ulp > b->max_ulp;
}

static const struct record *like_in(struct records row, const struct record *record, const char *flags_key) {
    for (const struct record *like = row.items; like < row.items + row.count; like++)
        if (like->width == record->width && strcmp(like->flags_key, flags_key) == 0 &&
            strcmp(like->variant, record->variant) == 0)
            return like;
    return NULL;
}

struct entry entry_of(struct records row, const char *flags_key, const char *first_key) {
    struct entry entry = {0};
    bool differs = false, unknown = false;
    for (size_t i = 0; i < row.count; i++) {
        const struct record *record = &row.items[i];
        if (strcmp(record->flags_key, flags_key) != 0)
            continue;
        if (!entry.worst || is_worse(record, entry.worst))
            entry.worst = record;
        entry.kernel_ns += record->kernel_ns;
        entry.inputs += record->kernel_ns ? record->inputs : 0;
        entry.timed += record->kernel_ns > 0;
        if (record->verdict == VERDICT_SKIP || record->order_dependent)
            continue;
        const struct record *like = like_in(row, record, first_key);
        if (like && like != record && *like->digest && *record->digest) {
            entry.comparable = true;
            differs |= strcmp(like->digest, record->digest) != 0;
        } else {
            unknown = true;
        }
    }
    entry.same_bits = entry.comparable && !differs && !unknown;
    return entry;
}

char *limit_text(const struct record *record) {
    if (isnan(record->limit_ulp))
        return duplicate("");
    if (record->correctly_rounded && (record->limit_ulp == 0.5 || record->limit_ulp == 1))
        return duplicate("cr");
    return record->limit_ulp < 1e4 ? format("%.4g", record->limit_ulp) : short_number(record->limit_ulp);
}

static char *error_text(const struct record *record, bool with_limit) {
    if (isnan(record->limit_ulp) && !isnan(record->limit_used)) {
        double percent = 100 * record->limit_used;
        if (percent > 0 && percent < 1)
            return duplicate("<1%");
        return percent < 999.5 ? format("%.0f%%", percent) : duplicate(with_limit ? ">999%" : "over");
    }
    if (isnan(record->max_ulp))
        return duplicate(record->verdict == VERDICT_PASS   ? "ok"
                         : record->verdict == VERDICT_FAIL ? "fail"
                                                           : "ran");
    char *error =
        record->max_ulp < 0.005 && record->max_ulp > 0 ? duplicate("0.00") : short_number(record->max_ulp);
    char *limit = with_limit ? limit_text(record) : duplicate("");
    char *text = format("%s%s%s", error, *limit ? "/" : "", limit);
    free(error);
    free(limit);
    return text;
}

char *entry_text(const struct record *record, bool with_limit) {
    static const char *const words[VERDICT_COUNT][2] = {
        [VERDICT_SKIP] = {"skip", "skip"},   [VERDICT_BUILD_ERROR] = {"bld", "no build"},
        [VERDICT_ERROR] = {"err", "error"},  [VERDICT_TIMEOUT] = {"hang", "timeout"},
        [VERDICT_CRASH] = {"dead", "crash"},
    };
    if (words[record->verdict][0])
        return duplicate(words[record->verdict][with_limit]);
    return *record->brief ? format("%.*s", with_limit ? 9 : 4, record->brief)
                          : error_text(record, with_limit);
}

char *worst_text(const struct record *record) {
    const struct worst *worst = record->worst;
    if (!worst)
        return duplicate("");
    char *arguments = strings_join(&worst->args, " ");
    const char *const parts[][2] = {
        {"input", arguments}, {"got", worst->got}, {"want", worst->want}, {"at", worst->where}};
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i][1])
            text_add(&text, "%s%s %s", text.length ? ", " : "", parts[i][0], parts[i][1]);
    free(arguments);
    return text_take(&text);
}

double entry_speed(struct entry entry, struct entry reference) {
    if (entry.timed == 0 || entry.timed != reference.timed ||
        smaller(entry.kernel_ns, reference.kernel_ns) < MEANINGFUL_NS * entry.timed)
        return 0;
    return (double)reference.kernel_ns / (double)entry.kernel_ns;
}
