#include "harness/stress/verification.h"

#include <stdio.h>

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

json_t *verification_to_json(const struct verification *verification) {
    json_t *json = json_object();
    set_integer(json, "test", verification->test);
    set_integer(json, "words", (int64_t)verification->words);
    set_integer(json, "kernel_ns", (int64_t)verification->kernel_ns);
    if (!verification->wrong)
        return json;
    set_integer(json, "wrong", (int64_t)verification->wrong);
    set_integer(json, "signature", (int64_t)verification->signature);
    set_integer(json, "replay", verification->replay);
    set_bool(json, "located", verification->located);
    set_integer(json, "block", (int64_t)verification->block);
    set_integer(json, "index", (int64_t)verification->index);
    set_integer(json, "got", verification->got);
    set_integer(json, "want", verification->want);
    set_string(json, "what", verification->what);
    return json;
}

struct verification verification_from_json(const json_t *json) {
    struct verification verification = {
        .test = (enum stress_test)((uint64_t)get_integer(json, "test") % STRESS_TESTS),
        .words = (uint64_t)get_integer(json, "words"),
        .kernel_ns = (uint64_t)get_integer(json, "kernel_ns"),
        .wrong = (uint64_t)get_integer(json, "wrong"),
        .signature = (uint64_t)get_integer(json, "signature"),
        .replay = (enum replay)get_integer(json, "replay"),
        .located = get_bool(json, "located"),
        .block = (uint64_t)get_integer(json, "block"),
        .index = (uint64_t)get_integer(json, "index"),
        .got = (uint32_t)get_integer(json, "got"),
        .want = (uint32_t)get_integer(json, "want"),
    };
    snprintf(verification.what, sizeof verification.what, "%s", get_string(json, "what"));
    return verification;
}
