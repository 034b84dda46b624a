#include "harness/stress/verification.h"

#include <string.h>

#include "harness/base/memory.h"
#include "harness/inputs/random.h"

/* Neither the signature nor the first word depends on the order in which errors are added. */
void verification_add_wrong(struct verification *verification, uint64_t index, uint32_t got, uint32_t want) {
    verification->wrong++;
    verification->signature += random_at(got, index).key;
    if (verification->located && verification->index <= index)
        return;
    verification->located = true;
    verification->index = index;
    verification->got = got;
    verification->want = want;
}

/* Both ends are the same program, so its bytes can cross as they are. */
json_t *verification_to_json(const struct verification *verification) {
    uint32_t words[sizeof *verification / sizeof(uint32_t)];
    memcpy(words, verification, sizeof words);
    json_t *json = json_array();
    for (size_t i = 0; i < COUNT_OF(words); i++)
        json_array_append_new(json, json_integer(words[i]));
    return json;
}

struct verification verification_from_json(const json_t *json) {
    struct verification verification;
    uint32_t words[sizeof verification / sizeof(uint32_t)];
    for (size_t i = 0; i < COUNT_OF(words); i++)
        words[i] = (uint32_t)json_integer_value(json_array_get(json, i));
    memcpy(&verification, words, sizeof words);
    verification.test %= STRESS_TESTS; /* a driver may have written over the worker's memory */
    verification.what[sizeof verification.what - 1] = '\0';
    return verification;
}
