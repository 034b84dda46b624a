#include "reports/faults/rerun.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "harness/base/memory.h"

static void add_option(struct strings *words, const char *name, const char *value) {
    char *quoted = shell_word(value);
    strings_adopt(words, format("%s%s", name, quoted));
    free(quoted);
}

struct strings rerun_words(const struct results *results, const struct record *record) {
    struct strings words = {0};
    json_t *json = record_json(record);
    const char *source = get_string(json, "source"), *depth = get_string(results->run, "depth");
    char *subject = *source ? shell_path(source) : shell_word(record->test);
    strings_adopt(&words, format("clgauge %s %s", *source ? "check" : "run", subject));
    free(subject);
    strings_adopt(&words, format("--device %d", record->device));
    add_option(&words, "--flags=", *record->flags ? record->flags : "none");
    if (!*source)
        strings_adopt(&words, format("--widths %d", record->width));
    if (*depth && strcmp(depth, "quick") != 0)
        add_option(&words, "--depth ", depth);
    if (get_integer(results->run, "seed") != 1)
        strings_adopt(&words, format("--seed %" PRId64, get_integer(results->run, "seed")));
    if (get_integer(results->run, "inputs"))
        strings_adopt(&words, format("--inputs %" PRId64, get_integer(results->run, "inputs")));
    if (!isnan(get_number(results->run, "timeout")))
        strings_adopt(&words, format("--timeout %g", get_number(results->run, "timeout")));
    if (get_bool(results->run, "no_guards"))
        strings_add(&words, "--no-guards");
    json_decref(json);
    return words;
}
