#include "harness/record/json_series.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/record/json_stream.h"

static struct series_text cut(const char *text, size_t length) {
    struct series_text cut = {.text = memcpy(reallocate(NULL, length + 1, 1), text, length)};
    cut.text[length] = '\0';
    const char *at = *cut.text == '{' ? cut.text : NULL;
    for (size_t count = 0; at && count <= SERIES_FIELDS; at = json_text_skip_field(at + 1), count++) {
        cut.ends[count] = (size_t)(at - cut.text) + 1;
        if (strcmp(at, "}") == 0)
            cut.count = count;
        if (count > 0 && *at != ',')
            break;
    }
    return cut;
}

/* An object of the fields that differ, which it counts. NULL unless both texts have the same keys in the same
 * order. */
static char *changed_fields(const struct series_text *old, const struct series_text *new, size_t *count) {
    if (new->count == 0 || new->count != old->count)
        return NULL;
    char *changed = reallocate(NULL, new->ends[new->count] + 2, 1), *end = changed;
    *end++ = '{';
    for (size_t i = 0; i < new->count; i++) {
        const char *before = old->text + old->ends[i], *field = new->text + new->ends[i];
        size_t length = new->ends[i + 1] - new->ends[i], key = strcspn(field + 1, "\"\\") + 2;
        if (length == old->ends[i + 1] - old->ends[i] && memcmp(before, field, length) == 0)
            continue;
        if (field[key - 1] != '"' || strncmp(before, field, key) != 0) {
            free(changed);
            return NULL;
        }
        end = mempcpy(end, field, length);
        ++*count;
    }
    memcpy(end - (*count > 0), "}", 2);
    return changed;
}

static bool update(struct json_series *series, const struct series_text *new) {
    size_t count = 0;
    char *changed = changed_fields(&series->last, new, &count);
    json_t *fields = changed ? json_loads(changed, 0, NULL) : NULL;
    bool updated =
        fields && json_object_size(fields) == count && json_object_update(series->object, fields) == 0;
    json_decref(fields);
    free(changed);
    return updated;
}

const json_t *json_series_parse(struct json_series *series, const char *text, size_t length,
                                json_error_t *problem) {
    struct series_text new = cut(text, length);
    if (!update(series, &new)) {
        json_decref(series->object);
        series->object = json_loadb(text, length, 0, problem);
    }
    if (json_object_size(series->object) != new.count) /* an error, or a key twice */
        new.count = 0;
    free(series->last.text);
    series->last = new;
    return series->object;
}

void json_series_free(struct json_series *series) {
    json_decref(series->object);
    free(series->last.text);
    *series = (struct json_series){0};
}
