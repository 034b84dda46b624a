/* The JSON view of records and results, for the files that do not use their members yet. */
#include <string.h>

#include "harness/record/results.h"

json_t *outcome_to_json(enum verdict verdict, const char *reason, json_t *fields) {
    json_t *outcome = json_object();
    set_string(outcome, "verdict", verdict_names[verdict]);
    if (reason)
        set_string(outcome, "reason", reason);
    if (fields)
        json_object_update_missing(outcome, fields);
    return outcome;
}

void results_add_incident(struct results *results, json_t *incident) {
    if (!json_object_get(results->run, "incidents"))
        json_object_set_new(results->run, "incidents", json_array());
    json_array_append(json_object_get(results->run, "incidents"), incident);
}

json_t *results_device(const struct results *results, int id) {
    if (!results->devices)
        results_bridge((struct results *)results);
    for (size_t i = 0; i < json_array_size(results->devices); i++)
        if (get_integer(json_array_get(results->devices, i), "id") == id)
            return json_array_get(results->devices, i);
    return NULL;
}

void form_from_json(const struct json_form *form, void *value, const json_t *json) {
    char *text = json_line(json);
    form_init(form, value);
    form_read(form, value, text, strlen(text));
    free(text);
}

bool record_from_json(struct record *record, const json_t *json, struct error *error) {
    form_from_json(&record_form, record, json);
    replace_text(&record->line, record_text(record));
    if (*record->test && record->verdict < VERDICT_COUNT)
        return true;
    record_free(record);
    return fail(error, "a record lacks its test or its verdict");
}

bool results_add(struct results *results, const json_t *record, struct error *error) {
    struct record parsed;
    if (!record_from_json(&parsed, record, error))
        return false;
    APPEND(results->records, results->count, parsed);
    return true;
}

json_t *record_json(const struct record *record) {
    return form_to_json(&record_form, record);
}

json_t *record_field(const struct record *record, const char *key) {
    json_t *json = record_json(record), *field = json_incref(json_object_get(json, key));
    json_decref(json);
    return field;
}

void record_set_device(struct record *record, int device) {
    record->device = device;
    replace_text(&record->line, record_text(record));
}

void record_set_mark(struct record *record, enum mark mark) {
    record->mark = mark;
    replace_text(&record->line, record_text(record));
}

static void bridge(const struct json_form *form, void *typed, json_t **json, char *last[2]) {
    char *now[2] = {form_write(form, typed), json_line(*json)};
    if (!*json || (last[0] && strcmp(last[0], now[0]) != 0)) {
        json_t *fresh = form_to_json(form, typed);
        if (!*json)
            *json = json_incref(fresh);
        else if (json_object_clear(*json) == 0)
            json_object_update(*json, fresh);
        else if (json_array_clear(*json) == 0)
            json_array_extend(*json, fresh);
        json_decref(fresh);
    } else if (!last[1] || strcmp(last[1], now[1]) != 0) {
        form_free(form, typed);
        form_from_json(form, typed, *json);
    }
    for (int i = 0; i < 2; i++) {
        free(now[i]);
        free(last[i]);
        last[i] = i ? json_line(*json) : form_write(form, typed);
    }
}

void results_bridge(struct results *results) {
    bridge(&run_form, &results->head.run, &results->run, results->bridged[0]);
    bridge(LIST_OF(&device_form), &results->head.devices, &results->devices, results->bridged[1]);
    bridge(LIST_OF(&driver_error_form), &results->head.driver_errors, &results->driver_errors,
           results->bridged[2]);
    for (size_t i = 0; i < results->head.device_count; i++)
        results->head.devices[i].json = json_array_get(results->devices, i);
}

void results_unbridge(struct results *results) {
    json_decref(results->run);
    json_decref(results->devices);
    json_decref(results->driver_errors);
    for (int i = 0; i < 6; i++)
        free(results->bridged[i / 2][i % 2]);
}
