/* One entry of the table: the records of a row under one flag set, in a few characters. */
#pragma once

#include "harness/base/flags.h"
#include "harness/record/results.h"

/* Less of a difference in speed than this is within the noise of one launch. */
#define CLEAR_RATIO 1.5

/* Under these flags less is asked of a result. */
enum { LENIENT_FLAGS = FLAG_UNSAFE_MATH | FLAG_FINITE_MATH | FLAG_NO_SIGNED_ZEROS | FLAG_DENORMS_ARE_ZERO };

struct entry {
    const struct record *worst;   /* NULL if there is no record */
    const struct record *sampled; /* the worst that is no search; NULL if there is none */
    bool searched;
    bool same_bits;     /* every record has the digest of its like in the first column */
    bool comparable;    /* there are digests on both sides */
    bool all_inputs;    /* every record that ran tried them all */
    uint64_t kernel_ns; /* of the records that ran, but for searches: their inputs differ */
    uint64_t inputs;    /* of the same */
    size_t timed;       /* how many those are */
};

static inline bool entry_ran(struct entry entry) {
    return entry.worst && entry.worst->verdict != VERDICT_SKIP;
}

static inline bool entry_failed(struct entry entry) {
    return entry.worst && is_failure(entry.worst->verdict);
}

/* Probes have tables of their own. */
static inline bool is_probe(const struct record *record) {
    return starts_with(record->test, "probe/");
}

/* `first_key` is the flags_key of the column that the others are compared with. */
struct entry entry_of(struct records row, const char *flags_key, const char *first_key);
/* Why a cell fails, where its error does not say it. */
struct failure_words {
    const char *word, *shortest; /* of up to nine characters, and of up to three */
    const char *meaning;
};

/* NULL unless the verdict is `fail`, and for a plain error over the limit. */
const struct failure_words *failure_words_of(const struct record *record);
/* The worst error, with its limit if `with_limit`: 0.93/3, or 3.30>3. Or the verdict or the reason to fail in
 * a word. The caller frees it. */
char *entry_text(const struct record *record, bool with_limit);
/* "input X, got Y, want Z", or "". The caller frees it. */
char *worst_text(const struct record *record);
/* The limit alone; "" if there is none. */
char *limit_text(const struct record *record);
/* Such as 2.5x or 1/30x. The caller frees it. */
char *speed_text(double speed);
/* How many times faster than `reference`; 0 if either ran too briefly to tell. */
double entry_speed(struct entry entry, struct entry reference);
