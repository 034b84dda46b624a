#include "harness/record/results.h"

#include "harness/base/files.h"
#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/record/fold.h"

bool results_add(struct results *results, const json_t *record, struct error *error) {
    struct record parsed;
    if (!record_from_json(&parsed, record, error))
        return false;
    APPEND(results->records, results->count, parsed);
    return true;
}

void results_add_incident(struct results *results, json_t *incident) {
    if (!json_object_get(results->run, "incidents"))
        json_object_set_new(results->run, "incidents", json_array());
    json_array_append(json_object_get(results->run, "incidents"), incident);
}

static int compare(const void *a, const void *b) {
    return record_compare(a, b);
}

void results_sort(struct results *results) {
    if (results->count)
        qsort(results->records, results->count, sizeof *results->records, compare);
}

json_t *results_device(const struct results *results, int id) {
    for (size_t i = 0; i < json_array_size(results->devices); i++)
        if (get_integer(json_array_get(results->devices, i), "id") == id)
            return json_array_get(results->devices, i);
    return NULL;
}

struct records results_of_device(const struct results *results, int id) {
    struct records records = {0};
    for (size_t i = 0; i < results->count; i++)
        if (results->records[i].device == id && records.count++ == 0)
            records.items = &results->records[i];
    return records;
}

size_t records_seek(struct records records, const struct record *key) {
    size_t low = 0, high = records.count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (record_compare_cells(&records.items[middle], key) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

struct record *records_find(struct records records, const struct record *key) {
    size_t place = records_seek(records, key);
    return place < records.count && record_compare_cells(&records.items[place], key) == 0
               ? &records.items[place]
               : NULL;
}

static void print_field(FILE *stream, const char *key, const json_t *value) {
    char *line = json_line(value);
    fprintf(stream, "\"%s\": %s,\n", key, line);
    free(line);
}

void results_print_head(const struct results *results, FILE *stream) {
    fprintf(stream, "{\n\"format\": %d,\n", RESULTS_FORMAT);
    print_field(stream, "run", results->run);
    print_field(stream, "devices", results->devices);
    print_field(stream, "driver_errors", results->driver_errors);
    fputs("\"results\": [\n", stream);
}

static void print_lines(const struct results *results, FILE *stream) {
    results_print_head(results, stream);
    for (size_t i = 0; i < results->count; i++)
        fprintf(stream, "%s%s\n", results->records[i].line, i + 1 < results->count ? "," : "");
    fputs("]\n}\n", stream);
}

void results_print(const struct results *results, FILE *stream) {
    bool fold = get_bool(results->run, "compact") && results->count >= FOLD_FROM;
    struct results folded = fold ? results_folded(results) : (struct results){0};
    print_lines(fold ? &folded : results, stream);
    results_free(&folded);
}

bool results_save(const struct results *results, const char *path, struct error *error) {
    struct replacement file;
    if (!replacement_open(&file, path, error))
        return false;
    results_print(results, file.stream);
    return replacement_commit(&file, error);
}

void results_free(struct results *results) {
    for (size_t i = 0; i < results->count; i++)
        record_free(&results->records[i]);
    free(results->records);
    json_decref(results->run);
    json_decref(results->devices);
    json_decref(results->driver_errors);
    *results = (struct results){0};
}
