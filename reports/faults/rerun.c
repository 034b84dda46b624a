#include "reports/faults/rerun.h"

#include <inttypes.h>
#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/collection.h"

/* By name, since an index means another device elsewhere. Two devices of the run that answer to one name are
 * told apart by their drivers' releases, or else by what identifies the board. */
static char *device_word(const struct results *results, int id) {
    const struct device *device = results_find_device(results, id);
    char *label = device_label(device), *selector = device_selector(device), *index = format("%d", id);
    label[strlen(label) - (ends_with(label, " CPU") ? strlen(" CPU") : 0)] = '\0';
    const char *const choices[] = {selector, label, device->name, device->uuid, device->pci, index};
    size_t c = 0;
    for (size_t matches = 0; c + 1 < COUNT_OF(choices); c++, matches = 0) {
        for (size_t d = 0; d < results->head.device_count; d++)
            matches += device_matches(&results->head.devices[d], choices[c]);
        if (*choices[c] && matches == 1 && device_matches(device, choices[c]))
            break;
    }
    char *word = shell_word(choices[c]);
    free(index);
    free(selector);
    free(label);
    return word;
}

/* Which tests share a kernel follows from the selection, so a fault of that kernel needs the run's own. */
static char *tests_word(const struct run *run, const struct record *record) {
    if (!record->only_packed)
        return shell_word(record->test);
    const char *widths = strstr(run->selection, "--widths ");
    const int length =
        widths ? (int)(widths - run->selection) - (widths > run->selection) : (int)strlen(run->selection);
    if (length && !starts_with(run->selection, "--"))
        return format("%.*s", length, run->selection);
    return format("'%.*s/*'%s%.*s", (int)strcspn(record->test, "/'"), record->test, length ? " " : "", length,
                  run->selection);
}

struct strings rerun_words(const struct results *results, const struct record *record) {
    const struct settings *settings = &results->head.run.settings;
    const bool is_case = *record->source, is_generated = starts_with(record->test, "fuzz/");
    char *subject = is_case ? shell_path(record->source) : tests_word(&results->head.run, record);
    char *flags = shell_word(*record->flags ? record->flags : "none"),
         *device = device_word(results, record->device);
    struct strings words = {0};
    strings_adopt(&words, format("clgauge %s %s",
                                 is_case        ? "check"
                                 : is_generated ? "fuzz"
                                                : "run",
                                 subject));
    strings_adopt(&words, format("--device %s", device));
    strings_adopt(&words, format("--flags=%s", flags));
    if (!is_case && !is_generated)
        strings_adopt(&words, format("--widths %d", record->width));
    if (settings->depth != QUICK)
        strings_adopt(&words, format("--depth %s", depth_names[settings->depth]));
    if (settings->seed != 1)
        strings_adopt(&words, format("--seed %" PRIu64, settings->seed));
    if (settings->search != NO_INDEX && !is_case)
        strings_adopt(&words, format("--search %" PRId64, settings->search));
    if (settings->inputs)
        strings_adopt(&words, format("--inputs %" PRIu64, settings->inputs));
    if (settings->timeout > 0)
        strings_adopt(&words, format("--timeout %g", settings->timeout));
    if (settings->no_guards)
        strings_add(&words, "--no-guards");
    if (*results->head.run.baseline.file && strcmp(record->note, RIVAL_INPUT_NOTE) == 0) {
        char *baseline = shell_path(results->head.run.baseline.file);
        strings_adopt(&words, format("--baseline %s", baseline));
        free(baseline);
    }
    free(subject);
    free(flags);
    free(device);
    return words;
}

char *rerun_command(const struct results *results, const struct record *record) {
    struct strings words = rerun_words(results, record);
    char *line = strings_join(&words, " ");
    strings_free(&words);
    return line;
}
