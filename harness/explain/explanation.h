/* BRIDGE: causes as JSON, for the code that does not fill a struct record yet. */
#pragma once

#include <string.h>

#include "harness/base/json.h"
#include "harness/base/text.h"
#include "harness/record/cause.h"

static inline json_t *causes_to_json(unsigned causes) {
    json_t *list = json_array();
    for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
        if (causes & CAUSE_BIT(cause))
            json_array_append_new(list, json_string(cause_names[cause]));
    return list;
}

static inline unsigned causes_from_json(const json_t *list) {
    unsigned causes = 0;
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *name = json_string_value(json_array_get(list, i));
        for (enum cause cause = 0; name && cause < CAUSE_COUNT; cause++)
            causes |= strcmp(name, cause_names[cause]) == 0 ? CAUSE_BIT(cause) : 0;
    }
    return causes;
}
