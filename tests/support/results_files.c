#include "tests/support/results_files.h"

static json_t *parse(const char *text) {
    char *copy = duplicate(text);
    for (char *at = copy; (at = strchr(at, '\''));)
        *at = '"';
    json_error_t error;
    json_t *json = json_loads(copy, 0, &error);
    ck_assert_msg(json, "%s in %s", error.text, copy);
    free(copy);
    return json;
}

static void override_with(json_t *object, json_t *fields) {
    const char *key;
    json_t *value;
    json_object_foreach (fields, key, value) {
        if (json_is_null(value))
            json_object_del(object, key);
        else
            json_object_set(object, key, value);
    }
}

void override(json_t *object, const char *fields) {
    char *text = format("{%s}", fields);
    json_t *json = parse(text);
    override_with(object, json);
    json_decref(json);
    free(text);
}

static json_t *list_of(const char *defaults, const char *entries, bool numbered) {
    char *text = format("[%s]", entries);
    json_t *given = parse(text), *list = json_array();
    for (size_t i = 0; i < json_array_size(given); i++) {
        json_t *entry = parse(defaults);
        if (numbered)
            set_integer(entry, "id", (int64_t)i);
        override_with(entry, json_array_get(given, i));
        json_array_append_new(list, entry);
    }
    json_decref(given);
    free(text);
    return list;
}

void save_json(const char *path, const json_t *json) {
    ck_assert_int_eq(json_dump_file(json, path, JSON_INDENT(1)), 0);
}

void put_results(const char *path, const char *run, const char *devices, const char *records) {
    json_t *json =
        parse("{'format':1, 'run':{'version':'0.1.0','seed':1,'depth':'quick','host':'a','complete':true},"
              "'driver_errors':[]}");
    override(json_object_get(json, "run"), run);
    json_object_set_new(
        json, "devices",
        list_of("{'platform':'Acme CL','name':'Acme 100','driver':'1.0','type':'gpu'}", devices, true));
    json_object_set_new(
        json, "results",
        list_of("{'test':'math/sin/f32','variant':'','device':0,'flags':'','width':1,'verdict':'pass',"
                "'inputs':100,'failures':0,'max_ulp':1.5,'limit_ulp':4,'stimulus':'5','digest':'d'}",
                records, false));
    save_json(path, json);
    json_decref(json);
}

static void drop_times(json_t *json) {
    const char *key;
    json_t *value;
    void *next;
    for (size_t i = 0; i < json_array_size(json); i++)
        drop_times(json_array_get(json, i));
    json_object_foreach_safe(json, next, key, value) {
        if (ends_with(key, "_ns") || strcmp(key, "seconds") == 0 || strcmp(key, "started") == 0 ||
            strcmp(key, "global_memory") == 0 || strcmp(key, "max_allocation") == 0)
            json_object_del(json, key);
        else
            drop_times(value);
    }
}

static void assert_equal(const json_t *a, const json_t *b) {
    char *first = json_line(a), *second = json_line(b);
    ck_assert_msg(json_equal(a, b), "%.900s\nis not\n%.900s", first, second);
    free(first);
    free(second);
}

void assert_same_results(const char *first, const char *second) {
    json_t *a = load_json(first), *b = load_json(second), *records = json_object_get(a, "results");
    drop_times(a);
    drop_times(b);
    ck_assert_uint_gt(json_array_size(records), 0);
    for (size_t i = 0; i < json_array_size(records); i++)
        assert_equal(json_array_get(records, i), json_array_get(json_object_get(b, "results"), i));
    assert_equal(a, b);
}
