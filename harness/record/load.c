/* Reads a results file, and names what is wrong with a bad one. */
#include <string.h>

#include "harness/base/files.h"
#include "harness/base/version.h"
#include "harness/record/fold.h"
#include "harness/record/upgrade.h"

#define OWNER struct results
static const struct json_field results_rows[] = {
    {ROW_NAMED("format", head.format)},
    {ROW_AS("run", head.run, &run_form)},
    {ROW_AS("devices", head.devices, LIST_OF(&device_form))},
    {ROW_AS("results", records, LIST_OF(&record_form))},
    {ROW_AS("driver_errors", head.driver_errors, LIST_OF(&driver_error_form))},
    {ROW_AS("faults", head.faults, LIST_OF(&fault_form))},
    {ROW_AS(NULL, head.unknown, &form_unknown)},
};
const struct json_form results_form = {TABLE(FORM_OBJECT, results_rows)};
enum { NEEDED_ROWS = 0xf }; /* the first four */

/* Keeps the records before the first bad one. */
static bool check_records(struct results *results, struct error *error) {
    for (size_t i = 0; i < results->count; i++) {
        struct record *record = &results->records[i];
        record_upgrade(record, &results->head.run.settings);
        const bool keyed = *record->test && record->device != NO_INDEX;
        if (keyed && record->verdict < VERDICT_COUNT)
            continue;
        char *test = printable(record->test);
        if (keyed)
            fail(error, "record %zu is damaged: the record of %s has no known verdict", i + 1, test);
        else
            fail(error, "record %zu is damaged: it lacks its test or its device", i + 1);
        free(test);
        while (results->count > i)
            record_free(&results->records[--results->count]);
        return false;
    }
    return true;
}

/* A newer or foreign file is named as that, whatever else is wrong with it. */
static bool read_results(struct results *results, FILE *file, unsigned loading, struct error *error) {
    struct form_reading reading = {.lean = loading & LOAD_LEAN};
    const bool parsed = form_read_file(&results_form, results, file, &reading, error);
    if (reading.within == &results->records && !reading.truncated)
        fail(error, "record %zu is damaged: %s", results->count + 1, error->text);
    const bool whole = check_records(results, error) && parsed;
    const int version = results->head.format;
    if (ferror(file))
        return false;
    if (version > RESULTS_FORMAT)
        return fail(error, "its format is %d, newer than the format %d of this clgauge; upgrade clgauge",
                    version, RESULTS_FORMAT);
    if (version >= 1 && (reading.rows_seen & NEEDED_ROWS) == NEEDED_ROWS)
        return whole || (loading & LOAD_SALVAGE);
    if (parsed || (!version && !reading.truncated))
        return fail(error,
                    "not a clgauge results file: it is no JSON object with format, run, devices and results");
    return false;
}

static bool check_devices(const struct results *results, struct error *error) {
    for (size_t d = 0; d < results->head.device_count; d++) {
        const struct device *device = &results->head.devices[d];
        if (device->id == NO_INDEX || results_find_device(results, device->id) != device)
            return fail(error, "entry %zu of its devices has no id of its own", d + 1);
    }
    for (size_t i = 0; i < results->count; i++) {
        int id = results->records[i].device;
        if ((i == 0 || id != results->records[i - 1].device) && !results_find_device(results, id))
            return fail(error, "it has records of device %d, which is not among its devices", id);
    }
    return true;
}

bool results_load(struct results *results, const char *path, unsigned loading, struct error *error) {
    *results = results_blank();
    FILE *file = open_input(path, error);
    if (!file)
        return false;
    const bool ok = read_results(results, file, loading, error) && results_unfold(results, error);
    fclose(file);
    results_sort(results);
    if (ok && check_devices(results, error))
        return true;
    results_free(results);
    return fail(error, "%s: %s", path, error->text);
}
