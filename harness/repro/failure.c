#include "harness/repro/failure.h"

#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/casefile/writer.h"

static void add_worst(struct text *summary, const struct worst *worst) {
    for (size_t i = 0; i < worst->args.count; i++)
        text_add(summary, "%s%s", i ? ", " : "for ", worst->args.items[i]);
    text_add(summary, "%sgot %s, want %s", worst->args.count ? ": " : "", worst->got, worst->want);
    text_add(summary, *worst->where ? " (%s)\n" : "%s\n", worst->where);
}

struct failing_cell failure_of(const struct results *results, const struct record *record) {
    const struct device *device = results_find_device(results, record->device);
    char *title = record_title(record), *place = device_describe(device);
    struct text summary = {0};
    text_add(&summary, "%s\non %s\n%s: %s\n", title, place, verdict_names[record->verdict], record->reason);
    if (record->worst)
        add_worst(&summary, record->worst);
    text_add(&summary, REPRODUCER_MARK " " CLGAUGE_VERSION ".");
    free(title);
    free(place);
    return (struct failing_cell){record, device, results->head.run.settings, record->causes,
                                 text_take(&summary)};
}

bool failure_save_case(const struct failing_cell *failure, const struct case_file *file, const bool *chosen,
                       const char *directory, struct error *error) {
    struct case_writer writer = {directory, "repro", .comment = failure->summary, .chosen = chosen};
    const bool ok = case_write(&writer, file, error);
    case_writer_clear(&writer);
    return ok;
}
