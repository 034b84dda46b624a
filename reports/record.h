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

/* Strings are "" and numbers NAN or 0 where the record has no such field. */
struct record {
    char *test, *variant, *flags;
    char *flags_key; /* the same for every order of the flags */
    int device, width;
    enum verdict verdict;
    char *reason;
    uint64_t inputs, failures, kernel_ns;
    double max_ulp, limit_ulp;
    double limit_used; /* the worst error as a share of its limit */
    char *digest, *stimulus;
    bool order_dependent;
    char *line; /* the whole record as JSON */
};

/* A record without its key: the verdict, the reason if not NULL, and `fields` if not NULL. */
json_t *outcome_to_json(enum verdict verdict, const char *reason, json_t *fields);
/* False if a key field or the verdict is missing or malformed. */
bool record_from_json(struct record *record, const json_t *json, struct error *error);
/* Every field, for the caller to release. */
json_t *record_json(const struct record *record);
/* By device, test, variant, flags and width: 0 for equal keys. */
int record_compare(const struct record *a, const struct record *b);
void record_free(struct record *record);
