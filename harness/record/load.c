/* Reads a results file. Records are cut out of the text one by one, and parsed in batches on all cores. */
#include <errno.h>
#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/record/fold.h"
#include "harness/record/json_series.h"
#include "harness/record/json_stream.h"
#include "harness/record/results.h"

enum { BATCH = 4096, SERIES = 256 };

struct loader {
    struct json_stream stream;
    unsigned loading;
    struct results *results;
    json_t *fields; /* of the document, all but `results` */
    bool has_records, has_bad_record;
    char *texts[BATCH]; /* records that await parsing */
    size_t waiting;
    struct error *error;
};

/* Where the arrays of numbers that end a sweep's record begin, if it is as clgauge wrote it. Most of a file
 * is these, so they are not parsed until a writer asks for them. */
static char *bulk_of(char *text) {
    static const char *const keys[] = {",\"histogram\":[", ",\"binades\":["};
    char *start = strstr(text, keys[0]), *at = start;
    for (size_t i = 0; at && i < COUNT_OF(keys) && starts_with(at, keys[i]); i++) {
        at += strlen(keys[i]);
        at += strspn(at, "0123456789[],.e-nul");
        at -= at[-1] == ',';
    }
    return at && at[-1] == ']' && strcmp(at, "}") == 0 ? start : NULL;
}

static bool fail_to_parse(const json_error_t *problem, struct error *error) {
    char *words = printable(problem->text);
    fail(error, "%s", words);
    free(words);
    return false;
}

/* NULL if it has neither. */
static char *line_without_bulk(const json_t *json) {
    if (!json_object_get(json, "histogram") && !json_object_get(json, "binades"))
        return NULL;
    json_t *lean = json_deep_copy(json);
    json_object_del(lean, "histogram");
    json_object_del(lean, "binades");
    char *line = json_line(lean);
    json_decref(lean);
    return line;
}

/* Takes over `text`. */
static bool parse_record(struct json_series *series, struct record *record, char *text, bool lean,
                         struct error *error) {
    json_text_tighten(text);
    char *bulk = bulk_of(text);
    if (bulk)
        *bulk = '}';
    json_error_t problem;
    size_t length = bulk ? (size_t)(bulk - text) + 1 : strlen(text);
    const json_t *json = json_series_parse(series, text, length, &problem);
    if (!json) {
        free(text);
        return fail_to_parse(&problem, error);
    }
    if (bulk && !lean)
        *bulk = ',';
    char *line = !lean  ? NULL
                 : bulk ? memcpy(allocate(length + 1, 1), text, length)
                        : line_without_bulk(json);
    if (line)
        free(text);
    return record_from_line(record, json, line ? line : text, error);
}

/* Keeps the records before the first bad one. */
static bool parse_waiting(struct loader *loader) {
    size_t count = loader->waiting, first_bad = count;
    struct record *parsed = allocate(count, sizeof *parsed);
#pragma omp parallel for schedule(dynamic) if (count > SERIES)
    for (size_t first = 0; first < count; first += SERIES) {
        struct json_series series = {0};
        for (size_t i = first; i < smaller(first + SERIES, count); i++) {
            struct error error;
            if (parse_record(&series, &parsed[i], loader->texts[i], loader->loading & LOAD_LEAN, &error))
                continue;
#pragma omp critical
            if (i < first_bad) {
                first_bad = i;
                fail(loader->error, "record %zu is damaged: %s", loader->results->count + i + 1, error.text);
            }
        }
        json_series_free(&series);
    }
    for (size_t i = 0; i < count; i++) {
        if (i < first_bad)
            APPEND(loader->results->records, loader->results->count, parsed[i]);
        else
            record_free(&parsed[i]);
    }
    free(parsed);
    loader->waiting = 0;
    loader->has_bad_record |= first_bad < count;
    return first_bad == count;
}

static bool truncated(const struct loader *loader) {
    return fail(loader->error, "the file is truncated: it ends after %zu bytes, in the middle of its JSON",
                loader->stream.passed + loader->stream.length);
}

static bool expect(struct loader *loader, char mark) {
    struct json_stream *stream = &loader->stream;
    if (json_stream_take(stream, mark))
        return true;
    if (json_stream_peek(stream) == EOF)
        return truncated(loader);
    return fail(loader->error, "not valid JSON: '%c' expected at byte %zu", mark,
                stream->passed + stream->at + 1);
}

static bool cut_record(struct loader *loader) {
    size_t length;
    const char *text = json_stream_value(&loader->stream, &length);
    if (!text)
        return truncated(loader);
    char *copy = memcpy(reallocate(NULL, length + 1, 1), text, length);
    copy[length] = '\0';
    loader->texts[loader->waiting++] = copy;
    return loader->waiting < BATCH || parse_waiting(loader);
}

static bool read_records(struct loader *loader) {
    loader->has_records = true;
    if (json_stream_take(&loader->stream, ']'))
        return true;
    bool ok;
    do
        ok = cut_record(loader);
    while (ok && json_stream_take(&loader->stream, ','));
    ok = ok && expect(loader, ']');
    return parse_waiting(loader) && ok;
}

static json_t *read_value(struct loader *loader) {
    size_t length;
    const char *text = json_stream_value(&loader->stream, &length);
    if (!text) {
        truncated(loader);
        return NULL;
    }
    json_error_t problem;
    json_t *value = json_loadb(text, length, JSON_DECODE_ANY, &problem);
    if (!value && !fail_to_parse(&problem, loader->error))
        fail(loader->error, "not valid JSON at byte %zu: %s",
             loader->stream.passed + loader->stream.at - length + (size_t)problem.position,
             loader->error->text);
    return value;
}

static bool read_field(struct loader *loader) {
    if (json_stream_peek(&loader->stream) != '"')
        return expect(loader, '"');
    json_t *key = read_value(loader);
    bool ok = key && expect(loader, ':');
    if (ok && strcmp(json_string_value(key), "results") == 0 && json_stream_take(&loader->stream, '['))
        ok = read_records(loader);
    else if (ok)
        ok = json_object_set_new(loader->fields, json_string_value(key), read_value(loader)) == 0;
    json_decref(key);
    return ok;
}

static bool read_document(struct loader *loader) {
    struct json_stream *stream = &loader->stream;
    if (json_stream_peek(stream) == EOF)
        return fail(loader->error, "the file is empty");
    if (starts_with(stream->data + stream->at, "\xef\xbb\xbf")) /* an editor's byte order mark */
        stream->at += 3;
    if (!json_stream_take(stream, '{'))
        return fail(loader->error, "not a clgauge results file: it holds no JSON object");
    bool ok = true;
    for (bool more = json_stream_peek(stream) != '}'; more; more = ok && json_stream_take(stream, ','))
        ok = read_field(loader);
    return ok && expect(loader, '}') &&
           (json_stream_peek(stream) == EOF ||
            fail(loader->error, "not valid JSON: more text follows the document, at byte %zu",
                 stream->passed + stream->at + 1));
}

/* A newer or foreign file is named as that, whatever else was wrong with it. */
static bool check_kind(const struct loader *loader, bool read) {
    int64_t version = get_integer(loader->fields, "format");
    bool ours = version >= 1 && json_is_object(json_object_get(loader->fields, "run")) &&
                json_is_array(json_object_get(loader->fields, "devices")) && loader->has_records;
    if (loader->stream.failure)
        return fail(loader->error, "%s", strerror(loader->stream.failure));
    if (version > RESULTS_FORMAT)
        return fail(loader->error,
                    "its format is %" PRId64 ", newer than the format %d of this clgauge; upgrade clgauge",
                    version, RESULTS_FORMAT);
    if (ours)
        return read || (loader->loading & LOAD_SALVAGE);
    if (read || (!version && loader->has_bad_record))
        return fail(loader->error, "not a clgauge results file: it lacks format, run, devices or results");
    return false;
}

static bool check_devices(const struct results *results, struct error *error) {
    for (size_t d = 0; d < json_array_size(results->devices); d++) {
        const json_t *device = json_array_get(results->devices, d);
        if (!json_is_integer(json_object_get(device, "id")) ||
            results_device(results, (int)get_integer(device, "id")) != device)
            return fail(error, "entry %zu of its devices has no id of its own", d + 1);
    }
    for (size_t i = 0; i < results->count; i++) {
        int id = results->records[i].device;
        if ((i == 0 || id != results->records[i - 1].device) && !results_device(results, id))
            return fail(error, "it has records of device %d, which is not among its devices", id);
    }
    return true;
}

bool results_load(struct results *results, const char *path, unsigned loading, struct error *error) {
    *results = (struct results){0};
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail(error, "%s: %s", path, strerror(errno));
    struct loader loader = {.stream = {.file = file},
                            .loading = loading,
                            .results = results,
                            .fields = json_object(),
                            .error = error};
    bool ok = check_kind(&loader, read_document(&loader));
    json_t *driver_errors = json_object_get(loader.fields, "driver_errors");
    results->run = json_incref(json_object_get(loader.fields, "run"));
    results->devices = json_incref(json_object_get(loader.fields, "devices"));
    results->driver_errors = json_is_array(driver_errors) ? json_incref(driver_errors) : json_array();
    json_decref(loader.fields);
    free(loader.stream.data);
    fclose(file);
    ok = ok && results_unfold(results, error);
    results_sort(results);
    if (ok && check_devices(results, error))
        return true;
    results_free(results);
    return fail(error, "%s: %s", path, error->text);
}
