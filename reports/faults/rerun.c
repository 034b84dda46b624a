#include "reports/faults/rerun.h"

#include <inttypes.h>

#include "harness/base/memory.h"

struct strings rerun_words(const struct results *results, const struct record *record) {
    const struct settings *settings = &results->head.run.settings;
    const bool is_case = *record->source;
    char *subject = is_case ? shell_path(record->source) : shell_word(record->test);
    char *flags = shell_word(*record->flags ? record->flags : "none");
    struct strings words = {0};
    strings_adopt(&words, format("clgauge %s %s", is_case ? "check" : "run", subject));
    strings_adopt(&words, format("--device %d", record->device));
    strings_adopt(&words, format("--flags=%s", flags));
    if (!is_case)
        strings_adopt(&words, format("--widths %d", record->width));
    if (settings->depth != QUICK)
        strings_adopt(&words, format("--depth %s", depth_names[settings->depth]));
    if (settings->seed != 1)
        strings_adopt(&words, format("--seed %" PRIu64, settings->seed));
    if (settings->inputs)
        strings_adopt(&words, format("--inputs %" PRIu64, settings->inputs));
    if (settings->timeout > 0)
        strings_adopt(&words, format("--timeout %g", settings->timeout));
    if (settings->no_guards)
        strings_add(&words, "--no-guards");
    free(subject);
    free(flags);
    return words;
}

char *rerun_command(const struct results *results, const struct record *record) {
    struct strings words = rerun_words(results, record);
    char *line = strings_join(&words, " ");
    strings_free(&words);
    return line;
}
