#include "reports/formats/report.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/faults.h"

static const struct report_format **formats; /* by name */
static size_t format_count;

void report_format_register(const struct report_format *format) {
    APPEND(formats, format_count, format);
    for (size_t i = format_count - 1; i > 0 && strcmp(formats[i - 1]->name, format->name) > 0; i--) {
        formats[i] = formats[i - 1];
        formats[i - 1] = format;
    }
}

const struct report_format *report_format_named(const char *name, struct error *error) {
    fail(error, "'%s' is not one of:", name);
    for (size_t i = 0; i < format_count; i++) {
        if (strcmp(formats[i]->name, name) == 0)
            return formats[i];
        fail(error, "%s%s %s", error->text, i ? "," : "", formats[i]->name);
    }
    return NULL;
}

const struct report_format *report_format_for(const char *path) {
    for (size_t i = 0; path && i < format_count; i++)
        if (ends_with(path, formats[i]->extension))
            return formats[i];
    return report_format_named("table", &(struct error){""});
}

void report_formats_print(FILE *stream) {
    for (size_t i = 0; i < format_count; i++)
        fprintf(stream, "  %-10s %-7s %s\n", formats[i]->name, formats[i]->extension, formats[i]->help);
}

static bool compare_with_old(struct report *report, const struct diff_options *options, struct error *error) {
    const struct results *new = &report->collection.sources[0].results;
    if (!results_load(&report->old.results, report->old.path, LOAD_WHOLE, error) ||
        !diff_compute(&report->diff, &report->old.results, new, options, error))
        return false;
    faults_derive(&report->old.results);
    report->changes = allocate(new->count, sizeof(const struct change *));
    for (size_t i = 0; i < report->diff.count; i++) {
        const struct change *change = &report->diff.changes[i];
        const struct change **slot = change->new ? &report->changes[change->new - new->records] : NULL;
        if (slot && (!*slot || change->worse > (*slot)->worse))
            *slot = change;
    }
    return true;
}

bool report_read(struct report *report, const struct strings *paths, const char *old_path,
                 const struct diff_options *options, struct error *error) {
    report->old.path = old_path;
    if (!collection_load(&report->collection, paths, error) ||
        (old_path && !compare_with_old(report, options, error)))
        return false;
    report->fleets = fleets_of(&report->collection);
    report->warnings = collection_warnings(&report->collection);
    return true;
}

void report_free(struct report *report) {
    free(report->changes);
    diff_free(&report->diff);
    results_free(&report->old.results);
    strings_free(&report->warnings);
    fleets_free(&report->fleets);
    collection_free(&report->collection);
}

const struct change *report_change(const struct report *report, const struct record *record) {
    return report->changes ? report->changes[record - report->collection.sources[0].results.records] : NULL;
}

char *report_pair_title(const struct device_pair *pair) {
    const struct device *old = pair->old_device, *new = pair->new_device;
    struct text title = {0};
    if (old)
        text_add(&title, "%s, driver %s", old->name, old->driver);
    text_add(&title, "%s", !old ? "New: " : new ? " \u2192 " : ": gone");
    if (new)
        text_add(&title, "%s, driver %s", new->name, new->driver);
    return text_take(&title);
}
