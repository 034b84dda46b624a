/* Parses a series of JSON objects that are much alike. Jansson's parser is most of the cost of reading
 * results, so it gets only the fields whose text differs from the object before. */
#pragma once

#include "harness/base/json.h"

enum { SERIES_FIELDS = 64 };

struct series_text {
    char *text;
    size_t count; /* of fields; 0 if the text could not be cut into them */
    size_t
        ends[SERIES_FIELDS + 1]; /* of the opening brace, and then of each field's comma or closing brace */
};

/* Starts as {0}. */
struct json_series {
    json_t *object;
    struct series_text last;
};

/* As json_loadb, but the result is only lent, until the next call. Text without blanks is the fast case. */
const json_t *json_series_parse(struct json_series *series, const char *text, size_t length,
                                json_error_t *problem);
void json_series_free(struct json_series *series);
