/* The result of one cell. Its JSON text is kept whole; the fields that every writer needs stand beside it. */
#pragma once

#include "harness/base/json.h"
#include "harness/base/text.h"

/* In rising order of badness. */
enum verdict {
    VERDICT_SKIP,
    VERDICT_PASS,
    VERDICT_MEASURED,
    VERDICT_FAIL,
    VERDICT_BUILD_ERROR,
    VERDICT_ERROR,
    VERDICT_TIMEOUT,
    VERDICT_CRASH,
    VERDICT_COUNT,
};

extern const char *const verdict_names[VERDICT_COUNT];

static inline bool is_failure(enum verdict verdict) {
    return verdict >= VERDICT_FAIL;
}

/* How a cell stands against a baseline: its `baseline` field. */
enum mark {
    MARK_NONE,
    MARK_NEW,   /* fails, and did not in the baseline */
    MARK_WORSE, /* fails worse than it did, is measured at over twice the error, or is now skipped */
    MARK_KNOWN, /* fails no worse than it did */
    MARK_FLAKY, /* the baseline says that it comes and goes */
    MARK_FIXED, /* failed, and no longer does */
    MARK_COUNT,
};

extern const char *const mark_names[MARK_COUNT];

static inline bool is_regression(enum mark mark) {
    return mark == MARK_NEW || mark == MARK_WORSE;
}

/* Strings are "" and numbers NAN or 0 where the record has no such field. */
struct record {
    char *test, *variant, *flags;
    char *flags_key; /* the same for every order of the flags */
    int device, width;
    enum verdict verdict;
    char *reason;
    uint64_t inputs, failures, kernel_ns;
    uint64_t
        not_finite; /* of a measured cell: wrong or missing NaNs and infinities, which max_ulp leaves out */
    double max_ulp, limit_ulp;
    double limit_used; /* the worst error as a share of its limit */
    char *digest, *stimulus;
    bool order_dependent;
    bool flaky;        /* in a baseline: its verdict varies from run to run */
    bool verdict_only; /* in a baseline: kept from a run with other inputs or on another model */
    enum mark mark;
    char *line; /* the whole record as JSON */
};

static inline bool record_is_flaky(const struct record *record) {
    return record->flaky || record->mark == MARK_FLAKY;
}

/* A record without its key: the verdict, the reason if not NULL, and `fields` if not NULL. */
json_t *outcome_to_json(enum verdict verdict, const char *reason, json_t *fields);
/* False if a key field or the verdict is missing or malformed. */
bool record_from_json(struct record *record, const json_t *json, struct error *error);
/* The same, with a `line` that the caller has at hand. Takes it over, even on failure. */
bool record_from_line(struct record *record, const json_t *json, char *line, struct error *error);
/* These two also change `line`. */
void record_set_device(struct record *record, int device);
void record_set_mark(struct record *record, enum mark mark);
/* Every field, for the caller to release. */
json_t *record_json(const struct record *record);
/* One field, parsed alone, for the caller to release; NULL if it is absent. Far cheaper than record_json. */
json_t *record_field(const struct record *record, const char *key);
/* By device, test, variant, flags and width: 0 for equal keys. */
int record_compare(const struct record *a, const struct record *b);
/* The same without the device. */
int record_compare_cells(const struct record *a, const struct record *b);
/* The cell in words: test, variant, flags and width. The caller frees it. */
char *record_title(const struct record *record);
void record_free(struct record *record);
