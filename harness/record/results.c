#include "harness/record/results.h"

#include "harness/base/files.h"
#include "harness/base/version.h"
#include "harness/record/fold.h"

struct results results_blank(void) {
    struct results results = {0};
    form_init(&run_form, &results.head.run);
    return results;
}

void results_append(struct results *results, struct record record) {
    APPEND(results->records, results->count, record);
}

static int compare(const void *a, const void *b) {
    return record_compare(a, b);
}

void results_sort(struct results *results) {
    if (results->count)
        qsort(results->records, results->count, sizeof *results->records, compare);
}

const struct device *results_find_device(const struct results *results, int id) {
    for (size_t i = 0; i < results->head.device_count; i++)
        if (results->head.devices[i].id == id)
            return &results->head.devices[i];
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

static void print_field(FILE *stream, const char *key, const struct json_form *form, const void *value) {
    char *line = form_write(form, value);
    fprintf(stream, "\"%s\": %s,\n", key, line);
    free(line);
}

static void print_head(const struct results_head *head, FILE *stream) {
    fprintf(stream, "{\n\"format\": %d,\n", RESULTS_FORMAT);
    print_field(stream, "run", &run_form, &head->run);
    print_field(stream, "devices", LIST_OF(&device_form), &head->devices);
    print_field(stream, "driver_errors", LIST_OF(&driver_error_form), &head->driver_errors);
    fputs("\"faults\": [", stream);
    for (size_t i = 0; i < head->fault_count; i++) {
        char *line = form_write(&fault_form, &head->faults[i]);
        fprintf(stream, "\n%s%s", line, i + 1 < head->fault_count ? "," : "\n");
        free(line);
    }
    fputs("],\n", stream);
    if (head->unknown && *head->unknown)
        fprintf(stream, "%s,\n", head->unknown);
    fputs("\"results\": [\n", stream);
}

void results_print_head(const struct results *results, FILE *stream) {
    print_head(&results->head, stream);
}

void results_print(const struct results *results, FILE *stream) {
    const bool compact = results->head.run.compact, fold = compact && results->count >= FOLD_FROM;
    struct results folded = fold ? results_folded(results) : (struct results){0};
    const struct results *lines = fold ? &folded : results;
    struct results_head head = results->head;
    head.run.flag_names = folded.head.run.flag_names;
    head.run.flag_name_count = folded.head.run.flag_name_count;
    print_head(&head, stream);
    for (size_t i = 0; i < lines->count; i++) {
        struct record record = lines->records[i];
        record.in_compact_file = compact;
        char *line = record_text(&record);
        fprintf(stream, "%s%s\n", line, i + 1 < lines->count ? "," : "");
        free(line);
    }
    fputs("]\n}\n", stream);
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
    form_free(&results_form, results);
}
