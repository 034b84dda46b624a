#include "harness/base/json.h"

#include <math.h>

#include "harness/base/memory.h"
#include "harness/base/text.h"

const char *get_string(const json_t *object, const char *key) {
    const char *value = json_string_value(json_object_get(object, key));
    return value ? value : "";
}

int64_t get_integer(const json_t *object, const char *key) {
    return json_integer_value(json_object_get(object, key));
}

double get_number(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    return json_is_number(value) ? json_number_value(value) : NAN;
}

bool get_bool(const json_t *object, const char *key) {
    return json_is_true(json_object_get(object, key));
}

void set_string(json_t *object, const char *key, const char *value) {
    char *valid = valid_utf8(value);
    json_object_set_new(object, key, json_string_nocheck(valid));
    free(valid);
}

void set_owned_string(json_t *object, const char *key, char *value) {
    set_string(object, key, value);
    free(value);
}

void set_integer(json_t *object, const char *key, int64_t value) {
    json_object_set_new(object, key, json_integer(value));
}

void set_number(json_t *object, const char *key, double value) {
    if (fabs(value) < 1e9 && value == floor(value))
        set_integer(object, key, (int64_t)value);
    else
        json_object_set_new(object, key, isfinite(value) ? json_real(value) : json_null());
}

void set_bool(json_t *object, const char *key, bool value) {
    json_object_set_new(object, key, json_boolean(value));
}

char *json_line(const json_t *value) {
    char *line = json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(9));
    return line ? line : duplicate("null");
}
