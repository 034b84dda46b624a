#include "reports/record.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"

const char *const verdict_names[VERDICT_COUNT] = {
    [VERDICT_SKIP] = "skip",
    [VERDICT_PASS] = "pass",
    [VERDICT_MEASURED] = "measured",
    [VERDICT_FAIL] = "fail",
    [VERDICT_BUILD_ERROR] = "build-error",
    [VERDICT_ERROR] = "error",
    [VERDICT_TIMEOUT] = "timeout",
    [VERDICT_CRASH] = "crash",
};

json_t *outcome_to_json(enum verdict verdict, const char *reason, json_t *fields) {
    json_t *outcome = json_object();
    set_string(outcome, "verdict", verdict_names[verdict]);
    if (reason)
        set_string(outcome, "reason", reason);
    if (fields)
        json_object_update_missing(outcome, fields);
    return outcome;
}

bool record_from_json(struct record *record, const json_t *json, struct error *error) {
    enum verdict verdict = 0;
    while (verdict < VERDICT_COUNT && strcmp(verdict_names[verdict], get_string(json, "verdict")) != 0)
        verdict++;
    if (!*get_string(json, "test") || !json_is_integer(json_object_get(json, "device")))
        return fail(error, "a record lacks its test or its device");
    if (verdict == VERDICT_COUNT)
        return fail(error, "the record of %s has no known verdict", get_string(json, "test"));
    *record = (struct record){
        .test = duplicate(get_string(json, "test")),
        .variant = duplicate(get_string(json, "variant")),
        .flags = duplicate(get_string(json, "flags")),
        .flags_key = flags_key(get_string(json, "flags")),
        .device = (int)get_integer(json, "device"),
        .width = (int)get_integer(json, "width"),
        .verdict = verdict,
        .reason = duplicate(get_string(json, "reason")),
        .inputs = (uint64_t)get_integer(json, "inputs"),
        .failures = (uint64_t)get_integer(json, "failures"),
        .kernel_ns = (uint64_t)get_integer(json, "kernel_ns"),
        .max_ulp = get_number(json, "max_ulp"),
        .limit_ulp = get_number(json, "limit_ulp"),
        .limit_used = get_number(json, "limit_used"),
        .digest = duplicate(get_string(json, "digest")),
        .stimulus = duplicate(get_string(json, "stimulus")),
        .order_dependent = get_bool(json, "order_dependent"),
        .line = json_line(json),
    };
    return true;
}

json_t *record_json(const struct record *record) {
    return json_loads(record->line, 0, NULL);
}

int record_compare(const struct record *a, const struct record *b) {
    int order = (a->device > b->device) - (a->device < b->device);
    order = order ? order : strcmp(a->test, b->test);
    order = order ? order : strverscmp(a->variant, b->variant);
    order = order ? order : strcmp(a->flags_key, b->flags_key);
    return order ? order : (a->width > b->width) - (a->width < b->width);
}

void record_free(struct record *record) {
    char *strings[] = {record->test,   record->variant, record->flags,    record->flags_key,
                       record->reason, record->digest,  record->stimulus, record->line};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    *record = (struct record){0};
}
