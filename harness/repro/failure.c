#include "harness/repro/failure.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/base/version.h"
#include "harness/casefile/writer.h"
#include "reports/diff/pairing.h"

static void tell_worst(struct text *story, const json_t *worst) {
    const json_t *operands = json_object_get(worst, "args");
    for (size_t i = 0; i < json_array_size(operands); i++)
        if (json_is_string(json_array_get(operands, i)))
            text_add(story, "%s%s", i ? ", " : "for ", json_string_value(json_array_get(operands, i)));
    text_add(story, "%sgot %s, want %s", json_array_size(operands) ? ": " : "", get_string(worst, "got"),
             get_string(worst, "want"));
    if (*get_string(worst, "where"))
        text_add(story, " (%s)", get_string(worst, "where"));
    text_add(story, "\n");
}

struct failure failure_of(const struct results *results, const struct record *record) {
    struct failure failure = {record, record_json(record),
                              device_from_json(results_device(results, record->device)),
                              settings_from_json(results->run), NULL};
    char *title = record_title(record), *device = device_title(failure.device.json);
    struct text story = {0};
    text_add(&story, "%s\non %s\n%s: %s\n", title, device, verdict_names[record->verdict], record->reason);
    if (json_object_get(failure.json, "worst"))
        tell_worst(&story, json_object_get(failure.json, "worst"));
    text_add(&story, REPRODUCER_MARK " " CLGAUGE_VERSION ".");
    failure.story = text_take(&story);
    free(title);
    free(device);
    return failure;
}

void failure_free(struct failure *failure) {
    json_decref(failure->json);
    free(failure->story);
}

bool failure_has_cause(const struct failure *failure, const char *cause) {
    const json_t *causes = json_object_get(failure->json, "causes");
    for (size_t i = 0; i < json_array_size(causes); i++) {
        const char *name = json_string_value(json_array_get(causes, i));
        if (name && strcmp(name, cause) == 0)
            return true;
    }
    return false;
}

bool failure_save_case(const struct failure *failure, const struct case_file *file, const bool *chosen,
                       const char *directory, struct error *error) {
    struct case_writer writer = {directory, "repro", .comment = failure->story, .chosen = chosen};
    const bool ok = case_write(&writer, file, error);
    case_writer_clear(&writer);
    return ok;
}
