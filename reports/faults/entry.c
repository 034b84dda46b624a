#include "reports/faults/entry.h"

#include <math.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/sighting.h"

/* Below this, a cell's time is mostly the cost of launching. */
enum { MEANINGFUL_NS = 500000 };

static bool is_worse(const struct record *a, const struct record *b) {
    if (a->verdict != b->verdict)
        return a->verdict > b->verdict;
    if (a->verdict == VERDICT_FAIL) {
        const struct cell_sighting x = gravest_sighting(a), y = gravest_sighting(b);
        if (rank_of_sighting(&x) != rank_of_sighting(&y))
            return rank_of_sighting(&x) < rank_of_sighting(&y);
    }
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
    bool differs = false, unknown = false, sampled = false;
    for (size_t i = 0; i < row.count; i++) {
        const struct record *record = &row.items[i];
        if (strcmp(record->flags_key, flags_key) != 0)
            continue;
        if (!entry.worst || is_worse(record, entry.worst))
            entry.worst = record;
        if (!is_search(record) && (!entry.sampled || is_worse(record, entry.sampled)))
            entry.sampled = record;
        entry.searched |= is_search(record);
        sampled |= record->verdict != VERDICT_SKIP && !record->all_inputs;
        if (record->kernel_ns && !is_search(record)) {
            entry.kernel_ns += record->kernel_ns;
            entry.inputs += record->inputs;
            entry.timed++;
        }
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
    entry.all_inputs = entry_ran(entry) && !sampled;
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

static const struct failure_words *words_of_finding(unsigned causes) {
    static const struct failure_words words[CAUSE_COUNT] = {
        [CAUSE_OUT_OF_BOUNDS_READ] = {"overrun", "oob", "an access is out of bounds"},
        [CAUSE_OUT_OF_BOUNDS_WRITE] = {"overrun", "oob", "an access is out of bounds"},
        [CAUSE_UNWRITTEN_OUTPUT] = {"unwritten", "unw", "a result is never stored"},
        [CAUSE_DATA_RACE] = {"race", "rac", "there is a data race"},
        [CAUSE_UNINITIALIZED] = {"uninit", "ini", "a value is uninitialized"},
        [CAUSE_DIVERGENT_BARRIER] = {"barrier", "bar", "not all work-items reach a barrier"},
        [CAUSE_UNDEFINED] = {"undefined", "und", "the kernel does what is undefined"},
    };
    return &words[__builtin_ctz(causes)];
}

const struct failure_words *failure_words_of(const struct record *record) {
    static const struct failure_words by_class[CLASS_COUNT] = {
        [CLASS_ORDINARY] = {"wrong", "bad", "a result is wrong"},
        [CLASS_ZERO] = {"at zero", "at0", "wrong for a zero"},
        [CLASS_HUGE] = {"at huge", "max", "wrong for huge values"},
        [CLASS_SUBNORMAL] = {"at tiny", "min", "wrong for tiny or subnormal values"},
        [CLASS_INFINITE] = {"at inf", "inf", "wrong for an infinity"},
        [CLASS_NAN] = {"at NaN", "NaN", "wrong for a NaN"},
    };
    static const struct failure_words zero = {"zero sign", "-0", "a zero has the wrong sign"},
                                      sign = {"sign", "sgn", "a result has the wrong sign"},
                                      rounding = {"rounding", "rnd", "a result is not correctly rounded"},
                                      inexact = {"not exact", "exa", "a result that must be exact is not"};
    if (record->verdict != VERDICT_FAIL || *record->observed)
        return NULL;
    const struct cell_sighting sighting = gravest_sighting(record);
    if ((record->causes & KERNEL_FAULTS) || sighting.effect == EFFECT_UNWRITTEN)
        return words_of_finding(record->causes & KERNEL_FAULTS ? record->causes & KERNEL_FAULTS
                                                               : CAUSE_BIT(CAUSE_UNWRITTEN_OUTPUT));
    if (sighting.effect == EFFECT_ZERO_SIGN)
        return &zero;
    if (sighting.effect == EFFECT_INEXACT && record->correctly_rounded)
        return &rounding;
    const bool is_over = record->limit_ulp > 0 && !record->correctly_rounded
                             ? record->max_ulp > record->limit_ulp
                             : isnan(record->limit_ulp) && record->limit_used > 1;
    const bool by_error =
        sighting.example.kind == FAILURE_OVER_LIMIT || sighting.example.kind == FAILURE_OTHER;
    if (is_over && by_error && sighting.effect != EFFECT_SIGN &&
        (sighting.effect == EFFECT_INEXACT ||
         (sighting.input_class == CLASS_ORDINARY && (record->max_ulp < 1e4 || is_users(&sighting)))))
        return NULL;
    if (sighting.input_class != CLASS_ORDINARY)
        return &by_class[sighting.input_class];
    return sighting.effect == EFFECT_SIGN                                                    ? &sign
           : sighting.example.kind == FAILURE_EDGE_CASE && sighting.effect == EFFECT_INEXACT ? &inexact
                                                                                             : by_class;
}

static char *error_text(const struct record *record, bool with_limit) {
    if (isnan(record->limit_ulp) && !isnan(record->limit_used)) {
        double percent = 100 * record->limit_used;
        if (percent > 0 && percent < 1)
            return duplicate("<1%");
        return percent < 999.5 ? format("%.0f%%", percent) : duplicate(with_limit ? ">999%" : "over");
    }
    if (isnan(record->max_ulp))
        return duplicate(record->verdict == VERDICT_PASS ? "ok" : "ran");
    char *error =
        record->max_ulp < 0.005 && record->max_ulp > 0 ? duplicate("0.00") : short_number(record->max_ulp);
    if (with_limit && record->max_ulp > record->limit_ulp && strtod(error, NULL) <= record->limit_ulp) {
        free(error); /* it must not read as the limit itself */
        error = format("%.3f", ceil(1000 * record->max_ulp) / 1000);
    }
    char *limit = with_limit ? limit_text(record) : duplicate("");
    char *text = format("%s%s%s", error, !*limit ? "" : record->verdict == VERDICT_FAIL ? ">" : "/", limit);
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
    const struct failure_words *why = failure_words_of(record);
    if (why)
        return duplicate(with_limit ? why->word : why->shortest);
    return *record->brief && (record->verdict != VERDICT_FAIL || *record->observed)
               ? format("%.*s", with_limit ? 9 : 4, record->brief)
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

char *speed_text(double speed) {
    return speed < 0.095 ? format("1/%.0fx", 1 / speed) : format("%.*fx", speed < 9.95 ? 1 : 0, speed);
}

double entry_speed(struct entry entry, struct entry reference) {
    if (entry.timed == 0 || entry.timed != reference.timed ||
        smaller(entry.kernel_ns, reference.kernel_ns) < MEANINGFUL_NS * entry.timed)
        return 0;
    return (double)reference.kernel_ns / (double)entry.kernel_ns;
}
