#include "harness/record/record.h"

#include <string.h>

#include "harness/base/flags.h"
#include "harness/base/memory.h"
#include "harness/record/json_stream.h"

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

const char *const mark_names[MARK_COUNT] = {
    [MARK_NONE] = "",       [MARK_NEW] = "new",     [MARK_WORSE] = "worse",
    [MARK_KNOWN] = "known", [MARK_FLAKY] = "flaky", [MARK_FIXED] = "fixed",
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

/* `count` if the name is not there. */
static size_t place_of(const char *name, const char *const *names, size_t count) {
    size_t place = 0;
    while (place < count && strcmp(names[place], name) != 0)
        place++;
    return place;
}

static bool check_record(const json_t *json, struct error *error) {
    const json_t *device = json_object_get(json, "device");
    if (!*get_string(json, "test") || !json_is_integer(device) ||
        json_integer_value(device) != (int)json_integer_value(device))
        return fail(error, "a record lacks its test or its device");
    if (place_of(get_string(json, "verdict"), verdict_names, VERDICT_COUNT) < VERDICT_COUNT)
        return true;
    char *test = printable(get_string(json, "test"));
    fail(error, "the record of %s has no known verdict", test);
    free(test);
    return false;
}

bool record_from_json(struct record *record, const json_t *json, struct error *error) {
    return record_from_line(record, json, json_line(json), error);
}

bool record_from_line(struct record *record, const json_t *json, char *line, struct error *error) {
    if (!check_record(json, error)) {
        free(line);
        return false;
    }
    size_t mark = place_of(get_string(json, "baseline"), mark_names, MARK_COUNT);
    *record = (struct record){
        .test = duplicate(get_string(json, "test")),
        .variant = duplicate(get_string(json, "variant")),
        .flags = duplicate(get_string(json, "flags")),
        .flags_key = flags_key(get_string(json, "flags")),
        .device = (int)get_integer(json, "device"),
        .width = (int)get_integer(json, "width"),
        .verdict = (enum verdict)place_of(get_string(json, "verdict"), verdict_names, VERDICT_COUNT),
        .reason = duplicate(get_string(json, "reason")),
        .inputs = (uint64_t)get_integer(json, "inputs"),
        .failures = (uint64_t)get_integer(json, "failures"),
        .not_finite = (uint64_t)get_integer(json, "not_finite"),
        .kernel_ns = (uint64_t)get_integer(json, "kernel_ns"),
        .max_ulp = get_number(json, "max_ulp"),
        .limit_ulp = get_number(json, "limit_ulp"),
        .limit_used = get_number(json, "limit_used"),
        .digest = duplicate(get_string(json, "digest")),
        .stimulus = duplicate(get_string(json, "stimulus")),
        .order_dependent = get_bool(json, "order_dependent"),
        .flaky = get_bool(json, "flaky"),
        .verdict_only = get_bool(json, "verdict_only"),
        .mark = mark < MARK_COUNT ? (enum mark)mark : MARK_NONE,
        .line = line,
    };
    return true;
}

json_t *record_json(const struct record *record) {
    return json_loads(record->line, 0, NULL);
}

json_t *record_field(const struct record *record, const char *key) {
    size_t length;
    const char *value = json_text_field(record->line, key, &length);
    return value ? json_loadb(value, length, JSON_DECODE_ANY, NULL) : NULL;
}

void record_set_device(struct record *record, int device) {
    size_t length;
    const char *value = device == record->device ? NULL : json_text_field(record->line, "device", &length);
    if (value) {
        char *line = format("%.*s%d%s", (int)(value - record->line), record->line, device, value + length);
        free(record->line);
        record->line = line;
    }
    record->device = device;
}

void record_set_mark(struct record *record, enum mark mark) {
    if (mark == record->mark)
        return;
    json_t *old = record_json(record), *marked = json_object(), *value;
    const char *key;
    json_object_del(old, "baseline");
    json_object_foreach (old, key, value) {
        json_object_set(marked, key, value);
        if (mark != MARK_NONE && strcmp(key, "verdict") == 0)
            set_string(marked, "baseline", mark_names[mark]);
    }
    free(record->line);
    record->line = json_line(marked);
    record->mark = mark;
    json_decref(old);
    json_decref(marked);
}

int record_compare(const struct record *a, const struct record *b) {
    int order = (a->device > b->device) - (a->device < b->device);
    return order ? order : record_compare_cells(a, b);
}

int record_compare_cells(const struct record *a, const struct record *b) {
    int order = strcmp(a->test, b->test);
    order = order ? order : strverscmp(a->variant, b->variant);
    order = order ? order : strcmp(a->flags_key, b->flags_key);
    return order ? order : (a->width > b->width) - (a->width < b->width);
}

char *record_title(const struct record *record) {
    struct text title = {0};
    text_add(&title, "%s%s%s, flags %s", record->test, *record->variant ? " " : "", record->variant,
             *record->flags ? record->flags : "none");
    if (record->width > 1)
        text_add(&title, ", width %d", record->width);
    return text_take(&title);
}

void record_free(struct record *record) {
    char *strings[] = {record->test,   record->variant, record->flags,    record->flags_key,
                       record->reason, record->digest,  record->stimulus, record->line};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        free(strings[i]);
    *record = (struct record){0};
}
