#include "reports/faults/excerpt.h"

#include <string.h>

#include "harness/base/memory.h"
#include "reports/faults/entry.h"
#include "reports/faults/rerun.h"

json_t *excerpt_rare_field(const struct record *record, const char *key) {
    return strstr(record->line, key) ? record_field(record, key) : NULL;
}

struct worst_case excerpt_worst(const struct record *record) {
    json_t *json = record_field(record, "worst");
    const json_t *values = json_object_get(json, "args");
    struct text arguments = {0};
    for (size_t i = 0; i < json_array_size(values); i++)
        if (json_is_string(json_array_get(values, i)))
            text_add(&arguments, "%s%s", i ? " " : "", json_string_value(json_array_get(values, i)));
    struct worst_case worst = {text_take(&arguments), duplicate(get_string(json, "got")),
                               duplicate(get_string(json, "want")), duplicate(get_string(json, "where"))};
    json_decref(json);
    return worst;
}

void worst_case_free(struct worst_case *worst) {
    free(worst->arguments);
    free(worst->got);
    free(worst->want);
    free(worst->where);
}

char *excerpt_worst_text(const struct record *record) {
    struct worst_case worst = excerpt_worst(record);
    const char *const parts[][2] = {
        {"input", worst.arguments}, {"got", worst.got}, {"want", worst.want}, {"at", worst.where}};
    struct text text = {0};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (*parts[i][1])
            text_add(&text, "%s%s %s", text.length ? ", " : "", parts[i][0], parts[i][1]);
    worst_case_free(&worst);
    return text_take(&text);
}

/* A shallow copy whose line, which the caller frees, holds just this field. */
static struct record narrowed(const struct record *record, const char *key) {
    json_t *field = excerpt_rare_field(record, key);
    char *value = field ? json_line(field) : NULL;
    struct record copy = *record;
    copy.line = value ? format("{\"%s\":%s}", key, value) : duplicate("{}");
    free(value);
    json_decref(field);
    return copy;
}

char *excerpt_limit(const struct record *record) {
    if (!(record->limit_ulp <= 1))
        return limit_text(record);
    struct record copy = narrowed(record, "correctly_rounded");
    char *limit = limit_text(&copy);
    free(copy.line);
    return limit;
}

struct strings excerpt_rerun(const struct results *results, const struct record *record) {
    struct record copy = narrowed(record, "source");
    struct strings words = rerun_words(results, &copy);
    free(copy.line);
    return words;
}

char *excerpt_command(const struct results *results, const struct record *record) {
    struct strings words = excerpt_rerun(results, record);
    char *line = strings_join(&words, " ");
    strings_free(&words);
    return line;
}
